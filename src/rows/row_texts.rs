//! The rows of a chunk as the input has them, for the log of those that the solver refuses.

use serde::{Deserialize, Serialize};

/// The text of each query's row, or of none.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowTexts {
    bytes: Vec<u8>,
    /// Where each text ends in `bytes`.
    ends: Vec<u32>,
}

impl RowTexts {
    pub(crate) fn push(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len() as u32);
    }

    /// The row of the query of this `index`, if it was noted.
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        let end = *self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        Some(&self.bytes[start as usize..end as usize])
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.bytes.capacity() + self.ends.capacity() * size_of::<u32>()
    }
}
