//! What the machine hands to a host with each call.

use core::fmt;

use super::Leaf;
use crate::block::Block;
use crate::bytecode::{ExprId, NodeId, Role};
use crate::error::{Error, ErrorKind};
use crate::link::{Code, Site, SiteId, Source};
use crate::value::{Data, Duration, Raw, Value};

/// Which agent is calling, and when.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub(crate) key: u64,
    pub(crate) now: Duration,
    pub(crate) dt: Duration,
    pub(crate) run: RunId,
    pub(crate) is_start: bool,
}

impl Call {
    /// The agent's [key](crate::Agent::key): its index in a crowd, or what the host gave it.
    /// An attached agent has its owner's.
    #[inline]
    pub fn key(self) -> u64 {
        self.key
    }

    /// The agent's clock.
    #[inline]
    pub fn now(self) -> Duration {
        self.now
    }

    /// The time since the agent's previous tick.
    #[inline]
    pub fn dt(self) -> Duration {
        self.dt
    }

    /// Whether this call starts an action, as against ticking or halting it.
    #[inline]
    pub fn is_start(self) -> bool {
        self.is_start
    }

    /// Tells this run of an action from the agent's other runs at the same time.
    #[inline]
    pub fn run(self) -> RunId {
        self.run
    }
}

/// Names one run of an action, from its start to its end, among those of one agent and the agents
/// attached to it. A later run may have the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunId(u64);

impl RunId {
    /// `path` has a byte for each slot on the way down to the agent.
    #[inline]
    pub(crate) fn new(path: u32, node: NodeId) -> Self {
        Self(u64::from(path) << 32 | u64::from(node.0))
    }

    /// The id as a number.
    pub fn to_bits(self) -> u64 {
        self.0
    }
}

/// One call of a leaf, with its arguments: the parameters in the order declared, then the scratch
/// variables.
pub struct Request<'a> {
    pub(crate) call: Call,
    pub(crate) code: &'a Code,
    pub(crate) site: SiteId,
    pub(crate) number: u32,
    /// The arguments, and perhaps more.
    pub(crate) values: &'a [Raw],
    pub(crate) state: &'a mut [u8],
}

impl<'a> Request<'a> {
    /// The number that [`Binding::bind`](super::Binding::bind) gave the leaf.
    #[inline]
    pub fn number(&self) -> u32 {
        self.number
    }

    /// The leaf's declaration.
    pub fn leaf(&self) -> Leaf<'a> {
        Leaf { module: self.code.module(), id: self.site().leaf }
    }

    /// Which agent is calling, and when.
    #[inline]
    pub fn call(&self) -> Call {
        self.call
    }

    /// An argument, as it was passed in. Types are checked when binding, not again here: `T` must
    /// be the type in the leaf's signature, or [`Value`], and the leaf must have that argument.
    #[inline]
    pub fn get<T: Data>(&self, index: usize) -> T {
        debug_assert!(index < self.site().arguments.len(), "the leaf has no argument {index}");
        T::load(self.values[index], || self.site().arguments[index].ty, self.code.module())
    }

    /// A `string` or `string?` argument, borrowed from the program.
    pub fn get_str(&self, index: usize) -> Option<&'a str> {
        debug_assert!(index < self.site().arguments.len(), "the leaf has no argument {index}");
        let value = self.values[index];
        (!value.is_none()).then(|| &**self.code.module().string(value))
    }

    /// Changes a `ref` parameter or a scratch variable.
    #[inline]
    pub fn set<T: Data>(&mut self, index: usize, value: T) -> Result<(), Error> {
        let Some(argument) = self.site().arguments.get(index) else {
            return Err(self.refuse(index, "does not exist"));
        };
        let (Source::Ref(place) | Source::Scratch(place, _)) = argument.source else {
            return Err(self.refuse(index, "is not a `ref`"));
        };
        let value = value.store(argument.ty, self.code.module());
        self.state.store(place, value.ok_or_else(|| self.refuse(index, "cannot hold that value"))?);
        Ok(())
    }

    /// The result of a query. A value that is not of its type, such as a string that is not one of
    /// the program's literals, counts as `none`. An [`Enum`](crate::Enum) goes by its index alone.
    #[inline]
    pub fn answer<T: Data>(&self, value: T) -> Answer {
        let module = self.code.module();
        let Role::Query(result) = module[self.site().leaf].role else { return Answer::NONE };
        value.store(result, module).map_or(Answer::NONE, Answer)
    }

    /// Like [`answer`](Self::answer), for a string that the host only borrows.
    pub fn answer_str(&self, text: Option<&str>) -> Answer {
        let module = self.code.module();
        self.answer(
            text.and_then(|text| module.find_string(text))
                .map(|literal| module.string(literal).clone()),
        )
    }

    #[inline]
    pub(super) fn site(&self) -> &'a Site {
        &self.code.sites[self.site as usize]
    }

    #[cold]
    fn refuse(&self, index: usize, fault: &str) -> Error {
        Error::new(
            ErrorKind::WrongType,
            format_args!("argument {index} of `{}` {fault}", self.leaf().name()),
        )
    }
}

impl fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("leaf", &self.leaf())
            .field("call", &self.call)
            .finish_non_exhaustive()
    }
}

/// The result of a query, made by [`Request::answer`].
#[derive(Clone, Copy, Debug)]
pub struct Answer(pub(crate) Raw);

impl Answer {
    /// No value.
    pub const NONE: Self = Self(Raw::NONE);
}

/// The values of a `log`. It displays as one line, with spaces between them.
#[derive(Clone, Copy)]
pub struct Log<'a> {
    pub(crate) call: Call,
    pub(crate) code: &'a Code,
    pub(crate) exprs: &'a [ExprId],
    pub(crate) values: &'a [Raw],
}

impl Log<'_> {
    /// Which agent is logging, and when.
    pub fn call(&self) -> Call {
        self.call
    }

    /// The values, in written order.
    pub fn values(&self) -> impl ExactSizeIterator<Item = Value> {
        let module = self.code.module();
        self.exprs
            .iter()
            .zip(self.values)
            .map(|(&expr, &value)| module.value(module[expr].kind, value))
    }
}

impl fmt::Display for Log<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.values()
            .enumerate()
            .try_for_each(|(index, value)| write!(f, "{}{value}", if index > 0 { " " } else { "" }))
    }
}

impl fmt::Debug for Log<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.values()).finish()
    }
}
