//! Several table files that serve as one.

use std::sync::Arc;

use super::TableFile;
use crate::error::{Error, Result};
use crate::game::{Counting, Pair, Rule, Word};

/// Shards of one rule. Where two hold the same source, the first is used.
#[derive(Debug)]
pub struct TableSet {
    files: Vec<Arc<TableFile>>,
    counting: Counting,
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
        files.retain(|file| file.sources().len() > 0);
        Ok(Self { files, counting })
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Whether there is a table from `source` that can be used.
    pub fn holds(&self, source: u64) -> bool {
        self.file_of(source).is_some()
    }

    /// Replaces queries from a source that is held by their answers.
    pub fn look_up<W: Word>(&self, source: u64, runs: &mut [&mut [Pair<W>]]) -> Result<()> {
        self.file_of(source)
            .expect("only sources that are held are looked up")
            .look_up(source, runs)
    }

    /// The file whose table from `source` is used, if any.
    pub fn file_of(&self, source: u64) -> Option<&TableFile> {
        // A count that has overflowed takes all 64 bits, and has no remainder to give.
        let is_usable = |file: &&TableFile| {
            let entry = file.entry(source);
            entry.is_some_and(|entry| {
                self.counting == Counting::Exact || entry.layout.ways_bits < 64
            })
        };
        self.files.iter().map(Arc::as_ref).find(is_usable)
    }
}
