//! Writes what has been played as a scenario that passes.

mod expectations;

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value, value};
use unicode_normalization::UnicodeNormalization;

use super::Answer;
use crate::scenario::{Member, Raise, Reply, Scenario, ScenarioFile, Settings, Step, toml};

/// The file goes beside the program, and never replaces another.
pub fn save(source: &Path, name: &str, played: &Scenario) -> Answer<String> {
    let path = source.with_file_name(file_name(name)?);
    let mut document = document(source, played);

    // The program may have been edited on the way, so the steps are played again to the one it is now.
    let main = (&*played.members[0].source, played.members[0].program.bytecode());
    let scenario = ScenarioFile::parse(&path, document.to_string().into())
        .and_then(|file| file.resolve(Some(main), Settings::default()))
        .map_err(|failure| format!("what was played no longer fits the program: {failure}"))?;
    let tables = document["step"].as_array_of_tables().filter(|tables| !tables.is_empty());
    let tables = tables.ok_or("there has been no tick to save")?;
    document["step"] = Item::ArrayOfTables(expectations::steps(&scenario, tables)?);

    let written = File::create_new(&path)
        .and_then(|mut file| file.write_all(document.to_string().as_bytes()));
    written.map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => format!("`{}` exists; choose another name", path.display()),
        _ => format!("cannot write `{}`: {error}", path.display()),
    })?;
    Ok(path.display().to_string())
}

/// All that a path gives a meaning to is in ASCII, so the marks, joiners and punctuation of other
/// scripts are let through.
fn file_name(name: &str) -> Answer<String> {
    let name: String = name.trim().trim_end_matches(".toml").nfc().collect();
    let is_refused = |letter: &char| match letter {
        // These break a line or turn its direction, and a name would not read as what it is.
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        '_' | '-' | ' ' => false,
        _ => letter.is_control() || letter.is_ascii_punctuation(),
    };
    match name.chars().find(is_refused) {
        Some(letter) => Err(format!(
            "a scenario's name has only letters, digits, spaces, `_` and `-`, and not {letter:?}"
        )),
        None if name.is_empty() => Err("a scenario needs a name".into()),
        None => Ok(format!("{name}.toml")),
    }
}

/// Whether `"none"` could be read as a string of one of the programs.
fn is_none_a_string(scenario: &Scenario) -> bool {
    let slots = scenario.steps.iter().flat_map(|step| &step.slots);
    let attached = slots.filter_map(|(_, attached)| Some(&attached.as_ref()?.program));
    let mut programs = scenario.members.iter().map(|member| &member.program).chain(attached);
    programs.any(|program| program.literal("none").is_ok())
}

/// The settings, and the steps without their expectations.
fn document(source: &Path, played: &Scenario) -> DocumentMut {
    let mut document = DocumentMut::new();
    let folder = source.parent().unwrap_or(Path::new(""));
    if let [Member { name, tree, .. }] = &played.members[..]
        && name.get().is_none()
    {
        document["source"] = value(&*source.file_name().unwrap_or_default().to_string_lossy());
        tree.iter().for_each(|tree| document["tree"] = value(tree));
    }
    document["dt"] = value(played.dt.to_string());
    document["seed"] = value(played.seed as i64);
    let agents: ArrayOfTables = played.members.iter().filter_map(|it| agent(it, folder)).collect();
    if !agents.is_empty() {
        document["agent"] = Item::ArrayOfTables(agents);
    }

    // What was done between two ticks makes one step, unless its order could matter.
    let (mut tables, mut table) = (ArrayOfTables::new(), Table::new());
    let is_none_a_string = is_none_a_string(played);
    for step in &played.steps {
        let stands_alone = !step.halts.is_empty()
            || !step.slots.is_empty()
            || step.writes.as_ref().is_some_and(Vec::is_empty);
        if stands_alone && !table.is_empty() {
            table["ticks"] = value(0);
            tables.push(std::mem::take(&mut table));
        }
        add(&mut table, step, folder, is_none_a_string);
        if stands_alone || step.ticks > 0 {
            step.dt.into_iter().for_each(|dt| table["dt"] = value(dt.to_string()));
            table["ticks"] = value(step.ticks as i64);
            tables.push(std::mem::take(&mut table));
        }
    }
    document["step"] = Item::ArrayOfTables(tables);
    document
}

/// The `[[agent]]` of one that has a name.
fn agent(member: &Member, folder: &Path) -> Option<Table> {
    let mut table = Table::new();
    table["name"] = value(member.name.get()?);
    table["source"] = value(relative(&member.source, folder));
    member.tree.iter().for_each(|tree| table["tree"] = value(tree));
    table["seed"] = value(member.seed as i64);
    Some(table)
}

fn relative(path: &Path, folder: &Path) -> String {
    let real =
        |path: &Path| Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.into());
    let relative = pathdiff::diff_paths(real(path), real(folder));
    relative.as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

fn add(table: &mut Table, step: &Step, folder: &Path, is_none_a_string: bool) {
    let toml = |value: &bt_vm::Value| toml(value, is_none_a_string);
    fn put(table: &mut Table, key: &str, name: String, new: impl Into<Value>) {
        let inner = table.entry(key).or_insert(value(InlineTable::new())).as_inline_table_mut();
        inner.map(|inner| inner.insert(name, new.into()));
    }
    fn push(table: &mut Table, key: &str, new: impl Into<Value>) {
        let new = new.into();
        table
            .entry(key)
            .or_insert(value(Array::new()))
            .as_array_mut()
            .into_iter()
            .for_each(|list| list.push(new.clone()));
    }

    for (pattern, reply) in &step.answers {
        let answer: Value = match reply {
            Reply::Action(statuses) if statuses.len() == 1 => statuses[0].to_string().into(),
            Reply::Action(statuses) => statuses.iter().map(ToString::to_string).collect(),
            Reply::Condition(answer) => (*answer).into(),
            Reply::Query(answer) => toml(answer),
        };
        // The answer given last wins, so one that is given again must move to the end.
        let (key, given) = (pattern.to_string(), table.get_mut("answer"));
        given.and_then(Item::as_inline_table_mut).map(|given| given.remove(&key));
        put(table, "answer", key, answer);
    }
    if let Some(writes) = &step.writes {
        table.entry("write").or_insert(value(InlineTable::new()));
        for (leaf, writes) in writes {
            put(
                table,
                "write",
                leaf.to_string(),
                writes.iter().map(|(name, value)| (name, toml(value))).collect::<InlineTable>(),
            );
        }
    }
    for agent in &step.halts {
        match agent.get() {
            Some(name) => put(table, "halt", name.into(), true),
            None => table["halt"] = value(true),
        }
    }
    for (slot, attached) in &step.slots {
        let Some(attached) = attached else {
            push(table, "detach", slot.to_string());
            continue;
        };
        let (tree, seed) = (attached.program.root().name().into(), (attached.seed as i64).into());
        let entries: [(&str, Value); 3] =
            [("source", relative(&attached.path, folder).into()), ("tree", tree), ("seed", seed)];
        put(table, "attach", slot.to_string(), InlineTable::from_iter(entries));
    }
    step.sets.iter().for_each(|(name, value)| put(table, "set", name.to_string(), toml(value)));
    for Raise { event, data } in &step.raises {
        let data: InlineTable = data.iter().map(|(name, value)| (name, toml(value))).collect();
        match data.is_empty() {
            true => push(table, "raise", event.to_string()),
            false => push(table, "raise", InlineTable::from_iter([(event.to_string(), data)])),
        }
    }
}
