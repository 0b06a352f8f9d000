//! Plays the steps of a scenario that is being saved, and has each expect what happened in it.
//!
//! A scenario tests variables only at the end of a step. So a step of several ticks is cut in two
//! before a variable changes for a second time, and every value that a tick leaves is expected.

use std::collections::{HashMap, HashSet};

use bt_vm::internal::Role;
use bt_vm::{AgentRef, Value as Data};
use toml_edit::{Array, ArrayOfTables, InlineTable, Item, Table, Value, value};

use super::{Answer, is_none_a_string};
use crate::scenario::{
    AgentName, Happening, Path, Player, Scenario, Script, Verb, calls_and_logs, toml,
};

/// A step is also cut when its `called` is this long, since testing a step takes time by the
/// square of that length.
const MOST_CALLED: usize = 40;
/// A list that is wider than this gets a line for each item.
const WIDEST: usize = 80;

/// The steps with their expectations. `tables` are those that the scenario's steps were read from.
pub fn steps(scenario: &Scenario, tables: &ArrayOfTables) -> Answer<ArrayOfTables> {
    let (mut player, is_none_a_string) = (Player::new(scenario), is_none_a_string(scenario));
    let mut values = HashMap::new();
    let mut observe =
        |player: &mut Player, ticks| Stretch::observe(player, ticks, is_none_a_string, &mut values);

    let mut stretches = Vec::new();
    for (step, table) in scenario.steps.iter().zip(tables) {
        player.begin(step).map_err(|failure| failure.to_string())?;
        let (mut deeds, mut stretch) = (table.clone(), observe(&mut player, 0));
        for _ in 0..step.ticks {
            player.tick(step.dt.unwrap_or(scenario.dt));
            let tick = observe(&mut player, 1);
            if stretch.can_take(&tick) {
                stretch.take(tick);
            } else {
                stretches.push((deeds.clone(), std::mem::replace(&mut stretch, tick)));
                deeds.retain(|key, _| key == "dt");
            }
        }
        stretches.push((deeds, stretch));
    }

    let last = stretches.len().saturating_sub(1);
    let steps = stretches.into_iter().enumerate().map(|(index, (deeds, stretch))| {
        let mut table: Table = deeds.into_iter().filter(|(key, _)| key != "ticks").collect();
        if stretch.ticks != 1 {
            table["ticks"] = value(stretch.ticks);
        }
        table["expect"] = Item::Table(stretch.expectations(scenario, index == last));
        table
    });
    Ok(steps.collect())
}

/// What happened in some ticks, which are to be one step.
struct Stretch {
    ticks: i64,
    status: Option<Value>,
    calls: Vec<String>,
    /// The calls that have arguments, with those.
    called: Vec<String>,
    logs: Vec<(AgentName, String)>,
    /// All of them, as they are at the end.
    variables: Vec<(String, Value)>,
    /// The variables that are new, or that the host set before the ticks.
    changed_before: HashSet<String>,
    changed_by_ticks: HashSet<String>,
}

impl Stretch {
    /// What has happened since the last call, which left the text of each variable in `values`.
    fn observe(
        player: &mut Player,
        ticks: i64,
        is_none_a_string: bool,
        values: &mut HashMap<String, String>,
    ) -> Self {
        let happenings = player.take_happenings();
        // A halt has no arguments of its own: it repeats those of the call before it.
        let called = happenings.iter().filter_map(|(_, happening)| match happening {
            Happening::Call { verb, call, .. } if *verb != Verb::Halt => {
                (!call.arguments.is_empty()).then(|| format!("{} {call}", verb.word()))
            }
            _ => None,
        });
        let called = called.collect();
        let (calls, logs) = calls_and_logs(happenings);

        let variables: Vec<_> = variables(player)
            .into_iter()
            .map(|(path, value)| (path.to_string(), toml(&value, is_none_a_string)))
            .collect();
        let texts = variables.iter().map(|(name, value)| (name.clone(), value.to_string()));
        let before = std::mem::replace(values, texts.collect());
        let changed = values.keys().filter(|name| before.get(*name) != values.get(*name));
        let (changed_before, changed_by_ticks) = match ticks {
            0 => (changed.cloned().collect(), HashSet::new()),
            _ => (HashSet::new(), changed.cloned().collect()),
        };
        let status = status(player);
        Self { ticks, status, calls, called, logs, variables, changed_before, changed_by_ticks }
    }

