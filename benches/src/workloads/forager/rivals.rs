//! What `forager.bt` does, as a state machine and as a tree of boxed nodes.

use bt_vm::Status::{self, Failure, Running, Success};
use bt_vm::{Handle, Vec3};

use super::{Forager, Place};
use crate::boxed::{self, Tree};
use crate::choice::{LEFT_OUT, Random, highest};

const HYSTERESIS: f32 = 0.25;
/// The place of each branch, in written order. A branch's index is also its place's number.
const BRANCHES: [Place; 5] = [Place::Bush, Place::Spring, Place::Nest, Place::Glade, Place::Burrow];

/// The trees' locals, and the agent's generator. Only one branch runs at a time, so all share the locals.
pub struct Blackboard {
    spot: Option<Handle>,
    at: Option<Vec3>,
    random: Random,
}

impl Blackboard {
    pub fn new(seed: u32) -> Self {
        Self { spot: None, at: None, random: Random::new(seed.into()) }
    }
}

/// The `pace` and `ticks` with which a place is visited. The glade has a tree of its own.
const fn visit_arguments(place: Place) -> (f32, i32) {
    match place {
        Place::Bush => (1.0, 50),
        Place::Spring => (1.0, 30),
        Place::Nest => (0.75, 80),
        Place::Glade => (0.0, 0),
        Place::Burrow => (2.0, 20),
    }
}

/// The program's expressions and calls, which both rivals share.
impl Forager {
    #[inline(always)]
    fn score(&self, place: Place) -> f32 {
        let [hunger, thirst, fatigue, loneliness] = self.needs;
        match place {
            Place::Bush => hunger * (1.0 - 0.3 * fatigue),
            Place::Spring => thirst * (0.7 + 0.4 * self.daylight),
            Place::Nest => fatigue * (1.3 - self.daylight),
            Place::Glade => loneliness * (1.0 - 0.5 * hunger.max(thirst)),
            Place::Burrow => self.threat(self.position) * (1.5 - self.daylight),
        }
    }

    #[inline(always)]
    fn is_light(&self) -> bool {
        self.daylight > 0.2
    }

    #[inline(always)]
    fn claim_spot(&mut self, place: Place) -> bool {
        let (mut spot, mut at) = (None, None);
        let is_claimed = self.claim(place, &mut spot, &mut at);
        (self.blackboard.spot, self.blackboard.at) = (spot, at);
        is_claimed
    }

    /// Calls a leaf with the claimed spot.
    #[inline(always)]
    fn with_spot(&mut self, leaf: impl FnOnce(&mut Self, Handle) -> Status) -> Status {
        self.blackboard.spot.map_or(Failure, |spot| leaf(self, spot))
    }

    #[inline(always)]
    fn release_spot(&mut self) {
        self.with_spot(Self::release);
    }

    #[inline(always)]
    fn walk_to_spot(&mut self, speed: f32) -> Status {
        self.blackboard.at.map_or(Failure, |at| self.walk_to(at, speed))
    }

    #[inline(always)]
    fn visiting_speed(&self, pace: f32) -> f32 {
        let [_, _, fatigue, _] = self.needs;
        pace * (1.0 - fatigue / 2.0)
    }

    #[inline(always)]
    fn social_speed(&self) -> f32 {
        1.0 + self.daylight / 2.0
    }
}

/// How far the running branch has got.
#[derive(Clone, Copy, Default)]
enum Stage {
    #[default]
    Walking,
    Occupying,
    Grooming,
    Playing,
    Singing,
    Lingering,
}

/// The state machine.
#[derive(Default)]
pub struct Hand {
    running: Option<Place>,
    stage: Stage,
    /// A bit for each branch that found its place taken, and so sits out the rest of the round.
    excluded: u8,
    /// The scratch variable of the running action.
    spent: i32,
    wait_until: u32,
    /// The weights of the pastimes that have not been tried.
    pastimes: [f32; 3],
}

