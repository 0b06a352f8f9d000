//! An animal's tree as people write them: five needs, ranked on every tick, and trees with parameters.

mod rivals;

use bonsai_bt::Behavior;
use bt_vm::{Agent, Bindings, Handle, Status, StorageMut, Vec3};
use generated::{Leaves, Place, Write};

use super::{Effects, Leaf, Workload, leaves, scatter, variable};
use crate::boxed::Tree;

mod generated {
    include!(concat!(env!("OUT_DIR"), "/forager.rs"));
}

/// How much hunger, thirst, fatigue and loneliness grow in a tick. `Place` lists what relieves each
/// of them in the same order.
const GROWTH: [f32; 4] = [0.0016, 0.002, 0.0012, 0.0015];
/// How much a need falls in a tick that is spent on it.
const RELIEF: f32 = 0.016;
/// Where each `Place` is, along the line on which the forager lives.
const PLACES: [f32; 5] = [4.0, 36.0, 14.0, 26.0, 20.0];

/// Its needs grow until it sees to them, days pass, and a predator comes by now and then.
///
/// Leaves only note what they did, and the next update carries it out. So the values that the rivals
/// read here stay the same throughout a tick, as the copies on the VM's blackboard do.
pub struct Forager {
    ticks: u32,
    needs: [f32; 4],
    daylight: f32,
    position: Vec3,
    /// How far it walked in the last tick.
    stride: f32,
    /// The `Place` that it used in the last tick, as one bit.
    used: u32,
    effects: Effects,
    /// Only the rivals use this; the VM has its own.
    blackboard: rivals::Blackboard,
}

impl Forager {
    /// The predator crosses the line in a small part of its round, and is felt from 12 units away.
    #[inline(always)]
    fn threat(&self, at: Vec3) -> f32 {
        let predator = (self.ticks % 701) as f32 * 0.5 - 100.0;
        (1.0 - (predator - at.x).abs() * 0.08).max(0.0)
    }

    /// One time in eight the place is taken. A spot's handle is the number of its place.
    #[inline(always)]
    fn claim(&mut self, place: Place, spot: &mut Option<Handle>, at: &mut Option<Vec3>) -> bool {
        let is_free = !(self.ticks / 4 + place as u32).is_multiple_of(8);
        *spot = is_free.then_some(Handle(place as u64));
        *at = is_free.then_some(Vec3::new(PLACES[place as usize], 0.0, 0.0));
        self.effects.fold(10 + place as i32, Status::Success);
        is_free
    }

    #[inline(always)]
    fn release(&mut self, spot: Handle) -> Status {
        self.effects.fold(20 + spot.0 as i32, Status::Success)
    }

    #[inline(always)]
    fn walk_to(&mut self, point: Vec3, speed: f32) -> Status {
        let gap = point.x - self.position.x;
        self.stride = speed.copysign(gap);
        let status = if gap.abs() < speed { Status::Success } else { Status::Running };
        self.effects.fold_float(point.x + speed, status)
    }

    #[inline(always)]
    fn stop_walking(&mut self) {
        self.effects.fold(1, Status::Success);
    }

    #[inline(always)]
    fn occupy(&mut self, spot: Handle, ticks: i32, spent: &mut i32) -> Status {
        self.used = 1 << spot.0;
        *spent += 1;
        self.effects
            .fold(30 + ticks, if *spent < ticks { Status::Running } else { Status::Success })
    }

    #[inline(always)]
    fn leave(&mut self) {
        self.effects.fold(2, Status::Success);
    }

    /// The friend tires of it on every 64th tick.
    #[inline(always)]
    fn groom(&mut self, friend: Handle, spent: &mut i32) -> Status {
        if self.ticks.is_multiple_of(64) {
            return self.effects.fold(3, Status::Failure);
        }
        self.occupy(friend, 32, spent)
    }

