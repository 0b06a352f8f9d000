//! Makes bytecode of the templates: each call of a tree becomes a copy of it, with the caller's
//! expressions in place of its parameters and constants folded again.

use std::collections::HashMap;

use bt_vm::internal::{
    ExprId, ExprOp, File, Home, Kind, LeafId, Module, Node, NodeId, NodeOp, OverLimit, Role, Span,
    TreeId, Variable, VariableId,
};
use bt_vm::{Bytecode, Limit, Limits};

use crate::check::Checked;
use crate::diagnostic::{Draft, Report};
use crate::fold::{add_expr, add_operands};
use crate::source::{MAIN_FILE, Sources};

pub(crate) fn expand(
    checked: &Checked,
    sources: &Sources,
    limits: &Limits,
    report: &mut Report,
) -> Option<Bytecode> {
    let build = || {
        let roots = roots(checked, limits)?;
        let mut expander = Expander::new(checked, limits);
        roots.into_iter().try_for_each(|tree| expander.root(tree))?;
        let mut module = expander.module;
        module.files = sources
            .files
            .iter()
            .map(|file| File { path: file.name.clone(), text: file.text.clone() })
            .collect();
        verify(module, limits)
    };
    build().map_err(|error| report.push(*error)).ok()
}

type Outcome<T = ()> = Result<T, Box<Draft>>;

/// The compiler's own output goes through the verifier, which also has the last word on limits.
fn verify(module: Module, limits: &Limits) -> Outcome<Bytecode> {
    let start = module
        .default_tree
        .and_then(|tree| module[tree].start)
        .map(|start| (start, module.spans[start.index()]));
    let refuse = |error: bt_vm::Error| match start {
        Some((_, span)) => Draft::error(span, error.to_string()),
        None => Draft::about_file(MAIN_FILE, error.to_string()),
    };
    let bytecode = Bytecode::verify(module, *limits).map_err(refuse)?;
    start.into_iter().try_for_each(|(root, _)| bytecode.check_agent_size(root)).map_err(refuse)?;
    Ok(bytecode)
}

/// The trees to expand, once the whole is known to be within the limits: those where an agent can
/// start, but for the ones that a call will expand anyway.
fn roots(checked: &Checked, limits: &Limits) -> Outcome<Vec<usize>> {
    let Checked { module, templates, order, .. } = checked;
    let mut is_called = vec![false; templates.len()];
    let mut roots = Vec::new();
    for &tree in order.iter().rev() {
        if !is_called[tree] && templates[tree].parameters.is_empty() {
            roots.push(tree);
        } else if !is_called[tree] {
            continue;
        }
        templates[tree].calls(module).for_each(|(_, callee)| is_called[callee] = true);
    }
    roots.sort_unstable();

    for limit in [Limit::Nodes, Limit::ExpressionTerms] {
        let refuse = |tree: usize, over: OverLimit| {
            let error = Draft::error(
                module.spans[templates[tree].root.index()],
                format!("`{}` is {over}", module.trees[tree].name),
            );
            error.help("each call of a tree is a copy of it, so calls within calls multiply")
        };
        let mut sizes = vec![0_u64; templates.len()];
        for &tree in
            order.iter().filter(|&&tree| is_called[tree] || templates[tree].parameters.is_empty())
        {
            let template = &templates[tree];
            // A call and the root of its copy are one node.
            let (own, shared) = match limit {
                Limit::Nodes => (module.subtree(template.root).count(), 1),
                _ => (template.exprs.len(), 0),
            };
            sizes[tree] = own as u64
                + template.calls(module).map(|(_, callee)| sizes[callee] - shared).sum::<u64>();
            limits.check(limit, sizes[tree]).map_err(|over| refuse(tree, over))?;
        }
        let mut total = 0;
        for &tree in &roots {
            total += sizes[tree];
            limits.check(limit, total).map_err(|over| refuse(tree, over))?;
        }
    }
    Ok(roots)
}

pub(crate) fn slot_called_twice(name: &str, second: Span, first: Span) -> Draft {
    let error =
        Draft::error(second, format!("the slot `{name}` is called from more than one place"));
    let error = match first == second {
        true => error.label("the tree that holds this call is itself called more than once"),
        false => error.related(first, "first called here"),
    };
    error.help("a slot holds one agent, and so has one call site; declare another slot")
}

struct Expander<'a> {
    checked: &'a Checked,
    limits: &'a Limits,
    module: Module,
    /// What each parameter and local of the templates stands for. No tree is inside itself, so
    /// each has one meaning at a time.
    bindings: Vec<ExprId>,
    /// Constants and blackboard variables, which every use shares.
    atoms: HashMap<(ExprOp, Kind), ExprId>,
    /// For each expression, its depth and how many terms it has when written out.
    sizes: Vec<(u64, u64)>,
    terms: u64,
}

/// A node of the output whose children are being copied from the templates.
struct Open {
    node: NodeId,
    next_child: NodeId,
    end: NodeId,
}

impl<'a> Expander<'a> {
    fn new(checked: &'a Checked, limits: &'a Limits) -> Self {
        let templates = &checked.module;
        let module = Module {
            strings: templates.strings.clone(),
            enums: templates.enums.clone(),
            variables: templates.variables[..checked.blackboard].to_vec(),
            events: templates.events.clone(),
            leaves: templates.leaves.clone(),
            trees: templates.trees.clone(),
            default_tree: templates.default_tree,
            ..Module::default()
        };
        let bindings = vec![ExprId(0); templates.variables.len()];
        Self {
            checked,
            limits,
            module,
            bindings,
            atoms: HashMap::new(),
            sizes: Vec::new(),
            terms: 0,
        }
    }

