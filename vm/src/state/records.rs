//! Describes an agent's bytes as a list of facts about the bytecode.
//!
//! Only what can bear on a later tick is described, and in a fixed order, so equal states give
//! equal lists. Dead frames, wake times and counts that can be worked out again are left out.

use crate::block::Block;
use crate::bytecode::wire::stored_enum;
use crate::bytecode::{EventId, NodeId, NodeOp, VariableId};
use crate::link::{Code, Field, Pc, Purpose};
use crate::run::running::{Running, Stage};
use crate::value::Raw;

stored_enum! {
    /// One fact about an agent.
    pub(crate) enum Record {
        0 => Clock(nanos: u64),
        1 => Generator(state: u64),
        /// A blackboard variable.
        2 => Variable(variable: VariableId, value: Raw),
        3 => Raised(event: EventId),
        /// A cooldown with a timer of its own is cool at this time, which is yet to come.
        4 => Cooling(node: NodeId, until: u64),
        /// A limit has been used this often.
        5 => Spent(node: NodeId, count: u32),
        /// A node is on the stack.
        6 => Running(node: NodeId, stage: Stage),
        /// One of a running node's [kept fields](Code::kept_fields), by position.
        7 => Field(node: NodeId, index: u32, value: Raw),
        /// A child of a running parallel has ended.
        8 => Finished(child: NodeId, succeeded: bool),
        /// A child of a running random or priority composite is yet to be tried, with these bits
        /// for its weight or score.
        9 => Untried(child: NodeId, key: u32),
        /// A child of a running utility selector is left out.
        10 => Excluded(child: NodeId),
        /// A running selector has noted that the trigger that ends at this gate is open.
        11 => Noted(selector: NodeId, gate: NodeId),
    }
}

impl Code {
    /// The fields of a node's frame that outlive a tick and cannot be worked out again.
    pub(super) fn kept_fields(&self, node: NodeId) -> impl Iterator<Item = &Field> {
        self.layout.fields(node).iter().filter(move |field| match field.purpose {
            Purpose::Deadline
            | Purpose::Length
            | Purpose::Rounds
            | Purpose::Local(_)
            | Purpose::Claimed(_) => true,
            // A step's action ends within the step.
            Purpose::Scratch(_) => matches!(self.module()[node].op, NodeOp::Call(_)),
            _ => false,
        })
    }

    pub(super) fn kept_field(&self, node: NodeId, index: u32) -> Option<&Field> {
        match self.module()[node].op {
            // A scope keeps all its fields, and may have too many to count through.
            NodeOp::Scope => self.layout.fields(node).get(index as usize),
            _ => self.kept_fields(node).nth(index as usize),
        }
    }

    /// Allocates nothing. `clock` may be ahead of the one in `state`.
    pub(crate) fn describe(&self, state: &[u8], clock: i64, tell: &mut impl FnMut(Record)) {
        let (module, layout) = (self.module(), &self.layout);
        tell(Record::Clock(clock as u64));
        if let Some(at) = layout.generator {
            tell(Record::Generator(state.time(at) as u64));
        }
        for (index, cell) in self.blackboard.iter().enumerate() {
            tell(Record::Variable(VariableId::new(index), state.load(cell.place)));
        }
        let events = (0..module.events.len()).map(EventId::new);
        events
            .filter(|&event| state.flag(layout.raised(event)))
            .for_each(|event| tell(Record::Raised(event)));
        for &node in &layout.lasting {
            let at = layout.frames[node].lasting;
            match module[node].op {
                NodeOp::Limit if state.word(at) != 0 => tell(Record::Spent(node, state.word(at))),
                NodeOp::Cooldown(..) if state.time(at) > clock => {
                    tell(Record::Cooling(node, state.time(at) as u64))
                }
                _ => {}
            }
        }

        for visit in Running::all(self, state) {
            tell(Record::Running(visit.node, visit.stage));
            self.describe_notes(state, visit.node, tell);
            if visit.stage != Stage::Pending {
                self.describe_frame(state, visit.node, tell);
            }
        }
    }

    fn describe_frame(&self, state: &[u8], node: NodeId, tell: &mut impl FnMut(Record)) {
        for (index, field) in (0..).zip(self.kept_fields(node)) {
            tell(Record::Field(node, index, state.load(field.place)));
        }
        let op = self.module()[node].op;
        for child in self.module().children(node).take_while(|_| op.is_ranked() || op.is_fork()) {
            let seat = self.layout.frames[child].seat;
            match op {
                NodeOp::Parallel(_) if Pc(state.word(seat)).is_exit() => {
                    tell(Record::Finished(child, Pc(state.word(seat)) == Pc::SUCCESS));
                }
                NodeOp::UtilitySelector if state.flag(self.layout.excluded(node, child)) => {
                    tell(Record::Excluded(child))
                }
                NodeOp::UtilitySelector => {}
                _ if op.is_ranked() && !state.float(seat).is_nan() => {
                    tell(Record::Untried(child, state.word(seat)))
                }
                _ => {}
            }
        }
    }

    /// What a selector has noted of the children before this one.
    fn describe_notes(&self, state: &[u8], child: NodeId, tell: &mut impl FnMut(Record)) {
        if self.facts[child].is_watched {
            let selector = self.parent(child);
            let (at, first) = (self.layout.tail(selector).start, self.first_gates[selector]);
            let noted = (first..self.first_gates[child]).filter(|gate| state.bit(at, gate - first));
            noted.for_each(|gate| tell(Record::Noted(selector, self.gates[gate as usize].node)));
        }
    }
}
