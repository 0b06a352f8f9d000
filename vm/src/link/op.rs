//! The instructions of linked code. They are never stored, so they are free to change.
//!
//! An instruction goes on to the next one unless its comment says where else. A test names only
//! the target for one outcome, which keeps it a branch that the processor can predict.

use crate::block::{Offset, Place};
use crate::bytecode::{ExprId, NodeId};
use crate::observe::{Cause, Passage};

/// A position in linked code; while linking, a label for one. Values past the end of the code end
/// the tick, so the bounds check on fetching an instruction is also the test for leaving the loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pc(pub u32);

impl Pc {
    /// The tree's entry. In a resume word it means that nothing is running there.
    pub const START: Self = Self(0);
    /// Ends the tick. In a parallel's resume word it means that the child has succeeded.
    pub const SUCCESS: Self = Self(u32::MAX - 2);
    /// Ends the tick. In a parallel's resume word it means that the child has failed.
    pub const FAILURE: Self = Self(u32::MAX - 1);
    /// Ends the tick.
    pub const RUNNING: Self = Self(u32::MAX);
    const PENDING: u32 = 1 << 31;

    /// Stands for the entry of a node that a reload has put in the place of a running one.
    pub const fn pending(node: NodeId) -> Self {
        Self(Self::PENDING | node.0)
    }

    pub fn as_pending(self) -> Option<NodeId> {
        (self.0 >= Self::PENDING && !self.is_exit()).then_some(NodeId(self.0 & !Self::PENDING))
    }

    #[inline]
    pub const fn is_exit(self) -> bool {
        self.0 >= Self::SUCCESS.0
    }

    /// Whether a resume word with this value has something running below it.
    #[inline]
    pub const fn is_running(self) -> bool {
        self.0 != Self::START.0 && !self.is_exit()
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// An index into [`Code::sites`](super::Code::sites).
pub(crate) type SiteId = u32;
/// An index into [`Code::gates`](super::Code::gates).
pub(crate) type GateId = u32;

/// How long a timer runs.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Length {
    /// Nanoseconds, as bytes so that instructions need no more than four-byte alignment.
    Fixed([u8; 8]),
    /// Read on entry and kept in the frame.
    Held(Offset),
}

/// Passes if the word at `at` is within `span` above `low`, wrapping around. Every comparison of
/// an `int` with a constant has this form, `!=` too.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WordRange {
    pub at: Offset,
    pub low: u32,
    pub span: u32,
}

/// Passes if the float at `at` is from `low` to `high`, which NaN never is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FloatRange {
    pub at: Offset,
    pub low: f32,
    pub high: f32,
}

/// The gates that a selector keeps notes of, one bit each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Notes {
    pub selector: NodeId,
    pub at: Offset,
    /// The gate that bit 0 stands for.
    pub first: GateId,
}

/// A call whose arguments are all constants, with what it needs at hand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Callee {
    pub site: SiteId,
    /// What the host's binding calls the leaf.
    pub number: u32,
    /// Where its arguments begin in [`Code::constants`](super::Code::constants).
    pub constants: u32,
}

