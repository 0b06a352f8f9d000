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
use super::report::{Report, Run, note};
use super::transplant::Transplant;
use crate::agent::storage::sealed::ViewMut;
use crate::agent::{Agent, Exclusive, Guest, slot_path};
use crate::block::{Block, CLOCK};
use crate::bytecode::{NodeId, NodeOp, Role};
use crate::host::{Dispatch, RunId};
use crate::link::{Cell, Code};
use crate::observe::Cause;
use crate::program::Program;
use crate::run::Machine;
use crate::run::running::{Running, Stage, Visit};

/// A lone agent, or a crowd.
pub(super) trait Population<B> {
    fn places(&self) -> usize;
    /// `None` for a free place.
    fn agent_at(&mut self, index: usize) -> Option<Exclusive<'_, B>>;
}

/// The prepared move of one agent.
pub(super) struct Migration<B> {
    /// The nodes that have been halted, though the agent's bytes still say that they run.
    halted: BTreeSet<NodeId>,
    /// The agent's new program and bytes, unless it keeps those that it has.
    destination: Option<(Program<B>, Box<[u8]>)>,
    /// The attached agents that stay attached.
    guests: Vec<GuestMigration<B>>,
}

struct GuestMigration<B> {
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
) -> (Vec<Migration<B>>, Report) {
    let migrations = (0..population.places()).map(|_| Migration::new()).collect();
    let mut guard = CancelOnPanic { population, reloads, migrations };
    let mut preparer = Preparer { reloads, host, report: Report::default() };
    for (index, migration) in guard.migrations.iter_mut().enumerate() {
        if let Some(agent) = guard.population.agent_at(index) {
            preparer.prepare(agent, 0, migration);
        }
    }
    let mut report = preparer.report;
    report.kept_variables.retain(|name| report.lost_variables.binary_search(name).is_err());
    (mem::take(&mut guard.migrations), report)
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
        Self { halted: BTreeSet::new(), destination: None, guests: Vec::new() }
    }

    pub fn commit(self, agent: &mut Agent<B>) {
        let storage = &mut agent.storage;
        if let Some(destination) = self.destination {
            (storage.program, storage.state) = destination;
        }
        let empty_slots = storage.program.code().slots.iter().map(|_| None).collect();
        let mut old_guests = mem::replace(&mut storage.guests, empty_slots);
        for GuestMigration { old_slot, new_slot, cells, migration } in self.guests {
            if let Some(mut guest) = old_guests[old_slot].take() {
                migration.commit(&mut guest.agent);
                storage.guests[new_slot] = Some(Guest { cells, ..guest });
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
                    .new_state(agent.key, &mut Report::default());
            agent.state.copy_from_slice(&state);
        }
        for GuestMigration { old_slot, migration, .. } in &self.guests {
            if let Some(guest) = &mut agent.guests[*old_slot] {
                migration.cancel(guest.agent.storage.view_mut(), in_place);
            }
        }
    }
}

struct Preparer<'a, B, H: ?Sized> {
    reloads: &'a [Reload<B>],
    host: &'a mut H,
    report: Report,
}

