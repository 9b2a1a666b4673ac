//! Several table files that serve as one.

use std::path::PathBuf;

use super::TableFile;
use crate::engine::StoredTables;
use crate::error::{Error, Result};
use crate::game::{Pair, Rule, Word};

/// Shards of one rule. Where two hold the same source, the first is used.
#[derive(Debug, Default)]
pub struct TableSet {
    files: Vec<TableFile>,
}

impl TableSet {
    /// Opens every file, and checks that they share a rule.
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let files: Vec<_> = paths.iter().map(TableFile::open).collect::<Result<_>>()?;
        if let Some(other) = files.iter().position(|file| file.rule() != files[0].rule()) {
            let (first, rule) = (paths[0].display(), files[0].rule());
            return Err(Error::data(
                paths[other].display(),
                format!(
                    "its rule is {}, but that of {first} is {rule}; use tables of one rule",
                    files[other].rule()
                ),
            ));
        }
        Ok(Self { files })
    }

    /// The rule, unless there is no file.
    pub fn rule(&self) -> Option<&Rule> {
        self.files.first().map(TableFile::rule)
    }

    /// The sources of every file, in no order.
    pub fn sources(&self) -> impl Iterator<Item = u64> {
        self.files.iter().flat_map(TableFile::sources)
    }
}

impl StoredTables for TableSet {
    fn is_empty(&self) -> bool {
        self.sources().next().is_none()
    }

    fn holds(&self, source: u64) -> bool {
        self.files.iter().any(|file| file.holds(source))
    }

    fn look_up<W: Word>(&self, source: u64, runs: &mut [&mut [Pair<W>]]) -> Result<()> {
        let file = self.files.iter().find(|file| file.holds(source));
        file.expect("only sources that are held are looked up").look_up(source, runs)
    }
}
