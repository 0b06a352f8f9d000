//! Orders the children of the random, priority and utility composites.
//!
//! Each child has a key in its parent's frame: its weight or its score, or NaN once it has been
//! tried or if it is left out. Choosing takes one child at a time, so no order is ever stored.

use super::{Machine, random};
use crate::block::{Block, Offset};
use crate::bytecode::{NodeId, NodeOp};
use crate::host::Dispatch;
use crate::link::{EXCLUDED, Pc, Purpose};
use crate::observe::Cause;
use crate::value::Plain;

const LEFT_OUT: f32 = f32::NAN;

impl<B: Dispatch<H>, H: ?Sized> Machine<'_, B, H> {
    #[inline(never)]
    pub(super) fn rank(&mut self, node: NodeId, running: NodeId) {
        let module = self.code.module();
        let op = module[node].op;
        for child in module.children(node) {
            let key = match module[child].op {
                NodeOp::Score | NodeOp::Weight => self.eval(module.operands_of(child)[0]),
                _ => 1.0.raw(),
            };
            self.tell_scored(child, key);
            let key = if key.is_none() { LEFT_OUT } else { key.get() };
            let key = match op {
                NodeOp::PrioritySelector => key,
                NodeOp::UtilitySelector if child == running => {
                    key + self.eval(module.operands_of(node)[0]).get::<f32>()
                }
                NodeOp::UtilitySelector if self.is_candidate(child) => key,
                NodeOp::RandomSequence | NodeOp::RandomSelector if key > 0.0 => key.min(f32::MAX),
                _ => LEFT_OUT,
            };
            self.set_key(child, key);
        }
        if op == NodeOp::UtilitySelector {
            for purpose in [Purpose::Favourite, Purpose::Incumbent] {
                self.state.set_word(self.code.layout.field(node, purpose).at, running.0);
            }
        }
    }

    /// Whether a child that is not running takes part. Being unable ends its exclusion.
    fn is_candidate(&mut self, child: NodeId) -> bool {
        let excluded = self.seat(child) + EXCLUDED;
        let is_able = self.is_able(child, true);
        self.state.set_flag(excluded, is_able && self.state.flag(excluded));
        is_able && !self.state.flag(excluded)
    }

    #[inline(never)]
    pub(super) fn exclude(&mut self, child: NodeId) {
        let is_able = self.is_able(child, false);
        self.state.set_flag(self.seat(child) + EXCLUDED, is_able);
    }

    /// Where to go for the next child, if there is one.
    #[inline(never)]
    pub(super) fn choose(&mut self, node: NodeId) -> Option<Pc> {
        let code = self.code;
        let op = code.module()[node].op;
        let chosen = match op {
            NodeOp::PrioritySelector => self.highest(node, node),
            NodeOp::UtilitySelector => self.highest(
                node,
                NodeId(self.state.word(code.layout.field(node, Purpose::Favourite).at)),
            ),
            _ => self.drawn(node),
        };
        if let Some(child) = chosen {
            self.set_key(child, LEFT_OUT);
        }

        if op == NodeOp::UtilitySelector {
            let at = code.layout.field(node, Purpose::Incumbent).at;
            let incumbent = NodeId(self.state.word(at));
            self.state.set_word(at, node.0);
            if chosen == Some(incumbent) {
                return Some(code.resume_point(self.state, incumbent));
            }
            if incumbent != node {
                self.halt(incumbent, Cause::Outscored, Some(chosen.unwrap_or(node)));
            }
        }
        chosen.map(|child| code.routes[child].entry)
    }

    fn highest(&self, node: NodeId, favourite: NodeId) -> Option<NodeId> {
        let better = |best: (NodeId, f32), next: (NodeId, f32)| {
            if next.1 > best.1 || next.1 == best.1 && next.0 == favourite { next } else { best }
        };
        self.keys(node).reduce(better).map(|(child, _)| child)
    }

    /// Draws one of the remaining children in proportion to its weight.
    fn drawn(&mut self, node: NodeId) -> Option<NodeId> {
        let total = self
            .keys(node)
            .map(|(_, weight)| f64::from(weight))
            .reduce(|sum, weight| sum + weight)?;
        let target = total * random::fraction(self.draw());
        let (mut sum, mut drawn) = (0.0, None);
        for (child, weight) in self.keys(node) {
            sum += f64::from(weight);
            drawn = Some(child);
            if target < sum {
                break;
            }
        }
        drawn
    }

    fn keys(&self, node: NodeId) -> impl Iterator<Item = (NodeId, f32)> {
        let keys = self
            .code
            .module()
            .children(node)
            .map(|child| (child, self.state.float(self.seat(child))));
        keys.filter(|(_, key)| !key.is_nan())
    }

    fn set_key(&mut self, child: NodeId, key: f32) {
        self.state.set_word(self.seat(child), key.raw().low as u32);
    }

    fn seat(&self, child: NodeId) -> Offset {
        self.code.layout.frames[child].seat
    }
}
