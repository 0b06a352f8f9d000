//! The instructions of linked code. They are never stored, so they are free to change.
//!
//! An instruction goes on to the next one unless its comment says where else. A test goes on if it
//! passes, and else to `otherwise`. No operand is ever `none`: the linker tests for that first,
//! and only where it can happen.

use super::calls::Operand;
use super::effect::{Effect, Target};
use super::range::WordRange;
use crate::block::{Offset, Width};
use crate::bytecode::{Domain, EventId, ExprId, NodeId, Operator, Orderings};
use crate::cause::Cause;
use crate::memory::Address;

/// A position in linked code; while linking, a label for one. The special values lie past the end of
/// the code, so the bounds check on fetching an instruction is also the test for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pc(pub u32);

impl Pc {
    /// The tree's entry. In a resume word it means that nothing is running there.
    pub const START: Self = Self(0);
    /// Ends the tick. In a parallel's resume word it means that the child has succeeded.
    pub const SUCCESS: Self = Self(u32::MAX - 2);
    /// Ends the tick. In a parallel's resume word it means that the child has failed.
    pub const FAILURE: Self = Self(u32::MAX - 1);
    /// Ends the tick.
    pub const RUNNING: Self = Self(u32::MAX);
    const RESUME: u32 = 1 << 30;
    const PENDING: u32 = 1 << 31;

    /// Stands for the point that a resume word holds. Going there is going one frame up the stack.
    pub const fn resume(word: Offset) -> Self {
        Self(Self::RESUME | word)
    }

    #[inline]
    pub fn as_resume(self) -> Option<Offset> {
        Some(self.0.wrapping_sub(Self::RESUME)).filter(|&word| word < Self::RESUME)
    }

    /// Whether it stands for something other than an instruction, or a label for one.
    pub const fn is_special(self) -> bool {
        self.0 >= Self::RESUME
    }

    /// Stands for the entry of a node that a reload has put in the place of a running one.
    pub const fn pending(node: NodeId) -> Self {
        Self(Self::PENDING | node.0)
    }

    #[inline]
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

    #[inline]
    pub const fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// An operation, with what it does to sleep worked out ahead of time.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    pub effect: Effect,
}

// Growing an instruction slows the linking and the running of every program.
const _: () = assert!(size_of::<Instruction>() == 32);

/// An index into [`StateMap::gates`](super::StateMap::gates).
pub type GateId = u32;

/// An index into [`Interface::shared`](super::Interface::shared).
pub type SharedId = u32;

/// A call of a leaf, with what the usual one needs at hand.
#[derive(Clone, Copy, Debug)]
pub struct Callee {
    /// An index into [`Calls::sites`](super::Calls::sites).
    pub site: u32,
    /// What the host's binding calls the leaf; for a slot, which of the program's slots it is.
    pub number: u32,
    /// Where its arguments begin in [`Calls::arguments`](super::Calls::arguments).
    pub arguments: u32,
}

/// Consecutive entries of one of the code's tables.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    pub start: u32,
    pub count: u32,
}

impl Slice {
    #[inline]
    pub fn range(self) -> core::ops::Range<usize> {
        self.start as usize..self.start as usize + self.count as usize
    }
}

/// The weights or scores of a node's children: a float for each, side by side. NaN marks a child
/// that has been tried, or is left out.
#[derive(Clone, Copy, Debug)]
pub struct Keys {
    pub at: Offset,
    pub count: u32,
}

impl Keys {
    /// The bits of that NaN.
    pub const LEFT_OUT: u32 = 0x7fc0_0000;
}

/// One selector's pass over a run of gates. The code that tests the gates is shared by all the
/// selectors above them, and this says on whose behalf it runs.
#[derive(Clone, Copy, Debug)]
pub struct Scan {
    pub selector: NodeId,
    /// Added to a gate's id, with wrapping, this gives the number of the bit in the agent's bytes
    /// where the selector notes that gate.
    pub notes: u32,
    /// The first gate that is not part of the run.
    pub until: GateId,
    /// The code of the run's first gate.
    pub start: Pc,
    /// Where to go after the last gate.
    pub done: Pc,
    /// Where to go if a trigger has opened. A scan that only takes notes has `done` here.
    pub opened: Pc,
}

