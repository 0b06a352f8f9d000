//! How large a program may be.

use core::fmt;

macro_rules! limits {
    ($($(#[$doc:meta])* $name:ident = $most:expr, $unit:literal;)*) => {
        /// Something of which a program may have only so much.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Limit { $($(#[$doc])* $name,)* }

        impl Limit {
            /// Every limit.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The most that this version allows.
            pub const fn most(self) -> u64 {
                match self { $(Self::$name => $most,)* }
            }

            const fn unit(self) -> &'static str {
                match self { $(Self::$name => $unit,)* }
            }
        }
    };
}

limits! {
    /// The text of a program with all its imports.
    SourceBytes = 32 << 20, "bytes of source";
    /// Nodes, with every tree call expanded.
    Nodes = 1_000_000, "nodes once tree calls are expanded";
    /// Nodes inside one another, with every tree call expanded.
    Depth = 4096, "levels of nodes once tree calls are expanded";
    /// Operations inside one another in an expression, with tree arguments put in.
    ExpressionDepth = 256, "levels in one expression";
    /// The operations of all expressions, with tree arguments put in.
    ExpressionTerms = 4_000_000, "terms in expressions once tree arguments are put in";
    /// The parameters and scratch variables of one leaf, and the values of one `log`.
    Parameters = 32, "parameters and scratch variables in one leaf, or values in one `log`";
    /// Slots in one program.
    Slots = 255, "slots";
    /// Agents attached below one another.
    AttachmentDepth = 4, "levels of attached agents";
    /// The most work that one tick can do.
    TickSteps = 50_000_000, "steps in one tick";
    /// The state of one agent.
    AgentBytes = 16 << 20, "bytes of state in one agent";
}

/// The limits to hold a program to. The default is the most that this version allows; a game that
/// loads mods can ask for less.
///
/// ```
/// use bt_vm::{Limit, Limits};
///
/// let for_mods = Limits::default().with(Limit::TickSteps, 10_000);
/// assert_eq!(for_mods.get(Limit::TickSteps), 10_000);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits([u64; Limit::ALL.len()]);

impl Default for Limits {
    fn default() -> Self {
        Self(core::array::from_fn(|index| Limit::ALL[index].most()))
    }
}

impl Limits {
    /// Sets one limit. It cannot be raised past [`Limit::most`].
    #[must_use]
    pub fn with(mut self, limit: Limit, most: u64) -> Self {
        self.0[limit as usize] = most.min(limit.most());
        self
    }

    /// The most that is allowed.
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    #[doc(hidden)]
    pub fn check(&self, limit: Limit, amount: u64) -> Result<(), OverLimit> {
        let most = self.get(limit);
        if amount > most { Err(OverLimit { limit, most }) } else { Ok(()) }
    }
}

/// A program is too large.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OverLimit {
    /// In what way.
    pub limit: Limit,
    /// The most that is allowed.
    pub most: u64,
}

impl fmt::Display for OverLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "over the limit of {} {}", self.most, self.limit.unit())
    }
}
