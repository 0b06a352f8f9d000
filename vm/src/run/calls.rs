//! Calls the host's leaves.

use super::{AWAKE, Machine, UNMARKED};
use crate::block::Block;
use crate::bytecode::{NodeId, Role};
use crate::host::{Dispatch, Log, Request};
use crate::limits::Limit;
use crate::link::{Callee, LinkedStep, Site, SiteId, Source};
use crate::observe::{Cause, Change, Node};
use crate::value::{Raw, Status};

pub(super) const MOST_ARGUMENTS: usize = Limit::Parameters.most() as usize;
/// A buffer for this many is much quicker to set up, and enough for most leaves.
const FEW_ARGUMENTS: usize = 4;

/// Which call of an action. Conditions and queries are always `Later`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Start,
    Later,
    Halt,
}

impl<'a, B: Dispatch<H>, H: ?Sized> Machine<'a, B, H> {
    #[inline(always)]
    pub(super) fn start(&mut self, site: SiteId) -> Status {
        let Some(status) = self.request(site, Phase::Start, B::act) else { return Status::Failure };
        (self.idle, self.has_started) = (UNMARKED, true);
        status
    }

    #[inline(always)]
    pub(super) fn start_direct(&mut self, callee: Callee) -> Status {
        (self.idle, self.has_started, self.has_changed) = (UNMARKED, true, true);
        self.serve_direct(callee, Phase::Start, B::act)
    }

    #[inline(never)]
    pub(super) fn tick_action(&mut self, site: SiteId) -> Status {
        self.request(site, Phase::Later, B::act).unwrap_or_else(|| self.lose_argument(site))
    }

    #[cold]
    fn lose_argument(&mut self, site: SiteId) -> Status {
        self.halt_action(site);
        if self.code.is_observed {
            let id = self.code.sites[site as usize].node;
            self.observe(
                id,
                Change::Halted {
                    cause: Cause::MissingArgument,
                    by: Some(Node { code: self.code, id }),
                },
            );
        }
        Status::Failure
    }

    #[inline(never)]
    pub(super) fn halt_action(&mut self, site: SiteId) {
        self.request(site, Phase::Halt, B::halt);
    }

    /// The host may answer otherwise on the next tick, so asking keeps the agent awake.
    #[inline(always)]
    pub(super) fn ask(&mut self, site: SiteId) -> bool {
        self.wake = AWAKE;
        self.request(site, Phase::Later, B::ask) == Some(true)
    }

    #[inline(never)]
    pub(super) fn ask_in_expression(&mut self, site: SiteId) -> bool {
        self.ask(site)
    }

    #[inline(never)]
    pub(super) fn query(&mut self, site: SiteId) -> Raw {
        self.wake = AWAKE;
        self.request(site, Phase::Later, B::query).map_or(Raw::NONE, |answer| answer.0)
    }

    /// Does the step of a `service` or `finally`, and ignores its result.
    #[inline(never)]
    pub(super) fn step(&mut self, node: NodeId) {
        self.wake = AWAKE;
        match self.code.routes[node].step {
            Some(LinkedStep::Assign(place, value)) => _ = self.assign(place, value),
            Some(LinkedStep::Call(site)) => {
                match self.code.module()[self.code.sites[site as usize].leaf].role {
                    Role::Action if self.start(site) == Status::Running => self.halt_action(site),
                    Role::Action => {}
                    _ => _ = self.ask(site),
                }
            }
            None => {}
        }
    }

    #[inline(never)]
    pub(super) fn log(&mut self, node: NodeId) {
        let exprs = self.code.module().operands_of(node);
        let mut values = [Raw::ZERO; MOST_ARGUMENTS];
        for (value, &expr) in values.iter_mut().zip(exprs) {
            *value = self.eval(expr);
        }
        let log = Log { call: self.call(node, false), code: self.code, exprs, values: &values };
        self.binding.log(self.host, log);
    }

    /// Calls the host, unless a plain parameter would be `none`.
    #[inline(always)]
    fn request<R>(
        &mut self,
        site: SiteId,
        phase: Phase,
        serve: impl Fn(&B, &mut H, &mut Request<'_>) -> R,
    ) -> Option<R> {
        match self.code.sites[site as usize].arguments.len() {
            ..=FEW_ARGUMENTS => self.gather_and_serve::<FEW_ARGUMENTS, R>(site, phase, serve),
            _ => self.gather_and_serve::<MOST_ARGUMENTS, R>(site, phase, serve),
        }
    }

    #[inline]
    fn gather_and_serve<const N: usize, R>(
        &mut self,
        id: SiteId,
        phase: Phase,
        serve: impl Fn(&B, &mut H, &mut Request<'_>) -> R,
    ) -> Option<R> {
        let mut buffer = [Raw::ZERO; N];
        let site = &self.code.sites[id as usize];
        let values = self.gather(site, phase, &mut buffer)?;
        Some(self.serve(id, site.number, values, phase, serve))
    }

    /// Reads every argument, even after one that is `none`, so that random draws do not depend on it.
    #[inline]
    pub(super) fn gather<'v>(
        &mut self,
        site: &Site,
        phase: Phase,
        buffer: &'v mut [Raw],
    ) -> Option<&'v [Raw]> {
        let mut is_complete = true;
        for (value, argument) in buffer.iter_mut().zip(&site.arguments) {
            *value = match argument.source {
                Source::Scratch(place, initial) if phase == Phase::Start => {
                    self.state.store(place, initial);
                    initial
                }
                Source::Scratch(place, _) => self.state.load(place),
                _ if phase == Phase::Halt => Raw::ZERO,
                Source::Expr(expr) => self.eval(expr),
                Source::Claimed(place) => self.state.load(place),
                Source::Ref(place) => {
                    self.wake = AWAKE;
                    self.state.load(place)
                }
            };
            is_complete &= argument.ty.optional || !value.is_none();
        }
        is_complete.then_some(&buffer[..site.arguments.len()])
    }

    #[inline(always)]
    pub(super) fn serve_direct<R>(
        &mut self,
        callee: Callee,
        phase: Phase,
        serve: impl Fn(&B, &mut H, &mut Request<'_>) -> R,
    ) -> R {
        let values = self.code.constants.get(callee.constants as usize..).unwrap_or_default();
        self.serve(callee.site, callee.number, values, phase, serve)
    }

    /// Nothing here can panic, so whatever an inlined leaf does not look at is never loaded.
    #[inline(always)]
    fn serve<R>(
        &mut self,
        site: SiteId,
        number: u32,
        values: &[Raw],
        phase: Phase,
        serve: impl Fn(&B, &mut H, &mut Request<'_>) -> R,
    ) -> R {
        let node = self.code.sites.get(site as usize).map_or(UNMARKED, |site| site.node);
        let call = self.call(node, phase == Phase::Start);
        serve(
            self.binding,
            self.host,
            &mut Request { call, code: self.code, site, number, values, state: self.state },
        )
    }
}
