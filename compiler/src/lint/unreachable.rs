//! Warns of nodes that can never be entered, whatever the values of variables and constants.

use bt_vm::internal::{NodeId, NodeOp};

use super::{Linter, UNREACHABLE};

/// The results that a node can have.
#[derive(Clone, Copy)]
struct Ends {
    succeeds: bool,
    fails: bool,
}

const EITHER: Ends = Ends { succeeds: true, fails: true };

impl Linter<'_> {
    pub(super) fn unreachable(&mut self) {
        let module = self.module;
        let mut ends = vec![EITHER; module.nodes.len()];
        for node in self.nodes().rev() {
            let op = module[node].op;
            let body = ends.get(node.body().index()).copied().unwrap_or(EITHER);
            let is_endless = module.operands_of(node).is_empty();
            ends[node.index()] = match op {
                NodeOp::Success | NodeOp::Log | NodeOp::WaitFor(_) => {
                    Ends { succeeds: true, fails: false }
                }
                NodeOp::Failure => Ends { succeeds: false, fails: true },
                NodeOp::Running => Ends { succeeds: false, fails: false },
                NodeOp::Sequence | NodeOp::ReactiveSequence => self.in_order(node, &ends, true),
                NodeOp::Selector | NodeOp::ReactiveSelector => self.in_order(node, &ends, false),
                NodeOp::Tree(_) => body,
                NodeOp::Invert => Ends { succeeds: body.fails, fails: body.succeeds },
                NodeOp::ForceSuccess => {
                    Ends { succeeds: body.succeeds || body.fails, fails: false }
                }
                NodeOp::ForceFailure => {
                    Ends { succeeds: false, fails: body.succeeds || body.fails }
                }
                NodeOp::Repeat if is_endless => Ends { succeeds: false, ..body },
                NodeOp::Retry if is_endless => Ends { fails: false, ..body },
                NodeOp::When(_)
                | NodeOp::On(_)
                | NodeOp::Timeout
                | NodeOp::Cooldown(..)
                | NodeOp::Limit => Ends { fails: true, ..body },
                NodeOp::Scope | NodeOp::Service(_) | NodeOp::Finally(_) => {
                    Ends { fails: true, ..body }
                }
                _ => EITHER,
            };
        }
    }

    /// The results of a sequence or a selector.
    fn in_order(&mut self, node: NodeId, ends: &[Ends], is_sequence: bool) -> Ends {
        let (mut goes_on, mut stops) = (true, false);
        for child in self.module.children(node) {
            let Ends { succeeds, fails } = ends[child.index()];
            let (passes, ends_here) =
                if is_sequence { (succeeds, fails) } else { (fails, succeeds) };
            stops |= ends_here;
            goes_on = passes;
            if !passes {
                if !self.is_last(child) {
                    self.never_entered(self.module[child].end, child, is_sequence);
                }
                break;
            }
        }
        if is_sequence {
            Ends { succeeds: goes_on, fails: stops }
        } else {
            Ends { succeeds: stops, fails: goes_on }
        }
    }

    fn never_entered(&mut self, node: NodeId, before: NodeId, is_sequence: bool) {
        let before = self.span(before);
        self.warn(
            UNREACHABLE,
            self.span(node),
            "this is never entered",
            |warning| match is_sequence {
                true => warning
                    .related(before, "this never succeeds")
                    .help("remove it, or run the two in a `parallel`"),
                false => warning
                    .related(before, "this never fails")
                    .help("remove it, or guard the earlier branch with a `when`"),
            },
        );
    }
}
