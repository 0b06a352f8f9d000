//! Programs as plain data, and their source text.

use std::fmt::{self, Display, Formatter};

use crate::declarations::{TREE_PARAMETERS, parameter_list};
use crate::values::{Type, Val};

#[derive(Clone, Debug)]
pub enum Expr {
    Literal(Val),
    Name(String),
    /// `ref name`, which is only ever a whole argument.
    Ref(String),
    /// An operator, a field such as `.x`, a function, a condition or a query.
    Apply(&'static str, Vec<Expr>),
}

impl From<Val> for Expr {
    fn from(value: Val) -> Self {
        Self::Literal(value)
    }
}

/// A call of a leaf or a tree, or an assignment.
#[derive(Clone, Debug)]
pub enum Step {
    Call { name: String, arguments: Vec<Expr> },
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
    Log(Vec<Expr>),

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
pub struct Local {
    pub name: String,
    pub ty: Type,
    /// Whether the type is written out, and not left to follow from the value.
    pub shows_type: bool,
    pub value: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub locals: Vec<Local>,
    pub children: Vec<Node>,
}

/// Tree 0 is `main`. Tree `n` is `tree_n`, takes [`TREE_PARAMETERS`], and calls only later ones.
#[derive(Clone, Debug)]
pub struct Model {
    pub trees: Vec<Node>,
}

fn list(exprs: &[Expr]) -> String {
    exprs.iter().map(Expr::to_string).collect::<Vec<_>>().join(", ")
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(value) => write!(f, "{value}"),
            Self::Name(name) => write!(f, "{name}"),
            Self::Ref(name) => write!(f, "ref {name}"),
            Self::Apply(name, operands) => match &operands[..] {
                _ if name.starts_with(char::is_alphabetic) => {
                    write!(f, "{name}({})", list(operands))
                }
                [vector] if name.starts_with('.') => write!(f, "{vector}{name}"),
                [operand] => write!(f, "({name}({operand}))"),
                [left, right] => write!(f, "({left} {name} {right})"),
                _ => unreachable!("{self:?}"),
            },
        }
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Assign(name, Expr::Apply(operator @ ("+" | "-" | "*" | "/"), operands))
                if let [Expr::Name(left), right] = &operands[..]
                    && left == name =>
            {
                write!(f, "{name} {operator}= {right}")
            }
            Self::Assign(name, value) => write!(f, "{name} = {value}"),
            Self::Call { name, arguments } => write!(f, "{name}({})", list(arguments)),
        }
    }
}

impl Display for Local {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "var {}", self.name)?;
        if self.shows_type {
            write!(f, ": {}", self.ty)?;
        }
        self.value.iter().try_for_each(|value| write!(f, " = {value}"))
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
            Kind::Log(values) => format!("log({})", list(values)),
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
        for local in &self.locals {
            writeln!(f, "{indent}    {local}")?;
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
                _ => write!(f, "tree tree_{index}({})", parameter_list(TREE_PARAMETERS))?,
            }
            body.write(f, 0).and(writeln!(f))
        })
    }
}