/// A run of one of the code's tables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub start: u32,
    pub count: u32,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(crate) enum Op {
    // The running-node stack.
    /// Goes to `to`.
    Jump { to: Pc },
    /// Pushes `point` on the stack, at `word`, and goes to `to`.
    Suspend { word: Offset, point: Pc, to: Pc },
    /// Goes to the point in `word`: one frame up the stack.
    Resume { word: Offset },
    /// Resumes a child of a fork if it is running, and skips it if it has finished.
    Thread { word: Offset, finished: Pc },
    /// Forgets a child of a reactive composite, which has finished.
    Release { word: Offset },
    /// Tests that one of `count` resume words is running.
    AnyRunning { words: Offset, count: u32, otherwise: Pc },
    /// Halts `child`, which is running.
    Halt { cause: Cause, child: NodeId },
    /// Halts whichever of `first` and its later siblings are running.
    HaltThreads { cause: Cause, first: NodeId },

    // Tests.
    /// Tests an `int`, a string or an enum value against constants.
    TestWord { range: WordRange, otherwise: Pc },
    /// The same, and if it passes, resumes at `word`.
    TestWordAndResume { range: WordRange, word: Offset, otherwise: Pc },
    /// Tests a float against constants.
    TestFloat { range: FloatRange, otherwise: Pc },
    /// Tests a `bool`, an event or the presence of an optional.
    TestFlag { expect: bool, at: Offset, otherwise: Pc },
    /// Tests any expression.
    Test { expr: ExprId, otherwise: Pc, none: Pc },
    /// Tests a gate.
    TestGate { gate: GateId, otherwise: Pc },
    /// Goes to the case at the index of the word less `low`.
    Switch { at: Offset, low: u32, cases: Run, otherwise: Pc },
    /// Goes to the case, of a sorted run, whose key is the word.
    Search { at: Offset, cases: Run, otherwise: Pc },
    /// Tests that an event is raised and not yet `taken`, and takes it.
    TakeEvent { raised: Offset, taken: Offset, otherwise: Pc },

    // The host.
    /// Starts an action.
    Start { site: SiteId, failure: Pc, running: Pc },
    /// Ticks a running action.
    Tick { site: SiteId, failure: Pc, running: Pc },
    /// Asks a condition.
    Ask { site: SiteId, otherwise: Pc },
    /// `Start`, with constant arguments.
    StartDirect { callee: Callee, failure: Pc, running: Pc },
    /// `Tick`, with constant arguments.
    TickDirect { callee: Callee, failure: Pc, running: Pc },
    /// `Ask`, with constant arguments.
    AskDirect { callee: Callee, otherwise: Pc },
    /// Ticks the agent attached to a slot.
    Slot { site: SiteId, failure: Pc, running: Pc },
    /// Does the step of a `service` or `finally`.
    Step { node: NodeId },
    /// Hands the node's values to the host.
    Log { node: NodeId },
    /// Tells the observer. Only observed code has these.
    Observe { passage: Passage, node: NodeId },
    /// Tells a probe how a running node's test came out. Only a probe's code has these.
    Tested { passes: bool, node: NodeId },

    // Values.
    /// Assigns a variable, or fails if it is plain and the value is `none`.
    Assign { place: Place, value: ExprId, failure: Pc },
    /// Like `Assign`, into the frame being entered, which no guard above can be reading.
    Hold { place: Place, value: ExprId, failure: Pc },
    /// Stores a constant word.
    Store { at: Offset, value: u32 },
    /// Like `Store`, into the frame being entered.
    Put { at: Offset, value: u32 },
    /// Zeroes bytes.
    Clear { at: Offset, length: u32 },
    /// Adds to a counter.
    Add { at: Offset, amount: i32 },
    /// Adds to a counter, and tests that it has not reached `goal`.
    Count { at: Offset, amount: i32, goal: i32, reached: Pc },

    // Time.
    /// Sets a timer to run out `length` from now.
    SetTimer { at: Offset, length: Length },
    /// Copies a timer.
    CopyTimer { from: Offset, to: Offset },
    /// Tests that a timer has run out.
    Expired { at: Offset, otherwise: Pc },
    /// Like `Expired`, but otherwise resumes at `word`.
    ExpiredElseResume { at: Offset, word: Offset },
    /// Keeps the agent awake for the next tick.
    Poll,

    // What has happened so far in this tick; see `Machine::fresh`.
    /// Notes that the node, or a round of it, begins.
    MarkFresh { node: NodeId },
    /// Tests that it began in this tick.
    IsFresh { node: NodeId, otherwise: Pc },
    /// Notes that the node's body begins.
    MarkIdle { node: NodeId },
    /// Tests that it began in this tick and has started no action.
    IsIdle { node: NodeId, otherwise: Pc },

    // Choosing among children.
    /// Notes which gates of a child that has failed are open.
    Note { notes: Notes, from: GateId, to: GateId },
    /// Tests that something is noted in the word at `notes`, or some screen passes.
    Screen { is_plain: bool, groups: Run, notes: Offset, otherwise: Pc },
    /// Enters a child before `running` whose gates have opened; else resumes `running`.
    Watch { notes: Notes, running: NodeId },
    /// Gives each child its key. `running` is a utility selector's running child, or the node itself.
    Rank { node: NodeId, running: NodeId },
    /// Enters, or resumes, the next child by its key.
    Choose { node: NodeId, exhausted: Pc },
    /// Leaves out a child of a utility selector, which has failed, if it is still able.
    Exclude { child: NodeId },
}

