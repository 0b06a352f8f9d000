//! A program, its frames and its profile as the page needs them. `types.js` describes the same.

use bt_compiler::Severity;
use bt_compiler::internal::library;
use bt_debug::internal::{Change, Frame, Profile, literal};
use bt_grammar::Lines;
use bt_vm::internal::{EventId, Module, NodeOp, Role, Type};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::drawing::Drawing;
use super::timeline::Timeline;
use super::values;
use crate::costs;
use crate::graph::Sort;
use crate::scenario::default_of;
use crate::source_map::SourceMap;

/// `ids` has a name for each box.
pub fn program(drawing: &Drawing, ids: &[String]) -> Json {
    let module = drawing.module();
    let lines: Vec<Lines> = module.files.iter().map(|file| Lines::new(&file.text)).collect();
    let items = drawing.outline.items.iter().zip(ids).map(|(item, id)| {
        let op = module[item.node].op;
        let place = module.spans.get(item.node.index()).map(|span| {
            let (text, lines) = (&module[span.file].text, &lines[span.file.index()]);
            let line = lines.line(span.start);
            let bytes = lines.range(line);
            let [start, end] = [span.start, span.end].map(|at| text[bytes.start..bytes.end.min(at as usize)].encode_utf16().count());
            json!({ "file": span.file.0, "line": line, "start": start, "end": end })
        });
        let is_else = item.sort == Sort::Else;
        let is_library = library::holds(module, item.node);
        json!({
            "id": id,
            "node": item.node.0,
            "label": item.label,
            "sort": item.sort,
            "parent": item.parent,
            "children": item.children,
            "place": place,
            "slot": match op {
                NodeOp::Call(leaf) if module[leaf].role == Role::Slot && !is_else => Some(&*module[leaf].name),
                _ => None,
            },
            "isLibrary": is_library,
            "isOpen": drawing.can_open(item).then(|| drawing.is_open(item.node)),
            "isFixed": item.parent.is_none() || is_library || is_else || op.declares_locals() || item.label.starts_with("else if"),
        })
    });
    let variables =
        module.blackboard().map(|(_, variable, _)| slot(module, &variable.name, variable.ty));
    let shared = module.shared().map(|(_, variable, _)| slot(module, &variable.name, variable.ty));
    let leaves = module.leaves.iter().map(|leaf| {
        let writes = leaf.parameters.iter().filter(|parameter| parameter.by_ref).map(|parameter| slot(module, &parameter.name, parameter.ty));
        let result = if let Role::Query(result) = leaf.role { Some(slot(module, &leaf.name, result)) } else { None };
        json!({ "name": *leaf.name, "role": leaf.role.keyword(), "result": result, "writes": writes.collect::<Json>() })
    });
    let events = module.events.iter().enumerate().map(|(index, name)| {
        let fields = module.fields_of(EventId::new(index)).iter().map(|field| {
            let mut shown = slot(module, &field.name, field.ty);
            shown["initial"] = json!(default_of(module, field).as_ref().map(literal));
            shown
        });
        json!({ "name": **name, "fields": fields.collect::<Json>() })
    });
    json!({
        "items": items.collect::<Json>(),
        "files": module.files.iter().map(|file| json!({ "path": *file.path, "text": *file.text })).collect::<Json>(),
        "variables": variables.collect::<Json>(),
        "shared": shared.collect::<Json>(),
        "events": events.collect::<Json>(),
        "enums": module.enums.iter().map(|declared| &*declared.name).collect::<Json>(),
        "leaves": leaves.collect::<Json>(),
    })
}

/// One tick of the agent that is shown. It has the number and the clock of the topmost owner's.
pub fn frame(timeline: &Timeline, whole: &Frame) -> Json {
    let absent = Frame { status: "not attached".into(), ..Frame::default() };
    let frame = timeline.shown_in(whole).unwrap_or(&absent);
    let has = |is_wanted: fn(&Change) -> bool| frame.events.iter().any(|it| is_wanted(&it.change));
    let guests = frame.guests.iter().filter(|guest| !guest.has_left);
    let guests =
        guests.map(|guest| (&guest.slot, costs::title(&timeline.guests()[guest.tree].tree)));
    json!({
        "tick": whole.tick,
        "clock": whole.clock,
        "status": frame.status,
        "stack": frame.stack,
        "variables": frame.variables,
        "shared": frame.shared,
        "writes": frame.writes,
        "logs": frame.logs,
        "guests": Vec::from_iter(guests),
        "hasHalt": has(|change| matches!(change, Change::Halted { .. })),
        "hasEntry": has(|change| *change == Change::Entered),
    })
}

/// A table for each tree, with that of the tree that is `shown` first.
pub fn profile(trees: &[Drawing], profiles: &[Profile], shown: Option<&Drawing>) -> Json {
    let mut map = SourceMap::default();
    let tables = trees.iter().zip(profiles).map(|(own, profile)| {
        let shown = shown.filter(|shown| shown.tree == own.tree);
        let Drawing { tree, outline, .. } = shown.unwrap_or(own);
        let rows = costs::rows(tree, outline, profile, profiles).into_iter().map(|row| {
            let (item, mut shown) = (&outline.items[row.item], json!(row));
            shown["label"] = json!(item.label);
            shown["place"] = json!(map.locate(tree.module(), item.node.index()).map(|(it, _)| it));
            shown
        });
        json!({
            "title": costs::title(tree),
            "isShown": shown.is_some(),
            "census": costs::census(profile),
            "rows": Json::from_iter(rows),
        })
    });
    let mut tables = Vec::from_iter(tables);
    tables.sort_by_key(|table| table["isShown"] != true);
    tables.into()
}

/// Something that holds a value.
fn slot(module: &Module, name: &str, ty: Type) -> Json {
    let options =
        values::options(module, ty).map(|options| options.iter().map(literal).collect::<Json>());
    json!({ "name": name, "type": module.type_name(ty), "options": options })
}

/// An error or a warning.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    is_error: bool,
    text: String,
}

impl Diagnostic {
    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, text: text.into() }
    }
}

impl From<bt_compiler::Diagnostic<'_>> for Diagnostic {
    fn from(found: bt_compiler::Diagnostic<'_>) -> Self {
        let is_error = found.severity() == Severity::Error;
        Self { is_error, text: found.to_string().trim_end().into() }
    }
}
