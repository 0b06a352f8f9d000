//! How the rivals draw random values and rank children, by the rules that the language fixes.
//!
//! These are written again here, and not borrowed from the VM, so that equal checksums mean something.

/// The score of a child that takes no part in a ranking.
pub const LEFT_OUT: f32 = f32::NEG_INFINITY;

/// The child with the highest score. The `favourite` wins a tie, and else the earliest child does.
#[inline(always)]
pub fn highest<const N: usize>(scores: &[f32; N], favourite: Option<usize>) -> Option<usize> {
    let first = favourite.unwrap_or(0);
    let mut best = (first, scores[first]);
    for (index, &score) in scores.iter().enumerate() {
        if score > best.1 {
            best = (index, score);
        }
    }
    (best.1 > LEFT_OUT).then_some(best.0)
}

/// The SplitMix64 generator of one agent.
pub struct Random(u64);

impl Random {
    /// The generator that an agent with this seed has.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    #[inline(always)]
    fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    /// How many ticks `wait(random(low, high))` lasts, with both ends in milliseconds.
    /// The language draws nanoseconds, and the wait ends on the first tick after they have passed.
    #[inline(always)]
    pub fn ticks(&mut self, low: u32, high: u32) -> u32 {
        const NANOS_PER_TICK: u64 = 1_000_000;
        let count = u64::from(high - low) * NANOS_PER_TICK + 1;
        let nanos = ((u128::from(self.draw()) * u128::from(count)) >> 64) as u64;
        low + nanos.div_ceil(NANOS_PER_TICK) as u32
    }

    /// Draws a child in proportion to its weight, and zeroes that weight so that it is drawn only once.
    #[inline(always)]
    pub fn take(&mut self, weights: &mut [f32]) -> Option<usize> {
        let total: f64 = weights.iter().copied().map(f64::from).sum();
        if total == 0.0 {
            return None;
        }
        let target = total * ((self.draw() >> 11) as f64 / (1u64 << 53) as f64);
        let mut sum = 0.0;
        let drawn = weights.iter().position(|&weight| {
            sum += f64::from(weight);
            sum > target
        })?;
        weights[drawn] = 0.0;
        Some(drawn)
    }
}
