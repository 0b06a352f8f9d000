//! Takes the next child of a random, priority or utility composite by its [key](Keys).
//!
//! Both functions give the child's index, or the number of children if none is left, and leave the
//! child out from then on.

use super::random;
use crate::block::Offset;
use crate::code::Keys;
use crate::value::Plain;

/// `bonus` is added to the favourite's key, and stays there for later calls. A tie goes to the
/// favourite if it is among the highest, and else to the first of them.
#[inline(always)]
pub(super) fn take_highest(state: &mut [u8], keys: Keys, favourite: u32, bonus: f32) -> u32 {
    let keys = of(state, keys);
    let mut favoured = f32::NAN;
    if let Some(key) = keys.get_mut(favourite as usize) {
        favoured = f32::from_le_bytes(*key) + bonus;
        *key = Keys::LEFT_OUT.to_le_bytes();
    }
    // A comparison with NaN is false, which leaves those children out.
    let is_beaten = keys.iter().any(|key| f32::from_le_bytes(*key) > favoured);
    if !is_beaten && !favoured.is_nan() {
        return favourite;
    }
    take_other(keys, favourite, favoured)
}

#[inline(never)]
fn take_other(keys: &mut [[u8; 4]], favourite: u32, favoured: f32) -> u32 {
    let (mut best, mut highest) = (keys.len(), f32::NEG_INFINITY);
    for (index, key) in keys.iter().map(|key| f32::from_le_bytes(*key)).enumerate().rev() {
        if key >= highest {
            (best, highest) = (index, key);
        }
    }
    if let Some(key) = keys.get_mut(favourite as usize) {
        *key = (favoured.raw().low as u32).to_le_bytes();
    }
    take(keys, best)
}

/// Takes the first child at which the running sum of the keys exceeds a random share of their total.
#[inline(never)]
pub(super) fn take_drawn(state: &mut [u8], keys: Keys, generator: Offset) -> u32 {
    fn weights(keys: &[[u8; 4]]) -> impl Iterator<Item = (usize, f64)> {
        let weights = keys.iter().map(|key| f64::from(f32::from_le_bytes(*key)));
        weights.enumerate().filter(|(_, weight)| !weight.is_nan())
    }

    let total = weights(of(state, keys)).map(|(_, weight)| weight).reduce(|sum, each| sum + each);
    let Some(total) = total else { return keys.count };
    let target = total * random::fraction(random::draw(state, generator));
    let keys = of(state, keys);
    let (mut sum, mut drawn) = (0.0, keys.len());
    for (index, weight) in weights(keys) {
        (sum, drawn) = (sum + weight, index);
        if target < sum {
            break;
        }
    }
    take(keys, drawn)
}

#[inline(always)]
fn of(state: &mut [u8], Keys { at, count }: Keys) -> &mut [[u8; 4]] {
    state[at as usize..at as usize + 4 * count as usize].as_chunks_mut().0
}

fn take(keys: &mut [[u8; 4]], index: usize) -> u32 {
    if let Some(key) = keys.get_mut(index) {
        *key = Keys::LEFT_OUT.to_le_bytes();
    }
    index as u32
}
