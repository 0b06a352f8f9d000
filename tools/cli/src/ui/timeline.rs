//! The ticks of one agent in one version of its program.

use std::collections::VecDeque;

use bt_debug::internal::Frame;
use bt_vm::Program;
use bt_vm::internal::{Module, NodeId};

use crate::graph::Outline;
use crate::why::{Explainer, History, Line};

/// Older ticks than this are forgotten.
pub const MOST_FRAMES: usize = 20_000;

pub struct Timeline {
    pub program: Program<()>,
    pub outline: Outline,
    frames: VecDeque<Frame>,
    /// Up to the tick that was last asked about, since the next question is mostly about a later one.
    history: History,
}

impl Timeline {
    pub fn new(program: Program<()>) -> Self {
        Self {
            outline: Outline::of(&program),
            program,
            frames: VecDeque::new(),
            history: History::default(),
        }
    }

    pub fn module(&self) -> &Module {
        self.program.bytecode().module()
    }

    /// A frame that is out of order, or not of this program, is dropped.
    pub fn push(&mut self, frame: Frame) {
        if self.frames.back().is_none_or(|last| last.tick < frame.tick) && frame.fits(&self.program)
        {
            self.frames.push_back(frame);
            self.frames.drain(..self.frames.len().saturating_sub(MOST_FRAMES));
        }
    }

    pub fn after(&self, tick: Option<u64>) -> impl Iterator<Item = &Frame> {
        self.frames.range(self.frames.partition_point(|frame| Some(frame.tick) <= tick)..)
    }

    /// Explains a box of the outline, or with none the whole tick.
    pub fn why(&mut self, tick: u64, item: Option<usize>) -> Vec<Line> {
        let mut history = Some(std::mem::take(&mut self.history))
            .filter(|history| history.frame.tick < tick)
            .unwrap_or_default();
        let known = Some(history.frame.tick).filter(|&tick| tick > 0);
        self.after(known)
            .take_while(|frame| frame.tick <= tick)
            .for_each(|frame| history.add(frame));
        self.history = history;

        let root = NodeId::new(self.program.root().index());
        let explainer = Explainer { module: self.module(), root, history: &self.history };
        explainer
            .node(item.and_then(|item| self.outline.items.get(item)).map_or(root, |item| item.node))
    }
}