    fn can_take(&self, next: &Self) -> bool {
        self.ticks == 0
            || self.called.len() < MOST_CALLED
                && self.changed_by_ticks.is_disjoint(&next.changed_by_ticks)
    }

    fn take(&mut self, next: Self) {
        self.ticks += next.ticks;
        (self.status, self.variables) = (next.status, next.variables);
        self.calls.extend(next.calls);
        self.called.extend(next.called);
        self.logs.extend(next.logs);
        self.changed_by_ticks.extend(next.changed_by_ticks);
    }

    /// A step expects the variables that changed in it, and the last step expects them all.
    fn expectations(self, scenario: &Scenario, is_last: bool) -> Table {
        let mut expect = Table::new();
        expect.set_dotted(true);
        self.status.into_iter().for_each(|status| expect["status"] = value(status));
        expect["calls"] = list(&self.calls);
        if !self.called.is_empty() {
            expect["called"] = list(&self.called);
        }

        let vars = self.variables.into_iter().filter(|(name, _)| {
            is_last || self.changed_before.contains(name) || self.changed_by_ticks.contains(name)
        });
        let mut vars: InlineTable = vars.collect();
        if !vars.is_empty() {
            vars.set_dotted(vars.to_string().len() > WIDEST);
            expect["vars"] = value(vars);
        }

        let lines_of = |agent: &AgentName| {
            list(self.logs.iter().filter(|(by, _)| by == agent).map(|(_, line)| line))
        };
        if scenario.members.len() == 1 || self.logs.is_empty() {
            expect["logs"] = lines_of(&scenario.members[0].name);
        } else {
            let names = scenario.members.iter().map(|member| &member.name);
            let mut logs: Table = names.filter_map(|it| Some((it.get()?, lines_of(it)))).collect();
            logs.set_dotted(true);
            expect["logs"] = Item::Table(logs);
        }
        expect
    }
}

fn list<'a>(items: impl IntoIterator<Item = &'a String>) -> Item {
    let mut list: Array = items.into_iter().collect();
    if list.to_string().len() > WIDEST {
        list.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n    "));
        list.set_trailing_comma(true);
        list.set_trailing("\n");
    }
    value(list)
}

/// The status of the one agent, or a table with that of each. There is none before the first tick.
fn status(player: &Player) -> Option<Value> {
    let mut table = InlineTable::new();
    for actor in &player.actors {
        let status = Value::from(actor.status?.to_string());
        let Some(name) = actor.name.get() else { return Some(status) };
        table.insert(name, status);
    }
    Some(table.into())
}

/// The variables of the agents, of those attached to them, and of the group.
fn variables(player: &Player) -> Vec<(Path, Data)> {
    // A bare name also stands for each agent's own variable of that name. If there is one, the
    // shared variable is named through an agent that declares it as shared.
    let (mut through_agents, mut bare): (Vec<_>, Vec<_>) = Default::default();
    for (name, value) in player.group.variables() {
        let mut modules = player.actors.iter().map(|it| it.agent.program().bytecode().module());
        match modules.any(|module| module.blackboard().any(|(_, own, _)| *own.name == *name)) {
            true => through_agents.push((name, value)),
            false => bare.push((Path::shared(name), value)),
        }
    }
    let mut found = Vec::new();
    for actor in &player.actors {
        collect(actor.agent.as_ref(), &Path::new(&actor.name, ""), &through_agents, &mut found);
    }
    found.extend(bare);
    found
}

/// Adds an agent's blackboard, those of `shared` that it declares, and the same for each agent in
/// its slots. `owner` leads to the agent.
fn collect(
    agent: AgentRef<'_, Script>,
    owner: &Path,
    shared: &[(&str, Data)],
    found: &mut Vec<(Path, Data)>,
) {
    let module = agent.program().bytecode().module();
    let declared =
        shared.iter().filter(|(name, _)| module.shared().any(|(_, it, _)| *it.name == **name));
    for (name, value) in agent.variables().chain(declared.cloned()) {
        found.push((Path { name: name.into(), ..owner.clone() }, value));
    }
    for slot in module.leaves.iter().filter(|leaf| leaf.role == Role::Slot) {
        if let Ok(Some(attached)) = agent.attached(&slot.name) {
            let mut owner = owner.clone();
            owner.slots.push(slot.name.to_string());
            collect(attached, &owner, shared, found);
        }
    }
}
