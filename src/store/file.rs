//! An open `.hst` file.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::index_file;
use super::layout::{Header, INDEX_VERSION, damaged, read_directory};
use super::tables::{StoredTable, StoredTables};
use super::watched::WatchedFile;
use crate::engine::index::Index;
use crate::error::{Error, Result};
use crate::game::{Answer, Counting, Query, Rule};
use crate::observer::Observer;
use crate::simd::Simd;

/// A memory-mapped `.hst` file, as `hideseek precompute` writes it. It holds the tables of some
/// sources, or an index that serves them all.
///
/// The checksum of each part is verified before its first answer, so damage gives an error and never a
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
    bytes: Arc<WatchedFile>,
    header: Header,
    content: Content,
}

#[derive(Debug)]
enum Content {
    Tables(StoredTables),
    Index(Arc<Index>),
}

impl TableFile {
    /// Opens a file and checks its header and directory, in time proportional to the number of its
    /// sources.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if it cannot be mapped; [`Error::Data`] if it is no table file, is damaged or
    /// truncated, or has a newer format version.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let bytes = Arc::new(WatchedFile::open(path.as_ref())?);
        let header = Header::read(&bytes).map_err(|problem| Error::data(bytes.name(), problem))?;
        let content = if header.version == INDEX_VERSION {
            index_file::read(&bytes, &header).map(|index| Content::Index(index.into()))
        } else {
            let tables = |entries| StoredTables::new(bytes.clone(), header.rule.board(), entries);
            read_directory(&bytes, &header).map(tables).map(Content::Tables)
        };
        let content = content.ok_or_else(|| Error::data(bytes.name(), damaged("directory")))?;
        Ok(Self { bytes, header, content })
    }

    /// The version of the file's format.
    pub fn version(&self) -> u32 {
        self.header.version
    }

    /// Whether it holds an index of all pairs, and not tables.
    pub fn is_index(&self) -> bool {
        self.index().is_some()
    }

    /// The size of a cell in each table, in the order of [`TableFile::sources`]. For an index, that
    /// of one entry of a label.
    pub fn cell_sizes(&self) -> impl Iterator<Item = u8> + Clone {
        (0..self.header.tables as usize).map(|number| match &self.content {
            Content::Tables(tables) => tables.entries[number].layout.bytes,
            Content::Index(index) => index.encoding.label_entry_bytes() as u8,
        })
    }

    /// The rule that the tables were built under.
    pub fn rule(&self) -> &Rule {
        &self.header.rule
    }

    /// The sources that have a table, ascending. An index has every cell of the board.
    pub fn sources(&self) -> impl ExactSizeIterator<Item = u64> {
        (0..self.header.tables as usize).map(|number| match &self.content {
            Content::Tables(tables) => tables.entries[number].source,
            Content::Index(_) => self.rule().board().min() + number as u64,
        })
    }

    /// The stored answer, or `None` if the source has no table here. Takes two system calls, and one
    /// pass over each part of the file on its first use. For many queries, give the file to a
    /// [`Solver`](crate::SolverBuilder::stored_tables).
    ///
    /// # Errors
    ///
    /// [`Error::OffBoard`], [`Error::CostOverflow`], or [`Error::Data`] if that part is damaged
    /// or the file has changed.
    pub fn get(&self, query: Query) -> Result<Option<Answer>> {
        self.rule().board().check_query(query)?;
        let mut answer = [Answer::UNREACHABLE];
        match (self.index(), self.table(query.n)) {
            (Some(index), _) => {
                index.solve(&[[query.n, query.k]], &mut answer, Counting::Exact, Simd::Portable)?;
            }
            (None, Some(table)) => answer[0] = table.get(query.k)?,
            (None, None) => return Ok(None),
        }
        answer[0].checked(query).map(Some)
    }

    /// Checks every checksum, reading the whole file on the current [rayon] pool.
    ///
    /// # Errors
    ///
    /// [`Error::Data`] for the first damaged part.
    pub fn verify(&self) -> Result<()> {
        self.verify_observed(&())
    }

    /// As [`TableFile::verify`]. The `observer` is told of each source that has been checked, and
    /// may cancel.
    ///
    /// # Errors
    ///
    /// As for [`TableFile::verify`], and [`Error::Cancelled`].
    pub fn verify_observed(&self, observer: &dyn Observer) -> Result<()> {
        let check = |part: usize| {
            if observer.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let sources = match &self.content {
                Content::Tables(tables) => tables.verify(part).map(|()| 1)?,
                Content::Index(index) => {
                    index.labels.check(&mut std::iter::once(part))?;
                    index.ancestry.block_places(part).len()
                }
            };
            observer.advance(sources as u64);
            Ok(())
        };
        let parts = self.index().map_or(self.sources().len(), |index| index.ancestry.blocks());
        (0..parts).into_par_iter().map(check).find_first(Result::is_err).unwrap_or(Ok(()))
    }

    pub(super) fn name(&self) -> &str {
        self.bytes.name()
    }

    /// The table from `source`, if there is one.
    pub(super) fn table(&self, source: u64) -> Option<StoredTable<'_>> {
        match &self.content {
            Content::Tables(tables) => tables.table(source),
            Content::Index(_) => None,
        }
    }

    pub(super) fn index(&self) -> Option<&Arc<Index>> {
        match &self.content {
            Content::Tables(_) => None,
            Content::Index(index) => Some(index),
        }
    }
}
