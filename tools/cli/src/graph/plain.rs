//! The pictures that are text: for a terminal, for Graphviz, and for Mermaid.

use super::Outline;

pub fn text(outline: &Outline) -> String {
    // What goes before the children of each box.
    let mut margins: Vec<String> = Vec::new();
    let lines = outline.items.iter().enumerate().map(|(index, item)| {
        let (margin, [branch, below]) = match item.parent {
            None => (String::new(), ["", ""]),
            Some(parent) if outline.items[parent].children.last() == Some(&index) => {
                (margins[parent].clone(), ["└─ ", "   "])
            }
            Some(parent) => (margins[parent].clone(), ["├─ ", "│  "]),
        };
        margins.push(format!("{margin}{below}"));
        format!("{margin}{branch}{}\n", item.label)
    });
    lines.collect()
}

pub fn dot(outline: &Outline) -> String {
    let mut out = String::from(
        "digraph {\n  ordering=out\n  node [shape=box, style=\"rounded,filled\", fontname=monospace]\n  edge [arrowhead=none]\n",
    );
    for (index, item) in outline.items.iter().enumerate() {
        let label = item.label.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        let (fill, stroke) = item.sort.colors();
        out +=
            &format!("  n{index} [label=\"{label}\", fillcolor=\"{fill}\", color=\"{stroke}\"]\n");
        out.extend(item.parent.map(|parent| format!("  n{parent} -> n{index}\n")));
    }
    out + "}\n"
}

pub fn mermaid(outline: &Outline) -> String {
    // Any other punctuation means something to Mermaid, to Markdown or to HTML.
    let escape = |character: char| match character.is_ascii_punctuation()
        && !"(),.=+-/!?".contains(character)
    {
        true => format!("#{};", u32::from(character)),
        false => character.into(),
    };
    let mut out = String::from("flowchart LR\n");
    for (index, item) in outline.items.iter().enumerate() {
        let edge = item.parent.map(|parent| format!("n{parent} --- ")).unwrap_or_default();
        let (label, (fill, stroke)) =
            (item.label.chars().map(escape).collect::<String>(), item.sort.colors());
        out += &format!(
            "  {edge}n{index}(\"{label}\")\n  style n{index} fill:{fill},stroke:{stroke},color:#0f172a\n"
        );
    }
    out
}
