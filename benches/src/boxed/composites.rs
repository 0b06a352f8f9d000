//! The boxed nodes that take their children in written order.

use bt_vm::Status::{self, Failure, Running, Success};

use super::{Node, Tree, bytes_of};

/// A composite with one running child. `walk` is its whole tick, and gives the child that it ends on.
struct Composite<W, F> {
    children: Box<[Tree<W>]>,
    running: Option<usize>,
    walk: F,
}

fn composite<W: 'static>(
    children: impl IntoIterator<Item = Tree<W>>,
    walk: impl FnMut(&mut [Tree<W>], Option<usize>, &mut W, u32) -> (usize, Status) + 'static,
) -> Tree<W> {
    Box::new(Composite { children: children.into_iter().collect(), running: None, walk })
}

impl<W, F: FnMut(&mut [Tree<W>], Option<usize>, &mut W, u32) -> (usize, Status)> Node<W>
    for Composite<W, F>
{
    fn tick(&mut self, world: &mut W, now: u32) -> Status {
        let (index, status) = (self.walk)(&mut self.children, self.running, world, now);
        self.running = (status == Running).then_some(index);
        status
    }

    fn halt(&mut self, world: &mut W) {
        if let Some(running) = self.running.take() {
            self.children[running].halt(world);
        }
    }

    fn bytes(&self) -> usize {
        size_of_val(self) + bytes_of(&self.children)
    }
}

#[inline(always)]
fn walk_from<W>(
    children: &mut [Tree<W>],
    first: usize,
    goes_on: Status,
    world: &mut W,
    now: u32,
) -> (usize, Status) {
    let results =
        (first..).zip(&mut children[first..]).map(|(index, child)| (index, child.tick(world, now)));
    { results }.find(|&(_, status)| status != goes_on).unwrap_or((usize::MAX, goes_on))
}

/// `sequence`, which goes on after a success, or a `selector` with no guards.
pub fn in_order<W: 'static>(
    goes_on: Status,
    children: impl IntoIterator<Item = Tree<W>>,
) -> Tree<W> {
    composite(children, move |children, running, world, now| {
        walk_from(children, running.unwrap_or(0), goes_on, world, now)
    })
}

/// Their reactive forms.
pub fn reactive<W: 'static>(
    goes_on: Status,
    children: impl IntoIterator<Item = Tree<W>>,
) -> Tree<W> {
    composite(children, move |children, running, world, now| {
        let (index, status) = walk_from(children, 0, goes_on, world, now);
        if let Some(displaced) = running.filter(|&running| running > index) {
            children[displaced].halt(world);
        }
        (index, status)
    })
}

/// A `selector` in which an earlier child takes over whenever it is open. That is simpler than
/// bt's rule, and the same for these workloads.
pub fn taking_over<W: 'static>(children: impl IntoIterator<Item = Tree<W>>) -> Tree<W> {
    composite(children, |children, running, world, now| {
        let running = running.unwrap_or(0);
        let opened = children[..running].iter().position(|child| child.is_open(world, now));
        if opened.is_some() {
            children[running].halt(world);
        }
        walk_from(children, opened.unwrap_or(running), Failure, world, now)
    })
}

/// `parallel`, of children that never fail.
pub fn parallel<W: 'static>(children: impl IntoIterator<Item = Tree<W>>) -> Tree<W> {
    struct Parallel<W>(Box<[Tree<W>]>, u32);

    impl<W> Node<W> for Parallel<W> {
        fn tick(&mut self, world: &mut W, now: u32) -> Status {
            let unfinished = if self.1 == 0 { u32::MAX } else { self.1 };
            let children =
                self.0.iter_mut().enumerate().filter(|(index, _)| unfinished >> index & 1 != 0);
            self.1 = children
                .map(|(index, child)| u32::from(child.tick(world, now) == Running) << index)
                .sum();
            if self.1 == 0 { Success } else { Running }
        }

        fn halt(&mut self, world: &mut W) {
            let running = std::mem::take(&mut self.1);
            self.0
                .iter_mut()
                .enumerate()
                .filter(|(index, _)| running >> index & 1 != 0)
                .for_each(|(_, child)| child.halt(world));
        }

        fn bytes(&self) -> usize {
            size_of_val(self) + bytes_of(&self.0)
        }
    }
    Box::new(Parallel(children.into_iter().collect(), 0))
}
