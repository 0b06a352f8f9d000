//! The instructions of the bytecode that are nodes of the tree.

use super::wire::{stored_enum, stored_struct};
use super::{EventId, LeafId, NodeId, Operands, TreeId};

stored_struct! {
    /// One node. Its children are the nodes between it and `end`, so there are no jumps to check.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Node {
        /// What it does.
        pub op: NodeOp,
        /// Its expressions. An operand that is written to is a bare variable.
        pub operands: Operands,
        /// The node after its last descendant.
        pub end: NodeId,
    }
}

stored_enum! {
    /// What a node does. Its operands are in brackets; the language reference has the meaning.
    pub enum NodeOp {
        /// `[arguments…]` An action, a condition or a slot.
        0 => Call(leaf: LeafId),
        /// `[variable, value]`
        1 => Assign,
        /// `[condition]`
        2 => Check,
        /// `[duration]`
        3 => Wait,
        /// `[condition]`
        4 => WaitUntil,
        /// `[]`
        5 => WaitFor(event: EventId),
        /// `[]`
        6 => Success,
        /// `[]`
        7 => Failure,
        /// `[]`
        8 => Running,
        /// `[values…]`
        9 => Log,

        /// `[]`
        20 => Sequence,
        /// `[]`
        21 => Selector,
        /// `[]`
        22 => ReactiveSequence,
        /// `[]`
        23 => ReactiveSelector,
        /// `[]` Any child may be a `Weight`.
        24 => RandomSequence,
        /// `[]` Any child may be a `Weight`.
        25 => RandomSelector,
        /// `[]` Every child is a `Score`.
        26 => PrioritySelector,
        /// `[hysteresis]`, a constant. Every child is a `Score`.
        27 => UtilitySelector,
        /// `[]` Succeeds when that many children have.
        28 => Parallel(successes: u32),
        /// `[]`
        29 => Race,
        /// `[]`
        30 => ReactiveParallel,
        /// `[condition]` One child, or two with an `else`.
        31 => If,

        /// `[]` An expanded call. It does nothing, but names the call for traces and reloading.
        40 => Tree(tree: TreeId),
        /// `[variable, initial value]…` Declares locals for its body.
        41 => Scope,
        /// `[weight]`
        42 => Weight,
        /// `[score]`
        43 => Score,
        /// `[condition]`
        44 => When(abort: Abort),
        /// `[]`
        45 => On(event: EventId),
        /// `[]`
        46 => Invert,
        /// `[]`
        47 => ForceSuccess,
        /// `[]`
        48 => ForceFailure,
        /// `[count]`, or `[]` for ever.
        49 => Repeat,
        /// `[count]`, or `[]` for ever.
        50 => Retry,
        /// `[duration]`
        51 => Timeout,
        /// `[duration]` or `[duration, timer variable]`
        52 => Cooldown(from: CooldownFrom, waits: bool),
        /// `[count]`
        53 => Limit,
        /// `[interval, the step's operands…]`
        54 => Service(step: Step),
        /// `[the step's operands…]`
        55 => Finally(step: Step),
    }
}

stored_enum! {
    /// What a `when` interrupts.
    pub enum Abort {
        /// Nothing.
        0 => Never,
        /// Its own body, on turning false.
        1 => Itself,
        /// Later siblings, on turning true.
        2 => Lower,
        /// Both.
        3 => Both,
    }
}

impl Abort {
    /// Whether the condition is read again while the body runs.
    pub const fn halts_body(self) -> bool {
        matches!(self, Self::Itself | Self::Both)
    }
}

stored_enum! {
    /// When a cooldown begins.
    pub enum CooldownFrom {
        /// When the body ends in any way.
        0 => End,
        /// When the body is entered.
        1 => Start,
        /// When the body succeeds.
        2 => Success,
    }
}

stored_enum! {
    /// The step of a `service` or `finally`. Its operands are those of the node of the same name.
    pub enum Step {
        /// An action or a condition.
        0 => Call(leaf: LeafId),
        /// An assignment.
        1 => Assign,
    }
}

/// Which children of a node a head path goes on into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    /// The path ends at the node.
    Ends,
    /// The first, or only, child.
    First,
    /// Any child.
    Any,
}

impl NodeOp {
    /// Its name in source.
    pub const fn keyword(self) -> &'static str {
        match self {
            Self::Call(_) => "call",
            Self::Assign => "assign",
            Self::Check => "check",
            Self::Wait => "wait",
            Self::WaitUntil => "wait_until",
            Self::WaitFor(_) => "wait_for",
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Running => "running",
            Self::Log => "log",
            Self::Sequence => "sequence",
            Self::Selector => "selector",
            Self::ReactiveSequence => "reactive sequence",
            Self::ReactiveSelector => "reactive selector",
            Self::RandomSequence => "random sequence",
            Self::RandomSelector => "random selector",
            Self::PrioritySelector => "priority selector",
            Self::UtilitySelector => "utility selector",
            Self::Parallel(_) => "parallel",
            Self::Race => "race",
            Self::ReactiveParallel => "reactive parallel",
            Self::If => "if",
            Self::Tree(_) => "tree",
            Self::Scope => "var",
            Self::Weight => "weight",
            Self::Score => "score",
            Self::When(_) => "when",
            Self::On(_) => "on",
            Self::Invert => "invert",
            Self::ForceSuccess => "force_success",
            Self::ForceFailure => "force_failure",
            Self::Repeat => "repeat",
            Self::Retry => "retry",
            Self::Timeout => "timeout",
            Self::Cooldown(..) => "cooldown",
            Self::Limit => "limit",
            Self::Service(_) => "service",
            Self::Finally(_) => "finally",
        }
    }

    /// Whether the node decides if a head path through it is open.
    pub const fn is_gate(self) -> bool {
        self.is_trigger() || matches!(self, Self::Limit | Self::Cooldown(_, false))
    }

    /// Whether the node is a gate that makes its head path a trigger.
    pub const fn is_trigger(self) -> bool {
        matches!(self, Self::When(Abort::Lower | Abort::Both) | Self::On(_))
    }

    /// Where a head path goes from the node.
    pub const fn head(self) -> Head {
        match self {
            Self::Selector | Self::ReactiveSelector => Head::Any,
            Self::Sequence | Self::ReactiveSequence | Self::Tree(_) | Self::Scope => Head::First,
            Self::Timeout | Self::Repeat | Self::Retry | Self::Service(_) | Self::Finally(_) => {
                Head::First
            }
            _ if self.is_gate() => Head::First,
            _ => Head::Ends,
        }
    }

    /// Whether children that have finished are entered again on later ticks.
    pub const fn is_reactive(self) -> bool {
        matches!(self, Self::ReactiveSequence | Self::ReactiveSelector | Self::ReactiveParallel)
    }

    /// Whether several children can be live at once.
    pub const fn is_fork(self) -> bool {
        self.is_reactive() || matches!(self, Self::Parallel(_) | Self::Race)
    }

    /// Whether the order of the children is decided at run time.
    pub const fn is_ranked(self) -> bool {
        matches!(
            self,
            Self::RandomSequence
                | Self::RandomSelector
                | Self::PrioritySelector
                | Self::UtilitySelector
        )
    }

    /// The call or assignment that the node makes, and how many operands come before the step's.
    pub const fn step(self) -> Option<(Step, usize)> {
        match self {
            Self::Call(leaf) => Some((Step::Call(leaf), 0)),
            Self::Assign => Some((Step::Assign, 0)),
            Self::Finally(step) => Some((step, 0)),
            Self::Service(step) => Some((step, 1)),
            _ => None,
        }
    }
}
