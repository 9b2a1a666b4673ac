//! How labels lie in memory, and in a file.
//!
//! The labels of a cell are one record: the steps up to each ancestor from the root on and to the
//! cell itself, then their ways; and then the same for the way down. The records follow one another
//! in the order of their places. Steps of all ones mean that there is no route.

use std::ops::Range;

use crate::game::Answer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    /// 1, 2, 4 or 8. Below 8, twice any steps are less than all ones, so two can be added in place.
    pub steps_bytes: u8,
    /// 1, 2, 4 or 8.
    pub ways_bytes: u8,
    /// Whether every move has an inverse of the same cost. The way down is then left out.
    pub is_symmetric: bool,
    /// Whether some count has reached 2^63.
    pub has_overflowed: bool,
}

impl Encoding {
    /// Zeros after the last record, so that a whole vector can be read from any entry.
    pub const PADDING: usize = 32;

    /// The bytes for each ancestor of a cell.
    pub fn entry_bytes(self) -> usize {
        self.label_entry_bytes() * if self.is_symmetric { 1 } else { 2 }
    }

    /// The same for one direction.
    pub fn label_entry_bytes(self) -> usize {
        usize::from(self.steps_bytes + self.ways_bytes)
    }

    /// The size of the labels of so many `entries`, with the padding.
    pub fn total_bytes(self, entries: u32) -> u64 {
        u64::from(entries) * self.entry_bytes() as u64 + Self::PADDING as u64
    }

    /// Where some `entries` lie.
    pub fn span(self, entries: Range<u32>) -> Range<usize> {
        entries.start as usize * self.entry_bytes()..entries.end as usize * self.entry_bytes()
    }

    /// The same, or as much wider as it must be to hold the steps and the ways of `largest`.
    pub(super) fn holding(self, largest: Answer) -> Self {
        let bytes_for = |value: u64| (value.max(1).ilog2() as u8 / 8 + 1).next_power_of_two();
        Self {
            steps_bytes: self.steps_bytes.max(bytes_for(largest.steps.saturating_mul(2))),
            ways_bytes: self.ways_bytes.max(bytes_for(largest.ways)),
            has_overflowed: self.has_overflowed || largest.ways().is_none(),
            ..self
        }
    }
}
