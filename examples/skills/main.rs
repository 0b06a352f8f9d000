//! An action game's skills: each is a program of its own, put in the hero's slot as the game runs.

use bt_examples::{FRAME, Screen, bar, say};
use bt_vm::{Bytecode, Call, Duration, Log, Status};
use hero::{Read, Write};

mod hero {
    include!(concat!(env!("OUT_DIR"), "/hero.rs"));
}
mod fireball {
    include!(concat!(env!("OUT_DIR"), "/fireball.rs"));
}
mod heal {
    include!(concat!(env!("OUT_DIR"), "/heal.rs"));
}

#[derive(Clone, Copy)]
enum Input {
    Equip(&'static str, &'static [u8]),
    Cast,
    Stunned(bool),
}

/// What the player and the enemy do, by frame.
const INPUTS: [(u32, Input); 9] = [
    (5, Input::Equip("fireball", fireball::BYTECODE)),
    (15, Input::Cast),
    (28, Input::Stunned(true)),
    (45, Input::Stunned(false)),
    (50, Input::Cast),
    (100, Input::Cast),
    (120, Input::Equip("heal", heal::BYTECODE)),
    (130, Input::Cast),
    (180, Input::Equip("fireball", fireball::BYTECODE)),
];

#[derive(Default)]
struct World {
    health: i32,
    enemy_health: i32,
    /// How far the cast has got, in percent.
    cast: i32,
    effect: String,
    is_rooted: bool,
    message: String,
}

/// Lets a tick's time pass in an action that takes `time`.
fn pass(call: Call, elapsed: &mut Duration, time: Duration) -> Status {
    if !call.is_start() {
        *elapsed += call.dt();
    }
    if *elapsed < time { Status::Running } else { Status::Success }
}

impl hero::Host for World {
    fn channel(&mut self, call: Call, time: Duration, elapsed: &mut Duration) -> Status {
        let status = pass(call, elapsed, time);
        self.cast = (100 * elapsed.as_nanos() / time.as_nanos().max(1) % 100) as i32;
        status
    }

    fn halt_channel(&mut self, _: Call, _: &mut Duration) {
        self.cast = 0;
    }

    fn play_effect(
        &mut self,
        call: Call,
        name: &str,
        time: Duration,
        elapsed: &mut Duration,
    ) -> Status {
        let status = pass(call, elapsed, time);
        self.effect = if status == Status::Running { format!("*{name}*") } else { String::new() };
        status
    }

    fn halt_play_effect(&mut self, _: Call, _: &mut Duration) {
        self.effect.clear();
    }

    fn damage_enemy(&mut self, _: Call, amount: i32) -> Status {
        self.enemy_health -= amount;
        Status::Success
    }

    fn restore_health(&mut self, _: Call, amount: i32) -> Status {
        self.health += amount;
        Status::Success
    }

    fn lock_movement(&mut self, _: Call) -> Status {
        self.is_rooted = true;
        Status::Success
    }

    fn unlock_movement(&mut self, _: Call) -> Status {
        self.is_rooted = false;
        Status::Success
    }

    fn log(&mut self, log: Log<'_>) {
        self.message = format!("{}: {log}", log.call().now());
    }
}

fn main() -> Result<(), bt_vm::Error> {
    let mut world = World { health: 50, enemy_health: 100, ..World::default() };
    let mut agent = hero::Agent::new(&hero::program()?, 0);

    let mut screen = Screen::default();
    for frame in 0..200 {
        for (_, input) in INPUTS.into_iter().filter(|&(at, _)| at == frame) {
            match input {
                // A skill's leaves are among the hero's, so the same host serves it.
                Input::Equip(name, bytes) => {
                    let skill = hero::Program::new(&Bytecode::from_bytes(bytes)?, hero::Leaves)?;
                    agent.attach("skill", hero::Agent::new(&skill, 0), &mut world)?;
                    world.message = format!("{}: {name} is equipped", agent.clock());
                }
                Input::Cast => agent.raise_cast_pressed(),
                Input::Stunned(is_stunned) => agent.set_stunned(is_stunned),
            }
        }
        agent.tick(&mut world, FRAME);

        let state = if agent.stunned() {
            "stunned"
        } else if world.is_rooted {
            "casting"
        } else {
            ""
        };
        let hero = format!(
            "hero   health {}  mana {}  cast {}  {state}",
            bar(world.health, 100),
            bar(agent.mana(), 100),
            bar(world.cast, 100)
        );
        screen.show(
            &format!("{hero}\nenemy  health {}  {}", bar(world.enemy_health, 100), world.effect),
            &world.message,
        );
    }
    say(&format!(
        "The hero has {} health and {} mana, and the enemy {} health.",
        world.health,
        agent.mana(),
        world.enemy_health
    ));
    Ok(())
}
