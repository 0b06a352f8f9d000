//! The first few instructions of a tick, which on most ticks are all that there are.
//!
//! This is what gets inlined in the host's loop. It knows two shapes: conditions followed by the
//! running action, and a table that picks an action to start. Each step has a branch of its own,
//! which costs far less than the indirect jump of the [full loop](super::dispatch).

use super::Machine;
use super::calls::Phase;
use crate::block::Block;
use crate::host::Dispatch;
use crate::link::{Op, Pc};
use crate::value::Status;

impl<B: Dispatch<H>, H: ?Sized> Machine<'_, B, H> {
    /// Runs from `pc` for as long as the code has one of those shapes, and says where that ends.
    #[inline(always)]
    pub(super) fn express(&mut self, mut pc: Pc) -> Pc {
        let ops = &self.code.ops[..];
        let Some(mut op) = ops.get(pc.index()) else { return pc };
        macro_rules! go {
            ($target:expr) => {{
                pc = $target;
                let Some(next) = ops.get(pc.index()) else { return pc };
                op = next;
            }};
        }

        if let Op::AskDirect { .. } = op {
            self.poll(pc);
            while let Op::AskDirect { callee, otherwise } = *op {
                match self.serve_direct(callee, Phase::Later, B::ask) {
                    true => go!(Pc(pc.0 + 1)),
                    false => go!(otherwise),
                }
            }
            if let Op::Resume { word } = *op {
                go!(Pc(self.state.word(word)));
            }
        }
        let (status, failure, running) = if let Op::TickDirect { callee, failure, running } = *op {
            (self.serve_direct(callee, Phase::Later, B::act), failure, running)
        } else {
            if let Op::Switch { at, low, cases, otherwise } = *op {
                go!(self.switch(at, low, cases).unwrap_or(otherwise));
            }
            let Op::StartDirect { callee, failure, running } = *op else { return pc };
            (self.start_direct(callee), failure, running)
        };
        match status {
            Status::Running => {
                self.poll(pc);
                running
            }
            Status::Failure => failure,
            Status::Success => match ops.get(pc.index() + 1) {
                Some(&Op::Jump { to }) => to,
                _ => Pc(pc.0 + 1),
            },
        }
    }
}
