//! Moves agents, with those attached to them, in two steps, so that a panicking halt breaks none.
//!
//! *Preparing* halts what the new program has no place for, and makes the new bytes, while every
//! agent stays where it is. *Committing* swaps the bytes in, and calls no host code.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::mem;

use super::rebuild::Stack;
use super::reload::Reload;
use super::report::{Report, note};
use super::transplant::Transplant;
use crate::agent::fit;
use crate::block::{Block, CLOCK};
use crate::bytecode::{NodeId, NodeOp};
use crate::cause::Cause;
use crate::code::running::{Running, Stage, Visit};
use crate::code::{Cell, Code};
use crate::host::{Dispatch, RunId};
use crate::program::Program;
use crate::run::Machine;
use crate::storage::sealed::ViewMut;
use crate::storage::{Agent, Attachment, Exclusive, slot_path, stand_in_seed};

/// A lone agent, or a crowd.
pub(super) trait Population<B> {
    fn places(&self) -> usize;
    /// `None` for a free place.
    fn agent_at(&mut self, index: usize) -> Option<Exclusive<'_, B>>;
    /// A lone agent's seed. A crowd does not keep those of its members.
    fn seed(&self) -> Option<u64>;
}

/// The prepared move of one agent.
pub(super) struct Migration<B> {
    /// The nodes that have been halted, though the agent's bytes still say that they run.
    halted: BTreeSet<NodeId>,
    /// The agent's new program and bytes, unless it keeps those that it has.
    destination: Option<(Program<B>, Box<[u8]>)>,
    /// The attached agents that stay attached.
    attachments: Vec<AttachmentMigration<B>>,
}

struct AttachmentMigration<B> {
    old_slot: usize,
    new_slot: usize,
    cells: Box<[Cell]>,
    migration: Migration<B>,
}

/// Prepares the move of each place. The caller must commit them all.
pub(super) fn prepare_all<B: Dispatch<H>, H: ?Sized>(
    population: &mut dyn Population<B>,
    reloads: &[Reload<B>],
    host: &mut H,
    report: &mut Report,
) -> Vec<Migration<B>> {
    let migrations = (0..population.places()).map(|_| Migration::new()).collect();
    let seed = population.seed();
    let mut guard = CancelOnPanic { population, reloads, migrations };
    let mut preparer = Preparer { reloads, host, report };
    for (index, migration) in guard.migrations.iter_mut().enumerate() {
        if let Some(agent) = guard.population.agent_at(index) {
            let seed = seed.unwrap_or_else(|| stand_in_seed(agent.key));
            preparer.prepare(agent, seed, 0, migration);
        }
    }
    report.kept_variables.retain(|name| report.lost_variables.binary_search(name).is_err());
    mem::take(&mut guard.migrations)
}

/// Cancels the migrations that it still holds when it is dropped.
struct CancelOnPanic<'a, B> {
    population: &'a mut dyn Population<B>,
    reloads: &'a [Reload<B>],
    migrations: Vec<Migration<B>>,
}

impl<B> Drop for CancelOnPanic<'_, B> {
    fn drop(&mut self) {
        if self.migrations.is_empty() {
            return;
        }
        let in_place: Vec<Reload<B>> =
            self.reloads.iter().map(|reload| Reload::new(&reload.from, &reload.from)).collect();
        for (index, migration) in self.migrations.iter().enumerate() {
            if let Some(agent) = self.population.agent_at(index) {
                migration.cancel(agent, &in_place);
            }
        }
    }
}

impl<B> Migration<B> {
    fn new() -> Self {
        Self { halted: BTreeSet::new(), destination: None, attachments: Vec::new() }
    }

    pub fn commit(self, agent: &mut Agent<B>) {
        let storage = &mut agent.storage;
        if let Some(destination) = self.destination {
            (storage.program, storage.state) = destination;
        }
        let empty_slots = storage.program.code().interface.slots.iter().map(|_| None).collect();
        let mut old_attachments = mem::replace(&mut storage.attachments, empty_slots);
        for AttachmentMigration { old_slot, new_slot, cells, migration } in self.attachments {
            if let Some(mut attachment) = old_attachments[old_slot].take() {
                migration.commit(&mut attachment.agent);
                storage.attachments[new_slot] = Some(Attachment { cells, ..attachment });
            }
        }
    }

    /// Leaves the agent on its old program, with the halted nodes taken off its stack, so that
    /// none is ticked or halted again. `in_place` are reloads from each old program to itself.
    fn cancel(&self, agent: Exclusive<'_, B>, in_place: &[Reload<B>]) {
        if let Some(reload) = Reload::find(in_place, agent.program)
            && !self.halted.is_empty()
        {
            let visits = Running::all(agent.program.code(), agent.state);
            let stack: Stack = visits.map(|visit| (visit.node, visit.stage)).collect();
            let state =
                Transplant::new(reload.codes(), &reload.patch, (agent.state, &stack), &self.halted)
                    .new_state(0, &mut Report::default());
            agent.state.copy_from_slice(&state);
        }
        for AttachmentMigration { old_slot, migration, .. } in &self.attachments {
            if let Some(attachment) = &mut agent.attachments[*old_slot] {
                migration.cancel(attachment.agent.storage.view_mut(), in_place);
            }
        }
    }
}