    fn root(&mut self, tree: usize) -> Outcome {
        let templates = &self.checked.module;
        let mut slot_calls: HashMap<LeafId, Span> = HashMap::new();
        let mut open = vec![self.node(self.checked.templates[tree].root)?];
        while let Some(parent) = open.last_mut() {
            if parent.next_child == parent.end {
                self.module.nodes[parent.node.index()].end = NodeId::new(self.module.nodes.len());
                open.pop();
                continue;
            }
            let child = parent.next_child;
            parent.next_child = templates[child].end;
            let span = templates.spans[child.index()];
            if let NodeOp::Call(leaf) = templates[child].op
                && templates[leaf].role == Role::Slot
                && let Some(first) = slot_calls.insert(leaf, span)
            {
                return Err(slot_called_twice(&templates[leaf].name, span, first).into());
            }
            open.push(self.node(child)?);
            self.limits
                .check(Limit::Depth, open.len() as u64)
                .map_err(|over| too_large(span, over))?;
        }
        Ok(())
    }

    /// Copies one node, and says where its children are.
    fn node(&mut self, template: NodeId) -> Outcome<Open> {
        let templates = &self.checked.module;
        let node = NodeId::new(self.module.nodes.len());
        let (op, span) = (templates[template].op, templates.spans[template.index()]);
        let written = templates.operands_of(template);
        if op == NodeOp::Scope {
            written
                .iter()
                .step_by(2)
                .filter_map(|&local| templates.variable(local))
                .for_each(|local| self.declare(local, node));
        }
        let mut operands: Vec<ExprId> = written.iter().map(|&operand| self.expr(operand)).collect();
        let mut parent = template;
        let mut terms = self.terms;
        for operand in &operands {
            let (depth, count) = self.sizes[operand.index()];
            terms += count;
            self.limits
                .check(Limit::ExpressionDepth, depth)
                .map_err(|over| too_large(span, over))?;
            self.limits
                .check(Limit::ExpressionTerms, terms)
                .map_err(|over| too_large(span, over))?;
        }
        match op {
            NodeOp::Tree(tree) => parent = self.call(tree, node, std::mem::take(&mut operands)),
            _ => self.terms = terms,
        }

        let operands = add_operands(&mut self.module, &operands);
        self.module.nodes.push(Node { op, operands, end: node.body() });
        self.module.spans.push(span);
        Ok(Open { node, next_child: parent.body(), end: templates[parent].end })
    }

    /// Binds a tree's parameters, and gives its template.
    fn call(&mut self, tree: TreeId, node: NodeId, arguments: Vec<ExprId>) -> NodeId {
        let template = &self.checked.templates[tree.index()];
        for (parameter, argument) in template.parameters.iter().zip(arguments) {
            self.bindings[parameter.index()] = argument;
        }
        if template.parameters.is_empty() {
            self.module.trees[tree.index()].start.get_or_insert(node);
        }
        template.root
    }

    fn declare(&mut self, local: VariableId, scope: NodeId) {
        let variable = Variable { home: Home::Scope(scope), ..self.checked.module[local].clone() };
        let (id, kind) = (VariableId::new(self.module.variables.len()), variable.ty.kind);
        self.module.variables.push(variable);
        self.bindings[local.index()] = self.add(ExprOp::Variable(id), kind, &[]);
    }

    /// Recurses only as deep as the template: what a parameter stands for is copied already.
    fn expr(&mut self, template: ExprId) -> ExprId {
        let templates = &self.checked.module;
        let expr = templates[template];
        match expr.op {
            ExprOp::Variable(variable) if variable.index() >= self.checked.blackboard => {
                self.bindings[variable.index()]
            }
            ExprOp::Variable(_) | ExprOp::Constant(_) => {
                match self.atoms.get(&(expr.op, expr.kind)) {
                    Some(&atom) => atom,
                    None => {
                        let atom = self.add(expr.op, expr.kind, &[]);
                        self.atoms.insert((expr.op, expr.kind), atom);
                        atom
                    }
                }
            }
            op => {
                let mut operands = Vec::with_capacity(expr.operands.count as usize);
                for &operand in &templates[expr.operands] {
                    operands.push(self.expr(operand));
                }
                self.add(op, expr.kind, &operands)
            }
        }
    }

    fn add(&mut self, op: ExprOp, kind: Kind, operands: &[ExprId]) -> ExprId {
        let id = add_expr(&mut self.module, op, kind, operands);
        let below =
            self.module[self.module[id].operands].iter().map(|operand| self.sizes[operand.index()]);
        self.sizes.push(
            below.fold((1, 1), |(depth, terms), below| (depth.max(below.0 + 1), terms + below.1)),
        );
        id
    }
}

fn too_large(span: Span, over: OverLimit) -> Draft {
    let error = Draft::error(span, format!("this is {over}"));
    match over.limit {
        Limit::Depth => error,
        _ => error.help("a tree's parameter stands for the caller's whole expression; put the value in a local `var`"),
    }
}
