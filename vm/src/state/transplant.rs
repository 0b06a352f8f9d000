//! Works out the stack that an agent has in an edited program.
//!
//! A running node goes on if it has a match that can hold its state, and everything above that
//! match is either running too or needs nothing done to enter it. Where a node that goes on loses
//! its running child, the child's successor is left pending, or the node itself is.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::matching::Matches;
use super::rebuild::{Stack, is_undecided};
use super::records::Record;
use crate::block::Block;
use crate::bytecode::{Kind, Module, NodeId, NodeOp, Purpose, Type};
use crate::code::running::Stage;
use crate::code::{Code, Field, Pc};
use crate::run::cross;
use crate::value::Raw;

pub(super) struct Transplant<'a> {
    old: &'a Code,
    new: &'a Code,
    matches: &'a Matches,
    /// The old agent's bytes.
    state: &'a [u8],
    pub stack: Stack,
    /// For each node of the new stack that was running before, the old node.
    pub origins: BTreeMap<NodeId, NodeId>,
    /// For each node of the new stack whose running child could not go on, where to go on instead.
    successors: BTreeMap<NodeId, Option<NodeId>>,
}

impl<'a> Transplant<'a> {
    pub fn new(
        old: &'a Code,
        new: &'a Code,
        matches: &'a Matches,
        state: &'a [u8],
        old_stack: &Stack,
    ) -> Self {
        let (stack, origins, successors) = (Stack::new(), BTreeMap::new(), BTreeMap::new());
        let mut transplant = Self { old, new, matches, state, stack, origins, successors };
        // Nothing before this node goes on, as something above it did not.
        let mut dropped_until = NodeId(0);
        for (&node, &stage) in old_stack {
            if node >= dropped_until && !transplant.carry(node, stage) {
                dropped_until = old.module()[node].end;
            }
        }
        transplant.mend();
        transplant
    }

    /// The same stack, with the values of fields taken from a later state of the old agent.
    pub fn reading(self, state: &'a [u8]) -> Self {
        Self { state, ..self }
    }

    /// The new node that goes on for an old one.
    pub fn kept(&self, old: NodeId) -> Option<NodeId> {
        self.matches[old].filter(|new| self.origins.get(new) == Some(&old))
    }

    /// Says whether the nodes below this one may still go on.
    fn carry(&mut self, old: NodeId, stage: Stage) -> bool {
        if let Some(new) = self.matches[old]
            && stage != Stage::Pending
            && self.can_continue(old, new, stage)
            && self.connect(new)
        {
            self.stack.insert(new, stage);
            self.origins.insert(new, old);
            return true;
        }
        let mut path = core::iter::successors(Some(old), |&node| {
            (node != self.old.root).then(|| self.old.parent(node))
        });
        if let Some((child, parent)) =
            path.find_map(|child| Some((child, self.kept(self.old.parent(child))?)))
        {
            let successor = self.successor(old, child, parent);
            self.successors.entry(parent).or_insert(successor);
        }
        // What a `finally` guards must not run on after its clean-up.
        self.matches[old].is_none() && !matches!(self.old.module()[old].op, NodeOp::Finally(_))
    }

    /// The child of `parent` that takes the place of `lost`, which is at or below the old `child`.
    fn successor(&self, lost: NodeId, child: NodeId, parent: NodeId) -> Option<NodeId> {
        let (old, new) = (self.old.module(), self.new.module());
        let holding = |node: NodeId| {
            new.children(parent).find(|&child| (child..new[child].end).contains(&node))
        };
        if new[parent].op != NodeOp::Sequence {
            return Some(parent.body());
        }
        let earlier = old.children(self.old.parent(child)).take_while(|&sibling| sibling != child);
        let after_earlier =
            || match earlier.filter_map(|sibling| self.matches[sibling]).max().and_then(holding) {
                Some(previous) => Some(new[previous].end).filter(|&next| next < new[parent].end),
                None => Some(parent.body()),
            };
        self.matches[lost].and_then(holding).or_else(after_earlier)
    }

    fn can_continue(&self, old: NodeId, new: NodeId, stage: Stage) -> bool {
        let can_be = if stage == Stage::Waiting {
            self.new.map.runs_alone(new)
        } else {
            self.new.map.facts[new].runs
        };
        let is_open = match self.new.module()[new].op {
            NodeOp::Parallel(needed) => {
                let count = |wanted: bool| {
                    self.results(old, new).filter(|&(_, succeeded)| succeeded == wanted).count()
                        as u32
                };
                is_undecided(
                    needed,
                    self.new.module().children(new).count() as u32,
                    count(true),
                    count(false),
                )
            }
            _ => true,
        };
        can_be && is_open && self.fields(Some(old), new).is_some()
    }

    /// Puts the nodes between `node` and the stack on it, if that needs nothing done.
    fn connect(&mut self, node: NodeId) -> bool {
        let (code, module) = (self.new, self.new.module());
        let mut bridge = Vec::new();
        let mut child = node;
        while child != code.root {
            let parent = code.parent(child);
            match self.stack.get(&parent) {
                Some(Stage::Inside)
                    if code.module()[parent].op.is_parallel() && !self.has_finished(child) =>
                {
                    break;
                }
                Some(Stage::Inside)
                    if !code.module()[parent].op.is_parallel() && !self.has_child(parent) =>
                {
                    break;
                }
                None if module[parent].op.description().habits.enters_freely
                    && self.fields(None, parent).is_some() =>
                {
                    bridge.push(parent)
                }
                _ => return false,
            }
            child = parent;
        }
        self.stack.extend(bridge.into_iter().map(|node| (node, Stage::Inside)));
        true
    }

