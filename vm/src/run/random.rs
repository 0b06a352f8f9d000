//! The random generator, SplitMix64, and how its bits become values. Both are part of the
//! language: a seed gives the same trace on every platform and in every version.

use crate::bytecode::Kind;
use crate::value::{Duration, Plain, Raw};

/// The next state, and 64 random bits. The first state is the seed.
pub(crate) fn next(state: u64) -> (u64, u64) {
    let state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mut bits = state;
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (state, bits ^ bits >> 31)
}

/// A number from 0 up to, but not including, 1.
pub(super) fn fraction(bits: u64) -> f64 {
    (bits >> 11) as f64 / (1u64 << 53) as f64
}

/// A value from one end to the other, whichever is the greater.
pub(super) fn between(kind: Kind, from: Raw, to: Raw, bits: u64) -> Raw {
    match kind {
        Kind::Int => (whole(from.get::<i32>().into(), to.get::<i32>().into(), bits) as i32).raw(),
        Kind::Duration => Duration::from_nanos(whole(
            from.get::<Duration>().as_nanos(),
            to.get::<Duration>().as_nanos(),
            bits,
        ))
        .raw(),
        _ => {
            let (from, to) = (f64::from(from.get::<f32>()), f64::from(to.get::<f32>()));
            let (low, high) = if to < from { (to, from) } else { (from, to) };
            ((low + (high - low) * fraction(bits)) as f32).raw()
        }
    }
}

fn whole(from: i64, to: i64, bits: u64) -> i64 {
    let count = u128::from(from.abs_diff(to)) + 1;
    from.min(to).wrapping_add(((u128::from(bits) * count) >> 64) as i64)
}
