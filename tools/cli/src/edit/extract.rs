//! Moves a node into a tree of its own, which is passed the locals that the node names.

use bt_grammar::ast::{Argument, Expr, ExprKind, Name, Node, NodeKind, Operand, Span};

use super::Refusal;
use super::declare::{check_name, new_tree};
use super::insert::block_name;
use super::locate::{Spot, Syntax};
use super::scope::{Local, heard};
use super::splice::Splice;

/// A place where a node names a value or calls something.
struct Mention {
    text: String,
    span: Span,
    is_assigned: bool,
}

pub fn extract(syntax: &Syntax<'_>, item: usize, name: &str) -> Result<Vec<Splice>, Refusal> {
    let (spot, node, _) = syntax.spot(item)?.node()?;
    check_name(name)?;
    if let word @ ("case" | "score" | "weight") = block_name(node) {
        return Err(format!("a `{word}` stays with its parent; extract what is inside it"));
    }
    let mut mentions = Vec::new();
    find_mentions(spot, node, &mut mentions);
    let mut scope = syntax.scope(spot);
    scope.retain(|local| mentions.iter().any(|mention| mention.text == local.text));

    let (mut parameters, mut arguments, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
    for Local { text, ty, .. } in &scope {
        let is_assigned = mentions.iter().any(|it| it.text == *text && it.is_assigned);
        let by_ref = if is_assigned { "ref " } else { "" };
        parameters.push(format!("{by_ref}{}: {ty}", parameter_name(text)));
        match &**ty {
            "tree" => blocks.push(format!("{text}()")),
            _ => arguments.push(format!("{by_ref}{text}")),
        }
    }
    let call = match (arguments.join(", "), blocks.join(" ")) {
        (arguments, blocks) if blocks.is_empty() => format!("{name}({arguments})"),
        (arguments, blocks) if arguments.is_empty() => format!("{name} {{ {blocks} }}"),
        (arguments, blocks) => format!("{name}({arguments}) {{ {blocks} }}"),
    };

    let mut body = spot.text[node.span.range()].to_owned();
    mentions.retain(|it| it.text.contains('.') && scope.iter().any(|local| local.text == it.text));
    mentions.sort_by_key(|mention| mention.span);
    for Mention { text, span, .. } in mentions.iter().rev() {
        let within = Span::new(span.start - node.span.start, span.end - node.span.start);
        body.replace_range(within.range(), &parameter_name(text));
    }
    let body = spot.indented(&body.replace(&spot.new_line(node.span.start), "\n"));
    let list =
        if scope.is_empty() { String::new() } else { format!("({})", parameters.join(", ")) };
    let tree = new_tree(syntax, spot.file, &format!("{name}{list}"), &body);
    Ok(vec![spot.replace(node.span, &call), tree.carrying(spot.file, node.span)])
}

/// The data `noise.at` becomes the parameter `noise_at`.
fn parameter_name(local: &str) -> String {
    local.replace('.', "_")
}

/// Those of a node and of all that is below it.
fn find_mentions(spot: Spot<'_>, node: &Node<'_>, found: &mut Vec<Mention>) {
    let first = found.len();
    match node.kind {
        NodeKind::Named(named) => {
            found.push(Mention::of(named.name, false));
            named.arguments.iter().for_each(|list| in_arguments(list.items, found));
        }
        NodeKind::If { branches, .. } => {
            branches.iter().for_each(|branch| in_arguments(branch.arguments.items, found))
        }
        NodeKind::Assign(assignment) => {
            found.push(Mention::of(assignment.target, true));
            in_expression(assignment.value, found);
        }
        NodeKind::Var(variable) => variable.value.iter().for_each(|it| in_expression(it, found)),
        NodeKind::Error => {}
    }
    node.blocks().flat_map(|block| block.nodes).for_each(|it| find_mentions(spot, it, found));
    // An `on` has its own data, which hides that of an outer `on` of the same event.
    if let Some(event) = heard(spot, node) {
        let mut own = found.split_off(first);
        own.retain(|mention| mention.text.split_once('.').is_none_or(|(it, _)| it != event));
        found.extend(own);
    }
}

fn in_arguments(arguments: &[Argument<'_>], found: &mut Vec<Mention>) {
    found.extend(arguments.iter().filter_map(Mention::assigned_by));
    arguments.iter().filter_map(Argument::expr).for_each(|it| in_expression(it, found));
}

fn in_expression(expression: &Expr<'_>, found: &mut Vec<Mention>) {
    expression.walk(&mut |inner| match inner.kind {
        ExprKind::Name(name) => found.push(Mention::of(name, false)),
        ExprKind::Field(&Expr { kind: ExprKind::Name(owner), span, .. }, field) => {
            let text = format!("{}.{}", owner.text, field.text);
            found.push(Mention { text, span: span.to(field.span), is_assigned: false })
        }
        ExprKind::Call(_, list) => found.extend(list.items.iter().filter_map(Mention::assigned_by)),
        _ => {}
    });
}

impl Mention {
    fn of(name: Name<'_>, is_assigned: bool) -> Self {
        Self { text: name.text.into(), span: name.span, is_assigned }
    }

    fn assigned_by(argument: &Argument<'_>) -> Option<Self> {
        match argument.value {
            Operand::Ref(name) => Some(Self::of(name, true)),
            Operand::Assign(assignment) => Some(Self::of(assignment.target, true)),
            Operand::Expr(_) => None,
        }
    }
}
