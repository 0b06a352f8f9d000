//! Verifies the nesting of nodes, their operands, and the scopes of locals.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use super::exprs::{self, Summary};
use super::{Verdict, ensure, find};
use crate::bytecode::{ExprId, Home, Kind, Module, NodeId, NodeOp, Role, Step, VariableId};
use crate::limits::{Limit, Limits};

pub(super) fn verify(module: &Module, summaries: &[Summary], limits: &Limits) -> Verdict {
    nesting(module, limits)?;

    let mut verifier =
        Verifier { module, summaries, limits, next_local: module.blackboard().count(), terms: 0 };
    for root in module.siblings(NodeId(0), NodeId::new(module.nodes.len())) {
        ensure(matches!(module[root].op, NodeOp::Tree(_)), "a root is not a tree")?;
        let mut called_slots = BTreeSet::new();
        for node in module.subtree(root) {
            verifier.node(node)?;
            if let NodeOp::Call(leaf) = module[node].op
                && module[leaf].role == Role::Slot
            {
                ensure(called_slots.insert(leaf), "a slot is called twice")?;
            }
        }
    }
    ensure(verifier.next_local == module.variables.len(), "a local is never declared")?;
    starts(module, summaries)
}

/// Each node must end after itself and within its parent.
fn nesting(module: &Module, limits: &Limits) -> Verdict {
    let mut open_until: Vec<usize> = Vec::new();
    for (index, node) in module.nodes.iter().enumerate() {
        while open_until.pop_if(|end| *end == index).is_some() {}
        let parent_end = open_until.last().copied().unwrap_or(module.nodes.len());
        ensure((index + 1..=parent_end).contains(&node.end.index()), "nodes are not nested")?;
        open_until.push(node.end.index());
        limits.check(Limit::Depth, open_until.len() as u64)?;
    }
    Ok(())
}

/// A tree where an agent starts may lie inside another, but must not use that one's locals.
fn starts(module: &Module, summaries: &[Summary]) -> Verdict {
    let mut outermost = alloc::vec![NodeId(0); module.nodes.len()];
    for node in (0..module.nodes.len()).rev().map(NodeId::new) {
        let own = module
            .operands_of(node)
            .iter()
            .map(|operand| summaries[operand.index()].outermost_scope);
        let below = module.children(node).map(|child| outermost[child.index()]);
        outermost[node.index()] = own.chain(below).fold(node, NodeId::min);
    }
    for start in module.trees.iter().filter_map(|tree| tree.start) {
        let is_tree = matches!(find(&module.nodes, start.index())?.op, NodeOp::Tree(_));
        ensure(
            is_tree && outermost[start.index()] == start,
            "an agent cannot start at a tree's start",
        )?;
    }
    Ok(())
}

struct Verifier<'a> {
    module: &'a Module,
    summaries: &'a [Summary],
    limits: &'a Limits,
    /// Every variable before this one has been declared.
    next_local: usize,
    terms: u64,
}

