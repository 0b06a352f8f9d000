//! Reads saves: checks all of one against the program that it holds, and only then moves its agents
//! to the game's programs as a reload would.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::{self, Vec};
use core::fmt;

use super::records::Record;
use super::save::{FORMAT, Save, SavedAgent, SavedCrowd, SavedProgram};
use super::{Reload, Report};
use crate::agent::{Agent, Guest, Owned};
use crate::block::{Block, CLOCK};
use crate::bytecode::{Bytecode, Kind};
use crate::crowd::{Crowd, Life, Member};
use crate::error::{Error, ErrorKind, LoadError};
use crate::host::{Binding, Dispatch};
use crate::limits::Limit;
use crate::link::{Code, LinkOptions};
use crate::program::{Program, bind};
use crate::value::{Handle, Plain, Raw};

/// Restores a [saved](Agent::save) agent or crowd, into the program that saved it or a later
/// version of that.
///
/// ```
/// use bt_vm::{Agent, Bindings, Call, Duration, Handle, Program, Restore, Status};
///
/// let source = "var home: handle action walk(to: handle) tree main { walk(home) }";
/// let leaves = Bindings::new().action("walk", |_: &mut (), _: Call, _: Handle| Status::Running);
/// let program = Program::new(&bt_compiler::compile_source(source)?, leaves)?;
/// let mut agent = Agent::new(&program, 0);
/// agent.set(program.var("home")?, Handle(7))?;
/// agent.tick(&mut (), Duration::from_millis(16));
/// let save = agent.save();
///
/// let (agent, report) = Restore::new(&program).handles(|old| Handle(old.0 + 100)).agent(&save, &mut ())?;
/// assert_eq!(agent.get(program.var::<Handle>("home")?)?, Handle(107));
/// assert_eq!(&*report.running[0].action, "walk");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Restore<'a, B> {
    program: &'a Program<B>,
    handles: Box<dyn FnMut(Handle) -> Handle + 'a>,
    attached: Resolver<'a, B>,
}

type Resolver<'a, B> = Box<dyn FnMut(&str, u64) -> Option<Program<B>> + 'a>;

impl<'a, B: Binding + Clone> Restore<'a, B> {
    /// Restores into this program.
    pub fn new(program: &'a Program<B>) -> Self {
        Self { program, handles: Box::new(|handle| handle), attached: Box::new(|_, _| None) }
    }

    /// Passes every saved handle through a function, for games whose entities get new ids on loading.
    #[must_use]
    pub fn handles(self, remap: impl FnMut(Handle) -> Handle + 'a) -> Self {
        Self { handles: Box::new(remap), ..self }
    }

    /// Chooses the program for each attached agent, from the name of its slot and the
    /// [key](Agent::with_key) that it had when attached. By default, and for `None`, it goes on with
    /// the program in the save, linked to the same binding as its owner.
    #[must_use]
    pub fn attached(self, choose: impl FnMut(&str, u64) -> Option<Program<B>> + 'a) -> Self {
        Self { attached: Box::new(choose), ..self }
    }

    /// Restores one agent. The host is called only to halt what a changed program has no place
    /// for, and only once the whole save has been found sound.
    pub fn agent<H: ?Sized>(self, save: &[u8], host: &mut H) -> Result<(Agent<B>, Report), Error>
    where
        B: Dispatch<H>,
    {
        let (mut reader, None) = Reader::open(self, save)? else {
            return Err(wrong_sort("a crowd", "an agent"));
        };
        let mut agent = reader.agent(None, 0)?;
        let reloads = reader.finish()?;
        let report = agent.reload_all(&reloads, host);
        Ok((agent, report))
    }

    /// Restores a crowd, as [`agent`](Self::agent) does.
    pub fn crowd<H: ?Sized>(self, save: &[u8], host: &mut H) -> Result<(Crowd<B>, Report), Error>
    where
        B: Dispatch<H>,
    {
        let (mut reader, Some(saved)) = Reader::open(self, save)? else {
            return Err(wrong_sort("an agent", "a crowd"));
        };
        let mut crowd = reader.crowd(saved)?;
        let reloads = reader.finish()?;
        let report = crowd.reload_all(&reloads, host);
        Ok((crowd, report))
    }
}

