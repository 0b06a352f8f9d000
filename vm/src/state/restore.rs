//! Reads saves: checks all of one against the program that it holds, and only then moves its agents
//! to the game's programs as a reload would.
//!
//! A few bytes can describe a large agent. So checking keeps no agent's state, and each agent is
//! then built and moved before the next. Memory goes only to what the game is given.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::{self, Vec};
use core::fmt;

use super::migration::halt_for_good;
use super::rebuild::rebuild;
use super::records::Record;
use super::save::{FORMAT, Save, SavedAgent, SavedCrowd, SavedProgram};
use super::{Reload, Report};
use crate::block::{Block, CLOCK};
use crate::bytecode::{Bytecode, Kind};
use crate::code::{Cell, Code};
use crate::crowd::{Crowd, Life, Member};
use crate::error::{Error, ErrorKind, LoadError};
use crate::host::{Binding, Bound, Dispatch};
use crate::lifeline::Lifeline;
use crate::limits::Limit;
use crate::link::LinkOptions;
use crate::program::Program;
use crate::storage::sealed::ViewMut;
use crate::storage::{Agent, Attachment, Exclusive, Owned, slot_path, stand_in_seed};
use crate::value::{Handle, Plain};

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
    /// the program in the save, linked to the same binding as its owner. If the host can no longer
    /// serve that program, the agent is halted and dropped, and its slot is in
    /// [`emptied_slots`](Report::emptied_slots).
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
        let checked = reader.agent(None, 0)?;
        let mut report = Report::default();
        let agent = reader.finish()?.restore(checked, host, &mut report)?;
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
        let (mut crowd, places) = reader.crowd(saved)?;
        let (mover, mut report) = (reader.finish()?, Report::default());
        for (index, place) in places.into_iter().enumerate() {
            let agent = match place {
                Some(checked) => {
                    crowd.schedule.keys.set(index, checked.key);
                    mover.restore(checked, host, &mut report)?
                }
                None => Agent::new(&crowd.program, 0),
            };
            crowd.push_place(agent);
        }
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
    mover: Mover<B>,
}

/// A saved agent that has been found sound, with those attached to it.
struct Checked<B> {
    program: Program<B>,
    key: u64,
    seed: u64,
    records: Vec<Record>,
    /// One for each slot.
    attachments: Vec<Option<CheckedAttachment<B>>>,
}

/// An attached agent, and the variables that its slot's parameters are copied to.
type CheckedAttachment<B> = (Checked<B>, Box<[Cell]>);
/// One for each place of a crowd, with no agent if the place is free.
type Places<B> = Vec<Option<Checked<B>>>;

impl<'a, B: Binding + Clone> Reader<'a, B> {
    fn open(options: Restore<'a, B>, bytes: &[u8]) -> Result<(Self, Option<SavedCrowd>), Error> {
        if bytes.starts_with(&super::groups::FORMAT.magic) {
            return Err(wrong_sort("a group", "an agent or a crowd"));
        }
        let Save { programs, agents, crowd } = FORMAT.open(bytes)?;
        let reader = Self {
            options,
            saved: programs,
            agents: agents.into_iter(),
            linked: BTreeMap::new(),
            targets: Vec::new(),
            mover: Mover { reloads: Vec::new(), unserved: BTreeMap::new() },
        };
        Ok((reader, crowd))
    }

    fn finish(mut self) -> Result<Mover<B>, Error> {
        ensure(self.agents.next().is_none()).map(|()| self.mover)
    }

    /// The program to build an agent for: `target` if that is what was saved, and else the saved one.
    fn program(&mut self, index: u32, target: Option<&Program<B>>) -> Result<Program<B>, Error> {
        let key = (index, target.map_or(0, address));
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
                let (old, is_served) = link(saved, target.unwrap_or(self.options.program))?;
                match target {
                    Some(target) => self.mover.reloads.push(Reload::new(&old, target)),
                    None if is_served => {}
                    None => _ = self.mover.unserved.insert(address(&old), old.clone()),
                }
                old
            }
        };
        self.targets.extend(target.cloned());
        self.linked.insert(key, program.clone());
        Ok(program)
    }

    /// The next agent, with those attached to it. `slot` is the name of the one that it is in.
    fn agent(&mut self, slot: Option<&str>, depth: u64) -> Result<Checked<B>, Error> {
        let SavedAgent { program, key, records, slots, seed } =
            self.agents.next().ok_or(LoadError::malformed("an agent is missing"))?;
        ensure(slot.is_some() || program == 0)?;
        self.options.program.bytecode().limits().check(Limit::AttachmentDepth, depth)?;
        let target = match slot {
            Some(slot) => (self.options.attached)(slot, key),
            None => Some(self.options.program.clone()),
        };
        let program = self.program(program, target.as_ref())?;

        let code = program.code();
        let mut records = records.upgraded(code.module())?;
        rebuild(code, &records, 0)?;
        remap_handles(code, &mut records, &mut self.options.handles);

        ensure(slots.len() == code.interface.slots.len())?;
        let attachments = code.interface.slots.iter().zip(slots).map(|(&slot, is_filled)| {
            if !is_filled {
                return Ok(None);
            }
            let attachment = self.agent(Some(&code.module()[slot].name), depth + 1)?;
            let cells = crate::agent::fit(code, slot, attachment.program.code())?;
            Ok(Some((attachment, cells)))
        });
        let attachments = attachments.collect::<Result<_, Error>>()?;
        let seed = seed.unwrap_or_else(|| stand_in_seed(key));
        Ok(Checked { program, key, seed, records, attachments })
    }

    /// A crowd of the game's program that has only its schedule so far, and what is at each place.
    fn crowd(&mut self, saved: SavedCrowd) -> Result<(Crowd<B>, Places<B>), Error> {
        let target = self.options.program;
        // The saved program is checked even if the crowd is empty.
        self.program(0, Some(target))?;
        let (mut crowd, mut places) = (Crowd::new(target), Vec::new());
        let free: BTreeSet<u32> = saved.free.iter().copied().collect();
        ensure(free.len() == saved.free.len() && saved.cursor as usize <= saved.members.len())?;
        ensure(free.last().is_none_or(|&last| (last as usize) < saved.members.len()))?;

        for member in saved.members {
            let index = crowd.schedule.grow();
            let (since, period) = (member.owed as i64, member.period as u16);
            ensure(since >= 0 && period > 0 && u32::from(period) == member.period)?;
            ensure((member.life == Life::Free) == free.contains(&(index as u32)))?;
            crowd.schedule.put(index, Member::new(member.life, member.generation, period, since));
            places.push(match member.life {
                Life::Free => None,
                Life::Active | Life::Paused => Some(self.agent(None, 0)?),
            });
        }
        crowd.schedule.free.extend(saved.free);
        (crowd.schedule.frame, crowd.schedule.cursor) = (saved.frame, saved.cursor as usize);
        Ok((crowd, places))
    }
}

