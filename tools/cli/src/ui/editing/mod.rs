//! Answers the page's requests to change the program.
//!
//! An edit names its nodes by id, and says which version the user was looking at. It is made on the
//! text as it is now, unless someone else has changed those nodes since that version.

mod notices;

use std::collections::HashSet;

use bt_compiler::internal::{self, library};
use bt_grammar::Arena;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Answer;
use super::drawing::Drawing;
use super::identity::{Extent, Identities, fingerprint};
use super::local::Local;
use super::project::{CONFLICT, Project, Rewrite, Step};
use crate::edit::{Edit, Effect, Origins, Rename, Syntax, keep_formatted, palette};
use crate::lsp::disk::{self, NewText};
use crate::programs::key;

const READ_ONLY: &str = "this can only be looked at";
const GONE: &str = "that node is no longer in the program, so this edit was not saved";

#[derive(Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Verb {
    Form {
        item: usize,
    },
    /// The text of the node with an id.
    Copy {
        item: String,
    },
    /// `edit` is an [`Edit`] with ids for its `item` and `at`. `since` is the stamp of a version.
    /// Indices serve for ids in a request that is about the current revision.
    Edit {
        edit: Json,
        #[serde(default)]
        since: String,
        #[serde(flatten)]
        sender: Sender,
    },
    Undo(Sender),
    Redo(Sender),
}

#[derive(Deserialize)]
pub struct Sender {
    /// Tells one open page from another. A page's own edits are never in each other's way.
    #[serde(default)]
    page: String,
    /// The consequences that the user has agreed to.
    #[serde(default)]
    confirmed: Vec<String>,
}

/// `is_stale` says that the page was showing other boxes than there are now.
///
/// A change is answered with `confirm`, if it waits for the user to agree to those consequences.
/// Otherwise the answer may have a box to `select` and a `note`.
pub fn answer(
    local: &mut Local,
    identities: &mut Identities,
    verb: Verb,
    is_stale: bool,
) -> Answer<Json> {
    match verb {
        Verb::Form { .. } if is_stale => Ok(Json::Null),
        Verb::Form { item } => Ok(json!(with_syntax(local, |syntax| syntax.form(item))?)),
        Verb::Copy { item } => {
            let ids = ids(drawing(local)?, identities);
            let item = ids.iter().position(|id| *id == item).ok_or(GONE)?;
            with_syntax(local, |syntax| syntax.copy(item)).map(Json::from)
        }
        Verb::Edit { edit, since, sender } => {
            let is_stale = local.refresh() || is_stale;
            if is_stale && ["item", "at"].iter().any(|&key| edit[key].is_number()) {
                return Err(CONFLICT.into());
            }
            make_edit(local, identities, edit, &since, &sender)
        }
        Verb::Undo(_) | Verb::Redo(_) if local.refresh() => Err(CONFLICT.into()),
        Verb::Undo(sender) => {
            retrace(local, identities, &sender, |it| [&mut it.undo, &mut it.redo], "undo")
        }
        Verb::Redo(sender) => {
            retrace(local, identities, &sender, |it| [&mut it.redo, &mut it.undo], "redo")
        }
    }
}

/// For the program of a game, of a recording, or of an agent in a slot.
pub fn answer_without_files(drawing: Option<&Drawing>, verb: Verb, is_stale: bool) -> Answer<Json> {
    match (verb, drawing) {
        (Verb::Form { item }, Some(drawing)) if !is_stale => {
            let arena = Arena::new();
            Ok(json!(Syntax::new(drawing.module(), &drawing.outline, &[], &arena).form(item)?))
        }
        (Verb::Form { .. }, _) => Ok(Json::Null),
        _ => Err(READ_ONLY.into()),
    }
}

