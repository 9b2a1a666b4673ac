//! Several table files that serve as one.

use std::sync::Arc;

use super::file::TableFile;
use super::tables::StoredTable;
use crate::engine::index::Index;
use crate::error::{Error, Result};
use crate::game::{Counting, Rule};

/// Table files of one rule. If two hold the same source, the first is used.
#[derive(Debug)]
pub struct TableSet {
    files: Vec<Arc<TableFile>>,
    counting: Counting,
    /// The first index that can be used. It has every answer, so the tables are then left out.
    pub index: Option<Arc<Index>>,
}

impl TableSet {
    /// Checks that every file has `rule`.
    pub fn new(mut files: Vec<Arc<TableFile>>, rule: &Rule, counting: Counting) -> Result<Self> {
        if let Some(other) = files.iter().find(|file| file.rule() != rule) {
            let expected = match files.iter().find(|file| file.rule() == rule) {
                Some(first) => format!("that of {}", first.name()),
                None => "the solver's".into(),
            };
            let (found, rule) = (other.rule().brief(), rule.brief());
            let problem =
                format!("its rule is {found}, but {expected} is {rule}; use tables of one rule");
            return Err(Error::data(other.name(), problem));
        }
        // A count that has overflowed cannot be reduced by a modulus.
        let is_usable =
            |index: &&Arc<Index>| counting == Counting::Exact || !index.encoding.has_overflowed;
        let index = files.iter().filter_map(|file| file.index()).find(is_usable).cloned();
        files.retain(|file| index.is_none() && !file.is_index() && file.sources().len() > 0);
        Ok(Self { files, counting, index })
    }

    /// Whether it has no tables.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The table from `source`, if a file has one that can be used.
    pub fn table(&self, source: u64) -> Option<StoredTable<'_>> {
        let mut tables = self.files.iter().filter_map(|file| file.table(source));
        tables.find(|table| self.counting == Counting::Exact || !table.may_have_overflowed())
    }
}
