//! Ticks and halts the agents that are attached to slots.

use super::calls::{MOST_ARGUMENTS, Phase};
use super::{Machine, UNMARKED};
use crate::agent::slot_path;
use crate::block::{Block, CLOCK, ROOT};
use crate::bytecode::{Kind, Module};
use crate::host::Dispatch;
use crate::link::{Cell, Pc, SiteId, Source};
use crate::observe::Cause;
use crate::value::{Raw, Status};

impl<B: Dispatch<H>, H: ?Sized> Machine<'_, B, H> {
    #[inline(never)]
    pub(super) fn tick_slot(&mut self, site: SiteId) -> Status {
        let site = &self.code.sites[site as usize];
        let slot = site.number as usize;
        let mut buffer = [Raw::ZERO; MOST_ARGUMENTS];
        let values = self.gather(site, Phase::Later, &mut buffer);
        let Some(guest) = &mut self.guests[slot] else { return Status::Failure };

        let (module, path) = (self.code.module(), slot_path(self.path, slot));
        let (agent, cells, elapsed) = guest.catch_up(self.clock, self.key, path);
        let guest_module = agent.program.code().module();
        let crossed = |(&value, cell): (&Raw, &Cell)| {
            Some(cross(value, cell.ty.kind, module, guest_module))
                .filter(|value| cell.ty.optional || !value.is_none())
        };
        let Some(values) =
            values.filter(|values| values.iter().zip(cells).all(|pair| crossed(pair).is_some()))
        else {
            self.halt_guest(slot, Cause::MissingArgument);
            return Status::Failure;
        };
        for (value, cell) in values.iter().zip(cells) {
            agent.state.store(cell.place, cross(*value, cell.ty.kind, module, guest_module));
        }

        let clock = agent.state.time(CLOCK);
        let mut machine = Machine::new(agent, &mut *self.host, clock, elapsed.min(self.dt));
        let status = machine.complete(Pc(machine.state.word(ROOT)));
        for (argument, cell) in site.arguments.iter().zip(cells) {
            let value = cross(machine.state.load(cell.place), cell.ty.kind, guest_module, module);
            if let Source::Ref(place) = argument.source
                && (place.optional || !value.is_none())
            {
                self.state.store(place, value);
            }
        }
        if machine.has_started {
            (self.idle, self.has_started) = (UNMARKED, true);
        }
        machine.finish();
        status
    }

    pub fn halt_guest(&mut self, slot: usize, cause: Cause) {
        if let Some(guest) = &mut self.guests[slot] {
            let (agent, ..) = guest.catch_up(self.clock, self.key, slot_path(self.path, slot));
            let mut machine = Machine::at_rest(agent, &mut *self.host);
            machine.halt_agent(cause);
            if machine.has_started {
                (self.idle, self.has_started) = (UNMARKED, true);
            }
            machine.finish();
        }
    }
}

/// A value of one program as a value of another. A string that the other lacks is `none`.
pub(crate) fn cross(value: Raw, kind: Kind, from: &Module, to: &Module) -> Raw {
    match kind {
        Kind::String if !value.is_none() => to.find_string(from.string(value)).unwrap_or(Raw::NONE),
        _ => value,
    }
}