impl Hand {
    /// It knows what the tree cannot: a branch fails only at its claim, or at the bush when night falls.
    #[inline(always)]
    pub fn tick(&mut self, forager: &mut Forager, now: u32) {
        // No leaf changes a score, so a second round in the same tick can use these again.
        let mut scores = BRANCHES.map(|place| forager.score(place));
        if !forager.is_light() {
            scores[Place::Bush as usize] = LEFT_OUT;
            self.excluded &= !(1 << Place::Bush as u8);
        }
        loop {
            let Some(place) = self.choose(forager, &scores) else {
                self.excluded = 0;
                return;
            };
            if self.step(forager, place, now) == Running {
                return;
            }
            forager.release_spot();
            (self.running, self.excluded) = (None, 0);
        }
    }

    /// Keeps the running branch, or halts it and claims the best place that is free.
    #[inline(always)]
    fn choose(&mut self, forager: &mut Forager, scores: &[f32; 5]) -> Option<Place> {
        let favourite = self.running.map(|place| place as usize);
        if let Some(favourite) = favourite {
            let bar = scores[favourite] + HYSTERESIS;
            let higher: u8 = (0..5).map(|index| u8::from(scores[index] > bar) << index).sum();
            if higher & !self.excluded == 0 && bar > LEFT_OUT {
                return self.running;
            }
        }
        self.switch(forager, *scores, favourite);
        self.running
    }

    #[cold]
    fn switch(&mut self, forager: &mut Forager, mut scores: [f32; 5], favourite: Option<usize>) {
        if let Some(favourite) = favourite {
            scores[favourite] += HYSTERESIS;
            self.halt(forager);
        }
        for index in (0..5).filter(|index| self.excluded >> index & 1 != 0) {
            scores[index] = LEFT_OUT;
        }
        while let Some(best) = highest(&scores, favourite) {
            if forager.claim_spot(BRANCHES[best]) {
                (self.running, self.stage, self.spent) = (Some(BRANCHES[best]), Stage::Walking, 0);
                return;
            }
            scores[best] = LEFT_OUT;
            self.excluded |= 1 << best;
        }
    }

    fn halt(&mut self, forager: &mut Forager) {
        match self.stage {
            Stage::Walking => forager.stop_walking(),
            Stage::Occupying => forager.leave(),
            Stage::Grooming | Stage::Playing | Stage::Singing | Stage::Lingering => {}
        }
        forager.release_spot();
        self.running = None;
    }

    /// Runs the chosen branch for one tick.
    #[inline(always)]
    fn step(&mut self, forager: &mut Forager, place: Place, now: u32) -> Status {
        let (pace, ticks) = visit_arguments(place);
        let is_social = place == Place::Glade;
        loop {
            let spent = &mut self.spent;
            let status = match self.stage {
                Stage::Walking if is_social => forager.walk_to_spot(forager.social_speed()),
                Stage::Walking => forager.walk_to_spot(forager.visiting_speed(pace)),
                Stage::Occupying => {
                    return forager.with_spot(|forager, spot| forager.occupy(spot, ticks, spent));
                }
                Stage::Grooming => forager.with_spot(|forager, spot| forager.groom(spot, spent)),
                Stage::Playing => forager.with_spot(|forager, spot| forager.play(spot, spent)),
                Stage::Singing => forager.sing(spent),
                Stage::Lingering => return if now < self.wait_until { Running } else { Success },
            };
            self.stage = match (self.stage, status) {
                (_, Running) => return Running,
                (Stage::Walking, _) if !is_social => Stage::Occupying,
                (Stage::Walking, _) => {
                    self.pastimes = [3.0, 1.0 + forager.daylight, 1.0];
                    self.draw_pastime(forager)
                }
                (_, Failure) => self.draw_pastime(forager),
                (_, Success) => {
                    self.wait_until = now + forager.blackboard.random.ticks(5, 15);
                    Stage::Lingering
                }
            };
        }
    }