impl Scan {
    /// Where a scan that ends at `opened` leaves the id of the trigger's last gate.
    pub const GATE: Address = crate::memory::TEMPORARIES;
    /// Where it leaves the trigger's innermost `when` or `on`.
    pub const TRIGGER: Address = Self::GATE + 4;
    /// Stands in until a tick begins its first scan.
    pub const NONE: Self = Self {
        selector: NodeId(0),
        notes: 0,
        until: 0,
        start: Pc::FAILURE,
        done: Pc::FAILURE,
        opened: Pc::FAILURE,
    };

    /// Whether a trigger that has opened ends it.
    #[inline]
    pub fn is_watching(&self) -> bool {
        self.opened != self.done
    }
}

/// The nearest `when` and the nearest `on` on a head path. Ancestors have lower ids than their
/// descendants, so one lies inside a selector if its id is greater. `NodeId(0)` stands for none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Triggers {
    pub when: NodeId,
    pub on: NodeId,
    /// The nearest of either sort that overrides protection.
    pub forced: NodeId,
}

impl Triggers {
    #[inline]
    pub fn innermost(self) -> NodeId {
        self.when.max(self.on)
    }
}

/// The changes that instructions report.
#[derive(Clone, Copy, Debug)]
pub enum Passage {
    Entered,
    Succeeded,
    Failed,
    /// A running action was halted because one of its arguments became `none`.
    LostArgument,
}

