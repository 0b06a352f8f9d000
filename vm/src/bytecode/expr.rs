//! The instructions of the bytecode that compute values.

use super::wire::{stored_enum, stored_struct};
use super::{Kind, LeafId, Operands, Operator, VariableId};
use crate::value::{Duration, Plain, Raw, Vec3};

stored_struct! {
    /// One operation of an expression. Any expression may give `none`.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Expr {
        /// What it computes.
        pub op: ExprOp,
        /// What it gives.
        pub kind: Kind,
        /// Earlier expressions.
        pub operands: Operands,
    }
}

stored_enum! {
    /// What an expression computes. Its operands are in brackets.
    pub enum ExprOp {
        /// `[]`
        0 => Constant(value: Raw),
        /// `[]`
        1 => Variable(variable: VariableId),
        /// `[]` The agent's clock.
        2 => Now,
        /// `[operands…]`
        3 => Apply(operator: Operator),
        /// `[left, right]`, of one kind.
        4 => Compare(comparison: Comparison),
        /// `[left, right]` The right is not read unless the left is true.
        5 => And,
        /// `[left, right]` The right is not read unless the left is false.
        6 => Or,
        /// `[from, to]`, of the kind that it gives.
        7 => Random,
        /// `[arguments…]` A condition or a query.
        8 => Ask(leaf: LeafId),
    }
}

stored_enum! {
    /// How two values are compared.
    #[allow(missing_docs, reason = "`symbol` says it all")]
    pub enum Comparison {
        0 => Equal,
        1 => NotEqual,
        2 => Less,
        3 => LessOrEqual,
        4 => Greater,
        5 => GreaterOrEqual,
    }
}

impl Comparison {
    /// Its spelling in source.
    pub const fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
        }
    }

    /// Whether it needs an [ordered](Kind::is_ordered) kind.
    pub const fn is_ordering(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }

    /// The comparison that gives the same answer with the operands swapped.
    pub const fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Equal | Self::NotEqual => self,
        }
    }

    /// Compares two values of `kind`.
    #[inline]
    pub fn holds(self, kind: Kind, left: Raw, right: Raw) -> bool {
        match kind {
            _ if left.is_none() || right.is_none() => self.of_equality(left == right),
            Kind::Int => self.of_order::<i32>(left, right),
            Kind::Float => self.of_order::<f32>(left, right),
            Kind::Duration => self.of_order::<Duration>(left, right),
            Kind::Vec3 => self.of_equality(left.get::<Vec3>() == right.get::<Vec3>()),
            _ => self.of_equality(left == right),
        }
    }

    #[inline]
    fn of_equality(self, equal: bool) -> bool {
        self == if equal { Self::Equal } else { Self::NotEqual }
    }

    #[inline]
    fn of_order<T: Plain + PartialOrd>(self, left: Raw, right: Raw) -> bool {
        let (left, right) = (left.get::<T>(), right.get::<T>());
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
        }
    }
}
