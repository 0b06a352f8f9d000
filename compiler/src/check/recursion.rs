//! Finds trees that call themselves.

use bt_vm::internal::{Module, NodeId, NodeOp};

use super::{Checker, Template};
use crate::diagnostic::Draft;
use crate::order::{describe_cycle, order};

impl Template {
    /// The calls of other trees in it, each with the tree that it calls.
    pub fn calls<'m>(&self, module: &'m Module) -> impl Iterator<Item = (NodeId, usize)> + use<'m> {
        module.subtree(self.root).skip(1).filter_map(|node| match module[node].op {
            NodeOp::Tree(tree) => Some((node, tree.index())),
            _ => None,
        })
    }
}

impl Checker<'_, '_> {
    /// The trees, each after those that it calls.
    pub(super) fn order_trees(&mut self, templates: &[Template]) -> Vec<usize> {
        let calls = templates
            .iter()
            .map(|template| template.calls(&self.module).map(|(_, tree)| tree).collect());
        let order = order(&calls.collect::<Vec<_>>());
        for cycle in &order.cycles {
            let closing = templates[cycle[cycle.len() - 1]]
                .calls(&self.module)
                .find(|&(_, tree)| tree == cycle[0]);
            let Some((call, _)) = closing else { continue };
            let message = format!(
                "a tree cannot call itself: {}",
                describe_cycle(cycle, |tree| self.trees[tree].name.text)
            );
            let error = Draft::error(self.module.spans[call.index()], message)
                .label("this call closes the cycle");
            self.report(error.help(
                "recursion would leave an agent's size unknown; to go round again, use `repeat`",
            ));
        }
        order.items
    }
}
