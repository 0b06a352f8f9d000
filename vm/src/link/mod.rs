//! Turns one tree of verified bytecode into threaded code, in time linear in its size.
//!
//! ```text
//! facts ▸ layout ▸ gates ▸ emit ▸ shortcut, switch ▸ assemble
//! ```

mod assemble;
mod blackboard;
mod calls;
mod constants;
mod effect;
mod emit;
mod facts;
mod gates;
mod layout;
mod listing;
mod op;
mod range;
mod shortcut;
mod switch;

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;

use assemble::{Assembly, Case};
pub(crate) use blackboard::{Cell, variable_key};
pub(crate) use calls::{Access, Argument, Calls, KnownValues, MOST_ARGUMENTS, UNBOUND};
pub(crate) use effect::Effect;
pub(crate) use facts::{Facts, PerNode};
pub(crate) use gates::Gate;
pub(crate) use layout::{Field, Layout, Purpose, Word};
pub(crate) use listing::listing;
pub(crate) use op::{Callee, Finding, GateId, Instruction, Keys, Op, Pc, Scan, Slice, Triggers};
pub(crate) use range::float_rank;

use crate::block::Block;
use crate::bytecode::{Bytecode, LeafId, Module, NodeId, Role};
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
    /// Guards report their later tests too.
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

/// One tree, linked. It is immutable, and shared by all its agents.
#[derive(Debug)]
pub(crate) struct Code {
    pub bytecode: Bytecode,
    pub root: NodeId,
    pub is_observed: bool,
    #[cfg(feature = "probe")]
    pub tap: Option<crate::probe::Tap>,

    pub instructions: Vec<Instruction>,
    pub cases: Vec<Case>,
    pub calls: Calls,
    pub constants: Vec<u8>,
    /// How many bytes of temporaries it needs.
    pub temporaries: u32,
    pub gates: Vec<Gate>,

    /// For each instruction, where a tick begins that skips to it.
    pub restarts: Vec<Pc>,
    /// For each instruction, the node that it came from.
    pub origins: Vec<NodeId>,
    /// For each instruction, what it means to find it in a resume word.
    pub points: Vec<Option<Point>>,
    pub facts: PerNode<Facts>,
    pub first_gates: PerNode<GateId>,
    pub routes: PerNode<Route>,

    pub layout: Layout,
    pub blackboard: Vec<Cell>,
    /// A hash of each event's name, by which an [`Event`](crate::Event) knows it in any program.
    pub event_keys: Vec<u64>,
    /// The slots, in the order declared.
    pub slots: Vec<LeafId>,
    /// The bytes of a new agent, but for its seed.
    pub initial: Box<[u8]>,
}

/// A place where a later tick goes on: `node` is running, and does its duty there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    pub node: NodeId,
    pub below: Below,
}

/// What is running below a point's node.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Below {
    Nothing,
    Child(NodeId),
    /// Each child whose resume word says so.
    Threads,
}

/// The ways into a node, and what halting it does.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Route {
    pub entry: Pc,
    /// Its point when it is running with no child, or with threads.
    pub own_point: Option<Pc>,
    /// Its parent's point while it is the running child, if the parent has a duty then.
    pub parent_point: Option<Pc>,
    /// The one point below it, if its body's word is [implied](Word::Implied).
    pub implied_point: Option<Pc>,
    pub cleanup: Cleanup,
}

/// What a node does when halted, once its children have been.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Cleanup {
    #[default]
    Nothing,
    /// It halts its action.
    Action(Callee),
    /// It halts the agent in this slot.
    Slot(u32),
    /// It runs this code to an exit, unless it had not yet entered its body.
    Routine(Pc),
}

impl Bytecode {
    /// Refuses a tree whose agents would be too large, as linking it would, but with far less work.
    #[doc(hidden)]
    pub fn check_agent_size(&self, root: NodeId) -> Result<(), Error> {
        Layout::new(self, root, &facts::gather(self.module(), root, true), &LinkOptions::new())?;
        Ok(())
    }
}

impl Code {
    /// `numbers` holds what the host calls each leaf. Halting passes over those that are
    /// [`UNBOUND`], and code that calls any must never be ticked.
    pub fn link(
        bytecode: &Bytecode,
        root: NodeId,
        numbers: &[u32],
        known: &KnownValues,
        options: &LinkOptions<'_>,
    ) -> Result<Self, OverLimit> {
        let module = bytecode.module();
        let facts = facts::gather(module, root, options.optimize);
        let layout = Layout::new(bytecode, root, &facts, options)?;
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
            let Route { entry, own_point, parent_point, implied_point, cleanup } =
                &mut routes[node];
            let routine =
                if let Cleanup::Routine(routine) = cleanup { Some(routine) } else { None };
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
        for (id, _, value) in module.blackboard() {
            initial.store(layout.variables[id.index()], value);
        }
        let leaves = (0..module.leaves.len()).map(LeafId::new);
        Ok(Self {
            bytecode: bytecode.clone(),
            root,
            is_observed: options.observe,
            #[cfg(feature = "probe")]
            tap: None,
            instructions: code
                .iter()
                .map(|each| Instruction { op: each.op, effect: Effect::of(&each.op, &calls) })
                .collect(),
            cases,
            calls,
            constants: constants.bytes,
            temporaries,
            gates,
            restarts: code.iter().map(|each| each.restart).collect(),
            origins: code.iter().map(|each| each.origin).collect(),
            points,
            blackboard: blackboard::cells(module, root, &facts, &layout),
            event_keys: module.events.iter().map(|name| Hash::of(name.as_bytes())).collect(),
            facts,
            first_gates,
            routes,
            layout,
            slots: leaves.filter(|&leaf| module[leaf].role == Role::Slot).collect(),
            initial,
        })
    }

    #[inline]
    pub fn module(&self) -> &Module {
        self.bytecode.module()
    }

    #[inline]
    pub fn parent(&self, node: NodeId) -> NodeId {
        self.facts[node].parent
    }

    /// Where a later tick resumes a node that is running, or that has a word to itself.
    #[inline]
    pub fn resume_point(&self, state: &[u8], node: NodeId) -> Pc {
        match self.layout.frames[node].word {
            Word::Stored(at) => Pc(state.word(at)),
            Word::Implied(owner) => self.routes[owner].implied_point.unwrap_or(Pc::START),
        }
    }
}