impl<B> fmt::Debug for Restore<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Restore").field(self.program).finish()
    }
}

fn wrong_sort(found: &str, wanted: &str) -> Error {
    Error::new(ErrorKind::InvalidData, format_args!("this is the save of {found}, not of {wanted}"))
}

fn ensure(holds: bool) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(LoadError::malformed("its agents do not add up").into()) }
}

struct Reader<'a, B> {
    options: Restore<'a, B>,
    saved: Vec<SavedProgram>,
    agents: vec::IntoIter<SavedAgent>,
    /// What the agents of each saved program are first built for, by the address of the game's
    /// program that they are to end up with, or 0.
    linked: BTreeMap<(u32, usize), Program<B>>,
    /// Keeps those addresses in use.
    targets: Vec<Program<B>>,
    reloads: Vec<Reload<B>>,
    /// How many more bytes of state the save may ask for.
    allowance: usize,
}

impl<'a, B: Binding + Clone> Reader<'a, B> {
    fn open(options: Restore<'a, B>, bytes: &[u8]) -> Result<(Self, Option<SavedCrowd>), Error> {
        let Save { programs, agents, crowd } = FORMAT.open(bytes)?;
        let allowance =
            (Limit::AgentBytes.most() as usize).saturating_add(bytes.len().saturating_mul(1024));
        let (linked, targets, reloads) = (BTreeMap::new(), Vec::new(), Vec::new());
        Ok((
            Self {
                options,
                saved: programs,
                agents: agents.into_iter(),
                linked,
                targets,
                reloads,
                allowance,
            },
            crowd,
        ))
    }

    fn finish(mut self) -> Result<Vec<Reload<B>>, Error> {
        ensure(self.agents.next().is_none()).map(|()| self.reloads)
    }

    /// The program to build an agent for: `target` if that is what was saved, and else the saved one.
    fn program(&mut self, index: u32, target: Option<&Program<B>>) -> Result<Program<B>, Error> {
        let key = (index, target.map_or(0, |target| core::ptr::from_ref(target.code()).addr()));
        if let Some(program) = self.linked.get(&key) {
            return Ok(program.clone());
        }
        ensure((index as usize) < self.saved.len())?;
        let saved = &self.saved[index as usize];
        let program = match target {
            Some(target)
                if saved.root == target.code().root
                    && saved.module == target.code().module().stripped() =>
            {
                target.clone()
            }
            _ => {
                let old = link(saved, target.unwrap_or(self.options.program), target.is_some())?;
                self.reloads.extend(target.map(|target| Reload::new(&old, target)));
                old
            }
        };
        self.targets.extend(target.cloned());
        self.linked.insert(key, program.clone());
        Ok(program)
    }

    /// A few bytes of a save must not be able to claim gigabytes, beyond what the game's own
    /// program would.
    fn spend(&mut self, program: &Program<B>, target: Option<&Program<B>>) -> Result<(), Error> {
        let size = |program: &Program<B>| {
            program.code().initial.len() + program.code().slots.len() * size_of::<Guest<B>>()
        };
        let extra = size(program).saturating_sub(target.map_or(0, |target| 4 * size(target)));
        self.allowance = self
            .allowance
            .checked_sub(extra)
            .ok_or(LoadError::malformed("its agents are too large for its size"))?;
        Ok(())
    }

