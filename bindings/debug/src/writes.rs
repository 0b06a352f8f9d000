//! Finds each change of a variable within a tick, including those that a later one undoes.

use bt_vm::Value;
use bt_vm::internal::{NodeId, Sign, State, VariableId};

use crate::frame::Write;
use crate::tracer::literal;

/// Compares an agent's variables with what they were, after each node that may have changed them.
pub(crate) struct Writes {
    known: Vec<(VariableId, Value)>,
    /// The node that may have written since the last comparison.
    suspect: Option<NodeId>,
}

impl Writes {
    /// The shared variables are watched only if `state` has its group.
    pub fn new(state: State<'_>) -> Self {
        let shared = state.module().shared().filter(|_| state.group().is_some());
        let variables = state.module().blackboard().chain(shared);
        let known = variables.map(|(id, ..)| (id, state.variable(id))).collect();
        Self { known, suspect: None }
    }

    pub fn take_in(&mut self, sign: Sign<'_>, state: State<'_>, writes: &mut Vec<Write>) {
        let next = match sign {
            // One assignment can take several instructions, and its variable holds anything meanwhile.
            Sign::Answered(..) | Sign::Logs(_) => return,
            Sign::Stirs(node) | Sign::Calls(node) => Some(node),
            _ => None,
        };
        if self.suspect.is_some() && self.suspect != next {
            self.look(state, writes);
        }
        self.suspect = next;
    }

    /// Adds what has changed since the last look.
    pub fn look(&mut self, state: State<'_>, writes: &mut Vec<Write>) {
        let module = state.module();
        for (id, known) in &mut self.known {
            if module.is_shared(*id) && state.group().is_none() {
                continue;
            }
            let value = state.variable(*id);
            if !is_written_alike(&value, known) {
                let (variable, by) = (module[*id].name.to_string(), self.suspect.map(|by| by.0));
                writes.push(Write { variable, value: literal(&value), by });
                *known = value;
            }
        }
    }
}

/// `==` would tell NaN from itself, and not 0 from -0.
fn is_written_alike(a: &Value, b: &Value) -> bool {
    let alike = |a: f32, b: f32| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
    match (a, b) {
        (Value::Float(a), Value::Float(b)) => alike(*a, *b),
        (Value::Vec3(a), Value::Vec3(b)) => alike(a.x, b.x) && alike(a.y, b.y) && alike(a.z, b.z),
        _ => a == b,
    }
}
