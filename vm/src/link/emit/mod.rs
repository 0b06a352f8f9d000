//! Emits each node as instructions that go straight to whatever follows from its result.
//!
//! A node is told its [`Exits`] and gives back its entry. Code is built from the end backwards, so
//! each instruction can name the one that it falls through to. Children are queued, not recursed
//! into, and a tree's depth costs no native stack.
//!
//! A node that answers `running` stores a *point* in its resume word and leaves by `suspended`, on
//! which every ancestor with a duty stores its own. A later tick starts at the root word, and
//! passes from duty to duty to the leaf.

mod calls;
mod cases;
mod composites;
mod conditions;
mod cursors;
mod decisions;
mod decorators;
mod events;
mod forks;
mod leaves;
mod linear;
mod probing;
mod protection;
mod ranked;
mod shared;
mod triggers;
mod values;

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::LinkOptions;
use super::assemble::{Draft, Graph};
use super::constants::Constants;
use super::facts::{Traits, asks_condition};
use super::layout::{draws_random, sole_point};
use super::shortcut::Shortcut;
use crate::block::{Offset, Place};
use crate::bytecode::{Bytecode, ExprId, Module, NodeId, NodeOp, Operator, Purpose};
use crate::cause::Cause;
use crate::code::{
    Below, Calls, Case, Cleanup, Content, Facts, Gate, GateId, Layout, Op, Passage, Pc, PerNode,
    Point, Route, Slice, Target, Word,
};
use crate::memory::{Address, TEMPORARIES, ZERO};

/// In place of the index of the running child, while there is none.
const NOBODY: u32 = u32::MAX;

/// Where control goes from a node.
#[derive(Clone, Copy)]
struct Exits {
    success: Pc,
    failure: Pc,
    /// Failure at its very first test, before anything happened that a parent would have to undo
    /// or note.
    refused: Pc,
    /// It is running, at a point that its ancestors have yet to hear of.
    suspended: Pc,
    /// It was resumed and is running as before, so the stack is already right.
    still: Pc,
}

impl Exits {
    const ROOT: Self = Self {
        success: Pc::SUCCESS,
        failure: Pc::FAILURE,
        refused: Pc::FAILURE,
        suspended: Pc::RUNNING,
        still: Pc::RUNNING,
    };

    /// The same, with these places for the two results.
    fn ending(self, success: Pc, failure: Pc) -> Self {
        Self { success, failure, refused: failure, ..self }
    }

    /// The same, for a child that is not the first thing that its parent tries.
    fn begun(self) -> Self {
        self.ending(self.success, self.failure)
    }
}

/// What is known of a tree before any code is emitted.
pub(super) struct Input<'a> {
    pub bytecode: &'a Bytecode,
    pub root: NodeId,
    /// What the host calls each leaf.
    pub numbers: &'a [u32],
    pub known: &'a super::KnownValues,
    pub facts: &'a PerNode<Facts>,
    pub layout: &'a Layout,
    pub gates: &'a [Gate],
    pub first_gates: &'a PerNode<GateId>,
    pub options: &'a LinkOptions<'a>,
}

pub(super) struct Output {
    pub graph: Graph,
    pub calls: Calls,
    pub constants: Constants,
    /// The most bytes of temporaries that are in use at once.
    pub temporaries: u32,
    pub routes: PerNode<Route>,
    pub points: Vec<(Pc, Point)>,
    /// Each with the node, if any, that has the only point below its child.
    pub shortcuts: Vec<(Shortcut, Option<NodeId>)>,
}

struct Emitter<'a> {
    bytecode: &'a Bytecode,
    module: &'a Module,
    root: NodeId,
    numbers: &'a [u32],
    facts: &'a PerNode<Facts>,
    /// One for each expression.
    traits: Vec<Traits>,
    layout: &'a Layout,
    gates: &'a [Gate],
    first_gates: &'a PerNode<GateId>,
    options: &'a LinkOptions<'a>,

    queue: Vec<(NodeId, Pc, Exits)>,
    /// Stands for the one point below a node, before that has been emitted.
    implied: BTreeMap<NodeId, Pc>,
    /// Stands for the point of a node that can have no other.
    sole_points: PerNode<Option<Pc>>,
    /// One for each gate.
    scanned: Vec<triggers::Scanned>,
    /// How many more terms may be copied into prefilters.
    prefilter_budget: u32,
    /// The node being emitted.
    node: NodeId,
    /// See [`on_behalf_of`](Self::on_behalf_of).
    principal: Option<NodeId>,
    /// The first temporary that holds no value which is still needed.
    free_temporary: Address,
    /// See [`restartable`](Self::restartable).
    restart: Option<Pc>,
    /// See [`expecting`](Self::expecting).
    expected: Option<Pc>,
    output: Output,
}