    /// The next agent, with those attached to it. `slot` is the name of the one that it is in.
    fn agent(&mut self, slot: Option<&str>, depth: u64) -> Result<Agent<B>, Error> {
        let SavedAgent { program, key, mut records, slots } =
            self.agents.next().ok_or(LoadError::malformed("an agent is missing"))?;
        ensure(slot.is_some() || program == 0)?;
        self.options.program.bytecode().limits().check(Limit::AttachmentDepth, depth)?;
        let target = match slot {
            Some(slot) => (self.options.attached)(slot, key),
            None => Some(self.options.program.clone()),
        };
        let program = self.program(program, target.as_ref())?;
        self.spend(&program, target.as_ref())?;

        let code = program.code();
        code.rebuild(&records, 0)?;
        code.remap_handles(&mut records, &mut self.options.handles);
        let state = code.rebuild(&records, 0)?;
        let synced = state.time(CLOCK);

        ensure(slots.len() == code.slots.len())?;
        let guests = code.slots.iter().zip(slots).map(|(&slot, is_filled)| {
            let guest = is_filled
                .then(|| self.agent(Some(&code.module()[slot].name), depth + 1))
                .transpose()?;
            guest
                .map(|agent| {
                    Ok(Guest { cells: code.fit(slot, agent.program().code())?, agent, synced })
                })
                .transpose()
        });
        let guests = guests.collect::<Result<_, Error>>()?;
        Ok(Agent::over(Owned { program, state, guests, key }))
    }

    fn crowd(&mut self, saved: SavedCrowd) -> Result<Crowd<B>, Error> {
        let target = self.options.program;
        let mut crowd = Crowd::new(&self.program(0, Some(target))?);
        let free: BTreeSet<u32> = saved.free.iter().copied().collect();
        ensure(free.len() == saved.free.len() && saved.cursor as usize <= saved.members.len())?;
        ensure(free.last().is_none_or(|&last| (last as usize) < saved.members.len()))?;

        for member in saved.members {
            let index = crowd.schedule.grow();
            let (since, period) = (member.owed as i64, member.period as u16);
            ensure(since >= 0 && period > 0 && u32::from(period) == member.period)?;
            ensure((member.life == Life::Free) == free.contains(&(index as u32)))?;
            crowd.schedule.put(index, Member::new(member.life, member.generation, period, since));
            let agent = match member.life {
                Life::Free => self
                    .spend(&crowd.program, Some(target))
                    .map(|()| Agent::new(&crowd.program, 0))?,
                Life::Active | Life::Paused => self.agent(None, 0)?,
            };
            crowd.push_place(agent);
        }
        crowd.schedule.free.extend(saved.free);
        (crowd.schedule.frame, crowd.schedule.cursor) = (saved.frame, saved.cursor as usize);
        Ok(crowd)
    }
}

/// Links a saved program with the binding, limits and observation of `like`. One that is only there to be halted may do without
/// the leaves that the host no longer has.
fn link<B: Binding + Clone>(
    saved: &SavedProgram,
    like: &Program<B>,
    only_to_halt: bool,
) -> Result<Program<B>, Error> {
    let bytecode = Bytecode::verify(saved.module.clone(), *like.bytecode().limits())?;
    let tree = bytecode.module().trees.iter().find(|tree| tree.start == Some(saved.root));
    let name = &tree.ok_or(LoadError::malformed("it starts at no tree"))?.name;
    let options = LinkOptions::new().tree(name).observe(like.code().is_observed);
    if !only_to_halt {
        return Program::with_options(&bytecode, like.binding().clone(), options);
    }
    let (numbers, _) = bind(bytecode.module(), like.binding());
    let code = Code::link(&bytecode, saved.root, &numbers, &options)?;
    Ok(Program::from_code(code, like.binding().clone()))
}

impl Code {
    /// The records must be sound.
    fn remap_handles(&self, records: &mut [Record], remap: &mut impl FnMut(Handle) -> Handle) {
        let mut map = |kind: Kind, value: &mut Raw| {
            if kind == Kind::Handle && !value.is_none() {
                *value = remap(value.get()).raw();
            }
        };
        for record in records {
            match record {
                Record::Variable(variable, value) => map(self.module()[*variable].ty.kind, value),
                Record::Field(node, index, value) => self
                    .kept_field(*node, *index)
                    .into_iter()
                    .for_each(|field| map(field.ty.kind, value)),
                _ => {}
            }
        }
    }
}
