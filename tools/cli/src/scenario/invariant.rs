//! The expression of an `always`, which a tree of its own works out.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use bt_debug::internal::literal;
use bt_grammar::ast::Span;
use bt_grammar::{Arena, Token};
use bt_vm::internal::{EnumType, ExprOp, Kind, Module, Type};
use bt_vm::{Agent, Duration, Program, Value};

use super::host::{Scene, Stage};
use super::snippet::{Scope, Snippet, check_literal};
use super::{AgentName, Fault, Path, Player, Read, Script, link_options};

/// An expression over variables. It displays as it was written.
pub(super) struct Invariant {
    text: String,
    /// One for each agent that it must be true of.
    tests: Vec<Test>,
}

/// The expression, with the meaning that it has in one agent's program.
struct Test {
    agent: AgentName,
    /// Its tree stores the value of the expression in the variable `result`.
    program: Program<Script>,
    result: String,
    /// The variables of `program` that the expression reads, and where their values come from.
    inputs: Vec<(String, Path)>,
}

/// How an invariant is false.
pub(super) struct Breach {
    /// It has no name if the expression does not depend on whose it is.
    pub agent: AgentName,
    /// What the expression had to go on, as in `health = 35, target = none`.
    pub readings: Option<String>,
}

/// A variable that the expression's own program cannot name: `a.health`, or a shared one of an attached program.
struct Mention {
    span: Span,
    path: Path,
    type_name: String,
    /// Its type, if that is an enum.
    enum_type: Option<EnumType>,
}

impl Mention {
    fn new(span: Span, path: Path, module: &Module, ty: Type) -> Self {
        let enum_type = match ty.kind {
            Kind::Enum(id) => Some(module[id].clone()),
            _ => None,
        };
        Self { span, path, type_name: module.type_name(ty).to_string(), enum_type }
    }

    /// Refuses a program whose enum of the same name could not hold every value of the variable.
    fn check_fits(&self, module: &Module) -> Read {
        let Some(EnumType { name, values }) = &self.enum_type else { return Ok(()) };
        let own = module.enums.iter().find(|own| own.name == *name);
        if own.is_some_and(|own| values.iter().all(|value| own.values.contains(value))) {
            return Ok(());
        }
        let message = format!("unknown values of `{name}`, which `{}` may hold", self.path);
        Err(Fault::new(None, message).help("test it in `vars`, or under the name of its own agent"))
    }
}

impl Invariant {
    /// It is for those of `agents` whose programs have the names in it. `scopes` are the programs
    /// of all the scenario's agents, and `attached` those that it puts in slots.
    pub fn compile(
        text: &str,
        agents: &[AgentName],
        scopes: &[(&AgentName, &Scope)],
        attached: &[&Module],
    ) -> Read<Self> {
        let arena = Arena::new();
        let snippet = Snippet::parse(text, "an expression", &arena)?;
        let modules =
            scopes.iter().map(|(_, scope)| scope.module()).chain(attached.iter().copied());
        for string in snippet.strings {
            check_literal(string, modules.clone())?;
        }
        let strings: BTreeSet<&str> =
            modules.flat_map(|module| &module.strings).map(|string| &**string).collect();
        let compile = |mentions: &[Mention]| {
            let (mut tests, mut first_lack) = (Vec::new(), None);
            for (agent, scope) in scopes.iter().filter(|(agent, _)| agents.contains(agent)) {
                match Test::compile(agent, scope, &snippet, mentions, &strings) {
                    Ok(test) => tests.push(test),
                    Err(lack) if is_lack(&lack) => _ = first_lack.get_or_insert(lack),
                    Err(fault) => return Err(fault),
                }
            }
            match first_lack {
                Some(fault) if tests.is_empty() => Err(fault),
                _ => Ok(Self { text: snippet.text(snippet.whole.span).into(), tests }),
            }
        };
        let mut mentions = mentions(&snippet, scopes)?;
        match compile(&mentions) {
            Err(lack) if is_lack(&lack) => {
                mentions.extend(shared_by_attached(&snippet, scopes, attached));
                mentions.sort_by_key(|mention| mention.span.start);
                compile(&mentions)
            }
            compiled => compiled,
        }
    }

    /// How it is false now, of the first agent of which it is.
    pub fn breach(&self, player: &Player) -> Option<Breach> {
        let test = self.tests.iter().find(|test| test.evaluate(player) != Some(true))?;
        let readings = test.inputs.iter().map(|(_, path)| {
            format!("{path} = {}", literal(&player.value(path).unwrap_or(Value::None)))
        });
        let is_own = test.inputs.iter().any(|(name, path)| *name == path.name && !path.is_shared);
        Some(Breach {
            agent: if is_own { test.agent.clone() } else { AgentName::default() },
            readings: Some(Vec::from_iter(readings).join(", ")).filter(|it| !it.is_empty()),
        })
    }
}

