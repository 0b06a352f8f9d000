//! The interpreter loop. Each instruction is described in [`Op`].
//!
//! The loop has the usual instructions, and gives the rarest to `execute`.

use super::calls::Phase;
use super::{AWAKE, Machine, UNMARKED};
use crate::block::{Block, Offset, Place};
use crate::bytecode::ExprId;
use crate::host::Dispatch;
use crate::link::{FloatRange, Length, Op, Pc, Run, WordRange};
use crate::value::Status;

impl<B: Dispatch<H>, H: ?Sized> Machine<'_, B, H> {
    /// Runs from `pc` to one of the three exits.
    #[inline(never)]
    pub(super) fn run(&mut self, pc: Pc) -> Pc {
        self.aside(|machine| machine.interpret(pc))
    }

    #[inline(always)]
    fn interpret(&mut self, mut pc: Pc) -> Pc {
        let code = self.code;
        let ops = &code.ops[..];

        macro_rules! go {
            ($target:expr) => {{
                pc = $target;
                continue;
            }};
        }
        /// For the target that most ticks end at.
        macro_rules! leave_or_go {
            ($target:expr) => {{
                if $target == Pc::RUNNING {
                    return Pc::RUNNING;
                }
                go!($target)
            }};
        }
        /// Goes on to the next instruction if the test passes, and else to the target.
        macro_rules! branch {
            ($passes:expr, $otherwise:expr) => {
                if !$passes {
                    go!($otherwise)
                }
            };
        }
        macro_rules! follow {
            ($status:expr, $failure:expr, $running:expr) => {
                match $status {
                    Status::Running => {
                        self.poll(pc);
                        leave_or_go!($running)
                    }
                    Status::Success => {
                        if let Some(Op::Jump { to: Pc::SUCCESS }) = ops.get(pc.index() + 1) {
                            return Pc::SUCCESS;
                        }
                    }
                    Status::Failure => go!($failure),
                }
            };
        }

        loop {
            let Some(op) = ops.get(pc.index()) else {
                let Some(node) = pc.as_pending() else { return pc };
                go!(code.routes[node].entry)
            };
            self.has_changed |= !op.only_looks();
            match *op {
                Op::Jump { to } => go!(to),
                Op::Resume { word } => go!(Pc(self.state.word(word))),

                Op::TestWord { range, otherwise } => branch!(range.passes(self.state), otherwise),
                Op::TestWordAndResume { range, word, otherwise } => {
                    branch!(range.passes(self.state), otherwise);
                    go!(Pc(self.state.word(word)))
                }
                Op::TestFloat { range, otherwise } => branch!(range.passes(self.state), otherwise),
                Op::TestFlag { expect, at, otherwise } => {
                    branch!(self.state.flag(at) == expect, otherwise)
                }
                Op::Switch { at, low, cases, otherwise } => {
                    go!(self.switch(at, low, cases).unwrap_or(otherwise))
                }
                Op::Screen { is_plain, groups, notes, otherwise } => {
                    branch!(
                        self.may_open(&code.screens[groups.range()], is_plain, notes),
                        otherwise
                    )
                }
                Op::Expired { at, otherwise } => {
                    if !self.has_expired(self.state.time(at)) {
                        leave_or_go!(otherwise)
                    }
                }
                Op::ExpiredElseResume { at, word } => {
                    branch!(self.has_expired(self.state.time(at)), Pc(self.state.word(word)))
                }
                Op::TakeEvent { raised, taken, otherwise } => {
                    branch!(self.state.flag(raised) && !self.state.flag(taken), otherwise);
                    self.state.set_flag(taken, true);
                }

                Op::AskDirect { callee, otherwise } => {
                    self.poll(pc);
                    branch!(self.serve_direct(callee, Phase::Later, B::ask), otherwise);
                }
                Op::TickDirect { callee, failure, running } => {
                    follow!(self.serve_direct(callee, Phase::Later, B::act), failure, running);
                }
                Op::Tick { site, failure, running } => {
                    follow!(self.aside(|machine| machine.tick_action(site)), failure, running);
                }

                Op::Suspend { word, point, to } => {
                    self.state.set_word(word, point.0);
                    go!(to)
                }
                Op::Thread { word, finished } => {
                    let point = Pc(self.state.word(word));
                    if point != Pc::START {
                        branch!(!point.is_exit(), finished);
                        (self.fresh, self.idle) = (UNMARKED, UNMARKED);
                        match ops.get(point.index()) {
                            Some(&Op::Expired { at, otherwise })
                                if !self.has_expired(self.state.time(at)) =>
                            {
                                go!(otherwise)
                            }
                            _ => go!(point),
                        }
                    }
                }
                Op::Release { word } => {
                    if Pc(self.state.word(word)) != Pc::START {
                        self.state.set_word(word, Pc::START.0);
                        self.wake = AWAKE;
                    }
                }
                Op::StartDirect { callee, failure, running } => {
                    follow!(self.start_direct(callee), failure, running);
                }

                Op::Store { at, value } => {
                    self.state.set_word(at, value);
                    self.wake = AWAKE;
                }
                Op::Put { at, value } => self.state.set_word(at, value),
                Op::Count { at, amount, goal, reached } => {
                    branch!(self.add(at, amount) != goal, reached)
                }
                Op::SetTimer { at, length } => self.set_timer(at, length),
                Op::Poll => self.wake = AWAKE,

                Op::MarkFresh { node } => self.fresh = self.fresh.min(node),
                Op::IsFresh { node, otherwise } => branch!(self.fresh <= node, otherwise),
                Op::MarkIdle { node } => self.idle = self.idle.min(node),
                Op::IsIdle { node, otherwise } => branch!(self.idle <= node, otherwise),

                _ => {
                    if let Some(target) = self.aside(|machine| machine.execute(op)) {
                        go!(target)
                    }
                }
            }
            pc.0 += 1;
        }
    }

    /// Does any other instruction, and says where to go if not to the next.
    #[inline(never)]
    fn execute(&mut self, op: &Op) -> Option<Pc> {
        let code = self.code;
        let unless = |passes: bool, otherwise: Pc| (!passes).then_some(otherwise);
        let (status, failure, running) = match *op {
            Op::Start { site, failure, running } => (self.start(site), failure, running),
            Op::Slot { site, failure, running } => (self.tick_slot(site), failure, running),
            Op::Ask { site, otherwise } => return unless(self.ask(site), otherwise),

            Op::AnyRunning { words, count, otherwise } => {
                return unless(
                    (0..count).any(|index| self.state.word(words + 4 * index) != Pc::START.0),
                    otherwise,
                );
            }
            Op::Test { expr, otherwise, none } => {
                let value = self.eval(expr);
                return if value.is_none() { Some(none) } else { unless(value.get(), otherwise) };
            }
            Op::TestGate { gate, otherwise } => {
                return unless(self.passes(&code.gates[gate as usize]), otherwise);
            }
            Op::Search { at, cases, otherwise } => {
                let (cases, key) = (&code.cases[cases.range()], self.state.word(at) as i32);
                let found = cases.binary_search_by_key(&key, |case| case.key as i32);
                return Some(found.map_or(otherwise, |index| cases[index].target));
            }
            Op::Assign { place, value, failure } => {
                self.wake = AWAKE;
                return unless(self.assign(place, value), failure);
            }
            Op::Hold { place, value, failure } => {
                return unless(self.assign(place, value), failure);
            }
            Op::Watch { notes, running } => {
                let to = code.first_gates[running];
                return Some(match self.watch(notes, to) {
                    Some(gate) => self.take_over(notes, gate, to, running),
                    None => code.resume_point(self.state, running),
                });
            }
            Op::Choose { node, exhausted } => return Some(self.choose(node).unwrap_or(exhausted)),
            _ => {
                self.perform(op);
                return None;
            }
        };
        if status == Status::Running {
            self.wake = AWAKE;
        }
        unless(status == Status::Success, if status == Status::Failure { failure } else { running })
    }

    /// Does an instruction that always goes on to the next.
    #[inline(always)]
    fn perform(&mut self, op: &Op) {
        match *op {
            Op::Halt { cause, child } => self.halt(child, cause, Some(self.code.parent(child))),
            Op::HaltThreads { cause, first } => self.halt_threads(first, cause),
            Op::Step { node } => self.step(node),
            Op::Log { node } => self.log(node),
            Op::Observe { passage, node } => self.observe(node, passage.into()),
            Op::Tested { passes, node } => self.tell_tested(node, passes),
            Op::Clear { at, length } => self.state.region(at..at + length).fill(0),
            Op::Add { at, amount } => {
                self.add(at, amount);
                self.wake = AWAKE;
            }
            Op::CopyTimer { from, to } => self.state.set_time(to, self.state.time(from)),
            Op::Note { notes, from, to } => self.note(notes, from, to),
            Op::Rank { node, running } => self.rank(node, running),
            Op::Exclude { child } => self.exclude(child),
            _ => unreachable!("`interpret` or `execute` does {op:?}"),
        }
    }

    #[inline(always)]
    pub(super) fn switch(&self, at: Offset, low: u32, cases: Run) -> Option<Pc> {
        let index = self.state.word(at).wrapping_sub(low);
        (index < cases.count).then(|| self.code.cases[(cases.start + index) as usize].target)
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
