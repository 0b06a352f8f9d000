//! Where an agent's bytes are: in the agent itself, or borrowed from a crowd or an owner.

use alloc::boxed::Box;

use core::marker::PhantomData;

use crate::block::{Block, CLOCK};
use crate::code::Cell;
use crate::hash::Hash;
use crate::lifeline::Lifeline;
use crate::program::Program;
use sealed::{View, ViewMut};

/// An agent: a clock, a blackboard and a running-node stack, in one block of plain bytes.
///
/// It holds its [`Program`], so it cannot be ticked against another. Dropping it calls nothing:
/// [`halt`](Self::halt) it first if its actions must hear of their end.
pub struct Agent<B, S = Owned<B>> {
    pub(crate) storage: S,
    binding: PhantomData<fn() -> B>,
}

/// An agent borrowed from a crowd or a slot.
pub type AgentRef<'a, B> = Agent<B, Shared<'a, B>>;
/// An agent borrowed mutably from a crowd or a slot.
pub type AgentMut<'a, B> = Agent<B, Exclusive<'a, B>>;

impl<B, S> Agent<B, S> {
    #[inline]
    pub(crate) fn over(storage: S) -> Self {
        Self { storage, binding: PhantomData }
    }
}

/// Where an [`Agent`] keeps its state. Name it to accept an agent of any sort.
pub trait Storage<B>: sealed::View<B> {}

/// [`Storage`] that can be changed.
pub trait StorageMut<B>: Storage<B> + sealed::ViewMut<B> {}

impl<B, S: sealed::View<B>> Storage<B> for S {}
impl<B, S: sealed::View<B> + sealed::ViewMut<B>> StorageMut<B> for S {}

pub(crate) mod sealed {
    pub trait View<B> {
        fn view(&self) -> super::Shared<'_, B>;

        /// The seed, if it is kept. A crowd does not keep those of its agents.
        fn seed(&self) -> Option<u64> {
            None
        }
    }

    pub trait ViewMut<B> {
        fn view_mut(&mut self) -> super::Exclusive<'_, B>;

        fn keep_seed(&mut self, _seed: u64) {}

        fn lifeline(&mut self) -> Option<&mut super::Lifeline> {
            None
        }
    }
}

/// The storage of an agent that stands alone.
pub struct Owned<B> {
    pub(crate) program: Program<B>,
    pub(crate) state: Box<[u8]>,
    /// One for each of the program's slots.
    pub(crate) attachments: Box<[Option<Attachment<B>>]>,
    pub(crate) key: u64,
    /// What it was made with. An agent has a generator only if its program draws, and a patch may
    /// make it do so.
    pub(crate) seed: u64,
    pub(crate) lifeline: Lifeline,
}

/// The storage of an [`AgentRef`].
pub struct Shared<'a, B> {
    pub(crate) program: &'a Program<B>,
    pub(crate) state: &'a [u8],
    pub(crate) attachments: &'a [Option<Attachment<B>>],
    pub(crate) key: u64,
    /// Time that has passed for the agent, but has not yet been added to its clock.
    pub(crate) lag: i64,
}

/// The storage of an [`AgentMut`].
pub struct Exclusive<'a, B> {
    pub(crate) program: &'a Program<B>,
    pub(crate) state: &'a mut [u8],
    pub(crate) attachments: &'a mut [Option<Attachment<B>>],
    pub(crate) key: u64,
    /// A byte for each slot on the way down to this agent.
    pub(crate) path: u32,
    /// A copy of [`Program::is_native`]. A loop over a crowd could not keep it in a register otherwise, since any
    /// write to an agent's bytes might change it for all that the optimiser knows.
    pub(crate) is_native: bool,
}

impl<'a, B> Exclusive<'a, B> {
    /// An agent that is in no slot.
    #[inline(always)]
    pub(crate) fn new(
        program: &'a Program<B>,
        state: &'a mut [u8],
        attachments: &'a mut [Option<Attachment<B>>],
        key: u64,
    ) -> Self {
        Self { program, state, attachments, key, path: 0, is_native: program.is_native() }
    }
}

impl<B> sealed::View<B> for Owned<B> {
    fn seed(&self) -> Option<u64> {
        Some(self.seed)
    }

    #[inline]
    fn view(&self) -> Shared<'_, B> {
        Shared {
            program: &self.program,
            state: &self.state,
            attachments: &self.attachments,
            key: self.key,
            lag: 0,
        }
    }
}

impl<B> sealed::ViewMut<B> for Owned<B> {
    fn keep_seed(&mut self, seed: u64) {
        self.seed = seed;
    }

    fn lifeline(&mut self) -> Option<&mut Lifeline> {
        Some(&mut self.lifeline)
    }

    #[inline]
    fn view_mut(&mut self) -> Exclusive<'_, B> {
        Exclusive::new(&self.program, &mut self.state, &mut self.attachments, self.key)
    }
}

impl<B> sealed::View<B> for Shared<'_, B> {
    #[inline]
    fn view(&self) -> Shared<'_, B> {
        *self
    }
}

impl<B> sealed::View<B> for Exclusive<'_, B> {
    #[inline]
    fn view(&self) -> Shared<'_, B> {
        Shared {
            program: self.program,
            state: self.state,
            attachments: self.attachments,
            key: self.key,
            lag: 0,
        }
    }
}

impl<B> sealed::ViewMut<B> for Exclusive<'_, B> {
    #[inline]
    fn view_mut(&mut self) -> Exclusive<'_, B> {
        Exclusive { state: self.state, attachments: self.attachments, ..*self }
    }
}

impl<B> Clone for Shared<'_, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B> Copy for Shared<'_, B> {}

impl<B> Shared<'_, B> {
    pub(crate) fn clock(&self) -> i64 {
        self.state.time(CLOCK).saturating_add(self.lag)
    }
}

/// An agent in a slot.
pub(crate) struct Attachment<B> {
    pub agent: Agent<B>,
    /// For each of the slot's parameters, the variable that it is copied to.
    pub cells: Box<[Cell]>,
    /// The owner's clock when this one's was last brought up to it.
    pub synced: i64,
}

impl<B> Attachment<B> {
    /// Brings its clock up to its owner's, and says by how much.
    pub fn catch_up(
        &mut self,
        owner_clock: i64,
        key: u64,
        path: u32,
    ) -> (Exclusive<'_, B>, &[Cell], i64) {
        let elapsed = owner_clock.saturating_sub(self.synced).max(0);
        self.synced = owner_clock;
        let agent = Exclusive { key, path, ..self.agent.storage.view_mut() };
        agent.state.set_time(CLOCK, agent.state.time(CLOCK).saturating_add(elapsed));
        (agent, &self.cells, elapsed)
    }

    pub fn view(&self, owner: &Shared<'_, B>) -> Shared<'_, B> {
        Shared {
            key: owner.key,
            lag: owner.clock().saturating_sub(self.synced).max(0),
            ..self.agent.storage.view()
        }
    }
}

/// The path of the agent in a slot of the agent at `path`.
pub(crate) fn slot_path(path: u32, slot: usize) -> u32 {
    path << 8 | (slot as u32 + 1)
}

/// The seed of an agent whose own is not known: one of a crowd, or from a save of format 1.
pub(crate) fn stand_in_seed(key: u64) -> u64 {
    Hash::EMPTY.number(key).0
}
