//! One tick as a few lines for people: what ran, what was halted and why, and what changed.

use std::collections::HashMap;
use std::io::{self, Write};

use bt_compiler::internal::library;
use bt_debug::internal::{Frame, Tracer, Tree, literal};
use bt_vm::internal::{Module, NodeId, NodeOp};
use bt_vm::{Duration, Status, Value};

use super::remarks::{raises_by_tree, remarks};
use crate::scenario::{Actor, AgentName, Happening, Player, Script, Verb};
use crate::source_map::{SourceMap, label};
use crate::terminal::{BAD, BUSY, FAINT, GOOD, STRONG, printable};

pub struct Text {
    is_brief: bool,
    previous: String,
    /// One for each agent.
    followers: Vec<Follower>,
}

/// What has been shown of one agent, so that only changes are shown next.
struct Follower {
    variables: HashMap<String, String>,
    place: String,
    /// It is `None` for a program that is too large to trace, which then gets no remarks.
    tracer: Option<Tracer<Script>>,
    source_map: SourceMap,
}

impl Text {
    pub fn new(player: &Player, is_brief: bool) -> Self {
        let followers = player.actors.iter().map(Follower::new).collect();
        Self { is_brief, previous: String::new(), followers }
    }

    pub fn tick(
        &mut self,
        out: &mut impl Write,
        player: &mut Player,
        dt: Duration,
    ) -> io::Result<()> {
        player.start_tick(dt);
        let earlier = player.take_happenings();
        let (mut heading, mut body) = (String::new(), lines(&earlier));
        for (index, follower) in self.followers.iter_mut().enumerate() {
            let own = follower.tick(player, index, dt, &earlier);
            let Actor { name, status, .. } = &player.actors[index];
            let status = status.map(colored).unwrap_or_default();
            match name.get() {
                Some(name) => {
                    body += &format!("  {STRONG}{name}{STRONG:#}: {status}\n");
                    body.extend(own.lines().map(|line| format!("  {line}\n")));
                }
                None => (heading, body) = (format!(": {status}"), body + &own),
            }
        }

        let text = format!("{heading}\n{body}");
        if !(self.is_brief && text == self.previous) {
            write!(
                out,
                "{STRONG}tick {}{STRONG:#} at {}{text}",
                player.ticks,
                player.group.clock()
            )?;
        }
        self.previous = text;
        Ok(())
    }
}

impl Follower {
    fn new(Actor { agent, .. }: &Actor) -> Self {
        Self {
            variables: agent.variables().map(|(name, value)| (name.into(), show(&value))).collect(),
            place: String::new(),
            tracer: Tracer::new(agent.program()).ok(),
            source_map: SourceMap::default(),
        }
    }

    /// Ticks the agent, and gives its lines. `earlier` is what has happened since the last tick.
    fn tick(
        &mut self,
        player: &mut Player,
        index: usize,
        dt: Duration,
        earlier: &[(AgentName, Happening)],
    ) -> String {
        let remarks = self.play(player, index, dt);
        let happenings = player.take_happenings();
        let shown = happenings.iter().filter(|(_, happening)| is_shown(happening));
        let mut body: String = shown.map(|(_, it)| format!("  {}\n", line(it))).collect();
        body += &remarks;

        let Actor { name: agent_name, agent, .. } = &player.actors[index];
        for (name, value) in agent.variables() {
            let shown = show(&value);
            let was_set = || {
                let set = format!("sets {} = {value}", agent_name.qualify(name));
                earlier.iter().any(|(_, it)| matches!(it, Happening::Host(deed) if *deed == set))
            };
            if self.variables.insert(name.into(), shown.clone()).is_none_or(|old| old != shown)
                && !was_set()
            {
                body += &format!("  {} = {shown}\n", printable(name));
            }
        }
        let stack = agent.stack().into_iter().map(|node| NodeId::new(node.index()));
        let place = places(agent.program().bytecode().module(), stack);
        if place != self.place {
            body += &place;
            self.place = place;
        }
        body
    }

