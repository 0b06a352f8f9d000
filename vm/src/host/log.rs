//! What a `log` hands to the host.

use core::fmt;

use super::Call;
use crate::bytecode::Module;
use crate::code::Argument;
use crate::memory::Memory;
use crate::value::Value;

/// The values of a `log`. It displays as one line, with spaces between them.
#[derive(Clone, Copy)]
pub struct Log<'a> {
    pub(crate) call: Call,
    pub(crate) module: &'a Module,
    pub(crate) arguments: &'a [Argument],
    pub(crate) memory: &'a Memory<'a>,
}

impl Log<'_> {
    /// Which agent is logging, and when.
    pub fn call(&self) -> Call {
        self.call
    }

    /// The values, in written order.
    pub fn values(&self) -> impl ExactSizeIterator<Item = Value> {
        let values = self.arguments.iter();
        values.map(|each| self.module.value(each.ty.kind, each.read(self.memory, each.ty)))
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