    fn has_child(&self, node: NodeId) -> bool {
        self.stack.range(node.body()..self.new.module()[node].end).next().is_some()
    }

    fn has_finished(&self, child: NodeId) -> bool {
        let parent = self.new.parent(child);
        self.origins
            .get(&parent)
            .is_some_and(|&old| self.results(old, parent).any(|(finished, _)| finished == child))
    }

    /// The children of the new parallel that have ended, and whether they succeeded.
    fn results(&self, old: NodeId, new: NodeId) -> impl Iterator<Item = (NodeId, bool)> {
        let children = self
            .old
            .module()
            .children(old)
            .filter(move |_| matches!(self.old.module()[old].op, NodeOp::Parallel(_)));
        children.filter_map(move |child| {
            let result = self.old.map.resume_point(self.state, child);
            let child = self.matches[child]
                .filter(|&child| result.is_exit() && self.new.parent(child) == new)?;
            Some((child, result == Pc::SUCCESS))
        })
    }

    /// Deals with the nodes that are left with nothing below them, innermost first.
    fn mend(&mut self) {
        let inside = self.stack.iter().filter(|(_, stage)| **stage == Stage::Inside);
        for node in inside.map(|(&node, _)| node).rev().collect::<Vec<_>>() {
            if self.new.module()[node].op.is_parallel() || self.has_child(node) {
                continue;
            }
            match self
                .successors
                .get(&node)
                .copied()
                .flatten()
                .filter(|_| self.new.module()[node].op.description().habits.holds_pending)
            {
                Some(child) => _ = self.stack.insert(child, Stage::Pending),
                None => {
                    self.stack.remove(&node);
                    self.origins.remove(&node);
                    self.successors.insert(self.new.parent(node), Some(node));
                }
            }
        }
    }

    /// The values of a new node's kept fields, from the old node's or from constants, if all are to be had.
    pub fn fields(&self, old: Option<NodeId>, new: NodeId) -> Option<Vec<Raw>> {
        let (from, to) = (self.old.module(), self.new.module());
        let before = old
            .into_iter()
            .flat_map(|old| self.old.map.layout.fields_for(old, crate::bytecode::Lifetime::Run));
        let before: BTreeMap<_, &Field> =
            before.map(|field| (identity(from, field), field)).collect();
        let values =
            self.new.map.layout.fields_for(new, crate::bytecode::Lifetime::Run).enumerate().map(
                |(index, field)| {
                    let carried = before.get(&identity(to, field)).and_then(|was| {
                        translate(self.state.load(was.place), (from, was.ty), (to, field.ty))
                    });
                    let constant = || match field.purpose {
                        Purpose::Local(_) => to.constant(to.operands_of(new)[2 * index + 1]),
                        Purpose::Length => from.constant(*from.operands_of(old?).first()?),
                        Purpose::Rounds => to
                            .constant(to.operands_of(new)[0])
                            .filter(|count| count.get::<i32>() > 0),
                        _ => None,
                    };
                    carried.or_else(constant).filter(|&value| to.admits(field.ty, value))
                },
            );
        values.collect()
    }

    /// An old record about a node's children or gates, as it is in the new program.
    pub fn translate_record(&self, record: Record) -> Option<Record> {
        let child = |old: NodeId| {
            let new = self.matches[old]?;
            (self.kept(self.old.parent(old)) == Some(self.new.parent(new))
                && !self.stack.contains_key(&new))
            .then_some(new)
        };
        Some(match record {
            Record::Finished(old, succeeded) => Record::Finished(child(old)?, succeeded),
            Record::Untried(old, key) => Record::Untried(child(old)?, key),
            Record::Excluded(old) => Record::Excluded(child(old)?),
            Record::Noted(selector, gate) => {
                let (selector, gate) = (self.kept(selector)?, self.matches[gate]?);
                let running = *self.stack.range(selector.body()..).next()?.0;
                self.new
                    .map
                    .note_bit(selector, gate)
                    .filter(|_| gate < running && self.new.map.facts[running].is_watched)?;
                Record::Noted(selector, gate)
            }
            _ => return None,
        })
    }
}

/// What a field is, in terms that hold across programs.
fn identity<'a>(module: &'a Module, field: &Field) -> (Option<Purpose>, &'a str) {
    match field.purpose {
        Purpose::Local(variable) => (None, &module[variable].name),
        purpose => (Some(purpose), ""),
    }
}

/// A value of one program in a variable of another, if that has the same type and can hold it.
pub(super) fn translate(
    value: Raw,
    (from, was): (&Module, Type),
    (to, is): (&Module, Type),
) -> Option<Raw> {
    let translated = match (was.kind, is.kind) {
        (Kind::Enum(old), Kind::Enum(new)) if from[old].name == to[new].name => match value
            .is_none()
        {
            true => value,
            false => Raw::from_bits(
                to[new].values.iter().position(|name| *name == from[old].values[value.index()])?
                    as u64,
            ),
        },
        (Kind::Enum(_), _) => return None,
        (old, new) if old == new => cross(value, old, from, to),
        _ => return None,
    };
    (was.optional == is.optional && translated.is_none() == value.is_none()).then_some(translated)
}
