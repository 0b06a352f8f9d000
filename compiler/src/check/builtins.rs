//! The built-in nodes and functions: their names, what they take, and what they do.

use bt_vm::internal::{Abort, CooldownFrom, EventId, NodeOp, Step};

/// A built-in node.
pub(crate) struct BuiltIn {
    pub name: &'static str,
    /// Its instruction. Whatever that holds is a default, or is filled in from the arguments.
    pub op: NodeOp,
    pub shape: Shape,
    /// Each parameter's name, and whether it must be given.
    pub parameters: &'static [(&'static str, bool)],
    pub usage: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Leaf,
    /// Each node of its block is a child.
    Composite,
    /// Its block is one body.
    Decorator,
}

const fn node(
    shape: Shape,
    op: NodeOp,
    parameters: &'static [(&'static str, bool)],
    usage: &'static str,
) -> BuiltIn {
    BuiltIn { name: op.keyword(), op, shape, parameters, usage }
}

const CONDITION: (&str, bool) = ("condition", true);
const DURATION: (&str, bool) = ("duration", true);
const EVENT: (&str, bool) = ("event", true);
const STEP: (&str, bool) = ("step", true);

#[rustfmt::skip]
pub(crate) const NODES: [BuiltIn; 34] = {
    use Shape::{Composite, Decorator, Leaf};
    [
        node(Leaf, NodeOp::Check, &[CONDITION], "check(health > 0)"),
        node(Leaf, NodeOp::Wait, &[DURATION], "wait(2s)"),
        node(Leaf, NodeOp::WaitUntil, &[CONDITION], "wait_until(door_is_open)"),
        node(Leaf, NodeOp::WaitFor(EventId(0)), &[EVENT], "wait_for(alarm)"),
        node(Leaf, NodeOp::Success, &[], "success()"),
        node(Leaf, NodeOp::Failure, &[], "failure()"),
        node(Leaf, NodeOp::Running, &[], "running()"),
        node(Leaf, NodeOp::Log, &[], "log(\"health:\", health)"),

        node(Composite, NodeOp::Sequence, &[], "sequence { … }"),
        node(Composite, NodeOp::Selector, &[], "selector { … }"),
        node(Composite, NodeOp::ReactiveSequence, &[], "reactive sequence { … }"),
        node(Composite, NodeOp::ReactiveSelector, &[], "reactive selector { … }"),
        node(Composite, NodeOp::RandomSequence, &[], "random sequence { … }"),
        node(Composite, NodeOp::RandomSelector, &[], "random selector { … }"),
        node(Composite, NodeOp::PrioritySelector, &[], "priority selector { score(x) { … } … }"),
        node(Composite, NodeOp::UtilitySelector, &[("hysteresis", false)], "utility selector(hysteresis: 0.1) { score(x) { … } … }"),
        node(Composite, NodeOp::Parallel(0), &[("success", false)], "parallel(success: 2) { … }"),
        BuiltIn { name: "parallel selector", ..node(Composite, NodeOp::Parallel(1), &[], "parallel selector { … }") },
        node(Composite, NodeOp::Race, &[], "race { … }"),
        node(Composite, NodeOp::ReactiveParallel, &[], "reactive parallel { … }"),

        node(Decorator, NodeOp::Weight, &[("weight", true)], "weight(3) { … }"),
        node(Decorator, NodeOp::Score, &[("score", true)], "score(hunger) { … }"),
        node(Decorator, NodeOp::When(Abort::Both), &[CONDITION, ("abort", false)], "when(health < 20, abort: both) { … }"),
        node(Decorator, NodeOp::On(EventId(0)), &[EVENT], "on(hit) { … }"),
        node(Decorator, NodeOp::Invert, &[], "invert { … }"),
        node(Decorator, NodeOp::ForceSuccess, &[], "force_success { … }"),
        node(Decorator, NodeOp::ForceFailure, &[], "force_failure { … }"),
        node(Decorator, NodeOp::Repeat, &[("count", false)], "repeat(3) { … }"),
        node(Decorator, NodeOp::Retry, &[("count", false)], "retry(3) { … }"),
        node(Decorator, NodeOp::Timeout, &[DURATION], "timeout(5s) { … }"),
        node(Decorator, NodeOp::Cooldown(CooldownFrom::End, false),
            &[DURATION, ("from", false), ("wait", false), ("timer", false)],
            "cooldown(5s, from: end, wait: false, timer: ref ready) { … }"),
        node(Decorator, NodeOp::Limit, &[("count", true)], "limit(1) { … }"),
        node(Decorator, NodeOp::Service(Step::Assign), &[("interval", true), STEP], "service(200ms, look_around()) { … }"),
        node(Decorator, NodeOp::Finally(Step::Assign), &[STEP], "finally(let_go()) { … }"),
    ]
};

pub(crate) const ABORT_MODES: [(&str, Abort); 4] = [
    ("both", Abort::Both),
    ("self", Abort::Itself),
    ("lower", Abort::Lower),
    ("never", Abort::Never),
];

pub(crate) const COOLDOWN_STARTS: [(&str, CooldownFrom); 3] = [
    ("end", CooldownFrom::End),
    ("start", CooldownFrom::Start),
    ("success", CooldownFrom::Success),
];

pub(crate) fn find(name: &str) -> Option<&'static BuiltIn> {
    NODES.iter().find(|node| node.name == name)
}

/// A built-in function. Its types are those of the operators with its name.
pub(crate) struct Function {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
}

impl Function {
    pub fn usage(&self) -> String {
        format!("{}({})", self.name, self.parameters.join(", "))
    }
}

pub(crate) const FUNCTIONS: [Function; 10] = [
    Function { name: "min", parameters: &["a", "b"] },
    Function { name: "max", parameters: &["a", "b"] },
    Function { name: "abs", parameters: &["value"] },
    Function { name: "clamp", parameters: &["value", "min", "max"] },
    Function { name: "int", parameters: &["value"] },
    Function { name: "vec3", parameters: &["x", "y", "z"] },
    Function { name: "length", parameters: &["vector"] },
    Function { name: "distance", parameters: &["a", "b"] },
    Function { name: "now", parameters: &[] },
    Function { name: "random", parameters: &["a", "b"] },
];
