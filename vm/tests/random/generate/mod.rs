//! Makes random programs.

mod calculations;
mod edit;
mod exprs;
mod selectors;
mod steps;

use fastrand::Rng;

use crate::model::{Kind, Model, Node};
use crate::values::{Base, Type};

pub struct Generator {
    rng: Rng,
    /// Calm programs mostly wait, so that their agents sleep.
    is_calm: bool,
    /// How many in a hundred of the constants are extreme ones.
    extremes: u32,
    /// The tree being made, and how many there are.
    tree: usize,
    trees: usize,
    /// The locals that are in scope.
    locals: Vec<(String, Type)>,
    last_id: i32,
    may_call_slot: bool,
    may_draw: bool,
    may_read_clock: bool,
}

fn leaf(kind: Kind) -> Node {
    over(kind, Vec::new())
}

fn over(kind: Kind, children: Vec<Node>) -> Node {
    Node { kind, locals: Vec::new(), children }
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (is_calm, trees) = (rng.bool(), rng.usize(1..4));
        let (extremes, locals) = ([0, 4, 4, 25][rng.usize(..4)], Vec::new());
        Self {
            rng,
            is_calm,
            extremes,
            tree: 0,
            trees,
            locals,
            last_id: 0,
            may_call_slot: true,
            may_draw: false,
            may_read_clock: true,
        }
    }

    pub fn model(&mut self) -> Model {
        let depth = self.rng.u32(2..6);
        let trees = (0..self.trees).map(|tree| {
            self.tree = tree;
            self.parent(Kind::Block, if tree == 0 { depth } else { 2 })
        });
        let mut trees: Vec<Node> = trees.collect();
        self.tree = 0;
        match self.rng.u32(..100) {
            0..3 => trees[0].children.insert(0, self.wide()),
            3..12 => {
                let levels = self.rng.u32(3..7);
                trees[0].children.insert(0, self.nest(levels));
            }
            12..28 if !self.is_calm => trees[0].children.insert(0, self.workload(5)),
            _ => {}
        }
        if self.chance(50) {
            trees[0] = Node {
                children: vec![Node { kind: Kind::Loop("repeat", None), ..trees[0].clone() }],
                ..leaf(Kind::Block)
            };
        }
        Model { trees }
    }

    fn new_id(&mut self) -> i32 {
        self.last_id += 1;
        self.last_id
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn node(&mut self, depth: u32) -> Node {
        match self.rng.u32(..100) {
            _ if depth == 0 => leaf(self.leaf()),
            0..20 => leaf(self.leaf()),
            20..58 => {
                let kind = self.decorator();
                self.parent(kind, depth)
            }
            58..62 => {
                let kind = Kind::If(self.once(|generator| generator.truth(2)));
                let children =
                    (0..self.rng.usize(1..3)).map(|_| self.parent(Kind::Block, depth)).collect();
                Node { children, ..leaf(kind) }
            }
            62..65 => self.table(depth),
            65 => self.nest(2),
            _ => {
                let kind = self.composite();
                self.parent(kind, depth)
            }
        }
    }

    fn parent(&mut self, kind: Kind, depth: u32) -> Node {
        let outer = self.locals.len();
        let mut locals = Vec::new();
        while self.chance(12) {
            locals.push(self.local());
        }
        let is_composite =
            matches!(kind, Kind::Composite(_) | Kind::Utility(_) | Kind::Parallel(_));
        let count =
            if is_composite { self.rng.usize(1..5) } else { self.pick(&[1, 1, 1, 2, 2, 3]) };
        let children = (0..count).map(|_| {
            let wrapper = match kind {
                Kind::Utility(_) => Kind::Score(self.key()),
                Kind::Composite("priority selector") => Kind::Score(self.once(Self::key)),
                Kind::Composite("random sequence" | "random selector") if self.rng.bool() => {
                    Kind::Weight(self.once(Self::key))
                }
                Kind::Composite("selector") if self.chance(55) => self.gate(),
                _ => return self.node(depth - 1),
            };
            self.parent(wrapper, depth)
        });
        let children = children.collect();
        self.locals.truncate(outer);
        Node { kind, locals, children }
    }

    fn composite(&mut self) -> Kind {
        match self.rng.u32(..20) {
            0..6 => Kind::Composite("selector"),
            6..8 => Kind::Utility(self.pick(&[0.0, 0.25, 1.0])),
            8..10 => Kind::Parallel(self.rng.usize(1..5)),
            _ => Kind::Composite(self.pick(&[
                "sequence",
                "reactive sequence",
                "reactive sequence",
                "reactive selector",
                "reactive selector",
                "random sequence",
                "random selector",
                "priority selector",
                "parallel",
                "parallel selector",
                "race",
                "reactive parallel",
            ])),
        }
    }

    fn gate(&mut self) -> Kind {
        match self.rng.u32(..10) {
            0..6 => Kind::When(self.truth(2), self.pick(&["both", "both", "lower"])),
            6 => Kind::On(self.rng.usize(..2)),
            7 => Kind::Limit(self.count()),
            _ => Kind::Cooldown {
                length: self.length(),
                from: self.pick(&["end", "start", "success"]),
                waits: self.chance(25),
                timer: self.chance(30).then(|| self.variable(Base::Duration.plain())),
            },
        }
    }

    fn decorator(&mut self) -> Kind {
        match self.rng.u32(..20) {
            0..9 => self.gate(),
            9 => Kind::When(self.truth(2), "self"),
            10 => Kind::When(self.once(|generator| generator.truth(2)), "never"),
            11..13 => Kind::Map(self.pick(&["invert", "force_success", "force_failure"])),
            13..16 => Kind::Loop(
                self.pick(&["repeat", "retry"]),
                self.chance(70).then(|| self.once(Self::count)),
            ),
            16..18 => Kind::Timeout(self.length()),
            18 => Kind::Service(self.length(), self.step()),
            _ => Kind::Finally(self.step()),
        }
    }

    fn leaf(&mut self) -> Kind {
        match self.rng.u32(..if self.is_calm { 32 } else { 20 }) {
            0..11 => Kind::Do(self.step()),
            11..13 => Kind::Check(self.once(|generator| generator.truth(2))),
            13 => Kind::Always(self.pick(&["success", "failure", "failure", "running"])),
            14 => self.log(),
            15..17 if self.tree + 1 < self.trees => Kind::Do(self.call_of_later_tree()),
            15..17 | 20 if self.tree == 0 && std::mem::take(&mut self.may_call_slot) => {
                Kind::Do(self.call_of_slot())
            }
            17 | 21 => Kind::WaitUntil(self.truth(2)),
            18 | 22 => Kind::WaitFor(self.rng.usize(..2)),
            _ => Kind::Wait(self.length()),
        }
    }
}
