//! The ticks of one agent in one version of its program, and which of its slots the page looks into.

use std::sync::atomic::{AtomicU64, Ordering};

use bt_debug::internal::{Frame, Tree};
use bt_vm::Program;
use serde_json::{Value as Json, json};

use super::Answer;
use super::drawing::Drawing;
use super::reel::Reel;
use crate::graph::Sort;
use crate::why::Explainer;

pub struct Timeline {
    /// No other timeline has the same.
    pub serial: u64,
    /// The agent's own tree.
    pub own: Drawing,
    pub reel: Reel,
    /// The trees that have been in its slots, as the frames number them.
    guests: Vec<Drawing>,
    /// The same, as a history needs them.
    guest_trees: Vec<Tree>,
    /// The way from the agent to the one that is shown: each slot, and the number of the tree in it.
    focus: Vec<(String, usize)>,
}

impl Timeline {
    pub fn new(program: Program<()>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            serial: COUNT.fetch_add(1, Ordering::Relaxed),
            own: Drawing::new(program),
            reel: Reel::default(),
            guests: Vec::new(),
            guest_trees: Vec::new(),
            focus: Vec::new(),
        }
    }

    /// Adds the tree that has the next number.
    pub fn add_guest(&mut self, program: Program<()>) {
        self.guest_trees.push(Tree::of(&program));
        self.guests.push(Drawing::new(program));
    }

    /// Adds those of the trees that it does not have yet.
    pub fn meet(&mut self, guests: &[Tree]) -> Result<(), bt_vm::Error> {
        let new = guests.iter().skip(self.guests.len());
        new.map(Tree::link).try_for_each(|program| program.map(|program| self.add_guest(program)))
    }

    pub fn guests(&self) -> &[Drawing] {
        &self.guests
    }

    /// A frame that is out of order, or not of this program, is dropped.
    pub fn push(&mut self, frame: Frame) {
        let is_next = self.reel.last().is_none_or(|last| last.tick < frame.tick);
        if is_next && frame.fits(&self.own.tree, &self.guest_trees) {
            self.reel.push(frame, self.own.module(), &self.guest_trees);
        }
    }

    /// The slots that lead to the agent that is shown. There are none if that is the agent itself.
    pub fn slots(&self) -> Vec<String> {
        self.focus.iter().map(|(slot, _)| slot.clone()).collect()
    }

    pub fn is_in_slot(&self) -> bool {
        !self.focus.is_empty()
    }

    /// The tree of the agent that is shown.
    pub fn shown(&self) -> &Drawing {
        self.focus.last().map_or(&self.own, |&(_, tree)| &self.guests[tree])
    }

    pub fn shown_mut(&mut self) -> &mut Drawing {
        self.focus.last().map_or(&mut self.own, |&(_, tree)| &mut self.guests[tree])
    }

    /// The part of a frame that is about the agent that is shown, if that was attached then.
    pub fn shown_in<'f>(&self, frame: &'f Frame) -> Option<&'f Frame> {
        self.focus.iter().try_fold(frame, |owner, (slot, tree)| {
            owner.guest(slot).filter(|guest| guest.tree == *tree).map(|guest| &guest.frame)
        })
    }

    /// Shows the agent that is, at this tick, in a slot of the one that is shown.
    pub fn enter(&mut self, slot: String, tick: u64) -> Answer {
        let guest = self.reel.frame(tick).and_then(|frame| self.shown_in(frame)?.guest(&slot));
        let guest = guest.ok_or_else(|| format!("nothing is attached to `{slot}` at this tick"))?;
        self.focus.push((slot, guest.tree));
        Ok(())
    }

    /// Shows the agent that is this many slots down the way to the one that is shown.
    pub fn leave(&mut self, depth: usize) {
        self.focus.truncate(depth);
    }

    /// The marks of the boxes at a tick, and the reasons for one box or else for the whole tick.
    /// It is `None` for a tick that is not kept.
    pub fn explain(&mut self, tick: u64, item: Option<usize>) -> Option<Json> {
        let history = self.reel.history(tick, self.own.module(), &self.guest_trees)?;
        let history = self.focus.iter().try_fold(history, |owner, (slot, tree)| {
            owner.guest(slot).filter(|(number, _)| number == tree).map(|(_, history)| history)
        });
        let Some(history) = history else { return Some(json!({ "marks": [], "lines": [] })) };

        let shown = self.focus.last().map_or(&self.own, |&(_, tree)| &self.guests[tree]);
        let (items, is_open) = (&shown.outline.items, |call| shown.is_open(call));
        let explainer = Explainer::new(&shown.tree, &self.guest_trees, history, &is_open);
        let by_node = explainer.marks();
        let marks = items.iter().enumerate().filter_map(|(index, item)| {
            let mut mark = by_node.get(&item.node)?.clone();
            // The `else` of an `if` has the node of what it holds.
            mark.badge.take_if(|_| item.sort == Sort::Else);
            Some((index, mark))
        });
        let node = item.and_then(|item| items.get(item)).map_or(shown.tree.root, |item| item.node);
        Some(json!({ "marks": Vec::from_iter(marks), "lines": explainer.node(node) }))
    }
}
