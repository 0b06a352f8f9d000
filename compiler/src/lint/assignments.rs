//! Warns of assignments that interfere with a guard above them, or with one another.

use bt_vm::internal::{ExprId, ExprOp, NodeId, NodeOp, Step, VariableId};

use super::{Linter, PARALLEL_ASSIGNMENT, SELF_ABORT};

impl Linter<'_> {
    pub(super) fn assignments(&mut self) {
        let module = self.module;
        // For each variable, the nodes that assign it, in tree order.
        let mut assigners: Vec<Vec<NodeId>> = vec![Vec::new(); module.variables.len()];
        for node in self.nodes() {
            if let Some((Step::Assign, skip)) = module[node].op.step()
                && let Some(variable) = module.variable(module.operands_of(node)[skip])
            {
                assigners[variable.index()].push(node);
            }
        }

        for node in self
            .nodes()
            .filter(|&node| matches!(module[node].op, NodeOp::When(abort) if abort.halts_body()))
        {
            for variable in self.variables_in(module.operands_of(node)[0]) {
                let nodes = &assigners[variable.index()];
                // The step of a `finally` that is the whole body runs only once that has ended.
                let is_finally = matches!(module[node.body()].op, NodeOp::Finally(_));
                let last_harmless = if is_finally { node.body() } else { node };
                let first = nodes.get(nodes.partition_point(|&assigner| assigner <= last_harmless));
                if let Some(&assigner) = first.filter(|&&assigner| assigner < module[node].end) {
                    self.self_abort(node, assigner, variable);
                }
            }
        }
        // If two children of a node assign a variable, then two neighbours in tree order do.
        for (variable, nodes) in assigners.iter().enumerate() {
            for pair in nodes.windows(2) {
                let mut ancestors = std::iter::successors(Some(pair[1]), |&node| self.parent(node));
                let common =
                    ancestors.find(|&ancestor| ancestor <= pair[0]).map(|node| module[node].op);
                if common.is_some_and(NodeOp::is_parallel) {
                    self.parallel_assignment(pair[0], pair[1], VariableId::new(variable));
                }
            }
        }
    }

    fn variables_in(&self, expr: ExprId) -> Vec<VariableId> {
        let (mut variables, mut pending) = (Vec::new(), vec![expr]);
        while let Some(expr) = pending.pop() {
            match self.module[expr].op {
                ExprOp::Variable(variable) => variables.push(variable),
                _ => pending.extend(&self.module[self.module[expr].operands]),
            }
        }
        variables
    }

    fn self_abort(&mut self, guard: NodeId, assigner: NodeId, variable: VariableId) {
        let (name, assignment) = (&self.module[variable].name, self.span(assigner));
        let mode = if self.module[guard].op.is_trigger() { "lower" } else { "never" };
        let better = format!(
            "to let the body finish, write `when({}, abort: {mode})`",
            self.condition(guard)
        );
        self.warn(
            SELF_ABORT,
            self.span(guard),
            format!("the body of this `when` assigns `{name}`, and may halt itself"),
            |warning| {
                warning.related(assignment, "on the next tick, the `when` sees this").help(better)
            },
        );
    }

    fn parallel_assignment(&mut self, first: NodeId, second: NodeId, variable: VariableId) {
        let (name, first) = (&self.module[variable].name, self.span(first));
        let is_same_text = first == self.span(second);
        self.warn(PARALLEL_ASSIGNMENT, self.span(second), format!("two children of a parallel assign `{name}`"), |warning| {
            let warning = if is_same_text { warning.label("both call this") } else { warning.related(first, "the other assigns it here") };
            warning.help("the later one overwrites the earlier; give each a variable of its own, or use a `sequence`")
        });
    }
}
