//! All that a reload works out about two programs before it meets an agent.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::fingerprint::{Fingerprints, fingerprints};
use super::heirs::{Heirs, find_heirs};
use super::kinds::lasting;
use super::matching::{Matches, match_nodes};
use super::pairing::{Effects, effects};
use crate::bytecode::{EventId, NodeId, NodeOp, VariableId};
use crate::code::{Code, PerNode};

/// How many nodes may be visited to compare the leaves of edited branches. Branches nest, so the
/// work would otherwise grow with a program's size times its depth.
const MOST_VISITS: usize = 1 << 22;

/// In each pair, the old program's comes first.
pub(super) struct Patch {
    pub prints: [Fingerprints; 2],
    pub effects: [PerNode<Effects>; 2],
    /// For each old node, the new node in its place.
    pub nodes: Matches,
    /// The old nodes with lasting state.
    pub holders: Vec<NodeId>,
    /// For each of those, the new node that inherits it.
    pub heirs: Heirs,
    pub variables: Vec<Option<VariableId>>,
    pub events: Vec<Option<EventId>>,
    /// The old nodes whose matches do the same work, but for leaves that were added or removed.
    resized: BTreeSet<NodeId>,
}

impl Patch {
    pub fn new(codes: [&Code; 2]) -> Self {
        let [old, new] = codes.map(Code::module);
        let variables: BTreeMap<_, _> =
            new.blackboard().map(|(id, variable, _)| (&variable.name, id)).collect();
        let events: BTreeMap<_, _> = new.events.iter().zip((0..).map(EventId)).collect();
        let prints = codes.map(fingerprints);
        let nodes = match_nodes(codes, &prints);
        let resized = find_resized(codes, &prints, &nodes);
        let resized_pairs = resized.iter().filter_map(|&old| Some((old, nodes[old]?)));
        Self {
            holders: old
                .subtree(codes[0].root)
                .filter(|&node| lasting(old[node].op).is_some())
                .collect(),
            heirs: find_heirs(codes, &prints, resized_pairs),
            effects: [0, 1].map(|side| effects(codes[side], &prints[side])),
            variables: old
                .blackboard()
                .map(|(_, variable, _)| variables.get(&variable.name).copied())
                .collect(),
            events: old.events.iter().map(|name| events.get(name).copied()).collect(),
            prints,
            nodes,
            resized,
        }
    }

    /// The match of a child of a parallel or a ranked composite, if it does the same work. Having
    /// the same place is not enough to inherit a result: `timeout(1s) { a() }` also matches
    /// `timeout(1s) { b() }`.
    pub fn same_branch(&self, old: NodeId) -> Option<NodeId> {
        let [before, after] = &self.prints;
        self.nodes[old].filter(|&new| {
            before[old].work.loose == after[new].work.loose || self.resized.contains(&old)
        })
    }
}

/// Looks only at the nodes for which it matters: those with lasting state, and those of which a
/// parent keeps a record.
fn find_resized(
    codes: [&Code; 2],
    prints: &[Fingerprints; 2],
    nodes: &Matches,
) -> BTreeSet<NodeId> {
    let module = codes[0].module();
    let (mut resized, mut visits_left) = (BTreeSet::new(), MOST_VISITS);
    for old in module.subtree(codes[0].root) {
        let parent = module[codes[0].parent(old)].op;
        let matters = lasting(module[old].op).is_some()
            || parent.is_ranked()
            || matches!(parent, NodeOp::Parallel(_));
        let Some(new) = nodes[old].filter(|_| matters) else { continue };
        let (before, after) = (&prints[0][old], &prints[1][new]);
        if before.work.loose == after.work.loose || before.has_effects != after.has_effects {
            continue;
        }
        let size = |code: &Code, node: NodeId| code.module()[node].end.index() - node.index();
        let Some(left) = visits_left.checked_sub(size(codes[0], old) + size(codes[1], new)) else {
            continue;
        };
        visits_left = left;
        let [before, after] = [(0, old), (1, new)].map(|(side, node)| {
            let leaves = working_leaves(codes[side], &prints[side], node);
            leaves.map(|leaf| prints[side][leaf].work.loose).collect::<BTreeSet<u64>>()
        });
        if before.is_subset(&after) || after.is_subset(&before) {
            resized.insert(old);
        }
    }
    resized
}

/// The leaves that make up a node's [work](super::fingerprint::Fingerprint::work).
pub(super) fn working_leaves<'a>(
    code: &'a Code,
    prints: &'a Fingerprints,
    node: NodeId,
) -> impl Iterator<Item = NodeId> + 'a {
    code.module().subtree(node).filter(move |&leaf| {
        code.module().is_childless(leaf) && prints[leaf].has_effects == prints[node].has_effects
    })
}
