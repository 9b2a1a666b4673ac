//! The arithmetic of the passes over a block, with and without guards against overflow. The guards
//! take half of the time, and most rules need none, as their positions and costs are below 2^31.

use strength_reduce::StrengthReducedU64;

use super::entry::LevelEntry;
use crate::game::Answer;

pub trait Arithmetic {
    /// A cost of this or more means that there is no route.
    const NO_ROUTE: u64;

    /// Multiplies a position or a cost by a constant. On overflow, the result is above every
    /// position and every cost.
    fn multiply(value: u64, factor: u64) -> u64;

    /// Multiplies a cost by a fixed-point `factor` with [`FRACTION_BITS`]. If `value` stands for no
    /// route, the result is at least that for any real cost.
    fn scale(value: u64, factor: u64) -> u64;

    fn divide(position: u64, divisor: Divisor) -> u64;

    fn add_entry(cost: u64, entry: &LevelEntry) -> u64;
}

pub const FRACTION_BITS: u32 = 20;

/// Unguarded arithmetic, for positions and least costs below [`Small::LIMIT`].
pub struct Small;

impl Small {
    pub const LIMIT: u64 = 1 << 31;
}

#[inline(always)]
fn clip(value: u64) -> u64 {
    // The cast tells the compiler that a 32-bit multiplication will do.
    u64::from(value.min(u32::MAX.into()) as u32)
}

impl Arithmetic for Small {
    const NO_ROUTE: u64 = LevelEntry::NO_ROUTE as u64;

    #[inline(always)]
    fn multiply(value: u64, factor: u64) -> u64 {
        u64::from(value as u32) * clip(factor)
    }

    #[inline(always)]
    fn scale(value: u64, factor: u64) -> u64 {
        (clip(value) * clip(factor)) >> FRACTION_BITS
    }

    #[inline(always)]
    fn divide(position: u64, divisor: Divisor) -> u64 {
        (position * divisor.reciprocal) >> divisor.shift
    }

    #[inline(always)]
    fn add_entry(cost: u64, entry: &LevelEntry) -> u64 {
        cost + u64::from(entry.cost)
    }
}

/// Saturating arithmetic, for any positions and costs.
pub struct Large;

impl Arithmetic for Large {
    const NO_ROUTE: u64 = Answer::TOO_COSTLY;

    #[inline(always)]
    fn multiply(value: u64, factor: u64) -> u64 {
        value.saturating_mul(factor)
    }

    #[inline(always)]
    fn scale(value: u64, factor: u64) -> u64 {
        let scaled = (u128::from(value) * u128::from(factor)) >> FRACTION_BITS;
        scaled.try_into().unwrap_or(u64::MAX)
    }

    #[inline(always)]
    fn divide(position: u64, divisor: Divisor) -> u64 {
        position / divisor.wide
    }

    #[inline(always)]
    fn add_entry(cost: u64, entry: &LevelEntry) -> u64 {
        let is_padding = entry.cost == LevelEntry::NO_ROUTE;
        cost.saturating_add(entry.cost.into()) | u64::from(is_padding).wrapping_neg()
    }
}

/// A level's product, prepared for dividing by multiplication.
#[derive(Clone, Copy, Debug)]
pub struct Divisor {
    wide: StrengthReducedU64,
    /// 2^`shift` over the divisor, rounded up. It gives the exact quotient of any 31-bit position.
    reciprocal: u64,
    shift: u32,
}

impl Divisor {
    /// `divisor` must be from 1 to 2^31.
    pub fn new(divisor: u64) -> Self {
        let shift = Small::LIMIT.ilog2() + divisor.next_power_of_two().ilog2();
        let reciprocal = (1u64 << shift).div_ceil(divisor);
        Self { wide: StrengthReducedU64::new(divisor), reciprocal, shift }
    }

    #[inline(always)]
    pub fn get(self) -> u64 {
        self.wide.get()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_division_is_exact_round_every_kind_of_multiple() {
        for divisor in (1..3000).chain([65_535, 65_536, 65_537, 131_071]) {
            let last_multiple = (Small::LIMIT - 1) / divisor * divisor;
            for value in
                [0, divisor - 1, divisor, last_multiple - 1, last_multiple, Small::LIMIT - 1]
            {
                assert_eq!(Small::divide(value, Divisor::new(divisor)), value / divisor);
            }
        }
    }
}