    #[inline(always)]
    fn play(&mut self, friend: Handle, spent: &mut i32) -> Status {
        self.occupy(friend, 40, spent)
    }

    #[inline(always)]
    fn sing(&mut self, spent: &mut i32) -> Status {
        self.occupy(Handle(Place::Glade as u64), 24, spent)
    }
}

leaves! {
    Forager,
    query threat(forager, at: Vec3) -> f32 = Forager::threat(forager, at);
    condition claim(forager, place: Place, spot: &mut Option<Handle>, at: &mut Option<Vec3>) -> bool =
        Forager::claim(forager, place, spot, at);
    action release(forager, spot: Handle) -> Status = Forager::release(forager, spot);
    action walk_to(forager, point: Vec3, speed: f32) -> Status = Forager::walk_to(forager, point, speed);
    halt halt_walk_to(forager) -> () = forager.stop_walking();
    action occupy(forager, spot: Handle, ticks: i32, spent: &mut i32) -> Status =
        Forager::occupy(forager, spot, ticks, spent);
    halt halt_occupy(forager, _spent: &mut i32) -> () = forager.leave();
    action groom(forager, friend: Handle, spent: &mut i32) -> Status = Forager::groom(forager, friend, spent);
    action play(forager, friend: Handle, spent: &mut i32) -> Status = Forager::play(forager, friend, spent);
    action sing(forager, spent: &mut i32) -> Status = Forager::sing(forager, spent);
}

impl Workload for Forager {
    const NAME: &'static str = "forager";
    const BYTECODE: &'static [u8] = generated::BYTECODE;
    /// Without a head start, every agent would set out on the same frame.
    const STAGGER: u32 = 64;
    type Leaves = Leaves;
    type Hand = rivals::Hand;

    fn new(index: u32) -> Self {
        let bits = scatter(index);
        Self {
            ticks: scatter(!index >> 1),
            needs: [0, 6, 12, 18].map(|shift| (bits >> shift & 63) as f32 / 80.0),
            daylight: 0.0,
            position: Vec3::new((bits % 41) as f32, 0.0, 0.0),
            stride: 0.0,
            used: 0,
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
        self.daylight = ((self.ticks % 1024) as f32 / 512.0 - 1.0).abs();
        self.position.x += std::mem::take(&mut self.stride);
        let used = std::mem::take(&mut self.used);
        self.needs = std::array::from_fn(|index| {
            let change = if used & 1 << index != 0 { -RELIEF } else { GROWTH[index] };
            (self.needs[index] + change).clamp(0.0, 1.0)
        });
    }

    #[inline(always)]
    fn write<B>(&self, agent: &mut Agent<B, impl StorageMut<B>>) {
        const HAS_IT: &str = "the program has it";
        let [hunger, thirst, fatigue, loneliness] = self.needs;
        agent.set(const { variable("hunger", "float", 0) }, hunger).expect(HAS_IT);
        agent.set(const { variable("thirst", "float", 1) }, thirst).expect(HAS_IT);
        agent.set(const { variable("fatigue", "float", 2) }, fatigue).expect(HAS_IT);
        agent.set(const { variable("loneliness", "float", 3) }, loneliness).expect(HAS_IT);
        agent.set(const { variable("daylight", "float", 4) }, self.daylight).expect(HAS_IT);
        agent.set(const { variable("position", "vec3", 5) }, self.position).expect(HAS_IT);
    }

    #[inline(always)]
    fn write_with_glue(&self, agent: &mut Agent<Leaves, impl StorageMut<Leaves>>) {
        let [hunger, thirst, fatigue, loneliness] = self.needs;
        agent.set_hunger(hunger);
        agent.set_thirst(thirst);
        agent.set_fatigue(fatigue);
        agent.set_loneliness(loneliness);
        agent.set_daylight(self.daylight);
        agent.set_position(self.position);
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

    /// It has no utility selector.
    fn bonsai() -> Option<Behavior<Leaf<Self>>> {
        None
    }
}
