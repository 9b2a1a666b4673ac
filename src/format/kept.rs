//! Cells that travel from the input to the output untouched, such as ids.

use std::str::FromStr;

use super::text::{Column, is_plain_number};

/// Which input columns `--keep` copies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Keep {
    /// Every column but N and K.
    All,
    /// These, in this order.
    Columns(Vec<Column>),
}

impl FromStr for Keep {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        match list {
            "all" => Ok(Self::All),
            _ => list.split(',').map(str::parse).collect::<Result<_, _>>().map(Self::Columns),
        }
    }
}

/// Cells end to end, the same number for each row.
#[derive(Debug, Default, PartialEq, Eq)]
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

/// Whether a spreadsheet would run `cell` rather than show it. `-5` is only a number.
pub(super) fn is_formula(cell: &[u8]) -> bool {
    let starts_so = matches!(cell.first(), Some(b'\t' | b'\r'))
        || matches!(cell.trim_ascii_start().first(), Some(b'=' | b'+' | b'-' | b'@'));
    starts_so && !is_plain_number(cell)
}
