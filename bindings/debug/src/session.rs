//! What a game knows of its viewer: which agent it follows, and what it wants done to that agent.

use std::hash::Hash;
use std::sync::Weak;
use std::{io, mem};

use bt_vm::{Agent, Datum, Dispatch, Program, StorageMut, Value};

use crate::frame::Frame;
use crate::link::Viewer;
use crate::listing::Listing;
use crate::profiler::Profiler;
use crate::protocol::{AgentName, Ending, Order, ProfileOrder, Tidings};
use crate::recording::Subject;
use crate::tracer::{Tracer, group_of};

const NOT_DONE: &str = "the agent is gone, so nothing was changed";

pub(crate) struct Session {
    pub viewer: Viewer,
    pub listing: Listing,
    /// There is one while the viewer is profiling.
    pub profiler: Option<Profiler>,
    /// How many of its trees the viewer has.
    profiled_trees: usize,
    /// How many times the viewer has chosen an agent.
    choices: u64,
    followed: Option<Followed>,
}

struct Followed {
    agent: AgentName,
    /// It has been ticked since it was chosen. From then on no other agent can stand in for it.
    is_found: bool,
    /// How many of the trees in its slots the viewer has, once it has the agent's own.
    guests_known: Option<usize>,
    /// What is yet to be done to it.
    orders: Vec<Order>,
}

impl Session {
    pub fn new(viewer: Viewer) -> io::Result<Self> {
        let listing = Listing::start(viewer.outbox.clone())?;
        Ok(Self { viewer, listing, profiler: None, profiled_trees: 0, choices: 0, followed: None })
    }

    pub fn follows(&self, name: &str, key: u64) -> bool {
        self.followed.as_ref().is_some_and(|it| it.agent.1 == key && it.agent.0 == name)
    }

    /// Gives the agent that was followed until now.
    pub fn follow(&mut self, agent: AgentName) -> Option<AgentName> {
        self.choices += 1;
        self.viewer.outbox.tell(Tidings::Switched(self.choices));
        let chosen = Followed { agent, is_found: false, guests_known: None, orders: Vec::new() };
        Some(self.followed.replace(chosen)?.agent)
    }

    pub fn into_followed(self) -> Option<AgentName> {
        Some(self.followed?.agent)
    }

    /// Keeps an order until the followed agent's next tick.
    pub fn queue(&mut self, order: Order) {
        match &mut self.followed {
            Some(followed) => followed.orders.push(order),
            None => self.refuse(NOT_DONE.into()),
        }
    }

    /// Stops following, since another agent has the followed one's name and key.
    pub fn lose(&mut self, ending: Ending) {
        if let Some(followed) = self.followed.take_if(|followed| followed.is_found) {
            self.viewer.outbox.tell(Tidings::Ended(self.choices, ending));
            if !followed.orders.is_empty() {
                self.refuse(NOT_DONE.into());
            }
        }
    }

    /// Has the viewer begin a new timeline with the next frame.
    pub fn begin_anew(&mut self) {
        self.followed.iter_mut().for_each(|followed| followed.guests_known = None);
    }

    /// Carries out the viewer's orders, just before the followed agent's tick.
    pub fn obey<B: Dispatch<H>, H: ?Sized>(
        &mut self,
        agent: &mut Agent<B, impl StorageMut<B>>,
        host: &mut H,
    ) {
        let orders = self.followed.as_mut().map(|followed| mem::take(&mut followed.orders));
        for order in orders.unwrap_or_default() {
            let is_shared = |name: &str| {
                agent.program().bytecode().module().shared().any(|(_, it, _)| *it.name == *name)
            };
            let outcome = match order {
                Order::Set(name, value) if is_shared(&name) => {
                    let Some(group) = group_of(agent, host) else {
                        let refusal = format!("`{name}` is shared, and this agent uses no group");
                        self.refuse(refusal);
                        continue;
                    };
                    group.var(&name).and_then(|var| group.set(var, Value::from(value)))
                }
                Order::Set(name, value) => {
                    agent.program().var(&name).and_then(|var| agent.set(var, Value::from(value)))
                }
                Order::Raise(name) => {
                    agent.program().event(&name).and_then(|event| agent.raise(event))
                }
                Order::RaiseWith(name, data) => {
                    let values = Vec::from_iter(data.into_iter().map(Value::from));
                    let data = Vec::from_iter(values.iter().map(|value| value as &dyn Datum));
                    agent.program().event(&name).and_then(|event| agent.raise_with(event, &data))
                }
                Order::Hello(_) | Order::Attach | Order::Follow(_) | Order::Profile(_) => Ok(()),
            };
            if let Err(error) = outcome {
                self.refuse(error.to_string());
            }
        }
    }

    /// Sends a tick of the followed agent.
    pub fn show<B>(&mut self, tracer: &Tracer<B>, frame: &Frame, lifeline: Option<&Weak<()>>) {
        let (Some(followed), outbox) = (&mut self.followed, &self.viewer.outbox) else { return };
        if !outbox.is_behind() {
            let known = followed.guests_known.replace(tracer.guests().len());
            if known.is_none() {
                outbox.tell(Tidings::Following(followed.agent.clone(), Subject::of(tracer.tree())));
            }
            for guest in &tracer.guests()[known.unwrap_or(0)..] {
                outbox.tell(Tidings::Guest(Subject::of(guest)));
            }
            outbox.tell(Tidings::Frame(frame.clone().into()));
        }
        if let (false, Some(lifeline)) = (mem::replace(&mut followed.is_found, true), lifeline) {
            self.listing.report_end_of(self.choices, lifeline.clone());
        }
    }

    pub fn profile(&mut self, order: ProfileOrder) {
        if let ProfileOrder::Start = order {
            (self.profiler, self.profiled_trees) = (Some(Profiler::default()), 0);
        }
        let Some(profiler) = &self.profiler else { return };
        let known = mem::replace(&mut self.profiled_trees, profiler.trees().len());
        let trees = profiler.trees()[known..].iter().map(Subject::of).collect();
        self.viewer.outbox.tell(Tidings::Profile { known, trees, profiles: profiler.profiles() });
        if let ProfileOrder::Stop = order {
            self.profiler = None;
        }
    }

    /// Does [`Profiler::count_turns`], while the viewer is profiling.
    pub fn count_turns<B>(&mut self, program: &Program<B>, who: impl Hash, count: usize) {
        if let Some(profiler) = &mut self.profiler {
            profiler.count_turns(program, who, count);
        }
    }

    fn refuse(&self, reason: String) {
        if !self.viewer.outbox.is_behind() {
            self.viewer.outbox.tell(Tidings::Refusal(reason));
        }
    }
}
