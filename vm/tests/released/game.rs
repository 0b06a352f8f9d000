//! Plays one case: writes to its agents between ticks, ticks them, and traces their state.

use std::fmt::Write;

use bt_vm::{Agent, AgentMut, AgentRef, Bytecode, Crowd, Duration, LinkOptions, Program, Restore};

use crate::corpus::Case;
use crate::dice::Dice;
use crate::host::{AnyLeaf, Host, SLOT, spell};

// The blackboard and the events that every program of the corpus declares. The variables that
// gates test most are listed twice, to be written more often.
#[rustfmt::skip]
const VARIABLES: [(&str, &str); 27] = [
    ("i0", "int"), ("i1", "int"), ("i2", "int"), ("b0", "bool"), ("b1", "bool"),
    ("i0", "int"), ("i1", "int"), ("i2", "int"), ("b0", "bool"), ("b1", "bool"),
    ("f0", "float"), ("f1", "float"), ("t0", "duration"), ("t1", "duration"), ("v0", "vec3"),
    ("v1", "vec3"), ("h0", "handle"), ("m0", "Mood{calm, wary, angry}"), ("s0", "string"),
    ("oi", "int?"), ("ob", "bool?"), ("of", "float?"), ("ot", "duration?"), ("ov", "vec3?"),
    ("oh", "handle?"), ("om", "Mood{calm, wary, angry}?"), ("os", "string?"),
];
const EVENTS: [&str; 2] = ["e0", "e1"];

pub type Member<'a> = AgentRef<'a, AnyLeaf>;

pub struct Game {
    cast: Cast,
    guest: Option<Program<AnyLeaf>>,
    host: Host,
}

enum Cast {
    Lone(Agent<AnyLeaf>),
    Crowd(Crowd<AnyLeaf>),
}

/// The case's program, and the one to attach to it.
fn link(case: &Case, options: LinkOptions<'_>) -> (Program<AnyLeaf>, Option<Program<AnyLeaf>>) {
    let link = |bytes: &[u8]| {
        let bytecode = Bytecode::from_bytes(bytes).unwrap();
        Program::with_options(&bytecode, AnyLeaf::default(), options).unwrap()
    };
    (link(&case.bytecode), (!case.guest.is_empty()).then(|| link(&case.guest)))
}

impl Game {
    pub fn start(case: &Case, options: LinkOptions<'_>) -> Self {
        let (program, guest) = link(case, options);
        let cast = if case.crowd == 0 {
            Cast::Lone(Agent::new(&program, case.seed).with_key(case.seed % 5))
        } else {
            let mut crowd = Crowd::new(&program);
            (0..case.crowd).for_each(|index| _ = crowd.spawn(case.seed + index));
            Cast::Crowd(crowd)
        };
        Self {
            cast,
            guest,
            host: Host { seed: case.seed, frame: 0, calls: 0, trace: String::new() },
        }
    }

    /// The game as the case's save has it. Any call that restoring makes goes into the trace.
    pub fn restore(case: &Case, options: LinkOptions<'_>, relinks_guests: bool) -> Self {
        let (program, guest) = link(case, options);
        let mut host =
            Host { seed: case.seed, frame: case.frames_before, calls: 0, trace: String::new() };
        let restore =
            Restore::new(&program).attached(|_, _| guest.clone().filter(|_| relinks_guests));
        let cast = match case.crowd {
            0 => Cast::Lone(restore.agent(&case.save, &mut host).unwrap().0),
            _ => Cast::Crowd(restore.crowd(&case.save, &mut host).unwrap().0),
        };
        Self { cast, guest, host }
    }

    pub fn checksum(&self) -> u64 {
        match &self.cast {
            Cast::Lone(agent) => agent.checksum(),
            Cast::Crowd(crowd) => crowd.checksum(),
        }
    }