/// What a probe is told, besides what an observer is.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "probe"), allow(dead_code, reason = "there is nobody to tell"))]
pub enum Finding {
    /// A running node's test came out so.
    Tested { node: NodeId, passes: bool },
    /// The same, in a scan. One that only takes notes decides nothing, and says nothing.
    Scanned { node: NodeId, passes: bool },
    /// The node holds back from a halt that would have been the doing of `by`.
    HeldBack { node: NodeId, by: NodeId },
    /// A `score` or a `weight` has the value at this address, or is `none`.
    Scored { node: NodeId, value: Option<Address> },
    /// The same, for a call in an expression.
    Answered { expr: ExprId, value: Option<Address> },
    /// The next instruction calls the host, for this node.
    Calls { node: NodeId },
    /// The next instruction is a `log` of these values.
    Logs { arguments: Slice },
    /// What this node does next keeps the agent from sleeping after this tick. Any write to a
    /// variable does that.
    Stirs { node: NodeId },
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Op {
    // The running-node stack.
    /// Goes to `to`.
    Jump { to: Pc },
    /// Pushes `point` on the stack, at `word`, and goes to `to`.
    Suspend { word: Offset, point: Pc, to: Pc },
    /// Resumes a child of a fork if it is running, and goes to `finished` if it has ended.
    Thread { word: Offset, finished: Pc },
    /// Halts all that is running below a node. `by` holds the id of the node whose doing it is.
    Halt { cause: Cause, below: NodeId, by: Address },
    /// Halts whichever of `first` and its later siblings are running.
    HaltThreads { cause: Cause, first: NodeId },
    /// Halts the children of a parallel that are running and not protected.
    HaltUnprotected { node: NodeId },
    /// Tests that some child of a parallel is running.
    HasThreads { node: NodeId, otherwise: Pc },
    /// Tests that the body of an `uninterruptible` is running below a node.
    IsProtected { node: NodeId, otherwise: Pc },

    // Tests.
    /// Tests an `int`, a string or an enum value against constants.
    TestWord { at: Address, range: WordRange, otherwise: Pc },
    /// Tests a float against constants, by its [rank](super::range::float_rank).
    TestFloat { at: Address, range: WordRange, otherwise: Pc },
    /// Tests a `bool`, an event, or whether an optional holds a value.
    TestFlag { expect: bool, at: Address, otherwise: Pc },
    /// Tests any two values against each other.
    Compare { domain: Domain, orderings: Orderings, operands: [Address; 2], otherwise: Pc },
    /// Goes to the case at the index of the word less `low`.
    Switch { at: Address, low: u32, cases: Slice, otherwise: Pc },
    /// Goes to the case, of a sorted run, whose key is the word.
    Search { at: Address, cases: Slice, otherwise: Pc },

    // Values.
    /// Stores a constant word, and goes to `to`.
    Put { into: Target, value: u32, to: Pc },
    /// Copies a value.
    Copy { width: Width, into: Target, from: Address },
    /// Zeroes bytes of the frame being entered.
    Clear { at: Offset, length: u32 },
    /// Computes an operator, and goes to `none` if there is no result.
    Apply { operator: Operator, into: Target, operands: [Address; 3], none: Pc },
    /// Computes `(of * slope + intercept) * times`, rounding after each step: the usual form of a score.
    Linear { into: Target, of: Address, slope: f32, intercept: f32, times: Address },
    /// Reads the clock.
    Now { into: Target },
    /// Draws a value between two others.
    Random { domain: Domain, generator: Offset, into: Target, ends: [Address; 2] },

    // The host.
    /// Starts or ticks an action.
    Act { is_start: bool, callee: Callee, success: Pc, failure: Pc, running: Pc },
    /// Halts an action that the next instructions no longer count as running.
    Abandon { cause: Cause, callee: Callee },
    /// Tests a condition's answer.
    Ask { expect: bool, callee: Callee, otherwise: Pc },
    /// Asks a query, and goes to `none` if that is the answer.
    Query { width: Width, callee: Callee, into: Target, none: Pc },
    /// Ticks the agent attached to a slot.
    Slot { callee: Callee, success: Pc, failure: Pc, running: Pc },
    /// Hands values to the host.
    Log { node: NodeId, arguments: Slice },
    /// Raises an event for the next tick.
    Raise { event: EventId, arguments: Slice },
    /// Tells the observer. Only observed code has these.
    Observe { passage: Passage, node: NodeId },
    /// Tells a probe. Only a probe's code has these.
    Tell(Finding),

    // The group, which each of these borrows from the host.
    /// Reads a shared variable. It goes to `none` for that, and for a string or an enum value that
    /// this program does not have.
    Fetch { width: Width, variable: SharedId, into: Target, none: Pc },
    /// Writes a shared variable. A plain one keeps its value if it is given `none`.
    Publish { variable: SharedId, from: Operand },
    /// Sets a shared timer to run out after the duration at `length`, by the group's clock.
    SetSharedTimer { variable: SharedId, length: Address },
    /// Tests whether a shared timer has run out.
    TestSharedTimer { variable: SharedId, otherwise: Pc },

    // Time.
    /// Sets a timer to run out after the duration at `length`.
    SetTimer { at: Offset, length: Address },
    /// Tests whether a timer has run out.
    TestTimer { expect: bool, at: Offset, otherwise: Pc },
    /// Keeps the agent awake for the next tick.
    Wake,

    // What has happened so far in this tick; see `progress::Marks`.
    /// Notes that the node, or a round of it, begins.
    MarkFresh { node: NodeId },
    /// Tests that it began in this tick.
    IsFresh { node: NodeId, otherwise: Pc },
    /// Notes that the node's body begins.
    MarkIdle { node: NodeId },
    /// Tests that it began in this tick and has started no action.
    IsIdle { node: NodeId, otherwise: Pc },

    // Choosing a child. Both write its index to `into`, or the count if none is left.
    /// Takes the highest key, and tests that it is the favourite's. The word at `favourite` is
    /// that child's index. Its key gets `bonus` added, and wins ties.
    TakeHighest { keys: Keys, favourite: Address, bonus: f32, into: Address, otherwise: Pc },
    /// Takes a key at random, in proportion to its size.
    TakeDrawn { keys: Keys, generator: Offset, into: Address },

    // Taking over. Each of the two that note a gate ends the scan if `next` is past its run.
    /// Begins a scan.
    Scan(Scan),
    /// Tests that the scanning selector can see the locals of `scope`.
    InScope { scope: NodeId, otherwise: Pc },
    /// Notes an open path that ends at `gate`, and ends the scan if that trigger was closed, unless
    /// the selector holds back.
    NoteOpen { gate: GateId, next: GateId, triggers: Triggers },
    /// Notes the gates from `gate` up to `next` as closed.
    NoteClosed { gate: GateId, next: GateId },
    /// Zeroes a run of bits in the agent's bytes.
    ClearBits { bits: Slice },
}

impl Op {
    /// The places, other than the next instruction, that it names.
    #[inline]
    pub fn targets(&mut self) -> impl Iterator<Item = &mut Pc> {
        let targets = match self {
            Self::Act { success: a, failure: b, running: c, .. }
            | Self::Slot { success: a, failure: b, running: c, .. }
            | Self::Scan(Scan { done: a, start: b, opened: c, .. }) => [Some(a), Some(b), Some(c)],
            Self::Suspend { point, to, .. } => [Some(point), Some(to), None],
            Self::Jump { to: only }
            | Self::Put { to: only, .. }
            | Self::Thread { finished: only, .. }
            | Self::TestWord { otherwise: only, .. }
            | Self::TestFloat { otherwise: only, .. }
            | Self::TestFlag { otherwise: only, .. }
            | Self::Compare { otherwise: only, .. }
            | Self::Switch { otherwise: only, .. }
            | Self::Search { otherwise: only, .. }
            | Self::Apply { none: only, .. }
            | Self::Ask { otherwise: only, .. }
            | Self::Query { none: only, .. }
            | Self::Fetch { none: only, .. }
            | Self::TestSharedTimer { otherwise: only, .. }
            | Self::TestTimer { otherwise: only, .. }
            | Self::HasThreads { otherwise: only, .. }
            | Self::IsProtected { otherwise: only, .. }
            | Self::IsFresh { otherwise: only, .. }
            | Self::IsIdle { otherwise: only, .. }
            | Self::TakeHighest { otherwise: only, .. }
            | Self::InScope { otherwise: only, .. } => [Some(only), None, None],
            Self::Halt { .. }
            | Self::HaltThreads { .. }
            | Self::HaltUnprotected { .. }
            | Self::Raise { .. }
            | Self::Copy { .. }
            | Self::Clear { .. }
            | Self::Linear { .. }
            | Self::Now { .. }
            | Self::Random { .. }
            | Self::Abandon { .. }
            | Self::Log { .. }
            | Self::Observe { .. }
            | Self::Tell(_)
            | Self::SetTimer { .. }
            | Self::Publish { .. }
            | Self::SetSharedTimer { .. }
            | Self::Wake
            | Self::MarkFresh { .. }
            | Self::MarkIdle { .. }
            | Self::TakeDrawn { .. }
            | Self::NoteOpen { .. }
            | Self::NoteClosed { .. }
            | Self::ClearBits { .. } => [None, None, None],
        };
        targets.into_iter().map_while(|target| target)
    }

    #[cfg(feature = "probe")]
    pub fn borrows_group(&self) -> bool {
        use Op::{Fetch, Publish, SetSharedTimer, TestSharedTimer};
        matches!(
            self,
            Fetch { .. } | Publish { .. } | SetSharedTimer { .. } | TestSharedTimer { .. }
        )
    }

    /// The test that passes when this one does not, and else goes to `target`, with the place to
    /// which this one went. Leaving a test out here costs a jump, and nothing else.
    pub fn opposite(mut self, target: Pc) -> Option<(Self, Pc)> {
        let otherwise = match &mut self {
            Self::TestWord { range, otherwise, .. } | Self::TestFloat { range, otherwise, .. } => {
                *range = range.complement()?;
                otherwise
            }
            Self::TestFlag { expect, otherwise, .. }
            | Self::TestTimer { expect, otherwise, .. }
            | Self::Ask { expect, otherwise, .. } => {
                *expect = !*expect;
                otherwise
            }
            Self::Compare { orderings, otherwise, .. } => {
                *orderings = orderings.complement();
                otherwise
            }
            _ => return None,
        };
        let former = core::mem::replace(otherwise, target);
        Some((self, former))
    }
}
