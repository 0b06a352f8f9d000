//! Emits each node as instructions that go straight to whatever follows from its result.
//!
//! A node is told its [`Exits`] and gives back its entry. Code is built from the end backwards, so
//! each instruction can name the one that it falls through to. Children are queued, not recursed
//! into, and a tree's depth costs no native stack.
//!
//! A node that answers `running` stores a *point* in its resume word and leaves by `suspended`, on
//! which every ancestor with a duty stores its own. A later tick starts at the root word, and
//! passes from duty to duty to the leaf.

mod composites;
mod conditions;
mod decorators;
mod forks;
mod leaves;

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::assemble::{Graph, Instruction};
use super::calls::{Sites, Term};
use super::facts::{Facts, PerNode};
use super::layout::{Layout, Purpose, Word, draws_random};
use super::op::{Callee, GateId, Length, Op, Pc, SiteId};
use super::shortcut::Shortcut;
use super::{Below, Cleanup, Gate, Group, LinkOptions, Point, Route};
use crate::block::{Offset, Place};
use crate::bytecode::{Bytecode, ExprId, Module, NodeId, NodeOp, Role};
use crate::observe::{Cause, Passage};
use crate::value::Duration;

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

pub(super) struct Emitter<'a> {
    bytecode: &'a Bytecode,
    module: &'a Module,
    facts: &'a PerNode<Facts>,
    layout: &'a Layout,
    gates: &'a [Gate],
    first_gates: &'a PerNode<GateId>,
    terms: &'a [Term],
    options: &'a LinkOptions<'a>,
    queue: Vec<(NodeId, Pc, Exits)>,
    /// Stands for the one point below a node, before that has been emitted.
    implied: BTreeMap<NodeId, Pc>,
    /// The node being emitted.
    node: NodeId,
    output: Output<'a>,
}

pub(super) struct Output<'a> {
    pub graph: Graph,
    pub sites: Sites<'a>,
    pub routes: PerNode<Route>,
    pub points: Vec<(Pc, Point)>,
    pub screens: Vec<Group>,
    /// Each with the node, if any, that has the only point below its child.
    pub shortcuts: Vec<(Shortcut, Option<NodeId>)>,
}

pub(super) fn emit<'a>(
    bytecode: &'a Bytecode,
    root: NodeId,
    facts: &'a PerNode<Facts>,
    (gates, first_gates): (&'a [Gate], &'a PerNode<GateId>),
    terms: &'a [Term],
    sites: Sites<'a>,
    options: &'a LinkOptions<'a>,
) -> Output<'a> {
    let (module, layout) = (sites.module, sites.layout);
    let output = Output {
        graph: Graph::default(),
        sites,
        routes: PerNode::new(module, root),
        points: Vec::new(),
        screens: Vec::new(),
        shortcuts: Vec::new(),
    };
    let (queue, implied) = (Vec::new(), BTreeMap::new());
    let mut emitter = Emitter {
        bytecode,
        module,
        facts,
        layout,
        gates,
        first_gates,
        terms,
        options,
        queue,
        implied,
        node: root,
        output,
    };
    emitter.enter(root, Exits::ROOT);
    while let Some((node, label, exits)) = emitter.queue.pop() {
        emitter.node = node;
        let entry = emitter.observed_node(exits);
        emitter.output.graph.bind(label, entry);
    }
    emitter.output
}