impl<B: Dispatch<H>, H: ?Sized> Preparer<'_, B, H> {
    /// `new_path` is the agent's path of slots after the move. `migration` is filled in as the
    /// work is done, so that it can be cancelled at any point.
    fn prepare(
        &mut self,
        mut agent: Exclusive<'_, B>,
        new_path: u32,
        migration: &mut Migration<B>,
    ) {
        let code = agent.program.code();
        let visits: Vec<Visit> = Running::all(code, agent.state).collect();
        let (key, path) = (agent.key, agent.path);
        let Some(reload) = Reload::find(self.reloads, agent.program) else {
            for visit in visits {
                self.list(code, visit, (key, path), Some(RunId::new(new_path, visit.node)));
            }
            return self.prepare_guests(&mut agent, code, new_path, migration);
        };

        let before = agent.state.to_vec();
        let stack: Stack = visits.iter().map(|visit| (visit.node, visit.stage)).collect();
        let transplant =
            Transplant::new(reload.codes(), &reload.patch, (&before, &stack), &BTreeSet::new());
        for visit in visits {
            let new_id = transplant.kept(visit.node).map(|node| RunId::new(new_path, node));
            self.list(code, visit, (key, path), new_id);
            if new_id.is_none() {
                if let Some(slot) = slot_of(code, visit) {
                    self.list_halted(&agent.guests[slot], key, slot_path(path, slot));
                }
                Machine::at_rest(agent.view_mut(), self.host, |machine| {
                    machine.clean_up(visit, Cause::Reloaded, None)
                });
            }
        }
        migration.halted = transplant.ended();
        self.prepare_guests(&mut agent, reload.to.code(), new_path, migration);

        // The clean-up may have changed variables, timers, and locals that go on.
        let state = transplant.reading(agent.state).new_state(key, &mut self.report);
        migration.destination = Some((reload.to.clone(), state));
        self.report.moved += 1;
    }

    /// Prepares the attached agents that still fit a slot of `new`, and halts the others.
    fn prepare_guests(
        &mut self,
        owner: &mut Exclusive<'_, B>,
        new: &Code,
        new_path: u32,
        migration: &mut Migration<B>,
    ) {
        let old = owner.program.code();
        for (old_slot, &leaf) in old.slots.iter().enumerate() {
            let Some(guest) = &mut owner.guests[old_slot] else { continue };
            let (name, path) = (&old.module()[leaf].name, slot_path(owner.path, old_slot));
            let program = Reload::target(self.reloads, guest.agent.program());
            let fit = new
                .find_slot(name)
                .and_then(|slot| Ok((slot, new.fit(new.slots[slot], program.code())?)));
            let Ok((new_slot, cells)) = fit else {
                note(&mut self.report.emptied_slots, name);
                self.list_halted(&owner.guests[old_slot], owner.key, path);
                Machine::at_rest(owner.view_mut(), self.host, |machine| {
                    machine.halt_guest(old_slot, Cause::Reloaded)
                });
                continue;
            };
            let (agent, ..) = guest.catch_up(owner.state.time(CLOCK), owner.key, path);
            let index = migration.guests.len();
            migration.guests.push(GuestMigration {
                old_slot,
                new_slot,
                cells,
                migration: Migration::new(),
            });
            self.prepare(
                agent,
                slot_path(new_path, new_slot),
                &mut migration.guests[index].migration,
            );
        }
    }

    /// Lists a node if it is a running action: as going on with `new_id`, or else as halted.
    fn list(&mut self, code: &Code, visit: Visit, (key, path): (u64, u32), new_id: Option<RunId>) {
        if let NodeOp::Call(leaf) = code.module()[visit.node].op
            && code.module()[leaf].role == Role::Action
            && visit.stage == Stage::Waiting
        {
            let (action, previous_id) =
                (code.module()[leaf].name.clone(), RunId::new(path, visit.node));
            let run = Run { key, action, previous_id, id: new_id.unwrap_or(previous_id) };
            match new_id {
                Some(_) => self.report.running.push(run),
                None => self.report.halted.push(run),
            }
        }
    }

    /// Lists all that an attached agent is running, which is about to be halted.
    fn list_halted(&mut self, guest: &Option<Guest<B>>, key: u64, path: u32) {
        let Some(Guest { agent, .. }) = guest else { return };
        let code = agent.program().code();
        for visit in Running::all(code, &agent.storage.state) {
            self.list(code, visit, (key, path), None);
        }
        for (slot, guest) in agent.storage.guests.iter().enumerate() {
            self.list_halted(guest, key, slot_path(path, slot));
        }
    }
}

/// The slot that a running node calls, if any.
fn slot_of(code: &Code, visit: Visit) -> Option<usize> {
    let is_called =
        |&leaf| visit.stage == Stage::Waiting && code.module()[visit.node].op == NodeOp::Call(leaf);
    code.slots.iter().position(is_called)
}
