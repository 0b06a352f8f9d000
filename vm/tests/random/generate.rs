//! Makes random programs, and random edits to them.

use fastrand::Rng;

use crate::model::{Expr, Kind, Model, Node, Step, Val};

pub const MILLI: i64 = 1_000_000;

pub struct Generator {
    rng: Rng,
    /// Calm programs mostly wait, so that their agents sleep.
    is_calm: bool,
    /// The tree being made, and how many there are.
    tree: usize,
    trees: usize,
    locals: Vec<String>,
    next_id: i32,
    may_call_slot: bool,
    may_draw: bool,
    may_read_clock: bool,
}

fn int(value: i32) -> Expr {
    Expr::Literal(Val::Int(value))
}

fn name(text: &str) -> Expr {
    Expr::Name(text.into())
}

fn leaf(kind: Kind) -> Node {
    Node { kind, locals: Vec::new(), children: Vec::new() }
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (is_calm, trees) = (rng.bool(), rng.usize(1..4));
        let locals = Vec::new();
        Self {
            rng,
            is_calm,
            tree: 0,
            trees,
            locals,
            next_id: 0,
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
        if self.chance(50) {
            trees[0] = Node {
                children: vec![Node { kind: Kind::Loop("repeat", None), ..trees[0].clone() }],
                ..leaf(Kind::Block)
            };
        }
        Model { trees }
    }

    /// Inserts, removes, replaces, wraps or moves one node of `main`.
    pub fn edit(&mut self, model: &mut Model) {
        self.tree = 0;
        let mut parent = &mut model.trees[0];
        loop {
            let index = self.rng.usize(..parent.children.len());
            let is_fixed = matches!(parent.kind, Kind::If(_))
                || matches!(parent.children[index].kind, Kind::Score(_) | Kind::Weight(_));
            if !parent.children[index].children.is_empty() && (is_fixed || self.chance(70)) {
                parent = &mut parent.children[index];
                continue;
            }
            let siblings = &mut parent.children;
            match self.rng.u32(..6) {
                0 if siblings.len() > 1 => _ = siblings.remove(index),
                1 => siblings[index] = self.node(2),
                2 => {
                    siblings[index] =
                        Node { children: vec![siblings[index].clone()], ..leaf(self.decorator()) }
                }
                3 => siblings.swap(index, 0),
                4 if !siblings[index].children.is_empty()
                    && !matches!(
                        siblings[index].children[0].kind,
                        Kind::Block | Kind::Score(_)
                    ) =>
                {
                    let old = &mut siblings[index];
                    if old.children.iter().all(|child| !matches!(child.kind, Kind::Weight(_))) {
                        old.kind = if self.rng.bool() {
                            self.decorator()
                        } else {
                            Kind::Parallel(self.rng.usize(1..4))
                        };
                    }
                }
                _ => siblings.insert(index, self.node(2)),
            }
            return;
        }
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
            _ => {
                let kind = self.composite();
                self.parent(kind, depth)
            }
        }
    }

    /// A selector over one key, which the linker turns into a jump table or a search.
    fn table(&mut self, depth: u32) -> Node {
        let spread = self.pick(&[1, 1, 50]);
        let children = (0..self.rng.usize(4..7)).map(|_| {
            let test = Expr::Apply("==", vec![name("i2"), int(self.rng.i32(-1..5) * spread)]);
            let body = self.node(depth.min(2) - 1);
            match self.rng.bool() {
                true => Node { children: vec![body], ..leaf(Kind::When(test, "both")) },
                false => Node {
                    children: vec![leaf(Kind::Check(test)), body],
                    ..leaf(Kind::Composite("sequence"))
                },
            }
        });
        Node { children: children.collect(), ..leaf(Kind::Composite("selector")) }
    }

    fn parent(&mut self, kind: Kind, depth: u32) -> Node {
        let outer = self.locals.len();
        let mut locals = Vec::new();
        while self.chance(12) {
            let value = self.once(|generator| generator.int(1));
            self.next_id += 1;
            self.locals.push(format!("l{}", self.next_id));
            locals.push((format!("l{}", self.next_id), value));
        }
        let is_composite =
            matches!(kind, Kind::Composite(_) | Kind::Utility(_) | Kind::Parallel(_));
        let count =
            if is_composite { self.rng.usize(1..5) } else { self.pick(&[1, 1, 1, 2, 2, 3]) };
        let children = (0..count).map(|_| {
            let wrapper = match kind {
                Kind::Utility(_) => Kind::Score(self.float(1)),
                Kind::Composite("priority selector") => {
                    Kind::Score(self.once(|generator| generator.float(1)))
                }
                Kind::Composite("random sequence" | "random selector") if self.rng.bool() => {
                    Kind::Weight(self.once(|generator| generator.float(1)))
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
                timer: self.chance(30).then(|| self.pick(&["t0", "t1"]).into()),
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
            14 => Kind::Log(self.once(|generator| generator.int(2))),
            15..17 if self.tree + 1 < self.trees => {
                self.may_read_clock = false;
                let values = vec![self.int(1), self.truth(1)];
                self.may_read_clock = true;
                Kind::Do(Step::Call {
                    name: format!("tree_{}", self.rng.usize(self.tree + 1..self.trees)),
                    values,
                    by_ref: Some(self.variable()),
                })
            }
            15..17 | 20 if self.tree == 0 && std::mem::take(&mut self.may_call_slot) => {
                Kind::Do(Step::Call {
                    name: "job".into(),
                    values: vec![self.int(1)],
                    by_ref: Some(self.variable()),
                })
            }
            17 | 21 => Kind::WaitUntil(self.truth(2)),
            18 | 22 => Kind::WaitFor(self.rng.usize(..2)),
            _ => Kind::Wait(self.length()),
        }
    }

    fn step(&mut self) -> Step {
        self.next_id += 1;
        let id = int(self.next_id);
        let (name, values, by_ref) = match self.rng.u32(..14) {
            0..5 => ("act", vec![id], None),
            5..7 => ("take", vec![id, self.int(1)], None),
            7 => ("change", vec![id], Some(self.variable())),
            8 => ("probe", vec![id, self.once(|generator| generator.int(1))], None),
            9 => ("look", vec![id], Some("o0".into())),
            10 => {
                return Step::Assign(
                    self.pick(&["b0", "b1"]).into(),
                    self.once(|generator| generator.truth(1)),
                );
            }
            11 if self.rng.bool() => {
                return Step::Assign("f0".into(), self.once(|generator| generator.float(1)));
            }
            11 => return Step::Assign("o0".into(), self.once(|generator| generator.int(1))),
            _ => return Step::Assign(self.variable(), self.once(|generator| generator.int(2))),
        };
        Step::Call { name: name.into(), values, by_ref }
    }

    /// An expression that is read once, and so may draw random numbers.
    fn once(&mut self, make: impl FnOnce(&mut Self) -> Expr) -> Expr {
        self.may_draw = true;
        let expr = make(self);
        self.may_draw = false;
        expr
    }

    /// An `int` that can be assigned.
    fn variable(&mut self) -> String {
        match self.rng.u32(..10) {
            0..5 if !self.locals.is_empty() => {
                self.locals[self.rng.usize(..self.locals.len())].clone()
            }
            5..7 if self.tree > 0 => "r".into(),
            _ => self.pick(&["i0", "i1", "i2"]).into(),
        }
    }

    fn count(&mut self) -> Expr {
        if self.chance(75) { int(self.rng.i32(0..4)) } else { self.int(1) }
    }

    fn length(&mut self) -> Expr {
        let mut millis = |most: i64| Expr::Literal(Val::Nanos(self.rng.i64(0..most) * 100 * MILLI));
        let (short, long) = (millis(3), millis(9));
        match self.rng.u32(..10) {
            0 => Expr::Apply("random", vec![short, long]),
            1 => Expr::Apply("*", vec![short, self.int(1)]),
            _ => long,
        }
    }

    fn int(&mut self, depth: u32) -> Expr {
        match self.rng.u32(..if depth == 0 { 10 } else { 16 }) {
            0..3 => int(self.rng.i32(-1..5)),
            3 => name("o0"),
            4 if self.tree > 0 => name("p"),
            10..14 => Expr::Apply(
                self.pick(&["+", "+", "-", "*", "/", "%", "min"]),
                vec![self.int(depth - 1), self.int(depth - 1)],
            ),
            14 if self.may_draw => Expr::Apply("random", vec![self.int(0), self.int(0)]),
            15 if !self.is_calm => Expr::Apply("measure", vec![self.int(0)]),
            _ => Expr::Name(self.variable()),
        }
    }

    fn float(&mut self, depth: u32) -> Expr {
        match self.rng.u32(..if depth == 0 { 6 } else { 9 }) {
            0..3 => Expr::Literal(Val::Float(self.rng.i32(-1..6) as f32 / 4.0)),
            3..6 => name(self.pick(&["f0", "f1"])),
            6 => Expr::Apply("*", vec![self.int(0), self.float(0)]),
            _ => Expr::Apply(self.pick(&["+", "-", "/"]), vec![self.float(0), self.float(0)]),
        }
    }

    fn truth(&mut self, depth: u32) -> Expr {
        let comparison = self.pick(&["==", "!=", "<", "<=", ">", ">="]);
        match self.rng.u32(..if depth == 0 { 12 } else { 20 }) {
            0..3 => {
                Expr::Apply(comparison, vec![Expr::Name(self.variable()), int(self.rng.i32(0..4))])
            }
            3 => Expr::Apply(comparison, vec![self.int(0), self.int(0)]),
            4 => Expr::Apply(comparison, vec![self.float(0), self.float(0)]),
            5 => Expr::Apply(self.pick(&["==", "!="]), vec![name("o0"), Expr::Literal(Val::None)]),
            6 => Expr::Literal(Val::Bool(self.chance(80))),
            7 if self.tree > 0 => name("q"),
            8 if !self.is_calm || self.chance(10) => Expr::Apply("holds", vec![self.int(0)]),
            12..15 => Expr::Apply(
                self.pick(&["&&", "||"]),
                vec![self.truth(depth - 1), self.truth(depth - 1)],
            ),
            15..17 => Expr::Apply("!", vec![self.truth(depth - 1)]),
            17 => Expr::Apply(comparison, vec![self.int(1), self.int(1)]),
            18 if self.may_read_clock && self.chance(30) => {
                Expr::Apply(comparison, vec![Expr::Apply("now", Vec::new()), name("t0")])
            }
            _ => name(self.pick(&["b0", "b1"])),
        }
    }
}
