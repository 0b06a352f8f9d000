//! The language's `duration`: a signed, saturating count of nanoseconds.

use core::fmt;
use core::ops::{Add, AddAssign, Sub, SubAssign};

const NANOS_PER_MILLI: i64 = 1_000_000;
const NANOS_PER_SECOND: i64 = 1_000_000_000;

/// A length of time in whole nanoseconds. Unlike the standard one it may be negative, and it
/// saturates at about 292 years instead of overflowing.
///
/// ```
/// use bt_vm::Duration;
///
/// assert_eq!(Duration::from_millis(1500).to_string(), "1.5s");
/// assert_eq!(Duration::from(std::time::Duration::from_secs(2)), Duration::from_secs(2));
/// assert_eq!(Duration::MAX + Duration::from_secs(1), Duration::MAX);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration(i64);

impl Duration {
    /// No time.
    pub const ZERO: Self = Self(0);
    /// The longest duration.
    pub const MAX: Self = Self(i64::MAX);

    /// That many nanoseconds.
    pub const fn from_nanos(nanos: i64) -> Self {
        Self(nanos)
    }

    /// That many milliseconds.
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis.saturating_mul(NANOS_PER_MILLI))
    }

    /// That many seconds.
    pub const fn from_secs(seconds: i64) -> Self {
        Self(seconds.saturating_mul(NANOS_PER_SECOND))
    }

    /// That many seconds, to the nearest nanosecond. NaN gives zero.
    pub fn from_secs_f32(seconds: f32) -> Self {
        Self::nearest(f64::from(seconds) * NANOS_PER_SECOND as f64)
    }

    /// The length in nanoseconds.
    pub const fn as_nanos(self) -> i64 {
        self.0
    }

    /// The length in seconds.
    pub fn as_secs_f32(self) -> f32 {
        (self.0 as f64 / NANOS_PER_SECOND as f64) as f32
    }

    pub(crate) fn nearest(nanos: f64) -> Self {
        Self(libm::round(nanos) as i64)
    }
}

impl From<core::time::Duration> for Duration {
    #[inline]
    fn from(duration: core::time::Duration) -> Self {
        Self(i64::try_from(duration.as_nanos()).unwrap_or(i64::MAX))
    }
}

impl Add for Duration {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Duration {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl AddAssign for Duration {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Duration {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// Writes the exact value as a literal of the language: `250ms`, `1.5s`.
impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nanos = self.0.unsigned_abs();
        let is_short = (1..NANOS_PER_SECOND as u64).contains(&nanos);
        let (unit, suffix) =
            if is_short { (NANOS_PER_MILLI, "ms") } else { (NANOS_PER_SECOND, "s") };
        let sign = if self.0 < 0 { "-" } else { "" };
        write!(f, "{sign}{}", nanos / unit as u64)?;

        let mut fraction = nanos % unit as u64;
        if fraction != 0 {
            let mut digits = unit.ilog10() as usize;
            while fraction.is_multiple_of(10) {
                fraction /= 10;
                digits -= 1;
            }
            write!(f, ".{fraction:0digits$}")?;
        }
        f.write_str(suffix)
    }
}
