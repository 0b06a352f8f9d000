//! Names agents wherever they live, and ticks them.

use std::cell::{RefCell, RefMut};
use std::ffi::c_void;
use std::mem::MaybeUninit;

use bt_vm::{AgentId, Duration};

use crate::bindings::Host;
use crate::crowd::bt_crowd;
use crate::error::{BT_ERROR_UNSUPPORTED, Fault, Outcome, attempt, bt_result, require};
use crate::program::bt_program;
use crate::value::{self, bt_duration, bt_status, bt_string};
use crate::{BoundAgent, BoundAgentMut, slots};

/// Names an agent: one that stands alone, one of a crowd, or one in a slot of another. Copies name
/// the same agent, for as long as its crowd, or the agent that stands alone, has not been freed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bt_agent {
    /// Private. It is null in a `bt_agent` that names none.
    pub home: *mut c_void,
    /// In a crowd, its id, which outlives a save. The low 32 bits are its index there, which is
    /// also its key unless it was spawned with another.
    pub id: u64,
    /// Private.
    pub path: u32,
    /// Private.
    pub flags: u32,
}

const IN_CROWD: u32 = 1;

impl bt_agent {
    pub(crate) const NONE: Self = Self { home: std::ptr::null_mut(), id: 0, path: 0, flags: 0 };

    pub fn alone(agent: BoundAgent) -> Self {
        Self { home: Box::into_raw(Box::new(RefCell::new(agent))).cast(), ..Self::NONE }
    }

    pub fn member(crowd: &bt_crowd, id: AgentId) -> Self {
        let home = std::ptr::from_ref(crowd).cast_mut().cast();
        Self { home, id: id.to_bits(), path: 0, flags: IN_CROWD }
    }

    /// Does some work on the agent, during which it and its crowd are busy.
    #[inline]
    pub unsafe fn with<T>(self, work: impl FnOnce(BoundAgentMut<'_>) -> Outcome<T>) -> Outcome<T> {
        // SAFETY: the caller promises that the home has not been freed, and the flag says what it is.
        unsafe {
            if self.flags & IN_CROWD == 0 {
                return slots::descend(self.lone()?.as_mut(), self.path, work);
            }
            let mut crowd = self.crowd()?.lock()?;
            slots::descend(crowd.get_mut(AgentId::from_bits(self.id))?, self.path, work)
        }
    }

    /// Only such an agent keeps its seed, which a borrowed one would not pass on.
    pub fn is_alone(self) -> bool {
        self.flags & IN_CROWD == 0 && self.path == 0
    }

    #[inline]
    pub fn check_tickable(self) -> Outcome {
        match self.path {
            0 => Ok(()),
            _ => Err(Fault::new(BT_ERROR_UNSUPPORTED, "an agent in a slot is ticked by its owner")),
        }
    }

    /// A copy that stands alone.
    pub unsafe fn snapshot(self) -> Outcome<BoundAgent> {
        // SAFETY: the caller's promise is passed on.
        unsafe {
            match self.is_alone() {
                true => Ok(self.lone()?.snapshot()),
                false => self.with(|agent| Ok(agent.snapshot())),
            }
        }
    }

    /// For what only an agent that stands alone can do.
    pub unsafe fn as_lone<'a>(self, otherwise: &str) -> Outcome<RefMut<'a, BoundAgent>> {
        if !self.is_alone() {
            return Err(Fault::new(BT_ERROR_UNSUPPORTED, otherwise));
        }
        // SAFETY: the caller's promise is passed on, and the agent is in no crowd.
        unsafe { self.lone() }
    }

    /// For what only a member of a crowd can do.
    pub unsafe fn as_member<'a>(self) -> Outcome<(&'a bt_crowd, AgentId)> {
        if !self.home.is_null() && (self.flags & IN_CROWD == 0 || self.path != 0) {
            return Err(Fault::new(BT_ERROR_UNSUPPORTED, "the agent is not a member of a crowd"));
        }
        // SAFETY: the caller's promise is passed on, and the home is null or a crowd.
        Ok((unsafe { self.crowd() }?, AgentId::from_bits(self.id)))
    }

    #[inline]
    pub unsafe fn lone<'a>(self) -> Outcome<RefMut<'a, BoundAgent>> {
        // SAFETY: the caller knows it to be null or from `alone`.
        let agent = unsafe { self.home.cast::<RefCell<BoundAgent>>().as_ref() };
        require!(agent);
        agent.try_borrow_mut().map_err(|_| Fault::busy("agent"))
    }

    #[inline]
    unsafe fn crowd<'a>(self) -> Outcome<&'a bt_crowd> {
        // SAFETY: the caller knows it to be null or from `member`.
        unsafe { self.home.cast::<bt_crowd>().as_ref() }.ok_or_else(|| Fault::null("agent"))
    }
}

/// Makes an agent that stands alone. Its `random` draws depend only on `seed`, and every call of a
/// leaf carries `key`.
#[unsafe(no_mangle)]
pub extern "C" fn bt_agent_new(
    program: Option<&bt_program>,
    seed: u64,
    key: u64,
    out: Option<&mut MaybeUninit<bt_agent>>,
) -> bt_result {
    attempt(|| {
        require!(program, out);
        out.write(bt_agent::alone(BoundAgent::new(&program.0, seed).with_key(key)));
        Ok(())
    })
}

