//! Warns of nodes that behave unexpectedly because of where they stand.

use std::collections::HashSet;

use bt_vm::internal::{NodeId, NodeOp, Span};

use super::{IF_IN_SELECTOR, Linter, UNSHARED_COOLDOWN, WAIT_IN_REACTIVE};

impl Linter<'_> {
    pub(super) fn shapes(&mut self) {
        let module = self.module;
        let mut restarted_by: Vec<Option<NodeId>> = vec![None; module.nodes.len()];
        let mut cooldowns: HashSet<Span> = HashSet::new();

        for node in self.nodes() {
            let Some(parent) = self.parent(node) else {
                // Another root is another agent.
                cooldowns.clear();
                continue;
            };
            let has_later_sibling = !self.is_last(node);
            let is_restarted = module[parent].op.is_reactive() && has_later_sibling;
            restarted_by[node.index()] =
                if is_restarted { Some(parent) } else { restarted_by[parent.index()] };

            match (module[node].op, module.operands_of(node)) {
                (NodeOp::Wait, _) => restarted_by[node.index()]
                    .into_iter()
                    .for_each(|composite| self.wait_in_reactive(node, composite)),
                (NodeOp::Cooldown(..), [_]) if !cooldowns.insert(self.span(node)) => {
                    self.unshared_cooldown(node)
                }
                _ => {}
            }
            if has_later_sibling
                && matches!(
                    module[parent].op,
                    NodeOp::Selector | NodeOp::ReactiveSelector | NodeOp::RandomSelector
                )
            {
                self.if_in_selector(self.unwrapped(node));
            }
        }
    }

    fn wait_in_reactive(&mut self, wait: NodeId, composite: NodeId) {
        let span = self.span(composite);
        self.warn(
            WAIT_IN_REACTIVE,
            self.span(wait),
            "this `wait` starts over on the tick after it ends",
            |warning| {
                let warning =
                    warning.related(span, "this enters its finished children again on every tick");
                warning.help(
                    "to wait once, put it in a plain `sequence`, before the reactive composite",
                )
            },
        );
    }

    fn unshared_cooldown(&mut self, cooldown: NodeId) {
        let better = format!(
            "to share one timer, declare `var ready: duration` and write `cooldown({}, timer: ref ready)`",
            self.arguments(cooldown)
        );
        self.warn(
            UNSHARED_COOLDOWN,
            self.span(cooldown),
            "each call of this tree has a cooldown of its own",
            |warning| warning.label("its tree is called from several places").help(better),
        );
    }

    fn if_in_selector(&mut self, first: NodeId) {
        let module = self.module;
        let mut last = first;
        while module[last].op == NodeOp::If {
            let Some(otherwise) = module.children(last).nth(1) else {
                let better = format!(
                    "to fall through to the next child, write `when({}) {{ … }}`",
                    self.arguments(last)
                );
                let message =
                    "when its condition is false this `if` succeeds, and the selector stops here";
                return self.warn(IF_IN_SELECTOR, self.span(last), message, |warning| {
                    warning.help(better)
                });
            };
            last = otherwise;
        }
    }
}
