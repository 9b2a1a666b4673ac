//! Random numbers that depend only on a seed and a row number, so that any thread on any machine
//! makes the same ones. They are our own because no crate promises its streams for ever.

/// The SplitMix64 generator of Steele, Lea and Flood.
pub struct Random(u64);

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Random {
    /// The stream for one row.
    pub fn new(seed: u64, row: u64) -> Self {
        Self(mix(mix(seed.wrapping_add(GOLDEN_GAMMA)) ^ row))
    }

    /// Uniform in `0..=max`, for a `max` below 2^63.
    #[inline]
    pub fn up_to(&mut self, max: u64) -> u64 {
        loop {
            self.0 = self.0.wrapping_add(GOLDEN_GAMMA);
            let product = u128::from(mix(self.0)) * u128::from(max + 1);
            // Lemire's method: a few low words must be drawn again, or some results would be favoured.
            if product as u64 > max || product as u64 >= (max + 1).wrapping_neg() % (max + 1) {
                return (product >> 64) as u64;
            }
        }
    }

    /// In `0..count`, with a chance in proportion to 1 / (result + 1). Uses no floats, whose
    /// logarithms differ between machines.
    pub fn zipf(&mut self, count: u64) -> u64 {
        loop {
            let octave = 1 << self.up_to(count.ilog2().into());
            let rank = octave + self.up_to(octave - 1);
            if rank <= count && self.up_to(rank - 1) < octave {
                return rank - 1;
            }
        }
    }
}

/// Where a seeded shuffle of `0..=max` sends `value`: a Feistel network on the next power of four,
/// applied until the result is in range.
pub fn shuffled(mut value: u64, max: u64, seed: u64) -> u64 {
    let half = (max | 1).ilog2() / 2 + 1;
    let mask = (1 << half) - 1;
    loop {
        let (mut left, mut right) = (value >> half, value & mask);
        for round in 0..4 {
            (left, right) = (right, left ^ mix(mix(seed) ^ (right << 2 | round)) & mask);
        }
        value = left << half | right;
        if value <= max {
            return value;
        }
    }
}
