//! The usual way to write a behavior tree, done well: boxed nodes for each agent, leaves inlined
//! into their nodes, time as a plain tick count, and no allocation in a tick.

mod composites;
mod decorators;
mod leaves;
mod ranked;

use bt_vm::Status;
pub use composites::{in_order, parallel, reactive, taking_over};
pub use decorators::{cooldown, finally, forever, on, repeat, service, timeout, when};
pub use leaves::{action, leaf, wait, wait_computed};
pub use ranked::{random_selector, rated, utility};

/// A node and all below it.
pub type Tree<W> = Box<dyn Node<W>>;

/// A node of a tree over the world `W`.
pub trait Node<W> {
    /// Enters it, or goes on with it if it is running.
    fn tick(&mut self, world: &mut W, now: u32) -> Status;
    /// Abandons it; it is running.
    fn halt(&mut self, _world: &mut W) {}
    /// Whether the gates at its head would pass.
    fn is_open(&self, _world: &W, _now: u32) -> bool {
        true
    }
    /// The memory that it holds.
    fn bytes(&self) -> usize {
        size_of_val(self)
    }
}

fn bytes_of<W>(children: &[Tree<W>]) -> usize {
    size_of_val(children) + children.iter().map(|child| child.bytes()).sum::<usize>()
}
