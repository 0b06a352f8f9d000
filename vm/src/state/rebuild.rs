//! Makes an agent's bytes from records, which may come from anywhere: whatever is accepted is a
//! state that the machine can tick and halt.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;

use super::records::Record;
use crate::block::{Block, CLOCK};
use crate::bytecode::{NodeId, NodeOp};
use crate::error::LoadError;
use crate::link::{Below, Code, Keys, Pc, Purpose, Word};
use crate::run::running::Stage;

type Verdict<T = ()> = Result<T, LoadError>;
/// The nodes on the stack, in tree order.
pub(super) type Stack = BTreeMap<NodeId, Stage>;

fn ensure(holds: bool) -> Verdict {
    if holds {
        Ok(())
    } else {
        Err(LoadError::malformed("an agent's state does not fit its program"))
    }
}

impl Code {
    /// `seed` serves if the program draws random numbers and no record says how far it has got.
    pub(crate) fn rebuild(&self, records: &[Record], seed: u64) -> Verdict<Box<[u8]>> {
        let mut state = self.initial.clone();
        self.seed(&mut state, seed);
        let mut stack = Stack::new();
        for record in records {
            if let Record::Running(node, stage) = *record {
                ensure(self.contains(node) && stack.insert(node, stage).is_none())?;
            }
        }
        for (&node, &stage) in &stack {
            self.check_stage(&stack, node, stage)?;
            self.push(&mut state, node, stage);
        }
        records.iter().try_for_each(|&record| self.apply(&mut state, &stack, record))?;
        stack
            .iter()
            .filter(|(_, stage)| **stage == Stage::Inside)
            .try_for_each(|(&node, _)| self.count_results(&mut state, node))?;
        Ok(state)
    }

    fn contains(&self, node: NodeId) -> bool {
        (self.root..self.module()[self.root].end).contains(&node)
    }

    /// Whether a node can be running with no child.
    pub(super) fn can_wait(&self, node: NodeId) -> bool {
        let point = self.routes[node].own_point.and_then(|pc| self.points[pc.index()]);
        point.is_some_and(|point| matches!(point.below, Below::Nothing))
    }

    /// Whether a child of this node can be pending. Elsewhere the node is entered again instead,
    /// or enters the child of its own accord.
    pub(super) fn holds_pending(&self, node: NodeId) -> bool {
        let op = self.module()[node].op;
        !(op.is_fork()
            || op.is_ranked()
            || matches!(op, NodeOp::Tree(_) | NodeOp::When(_) | NodeOp::Selector | NodeOp::If))
    }

    /// Whether any number of this node's children can be running.
    pub(super) fn is_parallel(&self, node: NodeId) -> bool {
        matches!(
            self.module()[node].op,
            NodeOp::Parallel(_) | NodeOp::Race | NodeOp::ReactiveParallel
        )
    }

    fn check_stage(&self, stack: &Stack, node: NodeId, stage: Stage) -> Verdict {
        let parent = self.parent(node);
        ensure(node == self.root || stack.get(&parent) == Some(&Stage::Inside))?;
        let children = self.module().children(node).filter(|child| stack.contains_key(child));
        ensure(match stage {
            Stage::Waiting => self.can_wait(node),
            Stage::Inside => {
                self.facts[node].runs && (self.is_parallel(node) || children.count() == 1)
            }
            Stage::Pending => node != self.root && self.holds_pending(parent),
        })
    }

    /// Writes the resume words that lead to a node, and readies its frame.
    fn push(&self, state: &mut [u8], node: NodeId, stage: Stage) {
        let mut store = |node: NodeId, point: Option<Pc>| {
            if let (Word::Stored(at), Some(point)) = (self.layout.frames[node].word, point) {
                state.set_word(at, point.0);
            }
        };
        store(self.parent(node), self.routes[node].parent_point);
        match stage {
            Stage::Pending => return store(node, Some(Pc::pending(node))),
            Stage::Inside if !self.has_threads(node) => {}
            Stage::Inside | Stage::Waiting => store(node, self.routes[node].own_point),
        }
        for field in self.kept_fields(node) {
            state.store(field.place, field.ty.default_value());
        }
        for child in self.module().children(node).take_while(|_| self.module()[node].op.is_ranked())
        {
            state.set_word(self.layout.frames[child].seat, Keys::LEFT_OUT);
        }
    }