impl Emitter<'_> {
    fn observed_node(&mut self, exits: Exits) -> Pc {
        if !self.options.observe {
            return self.node(exits);
        }
        let node = self.node;
        let success = self.op(Op::Observe { passage: Passage::Succeeded, node }, exits.success);
        let failure = self.op(Op::Observe { passage: Passage::Failed, node }, exits.failure);
        let entry = self.node(exits.ending(success, failure));
        self.op(Op::Observe { passage: Passage::Entered, node }, entry)
    }

    fn node(&mut self, exits: Exits) -> Pc {
        let body = self.node.body();
        let op = self.module[self.node].op;
        let entry = match op {
            NodeOp::Call(leaf) => self.call(leaf, exits),
            NodeOp::Assign => self.assign(exits),
            NodeOp::Check => self.test(self.operand(), exits.success, exits.refused, exits.refused),
            NodeOp::Wait => self.wait(exits),
            NodeOp::WaitUntil => self.wait_until(exits),
            NodeOp::WaitFor(event) => self.wait_for(event, exits),
            NodeOp::Success => exits.success,
            NodeOp::Failure => exits.refused,
            NodeOp::Running => self.suspend_here(exits.still, exits),
            NodeOp::Log => self.op(Op::Log { node: self.node }, exits.success),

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

            NodeOp::Tree(_) | NodeOp::Weight | NodeOp::Score => self.enter(body, exits),
            NodeOp::Scope => self.scope(exits),
            NodeOp::When(abort) => self.when(abort, exits),
            NodeOp::On(event) => self.on(event, exits),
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
        // An effect that comes again on every tick would be missed in sleep. Conditions see
        // to that themselves.
        let has_effect = matches!(op, NodeOp::Call(leaf) if self.module[leaf].role != Role::Condition)
            || op == NodeOp::Log
            || draws_random(self.bytecode, self.node);
        if has_effect && self.facts[self.node].is_repeated { self.poll(entry) } else { entry }
    }

    /// Queues a child, and gives its entry.
    fn enter(&mut self, child: NodeId, exits: Exits) -> Pc {
        let label = self.label();
        self.queue.push((child, label, exits));
        self.output.routes[child].entry = label;
        label
    }

    fn label(&mut self) -> Pc {
        self.output.graph.label()
    }

    /// An instruction that falls through to `next`.
    fn op(&mut self, op: Op, next: Pc) -> Pc {
        self.output.graph.add(Instruction { op, next: Some(next), origin: self.node })
    }

    /// An instruction that never falls through.
    fn last_op(&mut self, op: Op) -> Pc {
        self.output.graph.add(Instruction { op, next: None, origin: self.node })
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
            Word::Stored(word) => self.last_op(Op::Resume { word }),
            Word::Implied(owner) => self.implied_point(owner),
        }
    }

    fn implied_point(&mut self, owner: NodeId) -> Pc {
        *self.implied.entry(owner).or_insert_with(|| self.output.graph.label())
    }

    fn halt(&mut self, child: NodeId, cause: Cause, next: Pc) -> Pc {
        self.op(Op::Halt { cause, child }, next)
    }

    /// Where the node's test on a later tick goes, by way of telling a probe.
    fn tested(&mut self, passes: bool, next: Pc) -> Pc {
        if self.options.probe {
            self.op(Op::Tested { passes, node: self.node }, next)
        } else {
            next
        }
    }

    fn on_halt(&mut self, cleanup: Cleanup) {
        self.output.routes[self.node].cleanup = cleanup;
    }

    fn poll(&mut self, next: Pc) -> Pc {
        if self.layout.has_wake_time { self.op(Op::Poll, next) } else { next }
    }

    fn clear(&mut self, bytes: core::ops::Range<Offset>, next: Pc) -> Pc {
        match bytes.end - bytes.start {
            0 => next,
            4 | 8 | 12 => {
                bytes.step_by(4).fold(next, |next, at| self.op(Op::Put { at, value: 0 }, next))
            }
            length => self.op(Op::Clear { at: bytes.start, length }, next),
        }
    }

    fn hold(&mut self, place: Place, value: ExprId, next: Pc, exits: Exits) -> Pc {
        let general = Op::Hold { place, value, failure: exits.failure };
        self.op(
            self.constant_word(place, value)
                .map_or(general, |value| Op::Put { at: place.at, value }),
            next,
        )
    }

    /// The word to store, if the value is a constant and the place holds just that.
    fn constant_word(&self, place: Place, value: ExprId) -> Option<u32> {
        let constant = self.module.constant(value).filter(|value| !value.is_none())?;
        (self.options.optimize && place.is_plain_word()).then_some(constant.low as u32)
    }

    /// The quick form of a call, if it has one.
    fn callee(&self, site: SiteId) -> Option<Callee> {
        self.output.sites.callee(site).filter(|_| self.options.optimize)
    }

    fn ask(&mut self, site: SiteId, yes: Pc, otherwise: Pc) -> Pc {
        self.op(
            self.callee(site)
                .map_or(Op::Ask { site, otherwise }, |callee| Op::AskDirect { callee, otherwise }),
            yes,
        )
    }

    /// The node's duration: a constant, or what [`hold_length`](Self::hold_length) put in `field`.
    fn length(&self, field: Purpose) -> Length {
        match self.module.constant(self.operand()).filter(|length| !length.is_none()) {
            Some(length) => Length::Fixed(length.get::<Duration>().as_nanos().to_le_bytes()),
            None => Length::Held(self.field(field).at),
        }
    }

    fn hold_length(&mut self, field: Purpose, next: Pc, exits: Exits) -> Pc {
        match self.length(field) {
            Length::Fixed(_) => next,
            Length::Held(_) => self.hold(self.field(field), self.operand(), next, exits),
        }
    }

    /// Code that reads the node's duration and sets its deadline.
    fn set_deadline(&mut self, next: Pc, exits: Exits) -> Pc {
        let at = self.field(Purpose::Deadline).at;
        let set = self.op(Op::SetTimer { at, length: self.length(Purpose::Deadline) }, next);
        self.hold_length(Purpose::Deadline, set, exits)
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
