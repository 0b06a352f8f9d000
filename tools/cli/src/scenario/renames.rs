//! Follows a renamed variable, leaf or event through what a scenario has played and has yet to play.

use std::collections::HashMap;

use bt_vm::internal::{Module, Role};

use super::{AgentName, Path, Player, Step};

/// The new name for each old one.
#[derive(Default)]
pub struct Renames(HashMap<String, String>);

impl Renames {
    /// A declaration counts as renamed if a new name stands in the place of one that is gone, in a
    /// list that is as long as it was.
    pub fn between(old: &Module, new: &Module) -> Self {
        let mut renames = HashMap::new();
        for (old, new) in declared(old).iter().zip(&declared(new)) {
            let lacks = |list: &[(&str, String)], name| list.iter().all(|(it, _)| *it != name);
            let pairs = old.iter().zip(new).filter(|((was, sort), (is, new_sort))| {
                old.len() == new.len() && sort == new_sort && lacks(new, *was) && lacks(old, *is)
            });
            renames.extend(pairs.map(|((was, _), (is, _))| (was.to_string(), is.to_string())));
        }
        Self(renames)
    }

    /// What a name has become.
    pub fn of<'a>(&'a self, name: &'a str) -> &'a str {
        self.0.get(name).map_or(name, String::as_str)
    }

    /// Renames what a step does to one agent, and to the group.
    pub fn apply_to_step(&self, agent: &AgentName, step: &mut Step) {
        for (pattern, _) in step.answers.iter_mut().filter(|(it, _)| it.agent() == agent) {
            self.0.get(pattern.name()).into_iter().for_each(|new| pattern.rename(new));
        }
        let writes = step.writes.iter_mut().flatten().map(|(path, _)| path);
        let slots = step.slots.iter_mut().map(|(path, _)| path);
        let sets = step.sets.iter_mut().map(|(path, _)| path);
        let raises = step.raises.iter_mut().map(|raise| &mut raise.event);
        for path in writes.chain(slots).chain(sets).chain(raises) {
            if path.is_shared || path.agent == *agent {
                let name = path.slots.first_mut().unwrap_or(&mut path.name);
                *name = self.of(name).into();
            }
        }
    }

    /// The step that, after a reload, gives the new names of an agent what its old ones have now.
    pub fn handover(&self, player: &Player, agent: &AgentName) -> Step {
        let (actor, mut step) = (player.actor(agent), Step::default());
        let (module, mut writes) = (actor.agent.program().bytecode().module(), Vec::new());
        for old in self.0.keys() {
            let is_shared = module.shared().any(|(_, variable, _)| *variable.name == **old);
            let path = Path { is_shared, ..Path::new(agent, old) };
            step.sets.extend(player.value(&path).map(|value| (path.clone(), value)));
            step.answers.extend(actor.stage.answers.of(old).iter().cloned());
            writes.extend(actor.stage.writes.get(old).map(|given| (path, given.clone())));
        }
        step.writes = Some(writes).filter(|writes| !writes.is_empty());
        self.apply_to_step(agent, &mut step);
        step
    }
}

/// The variables, leaves and events: the name of each, and what a rename leaves as it is.
fn declared(module: &Module) -> [Vec<(&str, String)>; 3] {
    let variables = module.top_level_variables();
    let sort = |role: Role| match role {
        Role::Query(result) => module.type_name(result).to_string(),
        _ => role.keyword().into(),
    };
    [
        variables.map(|it| (&*it.name, module.type_name(it.ty).to_string())).collect(),
        module.leaves.iter().map(|it| (&*it.name, sort(it.role))).collect(),
        module.events.iter().map(|name| (&**name, String::new())).collect(),
    ]
}