struct Preparer<'a, B, H: ?Sized> {
    reloads: &'a [Reload<B>],
    host: &'a mut H,
    report: &'a mut Report,
}

impl<B: Dispatch<H>, H: ?Sized> Preparer<'_, B, H> {
    /// `new_path` is the agent's path of slots after the move. `migration` is filled in as the
    /// work is done, so that it can be cancelled at any point.
    fn prepare(
        &mut self,
        mut agent: Exclusive<'_, B>,
        seed: u64,
        new_path: u32,
        migration: &mut Migration<B>,
    ) {
        let code = agent.program.code();
        let visits: Vec<Visit> = Running::all(code, agent.state).collect();
        let (key, path) = (agent.key, agent.path);
        let Some(reload) = Reload::find(self.reloads, agent.program) else {
            for visit in visits {
                self.report.list(code, visit, (key, path), Some(RunId::new(new_path, visit.node)));
            }
            return self.prepare_attachments(&mut agent, code, new_path, migration);
        };

        let before = agent.state.to_vec();
        let stack: Stack = visits.iter().map(|visit| (visit.node, visit.stage)).collect();
        let transplant =
            Transplant::new(reload.codes(), &reload.patch, (&before, &stack), &BTreeSet::new());
        for visit in visits {
            let new_id = transplant.kept(visit.node).map(|node| RunId::new(new_path, node));
            self.report.list(code, visit, (key, path), new_id);
            if new_id.is_none() {
                if let Some(slot) = slot_of(code, visit) {
                    self.report.list_halted(&agent.attachments[slot], key, slot_path(path, slot));
                }
                Machine::at_rest(agent.view_mut(), self.host, |machine| {
                    machine.clean_up(visit, Cause::Reloaded, None)
                });
            }
        }
        migration.halted = transplant.ended();
        self.prepare_attachments(&mut agent, reload.to.code(), new_path, migration);

        // The clean-up may have changed variables, timers, and locals that go on.
        let state = transplant.reading(agent.state).new_state(seed, self.report);
        migration.destination = Some((reload.to.clone(), state));
        self.report.moved += 1;
    }

    /// Prepares the attached agents that still fit a slot of `new`, and halts the others.
    fn prepare_attachments(
        &mut self,
        owner: &mut Exclusive<'_, B>,
        new: &Code,
        new_path: u32,
        migration: &mut Migration<B>,
    ) {
        let old = owner.program.code();
        for (old_slot, &leaf) in old.interface.slots.iter().enumerate() {
            let Some(attachment) = &mut owner.attachments[old_slot] else { continue };
            let (name, path) = (&old.module()[leaf].name, slot_path(owner.path, old_slot));
            let program = Reload::target(self.reloads, attachment.agent.program());
            let fitted = new
                .find_slot(name)
                .and_then(|slot| Ok((slot, fit(new, new.interface.slots[slot], program.code())?)));
            let Ok((new_slot, cells)) = fitted else {
                halt_for_good(owner, old_slot, self.host, self.report);
                continue;
            };
            let seed = attachment.agent.storage.seed;
            let (agent, ..) = attachment.catch_up(owner.state.time(CLOCK), owner.key, path);
            let index = migration.attachments.len();
            migration.attachments.push(AttachmentMigration {
                old_slot,
                new_slot,
                cells,
                migration: Migration::new(),
            });
            self.prepare(
                agent,
                seed,
                slot_path(new_path, new_slot),
                &mut migration.attachments[index].migration,
            );
        }
    }
}

/// Halts an attached agent that is about to be dropped, and reports its slot as emptied.
pub(super) fn halt_for_good<B: Dispatch<H>, H: ?Sized>(
    owner: &mut Exclusive<'_, B>,
    slot: usize,
    host: &mut H,
    report: &mut Report,
) {
    let code = owner.program.code();
    note(&mut report.emptied_slots, &code.module()[code.interface.slots[slot]].name);
    report.list_halted(&owner.attachments[slot], owner.key, slot_path(owner.path, slot));
    Machine::at_rest(owner.view_mut(), host, |machine| {
        machine.halt_attached(slot, Cause::Reloaded)
    });
}

/// The slot that a running node calls, if any.
fn slot_of(code: &Code, visit: Visit) -> Option<usize> {
    let is_called =
        |&leaf| visit.stage == Stage::Waiting && code.module()[visit.node].op == NodeOp::Call(leaf);
    code.interface.slots.iter().position(is_called)
}
