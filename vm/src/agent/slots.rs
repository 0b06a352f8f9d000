//! Attaching agents to slots.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::storage::sealed::{View, ViewMut};
use super::{Agent, AgentMut, AgentRef, Exclusive, Shared, Storage, StorageMut};
use crate::block::{Block, CLOCK};
use crate::bytecode::{Kind, LeafId, NodeOp, Parameter, Type};
use crate::error::{Error, ErrorKind};
use crate::host::Dispatch;
use crate::limits::Limit;
use crate::link::{Cell, Code};
use crate::observe::Cause;
use crate::run::Machine;

/// An agent in a slot.
pub(crate) struct Guest<B> {
    pub agent: Agent<B>,
    /// For each of the slot's parameters, the variable that it is copied to.
    pub cells: Box<[Cell]>,
    /// The owner's clock when this one's was last brought up to it.
    pub synced: i64,
}

impl<B> Guest<B> {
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

/// How many levels of agents are attached, this one included.
pub(crate) fn levels<B>(guests: &[Option<Guest<B>>]) -> u32 {
    1 + guests.iter().flatten().map(|guest| levels(&guest.agent.storage.guests)).max().unwrap_or(0)
}

impl<B> Exclusive<'_, B> {
    /// Whether there is room for so many levels of agents below this one.
    pub(crate) fn check_depth(&self, below: u32) -> Result<(), Error> {
        let above = (u32::BITS - self.path.leading_zeros()).div_ceil(8);
        Ok(self
            .program
            .bytecode()
            .limits()
            .check(Limit::AttachmentDepth, (above + below).into())?)
    }
}

impl<B, S: Storage<B>> Agent<B, S> {
    /// The agent in a slot, if it is filled.
    pub fn attached(&self, slot: &str) -> Result<Option<AgentRef<'_, B>>, Error> {
        let owner = self.storage.view();
        let guest = &owner.guests[owner.program.code().find_slot(slot)?];
        Ok(guest.as_ref().map(|guest| Agent::over(guest.view(&owner))))
    }
}

impl<B, S: StorageMut<B>> Agent<B, S> {
    /// The agent in a slot, if it is filled: to set its variables, raise its events or fill its slots.
    pub fn attached_mut(&mut self, slot: &str) -> Result<Option<AgentMut<'_, B>>, Error> {
        let Exclusive { program, state, guests, key, path } = self.storage.view_mut();
        let slot = program.code().find_slot(slot)?;
        let guest = guests[slot].as_mut();
        Ok(guest.map(|guest| {
            Agent::over(guest.catch_up(state.time(CLOCK), key, slot_path(path, slot)).0)
        }))
    }

    /// Puts an agent in a slot. The one that was there is halted and given back.
    ///
    /// The agent needs a blackboard variable for each of the slot's parameters, of the same name
    /// and type. If it is refused it is dropped, and the slot stays as it was.
    pub fn attach<H: ?Sized>(
        &mut self,
        slot: &str,
        agent: Agent<B>,
        host: &mut H,
    ) -> Result<Option<Agent<B>>, Error>
    where
        B: Dispatch<H>,
    {
        let owner = self.storage.view_mut();
        let code = owner.program.code();
        let index = code.find_slot(slot)?;
        owner.check_depth(levels(&agent.storage.guests))?;
        let cells = code.fit(code.slots[index], agent.storage.program.code())?;
        let synced = owner.state.time(CLOCK);
        Ok(self.replace(index, Some(Guest { agent, cells, synced }), host))
    }

    /// Empties a slot. The agent that was there is halted and given back.
    pub fn detach<H: ?Sized>(&mut self, slot: &str, host: &mut H) -> Result<Option<Agent<B>>, Error>
    where
        B: Dispatch<H>,
    {
        let index = self.storage.view().program.code().find_slot(slot)?;
        Ok(self.replace(index, None, host))
    }

    fn replace<H: ?Sized>(
        &mut self,
        slot: usize,
        guest: Option<Guest<B>>,
        host: &mut H,
    ) -> Option<Agent<B>>
    where
        B: Dispatch<H>,
    {
        Machine::at_rest(self.storage.view_mut(), host, |machine| {
            machine.halt_guest(slot, Cause::Host)
        });
        let owner = self.storage.view_mut();
        owner.program.code().wake(owner.state);
        core::mem::replace(&mut owner.guests[slot], guest).map(|old| old.agent)
    }
}

impl Code {
    pub(crate) fn find_slot(&self, name: &str) -> Result<usize, Error> {
        self.slots
            .iter()
            .position(|&slot| *self.module()[slot].name == *name)
            .ok_or_else(|| Error::unknown("slot", name))
    }

    /// The variables of `guest` that the slot's parameters go to.
    pub(crate) fn fit(&self, slot: LeafId, guest: &Self) -> Result<Box<[Cell]>, Error> {
        let parameters = self.module()[slot].parameters.iter().enumerate();
        let fits: Vec<_> = parameters
            .map(|(index, parameter)| self.fit_parameter(slot, index, parameter, guest))
            .collect();
        let faults: Vec<&str> =
            fits.iter().filter_map(|fit| fit.as_ref().err().map(String::as_str)).collect();
        if !faults.is_empty() {
            let name = &self.module()[slot].name;
            return Err(Error::new(
                ErrorKind::WrongType,
                format_args!("the agent does not fit `{name}`: {}", faults.join("; ")),
            ));
        }
        Ok(fits.into_iter().flatten().collect())
    }

    fn fit_parameter(
        &self,
        slot: LeafId,
        index: usize,
        parameter: &Parameter,
        guest: &Self,
    ) -> Result<Cell, String> {
        let (module, guest_module, name) = (self.module(), guest.module(), &parameter.name);
        let wanted = module.type_signature(parameter.ty);
        let found = guest_module.blackboard().find(|(_, variable, _)| variable.name == *name);
        let (id, variable, _) = found.ok_or_else(|| format!("it needs `var {name}: {wanted}`"))?;

        let widened = Type {
            optional: parameter.ty.optional || !parameter.by_ref && variable.ty.optional,
            ..parameter.ty
        };
        let found = guest_module.type_signature(variable.ty);
        if found != module.type_signature(widened) {
            return Err(format!("its `{name}` is `{found}`, not `{wanted}`"));
        }
        if parameter.ty.kind == Kind::String
            && let Some(call) =
                module.subtree(self.root).find(|&node| module[node].op == NodeOp::Call(slot))
            && let Some(text) =
                module.constant(module.operands_of(call)[index]).filter(|text| !text.is_none())
            && guest_module.find_string(module.string(text)).is_none()
        {
            return Err(format!(
                "its program has no string literal {:?} for `{name}`",
                module.string(text)
            ));
        }
        Ok(guest.blackboard[id.index()])
    }
}
