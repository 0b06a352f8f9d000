//! Where an agent's bytes are: in the agent itself, or borrowed from a crowd or an owner.

use alloc::boxed::Box;

use super::Guest;
use crate::block::{Block, CLOCK};
use crate::program::Program;

/// Where an [`Agent`](super::Agent) keeps its state. Name it to accept an agent of any sort.
pub trait Storage<B>: sealed::View<B> {}

/// [`Storage`] that can be changed.
pub trait StorageMut<B>: Storage<B> + sealed::ViewMut<B> {}

impl<B, S: sealed::View<B>> Storage<B> for S {}
impl<B, S: sealed::View<B> + sealed::ViewMut<B>> StorageMut<B> for S {}

pub(crate) mod sealed {
    pub trait View<B> {
        fn view(&self) -> super::Shared<'_, B>;
    }

    pub trait ViewMut<B> {
        fn view_mut(&mut self) -> super::Exclusive<'_, B>;
    }
}

/// The storage of an agent that stands alone.
pub struct Owned<B> {
    pub(crate) program: Program<B>,
    pub(crate) state: Box<[u8]>,
    /// One for each of the program's slots.
    pub(crate) guests: Box<[Option<Guest<B>>]>,
    pub(crate) key: u64,
}

/// The storage of an [`AgentRef`](super::AgentRef).
pub struct Shared<'a, B> {
    pub(crate) program: &'a Program<B>,
    pub(crate) state: &'a [u8],
    pub(crate) guests: &'a [Option<Guest<B>>],
    pub(crate) key: u64,
    /// Time that has passed for the agent, but has not yet been added to its clock.
    pub(crate) lag: i64,
}

/// The storage of an [`AgentMut`](super::AgentMut).
pub struct Exclusive<'a, B> {
    pub(crate) program: &'a Program<B>,
    pub(crate) state: &'a mut [u8],
    pub(crate) guests: &'a mut [Option<Guest<B>>],
    pub(crate) key: u64,
    /// A byte for each slot on the way down to this agent.
    pub(crate) path: u32,
}

impl<B> sealed::View<B> for Owned<B> {
    #[inline]
    fn view(&self) -> Shared<'_, B> {
        Shared {
            program: &self.program,
            state: &self.state,
            guests: &self.guests,
            key: self.key,
            lag: 0,
        }
    }
}

impl<B> sealed::ViewMut<B> for Owned<B> {
    #[inline]
    fn view_mut(&mut self) -> Exclusive<'_, B> {
        Exclusive {
            program: &self.program,
            state: &mut self.state,
            guests: &mut self.guests,
            key: self.key,
            path: 0,
        }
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
            guests: self.guests,
            key: self.key,
            lag: 0,
        }
    }
}

impl<B> sealed::ViewMut<B> for Exclusive<'_, B> {
    #[inline]
    fn view_mut(&mut self) -> Exclusive<'_, B> {
        Exclusive {
            program: self.program,
            state: self.state,
            guests: self.guests,
            key: self.key,
            path: self.path,
        }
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
