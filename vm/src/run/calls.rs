//! Calls the host. Every leaf is called in one way: with the addresses of its arguments.

use crate::bytecode::NodeId;
use crate::cause::Cause;
use crate::code::{Callee, Code, Slice};
use crate::group::Group;
use crate::host::{Answer, Call, Dispatch, Log, Phase, Request, RunId};
use crate::memory::Memory;
use crate::progress::UNMARKED;
use crate::value::{Duration, Status};

/// Who is calling whom, and when.
pub(super) struct Caller<'a, B, H: ?Sized> {
    pub code: &'a Code,
    pub binding: &'a B,
    pub host: &'a mut H,
    pub key: u64,
    /// A byte for each slot on the way down to the agent.
    pub path: u32,
    pub clock: i64,
    pub dt: i64,
}

impl<'a, B: Dispatch<H>, H: ?Sized> Caller<'a, B, H> {
    #[inline(always)]
    pub fn act(&mut self, memory: Memory<'_>, callee: Callee, is_start: bool) -> Status {
        let mut request = self.request(memory, callee, is_start);
        self.binding.act(self.host, &mut request)
    }

    #[inline(always)]
    pub fn ask(&mut self, memory: Memory<'_>, callee: Callee) -> bool {
        let mut request = self.request(memory, callee, false);
        self.binding.ask(self.host, &mut request)
    }

    #[inline(always)]
    pub fn query(&mut self, memory: Memory<'_>, callee: Callee) -> Answer {
        let mut request = self.request(memory, callee, false);
        self.binding.query(self.host, &mut request)
    }

    #[inline(always)]
    pub fn group(&mut self) -> Option<&mut Group> {
        self.binding.group(self.host, self.key)
    }

    #[inline(never)]
    pub fn abandon(&mut self, memory: Memory<'_>, callee: Callee, cause: Cause) {
        let calls = &self.code.interface.calls;
        if !calls.known.is_empty() && !calls.knows_scratch(callee, &memory) {
            return;
        }
        let mut request = Request::new(
            Call { cause: Some(cause), ..self.call_at(callee, false) },
            self.code,
            callee,
            memory,
            Phase::Halt,
        );
        self.binding.halt(self.host, &mut request);
    }

    #[inline(never)]
    pub fn log(&mut self, memory: Memory<'_>, node: NodeId, arguments: Slice) {
        let log = self.entry_of_log(&memory, node, arguments);
        self.binding.log(self.host, log);
    }

    pub fn entry_of_log<'m>(
        &self,
        memory: &'m Memory<'m>,
        node: NodeId,
        arguments: Slice,
    ) -> Log<'m>
    where
        'a: 'm,
    {
        let arguments = &self.code.interface.calls.arguments[arguments.range()];
        Log { call: self.call(node, false), module: self.code.module(), arguments, memory }
    }

    #[inline(always)]
    pub fn call(&self, node: NodeId, is_start: bool) -> Call {
        let (now, dt) = (Duration::from_nanos(self.clock), Duration::from_nanos(self.dt));
        Call { key: self.key, now, dt, run: RunId::new(self.path, node), is_start, cause: None }
    }

    /// Nothing here can panic, so whatever an inlined leaf does not look at is never loaded.
    #[inline(always)]
    fn call_at(&self, callee: Callee, is_start: bool) -> Call {
        let site = self.code.interface.calls.sites.get(callee.site as usize);
        self.call(site.map_or(UNMARKED, |site| site.node), is_start)
    }

    #[inline(always)]
    fn request<'r>(&self, memory: Memory<'r>, callee: Callee, is_start: bool) -> Request<'r>
    where
        'a: 'r,
    {
        Request::new(self.call_at(callee, is_start), self.code, callee, memory, Phase::Run)
    }
}
