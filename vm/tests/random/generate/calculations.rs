//! Makes trees in which every expression is computed on every entry.

use super::exprs::int;
use super::{Generator, leaf, over};
use crate::model::{Kind, Model, Node};

impl Generator {
    /// A program of nothing else, with many extreme constants. Its second tree computes with its
    /// parameters, which may be `none` even where they are plain.
    pub fn calculations(&mut self) -> Model {
        (self.is_calm, self.extremes, self.trees, self.tree) = (false, 25, 2, 0);
        let call =
            over(Kind::Map("force_success"), vec![leaf(Kind::Do(self.call_of_later_tree()))]);
        let main = over(Kind::Block, vec![self.workload(18), call]);
        self.tree = 1;
        Model { trees: vec![main, over(Kind::Block, vec![self.workload(6)])] }
    }

    /// So many nodes that end at once and cannot fail, each of which leaves what it computed in
    /// the trace or in a variable.
    pub(super) fn workload(&mut self, count: usize) -> Node {
        let children = (0..count).map(|_| over(Kind::Map("force_success"), vec![self.exercise()]));
        over(Kind::Composite("sequence"), children.collect())
    }

    fn exercise(&mut self) -> Node {
        let id = self.new_id();
        let mark = |branch| over(Kind::Block, vec![leaf(Kind::Log(vec![int(id), int(branch)]))]);
        match self.rng.u32(..10) {
            0..4 => leaf(self.log()),
            // As a step, an action that would run on is halted at once.
            4..7 => over(Kind::Finally(self.step()), vec![leaf(Kind::Always("success"))]),
            7 => over(Kind::When(self.truth(2), "both"), mark(0).children),
            _ => over(Kind::If(self.once(|generator| generator.truth(2))), vec![mark(0), mark(1)]),
        }
    }
}
