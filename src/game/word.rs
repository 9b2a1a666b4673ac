//! The two widths in which batches travel.

use std::fmt::Debug;

use bytemuck::Pod;

/// A query `[n, k]` or an answer `[steps, ways]` in a batch.
pub type Pair<W> = [W; 2];

/// `u64` holds any batch. `u32` halves the memory traffic for rules whose positions and answers
/// all stay below 2^31: the default moves on a board below that.
pub trait Word: Pod + Ord + Default + Debug + Send + Sync + Into<u64> {
    /// Drops the high bits, which keeps any value that the rule allows, and -1.
    fn narrow(value: u64) -> Self;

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
