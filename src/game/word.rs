//! The integer types in which queries and answers are held.

use std::fmt::Debug;

use bytemuck::Pod;

/// A query `[n, k]` or an answer `[steps, ways]` in a batch.
pub type Pair<W> = [W; 2];

/// `u32` or `u64`, as the type of the four numbers of a row.
///
/// `u64` holds any query and any answer. `u32` halves the memory traffic: it holds the queries of
/// any board below 2^31, and on such a board the answers of the classic moves.
pub trait Word: PositionInteger + Pod + Ord + Default + Debug + Into<u64> {
    /// Drops the high bits. That preserves -1, and any value of a rule that allows this width.
    fn narrow(value: u64) -> Self;

    /// Narrows both values. `array::map` would do, but is not reliably inlined into vector loops.
    #[inline(always)]
    fn narrow_pair([first, second]: Pair<u64>) -> Pair<Self> {
        [Self::narrow(first), Self::narrow(second)]
    }

    /// Widens both positions of a query.
    #[inline(always)]
    fn widen_pair([first, second]: Pair<Self>) -> Pair<u64> {
        [first.into(), second.into()]
    }

    /// The value as the output formats show it, with all ones as -1.
    fn signed(self) -> i64;
}

impl Word for u32 {
    #[inline(always)]
    fn narrow(value: u64) -> Self {
        value as u32
    }

    #[inline(always)]
    fn signed(self) -> i64 {
        i64::from(self as i32)
    }
}

impl Word for u64 {
    #[inline(always)]
    fn narrow(value: u64) -> Self {
        value
    }

    #[inline(always)]
    fn signed(self) -> i64 {
        self as i64
    }
}

/// An integer in which a caller may hold N or K.
pub trait PositionInteger: Copy + Send + Sync {
    /// Whether the type has negative values.
    const IS_SIGNED: bool;

    /// Converts to `u64`. A negative value becomes 2^63 or more, which is off every board.
    fn widen(self) -> u64;
}

macro_rules! impl_position_integer {
    ($($integer:ty),*) => {$(
        impl PositionInteger for $integer {
            const IS_SIGNED: bool = Self::MIN != 0;

            #[inline(always)]
            fn widen(self) -> u64 {
                self as u64
            }
        }
    )*};
}
impl_position_integer!(u32, u64, i32, i64);