pub(super) fn emit(input: Input<'_>) -> Output {
    let Input { bytecode, root, numbers, known, facts, layout, gates, first_gates, options } =
        input;
    let module = bytecode.module();
    let output = Output {
        graph: Graph::default(),
        calls: Calls { known: known.clone(), ..Calls::default() },
        constants: Constants::new(),
        temporaries: 0,
        routes: PerNode::new(module, root),
        points: Vec::new(),
        shortcuts: Vec::new(),
    };
    let mut emitter = Emitter {
        bytecode,
        module,
        root,
        numbers,
        facts,
        traits: Traits::of_all(module, numbers),
        layout,
        gates,
        first_gates,
        options,
        queue: Vec::new(),
        implied: BTreeMap::new(),
        sole_points: PerNode::new(module, root),
        scanned: vec![triggers::Scanned::default(); gates.len()],
        prefilter_budget: triggers::prefilter_budget(module.subtree(root).count()),
        node: root,
        principal: None,
        free_temporary: TEMPORARIES,
        restart: None,
        expected: None,
        output,
    };
    emitter.enter(root, Exits::ROOT);
    while let Some((node, label, exits)) = emitter.queue.pop() {
        emitter.node = node;
        let entry = emitter.observed_node(exits);
        emitter.output.graph.bind(label, entry);
    }
    emitter.scanned_gates();
    emitter.output.calls.pad();
    emitter.output
}

