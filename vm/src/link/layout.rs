//! Gives everything in an agent's bytes its fixed offset. [`Layout`] has the picture.

use alloc::vec;
use alloc::vec::Vec;

use super::LinkOptions;
use crate::block::{HEADER, Offset, Place};
use crate::bytecode::{
    Bytecode, Children, Declared, Kind, Lifetime, Module, NodeId, NodeOp, Purpose, Runs, Type,
};
use crate::code::{Facts, Field, Frame, Layout, Mailbox, PerNode, WORD, Word};
use crate::limits::{Limit, OverLimit};

const TIME: u32 = 8;

pub(super) fn lay_out(
    bytecode: &Bytecode,
    root: NodeId,
    facts: &PerNode<Facts>,
    options: &LinkOptions<'_>,
) -> Result<Layout, OverLimit> {
    let module = bytecode.module();
    let ops = || module.subtree(root).map(|node| module[node].op);
    // A probe's twin never skips, but it works out whether the agent can sleep.
    let may_skip = options.probe || options.optimize && !options.observe;
    let can_sleep = may_skip && ops().any(|op| op.description().runs == Runs::Waiting);
    let has_wake_time = can_sleep
        || may_skip && ops().any(|op| op.has_duty() || op.is_trigger() || op == NodeOp::Match);

    let mut next = Cursor(u64::from(HEADER + if has_wake_time { TIME + WORD } else { 0 }));
    let is_random = module.subtree(root).any(|node| draws_random(bytecode, node));
    let generator = is_random.then(|| next.take(TIME));
    let mut variables = vec![Place::new(0, Kind::Bool.plain()); module.variables.len()];
    // Those that fill whole words come first, and so are aligned. Managed code reads such a word in one step.
    let (whole, odd): (Vec<_>, Vec<_>) = module
        .blackboard()
        .partition(|(_, variable, _)| Place::new(0, variable.ty).size().is_multiple_of(WORD));
    for (id, variable, _) in whole.into_iter().chain(odd) {
        variables[id.index()] = next.place(variable.ty);
    }
    let layout = Layout {
        size: 0,
        has_wake_time,
        has_upkeep: has_wake_time || !module.events.is_empty(),
        can_sleep,
        generator,
        events: 0..0,
        next_events: 0..0,
        mailboxes: Vec::new(),
        variables,
        frames: PerNode::new(module, root),
        lasting: Vec::new(),
        fields: Vec::new(),
    };
    let mut planner = Planner { module, root, facts, optimize: options.optimize, layout };
    planner.declare_fields();
    planner.place_outside_frames(&mut next);
    let sizes = planner.measure_frames();
    let size = next.0 + sizes[root];
    bytecode.limits().check(Limit::AgentBytes, size)?;
    planner.place_frames(&sizes, next.take(0));
    Ok(Layout { size: size as u32, ..planner.layout })
}

struct Planner<'a> {
    module: &'a Module,
    root: NodeId,
    facts: &'a PerNode<Facts>,
    optimize: bool,
    layout: Layout,
}

/// The part of an agent that a field is in.
#[derive(Clone, Copy, PartialEq)]
enum Region {
    Events,
    Lasting,
    Frame,
}

impl Region {
    fn of(field: &Field) -> Self {
        match field.lifetime {
            // A selector reads this while the `on` has no frame.
            Lifetime::Tick if field.purpose == Purpose::Taken => Self::Events,
            Lifetime::Tick | Lifetime::Run => Self::Frame,
            Lifetime::Agent => Self::Lasting,
        }
    }
}