/// Frees an agent that stands alone, unless it names none. No leaf is called: halt it first if its
/// actions must hear of their end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_free(agent: bt_agent) -> bt_result {
    attempt(|| {
        if !agent.home.is_null() {
            // SAFETY: by the contract it is alive, so `alone` has boxed it; and nothing borrows it.
            unsafe {
                drop(
                    agent
                        .as_lone("an agent of a crowd is despawned, and one in a slot detached")?,
                );
                drop(Box::from_raw(agent.home.cast::<RefCell<BoundAgent>>()));
            }
        }
        Ok(())
    })
}

/// Advances the agent's clock by `dt` and runs its tree. `status` may be null.
///
/// A leaf that gives a value of the wrong type counts as failed. The tick goes on to its end, and
/// then returns the error. So does every other function that ticks. A negative `dt` counts as zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_tick(
    agent: bt_agent,
    host: *mut c_void,
    dt: bt_duration,
    status: Option<&mut MaybeUninit<bt_status>>,
) -> bt_result {
    let tick = |mut agent: BoundAgentMut<'_>| {
        Host::serve(host, |host| {
            let result = value::status(agent.tick(host, Duration::from_nanos(dt)));
            status.map(|status| status.write(result));
            Ok(())
        })
    };
    attempt(|| {
        agent.check_tickable()?;
        // SAFETY: by the contract.
        unsafe { agent.with(tick) }
    })
}

/// Halts whatever is running. The blackboard, cooldowns and limits stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_halt(agent: bt_agent, host: *mut c_void) -> bt_result {
    let halt = |mut agent: BoundAgentMut<'_>| {
        Host::serve(host, |host| {
            agent.halt(host);
            Ok(())
        })
    };
    // SAFETY: by the contract.
    attempt(|| unsafe { agent.with(halt) })
}

/// Halts the agent, empties its slots, and makes it as good as new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_reset(
    agent: bt_agent,
    host: *mut c_void,
    seed: u64,
) -> bt_result {
    // SAFETY: by the contract.
    attempt(|| unsafe {
        Host::serve(host, |host| {
            if agent.is_alone() {
                return agent.lone().map(|mut agent| agent.reset(host, seed));
            }
            agent.with(|mut agent| {
                agent.reset(host, seed);
                Ok(())
            })
        })
    })
}

/// The body of a function that reads one thing from an agent.
pub unsafe fn give<T>(
    agent: bt_agent,
    out: Option<&mut MaybeUninit<T>>,
    read: impl FnOnce(BoundAgentMut<'_>) -> Outcome<T>,
) -> bt_result {
    attempt(|| {
        require!(out);
        // SAFETY: the caller's promise is passed on.
        out.write(unsafe { agent.with(read) }?);
        Ok(())
    })
}

/// Gives the agent's key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_key(
    agent: bt_agent,
    out: Option<&mut MaybeUninit<u64>>,
) -> bt_result {
    // SAFETY: by the contract.
    unsafe { give(agent, out, |agent| Ok(agent.key())) }
}

/// Gives the sum of the times of its ticks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_clock(
    agent: bt_agent,
    out: Option<&mut MaybeUninit<bt_duration>>,
) -> bt_result {
    // SAFETY: by the contract.
    unsafe { give(agent, out, |agent| Ok(agent.clock().as_nanos())) }
}

/// Says whether its last tick answered `BT_RUNNING`, and it has not been halted since.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_is_running(
    agent: bt_agent,
    out: Option<&mut MaybeUninit<bool>>,
) -> bt_result {
    // SAFETY: by the contract.
    unsafe { give(agent, out, |agent| Ok(agent.is_running())) }
}

/// Gives for how long ticks would do nothing, unless the host sets a variable or raises an event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_sleeps_for(
    agent: bt_agent,
    out: Option<&mut MaybeUninit<bt_duration>>,
) -> bt_result {
    // SAFETY: by the contract.
    unsafe { give(agent, out, |agent| Ok(agent.sleeps_for().as_nanos())) }
}

/// A running node.
#[repr(C)]
pub struct bt_node {
    /// The leaf or tree that it calls, or else its keyword.
    pub name: bt_string,
    /// Its file. It is empty, and `line` is 0, if the bytecode is stripped.
    pub path: bt_string,
    /// Its line, from 1.
    pub line: u32,
    /// How many nodes lie above it.
    pub depth: u32,
}

/// Writes up to `capacity` of the running nodes, from the root on, and gives how many there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bt_agent_stack(
    agent: bt_agent,
    nodes: *mut bt_node,
    capacity: usize,
    out: Option<&mut MaybeUninit<usize>>,
) -> bt_result {
    let list = |agent: BoundAgentMut<'_>| {
        if nodes.is_null() && capacity > 0 {
            return Err(Fault::null("nodes"));
        }
        let stack = agent.stack();
        for (index, node) in stack.iter().take(capacity).enumerate() {
            let (path, line) =
                node.source().map_or(("", 0), |source| (source.path(), source.line()));
            let (name, path) = (node.name().into(), path.into());
            let node = bt_node { name, path, line: line as u32, depth: node.depth() as u32 };
            // SAFETY: by the contract there is room for `capacity` nodes.
            unsafe { nodes.add(index).write(node) };
        }
        Ok(stack.len())
    };
    // SAFETY: by the contract.
    unsafe { give(agent, out, list) }
}
