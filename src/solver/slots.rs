//! Room for rows that start as queries and are overwritten by their answers.

use crate::buffer::{Buffer, BufferPool};
use crate::error::Result;
use crate::game::{Pair, Width};

/// In place of the steps of a slot that no table has answered. No answer has -2 there.
pub const NO_TABLE: u64 = u64::MAX - 1;

/// One slot for each row: first its `[source, target]`, and later its `[steps, ways]`.
pub enum Slots {
    Narrow(Buffer<Pair<u32>>),
    Wide(Buffer<Pair<u64>>),
}

/// Runs `$body` on the buffer inside [`Slots`], compiled once for each width.
macro_rules! with_slots {
    ($slots:expr, $buffer:ident => $body:expr) => {
        match $slots {
            $crate::solver::slots::Slots::Narrow($buffer) => $body,
            $crate::solver::slots::Slots::Wide($buffer) => $body,
        }
    };
}
pub(super) use with_slots;

impl Slots {
    /// `count` slots that hold any values.
    pub fn new(width: Width, count: usize, buffers: &BufferPool) -> Result<Self> {
        Ok(match width {
            Width::Narrow => Self::Narrow(buffers.take(count)?),
            Width::Wide => Self::Wide(buffers.take(count)?),
        })
    }

    /// The size of one slot.
    pub fn bytes_each(width: Width) -> usize {
        match width {
            Width::Narrow => size_of::<Pair<u32>>(),
            Width::Wide => size_of::<Pair<u64>>(),
        }
    }

    pub fn as_bytes(&self) -> &[u8] {
        with_slots!(self, buffer => bytemuck::cast_slice(buffer))
    }

    pub fn as_bytes_mut(&mut self) -> &mut [u8] {
        with_slots!(self, buffer => bytemuck::cast_slice_mut(buffer))
    }
}