impl Op {
    /// Whether it leaves the agent's stack, frames and notes as they are.
    #[inline(always)]
    pub fn only_looks(&self) -> bool {
        matches!(
            self,
            Self::Jump { .. }
                | Self::Resume { .. }
                | Self::Thread { .. }
                | Self::TestWord { .. }
                | Self::TestWordAndResume { .. }
                | Self::TestFloat { .. }
                | Self::TestFlag { .. }
                | Self::Test { .. }
                | Self::TestGate { .. }
                | Self::Switch { .. }
                | Self::Search { .. }
                | Self::TakeEvent { .. }
                | Self::Tick { .. }
                | Self::TickDirect { .. }
                | Self::AskDirect { .. }
                | Self::Expired { .. }
                | Self::ExpiredElseResume { .. }
                | Self::IsFresh { .. }
                | Self::Screen { .. }
        )
    }

    /// The places, other than the next instruction, that it names.
    pub fn targets(&mut self) -> impl Iterator<Item = &mut Pc> {
        let (first, second) = match self {
            Self::Suspend { point: first, to: second, .. }
            | Self::Test { otherwise: first, none: second, .. }
            | Self::Start { failure: first, running: second, .. }
            | Self::Tick { failure: first, running: second, .. }
            | Self::StartDirect { failure: first, running: second, .. }
            | Self::TickDirect { failure: first, running: second, .. }
            | Self::Slot { failure: first, running: second, .. } => (Some(first), Some(second)),
            Self::Jump { to: only }
            | Self::Thread { finished: only, .. }
            | Self::AnyRunning { otherwise: only, .. }
            | Self::TestWord { otherwise: only, .. }
            | Self::TestFloat { otherwise: only, .. }
            | Self::TestFlag { otherwise: only, .. }
            | Self::TestGate { otherwise: only, .. }
            | Self::Screen { otherwise: only, .. }
            | Self::Switch { otherwise: only, .. }
            | Self::Search { otherwise: only, .. }
            | Self::TakeEvent { otherwise: only, .. }
            | Self::Ask { otherwise: only, .. }
            | Self::AskDirect { otherwise: only, .. }
            | Self::TestWordAndResume { otherwise: only, .. }
            | Self::Assign { failure: only, .. }
            | Self::Hold { failure: only, .. }
            | Self::Count { reached: only, .. }
            | Self::Expired { otherwise: only, .. }
            | Self::IsFresh { otherwise: only, .. }
            | Self::IsIdle { otherwise: only, .. }
            | Self::Choose { exhausted: only, .. } => (Some(only), None),
            Self::Resume { .. }
            | Self::Release { .. }
            | Self::Halt { .. }
            | Self::HaltThreads { .. }
            | Self::Step { .. }
            | Self::Log { .. }
            | Self::Observe { .. }
            | Self::Tested { .. }
            | Self::Store { .. }
            | Self::Put { .. }
            | Self::Clear { .. }
            | Self::Add { .. }
            | Self::SetTimer { .. }
            | Self::CopyTimer { .. }
            | Self::ExpiredElseResume { .. }
            | Self::Poll
            | Self::MarkFresh { .. }
            | Self::MarkIdle { .. }
            | Self::Note { .. }
            | Self::Watch { .. }
            | Self::Rank { .. }
            | Self::Exclude { .. } => (None, None),
        };
        first.into_iter().chain(second)
    }
}

// Growing an instruction slows the linking and the running of every program.
const _: () = assert!(size_of::<Op>() == 24);
