//! An open table file.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::layout::{Entry, Index};
use crate::error::{Error, IoContext, Result};
use crate::game::{Answer, Pair, Query, Rule, Word};
use crate::io::Mapping;
use crate::simd::prefetch;

/// No more of a table than this is left mapped while it is checked or used in bulk.
const RESIDENT_BYTES: usize = 2 << 20;

/// A read of a map brings in about this much around it.
const FAULT_BYTES: usize = 64 << 10;

/// A memory-mapped `.hst` file, as `hideseek precompute` writes it.
///
/// Each table's checksum is verified before its first answer, so damage gives an error and never a
/// wrong answer. The file must not be changed or truncated while it is open; replace it by renaming.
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
    name: String,
    bytes: Mapping,
    index: Index,
    place_of: FxHashMap<u64, usize>,
    is_sound: Vec<OnceLock<bool>>,
}

impl TableFile {
    /// Opens a file and checks its header and index, in time proportional to the number of tables.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if it cannot be mapped; [`Error::Data`] if it is no table file, is damaged or
    /// truncated, or has a newer format version.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        let map = || match path.metadata()?.is_file() {
            true => Mapping::new(&File::open(path)?),
            false => Err(io::Error::other("tables must be in a regular file")),
        };
        let bytes = map().cannot("read", &name)?;
        let index = Index::read(&bytes).map_err(|problem| Error::data(&name, problem))?;
        let place_of = index.entries.iter().map(|entry| entry.source).zip(0..).collect();
        let is_sound = vec![OnceLock::new(); index.entries.len()];
        Ok(Self { name, bytes, index, place_of, is_sound })
    }

    /// The rule that the tables were built under.
    pub fn rule(&self) -> &Rule {
        &self.index.rule
    }

    /// The sources that have a table, ascending.
    pub fn sources(&self) -> impl ExactSizeIterator<Item = u64> {
        self.index.entries.iter().map(|entry| entry.source)
    }

    /// The stored answer, or `None` if the source has no table here. Takes constant time, but for
    /// one pass over the table on its first use.
    ///
    /// # Errors
    ///
    /// [`Error::OffBoard`], [`Error::CostOverflow`], or [`Error::Data`] if the table is damaged.
    pub fn get(&self, query: Query) -> Result<Option<Answer>> {
        self.rule().check_query(query)?;
        let Some(&place) = self.place_of.get(&query.n) else { return Ok(None) };
        self.cell(self.checked(place)?, query.k).checked(query).map(Some)
    }

    /// Checks every table, reading the whole file on the current [rayon] pool.
    ///
    /// # Errors
    ///
    /// [`Error::Data`] for the first damaged table.
    pub fn verify(&self) -> Result<()> {
        Index::verify_tables(self, || {})
    }

    pub(crate) fn holds(&self, source: u64) -> bool {
        self.place_of.contains_key(&source)
    }

    /// Replaces queries from a source that is held by their answers, then gives the pages back.
    pub(crate) fn look_up<W: Word>(&self, source: u64, runs: &mut [&mut [Pair<W>]]) -> Result<()> {
        let entry = self.checked(self.place_of[&source])?;
        let span = self.span(entry);
        let is_large = span.len() > 4 * RESIDENT_BYTES;
        let per_release = if is_large { 4 * RESIDENT_BYTES / FAULT_BYTES } else { 1 << 15 };
        let answer = |slots: &mut [Pair<W>]| {
            slots.iter_mut().for_each(|slot| *slot = self.cell(entry, slot[1].into()).to_pair());
            if is_large {
                self.bytes.release(span.clone());
            }
        };
        runs.iter_mut().for_each(|run| run.par_chunks_mut(per_release).for_each(answer));
        self.bytes.release(span);
        Ok(())
    }

    fn span(&self, entry: &Entry) -> Range<usize> {
        let size = (self.rule().max() + 1) * u64::from(entry.layout.bytes);
        entry.offset as usize..(entry.offset + size) as usize
    }

    fn checked(&self, place: usize) -> Result<&Entry> {
        let entry = &self.index.entries[place];
        if *self.is_sound[place].get_or_init(|| self.checksum(self.span(entry)) == entry.checksum) {
            return Ok(entry);
        }
        let problem = format!(
            "the table of source {} is damaged (its checksum is wrong); copy or precompute it again",
            entry.source
        );
        Err(Error::data(&self.name, problem))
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
        let at = entry.offset + target * u64::from(entry.layout.bytes);
        let word =
            self.bytes[at as usize..].first_chunk().expect("the index follows the last cell");
        entry.layout.unpack(*word)
    }
}

// These would be methods of `TableFile`, but for being no part of its public API.
impl Index {
    /// That of an open file.
    pub fn of(file: &TableFile) -> &Self {
        &file.index
    }

    /// [`TableFile::verify`], calling `checked` after each table.
    pub fn verify_tables(file: &TableFile, checked: impl Fn() + Sync) -> Result<()> {
        let check = |place| {
            file.bytes.release(file.span(file.checked(place)?));
            checked();
            Ok(())
        };
        let places = (0..file.index.entries.len()).into_par_iter();
        places.map(check).find_first(Result::is_err).unwrap_or(Ok(()))
    }
}
