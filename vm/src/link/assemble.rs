//! Turns a graph of instructions, emitted in any order, into a flat array.
//!
//! Control flow that a tree only passes through (`sequence`, `selector`, `invert`, a call) is a
//! label that stands for another, and leaves no instruction behind.

use alloc::vec;
use alloc::vec::Vec;

use crate::bytecode::NodeId;
use crate::code::{Case, Op, Pc};

/// Most labels are aliases, so they are kept small and the instructions lie apart.
#[derive(Clone, Copy)]
enum Label {
    Unbound,
    Alias(Pc),
    Instruction(u32),
}

/// An instruction that has no position yet.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub op: Op,
    /// Where it falls through to, if it can.
    pub next: Option<Pc>,
    pub origin: NodeId,
    /// Where a tick must begin in order to skip to this instruction, if not here.
    pub restart: Option<Pc>,
    /// It is a test that is expected to fail.
    pub usually_jumps: bool,
}

impl Draft {
    /// One that never falls through.
    pub fn last(op: Op, origin: NodeId) -> Self {
        Self { op, next: None, origin, restart: None, usually_jumps: false }
    }
}

#[derive(Default)]
pub(super) struct Graph {
    labels: Vec<Label>,
    pub instructions: Vec<Draft>,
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

    pub fn add(&mut self, instruction: Draft) -> Pc {
        let label = self.label();
        self.define(label, instruction);
        label
    }

    /// Gives a label an instruction of its own, in place of whatever it stood for.
    pub fn define(&mut self, label: Pc, instruction: Draft) {
        self.labels[label.index()] = Label::Instruction(self.instructions.len() as u32);
        self.instructions.push(instruction);
    }

    /// The instruction of a label that is no alias and no exit.
    #[inline]
    pub fn instruction(&self, label: Pc) -> Option<Draft> {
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

    /// Gives each point an instruction of its own, other than the entry: a resume word must say
    /// which node is running.
    pub fn separate(&mut self, entry: Pc, points: impl Iterator<Item = (Pc, NodeId)>) {
        let mut taken = vec![false; self.labels.len()];
        let entry = self.resolve(entry);
        for (point, origin) in points {
            let to = self.resolve(point);
            if to.is_special() || to == entry || core::mem::replace(&mut taken[to.index()], true) {
                self.define(point, Draft::last(Op::Jump { to }, origin));
                taken[point.index()] = true;
            }
        }
    }

    /// Places what can be reached from the roots, of which the first is the entry.
    pub fn assemble(mut self, roots: impl Iterator<Item = Pc>, root: NodeId) -> Assembly {
        let mut placed = vec![None; self.labels.len()];
        let mut code: Vec<Placed> = Vec::with_capacity(self.instructions.len());
        let jump = |to: Pc, origin: NodeId| Placed { op: Op::Jump { to }, origin, restart: to };
        let mut waiting = Vec::new();

        for start in roots {
            if code.is_empty() && self.resolve(start).is_special() {
                code.push(jump(start, root));
            }
            waiting.push(start);
            while let Some(label) = waiting.pop() {
                let first_found = waiting.len();
                let mut label = self.resolve(label);
                while let Some(None) = placed.get(label.index())
                    && let Some(draft) = self.instruction(label)
                {
                    placed[label.index()] = Some(Pc(code.len() as u32));
                    let Draft { mut op, next, origin, restart, .. } = self.oriented(draft, &placed);
                    code.push(Placed { op, origin, restart: restart.unwrap_or(label) });
                    op.targets().for_each(|target| waiting.push(*target));
                    waiting.extend(restart);
                    if let Op::Switch { cases, .. } | Op::Search { cases, .. } = op {
                        waiting.extend(self.cases[cases.range()].iter().map(|case| case.target));
                    }
                    let Some(next) = next else { break };
                    label = self.resolve(next);
                    if label.is_special() || placed[label.index()].is_some() {
                        code.push(jump(label, origin));
                    }
                }
                // Taking targets in the order found keeps the code close to tree order.
                waiting[first_found..].reverse();
            }
        }

        let positions = self.labels().map(|label| {
            let label = self.resolve(label);
            if label.is_special() { label } else { placed[label.index()].unwrap_or(Pc::FAILURE) }
        });
        let positions = Positions(positions.collect());
        let locate = |target: &mut Pc| *target = positions.of(*target);
        for placed in &mut code {
            placed.op.targets().for_each(locate);
            locate(&mut placed.restart);
        }
        self.cases.iter_mut().for_each(|case| locate(&mut case.target));
        Assembly { code, cases: self.cases, positions }
    }

    /// Turns a test round if its usual way can then fall through, or else needs no `Jump`.
    fn oriented(&mut self, draft: Draft, placed: &[Option<Pc>]) -> Draft {
        let Some((next, (op, target))) =
            draft.next.and_then(|next| Some((next, draft.op.opposite(next)?)))
        else {
            return draft;
        };
        let usual = self.resolve(if draft.usually_jumps { target } else { next });
        let can_follow = placed.get(usual.index()) == Some(&None);
        if can_follow == draft.usually_jumps {
            Draft { op, next: Some(target), ..draft }
        } else {
            draft
        }
    }
}

pub(super) struct Placed {
    pub op: Op,
    pub origin: NodeId,
    pub restart: Pc,
}

pub(super) struct Assembly {
    pub code: Vec<Placed>,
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
