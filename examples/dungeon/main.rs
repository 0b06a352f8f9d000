//! A hero fights along a corridor to its far end.

use bt_examples::{FRAME, Screen, say};
use bt_vm::{Call, Duration, Handle, Status};

mod dungeon {
    include!(concat!(env!("OUT_DIR"), "/dungeon.rs"));
}

const LENGTH: f32 = 60.0;
const WALKING_SPEED: f32 = 4.0;
const TRACKING_SPEED: f32 = 6.0;
const SWING: Duration = Duration::from_millis(600);
const KNOCK_BACK: f32 = 3.0;

struct Monster {
    x: f32,
    health: u32,
}

/// A monster's handle is its index.
struct World {
    x: f32,
    monsters: Vec<Monster>,
}

impl World {
    fn picture(&self, is_attacking: bool) -> String {
        let mut floor = vec![' '; LENGTH as usize + 2];
        for monster in &self.monsters {
            floor[monster.x.round() as usize] = if monster.health > 0 { 'M' } else { '_' };
        }
        if is_attacking {
            floor[self.x.round() as usize + 1] = '/';
        }
        floor[self.x.round() as usize] = '@';
        let wall = "#".repeat(floor.len());
        format!("{wall}\n{}\n{wall}", String::from_iter(floor))
    }
}

impl dungeon::Host for World {
    fn find_monster(&mut self, _: Call, range: f32, found: &mut Option<Handle>) -> bool {
        let distance = |monster: &Monster| (monster.x - self.x).abs();
        let near = (0..)
            .zip(&self.monsters)
            .filter(|(_, monster)| monster.health > 0 && distance(monster) <= range);
        *found = near
            .min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))
            .map(|(index, _)| Handle(index));
        found.is_some()
    }

    fn in_range(&mut self, _: Call, who: Handle, range: f32) -> bool {
        (self.monsters[who.0 as usize].x - self.x).abs() <= range
    }

    fn walk_right(&mut self, call: Call) -> Status {
        self.x += WALKING_SPEED * call.dt().as_secs_f32();
        Status::Running
    }

    fn track(&mut self, call: Call, who: Handle) -> Status {
        self.x += (self.monsters[who.0 as usize].x - self.x).signum()
            * TRACKING_SPEED
            * call.dt().as_secs_f32();
        Status::Running
    }

    // The machine keeps `played`, so the world needs no state for a swing.
    fn attack(&mut self, call: Call, who: Handle, played: &mut Duration) -> Status {
        *played += call.dt();
        if *played < SWING {
            return Status::Running;
        }
        let monster = &mut self.monsters[who.0 as usize];
        monster.health -= 1;
        monster.x = (monster.x + KNOCK_BACK).min(LENGTH);
        Status::Success
    }
}

fn main() -> Result<(), bt_vm::Error> {
    use dungeon::Read;

    let monsters = [(15.0, 2), (31.0, 1), (46.0, 3)].map(|(x, health)| Monster { x, health });
    let mut world = World { x: 0.0, monsters: monsters.into() };
    let mut agent = dungeon::Agent::new(&dungeon::program()?, 0);

    let mut screen = Screen::default();
    while world.x < LENGTH {
        agent.tick(&mut world, FRAME);
        let doing = match (agent.attacking(), agent.monster()) {
            (true, _) => "attacks",
            (false, Some(_)) => "tracks a monster",
            (false, None) => "walks right",
        };
        screen.show(&world.picture(agent.attacking()), &format!("The hero {doing}."));
    }
    let slain = world.monsters.iter().filter(|monster| monster.health == 0).count();
    say(&format!(
        "The hero is through after {}, with {slain} of {} monsters slain.",
        agent.clock(),
        world.monsters.len()
    ));
    Ok(())
}
