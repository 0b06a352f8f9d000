//! The language's types and values as the tests hold them, and random values of each type.

use std::fmt::{self, Display, Formatter};
use std::hash::{Hash, Hasher};

use fastrand::Rng;

pub const MILLI: i64 = 1_000_000;
/// The values of the enum `Mood`.
pub const MOODS: [&str; 3] = ["calm", "wary", "angry"];
/// The string literals, all of which every program has.
pub const WORDS: [&str; 3] = ["", "north", "south"];

/// A type without its `?`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Base {
    Bool,
    Int,
    Float,
    Duration,
    Vec3,
    Handle,
    Mood,
    Word,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    pub base: Base,
    pub is_optional: bool,
}

impl Base {
    pub const fn plain(self) -> Type {
        Type { base: self, is_optional: false }
    }

    pub const fn optional(self) -> Type {
        Type { base: self, is_optional: true }
    }

    /// Whether `<` and `random` apply to it.
    pub fn is_ordered(self) -> bool {
        matches!(self, Self::Int | Self::Float | Self::Duration)
    }
}

impl Type {
    /// What a variable of this type holds if its declaration gives no value.
    pub fn default_value(self) -> Val {
        match self.base {
            _ if self.is_optional => Val::None,
            Base::Bool => Val::Bool(false),
            Base::Int => Val::Int(0),
            Base::Float => Val::Float(0.0),
            Base::Duration => Val::Nanos(0),
            Base::Vec3 => Val::Vec3([0.0; 3]),
            Base::Handle => Val::Handle(0),
            Base::Mood => Val::Mood(MOODS[0]),
            Base::Word => Val::Word(""),
        }
    }
}

/// Traces compare the `Debug` text, in which the two zeros differ and a NaN equals a NaN.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Val {
    None,
    Bool(bool),
    Int(i32),
    Float(f32),
    Nanos(i64),
    Vec3([f32; 3]),
    Handle(u64),
    Mood(&'static str),
    Word(&'static str),
}

// 16,777,217 is the first int that a float cannot hold.
const EXTREME_INTS: [i32; 7] = [i32::MIN, i32::MIN + 1, i32::MAX, 16_777_217, 65_536, -7, -1];
const EXTREME_FLOATS: [f32; 12] = [
    f32::NAN,
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    -0.0,
    -0.0,
    f32::MAX,
    -3e9,
    1e-45,
    1e20,
    0.1,
    -2.7,
];
const EXTREME_NANOS: [i64; 7] = [i64::MIN, i64::MAX, i64::MAX - 1, 1 << 32, 1, -3, -250 * MILLI];
// Some differ from an ordinary handle only in the upper half.
const EXTREME_HANDLES: [u64; 3] = [u64::MAX, 1 << 32, (1 << 63) + 1];

impl Val {
    /// A random value, which is an extreme one `extremes` times in a hundred. The ordinary ones
    /// are few, so that two of them are often equal.
    pub fn random(rng: &mut Rng, ty: Type, extremes: u32) -> Self {
        fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
            choices[rng.usize(..choices.len())]
        }
        let float = |rng: &mut Rng| match rng.u32(..100) < extremes {
            true => pick(rng, &EXTREME_FLOATS),
            false => rng.i32(-1..6) as f32 / 4.0,
        };
        let is_extreme = rng.u32(..100) < extremes;
        match ty.base {
            _ if ty.is_optional && rng.u32(..10) < 3 => Self::None,
            Base::Bool => Self::Bool(rng.bool()),
            Base::Int if is_extreme => Self::Int(pick(rng, &EXTREME_INTS)),
            Base::Int => Self::Int(rng.i32(-1..5)),
            Base::Float => Self::Float(float(rng)),
            Base::Duration if is_extreme => Self::Nanos(pick(rng, &EXTREME_NANOS)),
            Base::Duration => Self::Nanos(rng.i64(0..9) * 100 * MILLI),
            Base::Vec3 if rng.bool() => Self::Vec3([float(rng), float(rng), float(rng)]),
            Base::Vec3 => Self::Vec3([1.0, 0.0, pick(rng, &[0.0, -0.0, 0.75])]),
            Base::Handle if is_extreme => Self::Handle(pick(rng, &EXTREME_HANDLES)),
            Base::Handle => Self::Handle(rng.u64(..3)),
            Base::Mood => Self::Mood(pick(rng, &MOODS)),
            Base::Word => Self::Word(pick(rng, &WORDS)),
        }
    }
}

impl Hash for Val {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        // The bits of a NaN are not part of the language.
        let bits = |value: f32| (!value.is_nan()).then(|| value.to_bits());
        std::mem::discriminant(self).hash(hasher);
        match *self {
            Self::None => {}
            Self::Bool(value) => value.hash(hasher),
            Self::Int(value) => value.hash(hasher),
            Self::Float(value) => bits(value).hash(hasher),
            Self::Nanos(value) => value.hash(hasher),
            Self::Vec3(parts) => parts.map(bits).hash(hasher),
            Self::Handle(value) => value.hash(hasher),
            Self::Mood(text) | Self::Word(text) => text.hash(hasher),
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = match self.base {
            Base::Bool => "bool",
            Base::Int => "int",
            Base::Float => "float",
            Base::Duration => "duration",
            Base::Vec3 => "vec3",
            Base::Handle => "handle",
            Base::Mood => "Mood",
            Base::Word => "string",
        };
        write!(f, "{name}{}", if self.is_optional { "?" } else { "" })
    }
}

/// Writes the value as source text: a literal, or a constant expression where it has no literal.
impl Display for Val {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::None => write!(f, "none"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) if value.is_nan() => write!(f, "(0.0 / 0.0)"),
            Self::Float(value) if value.is_infinite() => write!(f, "({:?} / 0.0)", value.signum()),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Nanos(i64::MIN) => write!(f, "(-1s / 0)"),
            Self::Nanos(nanos) if nanos % MILLI == 0 => write!(f, "{}ms", nanos / MILLI),
            Self::Nanos(nanos) => {
                let sign = if nanos < 0 { "-" } else { "" };
                write!(f, "{sign}{}.{:06}ms", nanos.abs() / MILLI, nanos.abs() % MILLI)
            }
            Self::Vec3(parts) => {
                let [x, y, z] = parts.map(Self::Float);
                write!(f, "vec3({x}, {y}, {z})")
            }
            Self::Handle(_) => unreachable!("only a host can make a handle"),
            Self::Mood(name) => write!(f, "Mood.{name}"),
            Self::Word(text) => write!(f, "{text:?}"),
        }
    }
}
