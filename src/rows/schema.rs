//! What a reader learns from the top of a file.

use super::field::Field;
use super::kept::KeptTypes;
use super::notes::Notes;
use super::tally::Tally;
use super::warning::Warning;
use crate::error::{Diagnostic, Error, Location, Result};

/// What is known of an input before its first row.
#[derive(Clone, Debug)]
pub struct Schema {
    /// The file's name, as given.
    pub name: String,
    /// What the number of a row counts: lines or records.
    pub location: fn(u64) -> Location,
    /// The number of the line, or record, at which the first chunk starts.
    pub first_line: u64,
    /// The account of the lines before that.
    pub tally: Tally,
    /// Whether it has neither header nor rows, and so no columns that could differ from another's.
    pub is_blank: bool,
    /// What a count line said.
    pub promised_rows: Option<u64>,
    /// The names of the columns of N and K, if it has a header.
    pub end_names: Option<[Vec<u8>; 2]>,
    /// The names of the kept columns.
    pub kept_names: Vec<Vec<u8>>,
    /// What else is known of them.
    pub kept_types: KeptTypes,
    /// The fields whose name a column besides N and K has, and under which that might be kept.
    pub shadowed_fields: Vec<Field>,
    /// What detection had to assume.
    pub warnings: Vec<Warning>,
}

impl Schema {
    /// For an input of nothing but records.
    pub(crate) fn of_records(name: &str) -> Self {
        Self {
            name: name.into(),
            location: Location::Record,
            first_line: 1,
            tally: Tally::default(),
            is_blank: false,
            promised_rows: None,
            end_names: None,
            kept_names: vec![],
            kept_types: KeptTypes::default(),
            shadowed_fields: vec![],
            warnings: vec![],
        }
    }

    /// For one of several parts.
    pub(crate) fn name_file_in_warnings(&mut self) {
        let warnings = std::mem::take(&mut self.warnings);
        self.warnings = warnings.into_iter().map(|warning| warning.in_file(&self.name)).collect();
    }

    /// Adds a chunk that starts at `line` to `tally`, or fails with the first fault in it.
    pub fn account_for(&self, notes: &Notes, line: u64, tally: &mut Tally) -> Result<()> {
        let conflict = tally.find_conflict(&notes.text, line);
        let conflict = conflict.iter().map(|conflict| (conflict.line, &conflict.reason));
        let fault = notes.fault.iter().map(|fault| (fault.line, &fault.reason));
        if let Some((offset, reason)) = fault.chain(conflict).min_by_key(|(line, _)| *line) {
            return Err(self.bad_row(line + offset, reason.clone()));
        }
        tally.add(&notes.text, line);
        Ok(())
    }

    /// Fails if a count line promised other than the `rows` data rows that came.
    pub fn check_count(&self, rows: u64) -> Result<()> {
        match self.promised_rows {
            Some(promised) if promised != rows => {
                let problem = format!(
                    "the first line gives the number of queries as {promised}, but it is {rows}; \
                     correct or remove that line"
                );
                Err(Error::data(&self.name, problem))
            }
            _ => Ok(()),
        }
    }

    fn bad_row(&self, line: u64, reason: Diagnostic) -> Error {
        Error::in_file(&self.name, Some((self.location)(line)), reason)
    }
}