impl Planner<'_> {
    fn declare_fields(&mut self) {
        let Layout { fields, frames, lasting, .. } = &mut self.layout;
        for node in self.module.subtree(self.root) {
            let first = fields.len();
            self.module.declare_fields(node, |Declared { purpose, ty, lifetime }| {
                fields.push(Field { purpose, ty, lifetime, place: Place::new(0, ty) });
            });
            frames[node].fields = first as u32..fields.len() as u32;
            if fields[first..].iter().any(|field| field.lifetime == Lifetime::Agent) {
                lasting.push(node);
            }
        }
    }

    fn place_outside_frames(&mut self, next: &mut Cursor) {
        let events = self.module.events.len() as u32;
        let start = next.take(events + u32::from(events > 0));
        next.place_all(&mut self.layout.fields, Region::Events);
        self.layout.events = start..next.take(0);
        next.place_all(&mut self.layout.fields, Region::Lasting);
        self.place_mailboxes(next);
    }

    fn place_mailboxes(&mut self, next: &mut Cursor) {
        let (module, layout) = (self.module, &mut self.layout);
        let mut is_raised = vec![false; module.events.len()];
        for node in module.subtree(self.root) {
            if let NodeOp::Raise(event) = module[node].op {
                is_raised[event.index()] = true;
            }
        }
        let flags = if is_raised.contains(&true) { is_raised.len() as u32 } else { 0 };
        layout.next_events = next.take(flags)..next.take(0);

        for node in module.subtree(self.root) {
            let NodeOp::On(event) = module[node].op else { continue };
            let Some(fresh) = layout.find(node, Purpose::Fresh) else { continue };
            let data = module.fields_of(event).iter().map(|field| Place::new(0, field.ty).size());
            let size = 1 + data.sum::<u32>();
            layout.mailboxes.push(Mailbox {
                event,
                node,
                letter: fresh.at..fresh.at.wrapping_add(size),
                kept_until: layout.find(node, Purpose::KeptUntil).map(|place| place.at),
                next_letter: is_raised[event.index()].then(|| next.take(size)),
            });
        }
        layout.mailboxes.sort_by_key(|mailbox| mailbox.event);
    }

    /// Lays each frame out from zero, and gives the most that each subtree needs at once.
    fn measure_frames(&mut self) -> PerNode<u64> {
        let (module, facts) = (self.module, self.facts);
        let mut sizes = PerNode::<u64>::new(module, self.root);
        for node in module.subtree(self.root).rev() {
            let (op, mut next) = (module[node].op, Cursor(0));
            next.place_all(self.fields_mut(node), Region::Frame);
            let holds = u32::from(facts[node].may_hold_back) * (1 + u32::from(op.is_parallel()));
            self.layout.frames[node].holder = next.take(holds * WORD);
            next.take(if self.stores_inner_word(node) { WORD } else { 0 });
            let tail = next.take(0);

            let (mut gates_before, mut noted_gates) = (0, 0);
            for child in module.children(node) {
                let size =
                    if keeps_child_state(op, &facts[node], &facts[child]) { WORD } else { 0 };
                self.layout.frames[child].child_state = next.take(size);
                if facts[child].is_watched {
                    noted_gates = gates_before;
                }
                gates_before += facts[child].gates;
            }
            next.take(noted_gates.div_ceil(u32::BITS) * WORD);
            if op.description().children == Children::Rescored {
                next.take((module.children(node).count() as u32).next_multiple_of(WORD));
            }

            let children = module.children(node).map(|child| sizes[child]);
            sizes[node] =
                next.0 + if op.is_fork() { children.sum() } else { children.max().unwrap_or(0) };
            let frame = &mut self.layout.frames[node];
            (frame.bytes, frame.tail) = (0..next.take(0), tail);
        }
        sizes
    }

    /// Moves each frame to where it belongs, and tells each node its resume word.
    fn place_frames(&mut self, sizes: &PerNode<u64>, stack: Offset) {
        let (module, facts) = (self.module, self.facts);
        let shift = |frame: &mut Frame, by: Offset| {
            (frame.bytes, frame.tail) = (by..by + frame.bytes.end, by + frame.tail);
            frame.holder += by;
        };
        shift(&mut self.layout.frames[self.root], stack);
        for node in module.subtree(self.root) {
            let op = module[node].op;
            let Frame { bytes, tail, fields, word, .. } = self.layout.frames[node].clone();
            let fields = &mut self.layout.fields[fields.start as usize..fields.end as usize];
            for field in fields.iter_mut() {
                field.place.at += if Region::of(field) == Region::Frame { bytes.start } else { 0 };
                if let Purpose::Local(variable) = field.purpose {
                    self.layout.variables[variable.index()] = field.place;
                }
            }

            let inner = if self.stores_inner_word(node) {
                Word::Stored(tail - WORD)
            } else {
                Word::Implied(node)
            };
            let is_above_children = facts[node].is_guard || op.has_duty() || op.chooses_again();
            let mut start = bytes.end;
            for child in module.children(node) {
                let frame = &mut self.layout.frames[child];
                shift(frame, start);
                frame.child_state += bytes.start;
                frame.word = match () {
                    () if is_above_children || facts[child].is_watched => inner,
                    () if op.is_fork() => Word::Stored(frame.child_state),
                    () => word,
                };
                if op.is_fork() {
                    start += sizes[child] as u32;
                }
            }
        }
    }

    /// Whether the node needs a resume word for the child that runs below its duty.
    ///
    /// ```text
    /// when(a) { walk() }            no word: `walk` is all that can be running
    /// when(a) { aim() shoot() }     a word, to say which of the two is
    /// timeout(1s) { walk() }        a word all the same
    /// ```
    ///
    /// A reload may leave a body pending, which takes a word to record. In the first case it can
    /// leave the `when` itself pending instead, since entering that again loses nothing. Entering
    /// the `timeout` again would lose its deadline.
    fn stores_inner_word(&self, node: NodeId) -> bool {
        let (module, facts) = (self.module, self.facts);
        let op = module[node].op;
        let may_imply =
            facts[node].is_guard || self.optimize && !op.description().habits.holds_pending;
        let needs_word = |child: NodeId| {
            facts[child].runs && !(may_imply && sole_point(module, child).is_some())
        };
        match op.description().children {
            Children::Rescored | Children::Cases => facts[node].runs,
            _ if facts[node].is_guard || op.has_duty() => module.children(node).any(needs_word),
            _ => module.children(node).any(|child| facts[child].is_watched),
        }
    }

    fn fields_mut(&mut self, node: NodeId) -> &mut [Field] {
        let fields = self.layout.frames[node].fields.clone();
        &mut self.layout.fields[fields.start as usize..fields.end as usize]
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

    fn place_all(&mut self, fields: &mut [Field], region: Region) {
        for field in fields.iter_mut().filter(|field| Region::of(field) == region) {
            field.place = self.place(field.ty);
        }
    }
}

/// The node that has the only point at which `node` can be resumed, if that is the node itself, or
/// it only calls trees on the way there.
pub(super) fn sole_point(module: &Module, mut node: NodeId) -> Option<NodeId> {
    while let NodeOp::Tree(_) = module[node].op {
        node = node.body();
    }
    let op = module[node].op;
    (op.is_fork() || op.has_duty() || module.is_childless(node)).then_some(node)
}

/// Whether a parent keeps a word for a child: its resume word, or its key.
fn keeps_child_state(parent: NodeOp, of_parent: &Facts, of_child: &Facts) -> bool {
    match parent.description().children {
        Children::Together | Children::Drawn | Children::Scored | Children::Rescored => true,
        Children::Reactive | Children::ReactiveTogether => !of_parent.is_guard && of_child.runs,
        Children::Leaf
        | Children::Body
        | Children::Branches
        | Children::Cases
        | Children::InOrder => false,
    }
}

pub(super) fn draws_random(bytecode: &Bytecode, node: NodeId) -> bool {
    let module = bytecode.module();
    module[node].op.description().children == Children::Drawn
        || module.operands_of(node).iter().any(|&operand| bytecode.summary(operand).draws_random)
}
