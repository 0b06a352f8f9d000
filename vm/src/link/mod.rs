//! Turns one tree of verified bytecode into threaded code, in time linear in its size.
//!
//! ```text
//! facts ▸ layout ▸ gates ▸ emit ▸ shortcut, switch ▸ assemble
//! ```

mod assemble;
mod constants;
mod emit;
mod facts;
mod gates;
mod layout;
mod shortcut;
mod switch;
mod watches;

use alloc::vec;

use assemble::Assembly;

use crate::block::Block;
use crate::bytecode::{Bytecode, LeafId, NodeId, Role};
use crate::code::{
    Cleanup, Code, Effect, Instruction, Interface, KnownValues, Route, SharedCell, StateMap, Text,
};
use crate::error::Error;
use crate::hash::Hash;
use crate::limits::OverLimit;

/// How to link a [`Program`](crate::Program).
///
/// ```
/// let for_debugging = bt_vm::LinkOptions::new().tree("patrol").observe(true);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct LinkOptions<'a> {
    pub(crate) tree: Option<&'a str>,
    pub(crate) observe: bool,
    pub(crate) optimize: bool,
    /// The code is for a probe, and tells it more than an observer hears.
    pub(crate) probe: bool,
}

impl Default for LinkOptions<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> LinkOptions<'a> {
    /// The default tree, optimised and not observed.
    pub const fn new() -> Self {
        Self { tree: None, observe: false, optimize: true, probe: false }
    }

    /// Agents start at this tree, not at `main` or the first tree of the file.
    #[must_use]
    pub const fn tree(self, name: &'a str) -> Self {
        Self { tree: Some(name), ..self }
    }

    /// The host hears of every node that is entered, ends or is halted. Observed agents never sleep.
    #[must_use]
    pub const fn observe(self, observe: bool) -> Self {
        Self { observe, ..self }
    }

    /// Turning optimisation off changes nothing but speed and size. It is there to test against.
    #[must_use]
    pub const fn optimize(self, optimize: bool) -> Self {
        Self { optimize, ..self }
    }
}

impl Bytecode {
    /// Refuses a tree whose agents would be too large, as linking it would, but with far less work.
    #[doc(hidden)]
    pub fn check_agent_size(&self, root: NodeId) -> Result<(), Error> {
        layout::lay_out(
            self,
            root,
            &facts::gather(self.module(), root, true),
            &LinkOptions::new(),
        )?;
        Ok(())
    }
}

/// `numbers` holds what the host calls each leaf. Halting passes over those that are
/// [`UNBOUND`](crate::code::UNBOUND), and code that calls any must never be ticked.
pub(crate) fn link(
    bytecode: &Bytecode,
    root: NodeId,
    numbers: &[u32],
    known: &KnownValues,
    options: &LinkOptions<'_>,
) -> Result<Code, OverLimit> {
    let module = bytecode.module();
    let facts = facts::gather(module, root, options.optimize);
    let layout = layout::lay_out(bytecode, root, &facts, options)?;
    let (gates, first_gates) = gates::list(bytecode, root, &facts);
    let input = emit::Input {
        bytecode,
        root,
        numbers,
        known,
        facts: &facts,
        layout: &layout,
        gates: &gates,
        first_gates: &first_gates,
        options,
    };
    let emit::Output {
        mut graph,
        calls,
        constants,
        temporaries,
        mut routes,
        points: labelled,
        shortcuts,
    } = emit::emit(input);
    if options.optimize {
        for (shortcut, sole) in shortcuts {
            // A fork with threads may have shortcuts of its own, and so more points than one.
            let point = sole.and_then(|node| match module.children(node).last() {
                Some(body) => routes[body].parent_point,
                None => routes[node].own_point,
            });
            shortcut::take(
                &mut graph,
                shortcut::Shortcut { resume: point.unwrap_or(shortcut.resume), ..shortcut },
            );
        }
        switch::build_tables(&mut graph);
    }
    let entry = routes[root].entry;
    graph.separate(entry, labelled.iter().map(|&(label, point)| (label, point.node)));
    let roots = core::iter::once(entry).chain(labelled.iter().map(|&(label, _)| label));
    let roots = roots.chain(module.subtree(root).map(|node| routes[node].entry));
    let routines = module.subtree(root).filter_map(|node| match routes[node].cleanup {
        Cleanup::Routine(routine) => Some(routine),
        Cleanup::Nothing | Cleanup::Action(_) | Cleanup::Slot(_) => None,
    });
    let Assembly { code, cases, positions } = graph.assemble(roots.chain(routines), root);

    let mut points = vec![None; code.len()];
    for (label, point) in labelled {
        points[positions.of(label).index()] = Some(point);
    }
    for node in module.subtree(root) {
        let Route { entry, own_point, parent_point, implied_point, cleanup } = &mut routes[node];
        let routine = if let Cleanup::Routine(routine) = cleanup { Some(routine) } else { None };
        for label in [
            Some(entry),
            routine,
            own_point.as_mut(),
            parent_point.as_mut(),
            implied_point.as_mut(),
        ]
        .into_iter()
        .flatten()
        {
            *label = positions.of(*label);
        }
    }

    let mut initial = vec![0; layout.size as usize].into_boxed_slice();
    let lasting = layout.lasting.iter().filter_map(|&node| module.lasting_local(node));
    for (id, value) in module.blackboard().map(|(id, _, value)| (id, value)).chain(lasting) {
        initial.store(layout.variables[id.index()], value);
    }
    let leaves = (0..module.leaves.len()).map(LeafId::new);
    let text = Text {
        instructions: code
            .iter()
            .map(|each| Instruction { op: each.op, effect: Effect::of(&each.op, &calls) })
            .collect(),
        cases,
        constants: constants.bytes,
        temporaries,
        restarts: code.iter().map(|each| each.restart).collect(),
        origins: code.iter().map(|each| each.origin).collect(),
    };
    let interface = Interface {
        calls,
        blackboard: watches::cells(module, root, &facts, &layout),
        shared: SharedCell::all(module).collect(),
        #[cfg(feature = "probe")]
        uses_group: code.iter().any(|each| each.op.borrows_group()),
        event_keys: module.events.iter().map(|name| Hash::of(name.as_bytes())).collect(),
        slots: leaves.filter(|&leaf| module[leaf].role == Role::Slot).collect(),
    };
    let map = StateMap { layout, initial, facts, routes, points, gates, first_gates };
    Ok(Code {
        bytecode: bytecode.clone(),
        root,
        is_observed: options.observe,
        text,
        map,
        interface,
    })
}