    fn apply(&self, state: &mut [u8], stack: &Stack, record: Record) -> Verdict {
        let (module, layout) = (self.module(), &self.layout);
        let is_entered =
            |node: NodeId| stack.get(&node).is_some_and(|&stage| stage != Stage::Pending);
        // The seat of a child of a running node of the wanted sort.
        let seat = |child: NodeId, is_wanted: fn(NodeOp) -> bool| {
            ensure(
                self.contains(child)
                    && is_entered(self.parent(child))
                    && is_wanted(module[self.parent(child)].op),
            )?;
            Verdict::Ok(layout.frames[child].seat)
        };
        let lasting = |node: NodeId, is_limit: bool| {
            ensure(
                layout.lasting.binary_search(&node).is_ok()
                    && (module[node].op == NodeOp::Limit) == is_limit,
            )?;
            Verdict::Ok(layout.frames[node].lasting)
        };
        let time = |nanos: u64| ensure(nanos as i64 >= 0).map(|()| nanos as i64);

        match record {
            Record::Clock(nanos) => state.set_time(CLOCK, time(nanos)?),
            Record::Generator(bits) => self.seed(state, bits),
            Record::Variable(variable, value) => {
                let cell = self.blackboard.get(variable.index());
                ensure(cell.is_some_and(|cell| module.admits(cell.ty, value)))?;
                state.store(layout.variables[variable.index()], value);
            }
            Record::Raised(event) => {
                ensure(event.index() < module.events.len()).map(|()| self.raise(state, event))?
            }
            Record::Cooling(node, until) => state.set_time(lasting(node, false)?, time(until)?),
            Record::Spent(node, count) => {
                state.set_word(lasting(node, true)?, count.min(i32::MAX as u32))
            }
            Record::Running(..) => {}
            Record::Field(node, index, value) => {
                ensure(is_entered(node))?;
                let field = self.kept_field(node, index);
                ensure(field.is_some_and(|field| module.admits(field.ty, value)))?;
                field.into_iter().for_each(|field| state.store(field.place, value));
            }
            Record::Finished(child, succeeded) => {
                ensure(!stack.contains_key(&child))?;
                let result = if succeeded { Pc::SUCCESS } else { Pc::FAILURE };
                state.set_word(seat(child, |op| matches!(op, NodeOp::Parallel(_)))?, result.0);
            }
            Record::Untried(child, key) => {
                ensure(!stack.contains_key(&child))?;
                state.set_word(seat(child, NodeOp::is_ranked)?, key);
            }
            Record::Excluded(child) => {
                ensure(!stack.contains_key(&child))?;
                seat(child, |op| op == NodeOp::UtilitySelector)?;
                state.set_flag(layout.excluded(self.parent(child), child), true)
            }
            Record::Noted(selector, gate) => {
                ensure(
                    is_entered(selector)
                        && module[selector].op == NodeOp::Selector
                        && self.contains(gate),
                )?;
                let bit = self.note_bit(selector, gate);
                ensure(bit.is_some())?;
                state.set_bit(layout.tail(selector).start, bit.unwrap_or_default(), true);
            }
        }
        Ok(())
    }

    /// Which of a selector's notes is that of a gate, if it keeps one.
    pub(super) fn note_bit(&self, selector: NodeId, gate: NodeId) -> Option<u32> {
        let bit = self.first_gates[gate].checked_sub(self.first_gates[selector])?;
        let is_kept =
            bit < self.facts[selector].gates && bit / 8 < self.layout.tail(selector).len() as u32;
        (self.module()[gate].op.is_gate() && is_kept).then_some(bit)
    }

    /// Counts a parallel's results, which must not have decided it.
    fn count_results(&self, state: &mut [u8], node: NodeId) -> Verdict {
        let NodeOp::Parallel(needed) = self.module()[node].op else { return Ok(()) };
        let results = self
            .module()
            .children(node)
            .map(|child| Pc(state.word(self.layout.frames[child].seat)));
        let count = |result: Pc| results.clone().filter(|&word| word == result).count() as u32;
        let (successes, failures) = (count(Pc::SUCCESS), count(Pc::FAILURE));
        ensure(is_undecided(needed, results.count() as u32, successes, failures))?;
        for (purpose, count) in [(Purpose::Successes, successes), (Purpose::Failures, failures)] {
            self.layout
                .find(node, purpose)
                .into_iter()
                .for_each(|place| state.set_word(place.at, count));
        }
        Ok(())
    }
}

pub(super) fn is_undecided(needed: u32, children: u32, successes: u32, failures: u32) -> bool {
    successes < needed && children - failures >= needed
}
