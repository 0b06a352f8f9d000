//! Answers the page's requests to change the program.

use bt_grammar::Arena;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Answer;
use super::identity::Identities;
use super::local::Local;
use super::project::{CONFLICT, Project};
use super::timeline::Timeline;
use crate::edit::{Edit, Syntax, palette};

const READ_ONLY: &str = "this can only be looked at";

#[derive(Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Verb {
    Form { item: usize },
    Edit { edit: Edit },
    Undo,
    Redo,
}

/// `is_stale` says that the page was showing other boxes than there are now.
pub fn answer(
    local: &mut Local,
    identities: &mut Identities,
    verb: Verb,
    is_stale: bool,
) -> Answer<Json> {
    match verb {
        Verb::Form { .. } => {
            return answer_without_files(local.timeline(), identities, verb, is_stale);
        }
        _ if local.refresh() || is_stale => return Err(CONFLICT.into()),
        Verb::Edit { edit } => {
            if project(local)?.compilation.bytecode().is_none() || local.trouble.is_some() {
                return Err("mend the errors in the text first".into());
            }
            let texts = with_syntax(local.timeline(), |syntax| edit.apply(syntax))?;
            project(local)?.save(&texts)?;
        }
        Verb::Undo => project(local)?.undo()?,
        Verb::Redo => project(local)?.redo()?,
    }
    local.take_in_text();
    Ok(Json::Null)
}

/// For the program of a game or a recording.
pub fn answer_without_files(
    timeline: Option<&Timeline>,
    _identities: &mut Identities,
    verb: Verb,
    is_stale: bool,
) -> Answer<Json> {
    match verb {
        Verb::Form { .. } if is_stale => Ok(Json::Null),
        Verb::Form { item } => Ok(json!(with_syntax(timeline, |syntax| syntax.form(item))?)),
        Verb::Edit { .. } | Verb::Undo | Verb::Redo => Err(READ_ONLY.into()),
    }
}

/// What the page can do to this version of the program. It is null if there is no source.
pub fn describe(local: &Local) -> Json {
    let Some([can_undo, can_redo]) = local.project.as_ref().map(Project::can_undo_and_redo) else {
        return Json::Null;
    };
    let palette = with_syntax(local.timeline(), |syntax| Ok(palette(syntax))).unwrap_or_default();
    json!({ "canUndo": can_undo, "canRedo": can_redo, "palette": palette })
}

fn project(local: &mut Local) -> Answer<&mut Project> {
    local.project.as_mut().ok_or_else(|| READ_ONLY.into())
}

fn with_syntax<T>(
    timeline: Option<&Timeline>,
    work: impl FnOnce(&Syntax<'_>) -> Answer<T>,
) -> Answer<T> {
    let timeline = timeline.ok_or("there is no program yet")?.shown();
    work(&Syntax::new(timeline.module(), &timeline.outline, &Arena::new()))
}
