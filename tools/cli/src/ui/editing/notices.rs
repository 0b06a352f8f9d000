//! What the user should know of an edit: before it is saved, what it does to other files, and
//! afterwards, the warnings that it has caused.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bt_compiler::{Compilation, Diagnostic, Location, internal};
use bt_grammar::Lines;

use crate::lsp::disk::{self, Breakage};
use crate::programs::key;
use crate::ui::drawing::Drawing;
use crate::ui::local::Local;
use crate::ui::project::{Project, Trial};

const UNREACHABLE: &str = "unreachable";

/// A sentence for each other file that an edit would break or change, and a folder that could not
/// be searched for more.
pub fn consequences(
    local: &Local,
    project: &Project,
    trial: &Trial,
) -> (Vec<String>, Option<PathBuf>) {
    let texts = (trial.rewrites.iter())
        .filter_map(|it| Some((it.path.clone(), bt_grammar::decode(&it.after).ok()?)));
    let Breakage { programs, too_large } =
        disk::breakage(project.folders(), &Vec::from_iter(texts));
    let broken = programs.iter().map(|(main, error)| {
        format!("`{}` would no longer compile: {error}.", shown(project, main))
    });
    let others = trial.rewrites.iter().filter(|rewrite| !project.has_file(&rewrite.path));
    let changed = others.map(|it| format!("`{}` would be changed too.", shown(project, &it.path)));
    let scenarios = trial.compilation.bytecode().map(|it| local.scenarios_broken_by(it));
    let scenarios = scenarios.into_iter().flatten().map(|path| {
        format!("The scenario `{}` would no longer fit the program.", shown(project, &path))
    });
    (broken.chain(changed).chain(scenarios).collect(), too_large)
}

/// From the folder of the program.
fn shown(project: &Project, path: &Path) -> String {
    let (path, folder) = (key(path), key(&project.main).with_file_name(""));
    pathdiff::diff_paths(&path, folder).unwrap_or(path).display().to_string()
}

/// The first warning that an edit adds. A declaration is made before it is used, so `unused` is left out.
pub fn new_warning(before: &Compilation, after: &Compilation) -> Option<String> {
    let mut counts = HashMap::<_, usize>::new();
    for old in before.diagnostics().iter() {
        *counts.entry(old.name()).or_default() += 1;
    }
    let has_grown = |name| {
        let count = after.diagnostics().iter().filter(|it| it.name() == name).count();
        count > counts.get(&name).copied().unwrap_or_default()
    };
    let about =
        |compilation, found: Diagnostic<'_>| (found.name(), excerpt(compilation, found.location()));
    let known = Vec::from_iter(before.diagnostics().iter().map(|found| about(before, found)));
    let mut all = after.diagnostics().iter().filter(|found| found.name() != Some("unused"));
    let new = all.find(|&it| !known.contains(&about(after, it)) && has_grown(it.name()))?;
    let advice = Vec::from_iter([new.message()].into_iter().chain(new.help())).join("; ");
    Some(format!("saved, with a warning at `{}`: {advice}", excerpt(after, new.location())?))
}

/// Says why a box can never run, if that is so. The compiler warns only of the first such sibling.
pub fn never_runs(compilation: &Compilation, drawing: &Drawing, item: usize) -> Option<String> {
    let (items, module) = (&drawing.outline.items, drawing.module());
    let mut warnings = compilation.diagnostics().iter().filter(|it| it.name() == Some(UNREACHABLE));
    warnings.find_map(|warning| {
        let (file, start, _) = place(compilation, warning.location())?;
        let is_first_dead = |&index: &usize| {
            let span = module.spans.get(items[index].node.index());
            span.is_some_and(|span| (span.file.index(), span.start as usize) == (file, start))
        };
        let mut above = std::iter::successors(Some(item), |&index| items[index].parent);
        above.find(|&index| {
            let siblings = items[index].parent.map_or(&[][..], |parent| &items[parent].children);
            siblings.iter().take_while(|&&sibling| sibling <= index).any(is_first_dead)
        })?;
        let (blocker, reason) = warning.related().next()?;
        let (label, blocker) = (&items[item].label, excerpt(compilation, blocker)?);
        let reason = reason.trim_start_matches("this ");
        Some(format!("saved, but `{label}` can never run there, as `{blocker}` {reason}"))
    })
}

/// The file of a place, the offset at which it begins, and its text as far as the end of that line.
fn place<'a>(compilation: &'a Compilation, at: Location<'_>) -> Option<(usize, usize, &'a str)> {
    let mut sources = internal::sources(compilation).enumerate();
    let (file, (_, text)) = sources.find(|(_, (path, _))| *path == at.path)?;
    let range = Lines::new(text).range(at.line.checked_sub(1)?);
    let line = &text[range.clone()];
    let offset = |column: usize| {
        line.char_indices().nth(column.saturating_sub(1)).map_or(line.len(), |it| it.0)
    };
    let (start, end) = (
        offset(at.column),
        if at.end_line == at.line { offset(at.end_column) } else { line.len() },
    );
    Some((file, range.start + start, line.get(start..end)?.trim_end()))
}

fn excerpt<'a>(compilation: &'a Compilation, at: Location<'_>) -> Option<&'a str> {
    place(compilation, at).map(|(_, _, text)| text)
}
