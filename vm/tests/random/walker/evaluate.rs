//! The walker's variables, expressions and random numbers.

use std::collections::HashMap;

use crate::model::{self, Expr, Step, Val};
use crate::world::World;

pub struct Memory {
    pub clock: i64,
    values: HashMap<String, Val>,
    generator: u64,
}

impl Val {
    pub fn int(self) -> Option<i32> {
        if let Self::Int(value) = self { Some(value) } else { None }
    }

    pub fn float(self) -> Option<f32> {
        if let Self::Float(value) = self {
            Some(value)
        } else {
            self.int().map(|value| value as f32)
        }
    }
}

impl Expr {
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Literal(_) => Vec::new(),
            Self::Name(name) => vec![name],
            Self::Apply(_, operands) => operands.iter().flat_map(Self::names).collect(),
        }
    }
}

impl Memory {
    pub fn new(seed: u64) -> Self {
        Self {
            clock: 0,
            values: model::blackboard()
                .into_iter()
                .map(|(name, value)| (name.into(), value))
                .collect(),
            generator: seed,
        }
    }

    pub fn get(&self, name: &str) -> Val {
        self.values[name]
    }

    pub fn set(&mut self, name: &str, value: Val) {
        self.values.insert(name.into(), value);
    }

    pub fn assign(&mut self, name: &str, value: &Expr, world: &World) -> bool {
        let value = self.evaluate(value, world);
        let fits = value != Val::None || name == "o0";
        if fits {
            self.set(name, value);
        }
        fits
    }

    pub fn arguments(&mut self, step: &Step, world: &World) -> Option<Vec<i32>> {
        let Step::Call { values, .. } = step else { return None };
        let values: Vec<Val> = values.iter().map(|value| self.evaluate(value, world)).collect();
        values.into_iter().map(Val::int).collect()
    }

    pub fn evaluate(&mut self, expr: &Expr, world: &World) -> Val {
        use Val::{Bool, Float, Int, Nanos};
        let (name, operands) = match expr {
            Expr::Literal(value) => return *value,
            Expr::Name(name) => return self.get(name),
            Expr::Apply(name @ ("&&" | "||"), both) => {
                let left = self.evaluate(&both[0], world);
                return if left == Bool(*name == "&&") {
                    self.evaluate(&both[1], world)
                } else {
                    left
                };
            }
            Expr::Apply(name, operands) => (*name, operands),
        };
        let values: Vec<Val> =
            operands.iter().map(|operand| self.evaluate(operand, world)).collect();
        let optional = |value: Option<i32>| value.map_or(Val::None, Int);
        match (name, &values[..]) {
            ("now", []) => Nanos(self.clock),
            ("!", [Bool(value)]) => Bool(!value),
            ("holds", [key]) => Bool(key.int().is_some_and(|key| world.holds(key))),
            ("measure", [key]) => optional(key.int().and_then(|key| world.measure(key))),
            ("==", [a, b]) => Bool(a == b),
            ("!=", [a, b]) => Bool(a != b),
            ("<" | "<=" | ">" | ">=", _) if values.contains(&Val::None) => Bool(false),
            ("<", [a, b]) => Bool(a < b),
            ("<=", [a, b]) => Bool(a <= b),
            (">", [a, b]) => Bool(a > b),
            (">=", [a, b]) => Bool(a >= b),
            _ if values.contains(&Val::None) => Val::None,
            ("random", &[Int(a), Int(b)]) => Int(self.draw_between(a.into(), b.into()) as i32),
            ("random", &[Nanos(a), Nanos(b)]) => Nanos(self.draw_between(a, b)),
            ("*", &[Nanos(a), Int(b)]) => Nanos(a * i64::from(b)),
            (_, &[Int(a), Int(b)]) => {
                let (a, b) = (i64::from(a), i64::from(b));
                let exact = match name {
                    "+" => Some(a + b),
                    "-" => Some(a - b),
                    "*" => Some(a * b),
                    "/" => a.checked_div(b),
                    "%" => a.checked_rem(b),
                    _ => Some(a.min(b)),
                };
                optional(exact.map(|exact| exact.clamp(i32::MIN.into(), i32::MAX.into()) as i32))
            }
            (_, [a, b]) => {
                let (a, b) = (a.float().unwrap(), b.float().unwrap());
                Float(
                    [("+", a + b), ("-", a - b), ("*", a * b), ("/", a / b)]
                        .into_iter()
                        .find(|(each, _)| *each == name)
                        .unwrap()
                        .1,
                )
            }
            _ => unreachable!("{name} of {values:?}"),
        }
    }

    fn draw(&mut self) -> u64 {
        self.generator = self.generator.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let rounds = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];
        rounds.into_iter().fold(self.generator, |bits, (shift, factor)| {
            (bits ^ (bits >> shift)).wrapping_mul(factor)
        })
    }

    fn draw_between(&mut self, a: i64, b: i64) -> i64 {
        let count = i128::from(a.max(b) - a.min(b) + 1);
        a.min(b) + ((i128::from(self.draw()) * count) >> 64) as i64
    }

    pub fn draw_weighted(&mut self, choices: &[(usize, f32)]) -> usize {
        let sums = choices.iter().scan(0.0, |sum, &(index, weight)| {
            *sum += f64::from(weight.min(f32::MAX));
            Some((index, *sum))
        });
        let sums: Vec<(usize, f64)> = sums.collect();
        let (last, total) = sums[sums.len() - 1];
        let target = total * ((self.draw() >> 11) as f64 / 2_f64.powi(53));
        sums.iter().find(|(_, sum)| target < *sum).map_or(last, |(index, _)| *index)
    }
}
