//! What `soldier.bt` does, as a state machine and as a tree of boxed nodes.

use bt_vm::Status::{self, Running, Success};
use bt_vm::{Handle, Vec3};

use super::{Soldier, look};
use crate::boxed::{self, Tree};
use crate::choice::Random;

/// The variables that the host does not write, and the agent's generator.
pub struct Blackboard {
    ammo: i32,
    target: Option<Handle>,
    target_at: Vec3,
    home: Vec3,
    random: Random,
}

impl Blackboard {
    pub fn new(seed: u32) -> Self {
        let (origin, random) = (Vec3::default(), Random::new(seed.into()));
        Self { ammo: 6, target: None, target_at: origin, home: origin, random }
    }
}

/// The program's expressions and calls, which both rivals share.
impl Soldier {
    #[inline(always)]
    fn look_around(&mut self) {
        look(self.position(), 30.0, &mut self.blackboard.target, &mut self.blackboard.target_at);
    }

    #[inline(always)]
    fn has_target(&self) -> bool {
        self.blackboard.target.is_some()
    }

    #[inline(always)]
    fn must_flee(&self) -> bool {
        self.health() < 20.0 && self.has_target()
    }

    #[inline(always)]
    fn must_reload(&self) -> bool {
        self.blackboard.ammo == 0
    }

    #[inline(always)]
    fn has_shot(&self) -> bool {
        self.blackboard.target.is_some_and(|target| {
            let (from, to) = (self.position(), self.blackboard.target_at);
            let (x, y, z) = (from.x - to.x, from.y - to.y, from.z - to.z);
            (x * x + y * y + z * z).sqrt() < 12.0 && self.can_shoot(target)
        })
    }

    #[inline(always)]
    fn flee(&mut self, left: &mut i32) -> Status {
        let (own, enemy) = (self.position(), self.blackboard.target_at);
        let away = Vec3::new(own.x * 2.0 - enemy.x, own.y * 2.0 - enemy.y, own.z * 2.0 - enemy.z);
        self.move_to(away, 6.0, left)
    }

    #[inline(always)]
    fn shoot_target(&mut self) -> Status {
        self.blackboard.target.map_or(Status::Failure, |target| self.shoot(target))
    }

    #[inline(always)]
    fn chase(&mut self, left: &mut i32) -> Status {
        self.move_to(self.blackboard.target_at, 2.0 + self.health() / 50.0, left)
    }

    #[inline(always)]
    fn go_home(&mut self, left: &mut i32) -> Status {
        self.move_to(self.blackboard.home, 2.0, left)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Undecided,
    Flinching,
    Fleeing,
    Reloading,
    Shooting,
    Chasing,
    GoingHome,
    Resting,
}

/// The state machine.
#[derive(Default)]
pub struct Hand {
    state: State,
    /// The scratch variable of the running action.
    left: i32,
    wait_until: u32,
    looks_at: u32,
}

impl Hand {
    /// It knows what the tree cannot: no action ever fails, so the first branch whose guard holds is
    /// the one that runs.
    #[inline(always)]
    pub fn tick(&mut self, soldier: &mut Soldier, now: u32) {
        if now >= self.looks_at {
            self.looks_at = now + 8;
            soldier.look_around();
        }
        if soldier.is_hit() {
            soldier.flinch();
            (self.state, self.wait_until) = (State::Flinching, now + 3);
        }
        if self.state == State::Flinching && now < self.wait_until {
            return;
        }
        while self.step(soldier, now) != Running {
            self.state = State::Undecided;
        }
    }

    /// Runs the branch whose guard holds, for one tick.
    #[inline(always)]
    fn step(&mut self, soldier: &mut Soldier, now: u32) -> Status {
        if soldier.must_flee() {
            self.switch_to(State::Fleeing);
            soldier.flee(&mut self.left)
        } else if soldier.must_reload() {
            self.switch_to(State::Reloading);
            let status = soldier.reload(&mut self.left);
            if status == Success {
                soldier.blackboard.ammo = 6;
            }
            status
        } else if soldier.has_shot() {
            if self.switch_to(State::Shooting) {
                soldier.shoot_target();
                self.wait_until = now + soldier.blackboard.random.ticks(4, 8);
            }
            if now < self.wait_until {
                return Running;
            }
            soldier.blackboard.ammo -= 1;
            Success
        } else if soldier.has_target() {
            self.switch_to(State::Chasing);
            soldier.chase(&mut self.left)
        } else if self.state == State::Resting {
            if now < self.wait_until { Running } else { Success }
        } else {
            self.switch_to(State::GoingHome);
            if soldier.go_home(&mut self.left) == Success {
                self.state = State::Resting;
                self.wait_until = now + soldier.blackboard.random.ticks(10, 30);
            }
            Running
        }
    }

    /// Answers whether the state is a new one.
    #[inline(always)]
    fn switch_to(&mut self, state: State) -> bool {
        let is_new = self.state != state;
        if is_new {
            (self.state, self.left) = (state, 0);
        }
        is_new
    }
}

/// The tree of boxed nodes.
pub fn tree() -> Tree<Soldier> {
    let pause = |low: u32, high: u32| {
        boxed::wait_computed(move |soldier: &mut Soldier| {
            soldier.blackboard.random.ticks(low, high)
        })
    };
    let refill = boxed::leaf(|soldier: &mut Soldier| {
        soldier.blackboard.ammo = 6;
        Success
    });
    let spend = boxed::leaf(|soldier: &mut Soldier| {
        soldier.blackboard.ammo -= 1;
        Success
    });
    let flinch = boxed::in_order(Success, [boxed::leaf(Soldier::flinch), boxed::wait(3)]);
    let reload = boxed::in_order(Success, [boxed::action(Soldier::reload, |_| {}), refill]);
    let shoot = boxed::in_order(Success, [boxed::leaf(Soldier::shoot_target), pause(4, 8), spend]);
    let branches = boxed::taking_over([
        boxed::on(Soldier::is_hit, flinch),
        boxed::when(Soldier::must_flee, true, boxed::action(Soldier::flee, |_| {})),
        boxed::when(Soldier::must_reload, true, reload),
        boxed::when(Soldier::has_shot, true, shoot),
        boxed::when(Soldier::has_target, true, boxed::action(Soldier::chase, |_| {})),
        boxed::in_order(Success, [boxed::action(Soldier::go_home, |_| {}), pause(10, 30)]),
    ]);
    boxed::service(8, Soldier::look_around, boxed::forever(branches))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workloads::Workload;

    /// The machine stands for the VM here, since another test shows that they have the same effects.
    #[test]
    fn at_any_moment_some_soldiers_are_in_each_branch() {
        let mut counts = [0; 8];
        for index in 0..1000 {
            let (mut soldier, mut hand) = (Soldier::new(index), Hand::default());
            for now in 1..=512 {
                soldier.update();
                hand.tick(&mut soldier, now);
            }
            counts[hand.state as usize] += 1;
        }
        assert!(counts[1..].iter().all(|count| (10..500).contains(count)), "{counts:?}");
    }
}