impl Test {
    /// `strings` are all that a variable may be given.
    fn compile(
        agent: &AgentName,
        scope: &Scope,
        snippet: &Snippet<'_>,
        mentions: &[Mention],
        strings: &BTreeSet<&str>,
    ) -> Read<Self> {
        mentions.iter().try_for_each(|mention| mention.check_fits(scope.module()))?;
        let whole = snippet.whole.span;
        let result = scope.unused_name(snippet.text(whole));
        let stand_in = |index: usize| format!("{result}mention{index}");
        let (mut source, mut expr, mut copied) = (String::new(), String::new(), whole.start);
        for (index, Mention { span, type_name, .. }) in mentions.iter().enumerate() {
            source += &format!("var {}: {type_name}\n", stand_in(index));
            expr.extend([snippet.text(Span::new(copied, span.start)), &stand_in(index)]);
            copied = span.end;
        }
        expr += snippet.text(Span::new(copied, whole.end));

        let tree = format!("{result}tree");
        source += &format!(
            "var {result} = false\n\
             tree {tree} {{ if({expr}) {{ {result} = true }} else {{ {result} = false }} }}\n"
        );
        // A variable can hold only a literal of its own program.
        for (index, string) in strings.iter().enumerate() {
            source += &format!("const {result}{index} = {string:?}\n");
        }
        let bytecode = scope.compile(&source).map_err(|fault| match &fault.message {
            message if message.contains("is a slot") => {
                fault.help("`always` cannot see into an attached agent, but `vars` can")
            }
            message if message.contains("`handle") && message.contains("`int`") => {
                fault.help("an expression has no number for a handle, but `vars` has")
            }
            _ => fault,
        })?;

        let names = variables_read(bytecode.module())?.into_iter().filter(|name| *name != result);
        let inputs = names.map(|name| {
            let path = match (0..mentions.len()).find(|&index| stand_in(index) == name) {
                Some(index) => mentions[index].path.clone(),
                None => path_in(agent, scope.module(), &name),
            };
            (name, path)
        });
        let inputs = inputs.collect();
        let program = Program::with_options(&bytecode, Script, link_options(Some(&tree), false))
            .map_err(|error| Fault::new(None, error.to_string()))?;
        Ok(Self { agent: agent.clone(), program, result, inputs })
    }

    fn evaluate(&self, player: &Player) -> Option<bool> {
        let mut agent = Agent::new(&self.program, 0);
        for (name, path) in &self.inputs {
            // The tree reads a shared variable from the group, unless it has a stand-in for it.
            if let Ok(var) = self.program.var(name) {
                agent.set(var, player.value(path)?).ok()?;
            }
        }
        let (stage, group) = (&mut Stage::default(), &mut player.group.clone());
        agent.tick(&mut Scene { stage, group }, Duration::from_nanos(0));
        agent.get::<bool>(self.program.var(&self.result).ok()?).ok()
    }
}

/// Whether a program fails to compile an expression only because it does not have a name in it.
fn is_lack(fault: &Fault) -> bool {
    fault.message.starts_with("unknown") || fault.message.contains("has no value")
}

fn path_in(agent: &AgentName, module: &Module, name: &str) -> Path {
    match module.shared().any(|(_, variable, _)| *variable.name == *name) {
        true => Path::shared(name),
        false => Path::new(agent, name),
    }
}

/// Each `agent.variable` in an expression, from left to right.
fn mentions(snippet: &Snippet<'_>, scopes: &[(&AgentName, &Scope)]) -> Read<Vec<Mention>> {
    let (tokens, mut mentions) = (&snippet.tokens, Vec::new());
    for (index, three) in tokens.windows(3).enumerate() {
        let follows_dot = index > 0 && tokens[index - 1].token == Token::Dot;
        let is_owner =
            |(agent, _): &&(&AgentName, _)| agent.get() == Some(snippet.text(three[0].span));
        if let (Some((agent, scope)), Token::Dot, false) =
            (scopes.iter().find(is_owner), three[1].token, follows_dot)
        {
            let (module, name) = (scope.module(), snippet.text(three[2].span));
            let variable = module.top_level_variables().find(|variable| *variable.name == *name);
            let variable = variable.ok_or_else(|| {
                let known = module.top_level_variables().map(|variable| &*variable.name);
                Fault::unknown(None, "variable", name, known)
            })?;
            let span = three[0].span.to(three[2].span);
            mentions.push(Mention::new(span, path_in(agent, module, name), module, variable.ty));
        }
    }
    Ok(mentions)
}

/// Each name in an expression that is a variable of no agent's own program, but a shared one of an attached program.
fn shared_by_attached(
    snippet: &Snippet<'_>,
    scopes: &[(&AgentName, &Scope)],
    attached: &[&Module],
) -> Vec<Mention> {
    let tokens = snippet.tokens.iter().enumerate();
    let bare = tokens.filter(|&(at, _)| at == 0 || snippet.tokens[at - 1].token != Token::Dot);
    let own = Vec::from_iter(scopes.iter().flat_map(|(_, it)| it.module().top_level_variables()));
    let found = bare.filter_map(|(_, token)| {
        let name =
            Some(snippet.text(token.span)).filter(|it| own.iter().all(|own| *own.name != **it))?;
        attached.iter().find_map(|module| {
            let (_, variable, _) =
                module.shared().find(|(_, variable, _)| *variable.name == *name)?;
            Some(Mention::new(token.span, Path::shared(name), module, variable.ty))
        })
    });
    found.collect()
}

impl fmt::Display for Invariant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The variables that a program's nodes name. It is a fault if they read anything else.
fn variables_read(module: &Module) -> Result<Vec<String>, Fault> {
    let mut waiting: Vec<_> = module.nodes.iter().flat_map(|node| &module[node.operands]).collect();
    let (mut seen, mut variables) = (HashSet::new(), BTreeSet::new());
    let refuse = |what: &str| {
        Err(Fault::new(None, format!("`always` can read only variables, and not `{what}()`")))
    };
    while let Some(&expr) = waiting.pop() {
        if !seen.insert(expr) {
            continue;
        }
        match module[expr].op {
            ExprOp::Variable(id) => _ = variables.insert(id),
            ExprOp::Ask(leaf) => return refuse(&module[leaf].name),
            ExprOp::Now => return refuse("now"),
            ExprOp::Random => return refuse("random"),
            _ => waiting.extend(&module[module[expr].operands]),
        }
    }
    Ok(variables.into_iter().map(|id| module[id].name.to_string()).collect())
}