    /// Ticks the agent, and gives the lines about what its host did not see.
    fn play(&mut self, player: &mut Player, index: usize, dt: Duration) -> String {
        let program = player.actors[index].agent.program().clone();
        // A reload gives the agent another program.
        if self.tracer.as_ref().is_some_and(|tracer| !tracer.is_of(&program)) {
            self.tracer = Tracer::new(&program).ok();
        }
        let Some(tracer) = &mut self.tracer else {
            player.tick_one(index, dt);
            return String::new();
        };
        let frame = player.trace_one(index, tracer, dt);
        unseen(tracer.tree(), tracer.guests(), &frame, &mut self.source_map)
    }
}

/// The lines about what the host did not see, of an agent and then of those in its slots.
fn unseen(tree: &Tree, guests: &[Tree], frame: &Frame, map: &mut SourceMap) -> String {
    let mut lines = raises_by_tree(tree.module(), frame) + &remarks(tree.module(), frame, map);
    for guest in &frame.guests {
        lines += &unseen(&guests[guest.tree], guests, &guest.frame, map);
    }
    lines
}

/// What has happened between ticks. Each line names its agent, if that has a name.
pub fn lines(happenings: &[(AgentName, Happening)]) -> String {
    let shown = happenings.iter().filter(|(_, happening)| is_shown(happening));
    let lines = shown.map(|(agent, happening)| match agent.get() {
        Some(name) => format!("  {name}: {}\n", line(happening)),
        None => format!("  {}\n", line(happening)),
    });
    lines.collect()
}

/// A condition that is a node has a line as `Tested`, and one that is a step has none.
fn is_shown(happening: &Happening) -> bool {
    !matches!(happening, Happening::Call { verb: Verb::Ask, .. })
}

fn line(happening: &Happening) -> String {
    match happening {
        Happening::Call { verb: Verb::Halt, call, reason, .. } => {
            halted(&printable(&call.name), reason.as_deref().unwrap_or_default())
        }
        Happening::Call { verb, call, result, .. } => {
            let arguments: Vec<String> =
                call.arguments.iter().map(|argument| show(&argument.value)).collect();
            format!(
                "{} {}({}) → {}",
                verb.word(),
                printable(&call.name),
                arguments.join(", "),
                result.map(colored).unwrap_or_default()
            )
        }
        Happening::Abandoned { node, reason } => halted(node, reason),
        Happening::Lacked { node, reason } => {
            format!("{node} → {}: {}", colored(Status::Failure), printable(reason))
        }
        Happening::Tested { node, status } => format!("{node} → {}", colored(*status)),
        Happening::Log(text) => format!("log: {}", printable(text)),
        Happening::Shared(name, value) => format!("shared {} = {}", printable(name), show(value)),
        Happening::Host(deed) => format!("{FAINT}the host {}{FAINT:#}", printable(deed)),
    }
}

pub(super) fn halted(what: &str, reason: &str) -> String {
    format!("{BAD}halt{BAD:#} {what}: {reason}")
}

/// A line for each running leaf, with the path to it. Plain sequences would only make it longer,
/// and so would the insides of the standard library. `stack` is in tree order.
pub(super) fn places(module: &Module, stack: impl Iterator<Item = NodeId>) -> String {
    let (mut stack, mut path, mut lines) = (stack.peekable(), Vec::<NodeId>::new(), String::new());
    // These run beside a block, which has a line of its own.
    let is_beside_block = |node: NodeId| {
        library::holds(module, node)
            && matches!(module[node].op, NodeOp::WaitUntil | NodeOp::WaitForInterrupt)
    };
    while let Some(node) = stack.next() {
        while path.pop_if(|above| module[*above].end <= node).is_some() {}
        path.push(node);
        if stack.peek().is_none_or(|&next| module[node].end <= next) && !is_beside_block(node) {
            let shown = path.iter().filter(|&&node| {
                module[node].op != NodeOp::Sequence
                    && !module[node].op.declares_locals()
                    && !library::holds(module, node)
            });
            let labels: Vec<String> = shown.map(|&node| label(module, node)).collect();
            lines += &format!("  {FAINT}in {}{FAINT:#}\n", labels.join(" › "));
        }
    }
    lines
}

fn show(value: &Value) -> String {
    printable(&literal(value))
}

pub(super) fn colored(status: Status) -> String {
    let style = match status {
        Status::Success => GOOD,
        Status::Failure => BAD,
        Status::Running => BUSY,
    };
    format!("{style}{status}{style:#}")
}
