//! Programs as plain data, and their source text.

use std::fmt::{self, Display, Formatter};

pub const DECLARATIONS: &str = "
var i0: int  var i1: int = 2  var i2: int  var b0: bool  var b1 = true
var f0: float  var f1 = 0.5  var o0: int?  var t0: duration  var t1: duration
event e0  event e1
action act(id: int)
action take(id: int, value: int)
action change(id: int, ref target: int) { var calls = 1 }
condition probe(id: int, value: int)
condition look(id: int, ref found: int?)
condition holds(key: int)
query measure(key: int) -> int?
slot job(i0: int, ref i1: int)
";

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Val {
    None,
    Bool(bool),
    Int(i32),
    Float(f32),
    Nanos(i64),
}

pub fn blackboard() -> Vec<(&'static str, Val)> {
    use Val::*;
    let ints =
        [("i0", Int(0)), ("i1", Int(2)), ("i2", Int(0)), ("b0", Bool(false)), ("b1", Bool(true))];
    let rest =
        [("f0", Float(0.0)), ("f1", Float(0.5)), ("o0", None), ("t0", Nanos(0)), ("t1", Nanos(0))];
    [ints, rest].concat()
}

#[derive(Clone, Debug)]
pub enum Expr {
    Literal(Val),
    Name(String),
    /// An operator with two operands, or a function.
    Apply(&'static str, Vec<Expr>),
}

/// A call of a leaf or a tree, or an assignment.
#[derive(Clone, Debug)]
pub enum Step {
    Call { name: String, values: Vec<Expr>, by_ref: Option<String> },
    Assign(String, Expr),
}

#[derive(Clone, Debug)]
pub enum Kind {
    Do(Step),
    Check(Expr),
    Wait(Expr),
    WaitUntil(Expr),
    WaitFor(usize),
    /// `success`, `failure` or `running`.
    Always(&'static str),
    Log(Expr),

    /// One that takes no arguments, by its name.
    Composite(&'static str),
    Utility(f32),
    Parallel(usize),
    /// Its children are `Block`s.
    If(Expr),
    Block,

    Weight(Expr),
    Score(Expr),
    When(Expr, &'static str),
    On(usize),
    /// `invert`, `force_success` or `force_failure`.
    Map(&'static str),
    /// `repeat` or `retry`.
    Loop(&'static str, Option<Expr>),
    Timeout(Expr),
    Cooldown {
        length: Expr,
        from: &'static str,
        waits: bool,
        timer: Option<String>,
    },
    Limit(Expr),
    Service(Expr, Step),
    Finally(Step),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub locals: Vec<(String, Expr)>,
    pub children: Vec<Node>,
}

/// Tree 0 is `main`. Tree `n` is `tree_n(p: int, q: bool, ref r: int)`, and calls only later ones.
#[derive(Clone, Debug)]
pub struct Model {
    pub trees: Vec<Node>,
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(Val::None) => write!(f, "none"),
            Self::Literal(Val::Bool(value)) => write!(f, "{value}"),
            Self::Literal(Val::Int(value)) => write!(f, "{value}"),
            Self::Literal(Val::Float(value)) => write!(f, "{value:?}"),
            Self::Literal(Val::Nanos(nanos)) => write!(f, "{}ms", nanos / 1_000_000),
            Self::Name(name) => write!(f, "{name}"),
            Self::Apply(name, operands) => match &operands[..] {
                [left, right] if !name.starts_with(char::is_alphabetic) => {
                    write!(f, "({left} {name} {right})")
                }
                _ => write!(
                    f,
                    "{name}({})",
                    operands.iter().map(Expr::to_string).collect::<Vec<_>>().join(", ")
                ),
            },
        }
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Assign(name, value) => write!(f, "{name} = {value}"),
            Self::Call { name, values, by_ref } => {
                let arguments = values
                    .iter()
                    .map(Expr::to_string)
                    .chain(by_ref.iter().map(|name| format!("ref {name}")));
                write!(f, "{name}({})", arguments.collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl Node {
    pub fn head(&self) -> String {
        match &self.kind {
            Kind::Do(step) => step.to_string(),
            Kind::Check(condition) => format!("check({condition})"),
            Kind::Wait(length) => format!("wait({length})"),
            Kind::WaitUntil(condition) => format!("wait_until({condition})"),
            Kind::WaitFor(event) => format!("wait_for(e{event})"),
            Kind::Always(status) => format!("{status}()"),
            Kind::Log(value) => format!("log({value})"),
            Kind::Composite(name) | Kind::Map(name) | Kind::Loop(name, None) => name.to_string(),
            Kind::Utility(hysteresis) => format!("utility selector(hysteresis: {hysteresis:?})"),
            Kind::Parallel(needed) => {
                format!("parallel(success: {})", needed.min(&self.children.len()))
            }
            Kind::If(condition) => format!("if({condition})"),
            Kind::Block => String::new(),
            Kind::Weight(weight) => format!("weight({weight})"),
            Kind::Score(score) => format!("score({score})"),
            Kind::When(condition, abort) => format!("when({condition}, abort: {abort})"),
            Kind::On(event) => format!("on(e{event})"),
            Kind::Loop(name, Some(count)) => format!("{name}({count})"),
            Kind::Timeout(length) => format!("timeout({length})"),
            Kind::Cooldown { length, from, waits, timer } => {
                let timer =
                    timer.as_ref().map(|name| format!(", timer: ref {name}")).unwrap_or_default();
                format!("cooldown({length}, from: {from}, wait: {waits}{timer})")
            }
            Kind::Limit(count) => format!("limit({count})"),
            Kind::Service(interval, step) => format!("service({interval}, {step})"),
            Kind::Finally(step) => format!("finally({step})"),
        }
    }

    fn write(&self, f: &mut Formatter<'_>, depth: usize) -> fmt::Result {
        write!(f, "{}", self.head())?;
        if let Kind::If(_) = self.kind {
            self.children[0].write(f, depth)?;
            return self
                .children
                .get(1)
                .map_or(Ok(()), |otherwise| write!(f, " else").and(otherwise.write(f, depth)));
        }
        if self.children.is_empty() {
            return Ok(());
        }
        let indent = "    ".repeat(depth);
        writeln!(f, " {{")?;
        for (name, value) in &self.locals {
            writeln!(f, "{indent}    var {name} = {value}")?;
        }
        for child in &self.children {
            write!(f, "{indent}    ").and(child.write(f, depth + 1)).and(writeln!(f))?;
        }
        write!(f, "{indent}}}")
    }
}

impl Display for Model {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.trees.iter().enumerate().try_for_each(|(index, body)| {
            match index {
                0 => write!(f, "tree main")?,
                _ => write!(f, "tree tree_{index}(p: int, q: bool, ref r: int)")?,
            }
            body.write(f, 0).and(writeln!(f))
        })
    }
}