    pub fn agents(&self) -> Vec<Member<'_>> {
        match &self.cast {
            Cast::Lone(agent) => vec![agent.as_ref()],
            Cast::Crowd(crowd) => crowd.ids().map(|id| crowd.get(id).unwrap()).collect(),
        }
    }

    /// Plays so many frames, and gives their trace.
    pub fn play(&mut self, frames: u64) -> String {
        for _ in 0..frames {
            writeln!(self.host.trace, "frame {}", self.host.frame).unwrap();
            self.frame();
            let state: String = self.agents().into_iter().map(describe).collect();
            self.host.trace += &state;
            (self.host.frame, self.host.calls) = (self.host.frame + 1, 0);
        }
        std::mem::take(&mut self.host.trace)
    }

    fn frame(&mut self) {
        let Self { cast, guest, host } = self;
        let mut dice = Dice::of(&[host.seed, host.frame]);
        let dt = Duration::from_millis(dice.pick(&[100, 100, 100, 100, 50, 0, 16, 350]));
        // In a quiet case agents get the chance to sleep.
        let bustle = Dice::of(&[host.seed]).pick(&[25, 50, 70]);
        let is_first = host.frame == 0;
        match cast {
            Cast::Lone(agent) => {
                if is_first {
                    attach(agent.as_mut(), guest.as_ref(), host);
                }
                while dice.chance(bustle) {
                    meddle(agent.as_mut(), guest.as_ref(), &mut dice, host);
                }
                let status = agent.tick(host, dt);
                writeln!(host.trace, "status {}", status as u8).unwrap();
            }
            Cast::Crowd(crowd) => {
                for id in crowd.ids().collect::<Vec<_>>() {
                    if is_first {
                        attach(crowd.get_mut(id).unwrap(), guest.as_ref(), host);
                        crowd.set_period(id, dice.pick(&[1, 2, 3])).unwrap();
                    }
                    while dice.chance(bustle) {
                        meddle(crowd.get_mut(id).unwrap(), guest.as_ref(), &mut dice, host);
                    }
                    match dice.below(60) {
                        0..3 => crowd.pause(id),
                        3..10 => crowd.resume(id),
                        10 | 11 => crowd.set_period(id, dice.pick(&[1, 2, 5])),
                        12 => crowd.despawn(id, host),
                        _ => Ok(()),
                    }
                    .unwrap();
                }
                if crowd.len() < crowd.capacity() && dice.chance(20) {
                    let id = crowd.spawn(host.frame);
                    writeln!(host.trace, "spawn {}", id.to_bits()).unwrap();
                }
                match dice.chance(12) {
                    true => crowd.tick_at_most(2, host, dt),
                    false => crowd.tick(host, dt),
                }
            }
        }
    }
}

fn attach(mut agent: AgentMut<'_, AnyLeaf>, guest: Option<&Program<AnyLeaf>>, host: &mut Host) {
    if let Some(guest) = guest {
        agent.attach(SLOT, Agent::new(guest, host.frame), host).unwrap();
    }
}

/// Does one of the things that a host can do to an agent between ticks.
fn meddle(
    mut agent: AgentMut<'_, AnyLeaf>,
    guest: Option<&Program<AnyLeaf>>,
    dice: &mut Dice,
    host: &mut Host,
) {
    match dice.below(60) {
        0 => agent.halt(host),
        1 => drop(agent.detach(SLOT, host).unwrap()),
        2 | 3 => attach(agent, guest, host),
        4..12 if let Some(attached) = agent.attached_mut(SLOT).unwrap() => signal(attached, dice),
        _ => signal(agent, dice),
    }
}

/// Raises an event or writes a variable.
fn signal(mut agent: AgentMut<'_, AnyLeaf>, dice: &mut Dice) {
    if dice.chance(18) {
        agent.raise(agent.program().event(dice.pick(&EVENTS)).unwrap()).unwrap();
    } else {
        let (name, ty) = dice.pick(&VARIABLES);
        agent.set(agent.program().var(name).unwrap(), dice.value(ty)).unwrap();
    }
}

/// A line for the agent, and one for any that is attached to it.
fn describe(agent: Member<'_>) -> String {
    let (key, clock, is_running) = (agent.key(), agent.clock().as_nanos(), agent.is_running());
    let variables = spell(agent.variables().map(|(_, value)| value));
    let mut text = format!("agent {key} clock={clock} running={is_running} [{variables}]");
    for node in agent.stack() {
        write!(text, " {}@{}", node.name(), node.index()).unwrap();
    }
    text.push('\n');
    text.extend(agent.attached(SLOT).unwrap().map(|guest| format!("attached {}", describe(guest))));
    text
}