/// What the page can do to this version of the program. It is null if there is no source.
pub fn describe(local: &Local) -> Json {
    let Some(project) = &local.project else { return Json::Null };
    let (palette, declarations, types) =
        with_syntax(local, |syntax| Ok((palette(syntax), syntax.declared(), syntax.types())))
            .unwrap_or_default();
    let program = local.timeline().map(|timeline| &timeline.own.program);
    let trees = program.iter().flat_map(|program| &program.bytecode().module().trees);
    let files = program.iter().flat_map(|it| it.bytecode().module().files.iter().enumerate());
    let own_files = files.filter(|(_, file)| *file.path != *library::PATH);
    let own_files = own_files.map(|(index, file)| json!({ "index": index, "path": *file.path }));
    json!({
        "stamp": program.map(|program| fingerprint(program).to_string()).unwrap_or_default(),
        "canUndo": !project.undo.is_empty(),
        "canRedo": !project.redo.is_empty(),
        "palette": palette,
        "declarations": declarations,
        "types": types,
        "files": Json::from_iter(own_files),
        "trees": Json::from_iter(trees.filter(|it| it.start.is_some()).map(|it| &*it.name)),
        "tree": program.map(|program| program.root().name()),
    })
}

fn make_edit(
    local: &mut Local,
    identities: &mut Identities,
    edit: Json,
    since: &str,
    sender: &Sender,
) -> Answer<Json> {
    if project(local)?.compilation.bytecode().is_none() || local.trouble.is_some() {
        return Err("mend the errors in the text first".into());
    }
    let before = drawing(local)?;
    let (version, old_ids) = (identities.version(&before.program), ids(before, identities));
    let tree = before.program.root().name().to_owned();
    let edit = resolve(edit, |id, extent| {
        let index = old_ids.iter().position(|own| own == id).ok_or(GONE)?;
        let since = since.parse().unwrap_or_default();
        if identities.has_changed(&version, id, extent, since, &sender.page) {
            let label = &before.outline.items[index].label;
            return Err(format!("`{label}` has changed on disk, so this edit was not saved"));
        }
        Ok(index)
    })?;
    let (texts, origins) = with_syntax(local, |syntax| new_texts(project(local)?, syntax, &edit))?;

    let mut note = None;
    if texts.is_empty() {
        // Identical siblings may have changed places.
        local.revision += 1;
    } else {
        let rewrites = texts.iter().map(Rewrite::new).collect::<Answer<_>>()?;
        let back;
        (back, note) = match save(local, rewrites, sender)? {
            Saving::Done { back, note } => (back, note),
            Saving::Waiting(question) => return Ok(question),
        };
        let project = project_mut(local)?;
        project.undo.push(Step { rewrites: back, version: version.clone() });
        project.redo.clear();
    }
    if local.trouble.is_some() {
        return Ok(json!({ "note": note }));
    }
    let after = drawing(local)?;
    // With the tree that was shown deleted, another is shown, which has ids of its own.
    if !matches!(edit, Edit::Undeclare { .. }) || after.program.root().name() == tree {
        identities.follow_edit(&version, &after.program, &origins, &sender.page);
    }
    let new_ids = ids(after, identities);
    let known = HashSet::<&String>::from_iter(&old_ids);
    let placed = match edit {
        Edit::Move { item, .. } => new_ids.iter().position(|id| *id == old_ids[item]),
        Edit::Undeclare { .. } => None,
        _ => new_ids.iter().position(|id| !known.contains(id)),
    };
    let compilation = &project(local)?.compilation;
    let note = placed.and_then(|item| notices::never_runs(compilation, after, item)).or(note);
    Ok(json!({ "select": placed.map(|item| &new_ids[item]), "note": note }))
}

/// Reads an edit, with the index that `find` gives in place of each id.
fn resolve(mut edit: Json, find: impl Fn(&str, Extent) -> Answer<usize>) -> Answer<Edit> {
    // Any other edit keeps what is below its node, whatever that is now.
    let extent = if edit["what"] == "delete" { Extent::Subtree } else { Extent::Head };
    for key in ["item", "at"] {
        if let Some(id) = edit.get(key).and_then(Json::as_str) {
            edit[key] = find(id, extent)?.into();
        }
    }
    serde_json::from_value(edit).map_err(|error| format!("that is not an edit: {error}"))
}

