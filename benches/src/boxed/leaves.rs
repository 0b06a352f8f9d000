//! The boxed nodes that have no children.

use bt_vm::Status::{self, Running, Success};

use super::{Node, Tree};

/// An action or a condition.
pub fn leaf<W>(function: impl Fn(&mut W) -> Status + 'static) -> Tree<W> {
    struct Leaf<F>(F);

    impl<W, F: Fn(&mut W) -> Status> Node<W> for Leaf<F> {
        fn tick(&mut self, world: &mut W, _: u32) -> Status {
            self.0(world)
        }
    }
    Box::new(Leaf(function))
}

/// An action that has a scratch counter, which is zero at each start, and that hears of its halt.
pub fn action<W>(
    tick: impl Fn(&mut W, &mut i32) -> Status + 'static,
    halt: impl Fn(&mut W) + 'static,
) -> Tree<W> {
    struct Action<T, H> {
        tick: T,
        halt: H,
        scratch: i32,
    }

    impl<W, T: Fn(&mut W, &mut i32) -> Status, H: Fn(&mut W)> Node<W> for Action<T, H> {
        fn tick(&mut self, world: &mut W, _: u32) -> Status {
            let status = (self.tick)(world, &mut self.scratch);
            if status != Running {
                self.scratch = 0;
            }
            status
        }

        fn halt(&mut self, world: &mut W) {
            self.scratch = 0;
            (self.halt)(world);
        }
    }
    Box::new(Action { tick, halt, scratch: 0 })
}

/// `wait`, for a constant time.
pub fn wait<W>(ticks: u32) -> Tree<W> {
    wait_computed(move |_| ticks)
}

/// `wait`, for a time that is worked out on entry.
pub fn wait_computed<W>(ticks: impl Fn(&mut W) -> u32 + 'static) -> Tree<W> {
    struct Wait<F>(F, Option<u32>);

    impl<W, F: Fn(&mut W) -> u32> Node<W> for Wait<F> {
        fn tick(&mut self, world: &mut W, now: u32) -> Status {
            let deadline = self.1.unwrap_or_else(|| now + self.0(world));
            self.1 = (now < deadline).then_some(deadline);
            if self.1.is_some() { Running } else { Success }
        }

        fn halt(&mut self, _: &mut W) {
            self.1 = None;
        }
    }
    Box::new(Wait(ticks, None))
}
