//! The usual way to write a behavior tree, done well: boxed nodes for each agent, leaves inlined
//! into their nodes, time as a plain tick count, and no allocation in a tick.

use bt_vm::Status::{self, Failure, Running, Success};

/// A node and all below it.
pub type Tree<W> = Box<dyn Node<W>>;

/// A node of a tree over the world `W`.
pub trait Node<W> {
    /// Enters it, or goes on with it if it is running.
    fn tick(&mut self, world: &mut W, now: u32) -> Status;
    /// Abandons it; it is running.
    fn halt(&mut self) {}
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

/// `wait`.
pub fn wait<W>(ticks: u32) -> Tree<W> {
    struct Wait(u32, Option<u32>);

    impl<W> Node<W> for Wait {
        fn tick(&mut self, _: &mut W, now: u32) -> Status {
            self.1 = Some(self.1.unwrap_or(now + self.0)).filter(|&deadline| now < deadline);
            if self.1.is_some() { Running } else { Success }
        }

        fn halt(&mut self) {
            self.1 = None;
        }
    }
    Box::new(Wait(ticks, None))
}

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

    fn halt(&mut self) {
        if let Some(running) = self.running.take() {
            self.children[running].halt();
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
            children[displaced].halt();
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
            children[running].halt();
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

        fn halt(&mut self) {
            let running = std::mem::take(&mut self.1);
            self.0
                .iter_mut()
                .enumerate()
                .filter(|(index, _)| running >> index & 1 != 0)
                .for_each(|(_, child)| child.halt());
        }

        fn bytes(&self) -> usize {
            size_of_val(self) + bytes_of(&self.0)
        }
    }
    Box::new(Parallel(children.into_iter().collect(), 0))
}

/// A decorator with one number of state. `visit` is its whole tick, and is told if it is running.
struct Decorator<W, V, O> {
    body: Tree<W>,
    state: u32,
    is_running: bool,
    visit: V,
    is_open: O,
}

fn decorator<W: 'static>(
    body: Tree<W>,
    visit: impl Fn(&mut Tree<W>, &mut u32, bool, &mut W, u32) -> Status + 'static,
    is_open: impl Fn(&Tree<W>, u32, &W, u32) -> bool + 'static,
) -> Tree<W> {
    Box::new(Decorator { body, state: 0, is_running: false, visit, is_open })
}

impl<W, V, O> Node<W> for Decorator<W, V, O>
where
    V: Fn(&mut Tree<W>, &mut u32, bool, &mut W, u32) -> Status,
    O: Fn(&Tree<W>, u32, &W, u32) -> bool,
{
    fn tick(&mut self, world: &mut W, now: u32) -> Status {
        let status = (self.visit)(&mut self.body, &mut self.state, self.is_running, world, now);
        self.is_running = status == Running;
        status
    }

    fn halt(&mut self) {
        self.is_running = false;
        self.body.halt();
    }

    fn is_open(&self, world: &W, now: u32) -> bool {
        (self.is_open)(&self.body, self.state, world, now)
    }

    fn bytes(&self) -> usize {
        size_of_val(self) + self.body.bytes()
    }
}

fn abandon<W>(body: &mut Tree<W>, is_running: bool) -> Status {
    if is_running {
        body.halt();
    }
    Failure
}

/// `when`, which may also halt its own body.
pub fn when<W: 'static>(
    condition: impl Fn(&W) -> bool + Copy + 'static,
    halts_body: bool,
    body: Tree<W>,
) -> Tree<W> {
    decorator(
        body,
        move |body, _, is_running, world, now| match is_running && !halts_body || condition(world) {
            true => body.tick(world, now),
            false => abandon(body, is_running),
        },
        move |body, _, world, now| condition(world) && body.is_open(world, now),
    )
}

/// `cooldown`, from the start.
pub fn cooldown<W: 'static>(ticks: u32, body: Tree<W>) -> Tree<W> {
    let visit =
        move |body: &mut Tree<W>, cool_at: &mut u32, is_running: bool, world: &mut W, now: u32| {
            if !is_running {
                if now < *cool_at {
                    return Failure;
                }
                *cool_at = now + ticks;
            }
            body.tick(world, now)
        };
    decorator(body, visit, |_, cool_at, _, now| now >= cool_at)
}

/// `timeout`.
pub fn timeout<W: 'static>(ticks: u32, body: Tree<W>) -> Tree<W> {
    let visit =
        move |body: &mut Tree<W>, deadline: &mut u32, is_running: bool, world: &mut W, now: u32| {
            if !is_running {
                *deadline = now + ticks;
            }
            if now < *deadline { body.tick(world, now) } else { abandon(body, is_running) }
        };
    decorator(body, visit, |_, _, _, _| true)
}

/// `repeat`, of a body that never ends at once.
pub fn repeat<W: 'static>(rounds: u32, body: Tree<W>) -> Tree<W> {
    let visit =
        move |body: &mut Tree<W>, left: &mut u32, is_running: bool, world: &mut W, now: u32| {
            if !is_running {
                *left = rounds;
            }
            loop {
                match body.tick(world, now) {
                    Success if *left > 1 => *left -= 1,
                    status => return status,
                }
            }
        };
    decorator(body, visit, |_, _, _, _| true)
}