impl Verifier<'_> {
    fn node(&mut self, id: NodeId) -> Verdict {
        let module = self.module;
        let op = module[id].op;
        let operands = super::operands(module, module[id].operands, module.exprs.len())?;
        for operand in operands {
            self.terms += u64::from(self.summaries[operand.index()].terms);
        }
        self.limits.check(Limit::ExpressionTerms, self.terms)?;

        if op == NodeOp::Scope {
            self.declare(id, operands)?;
        } else {
            operands.iter().try_for_each(|&operand| self.in_scope(id, operand))?;
        }
        let children = module.children(id).count();
        ensure(
            self.shape(op, operands)?.contains(&children),
            "a node has the wrong number of children",
        )?;
        for child in module.children(id) {
            ensure(may_hold(op, module[child].op), "a `score` or `weight` is out of place")?;
        }
        // Gates and scores are read ahead of time, and more or less often as the linker sees fit.
        let draws = operands.iter().any(|operand| self.summaries[operand.index()].draws_random);
        ensure(!(draws && (op.is_trigger() || op == NodeOp::Limit)), "a gate draws random numbers")
    }

    /// Checks the operands, and says how many children the node may have.
    fn shape(&self, op: NodeOp, operands: &[ExprId]) -> Verdict<RangeInclusive<usize>> {
        const NONE: RangeInclusive<usize> = 0..=0;
        const ONE: RangeInclusive<usize> = 1..=1;
        const MANY: RangeInclusive<usize> = 1..=usize::MAX;
        let module = self.module;
        let takes = |wanted: &[Kind]| exprs::kinds(module, operands, wanted);

        Ok(match op {
            NodeOp::Call(leaf) => {
                let leaf = find(&module.leaves, leaf.index())?;
                ensure(!matches!(leaf.role, Role::Query(_)), "a query is used as a node")?;
                exprs::arguments(module, leaf, operands).map(|()| NONE)?
            }
            NodeOp::Assign => self.step(Step::Assign, operands).map(|()| NONE)?,
            NodeOp::Check | NodeOp::WaitUntil => takes(&[Kind::Bool]).map(|()| NONE)?,
            NodeOp::Wait => takes(&[Kind::Duration]).map(|()| NONE)?,
            NodeOp::WaitFor(event) => {
                find(&module.events, event.index()).and(takes(&[])).map(|()| NONE)?
            }
            NodeOp::Success | NodeOp::Failure | NodeOp::Running => takes(&[]).map(|()| NONE)?,
            NodeOp::Log => {
                self.limits.check(Limit::Parameters, operands.len() as u64).map(|()| NONE)?
            }

            NodeOp::Sequence
            | NodeOp::Selector
            | NodeOp::ReactiveSequence
            | NodeOp::ReactiveSelector
            | NodeOp::RandomSequence
            | NodeOp::RandomSelector
            | NodeOp::PrioritySelector
            | NodeOp::Race
            | NodeOp::ReactiveParallel => takes(&[]).map(|()| MANY)?,
            NodeOp::UtilitySelector => {
                takes(&[Kind::Float])?;
                let is_number = module.constant(operands[0]).is_some_and(|value| !value.is_none());
                ensure(is_number, "a hysteresis is not constant").map(|()| MANY)?
            }
            NodeOp::Parallel(successes) => {
                ensure(successes > 0, "a parallel needs no success")?;
                takes(&[]).map(|()| successes as usize..=usize::MAX)?
            }
            NodeOp::If => takes(&[Kind::Bool]).map(|()| 1..=2)?,

            NodeOp::Tree(tree) => {
                find(&module.trees, tree.index()).and(takes(&[])).map(|()| ONE)?
            }
            NodeOp::Scope => ONE,
            NodeOp::Weight | NodeOp::Score => takes(&[Kind::Float]).map(|()| ONE)?,
            NodeOp::When(_) => takes(&[Kind::Bool]).map(|()| ONE)?,
            NodeOp::On(event) => {
                find(&module.events, event.index()).and(takes(&[])).map(|()| ONE)?
            }
            NodeOp::Invert | NodeOp::ForceSuccess | NodeOp::ForceFailure => {
                takes(&[]).map(|()| ONE)?
            }
            NodeOp::Repeat | NodeOp::Retry if operands.is_empty() => ONE,
            NodeOp::Repeat | NodeOp::Retry | NodeOp::Limit => takes(&[Kind::Int]).map(|()| ONE)?,
            NodeOp::Cooldown(..) if operands.len() == 2 => {
                exprs::writable(module, operands[1], Kind::Duration.plain())?;
                takes(&[Kind::Duration, Kind::Duration]).map(|()| ONE)?
            }
            NodeOp::Timeout | NodeOp::Cooldown(..) => takes(&[Kind::Duration]).map(|()| ONE)?,
            NodeOp::Service(step) => {
                exprs::kinds(module, &[*find(operands, 0)?], &[Kind::Duration])?;
                self.step(step, &operands[1..]).map(|()| ONE)?
            }
            NodeOp::Finally(step) => self.step(step, operands).map(|()| ONE)?,
        })
    }

    fn step(&self, step: Step, operands: &[ExprId]) -> Verdict {
        let module = self.module;
        match step {
            Step::Call(leaf) => {
                let leaf = find(&module.leaves, leaf.index())?;
                ensure(
                    matches!(leaf.role, Role::Action | Role::Condition),
                    "a step is not a call",
                )?;
                exprs::arguments(module, leaf, operands)
            }
            Step::Assign => {
                let target = *find(operands, 0)?;
                ensure(module.variable(target).is_some(), "an assignment has no variable")?;
                exprs::kinds(module, operands, &[module[target].kind; 2])
            }
        }
    }

    fn declare(&mut self, scope: NodeId, operands: &[ExprId]) -> Verdict {
        for declaration in operands.chunks(2) {
            self.step(Step::Assign, declaration)?;
            self.in_scope(scope, declaration[1])?;
            let local = VariableId::new(self.next_local);
            let is_next = self.module.variable(declaration[0]) == Some(local);
            ensure(
                is_next && self.module[local].home == Home::Scope(scope),
                "locals are out of order",
            )?;
            self.next_local += 1;
        }
        Ok(())
    }

    /// Every local that the operand names has been declared, and its scope has not ended.
    fn in_scope(&self, node: NodeId, operand: ExprId) -> Verdict {
        let summary = &self.summaries[operand.index()];
        let is_declared = summary.latest_local.is_none_or(|local| local.index() < self.next_local);
        ensure(is_declared && node < summary.valid_before, "a local is used outside its scope")
    }
}

fn may_hold(parent: NodeOp, child: NodeOp) -> bool {
    match parent {
        NodeOp::PrioritySelector | NodeOp::UtilitySelector => child == NodeOp::Score,
        NodeOp::RandomSequence | NodeOp::RandomSelector => child != NodeOp::Score,
        _ => !matches!(child, NodeOp::Score | NodeOp::Weight),
    }
}
