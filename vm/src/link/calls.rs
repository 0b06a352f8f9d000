//! Resolves expressions and the arguments of calls to places in an agent's bytes.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::layout::{Layout, Purpose};
use super::op::{Callee, SiteId};
use crate::block::Place;
use crate::bytecode::{
    Comparison, ExprId, ExprOp, Kind, LeafId, Module, NodeId, Operator, Role, Type,
};
use crate::value::Raw;

/// An expression, ready to evaluate. It has the same id as in the bytecode.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Term {
    Constant(Raw),
    Load(Place),
    Now,
    Unary(Operator, ExprId),
    Binary(Operator, [ExprId; 2]),
    Ternary(Operator, [ExprId; 3]),
    Compare(Comparison, Kind, [ExprId; 2]),
    /// `||` if the flag is true, else `&&`: the value of the left that decides the whole.
    ShortCircuit(bool, [ExprId; 2]),
    Random(Kind, [ExprId; 2]),
    Condition(SiteId),
    Query(SiteId),
}

/// A place where a leaf is called.
#[derive(Debug)]
pub(crate) struct Site {
    pub leaf: LeafId,
    /// What the host's binding calls the leaf; for a slot, which of the program's slots it is.
    pub number: u32,
    /// The root, for a call inside an expression.
    pub node: NodeId,
    /// The parameters, then the scratch variables.
    pub arguments: Box<[Argument]>,
    /// Where they begin among the constants, if they all are: they can be lent to the host as they are.
    pub constants: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Argument {
    pub source: Source,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    Expr(ExprId),
    /// Read when a `finally` was entered.
    Claimed(Place),
    /// A variable that the leaf may change.
    Ref(Place),
    /// Like `Ref`, and given this value at each start.
    Scratch(Place, Raw),
}

/// Collects the call sites of a program.
pub(super) struct Sites<'a> {
    pub module: &'a Module,
    pub layout: &'a Layout,
    /// Each leaf's number.
    pub numbers: &'a [u32],
    pub sites: Vec<Site>,
    pub constants: Vec<Raw>,
}

impl Sites<'_> {
    pub fn add(&mut self, node: NodeId, leaf: LeafId, operands: &[ExprId]) -> SiteId {
        let Self { module, layout, .. } = *self;
        let parameters = module[leaf].parameters.iter().zip(operands).enumerate();
        let parameters = parameters.map(|(index, (parameter, &operand))| {
            let source = match module.variable(operand).filter(|_| parameter.by_ref) {
                Some(variable) => Source::Ref(layout.variables[variable.index()]),
                None => layout
                    .find(node, Purpose::Claimed(index))
                    .map_or(Source::Expr(operand), Source::Claimed),
            };
            Argument { source, ty: parameter.ty }
        });
        let scratch = module[leaf].scratch.iter().enumerate().map(|(index, scratch)| Argument {
            source: Source::Scratch(layout.field(node, Purpose::Scratch(index)), scratch.initial),
            ty: scratch.ty,
        });
        let arguments: Box<[Argument]> = parameters.chain(scratch).collect();

        let constant = |argument: &Argument| match argument.source {
            Source::Expr(expr) => {
                module.constant(expr).filter(|&value| module.admits(argument.ty, value))
            }
            _ => None,
        };
        let values: Option<Vec<Raw>> = arguments.iter().map(constant).collect();
        let constants = values.as_ref().map(|_| self.constants.len() as u32);
        self.constants.extend(values.into_iter().flatten());
        self.sites.push(Site {
            leaf,
            number: self.numbers[leaf.index()],
            node,
            arguments,
            constants,
        });
        self.sites.len() as SiteId - 1
    }

    /// The quick form of a call, if it has one.
    pub fn callee(&self, site: SiteId) -> Option<Callee> {
        let Site { number, constants, .. } = self.sites[site as usize];
        Some(Callee { site, number, constants: constants? })
    }

    pub fn terms(&mut self, root: NodeId) -> Vec<Term> {
        let module = self.module;
        let terms = module.exprs.iter().map(|expr| match (expr.op, &module[expr.operands]) {
            (ExprOp::Constant(value), _) => Term::Constant(value),
            (ExprOp::Variable(variable), _) => Term::Load(self.layout.variables[variable.index()]),
            (ExprOp::Now, _) => Term::Now,
            (ExprOp::Apply(operator), &[a]) => Term::Unary(operator, a),
            (ExprOp::Apply(operator), &[a, b]) => Term::Binary(operator, [a, b]),
            (ExprOp::Apply(operator), all) => Term::Ternary(operator, [all[0], all[1], all[2]]),
            (ExprOp::Compare(comparison), both) => {
                Term::Compare(comparison, module[both[0]].kind, [both[0], both[1]])
            }
            (ExprOp::And | ExprOp::Or, both) => {
                Term::ShortCircuit(expr.op == ExprOp::Or, [both[0], both[1]])
            }
            (ExprOp::Random, both) => Term::Random(expr.kind, [both[0], both[1]]),
            (ExprOp::Ask(leaf), operands) => match module[leaf].role {
                Role::Condition => Term::Condition(self.add(root, leaf, operands)),
                _ => Term::Query(self.add(root, leaf, operands)),
            },
        });
        terms.collect()
    }
}
