//! A shooter's tree as people write them: a service, an event, compound guards and live arguments.

mod rivals;

use bonsai_bt::Behavior;
use bt_vm::{Agent, Bindings, Event, Handle, Status, StorageMut, Vec3};
use generated::{Leaves, Write};

use super::{Effects, Leaf, Track, Workload, leaves, scatter, variable};
use crate::boxed::Tree;

mod generated {
    include!(concat!(env!("OUT_DIR"), "/soldier.rs"));
}

/// Passes an enemy in the middle of its track, loses its health over and over, and is hit now and then.
pub struct Soldier {
    ticks: u32,
    track: Track,
    effects: Effects,
    /// Only the rivals use this; the VM has its own.
    blackboard: rivals::Blackboard,
}

impl Soldier {
    #[inline(always)]
    fn health(&self) -> f32 {
        (127 - self.ticks / 16 % 128) as f32
    }

    #[inline(always)]
    fn position(&self) -> Vec3 {
        Vec3::new(0.1 * self.track.dist as f32, 0.0, 1.0)
    }

    #[inline(always)]
    fn is_hit(&self) -> bool {
        self.ticks.is_multiple_of(97)
    }

    #[inline(always)]
    fn can_shoot(&self, _who: Handle) -> bool {
        self.ticks % 128 < 112
    }

    #[inline(always)]
    fn flinch(&mut self) -> Status {
        self.effects.fold(1, Status::Success)
    }

    #[inline(always)]
    fn move_to(&mut self, point: Vec3, speed: f32, left: &mut i32) -> Status {
        self.effects.fold_float(point.x + speed, count_down(left, 40))
    }

    #[inline(always)]
    fn shoot(&mut self, who: Handle) -> Status {
        self.effects.fold(who.0 as i32, Status::Success)
    }

    #[inline(always)]
    fn reload(&mut self, left: &mut i32) -> Status {
        self.effects.fold(2, count_down(left, 20))
    }
}

#[inline(always)]
fn look(from: Vec3, range: f32, found: &mut Option<Handle>, at: &mut Vec3) -> bool {
    *found = (from.x < range).then_some(Handle(7));
    if found.is_some() {
        *at = Vec3::new(0.0, 0.0, 1.0);
    }
    found.is_some()
}

/// Succeeds on the last of that many calls. `left` is zero at the start of an action.
#[inline(always)]
fn count_down(left: &mut i32, calls: i32) -> Status {
    *left = if *left == 0 { calls } else { *left } - 1;
    if *left == 0 { Status::Success } else { Status::Running }
}

leaves! {
    Soldier,
    condition look(soldier, range: f32, found: &mut Option<Handle>, at: &mut Vec3) -> bool =
        look(soldier.position(), range, found, at);
    condition can_shoot(soldier, who: Handle) -> bool = Soldier::can_shoot(soldier, who);
    action flinch(soldier) -> Status = Soldier::flinch(soldier);
    action move_to(soldier, point: Vec3, speed: f32, left: &mut i32) -> Status =
        Soldier::move_to(soldier, point, speed, left);
    action shoot(soldier, who: Handle) -> Status = Soldier::shoot(soldier, who);
    action reload(soldier, left: &mut i32) -> Status = Soldier::reload(soldier, left);
}

impl Workload for Soldier {
    const NAME: &'static str = "soldier";
    const BYTECODE: &'static [u8] = generated::BYTECODE;
    /// Without a head start, every agent's service would be due on the same frame.
    const STAGGER: u32 = 64;
    type Leaves = Leaves;
    type Hand = rivals::Hand;

    fn new(index: u32) -> Self {
        Self {
            ticks: scatter(!index >> 1),
            track: Track::new(index),
            effects: Effects::default(),
            blackboard: rivals::Blackboard::new(index),
        }
    }

    fn effects(&self) -> Effects {
        self.effects
    }

    #[inline(always)]
    fn update(&mut self) {
        self.ticks = self.ticks.wrapping_add(1);
        self.track.update();
    }

    #[inline(always)]
    fn write<B>(&self, agent: &mut Agent<B, impl StorageMut<B>>) {
        const HAS_IT: &str = "the program has it";
        agent.set(const { variable("health", "float", 0) }, self.health()).expect(HAS_IT);
        agent.set(const { variable("position", "vec3", 2) }, self.position()).expect(HAS_IT);
        if self.is_hit() {
            agent.raise(const { Event::declared("hit", 0) }).expect(HAS_IT);
        }
    }

    #[inline(always)]
    fn write_with_glue(&self, agent: &mut Agent<Leaves, impl StorageMut<Leaves>>) {
        agent.set_health(self.health());
        agent.set_position(self.position());
        if self.is_hit() {
            agent.raise_hit();
        }
    }

    fn by_name() -> Bindings<Self> {
        bindings()
    }

    #[inline(always)]
    fn hand(&mut self, hand: &mut rivals::Hand, now: u32) {
        hand.tick(self, now);
    }

    fn boxed() -> Tree<Self> {
        rivals::tree()
    }

    /// It has neither services nor guards that take over.
    fn bonsai() -> Option<Behavior<Leaf<Self>>> {
        None
    }
}
