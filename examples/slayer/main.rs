//! A slayer patrols a field until it has hunted down every enemy in it.

use bt_examples::{FRAME, Screen, say};
use bt_vm::{Call, Handle, Status};

mod slayer {
    include!(concat!(env!("OUT_DIR"), "/slayer.rs"));
}

type Point = [f32; 2];

const SIZE: [usize; 2] = [32, 12];
const WAYPOINTS: [Point; 4] = [[3.0, 2.0], [14.0, 2.0], [22.0, 8.0], [4.0, 9.0]];

struct Enemy {
    position: Point,
    health: u32,
}

/// An enemy's handle is its index.
struct World {
    position: Point,
    next_waypoint: usize,
    enemies: Vec<Enemy>,
}

impl World {
    fn distance_to(&self, [x, y]: Point) -> f32 {
        (x - self.position[0]).hypot(y - self.position[1])
    }

    /// Says whether it has arrived.
    fn move_to(&mut self, goal: Point, step: f32) -> bool {
        let distance = self.distance_to(goal);
        let share = if distance > step { step / distance } else { 1.0 };
        self.position =
            [0, 1].map(|axis| self.position[axis] + (goal[axis] - self.position[axis]) * share);
        distance <= step
    }

    fn enemy(&mut self, who: Handle) -> &mut Enemy {
        &mut self.enemies[who.0 as usize]
    }

    fn picture(&self) -> String {
        let mut rows = vec![vec!['.'; SIZE[0]]; SIZE[1]];
        let enemies = self.enemies.iter().map(|enemy| {
            (
                enemy.position,
                char::from_digit(enemy.health, 10).filter(|&digit| digit != '0').unwrap_or('x'),
            )
        });
        for ([x, y], symbol) in WAYPOINTS
            .map(|waypoint| (waypoint, '+'))
            .into_iter()
            .chain(enemies)
            .chain([(self.position, '@')])
        {
            rows[y.round() as usize][x.round() as usize] = symbol;
        }
        rows.iter()
            .map(|row| row.iter().flat_map(|&symbol| [symbol, ' ']).collect::<String>())
            .collect::<Vec<_>>()
            .join("\n")
    }
}

impl slayer::Host for World {
    fn find_enemy(&mut self, _: Call, range: f32, found: &mut Option<Handle>) -> bool {
        let living = (0..).zip(&self.enemies).filter(|(_, enemy)| enemy.health > 0);
        let near = living
            .map(|(index, enemy)| (Handle(index), self.distance_to(enemy.position)))
            .filter(|&(_, distance)| distance <= range);
        *found = near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(who, _)| who);
        found.is_some()
    }

    fn is_alive(&mut self, _: Call, who: Handle) -> bool {
        self.enemy(who).health > 0
    }

    fn in_range(&mut self, _: Call, who: Handle, range: f32) -> bool {
        let position = self.enemy(who).position;
        self.distance_to(position) <= range
    }

    fn walk_to_waypoint(&mut self, call: Call, speed: f32) -> Status {
        if !self.move_to(WAYPOINTS[self.next_waypoint], speed * call.dt().as_secs_f32()) {
            return Status::Running;
        }
        self.next_waypoint = (self.next_waypoint + 1) % WAYPOINTS.len();
        Status::Success
    }

    fn run_to(&mut self, call: Call, who: Handle, speed: f32) -> Status {
        let position = self.enemy(who).position;
        self.move_to(position, speed * call.dt().as_secs_f32());
        Status::Running
    }

    fn strike(&mut self, _: Call, who: Handle) -> Status {
        self.enemy(who).health -= 1;
        Status::Success
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let enemies = [([20.0, 1.0], 3), ([27.0, 9.0], 2), ([9.0, 11.0], 3)]
        .map(|(position, health)| Enemy { position, health });
    let mut world = World { position: WAYPOINTS[0], next_waypoint: 1, enemies: enemies.into() };
    let mut agent = slayer::Agent::new(&slayer::program()?, 1);

    #[cfg(feature = "debug")]
    let mut debugger = {
        let debugger = bt_debug::Debugger::listen("127.0.0.1:0")?;
        debugger
            .address()
            .into_iter()
            .for_each(|address| say(&format!("bt ui --attach {address}")));
        debugger
    };

    let mut screen = Screen::default();
    say("@ slayer   + waypoint   1-9 enemy, by its health   x slain\n");
    while world.enemies.iter().any(|enemy| enemy.health > 0)
        || slayer::Read::target(&agent).is_some()
    {
        #[cfg(feature = "debug")]
        {
            debugger.tick("slayer", &mut agent, &mut world, FRAME);
            // Slowly enough to be watched.
            std::thread::sleep(FRAME);
        }
        #[cfg(not(feature = "debug"))]
        agent.tick(&mut world, FRAME);
        let doing = match agent.stack().last().map(|node| node.name()) {
            Some("walk_to_waypoint") => "walks to a waypoint",
            Some("wait") => "pauses",
            Some("run_to") => "runs to its target",
            _ => "fights",
        };
        screen.show(&world.picture(), &format!("The slayer {doing}."));
    }
    say(&format!("All {} enemies are slain after {}.", world.enemies.len(), agent.clock()));
    Ok(())
}
