//! Turns a graph of instructions, emitted in any order, into a flat array.
//!
//! Control flow that a tree only passes through (`sequence`, `selector`, `invert`, a call) is a
//! label that stands for another, and leaves no instruction behind.

use alloc::vec;
use alloc::vec::Vec;

use super::op::{Op, Pc, Run};
use crate::bytecode::NodeId;

/// Most labels are aliases, so they are kept small and the instructions lie apart.
#[derive(Clone, Copy)]
enum Label {
    Unbound,
    Alias(Pc),
    Instruction(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Instruction {
    pub op: Op,
    /// Where it falls through to, if it can.
    pub next: Option<Pc>,
    pub origin: NodeId,
}

/// One target of a `Switch` or `Search`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub key: u32,
    pub target: Pc,
}

#[derive(Default)]
pub(super) struct Graph {
    labels: Vec<Label>,
    pub instructions: Vec<Instruction>,
    pub cases: Vec<Case>,
}

impl Graph {
    /// A label that is yet to be bound.
    pub fn label(&mut self) -> Pc {
        self.labels.push(Label::Unbound);
        Pc(self.labels.len() as u32 - 1)
    }

    pub fn labels(&self) -> impl ExactSizeIterator<Item = Pc> + Clone + use<> {
        (0..self.labels.len() as u32).map(Pc)
    }

    pub fn add(&mut self, instruction: Instruction) -> Pc {
        let label = self.label();
        self.define(label, instruction);
        label
    }

    /// Gives a label an instruction of its own, in place of whatever it stood for.
    pub fn define(&mut self, label: Pc, instruction: Instruction) {
        self.labels[label.index()] = Label::Instruction(self.instructions.len() as u32);
        self.instructions.push(instruction);
    }

    /// The instruction of a label that is no alias and no exit.
    pub fn instruction(&self, label: Pc) -> Option<Instruction> {
        match self.labels.get(label.index())? {
            Label::Instruction(index) => Some(self.instructions[*index as usize]),
            Label::Unbound | Label::Alias(_) => None,
        }
    }

    pub fn bind(&mut self, label: Pc, target: Pc) {
        self.labels[label.index()] = Label::Alias(target);
    }

    /// The instruction or exit that a label comes to.
    pub fn resolve(&mut self, label: Pc) -> Pc {
        let mut end = label;
        while let Some(&Label::Alias(next)) = self.labels.get(end.index()) {
            end = next;
        }
        // Shortening the chain keeps the total linear.
        let mut step = label;
        while let Some(Label::Alias(next)) = self.labels.get_mut(step.index()) {
            step = core::mem::replace(next, end);
        }
        end
    }

    /// The instruction that a label comes to, unless that is an exit.
    pub fn op_at(&mut self, label: Pc) -> Option<Op> {
        let label = self.resolve(label);
        self.instruction(label).map(|instruction| instruction.op)
    }

    /// Gives each point an instruction of its own, other than the entry: a resume word must say
    /// which node is running.
    pub fn separate(&mut self, entry: Pc, points: impl Iterator<Item = (Pc, NodeId)>) {
        let mut taken = vec![false; self.labels.len()];
        let entry = self.resolve(entry);
        for (point, origin) in points {
            let to = self.resolve(point);
            if to.is_exit() || to == entry || core::mem::replace(&mut taken[to.index()], true) {
                self.define(point, Instruction { op: Op::Jump { to }, next: None, origin });
                taken[point.index()] = true;
            }
        }
    }

    /// Places what can be reached from the roots, of which the first is the entry.
    pub fn assemble(mut self, roots: impl Iterator<Item = Pc>, root: NodeId) -> Assembly {
        let mut placed = vec![None; self.labels.len()];
        let count = self.instructions.len();
        // Room for the jumps too, so that neither is copied as it grows.
        let (mut ops, mut origins) =
            (Vec::with_capacity(count + count / 2), Vec::with_capacity(count + count / 2));
        let mut waiting = Vec::new();

        for start in roots {
            if ops.is_empty() && self.resolve(start).is_exit() {
                ops.push(Op::Jump { to: start });
                origins.push(root);
            }
            waiting.push(start);
            while let Some(label) = waiting.pop() {
                let first_found = waiting.len();
                let mut label = self.resolve(label);
                while let Some(None) = placed.get(label.index())
                    && let Some(Instruction { mut op, next, origin }) = self.instruction(label)
                {
                    placed[label.index()] = Some(Pc(ops.len() as u32));
                    ops.push(op);
                    origins.push(origin);
                    waiting.extend(op.targets().map(|target| *target));
                    if let Op::Switch { cases, .. } | Op::Search { cases, .. } = op {
                        waiting.extend(self.cases[cases.range()].iter().map(|case| case.target));
                    }
                    let Some(next) = next else { break };
                    label = self.resolve(next);
                    if label.is_exit() || placed[label.index()].is_some() {
                        ops.push(Op::Jump { to: label });
                        origins.push(origin);
                    }
                }
                // Taking targets in the order found keeps the code close to tree order.
                waiting[first_found..].reverse();
            }
        }

        let positions = self.labels().map(|label| {
            let label = self.resolve(label);
            if label.is_exit() { label } else { placed[label.index()].unwrap_or(Pc::FAILURE) }
        });
        let positions = Positions(positions.collect());
        for target in ops
            .iter_mut()
            .flat_map(Op::targets)
            .chain(self.cases.iter_mut().map(|case| &mut case.target))
        {
            *target = positions.of(*target);
        }
        ops.shrink_to_fit();
        origins.shrink_to_fit();
        Assembly { ops, origins, cases: self.cases, positions }
    }
}

impl Run {
    #[inline]
    pub fn range(self) -> core::ops::Range<usize> {
        self.start as usize..self.start as usize + self.count as usize
    }
}

pub(super) struct Assembly {
    pub ops: Vec<Op>,
    pub origins: Vec<NodeId>,
    pub cases: Vec<Case>,
    pub positions: Positions,
}

/// Where each label ended up.
pub(super) struct Positions(Vec<Pc>);

impl Positions {
    pub fn of(&self, label: Pc) -> Pc {
        self.0.get(label.index()).copied().unwrap_or(label)
    }
}
