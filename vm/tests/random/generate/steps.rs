//! Makes random calls, assignments, locals and logs.

use super::Generator;
use super::exprs::int;
use crate::declarations::{Leaf, Parameter, Role, TREE_PARAMETERS};
use crate::model::{Expr, Kind, Local, Step};
use crate::values::{Base, Type};

impl Generator {
    /// What a `service` or a `finally` can do.
    pub(super) fn step(&mut self) -> Step {
        let name = match self.rng.u32(..30) {
            0..8 => "act",
            8..12 => self.pick(&["take", "take", "change", "steer"]),
            12..17 => self.pick(&["aim", "swap", "track", "stir"]),
            17 => self.pick(&["juggle", "juggle", "haul"]),
            18..22 => self.pick(&["probe", "probe", "look", "scan"]),
            _ => return self.once(Self::assignment),
        };
        let leaf = Leaf::named(name).unwrap();
        let mut arguments = match leaf.role {
            Role::Action => self.arguments(&leaf.parameters[1..]),
            _ => self.once(|generator| generator.arguments(&leaf.parameters[1..])),
        };
        arguments.insert(0, int(self.new_id()));
        Step::Call { name: name.into(), arguments }
    }

    pub(super) fn call_of_later_tree(&mut self) -> Step {
        self.may_read_clock = false;
        let mut arguments = self.arguments(TREE_PARAMETERS);
        // A tree's `bool` parameter is the only way for `none` to become a truth value.
        if self.chance(25) {
            arguments[1] = Expr::Name(self.variable(Base::Bool.optional()));
        }
        self.may_read_clock = true;
        let name = format!("tree_{}", self.rng.usize(self.tree + 1..self.trees));
        Step::Call { name, arguments }
    }

    pub(super) fn call_of_slot(&mut self) -> Step {
        let arguments = self.arguments(Leaf::named("job").unwrap().parameters);
        Step::Call { name: "job".into(), arguments }
    }

    fn arguments(&mut self, parameters: &[Parameter]) -> Vec<Expr> {
        let types: Vec<Type> = parameters.iter().map(|parameter| parameter.ty).collect();
        // Calls whose arguments are all constants, or all at hand, have quicker ways to the host.
        let mut arguments = match self.rng.u32(..10) {
            0 | 1 => types.iter().map(|ty| self.constant(ty.base)).collect(),
            2..5 => self.operands(&types, 0),
            5..9 => self.operands(&types, 1),
            _ => self.operands(&types, if types.len() < 5 { 2 } else { 1 }),
        };

        let refs = || parameters.iter().enumerate().filter(|(_, parameter)| parameter.is_ref);
        for (index, parameter) in refs() {
            arguments[index] = Expr::Ref(self.variable(parameter.ty));
        }
        // Passes a `ref`'s variable a second time, by value or by `ref`.
        for (index, parameter) in refs() {
            let Expr::Ref(name) = arguments[index].clone() else { unreachable!() };
            for (other, argument) in parameters.iter().zip(&mut arguments) {
                if other.ty.base != parameter.ty.base || self.chance(65) {
                    continue;
                } else if !other.is_ref {
                    *argument = Expr::Name(name.clone());
                } else if other.ty == parameter.ty {
                    *argument = Expr::Ref(name.clone());
                }
            }
        }
        arguments
    }

    fn assignment(&mut self) -> Step {
        let ty = self.any_type();
        let (name, depth) = (self.variable(ty), self.rng.u32(1..3));
        let operators: &[&str] = match ty.base {
            Base::Int | Base::Float | Base::Duration | Base::Vec3 => &["+", "-", "*", "/"],
            _ => &[],
        };
        if operators.is_empty() || self.chance(70) {
            return Step::Assign(name, self.value(ty, depth));
        }
        let operator = self.pick(operators);
        let operand = match (ty.base, operator) {
            (Base::Duration | Base::Vec3, "*" | "/") => self.expr(Base::Float, 1),
            _ => self.expr(ty.base, 1),
        };
        Step::Assign(name.clone(), Expr::Apply(operator, vec![Expr::Name(name), operand]))
    }

    /// Declares a local, which what is made from now on can name.
    pub(super) fn local(&mut self) -> Local {
        let ty = self.any_type();
        self.local_of(ty)
    }

    pub(super) fn local_of(&mut self, ty: Type) -> Local {
        let name = format!("l{}", self.new_id());
        let value = self.chance(90).then(|| self.once(|generator| generator.value(ty, 1)));
        // The value of a `float` may be an `int`, which would give the local the wrong type.
        let can_infer = value.is_some() && !ty.is_optional && ty.base != Base::Float;
        self.locals.push((name.clone(), ty));
        Local { name, ty, shows_type: !can_infer || self.chance(25), value }
    }

    pub(super) fn log(&mut self) -> Kind {
        let (count, depth) = match self.chance(3) {
            true => (self.pick(&[5, 9, 17, 32]), 0),
            false => (self.rng.usize(1..5), self.rng.u32(1..4)),
        };
        let types: Vec<Type> = (0..count).map(|_| self.base().plain()).collect();
        Kind::Log(self.once(|generator| generator.operands(&types, depth)))
    }

    fn any_type(&mut self) -> Type {
        let base = if self.chance(30) { Base::Int } else { self.base() };
        Type { base, is_optional: self.chance(30) }
    }
}
