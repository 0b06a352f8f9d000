//! Many agents of one program, side by side in memory.

#[cfg(feature = "probe")]
pub(crate) mod census;
#[cfg(feature = "rayon")]
mod parallel;
mod part;
mod places;
mod schedule;
mod tick;

use alloc::vec::Vec;
use core::fmt;

pub use part::Part;
pub(crate) use schedule::{Life, Member, Schedule};

use crate::error::{Error, ErrorKind};
use crate::host::Dispatch;
use crate::program::Program;
use crate::storage::{Agent, AgentMut, AgentRef, Attachment, Exclusive, Shared};

/// Names an agent of a [`Crowd`] until it is despawned. After that it is an error to use, even
/// when another agent has taken its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AgentId {
    index: u32,
    generation: u32,
}

impl AgentId {
    /// Its place in the crowd, which is also its [key](crate::Call::key) unless the host
    /// [chose one](Crowd::spawn_with_key). Places are reused, and stay below [`Crowd::capacity`],
    /// so a host can keep its own data for agents in an array.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The id as a number, for a save game or a [`Handle`](crate::Handle).
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.index)
    }

    /// The id that gave this number.
    pub fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

/// Many agents of one program in contiguous memory, ticked in one call.
///
/// Agents that are asleep are not touched. Spawning reuses the places of despawned agents, so once
/// a crowd has been as large as it gets, nothing allocates.
///
/// ```
/// use bt_vm::{Bindings, Call, Crowd, Duration, Program, Status};
///
/// let bytecode = bt_compiler::compile_source("action step() tree main { step() wait(1s) }")?;
/// let leaves = Bindings::new().action("step", |steps: &mut [u32], call: Call| {
///     steps[call.key() as usize] += 1;
///     Status::Success
/// });
/// let mut crowd = Crowd::new(&Program::new(&bytecode, leaves)?);
/// let (near, far) = (crowd.spawn(1), crowd.spawn(2));
/// crowd.pause(far)?;
///
/// let mut steps = [0; 2];
/// for _ in 0..30 {
///     crowd.tick(&mut steps[..], Duration::from_millis(100));
/// }
/// assert_eq!((steps[near.index()], steps[far.index()]), (3, 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Crowd<B> {
    pub(crate) program: Program<B>,
    /// The bytes of each place.
    pub(crate) states: Vec<u8>,
    /// The slots of each place.
    pub(crate) attachments: Vec<Option<Attachment<B>>>,
    pub(crate) schedule: Schedule,
}

impl<B> Crowd<B> {
    /// An empty crowd.
    pub fn new(program: &Program<B>) -> Self {
        Self {
            program: program.clone(),
            states: Vec::new(),
            attachments: Vec::new(),
            schedule: Schedule::default(),
        }
    }

    /// The program that its agents run.
    pub fn program(&self) -> &Program<B> {
        &self.program
    }

    /// How many agents it has.
    pub fn len(&self) -> usize {
        self.capacity() - self.schedule.free.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many places it has, free ones included: the most agents that it has had at once.
    pub fn capacity(&self) -> usize {
        self.schedule.members.len()
    }

    /// Makes room, so that the next `additional` spawns allocate nothing.
    pub fn reserve(&mut self, additional: usize) {
        let code = self.program.code();
        self.states.reserve(additional.saturating_mul(code.map.initial.len()));
        self.attachments.reserve(additional.saturating_mul(code.interface.slots.len()));
        self.schedule.reserve(additional);
        self.schedule.keys.reserve(self.capacity().saturating_add(additional));
    }

    /// Adds a new agent, whose first tick is the crowd's next.
    pub fn spawn(&mut self, seed: u64) -> AgentId {
        let index = self.schedule.admit();
        let code = self.program.code();
        let size = code.map.initial.len();
        if index * size == self.states.len() {
            self.states.extend_from_slice(&code.map.initial);
            self.attachments.extend(code.interface.slots.iter().map(|_| None));
        } else {
            self.states[index * size..][..size].copy_from_slice(&code.map.initial);
        }
        code.map.layout.seed(&mut self.states[index * size..], seed);
        AgentId { index: index as u32, generation: self.schedule.members[index].generation }
    }

    /// Like [`spawn`](Self::spawn), with the [key](crate::Call::key) that the agent's calls will
    /// carry in place of its index. So one host can tell the agents of several crowds apart.
    pub fn spawn_with_key(&mut self, seed: u64, key: u64) -> AgentId {
        let id = self.spawn(seed);
        self.schedule.keys.set(id.index(), key);
        id
    }

    /// Halts an agent and removes it, with any agents attached to it.
    pub fn despawn<H: ?Sized>(&mut self, id: AgentId, host: &mut H) -> Result<(), Error>
    where
        B: Dispatch<H>,
    {
        let mut agent = self.get_mut(id)?;
        agent.halt(host);
        agent.storage.attachments.fill_with(|| None);
        self.schedule.release(id.index());
        Ok(())
    }

    /// The agent at a place, if there is one.
    #[inline]
    pub fn id_at(&self, index: usize) -> Option<AgentId> {
        let member = self.schedule.members.get(index).filter(|member| member.life != Life::Free)?;
        Some(AgentId { index: index as u32, generation: member.generation })
    }

    /// The ids of all its agents, in the order in which they are ticked.
    pub fn ids(&self) -> impl Iterator<Item = AgentId> {
        (0..self.capacity()).filter_map(|index| self.id_at(index))
    }

    /// Looks at an agent.
    pub fn get(&self, id: AgentId) -> Result<AgentRef<'_, B>, Error> {
        Ok(Agent::over(self.view(self.find(id)?)))
    }

