//! Gives everything in an agent's bytes its fixed offset.
//!
//! ```text
//! clock | root word | wake time, skip word? | generator? | blackboard | events | cooldowns, limits | stack
//! ```
//!
//! On the stack each node's frame is followed by its children's. Children that are never live
//! together overlap; those of a fork lie side by side.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::facts::{Facts, PerNode, has_duty};
use crate::block::{Offset, Place, ROOT, WAKE};
use crate::bytecode::{
    Bytecode, CooldownFrom, EventId, Kind, Module, NodeId, NodeOp, Step, Type, VariableId,
};
use crate::limits::{Limit, OverLimit};

const WORD: u32 = 4;
const TIME: u32 = 8;

#[derive(Debug)]
pub(crate) struct Layout {
    pub size: u32,
    /// Whether the agent has a wake time and a skip word: it can wait, or has guards to skip.
    pub has_wake_time: bool,
    /// Whether it has a wake time or events, which a tick must see to when it ends.
    pub has_upkeep: bool,
    pub can_sleep: bool,
    pub generator: Option<Offset>,
    /// Flags: any event is raised, each event is, each `on` has taken its own. A tick ends by
    /// clearing them. Empty in a program without events.
    pub events: Range<Offset>,
    /// Locals of other trees have a place that is never used.
    pub variables: Vec<Place>,
    pub frames: PerNode<Frame>,
    /// The limits, and the cooldowns with timers of their own, in tree order.
    pub lasting: Vec<NodeId>,
    fields: Vec<Field>,
}

/// Where a node's state is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    /// Its own bytes on the stack.
    pub bytes: Range<Offset>,
    fields: Range<u32>,
    /// Where a later tick finds the outermost resume point at or below this node.
    pub word: Word,
    /// What its parent keeps for it: a resume word in a fork, a key in a ranked composite.
    pub seat: Offset,
    /// What outlives its runs: a cooldown's timer, a limit's count, an `on`'s flag.
    pub lasting: Offset,
}

/// A slot of the running-node stack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Word {
    Stored(Offset),
    /// Only one point can ever be in it, so it takes no space and resuming is a fall-through.
    /// Holds the node below which that point lies.
    Implied(NodeId),
}

impl Default for Word {
    fn default() -> Self {
        Self::Stored(ROOT)
    }
}

/// One value in a frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub purpose: Purpose,
    pub ty: Type,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Purpose {
    /// When a `wait` or `timeout` ends, or a `service` is due.
    Deadline,
    /// A duration that is not constant, as read on entry.
    Length,
    /// The rounds that a loop has left.
    Rounds,
    Local(VariableId),
    /// An argument of a `finally`, by parameter, as read on entry.
    Claimed(usize),
    Scratch(usize),

    /// A shared timer as it was before a body began, in case that does nothing.
    PreviousTimer,
    /// How many children of a parallel have succeeded.
    Successes,
    /// How many have failed.
    Failures,
    /// The index of the child of a utility selector that was running when it ranked them.
    Favourite,
    /// The resume word of the running child of a node with a duty.
    Inner,
}

impl Layout {
    pub fn new(
        bytecode: &Bytecode,
        root: NodeId,
        facts: &PerNode<Facts>,
        options: &super::LinkOptions<'_>,
    ) -> Result<Self, OverLimit> {
        let module = bytecode.module();
        let ops = || module.subtree(root).map(|node| module[node].op);
        let may_skip = options.optimize && !options.observe;
        let can_sleep = may_skip && ops().any(can_wait);
        let has_wake_time =
            can_sleep || may_skip && ops().any(|op| has_duty(op) || op.is_trigger());

        let mut next = Cursor(u64::from(WAKE + if has_wake_time { TIME + WORD } else { 0 }));
        let is_random = module.subtree(root).any(|node| draws_random(bytecode, node));
        let generator = is_random.then(|| next.take(TIME));
        let mut variables = vec![Place::new(0, Kind::Bool.plain()); module.variables.len()];
        for (id, variable, _) in module.blackboard() {
            variables[id.index()] = next.place(variable.ty);
        }
        let frames = PerNode::new(module, root);
        let mut layout = Self {
            size: 0,
            has_wake_time,
            has_upkeep: has_wake_time || !module.events.is_empty(),
            can_sleep,
            generator,
            events: 0..0,
            variables,
            frames,
            lasting: Vec::new(),
            fields: Vec::new(),
        };
        layout.place_lasting(module, root, &mut next);

        let sizes = layout.measure_frames(module, root, facts, options.optimize);
        let size = next.0 + sizes[root];
        bytecode.limits().check(Limit::AgentBytes, size)?;
        layout.size = size as u32;
        layout.place_frames(module, root, facts, &sizes, next.take(0));
        layout.place_shared_timers(module, root);
        Ok(layout)
    }

    pub fn fields(&self, node: NodeId) -> &[Field] {
        let Range { start, end } = self.frames[node].fields;
        &self.fields[start as usize..end as usize]
    }

