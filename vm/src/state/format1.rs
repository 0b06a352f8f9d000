//! The records of format 1, which knew a running node's fields by their positions.
//!
//! Nothing here may change. Saves of the first release are read through it, and checksums are taken
//! over it, which keeps them what they have always been.

use super::records::Record;
use crate::bytecode::wire::{Wire, stored_enum};
use crate::bytecode::{EventId, Module, NodeId, NodeOp, Purpose, Step, VariableId};
use crate::code::running::Stage;
use crate::hash::Hash;
use crate::value::{Duration, Plain, Raw};

stored_enum! {
    /// Each is the [`Record`] of its name, but for three that are now [`Record::Field`].
    pub(super) enum OldRecord {
        0 => Clock(nanos: u64),
        1 => Generator(state: u64),
        2 => Variable(variable: VariableId, value: Raw),
        3 => Raised(event: EventId),
        4 => Cooling(node: NodeId, until: u64),
        5 => Spent(node: NodeId, count: u32),
        6 => Running(node: NodeId, stage: Stage),
        7 => Positional(node: NodeId, position: u32, value: Raw),
        8 => Finished(child: NodeId, succeeded: bool),
        9 => Untried(child: NodeId, key: u32),
        10 => Excluded(child: NodeId),
        11 => Noted(selector: NodeId, gate: NodeId),
    }
}

impl OldRecord {
    /// The same fact about an agent of a verified module, unless it names a field that is not there.
    pub fn upgraded(self, module: &Module) -> Option<Record> {
        Some(match self {
            Self::Clock(nanos) => Record::Clock(nanos),
            Self::Generator(state) => Record::Generator(state),
            Self::Variable(variable, value) => Record::Variable(variable, value),
            Self::Raised(event) => Record::Raised(event),
            Self::Cooling(node, until) => {
                Record::Field(node, Purpose::CoolAt, Duration::from_nanos(until as i64).raw())
            }
            Self::Spent(node, count) => {
                Record::Field(node, Purpose::Spent, i32::try_from(count).unwrap_or(i32::MAX).raw())
            }
            Self::Running(node, stage) => Record::Running(node, stage),
            Self::Positional(node, position, value) => {
                Record::Field(node, purpose_at(module, node, position)?, value)
            }
            Self::Finished(child, succeeded) => Record::Finished(child, succeeded),
            Self::Untried(child, key) => Record::Untried(child, key),
            Self::Excluded(child) => Record::Excluded(child),
            Self::Noted(selector, gate) => Record::Noted(selector, gate),
        })
    }
}

/// The order in which format 1 listed the fields that live for a run.
fn purpose_at(module: &Module, node: NodeId, position: u32) -> Option<Purpose> {
    let among = |purposes: &[Purpose]| purposes.get(position as usize).copied();
    match module.nodes.get(node.index())?.op {
        NodeOp::Wait | NodeOp::Timeout => among(&[Purpose::Deadline]),
        NodeOp::Service(_) => among(&[Purpose::Deadline, Purpose::Length]),
        NodeOp::Cooldown(..) => among(&[Purpose::Length]),
        NodeOp::Repeat | NodeOp::Retry => among(&[Purpose::Rounds]),
        NodeOp::Call(_) => Some(Purpose::Scratch(position)),
        NodeOp::Scope => {
            let local = module.operands_of(node).chunks(2).nth(position as usize)?[0];
            module.variable(local).map(Purpose::Local)
        }
        NodeOp::Finally(Step::Call(leaf)) => {
            let mut values = (0..).zip(&module[leaf].parameters).filter(|(_, each)| !each.by_ref);
            values.nth(position as usize).map(|(index, _)| Purpose::Claimed(index))
        }
        _ => None,
    }
}

/// Adds an agent's records to a checksum.
pub(super) struct Summer<'a> {
    pub hash: &'a mut Hash,
    /// How many fields the latest running node has had so far.
    pub position: u32,
}

impl Summer<'_> {
    pub fn add(&mut self, record: Record) {
        match record {
            Record::Field(node, Purpose::CoolAt, until) => {
                OldRecord::Cooling(node, until.low).write(self.hash)
            }
            Record::Field(node, Purpose::Spent, count) => {
                OldRecord::Spent(node, count.low as u32).write(self.hash)
            }
            Record::Field(node, _, value) => {
                OldRecord::Positional(node, self.position, value).write(self.hash);
                self.position += 1;
            }
            // The other records have the numbers and the fields that they had.
            _ => {
                self.position = 0;
                record.write(self.hash);
            }
        }
    }
}