impl Emitter<'_> {
    fn observed_node(&mut self, exits: Exits) -> Pc {
        if !self.options.observe {
            return self.node(exits);
        }
        let success = self.observe(Passage::Succeeded, exits.success);
        let failure = self.observe(Passage::Failed, exits.failure);
        let entry = self.node(exits.ending(success, failure));
        self.observe(Passage::Entered, entry)
    }

    fn node(&mut self, exits: Exits) -> Pc {
        let body = self.node.body();
        let op = self.module[self.node].op;
        let entry = match op {
            NodeOp::Call(leaf) => self.call(leaf, exits),
            NodeOp::Assign => {
                self.assign(self.module.operands_of(self.node), exits.success, exits.failure)
            }
            NodeOp::Check => self.test(self.operand(), exits.success, exits.refused, exits.refused),
            NodeOp::Wait => self.wait(exits),
            NodeOp::WaitUntil => self.wait_until(exits),
            NodeOp::WaitFor(event) => self.wait_for(event, exits),
            NodeOp::Success => exits.success,
            NodeOp::Failure => exits.refused,
            NodeOp::Running => self.suspend_here(exits.still, exits),
            NodeOp::Log => self.log(exits),
            NodeOp::WaitForInterrupt => self.wait_for_interrupt(exits),
            NodeOp::Raise(event) => self.raise(event, exits),

            NodeOp::Sequence => self.sequence(exits),
            NodeOp::Selector => self.selector(exits),
            NodeOp::ReactiveSequence | NodeOp::ReactiveSelector => self.reactive(op, exits),
            NodeOp::RandomSequence | NodeOp::RandomSelector | NodeOp::PrioritySelector => {
                self.ranked(op, exits)
            }
            NodeOp::UtilitySelector => self.utility_selector(exits),
            NodeOp::Parallel(successes) => self.parallel(successes, exits),
            NodeOp::Race => self.parallel(1, exits),
            NodeOp::ReactiveParallel => self.reactive_parallel(exits),
            NodeOp::If => self.branch(exits),
            NodeOp::ResumingSequence => self.resuming_sequence(exits),
            NodeOp::RotatingSelector => self.rotating_selector(exits),
            NodeOp::Match => self.choose_case(exits),

            NodeOp::Tree(_) | NodeOp::Lasting | NodeOp::Weight | NodeOp::Score | NodeOp::Case => {
                self.enter(body, exits)
            }
            NodeOp::Scope => self.scope(exits),
            NodeOp::Uninterruptible => self.uninterruptible(exits),
            NodeOp::When(abort) => self.when(abort, exits),
            NodeOp::On(_) => self.on(exits),
            NodeOp::Invert => self.enter(body, exits.ending(exits.failure, exits.success)),
            NodeOp::ForceSuccess => self.enter(body, exits.ending(exits.success, exits.success)),
            NodeOp::ForceFailure => self.enter(body, exits.ending(exits.failure, exits.failure)),
            NodeOp::Repeat | NodeOp::Retry => self.rounds(op, exits),
            NodeOp::Timeout => self.timeout(exits),
            NodeOp::Cooldown(from, waits) => self.cooldown(from, waits, exits),
            NodeOp::Limit => self.limit(exits),
            NodeOp::Service(step) => self.service(step, exits),
            NodeOp::Finally(step) => self.finally(step, exits),
        };
        // What comes again on every tick would be missed in sleep. A condition polls, and so sees
        // to that itself.
        let is_seen = op.description().habits.is_seen && !asks_condition(self.module, op);
        let has_effect = is_seen || draws_random(self.bytecode, self.node);
        if has_effect && self.facts[self.node].is_repeated { self.wake(entry) } else { entry }
    }

    /// Queues a child, and gives its entry.
    fn enter(&mut self, child: NodeId, exits: Exits) -> Pc {
        let label = self.label();
        self.queue.push((child, label, exits));
        self.output.routes[child].entry = label;
        // A node holds back for one child, so that ends when it enters another.
        if self.facts[child].is_held { self.not_holding(label) } else { label }
    }

    fn label(&mut self) -> Pc {
        self.output.graph.label()
    }

    /// An instruction that falls through to `next`.
    fn op(&mut self, mut op: Op, next: Pc) -> Pc {
        let usually_jumps = op.targets().any(|target| Some(*target) == self.expected);
        let (origin, restart) = (self.node, self.restart);
        self.add(Draft { op, next: Some(next), origin, restart, usually_jumps })
    }

    /// An instruction that never falls through.
    fn last_op(&mut self, op: Op) -> Pc {
        self.add(Draft { restart: self.restart, ..Draft::last(op, self.node) })
    }

    fn add(&mut self, draft: Draft) -> Pc {
        if self.options.probe { self.add_announced(draft) } else { self.output.graph.add(draft) }
    }

    /// Emits tests that usually lead to `target`, so that this becomes the way without jumps.
    fn expecting(&mut self, target: Pc, emit: impl FnOnce(&mut Self) -> Pc) -> Pc {
        let outer = self.expected.replace(target);
        let entry = emit(self);
        self.expected = outer;
        entry
    }

    /// Code that records that later ticks resume this node at `at`, and leaves it running.
    fn suspend(&mut self, at: Pc, below: Below, exits: Exits) -> Pc {
        let point = self.label();
        self.output.graph.bind(point, at);
        self.output.points.push((point, Point { node: self.node, below }));
        match below {
            Below::Child(child) => self.output.routes[child].parent_point = Some(point),
            Below::Nothing | Below::Threads => {
                self.output.routes[self.node].own_point = Some(point)
            }
        }
        if self.options.optimize
            && !self.module[self.node].op.is_fork()
            && sole_point(self.module, self.node) == Some(self.node)
        {
            let sole = self.sole_point_of(self.node);
            self.output.graph.bind(sole, point);
        }
        match self.layout.frames[self.node].word {
            Word::Stored(word) => self.last_op(Op::Suspend { word, point, to: exits.suspended }),
            Word::Implied(owner) => {
                let implied = self.implied_point(owner);
                self.output.graph.bind(implied, point);
                self.output.routes[owner].implied_point = Some(point);
                exits.suspended
            }
        }
    }

    /// [`suspend`](Self::suspend) for a node that is running with no child.
    fn suspend_here(&mut self, at: Pc, exits: Exits) -> Pc {
        self.suspend(at, Below::Nothing, exits)
    }

    /// The exits of a child above which this node does the duty at `duty` on each later tick.
    fn guarding(&mut self, child: NodeId, duty: Pc, exits: Exits) -> Exits {
        Exits { suspended: self.suspend(duty, Below::Child(child), exits), ..exits.begun() }
    }

    /// Code that goes on into a running child.
    fn resume(&mut self, child: NodeId) -> Pc {
        match self.layout.frames[child].word {
            Word::Stored(word) => Pc::resume(word),
            Word::Implied(owner) => self.implied_point(owner),
        }
    }

    /// The same, for a child of a selector, which a reload never leaves pending. If the child has
    /// just one point, its word need not be read.
    fn resume_watched(&mut self, child: NodeId) -> Pc {
        let sole = sole_point(self.module, child).filter(|&node| !self.module[node].op.is_fork());
        match sole.filter(|_| self.options.optimize) {
            Some(node) => self.sole_point_of(node),
            None => self.resume(child),
        }
    }

    fn sole_point_of(&mut self, node: NodeId) -> Pc {
        *self.sole_points[node].get_or_insert_with(|| self.output.graph.label())
    }

    fn implied_point(&mut self, owner: NodeId) -> Pc {
        *self.implied.entry(owner).or_insert_with(|| self.output.graph.label())
    }

    /// Code that halts this node's running child. `by` is the node whose doing that is.
    fn halt_below(&mut self, cause: Cause, by: NodeId, next: Pc) -> Pc {
        let by = self.word(by.0);
        self.op(Op::Halt { cause, below: self.node, by }, next)
    }

    fn halt(&mut self, cause: Cause, next: Pc) -> Pc {
        self.halt_below(cause, self.node, next)
    }

    fn observe(&mut self, passage: Passage, next: Pc) -> Pc {
        if self.options.observe {
            self.op(Op::Observe { passage, node: self.node }, next)
        } else {
            next
        }
    }

    fn on_halt(&mut self, cleanup: Cleanup) {
        self.output.routes[self.node].cleanup = cleanup;
    }

    fn wake(&mut self, next: Pc) -> Pc {
        // A probe is told what keeps an agent awake even if the agent could never sleep.
        let is_heeded = self.layout.has_wake_time || self.options.probe;
        if is_heeded { self.op(Op::Wake, next) } else { next }
    }

    fn clear(&mut self, bytes: core::ops::Range<Offset>, next: Pc) -> Pc {
        match bytes.end - bytes.start {
            0 => next,
            4 | 8 | 12 => {
                bytes.step_by(4).fold(next, |next, at| self.put(Content::Frame.at(at), 0, next))
            }
            length => self.op(Op::Clear { at: bytes.start, length }, next),
        }
    }

    /// Code that reads a value on entry and keeps it in the frame.
    fn hold(&mut self, place: Place, value: ExprId, next: Pc, exits: Exits) -> Pc {
        self.compute(value, place, Content::Frame, next, exits.failure)
    }

    /// The address of the node's duration: a constant, or what [`hold_length`](Self::hold_length) kept.
    fn length(&mut self) -> Address {
        match self.layout.find(self.node, Purpose::Length) {
            Some(place) => place.at,
            None => self.direct(self.operand()).expect("a length that is not held is constant").at,
        }
    }

    fn hold_length(&mut self, next: Pc, exits: Exits) -> Pc {
        let held = self.layout.find(self.node, Purpose::Length);
        held.map_or(next, |place| self.hold(place, self.operand(), next, exits))
    }

    /// Code that reads the node's duration and sets its deadline.
    fn set_deadline(&mut self, next: Pc, exits: Exits) -> Pc {
        let at = self.field(Purpose::Deadline).at;
        self.with_value(self.operand(), exits.failure, |emitter, length| {
            emitter.op(Op::SetTimer { at, length }, next)
        })
    }

    /// Code that goes to the target whose index is in the word at `at`.
    fn switch(&mut self, at: Address, targets: &[Pc], otherwise: Pc) -> Pc {
        let table = &mut self.output.graph.cases;
        let cases = Slice { start: table.len() as u32, count: targets.len() as u32 };
        table.extend((0..).zip(targets).map(|(key, &target)| Case { key, target }));
        self.last_op(Op::Switch { at, low: 0, cases, otherwise })
    }

    /// Code that adds to a counter.
    fn count(&mut self, into: Target, amount: i32, next: Pc) -> Pc {
        let operands = [into.at, self.word(amount as u32), ZERO];
        self.op(Op::Apply { operator: Operator::IntAdd, into, operands, none: Pc::FAILURE }, next)
    }

    fn generator(&self) -> Offset {
        self.layout.generator.expect("a program that draws has a generator")
    }

    fn field(&self, purpose: Purpose) -> Place {
        self.layout.field(self.node, purpose)
    }

    fn operand(&self) -> ExprId {
        self.module.operands_of(self.node)[0]
    }

    /// The place of an operand that the verifier has found to be a variable.
    fn place_of(&self, operand: ExprId) -> Place {
        let variable = self.module.variable(operand).expect("the operand is a variable");
        self.layout.variables[variable.index()]
    }

    fn children_from_last(&self) -> impl Iterator<Item = NodeId> + use<> {
        self.module.children(self.node).collect::<Vec<_>>().into_iter().rev()
    }
}
