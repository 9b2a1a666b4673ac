//! The tables of a file of version 1 or 2.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::checked::{CheckedSpans, RESIDENT_BYTES};
use super::layout::Entry;
use super::watched::WatchedFile;
use crate::error::Result;
use crate::game::{Answer, Board, Pair, Word};
use crate::mapping::BYTES_PER_FAULT;

/// This many look-ups can make four times [`RESIDENT_BYTES`] resident.
const LOOK_UPS_PER_RELEASE: usize = 4 * RESIDENT_BYTES / BYTES_PER_FAULT;

#[derive(Debug)]
pub struct StoredTables {
    /// In ascending order of source.
    pub entries: Vec<Entry>,
    number_of_source: FxHashMap<u64, usize>,
    /// One for each entry.
    spans: CheckedSpans,
    /// The position of a table's first cell.
    min: u64,
}

impl StoredTables {
    /// The tables of `entries` must lie inside `file`.
    pub fn new(file: Arc<WatchedFile>, board: &Board, entries: Vec<Entry>) -> Self {
        let mut spans = vec![];
        for entry in &entries {
            let end = entry.offset + board.cells() * u64::from(entry.layout.bytes);
            spans.push((entry.offset as usize..end as usize, entry.checksum));
        }
        let number_of_source = entries.iter().map(|entry| entry.source).zip(0..).collect();
        Self {
            entries,
            number_of_source,
            spans: CheckedSpans::new(file, spans, RESIDENT_BYTES),
            min: board.min(),
        }
    }

    /// The table from `source`, if there is one.
    pub fn table(&self, source: u64) -> Option<StoredTable<'_>> {
        self.number_of_source.get(&source).map(|&number| StoredTable { tables: self, number })
    }

    /// Checks the table with this `number`, and then releases its pages.
    pub fn verify(&self, number: usize) -> Result<()> {
        StoredTable { tables: self, number }.check()?;
        self.spans.file.release(self.spans.range(number));
        Ok(())
    }
}

/// One table of a file.
pub struct StoredTable<'a> {
    tables: &'a StoredTables,
    /// The number of its entry.
    number: usize,
}

impl StoredTable<'_> {
    /// The answer for a target on the board. A cost that overflowed stays saturated.
    pub fn get(&self, target: u64) -> Result<Answer> {
        self.checked(|| self.cell(target))
    }

    /// Calls `work` with [`Self::get`], but checks the table only before and after.
    pub fn read(&self, work: impl FnOnce(&dyn Fn(u64) -> Answer)) -> Result<()> {
        self.checked(|| work(&|target| self.cell(target)))
    }

    /// Replaces each `[source, target]` of `runs` by its answer, then releases the table's pages.
    pub fn look_up<W: Word>(&self, runs: &mut [&mut [Pair<W>]]) -> Result<()> {
        let (file, span) = (&self.tables.spans.file, self.tables.spans.range(self.number));
        self.checked(|| {
            // Each look-up in a large table may bring in new pages, so they are released often.
            let is_large = span.len() > 4 * RESIDENT_BYTES;
            for slots in runs.iter_mut().flat_map(|run| run.chunks_mut(LOOK_UPS_PER_RELEASE)) {
                for slot in slots {
                    *slot = self.cell(slot[1].into()).to_pair();
                }
                if is_large {
                    file.release(span.clone());
                }
            }
            file.release(span);
        })
    }

    /// Whether some count in the table may be 2^63 or more. Only then do the ways take all 64 bits.
    pub fn may_have_overflowed(&self) -> bool {
        self.entry().layout.ways_bits == 64
    }

    /// Runs `read`, and checks the table both before and after.
    fn checked<T>(&self, read: impl FnOnce() -> T) -> Result<T> {
        // Checking first avoids reading a truncated file, and brings the table into the cache.
        self.check()?;
        let result = read();
        self.check().map(|()| result)
    }

    fn check(&self) -> Result<()> {
        let name = |_| format!("the table of source {}", self.entry().source);
        self.tables.spans.check([self.number], name)
    }

    #[inline]
    fn entry(&self) -> &Entry {
        &self.tables.entries[self.number]
    }

    #[inline]
    fn cell(&self, target: u64) -> Answer {
        let Entry { offset, layout, .. } = *self.entry();
        let at = offset + (target - self.tables.min) * u64::from(layout.bytes);
        let word = self.tables.spans.file[at as usize..].first_chunk();
        layout.unpack(*word.expect("the directory follows the last cell"))
    }
}
