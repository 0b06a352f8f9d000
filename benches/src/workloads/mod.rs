//! The workloads: for each, the world of one agent, and its behaviour as each rival would have it.

mod boss;
mod deep;
mod forager;
mod guard;
mod idle;
mod soldier;
mod wide;

use bonsai_bt::Behavior;
pub use boss::Boss;
use bt_vm::{Agent, Bindings, Dispatch, Duration, Status, StorageMut, Var};
pub use deep::Deep;
pub use forager::Forager;
pub use guard::Guard;
pub use idle::Idle;
pub use soldier::Soldier;
pub use wide::Wide;

use crate::boxed::Tree;

/// Every tick is this long.
pub const TICK: Duration = Duration::from_millis(1);

/// The world of one agent.
pub trait Workload: Sized + Send + 'static {
    /// Its name in tables.
    const NAME: &'static str;
    /// Its program.
    const BYTECODE: &'static [u8];
    /// Agents begin up to this many ticks apart.
    const STAGGER: u32 = 1;
    /// The variables that [`Pokes`] write to. With none, each agent's world changes on every tick instead.
    const POKED: &'static [&'static str] = &[];
    /// Its generated binding.
    type Leaves: Dispatch<Self> + Default + Send + Sync;
    /// The state of the hand-written machine.
    type Hand: Default;

    /// The world of the agent with this index.
    fn new(index: u32) -> Self;
    /// The effects of its leaves.
    fn effects(&self) -> Effects;
    /// Moves on by one tick.
    fn update(&mut self) {}
    /// Copies it to the blackboard, under any binding.
    fn write<B>(&self, _agent: &mut Agent<B, impl StorageMut<B>>) {}
    /// Does the same for the generated binding, which alone has accessors such as `set_health`.
    #[inline(always)]
    fn write_with_glue(&self, agent: &mut Agent<Self::Leaves, impl StorageMut<Self::Leaves>>) {
        self.write(agent);
    }
    /// Its leaves, by name.
    fn by_name() -> Bindings<Self>;

    /// Sets one of the poked variables, which the rivals keep in the world.
    fn poke(&mut self, _variable: usize, _value: i32) {}
    /// Tells the hand-written machine of a poke.
    fn wake(_hand: &mut Self::Hand) {}
    /// One tick of the hand-written machine.
    fn hand(&mut self, hand: &mut Self::Hand, now: u32);
    /// The tree as boxed nodes.
    fn boxed() -> Tree<Self>;
    /// The tree for bonsai, if that can express it.
    fn bonsai() -> Option<Behavior<Leaf<Self>>>;
}

/// A leaf of a bonsai tree: a function and its argument.
pub type Leaf<W> = (fn(&mut W, i32) -> Status, i32);

/// A variable as generated glue names it, which serves the by-name binding as well.
const fn variable<T>(name: &str, ty: &str, index: u32) -> Var<T> {
    Var::declared(name, ty, index)
}

/// A checksum of the calls of one agent, in order.
#[derive(Clone, Copy, Default)]
pub struct Effects(pub u32);

impl Effects {
    /// Folds `k` in, and answers `status`.
    #[inline(always)]
    fn fold(&mut self, k: i32, status: Status) -> Status {
        self.0 = self.0.wrapping_mul(31).wrapping_add(k as u32 + 1);
        status
    }

    /// Folds in every bit of a float, so that arithmetic that rounds differently is noticed.
    #[inline(always)]
    fn fold_float(&mut self, value: f32, status: Status) -> Status {
        self.fold(value.to_bits() as i32, status)
    }

    /// Sums up many worlds.
    pub fn of<'a, W: Workload>(worlds: impl IntoIterator<Item = &'a W>) -> u32 {
        worlds.into_iter().fold(0, |sum, world| sum.wrapping_mul(0x0100_0193) ^ world.effects().0)
    }
}

/// Scatters consecutive indices.
pub fn scatter(index: u32) -> u32 {
    let bits = (index + 1).wrapping_mul(0x9e37_79b9);
    (bits ^ bits >> 15).wrapping_mul(0x85eb_ca6b) >> 8
}

/// A linear congruential generator; its high bits are the good ones.
#[inline(always)]
fn next_random(state: &mut u32) -> u32 {
    *state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    *state
}

/// Goes round a track of 1,024 steps.
#[derive(Clone, Copy)]
struct Track {
    x: i32,
    speed: i32,
    dist: i32,
}

impl Track {
    fn new(index: u32) -> Self {
        Self { x: (scatter(index) % 1024) as i32, speed: (index % 4 + 1) as i32, dist: 0 }
    }

    #[inline(always)]
    fn update(&mut self) {
        self.x = (self.x + self.speed) & 1023;
        self.dist = (self.x - 512).abs();
    }
}

/// On each tick, one variable of 1% of the agents is set to 0–99.
#[derive(Default)]
pub struct Pokes(u32);

impl Pokes {
    /// Calls `poke` with each agent, variable and value of one tick.
    #[inline(always)]
    pub fn next<W: Workload>(&mut self, agents: usize, mut poke: impl FnMut(usize, usize, i32)) {
        let mut below =
            |count: usize| ((u64::from(next_random(&mut self.0)) * count as u64) >> 32) as usize;
        for _ in 0..if W::POKED.is_empty() { 0 } else { agents / 100 } {
            poke(below(agents), below(W::POKED.len()), below(100) as i32);
        }
    }
}

/// Implements a generated `Host`, and `Workload::by_name`, from one list of leaves.
/// An entry `halt halt_walk(…)` says what halting the action `walk` does.
macro_rules! leaves {
    ($world:ident, $($sort:ident $name:ident($this:ident $(, $argument:ident: $ty:ty)*) -> $result:ty = $body:expr;)*) => {
        impl generated::Host for $world {$(
            #[inline(always)]
            fn $name(&mut self, _: bt_vm::Call $(, $argument: $ty)*) -> $result {
                let $this = self;
                $body
            }
        )*}

        fn bindings() -> bt_vm::Bindings<$world> {
            bt_vm::Bindings::new()$(
                .$sort(stringify!($name).trim_start_matches("halt_"), <$world as generated::Host>::$name)
            )*
        }
    };
}
use leaves;
