//! An open table file.

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::layout::{Entry, Index};
use super::watched::WatchedFile;
use crate::error::{Error, Result};
use crate::game::{Answer, Pair, Query, Rule, Word};
use crate::observer::Observer;
use crate::simd::prefetch;

/// At most this much of a table stays resident while its checksum is computed.
const RESIDENT_BYTES: usize = 2 << 20;

/// Reading a mapped byte brings in about 64 KiB around it. So this many look-ups can make four
/// times [`RESIDENT_BYTES`] resident.
const LOOK_UPS_PER_RELEASE: usize = 4 * RESIDENT_BYTES / (64 << 10);

/// A memory-mapped `.hst` file, as `hideseek precompute` writes it.
///
/// Each table's checksum is verified before its first answer, so damage gives an error and never a
/// wrong answer. So does overwriting the file while it is open, though truncating it can also end
/// the process with `SIGBUS`. To replace it, rename another file over it.
///
/// ```
/// use hideseek::{Query, TableFile};
///
/// let tables = TableFile::open("tests/fixtures/version-1.hst")?;
/// assert_eq!(tables.rule().to_string(), "+1,-1,*2 on 0..=100");
/// assert_eq!(tables.sources().collect::<Vec<_>>(), [0, 1, 5, 100]);
/// assert_eq!(tables.get(Query::new(5, 17))?.unwrap().steps(), Some(4));
/// assert_eq!(tables.get(Query::new(6, 17))?, None);
/// tables.verify()?;
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Debug)]
pub struct TableFile {
    bytes: WatchedFile,
    index: Index,
    number_of_source: FxHashMap<u64, usize>,
    /// For each table, the file's [stamp](WatchedFile::stamp) when its checksum last matched, or 0
    /// if it never has.
    checked_at: Vec<AtomicU64>,
}

