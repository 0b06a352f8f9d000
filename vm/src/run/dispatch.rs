//! The interpreter loop. Each instruction is described in [`Op`].

use super::{AWAKE, Machine, UNMARKED};
use crate::block::{Block, Offset, Place};
use crate::bytecode::ExprId;
use crate::host::Dispatch;
use crate::link::{FloatRange, Length, Op, Pc, WordRange};
use crate::value::Status;

impl<B: Dispatch<H>, H: ?Sized> Machine<'_, B, H> {
    /// Runs from `pc` to one of the three exits.
    #[inline(always)]
    pub(super) fn run(&mut self, mut pc: Pc) -> Pc {
        let code = self.code;
        let ops = &code.ops[..];

        /// Goes on to the next instruction if the test passes, and else to the target.
        macro_rules! branch {
            ($passes:expr, $otherwise:expr) => {
                if !$passes {
                    pc = $otherwise;
                    continue;
                }
            };
        }
        macro_rules! go {
            ($target:expr) => {{
                pc = $target;
                continue;
            }};
        }
        macro_rules! follow {
            ($status:expr, $failure:expr, $running:expr) => {
                match $status {
                    Status::Success => {}
                    Status::Failure => go!($failure),
                    Status::Running => {
                        self.wake = AWAKE;
                        go!($running)
                    }
                }
            };
        }

        loop {
            let Some(op) = ops.get(pc.index()) else {
                let Some(node) = pc.as_pending() else { return pc };
                go!(code.routes[node].entry)
            };
            match *op {
                Op::Jump { to } => go!(to),
                Op::Suspend { word, point, to } => {
                    self.state.set_word(word, point.0);
                    go!(to)
                }
                Op::Resume { word } => go!(Pc(self.state.word(word))),
                Op::Thread { word, finished } => {
                    let point = Pc(self.state.word(word));
                    if point != Pc::START {
                        branch!(!point.is_exit(), finished);
                        (self.fresh, self.idle) = (UNMARKED, UNMARKED);
                        go!(point)
                    }
                }
                Op::Release { word } => {
                    if Pc(self.state.word(word)) != Pc::START {
                        self.state.set_word(word, Pc::START.0);
                        self.wake = AWAKE;
                    }
                }
                Op::AnyRunning { words, count, otherwise } => {
                    branch!(
                        (0..count).any(|index| self.state.word(words + 4 * index) != Pc::START.0),
                        otherwise
                    );
                }
                Op::Halt { cause, child } => self.halt(child, cause, Some(code.parent(child))),
                Op::HaltThreads { cause, first } => self.halt_threads(first, cause),

                Op::TestWord { range, otherwise } => branch!(range.passes(self.state), otherwise),
                Op::TestFloat { range, otherwise } => branch!(range.passes(self.state), otherwise),
                Op::TestFlag { expect, at, otherwise } => {
                    branch!(self.state.flag(at) == expect, otherwise)
                }
                Op::Test { expr, otherwise, none } => {
                    let value = self.eval(expr);
                    branch!(!value.is_none(), none);
                    branch!(value.get::<bool>(), otherwise);
                }
                Op::TestGate { gate, otherwise } => {
                    branch!(self.passes(&code.gates[gate as usize]), otherwise)
                }
                Op::Switch { at, low, cases, otherwise } => {
                    let index = self.state.word(at).wrapping_sub(low);
                    branch!(index < cases.count, otherwise);
                    go!(code.cases[(cases.start + index) as usize].target)
                }
                Op::Search { at, cases, otherwise } => {
                    let (cases, key) = (&code.cases[cases.range()], self.state.word(at) as i32);
                    let found = cases.binary_search_by_key(&key, |case| case.key as i32);
                    go!(found.map_or(otherwise, |index| cases[index].target))
                }
                Op::TakeEvent { raised, taken, otherwise } => {
                    branch!(self.state.flag(raised) && !self.state.flag(taken), otherwise);
                    self.state.set_flag(taken, true);
                }

                Op::Start { site, failure, running } => follow!(self.start(site), failure, running),
                Op::Tick { site, failure, running } => {
                    follow!(self.tick_action(site), failure, running)
                }
                Op::Ask { site, otherwise } => branch!(self.ask(site), otherwise),
                Op::Slot { site, failure, running } => {
                    follow!(self.tick_slot(site), failure, running)
                }
                Op::Step { node } => self.step(node),
                Op::Log { node } => self.log(node),
                Op::Observe { passage, node } => self.observe(node, passage.into()),

                Op::Assign { place, value, failure } => {
                    branch!(self.assign(place, value), failure);
                    self.wake = AWAKE;
                }
                Op::Hold { place, value, failure } => branch!(self.assign(place, value), failure),
                Op::Store { at, value } => {
                    self.state.set_word(at, value);
                    self.wake = AWAKE;
                }
                Op::Clear { at, length } => self.state.region(at..at + length).fill(0),
                Op::Add { at, amount } => {
                    self.add(at, amount);
                    self.wake = AWAKE;
                }
                Op::Count { at, amount, goal, reached } => {
                    branch!(self.add(at, amount) != goal, reached)
                }

                Op::SetTimer { at, length } => self.set_timer(at, length),
                Op::CopyTimer { from, to } => self.state.set_time(to, self.state.time(from)),
                Op::Expired { at, otherwise } => {
                    branch!(self.has_expired(self.state.time(at)), otherwise)
                }
                Op::ExpiredElseResume { at, word } => {
                    branch!(self.has_expired(self.state.time(at)), Pc(self.state.word(word)));
                }
                Op::Poll => self.wake = AWAKE,

                Op::MarkFresh { node } => self.fresh = self.fresh.min(node),
                Op::IsFresh { node, otherwise } => branch!(self.fresh <= node, otherwise),
                Op::MarkIdle { node } => self.idle = self.idle.min(node),
                Op::IsIdle { node, otherwise } => branch!(self.idle <= node, otherwise),

                Op::Note { notes, from, to } => self.note(notes, from, to),
                Op::Watch { notes, to, word } => match self.watch(notes, to) {
                    None => go!(Pc(self.state.word(word))),
                    Some(gate) => go!(self.take_over(notes, gate, pc)),
                },
                Op::Rank { node, running } => self.rank(node, running),
                Op::Choose { node, exhausted } => go!(self.choose(node).unwrap_or(exhausted)),
                Op::Exclude { child } => self.exclude(child),
            }
            pc.0 += 1;
        }
    }

    /// Stores a value, unless it is `none` and the place is plain.
    #[inline]
    pub(super) fn assign(&mut self, place: Place, value: ExprId) -> bool {
        let value = self.eval(value);
        let fits = place.optional || !value.is_none();
        if fits {
            self.state.store(place, value);
        }
        fits
    }

    #[inline(always)]
    fn add(&mut self, at: Offset, amount: i32) -> i32 {
        let sum = (self.state.word(at) as i32).wrapping_add(amount);
        self.state.set_word(at, sum as u32);
        sum
    }

    #[inline(always)]
    pub(super) fn set_timer(&mut self, at: Offset, length: Length) {
        let nanos = match length {
            Length::Fixed(nanos) => i64::from_le_bytes(nanos),
            Length::Held(held) => self.state.time(held),
        };
        let deadline = self.clock.saturating_add(nanos.max(0));
        self.state.set_time(at, deadline);
        self.wake = self.wake.min(deadline);
    }
}

impl WordRange {
    #[inline(always)]
    pub(super) fn passes(self, state: &[u8]) -> bool {
        state.word(self.at).wrapping_sub(self.low) <= self.span
    }
}

impl FloatRange {
    #[inline(always)]
    pub(super) fn passes(self, state: &[u8]) -> bool {
        (self.low..=self.high).contains(&state.float(self.at))
    }
}
