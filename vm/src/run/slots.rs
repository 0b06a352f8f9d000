//! Ticks and halts the agents that are attached to slots.

use core::marker::PhantomData;

use super::{Machine, Setting};
use crate::block::{Block, Place};
use crate::bytecode::{Type, cross};
use crate::cause::Cause;
use crate::code::{Access, Argument, Callee, Cell, Effect};
use crate::host::Dispatch;
use crate::storage::sealed::ViewMut;
use crate::storage::{Exclusive, slot_path};
#[cfg(feature = "probe")]
use crate::tap::Tap;
use crate::value::Status;

impl<'a, B: Dispatch<H>, H: ?Sized> Machine<'a, B, H> {
    #[inline(never)]
    pub(super) fn tick_slot(&mut self, callee: Callee) -> Status {
        let slot = callee.number as usize;
        let (visitor, caller) = (self.visitor(slot), &mut self.caller);
        let Some(attachment) = &mut self.attachments[slot] else { return Status::Failure };
        let (module, arguments) =
            (caller.code.module(), caller.code.interface.calls.arguments_of(callee));
        let (mut agent, cells, elapsed) =
            attachment.catch_up(caller.clock, caller.key, slot_path(caller.path, slot));
        let attached_module = agent.program.code().module();

        let passed = |(argument, cell): (&Argument, &Cell)| {
            let value = argument.read(&self.memory, Type { optional: true, ..argument.ty });
            let crossed = cross(value, cell.ty.kind, module, attached_module);
            let fits = (argument.ty.optional || !value.is_none())
                && (cell.ty.optional || !crossed.is_none());
            fits.then_some((cell.place, crossed))
        };
        let values = arguments.iter().zip(cells).map(passed);
        if values.clone().any(|value| value.is_none()) {
            self.halt_attached(slot, Cause::MissingArgument);
            return Status::Failure;
        }
        values.flatten().for_each(|(place, value)| agent.state.store(place, value));

        let (status, effect) =
            visitor.visit(agent.view_mut(), elapsed.min(caller.dt), caller.host, |machine| {
                (machine.tick_and_tell(), machine.effect_on_owner())
            });
        for (argument, cell) in arguments.iter().zip(cells) {
            let value = cross(agent.state.load(cell.place), cell.ty.kind, attached_module, module);
            if argument.access == Access::Ref && (argument.ty.optional || !value.is_none()) {
                self.memory.store(Place::new(argument.home, argument.ty), value);
            }
        }
        self.sleep.effects |= effect;
        status
    }

    pub fn halt_attached(&mut self, slot: usize, cause: Cause) {
        let (visitor, caller) = (self.visitor(slot), &mut self.caller);
        if let Some(attachment) = &mut self.attachments[slot] {
            let (agent, ..) =
                attachment.catch_up(caller.clock, caller.key, slot_path(caller.path, slot));
            visitor.visit(agent, 0, caller.host, |machine| {
                machine.halt_agent(cause);
                self.sleep.effects |= machine.effect_on_owner();
            });
        }
    }

    #[cfg_attr(not(feature = "probe"), allow(unused_variables, reason = "it is for the tap"))]
    fn visitor(&self, slot: usize) -> Visitor<'a> {
        Visitor {
            #[cfg(feature = "probe")]
            tap: self.tap.map(|tap| Tap { path: slot_path(tap.path, slot), ..*tap }),
            owner: PhantomData,
        }
    }

    /// The actions of an attached agent count as its owner's.
    fn effect_on_owner(&self) -> Effect {
        if self.marks.has_started(self.sleep.effects) { Effect::STARTS } else { Effect::NONE }
    }
}

/// Makes the machine of an attached agent. A probe that looks at the owner looks at that agent too.
struct Visitor<'a> {
    #[cfg(feature = "probe")]
    tap: Option<Tap<'a>>,
    owner: PhantomData<&'a ()>,
}

impl Visitor<'_> {
    #[inline(always)]
    fn visit<B: Dispatch<H>, H: ?Sized, R>(
        self,
        agent: Exclusive<'_, B>,
        dt: i64,
        host: &mut H,
        work: impl FnOnce(&mut Machine<'_, B, H>) -> R,
    ) -> R {
        #[cfg(feature = "probe")]
        if let Some(tap) = self.tap {
            return tap.visit(agent, dt, host, work);
        }
        let code = agent.program.code();
        Machine::with(agent, Setting::new(code, dt), host, work)
    }
}