/// The files that an edit changes, and where the program's nodes were before.
fn new_texts(
    project: &Project,
    syntax: &Syntax<'_>,
    edit: &Edit,
) -> Answer<(Vec<NewText>, Origins)> {
    let Rename { file, offset, name } = match edit.apply(syntax)? {
        Effect::Texts(texts, origins) => return Ok((project.new_texts(texts), origins)),
        Effect::Rename(rename) => rename,
    };
    let sources = Vec::from_iter(internal::sources(&project.compilation));
    if library::imported(&project.compilation).is_some_and(|(it, _)| it.index() == file) {
        return Err("the standard library cannot be changed".into());
    }
    let mut texts = disk::rename(project.folders(), sources[file], offset, &name)?;
    texts.iter_mut().for_each(|text| text.new = keep_formatted(&text.old, &text.new));
    texts.retain(|text| *text.old != text.new);
    let own = sources.iter().map(|&(path, old)| {
        let changed = texts.iter().find(|text| text.path == key(path));
        changed.map_or_else(|| old.to_string(), |text| text.new.clone())
    });
    let origins = Rename::origins(syntax, &Vec::from_iter(own));
    Ok((texts, origins))
}

/// Undoes or redoes: takes a step from the first of `stacks`, and puts its reverse on the second.
fn retrace(
    local: &mut Local,
    identities: &mut Identities,
    sender: &Sender,
    stacks: fn(&mut Project) -> [&mut Vec<Step>; 2],
    verb: &str,
) -> Answer<Json> {
    let step = stacks(project_mut(local)?)[0].last().cloned();
    let step = step.ok_or_else(|| format!("there is nothing to {verb}"))?;
    let version = identities.version(&drawing(local)?.program);
    let rewrites = match save(local, step.rewrites, sender)? {
        Saving::Done { back, .. } => back,
        Saving::Waiting(question) => return Ok(question),
    };
    let [from, to] = stacks(project_mut(local)?);
    from.pop();
    to.push(Step { rewrites, version });
    identities.restore(&step.version, Some(&sender.page));
    Ok(json!({}))
}

enum Saving {
    Done {
        back: Vec<Rewrite>,
        note: Option<String>,
    },
    /// With the answer that asks the user.
    Waiting(Json),
}

/// Saves files and moves the agents to them, unless the user has yet to agree to what else that does.
fn save(local: &mut Local, rewrites: Vec<Rewrite>, sender: &Sender) -> Answer<Saving> {
    let trial = project(local)?.try_out(rewrites)?;
    let (consequences, too_large) = notices::consequences(local, project(local)?, &trial);
    if consequences.iter().any(|consequence| !sender.confirmed.contains(consequence)) {
        return Ok(Saving::Waiting(json!({ "confirm": consequences })));
    }
    let project = project_mut(local)?;
    let mut note = notices::new_warning(&project.compilation, &trial.compilation);
    let back = project.save(trial)?;
    if let Some(folder) = too_large.filter(|_| !project.knows_of_gap) {
        project.knows_of_gap = true;
        let folder = folder.display();
        note = Some(format!("saved, but `{folder}` is too large to check every program in it"));
    }
    local.take_in_text();
    Ok(Saving::Done { back, note })
}

fn ids(drawing: &Drawing, identities: &mut Identities) -> Vec<String> {
    identities.of(&drawing.program, &drawing.outline)
}

fn drawing(local: &Local) -> Answer<&Drawing> {
    local.timeline().map(|timeline| &timeline.own).ok_or_else(|| "there is no program yet".into())
}

fn project(local: &Local) -> Answer<&Project> {
    local.project.as_ref().ok_or_else(|| READ_ONLY.into())
}

fn project_mut(local: &mut Local) -> Answer<&mut Project> {
    local.project.as_mut().ok_or_else(|| READ_ONLY.into())
}

fn with_syntax<T>(local: &Local, work: impl FnOnce(&Syntax<'_>) -> Answer<T>) -> Answer<T> {
    let drawing = drawing(local)?;
    // The symbols are those of the latest text, which is not the one shown while it has errors.
    let compilation = local.project.as_ref().map(|project| &project.compilation);
    let shown = compilation.filter(|it| it.bytecode().is_some() && local.trouble.is_none());
    let symbols = shown.map_or(&[][..], internal::symbols);
    work(&Syntax::new(drawing.module(), &drawing.outline, symbols, &Arena::new()))
}
