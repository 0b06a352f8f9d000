//! The boxed nodes that have one body.

use bt_vm::Status::{self, Failure, Running, Success};

use super::{Node, Tree};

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

    fn halt(&mut self, world: &mut W) {
        self.is_running = false;
        self.body.halt(world);
    }

    fn is_open(&self, world: &W, now: u32) -> bool {
        (self.is_open)(&self.body, self.state, world, now)
    }

    fn bytes(&self) -> usize {
        size_of_val(self) + self.body.bytes()
    }
}

fn abandon<W>(body: &mut Tree<W>, is_running: bool, world: &mut W) -> Status {
    if is_running {
        body.halt(world);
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
            false => abandon(body, is_running, world),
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
            if now < *deadline { body.tick(world, now) } else { abandon(body, is_running, world) }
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

/// `repeat` with no count, of a body that never succeeds at once.
pub fn forever<W: 'static>(body: Tree<W>) -> Tree<W> {
    let visit = |body: &mut Tree<W>, _: &mut u32, _: bool, world: &mut W, now: u32| loop {
        match body.tick(world, now) {
            Success => {}
            status => return status,
        }
    };
    decorator(body, visit, |body, _, world, now| body.is_open(world, now))
}

/// `on`. It notes the tick of the raise that it took, so as not to take that raise twice.
pub fn on<W: 'static>(is_raised: impl Fn(&W) -> bool + Copy + 'static, body: Tree<W>) -> Tree<W> {
    let visit =
        move |body: &mut Tree<W>, taken_at: &mut u32, is_running: bool, world: &mut W, now: u32| {
            if is_raised(world) && *taken_at != now {
                *taken_at = now;
                abandon(body, is_running, world);
            } else if !is_running {
                return Failure;
            }
            body.tick(world, now)
        };
    decorator(body, visit, move |_, taken_at, world, now| is_raised(world) && taken_at != now)
}

/// `service`.
pub fn service<W: 'static>(ticks: u32, step: impl Fn(&mut W) + 'static, body: Tree<W>) -> Tree<W> {
    let visit =
        move |body: &mut Tree<W>, due_at: &mut u32, is_running: bool, world: &mut W, now: u32| {
            if !is_running || now >= *due_at {
                *due_at = now + ticks;
                step(world);
            }
            body.tick(world, now)
        };
    decorator(body, visit, |body, _, world, now| body.is_open(world, now))
}

/// `finally`, of a step whose arguments the body leaves alone.
pub fn finally<W: 'static>(step: impl Fn(&mut W) + 'static, body: Tree<W>) -> Tree<W> {
    struct Finally<W, F>(F, Tree<W>);

    impl<W, F: Fn(&mut W)> Node<W> for Finally<W, F> {
        fn tick(&mut self, world: &mut W, now: u32) -> Status {
            let status = self.1.tick(world, now);
            if status != Running {
                self.0(world);
            }
            status
        }

        fn halt(&mut self, world: &mut W) {
            self.1.halt(world);
            self.0(world);
        }

        fn is_open(&self, world: &W, now: u32) -> bool {
            self.1.is_open(world, now)
        }

        fn bytes(&self) -> usize {
            size_of_val(self) + self.1.bytes()
        }
    }
    Box::new(Finally(step, body))
}