    pub fn find(&self, node: NodeId, purpose: Purpose) -> Option<Place> {
        self.fields(node).iter().find(|field| field.purpose == purpose).map(|field| field.place)
    }

    /// A field that this sort of node always has.
    pub fn field(&self, node: NodeId, purpose: Purpose) -> Place {
        self.find(node, purpose).expect("the layout gives the node this field")
    }

    /// The bytes of a frame after its fields: its children's seats, or a selector's notes.
    pub fn tail(&self, node: NodeId) -> Range<Offset> {
        let Range { start, end } = self.frames[node].bytes;
        self.fields(node).last().map_or(start, |field| field.place.at + field.place.size())..end
    }

    /// The words that follow a utility selector's keys, with a flag for each child: whether it
    /// has failed while it was able.
    pub fn exclusions(&self, selector: NodeId) -> Range<Offset> {
        let Range { start, end } = self.tail(selector);
        // Each word of flags goes with up to four words of keys.
        end - (end - start).div_ceil(WORD * (WORD + 1)) * WORD..end
    }

    pub fn excluded(&self, selector: NodeId, child: NodeId) -> Offset {
        let index = (self.frames[child].seat - self.tail(selector).start) / WORD;
        self.exclusions(selector).start + index
    }

    pub fn raised(&self, event: EventId) -> Offset {
        self.events.start + 1 + event.0
    }

    fn place_lasting(&mut self, module: &Module, root: NodeId, next: &mut Cursor) {
        let start = next.take(module.events.len() as u32 + u32::from(!module.events.is_empty()));
        for node in module.subtree(root).filter(|&node| matches!(module[node].op, NodeOp::On(_))) {
            self.frames[node].lasting = next.take(1);
        }
        self.events = start..next.take(0);
        for node in module.subtree(root) {
            let size = match (module[node].op, module.operands_of(node)) {
                (NodeOp::Limit, _) => WORD,
                (NodeOp::Cooldown(..), [_]) => TIME,
                _ => continue,
            };
            self.frames[node].lasting = next.take(size);
            self.lasting.push(node);
        }
    }

    fn place_shared_timers(&mut self, module: &Module, root: NodeId) {
        for node in module.subtree(root) {
            if let (NodeOp::Cooldown(..), &[_, timer]) = (module[node].op, module.operands_of(node))
                && let Some(variable) = module.variable(timer)
            {
                self.frames[node].lasting = self.variables[variable.index()].at;
            }
        }
    }

    /// Lays each frame out from zero, and gives the most that each subtree needs at once.
    fn measure_frames(
        &mut self,
        module: &Module,
        root: NodeId,
        facts: &PerNode<Facts>,
        optimize: bool,
    ) -> PerNode<u64> {
        let mut sizes = PerNode::<u64>::new(module, root);
        for node in module.subtree(root).rev() {
            let op = module[node].op;
            let mut next = Cursor(0);
            let first_field = self.fields.len() as u32;
            let mut add = |purpose: Purpose, ty: Type| {
                self.fields.push(Field { purpose, ty, place: next.place(ty) })
            };
            declare_fields(module, node, &mut add);
            if stores_inner_word(module, facts, node, optimize) {
                add(Purpose::Inner, Kind::Int.plain());
            }

            let mut gates_before = 0;
            let mut noted_gates = 0;
            for child in module.children(node) {
                self.frames[child].seat = next.take(seat_size(op, &facts[node], &facts[child]));
                if facts[child].is_watched {
                    noted_gates = gates_before;
                }
                gates_before += facts[child].gates;
            }
            next.take(noted_gates.div_ceil(u32::BITS) * WORD);
            if op == NodeOp::UtilitySelector {
                next.take((module.children(node).count() as u32).next_multiple_of(WORD));
            }

            let children = module.children(node).map(|child| sizes[child]);
            sizes[node] =
                next.0 + if op.is_fork() { children.sum() } else { children.max().unwrap_or(0) };
            self.frames[node].bytes = 0..next.take(0);
            self.frames[node].fields = first_field..self.fields.len() as u32;
        }
        sizes
    }

    /// Moves each frame to where it belongs, and tells each node its resume word.
    fn place_frames(
        &mut self,
        module: &Module,
        root: NodeId,
        facts: &PerNode<Facts>,
        sizes: &PerNode<u64>,
        stack: Offset,
    ) {
        self.frames[root].bytes = stack..stack + self.frames[root].bytes.end;
        for node in module.subtree(root) {
            let op = module[node].op;
            let Frame { bytes, fields, word, .. } = self.frames[node].clone();
            for field in &mut self.fields[fields.start as usize..fields.end as usize] {
                field.place.at += bytes.start;
                if let Purpose::Local(variable) = field.purpose {
                    self.variables[variable.index()] = field.place;
                }
            }

            let inner = self
                .find(node, Purpose::Inner)
                .map_or(Word::Implied(node), |place| Word::Stored(place.at));
            let mut start = bytes.end;
            for child in module.children(node) {
                let frame = &mut self.frames[child];
                frame.bytes = start..start + frame.bytes.end;
                frame.seat += bytes.start;
                frame.word = match op {
                    _ if facts[node].is_guard || has_duty(op) || facts[child].is_watched => inner,
                    NodeOp::UtilitySelector => inner,
                    _ if op.is_fork() => Word::Stored(frame.seat),
                    _ => word,
                };
                if op.is_fork() {
                    start += sizes[child] as u32;
                }
            }
        }
    }
}