impl TableFile {
    /// Opens a file and checks its header and index, in time proportional to the number of tables.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if it cannot be mapped; [`Error::Data`] if it is no table file, is damaged or
    /// truncated, or has a newer format version.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let bytes = WatchedFile::open(path.as_ref())?;
        let index = Index::read(&bytes).map_err(|problem| Error::data(bytes.name(), problem))?;
        let number_of_source = index.entries.iter().map(|entry| entry.source).zip(0..).collect();
        let checked_at = index.entries.iter().map(|_| AtomicU64::new(0)).collect();
        Ok(Self { bytes, index, number_of_source, checked_at })
    }

    /// The version of the file's format.
    pub fn version(&self) -> u32 {
        self.index.version
    }

    /// The size of a cell in each table, in the order of [`TableFile::sources`].
    pub fn cell_sizes(&self) -> impl Iterator<Item = u8> + Clone {
        self.index.entries.iter().map(|entry| entry.layout.bytes)
    }

    /// The rule that the tables were built under.
    pub fn rule(&self) -> &Rule {
        &self.index.rule
    }

    /// The sources that have a table, ascending.
    pub fn sources(&self) -> impl ExactSizeIterator<Item = u64> {
        self.index.entries.iter().map(|entry| entry.source)
    }

    /// The stored answer, or `None` if the source has no table here. Takes two system calls, and one
    /// pass over the table on its first use. For many queries, give the file to a
    /// [`Solver`](crate::SolverBuilder::stored_tables).
    ///
    /// # Errors
    ///
    /// [`Error::OffBoard`], [`Error::CostOverflow`], or [`Error::Data`] if the table is damaged
    /// or the file has changed.
    pub fn get(&self, query: Query) -> Result<Option<Answer>> {
        self.rule().board().check_query(query)?;
        let Some(table) = self.table(query.n) else { return Ok(None) };
        table.get(query.k)?.checked(query).map(Some)
    }

    /// Checks every table, reading the whole file on the current [rayon] pool.
    ///
    /// # Errors
    ///
    /// [`Error::Data`] for the first damaged table.
    pub fn verify(&self) -> Result<()> {
        self.verify_observed(&())
    }

    /// As [`TableFile::verify`]. The `observer` is told of each table that has been checked, and
    /// may cancel.
    ///
    /// # Errors
    ///
    /// As for [`TableFile::verify`], and [`Error::Cancelled`].
    pub fn verify_observed(&self, observer: &dyn Observer) -> Result<()> {
        let check = |number| {
            if observer.is_cancelled() {
                return Err(Error::Cancelled);
            }
            self.bytes.release(self.read_checked(number, |entry| self.span(entry))?);
            observer.advance(1);
            Ok(())
        };
        let numbers = (0..self.index.entries.len()).into_par_iter();
        numbers.map(check).find_first(Result::is_err).unwrap_or(Ok(()))
    }

    pub(super) fn name(&self) -> &str {
        self.bytes.name()
    }

    /// The table from `source`, if there is one.
    pub(super) fn table(&self, source: u64) -> Option<StoredTable<'_>> {
        self.number_of_source.get(&source).map(|&number| StoredTable { file: self, number })
    }

    /// Runs `read` on a table, and checks the table both before and after.
    fn read_checked<T>(&self, number: usize, read: impl FnOnce(&Entry) -> T) -> Result<T> {
        // Checking first avoids reading a truncated file, and brings the table into the cache.
        self.check(number)?;
        let result = read(&self.index.entries[number]);
        self.check(number).map(|()| result)
    }

    fn check(&self, number: usize) -> Result<()> {
        let (entry, stamp) = (&self.index.entries[number], self.bytes.stamp()?);
        if self.checked_at[number].load(Relaxed) == stamp {
            return Ok(());
        }
        if self.checksum(self.span(entry)) == entry.checksum {
            self.checked_at[number].store(stamp, Relaxed);
            return Ok(());
        }
        if !self.bytes.is_as_opened(stamp) {
            return Err(self.bytes.changed());
        }
        let problem = format!(
            "the table of source {} is damaged (its checksum is wrong); copy or precompute it again",
            entry.source
        );
        Err(Error::data(self.name(), problem))
    }

    fn span(&self, entry: &Entry) -> Range<usize> {
        let size = self.rule().board().cells() * u64::from(entry.layout.bytes);
        entry.offset as usize..(entry.offset + size) as usize
    }

    fn checksum(&self, span: Range<usize>) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for start in span.clone().step_by(RESIDENT_BYTES) {
            let part = start..span.end.min(start + RESIDENT_BYTES);
            let bytes = &self.bytes[part.clone()];
            for (block, ahead) in bytes.chunks(1024).zip((4096..).step_by(1024)) {
                // The processor does not read ahead across pages by itself.
                (ahead..ahead + 1024).step_by(64).for_each(|line| prefetch(bytes, line));
                hasher.update(block);
            }
            if span.len() > RESIDENT_BYTES {
                self.bytes.release(part);
            }
        }
        hasher.finalize()
    }

    #[inline]
    fn cell(&self, entry: &Entry, target: u64) -> Answer {
        let at =
            entry.offset + (target - self.rule().board().min()) * u64::from(entry.layout.bytes);
        let word =
            self.bytes[at as usize..].first_chunk().expect("the index follows the last cell");
        entry.layout.unpack(*word)
    }
}

/// One table of a [`TableFile`].
pub struct StoredTable<'a> {
    file: &'a TableFile,
    /// The number of the table's entry in the file's index.
    number: usize,
}

impl StoredTable<'_> {
    /// The answer for a target on the board. A cost that overflowed stays saturated.
    pub fn get(&self, target: u64) -> Result<Answer> {
        self.file.read_checked(self.number, |entry| self.file.cell(entry, target))
    }

    /// Calls `work` with [`Self::get`], but checks the table only before and after.
    pub fn read(&self, work: impl FnOnce(&dyn Fn(u64) -> Answer)) -> Result<()> {
        self.file.read_checked(self.number, |entry| work(&|target| self.file.cell(entry, target)))
    }

    /// Replaces each `[source, target]` of `runs` by its answer, then releases the table's pages.
    pub fn look_up<W: Word>(&self, runs: &mut [&mut [Pair<W>]]) -> Result<()> {
        let file = self.file;
        file.read_checked(self.number, |entry| {
            let span = file.span(entry);
            // Each look-up in a large table may bring in new pages, so they are released often.
            let is_large = span.len() > 4 * RESIDENT_BYTES;
            for slots in runs.iter_mut().flat_map(|run| run.chunks_mut(LOOK_UPS_PER_RELEASE)) {
                for slot in slots {
                    *slot = file.cell(entry, slot[1].into()).to_pair();
                }
                if is_large {
                    file.bytes.release(span.clone());
                }
            }
            file.bytes.release(span);
        })
    }

    /// Whether some count in the table may be 2^63 or more. Only then do the ways take all 64 bits.
    pub(super) fn may_have_overflowed(&self) -> bool {
        self.file.index.entries[self.number].layout.ways_bits == 64
    }
}
