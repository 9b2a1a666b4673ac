//! Cells that travel from the input to the output untouched, such as ids.

use serde::{Deserialize, Serialize};

/// Cells end to end, the same number for each row.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptCells {
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl KeptCells {
    pub(super) const EMPTY: Self = Self { bytes: vec![], ends: vec![] };

    pub(super) fn push(&mut self, cell: &[u8]) {
        self.bytes.extend_from_slice(cell);
        self.ends.push(self.bytes.len() as u32);
    }

    pub(super) fn get(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start as usize..self.ends[index] as usize]
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes.capacity() + 4 * self.ends.capacity()
    }
}