    /// Lends an agent: to set its variables, raise its events, halt it or reset it.
    #[inline(always)]
    pub fn get_mut(&mut self, id: AgentId) -> Result<AgentMut<'_, B>, Error> {
        let index = self.find(id)?;
        Ok(Agent::over(self.view_mut(index)))
    }

    /// Lends every agent, paused ones too. A tick made here is outside the crowd's schedule, and
    /// knows nothing of pauses and periods. To write each blackboard and tick in one pass, use
    /// [`Part::for_each_including_sleepers`].
    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = AgentMut<'_, B>> {
        self.whole(0).into_agents().map(|(_, agent)| agent)
    }

    /// Ticks an agent on only every `frames`th tick of the crowd, with all the time since its last.
    /// Agents with the same period are spread evenly over the frames. 1 is the default.
    pub fn set_period(&mut self, id: AgentId, frames: u16) -> Result<(), Error> {
        if frames == 0 {
            return Err(Error::new(
                ErrorKind::OutOfRange,
                "a period is at least one frame; to stop an agent, pause it",
            ));
        }
        self.reschedule(id, |member| member.period = frames)
    }

    /// Stops an agent's clock, and with it its timers. Its actions stay running, but get no ticks.
    pub fn pause(&mut self, id: AgentId) -> Result<(), Error> {
        self.reschedule(id, |member| member.life = Life::Paused)
    }

    /// Lets a paused agent go on from where it was.
    pub fn resume(&mut self, id: AgentId) -> Result<(), Error> {
        self.reschedule(id, |member| member.life = Life::Active)
    }

    /// Whether an agent is [paused](Self::pause).
    pub fn is_paused(&self, id: AgentId) -> Result<bool, Error> {
        Ok(self.schedule.members[self.find(id)?].life == Life::Paused)
    }

    fn reschedule(&mut self, id: AgentId, change: impl FnOnce(&mut Member)) -> Result<(), Error> {
        self.get_mut(id)?;
        let mut member = self.schedule.with_time_owed(id.index());
        change(&mut member);
        self.schedule.put(id.index(), member);
        Ok(())
    }

    #[inline]
    fn find(&self, id: AgentId) -> Result<usize, Error> {
        match self.id_at(id.index()) {
            Some(found) if found == id => Ok(id.index()),
            _ => Err(Error::new(
                ErrorKind::StaleId,
                "the agent has been despawned, or is not of this crowd",
            )),
        }
    }

    pub(crate) fn view(&self, index: usize) -> Shared<'_, B> {
        let (size, slots) =
            (self.program.code().map.initial.len(), self.program.code().interface.slots.len());
        let (state, attachments) =
            (&self.states[index * size..][..size], &self.attachments[index * slots..][..slots]);
        Shared {
            program: &self.program,
            state,
            attachments,
            key: self.schedule.keys.of(index),
            lag: self.schedule.lag(index),
        }
    }

    #[inline(always)]
    pub(crate) fn view_mut(&mut self, index: usize) -> Exclusive<'_, B> {
        let (size, slots) =
            (self.program.code().map.initial.len(), self.program.code().interface.slots.len());
        let (state, attachments) = (
            &mut self.states[index * size..][..size],
            &mut self.attachments[index * slots..][..slots],
        );
        let Schedule { due, members, now, keys, .. } = &mut self.schedule;
        due[index].catch_up(&mut members[index], state, *now);
        Exclusive::new(&self.program, state, attachments, keys.of(index))
    }
}

impl<B> fmt::Debug for Crowd<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd")
            .field("program", &self.program)
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}