    fn draw_pastime(&mut self, forager: &mut Forager) -> Stage {
        self.spent = 0;
        let drawn = forager.blackboard.random.take(&mut self.pastimes);
        [Stage::Grooming, Stage::Playing, Stage::Singing][drawn.expect("only grooming fails")]
    }
}

/// The tree of boxed nodes.
pub fn tree() -> Tree<Forager> {
    let eat = boxed::when(Forager::is_light, true, visit(Place::Bush));
    // Each score is a closure of its own, so that none has to `match` on its place at run time.
    let needs = [
        boxed::rated(|forager: &Forager| forager.score(Place::Bush), eat),
        boxed::rated(|forager: &Forager| forager.score(Place::Spring), visit(Place::Spring)),
        boxed::rated(|forager: &Forager| forager.score(Place::Nest), visit(Place::Nest)),
        boxed::rated(|forager: &Forager| forager.score(Place::Glade), socialize()),
        boxed::rated(|forager: &Forager| forager.score(Place::Burrow), visit(Place::Burrow)),
    ];
    boxed::forever(boxed::utility(HYSTERESIS, needs))
}

fn visit(place: Place) -> Tree<Forager> {
    let (pace, ticks) = visit_arguments(place);
    let occupy = move |forager: &mut Forager, spent: &mut i32| {
        forager.with_spot(|forager, spot| forager.occupy(spot, ticks, spent))
    };
    let walk = walk(move |forager| forager.visiting_speed(pace));
    holding(place, [walk, boxed::action(occupy, Forager::leave)])
}

fn socialize() -> Tree<Forager> {
    let groom = |forager: &mut Forager, spent: &mut i32| {
        forager.with_spot(|forager, friend| forager.groom(friend, spent))
    };
    let play = |forager: &mut Forager, spent: &mut i32| {
        forager.with_spot(|forager, friend| forager.play(friend, spent))
    };
    let pastimes = [
        boxed::rated(|_| 3.0, boxed::action(groom, |_| {})),
        boxed::rated(|forager: &Forager| 1.0 + forager.daylight, boxed::action(play, |_| {})),
        boxed::rated(|_| 1.0, boxed::action(Forager::sing, |_| {})),
    ];
    let pastime = boxed::random_selector(|forager| &mut forager.blackboard.random, pastimes);
    let linger =
        boxed::wait_computed(|forager: &mut Forager| forager.blackboard.random.ticks(5, 15));
    holding(Place::Glade, [walk(Forager::social_speed), pastime, linger])
}

fn walk(speed: impl Fn(&Forager) -> f32 + 'static) -> Tree<Forager> {
    boxed::action(move |forager, _| forager.walk_to_spot(speed(forager)), Forager::stop_walking)
}

/// Claims a spot, and releases it however the steps end.
fn holding(place: Place, steps: impl IntoIterator<Item = Tree<Forager>>) -> Tree<Forager> {
    let claim = boxed::leaf(move |forager: &mut Forager| forager.claim_spot(place).into());
    let body = boxed::finally(Forager::release_spot, boxed::in_order(Success, steps));
    boxed::in_order(Success, [claim, body])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workloads::Workload;

    /// The machine stands for the VM here, since another test shows that they have the same effects.
    #[test]
    fn foragers_are_spread_over_their_needs_and_keep_changing_them() {
        const AGENTS: u32 = 1000;
        const TICKS: u32 = 4000;
        let (mut counts, mut changes) = ([0; 5], 0);
        for index in 0..AGENTS {
            let (mut forager, mut hand) = (Forager::new(index), Hand::default());
            for now in 1..=TICKS {
                let before = hand.running;
                forager.update();
                hand.tick(&mut forager, now);
                changes += u32::from(hand.running != before);
            }
            hand.running.inspect(|&place| counts[place as usize] += 1);
        }
        assert!(counts.iter().all(|count| (50..400).contains(count)), "{counts:?}");
        let ticks_per_need = AGENTS * TICKS / changes;
        assert!((36..300).contains(&ticks_per_need), "{ticks_per_need}");
    }
}