fn address<B>(program: &Program<B>) -> usize {
    core::ptr::from_ref(program.code()).addr()
}

/// Links a saved program with the binding, limits and observation of `like`, and says whether the
/// host serves all that it calls. If not, its agents may be halted, but never ticked.
fn link<B: Binding + Clone>(
    saved: &SavedProgram,
    like: &Program<B>,
) -> Result<(Program<B>, bool), Error> {
    let bytecode = Bytecode::verify(saved.module.clone(), *like.bytecode().limits())?;
    let module = bytecode.module();
    if !module.trees.iter().any(|tree| tree.start == Some(saved.root)) {
        return Err(LoadError::malformed("it starts at no tree").into());
    }
    let options = LinkOptions::new().observe(like.code().is_observed);
    let binding = like.binding().clone();
    let bound = Bound::new(module, saved.root, &binding);
    let is_served = bound.faults.is_empty();
    Ok((Program::link(&bytecode, saved.root, binding, bound, &options)?, is_served))
}

impl<B> Checked<B> {
    /// The agent as it was saved.
    fn build(self) -> Result<Agent<B>, Error> {
        let Self { program, key, seed, records, attachments } = self;
        let state = rebuild(program.code(), &records, 0)?;
        let synced = state.time(CLOCK);
        let attachments = attachments.into_iter().map(|attachment| {
            attachment
                .map(|(attachment, cells)| {
                    Ok(Attachment { agent: attachment.build()?, cells, synced })
                })
                .transpose()
        });
        let attachments = attachments.collect::<Result<_, Error>>()?;
        Ok(Agent::over(Owned { program, state, attachments, key, seed, lifeline: Lifeline::new() }))
    }
}

/// Takes agents from the programs of a save to those of the game.
struct Mover<B> {
    reloads: Vec<Reload<B>>,
    /// By address, the programs of attached agents that the host cannot serve, and for which the
    /// game has no other.
    unserved: BTreeMap<usize, Program<B>>,
}

impl<B> Mover<B> {
    fn restore<H: ?Sized>(
        &self,
        checked: Checked<B>,
        host: &mut H,
        report: &mut Report,
    ) -> Result<Agent<B>, Error>
    where
        B: Dispatch<H>,
    {
        let mut agent = checked.build()?;
        self.drop_unserved(agent.storage.view_mut(), host, report);
        agent.reload_all(&self.reloads, host, report);
        Ok(agent)
    }

    /// Halts and drops the agents below `owner` that cannot go on, with all that is attached to them.
    fn drop_unserved<H: ?Sized>(
        &self,
        mut owner: Exclusive<'_, B>,
        host: &mut H,
        report: &mut Report,
    ) where
        B: Dispatch<H>,
    {
        let key = owner.key;
        for slot in 0..owner.attachments.len() {
            let Some(attachment) = &mut owner.attachments[slot] else { continue };
            let path = slot_path(owner.path, slot);
            if !self.unserved.contains_key(&address(attachment.agent.program())) {
                let attachment = Exclusive { key, path, ..attachment.agent.storage.view_mut() };
                self.drop_unserved(attachment, host, report);
                continue;
            }
            halt_for_good(&mut owner, slot, host, report);
            owner.attachments[slot] = None;
        }
    }
}

/// The records must be sound.
fn remap_handles(code: &Code, records: &mut [Record], remap: &mut impl FnMut(Handle) -> Handle) {
    for record in records {
        let (ty, value) = match record {
            Record::Variable(variable, value) => (Some(code.module()[*variable].ty), value),
            Record::Field(node, purpose, value) => {
                (code.map.layout.find_field(*node, *purpose).map(|field| field.ty), value)
            }
            _ => continue,
        };
        if ty.is_some_and(|ty| ty.kind == Kind::Handle) && !value.is_none() {
            *value = remap(value.get()).raw();
        }
    }
}
