//! A hundred thousand citizens in one crowd, and how long each frame takes. Run it with `--release`.

use std::time::Instant;

use bt_examples::say;
use bt_vm::{Call, Duration, Status};
use citizen::Write;

mod citizen {
    include!(concat!(env!("OUT_DIR"), "/citizen.rs"));
}

const CITIZENS: u64 = 100_000;
const FRAMES_PER_SECOND: u32 = 50;
const SECONDS: u32 = 12;
const ALARM_AT: u32 = 8;

/// One host serves the whole crowd: a call's key is its agent's index.
struct Town {
    positions: Vec<f32>,
    steps: u32,
}

impl citizen::Host for Town {
    fn walk_to(&mut self, call: Call, x: f32, speed: f32) -> Status {
        let (position, step) =
            (&mut self.positions[call.key() as usize], speed * call.dt().as_secs_f32());
        let remaining = x - *position;
        *position += remaining.clamp(-step, step);
        self.steps += 1;
        if remaining.abs() <= step { Status::Success } else { Status::Running }
    }
}

fn main() -> Result<(), bt_vm::Error> {
    let program = citizen::program()?;
    let mut crowd = citizen::Crowd::new(&program);
    (0..CITIZENS).for_each(|seed| _ = crowd.spawn(seed));
    let mut town = Town { positions: vec![5.0; crowd.capacity()], steps: 0 };
    say(&format!("{CITIZENS} agents of {} bytes each", program.stats().agent_bytes));

    for second in 1..=SECONDS {
        if second == ALARM_AT {
            say("Fire!");
            crowd.iter_mut().for_each(|mut citizen| citizen.raise_fire_alarm());
        }
        let start = Instant::now();
        for _ in 0..FRAMES_PER_SECOND {
            crowd.tick(&mut town, Duration::from_millis(1000 / i64::from(FRAMES_PER_SECOND)));
        }
        let (millis, walking) = (
            start.elapsed().as_secs_f64() * 1000.0,
            std::mem::take(&mut town.steps) / FRAMES_PER_SECOND,
        );
        say(&format!(
            "second {second:>2}: {:.3} ms per frame, with {walking} walking",
            millis / f64::from(FRAMES_PER_SECOND)
        ));
    }
    Ok(())
}
