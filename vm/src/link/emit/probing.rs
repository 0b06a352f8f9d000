//! Emits the instructions that tell a probe what happens. Only a probe's twin of the code has any.

use super::Emitter;
use crate::bytecode::NodeId;
use crate::code::{Effect, Finding, Op, Pc};
use crate::link::assemble::Draft;

impl Emitter<'_> {
    /// Code that gives a reason for what the tree does. Optimised code leaves out and repeats
    /// tests, so it gives none.
    pub(super) fn tell(&mut self, finding: Finding, next: Pc) -> Pc {
        let gives_reasons = self.options.probe && !self.options.optimize;
        if gives_reasons { self.op(Op::Tell(finding), next) } else { next }
    }

    /// Where the node's test on a later tick goes, by way of telling a probe.
    pub(super) fn tested(&mut self, passes: bool, next: Pc) -> Pc {
        self.tell(Finding::Tested { node: self.node, passes }, next)
    }

    /// Emits code that computes the operands of another node, as a selector does for a gate below
    /// it. What that costs is put down to the node in which it is written.
    pub(super) fn on_behalf_of(&mut self, node: NodeId, emit: impl FnOnce(&mut Self) -> Pc) -> Pc {
        let outer = self.principal.replace(node);
        let entry = emit(self);
        self.principal = outer;
        entry
    }

    /// Adds an instruction, behind those that tell a probe what it costs.
    pub(super) fn add_announced(&mut self, mut draft: Draft) -> Pc {
        let node = self.principal.unwrap_or(self.node);
        let (calls, stirs) = (Finding::Calls { node }, Finding::Stirs { node });
        if let Op::Act { running, .. } = &mut draft.op {
            *running = self.op(Op::Tell(stirs), *running);
        }
        let instruction = self.output.graph.add(draft);
        let entry = match draft.op {
            Op::Act { .. } | Op::Abandon { .. } | Op::Ask { .. } | Op::Query { .. } => {
                self.op(Op::Tell(calls), instruction)
            }
            Op::Log { arguments, .. } => {
                let call = self.op(Op::Tell(calls), instruction);
                self.op(Op::Tell(Finding::Logs { arguments }), call)
            }
            _ => instruction,
        };
        match Effect::of(&draft.op, &self.output.calls).has(Effect::POLLS | Effect::WAKES) {
            true => self.op(Op::Tell(stirs), entry),
            false => entry,
        }
    }
}