/// Hands out offsets. They may wrap in an agent that is about to be refused for its size.
struct Cursor(u64);

impl Cursor {
    fn take(&mut self, size: u32) -> Offset {
        let at = self.0 as u32;
        self.0 += u64::from(size);
        at
    }

    fn place(&mut self, ty: Type) -> Place {
        Place::new(self.take(Place::new(0, ty).size()), ty)
    }
}

/// The values that a node keeps while it runs. They depend on the bytecode alone, not on linking.
fn declare_fields(module: &Module, node: NodeId, add: &mut impl FnMut(Purpose, Type)) {
    const TIME: Type = Kind::Duration.plain();
    const COUNT: Type = Kind::Int.plain();
    let op = module[node].op;
    let operands = module.operands_of(node);

    match op {
        NodeOp::Wait | NodeOp::Timeout | NodeOp::Service(_) => add(Purpose::Deadline, TIME),
        NodeOp::Repeat | NodeOp::Retry if !operands.is_empty() => add(Purpose::Rounds, COUNT),
        NodeOp::Cooldown(CooldownFrom::Start, _) if operands.len() == 2 => {
            add(Purpose::PreviousTimer, TIME)
        }
        NodeOp::Scope => {
            for variable in
                operands.iter().step_by(2).filter_map(|&operand| module.variable(operand))
            {
                add(Purpose::Local(variable), module[variable].ty);
            }
        }
        NodeOp::Finally(Step::Call(leaf)) => {
            for (index, parameter) in module[leaf].parameters.iter().enumerate() {
                if !parameter.by_ref {
                    add(Purpose::Claimed(index), parameter.ty);
                }
            }
        }
        NodeOp::Parallel(successes) => {
            if successes > 1 {
                add(Purpose::Successes, COUNT);
            }
            if module.children(node).count() > successes as usize {
                add(Purpose::Failures, COUNT);
            }
        }
        NodeOp::UtilitySelector => {
            add(Purpose::Favourite, COUNT);
        }
        _ => {}
    }
    if matches!(op, NodeOp::Service(_) | NodeOp::Cooldown(..))
        && module.constant(operands[0]).is_none_or(|length| length.is_none())
    {
        add(Purpose::Length, TIME);
    }
    if let Some((Step::Call(leaf), _)) = op.step() {
        for (index, scratch) in module[leaf].scratch.iter().enumerate() {
            add(Purpose::Scratch(index), scratch.ty);
        }
    }
}

fn stores_inner_word(
    module: &Module,
    facts: &PerNode<Facts>,
    node: NodeId,
    optimize: bool,
) -> bool {
    let op = module[node].op;
    // A reload may leave a node pending, which takes a word to record. A guard with no state does
    // without only if that could be nothing but its body, for it can then be entered again itself.
    let may_imply = facts[node].is_guard || optimize && matches!(op, NodeOp::When(_));
    match op {
        NodeOp::Selector => module.children(node).any(|child| facts[child].is_watched),
        NodeOp::UtilitySelector => facts[node].runs,
        _ if facts[node].is_guard || has_duty(op) => module
            .children(node)
            .any(|child| facts[child].runs && !(may_imply && sole_point(module, child).is_some())),
        _ => false,
    }
}

/// The node that has the only point at which `node` can be resumed, if that is the node itself, or
/// it only calls trees on the way there.
pub(super) fn sole_point(module: &Module, mut node: NodeId) -> Option<NodeId> {
    while let NodeOp::Tree(_) = module[node].op {
        node = node.body();
    }
    let op = module[node].op;
    (op.is_fork() || has_duty(op) || module[node].end == node.body()).then_some(node)
}

fn seat_size(parent: NodeOp, of_parent: &Facts, of_child: &Facts) -> u32 {
    match parent {
        NodeOp::Parallel(_) | NodeOp::Race => WORD,
        _ if parent.is_ranked() => WORD,
        _ if parent.is_reactive() && !of_parent.is_guard && of_child.runs => WORD,
        _ => 0,
    }
}

/// Whether the node can be running without needing a call on every tick.
fn can_wait(op: NodeOp) -> bool {
    matches!(
        op,
        NodeOp::Wait
            | NodeOp::WaitUntil
            | NodeOp::WaitFor(_)
            | NodeOp::Running
            | NodeOp::Cooldown(_, true)
    )
}

pub(super) fn draws_random(bytecode: &Bytecode, node: NodeId) -> bool {
    let module = bytecode.module();
    matches!(module[node].op, NodeOp::RandomSequence | NodeOp::RandomSelector)
        || module.operands_of(node).iter().any(|&operand| bytecode.summary(operand).draws_random)
}
