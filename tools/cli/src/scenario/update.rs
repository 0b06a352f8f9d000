//! Rewrites a scenario's expectations in its text, and touches nothing else.

use std::ops::Range;

use bt_vm::{Value, Vec3};
use similar::{Algorithm, ChangeTag};
use toml_edit::Array;

/// A list that is wider than this gets a line for each item.
const WIDEST: usize = 80;

/// What an expectation should have been.
pub enum Correction {
    Value(toml_edit::Value),
    List(Vec<String>),
}

pub fn corrected(text: &str, mut corrections: Vec<(Range<usize>, Correction)>) -> String {
    corrections.sort_by_key(|(span, _)| span.start);
    let mut text = text.to_owned();
    for (span, correction) in corrections.into_iter().rev() {
        let written = match correction {
            Correction::Value(value) => value.to_string(),
            Correction::List(items) => list(&text[span.clone()], &items),
        };
        text.replace_range(span, &written);
    }
    text
}

/// A value as scenarios write it, where the word `"none"` may be a string of the program.
pub fn toml(value: &Value, is_none_a_string: bool) -> toml_edit::Value {
    // By way of its text, a float keeps its shortest digits.
    let float =
        |value: f32| toml_edit::Value::from(value.to_string().parse::<f64>().unwrap_or(f64::NAN));
    match *value {
        Value::None if is_none_a_string => toml_edit::InlineTable::new().into(),
        Value::Bool(value) => value.into(),
        Value::Int(value) => i64::from(value).into(),
        Value::Float(value) => float(value),
        Value::Vec3(Vec3 { x, y, z }) => [x, y, z].map(float).into_iter().collect(),
        Value::Handle(handle) => (handle.0 as i64).into(),
        ref other => other.to_string().into(),
    }
}

/// A list that was on several lines stays so. Its comments stay between the same items, or where
/// those were.
fn list(old: &str, items: &[String]) -> String {
    let on_one_line = items.iter().collect::<Array>().to_string();
    if !old.contains('\n') && on_one_line.len() <= WIDEST {
        return on_one_line;
    }
    let old: Array = old
        .parse::<toml_edit::Value>()
        .ok()
        .and_then(|old| old.as_array().cloned())
        .unwrap_or_default();
    let raw = |text: Option<&toml_edit::RawString>| {
        text.and_then(|text| text.as_str()).unwrap_or_default().to_owned()
    };
    // What stands before each item, and after the last.
    let mut gaps = vec![String::new()];
    for item in &old {
        gaps.last_mut().into_iter().for_each(|gap| *gap += &raw(item.decor().prefix()));
        gaps.push(raw(item.decor().suffix()));
    }
    gaps.last_mut().into_iter().for_each(|gap| *gap += &raw(Some(old.trailing())));

    let mut out = String::from("[");
    let keep_comments = |out: &mut String, gap: &str| {
        for (index, comment) in
            gap.split('\n').map(str::trim).enumerate().filter(|(_, line)| !line.is_empty())
        {
            *out += if index == 0 { " " } else { "\n    " };
            *out += comment;
        }
    };
    keep_comments(&mut out, &gaps[0]);
    let before: Vec<String> =
        old.iter().map(|item| item.as_str().unwrap_or_default().to_owned()).collect();
    let changes = similar::capture_diff_slices(Algorithm::Myers, &before, items);
    for change in changes.iter().flat_map(|change| change.iter_changes(&before, items)) {
        if change.tag() != ChangeTag::Delete {
            out += &format!("\n    {},", toml_edit::Value::from(change.value()));
        }
        if let Some(index) = change.old_index() {
            let is_gone = change.tag() == ChangeTag::Delete;
            keep_comments(
                &mut out,
                &format!("{}{}", if is_gone { "\n" } else { "" }, gaps[index + 1]),
            );
        }
    }
    out + "\n]"
}
