//! The untagged form that values have inside the machine, where types are known ahead of time.

use super::{Duration, Handle, Vec3};
use crate::bytecode::Kind;

/// Up to 96 bits of value, or `none`. It is two words so that it travels in registers.
///
/// Unused bits are zero and every NaN is the same NaN, so equal values have equal bits on every
/// platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Raw {
    pub(crate) low: u64,
    pub(crate) high: u64,
}

impl Raw {
    /// The default of every plain type.
    pub const ZERO: Self = Self { low: 0, high: 0 };
    /// An optional that holds nothing.
    pub const NONE: Self = Self { low: 0, high: 1 << 32 };

    /// A value of at most 64 bits. Strings and enum values are their indices.
    #[inline]
    pub const fn from_bits(low: u64) -> Self {
        Self { low, high: 0 }
    }

    /// Whether this is `none`.
    #[inline]
    pub const fn is_none(self) -> bool {
        self.high >> 32 != 0
    }

    /// The index that a string or an enum value is.
    #[inline]
    pub const fn index(self) -> usize {
        self.low as u32 as usize
    }

    /// The value, which the caller knows to be a `T`.
    #[inline]
    pub fn get<T: Plain>(self) -> T {
        T::from_raw(self)
    }
}

/// A Rust type that is one of the language's types in every program.
pub trait Plain: Copy {
    /// Which one.
    const KIND: Kind;
    /// Reads the value.
    fn from_raw(raw: Raw) -> Self;
    /// Packs the value.
    fn raw(self) -> Raw;
}

macro_rules! plain {
    ($($rust:ty = $kind:ident, |$raw:ident| $unpack:expr, |$value:ident| $pack:expr;)*) => {$(
        impl Plain for $rust {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn from_raw($raw: Raw) -> Self {
                $unpack
            }

            #[inline]
            fn raw(self) -> Raw {
                let $value = self;
                $pack
            }
        }
    )*};
}

plain! {
    bool = Bool, |raw| raw.low != 0, |value| Raw::from_bits(u64::from(value));
    i32 = Int, |raw| raw.low as i32, |value| Raw::from_bits(u64::from(value as u32));
    f32 = Float, |raw| float(raw.low), |value| Raw::from_bits(float_bits(value));
    Duration = Duration, |raw| Duration::from_nanos(raw.low as i64),
        |value| Raw::from_bits(value.as_nanos() as u64);
    Handle = Handle, |raw| Handle(raw.low), |value| Raw::from_bits(value.0);
    Vec3 = Vec3, |raw| Vec3::new(float(raw.low), float(raw.low >> 32), float(raw.high)),
        |v| Raw { low: float_bits(v.x) | float_bits(v.y) << 32, high: float_bits(v.z) };
}

#[inline]
fn float(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// Processors disagree on the bits of a NaN that they make.
#[inline]
fn float_bits(value: f32) -> u64 {
    const THE_NAN: u32 = 0x7fc0_0000;
    if value.is_nan() {
        core::hint::cold_path();
        return THE_NAN.into();
    }
    value.to_bits().into()
}
