//! What a reader learns from the top of a file.

use super::answer_columns::AnswerColumns;
use super::field::Field;
use super::kept::KeptTypes;
use super::line_kind::LineCounts;
use super::names::{Names, default_name};
use super::options::ReadOptions;
use super::printable::quote;
use crate::error::{Diagnostic, Error, Location, Result};

/// What is known of an input before its first row.
#[derive(Clone, Debug)]
pub struct Schema {
    /// The file's name, as given.
    pub name: String,
    /// The sheet that is read, if the file is a workbook.
    pub sheet: Option<String>,
    /// Names a place in the file: as a line, or as a record.
    pub location: fn(u64) -> Location,
    /// The number of the line, or record, at which the first chunk starts.
    pub first_line: u64,
    /// How many lines of each kind come before that.
    pub skipped: LineCounts,
    /// Whether it has neither header nor rows, and so agrees with any other part.
    pub is_blank: bool,
    /// The number of rows that a count line states.
    pub promised_rows: Option<u64>,
    /// The names of the columns of N and K, if it has a header.
    pub end_names: Option<[Vec<u8>; 2]>,
    /// The names of the kept columns.
    pub kept_names: Vec<Vec<u8>>,
    /// Their types.
    pub kept_types: KeptTypes,
    /// The fields that share a name with a column besides N and K. In a file of answers, a column
    /// of that name may be the kept one and not the field.
    pub shadowed_fields: Vec<Field>,
    /// If the reader was asked for answers: their columns, unless they are loose text.
    pub answer_columns: Option<AnswerColumns>,
    /// What detection had to assume.
    pub warnings: Vec<Diagnostic>,
}

impl Schema {
    /// For a file of records with no names. A reader adds whatever else it finds.
    pub(crate) fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            sheet: None,
            location: Location::Record,
            first_line: 1,
            skipped: LineCounts::default(),
            is_blank: false,
            promised_rows: None,
            end_names: None,
            kept_names: vec![],
            kept_types: KeptTypes::default(),
            shadowed_fields: vec![],
            answer_columns: None,
            warnings: vec![],
        }
    }

    /// Notes the names in the `header`, if any, of a table that has N and K at `ends`, and whose
    /// `kept` columns go to the output.
    pub(crate) fn name_columns(
        &mut self,
        header: Option<&impl Names>,
        ends: [usize; 2],
        kept: &[usize],
        options: &ReadOptions,
    ) {
        let name = |column: usize| match header {
            Some(header) => header.spelling(column).to_vec(),
            None => default_name(column, options.appends().then_some(ends), options.first_role()),
        };
        for (index, &column) in kept.iter().enumerate() {
            self.kept_names.push(name(column));
            if ends.contains(&column) {
                self.kept_types.positions.push(index);
            }
        }
        let Some(header) = header else { return };
        self.end_names = Some(ends.map(name));
        for field in Field::ALL {
            let mut others = (0..header.width()).filter(|column| !ends.contains(column));
            if others.any(|column| field.is_named(header.name(column))) {
                self.shadowed_fields.push(field);
            }
        }
    }

    /// What a message about its content starts with: the file, and any sheet.
    pub fn place(&self) -> String {
        match &self.sheet {
            Some(sheet) => format!("{}: sheet {}", self.name, quote(sheet.as_bytes())),
            None => self.name.clone(),
        }
    }

    /// Makes `warning` say where it comes from, if that is a sheet or one of several parts.
    pub fn locate(&self, mut warning: Diagnostic, has_several_parts: bool) -> Diagnostic {
        if has_several_parts || self.sheet.is_some() {
            warning.problem = format!("{}: {}", self.place(), warning.problem);
        }
        warning
    }

    /// Does that for each of its own warnings.
    pub(crate) fn locate_warnings(&mut self, has_several_parts: bool) {
        let warnings = std::mem::take(&mut self.warnings).into_iter();
        self.warnings = warnings.map(|warning| self.locate(warning, has_several_parts)).collect();
    }

    /// Fails if a count line states another number than `rows`.
    pub fn check_count(&self, rows: u64) -> Result<()> {
        match self.promised_rows {
            Some(promised) if promised != rows => {
                let problem = format!(
                    "the first line gives the number of queries as {promised}, but it is {rows}; \
                     correct or remove that line"
                );
                Err(Error::data(self.place(), problem))
            }
            _ => Ok(()),
        }
    }

    /// The error for a row at `line`, counted from the start of the file.
    pub(crate) fn bad_row(&self, line: u64, reason: Diagnostic) -> Error {
        Error::in_file(self.place(), Some((self.location)(line)), reason)
    }
}
