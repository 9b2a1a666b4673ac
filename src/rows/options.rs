//! What the caller may say about reading and writing, whatever the format.

use std::str::FromStr;

use encoding_rs::Encoding;

use super::field::Field;
use super::fixed::FixedEnd;
use super::kept::KeptTypes;
use super::names::{Column, Names, Roles};
use crate::error::{Diagnostic, Setting};
use crate::game::Rule;
use crate::simd::Simd;
use crate::solver::budget::DEFAULT_MEMORY;

/// How to read a query file. The default detects everything and stops at the first bad row.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// What is not to be detected.
    pub text: TextOptions,
    /// The end of the queries that the input does not hold. If columns are chosen, both are then
    /// the one that holds the other end.
    pub fixed: Option<FixedEnd>,
    /// Whether text with a `fixed` end starts with its number of rows, which cannot be detected.
    pub has_count_line: bool,
    /// The columns to copy to the output.
    pub keep: Option<Keep>,
    /// Whether those go to an output with typed columns, rather than to text.
    pub keeps_types: bool,
    /// If they go to JSON, the fields that follow them there.
    pub json_fields: Option<Vec<Field>>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The budget of the whole run. A reader may hold up to half of it.
    pub memory: u64,
    /// Whether to skip bad rows, rather than stop at the first.
    pub skips_bad_rows: bool,
    /// Whether to note the text of each good row, as the solver may yet refuse it.
    pub notes_row_texts: bool,
    /// Whether never to map a file into memory.
    pub no_mmap: bool,
    /// The instruction set of the fast paths, or `None` to use only the general ones.
    pub fast: Option<Simd>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            text: TextOptions::default(),
            fixed: None,
            has_count_line: false,
            keep: None,
            keeps_types: false,
            json_fields: None,
            sheet: None,
            memory: DEFAULT_MEMORY,
            skips_bad_rows: false,
            notes_row_texts: false,
            no_mmap: false,
            fast: Some(Simd::detect()),
        }
    }
}

impl ReadOptions {
    /// Whether the whole table is kept, so that a row may lack N or K.
    pub fn appends(&self) -> bool {
        self.keep == Some(Keep::Table)
    }

    /// What the first column that is read holds: 0 for N, or 1 if only K is read.
    pub(crate) fn first_role(&self) -> usize {
        self.fixed.map_or(0, FixedEnd::role_read)
    }

    /// The settings that are given, of those that only some formats have.
    pub(crate) fn given_settings(&self) -> impl Iterator<Item = Setting> {
        let settings = [
            (Setting::Columns, self.text.columns.is_some()),
            (Setting::Keep, self.keep.is_some() && !self.appends()),
            (Setting::Sheet, self.sheet.is_some()),
            (Setting::Delimiter, self.text.delimiter.is_some()),
            (Setting::Header, self.text.header.is_some()),
            (Setting::Decimal, self.text.decimal.is_some()),
            (Setting::Encoding, self.text.encoding.is_some()),
            (Setting::Escape, self.text.escape.is_some()),
        ];
        settings.into_iter().filter_map(|(setting, is_given)| is_given.then_some(setting))
    }

    /// The places of N and K in a table whose columns are known, or why that would be a guess.
    pub(crate) fn find_columns(
        &self,
        header: Option<&impl Names>,
        width: usize,
    ) -> Result<[usize; 2], Diagnostic> {
        let roles = Roles(self.text.columns.clone());
        let Some(fixed) = self.fixed else { return roles.resolve(header, width) };
        if self.text.columns.is_some() {
            return Ok([roles.resolve(header, width)?[fixed.role_read()]; 2]);
        }
        match header.and_then(|names| fixed.named_column(names)) {
            Some(column) => Ok([column; 2]),
            None if width == 1 => Ok([0; 2]),
            None => Err(fixed.too_many_columns(width)),
        }
    }
}

/// What the caller says about a table. The rest is detected.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextOptions {
    /// The columns of N and K.
    pub columns: Option<[Column; 2]>,
    /// The delimiter between cells.
    pub delimiter: Option<u8>,
    /// The decimal mark, `.` or `,`.
    pub decimal: Option<u8>,
    /// Whether there is a header.
    pub header: Option<bool>,
    /// The encoding, unless a byte order mark shows another.
    pub encoding: Option<&'static Encoding>,
    /// The character that escapes a quote in a quoted cell, besides another quote.
    pub escape: Option<u8>,
}

/// Which input columns are copied to the output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Keep {
    /// Every column but N and K.
    All,
    /// The table as it is, for answers to be appended to: every column, and every row, even one
    /// without N or K.
    Table,
    /// These, in this order.
    Columns(Vec<Column>),
}

impl Keep {
    /// Their places in a table of `width` columns, which has N and K at `ends`.
    pub(crate) fn columns(
        &self,
        header: Option<&impl Names>,
        width: usize,
        ends: [usize; 2],
    ) -> Result<Vec<usize>, Diagnostic> {
        match self {
            Self::Table => Ok((0..width).collect()),
            Self::All => Ok((0..width).filter(|column| !ends.contains(column)).collect()),
            Self::Columns(chosen) => {
                chosen.iter().map(|column| column.find(header, width, Setting::Keep)).collect()
            }
        }
    }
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

/// What an output is to hold.
#[derive(Clone, Debug)]
pub struct WriteOptions {
    /// What is written of each row, after any kept cells.
    pub fields: Vec<Field>,
    /// Whether it is a query file, which some formats lay out differently.
    pub is_queries: bool,
    /// Whether every position and answer is sure to be below 2^31.
    pub is_narrow: bool,
    /// Whether to write the header, in a format where it is optional. For queries in `judge`, that
    /// is the count line.
    pub header: bool,
    /// The names of the kept columns, which come first.
    pub kept_names: Vec<Vec<u8>>,
    /// Their types.
    pub kept_types: KeptTypes,
    /// Whether the kept columns are a whole table, whose names the fields must not take.
    pub appends: bool,
    /// Whether to copy kept cells that look like formulas as they are, with no apostrophe in front.
    pub verbatim: bool,
    /// The number of rows, if that is known beforehand.
    pub rows: Option<u64>,
    /// If the rows are whole tables, the number in each.
    pub rows_per_table: Option<u64>,
    /// The budget of the whole run.
    pub memory: u64,
}

impl WriteOptions {
    /// For these fields of each answered row.
    pub fn answers(fields: &[Field], rule: &Rule, header: bool) -> Self {
        Self {
            fields: fields.to_vec(),
            is_queries: false,
            is_narrow: rule.has_narrow_answers(),
            header,
            kept_names: vec![],
            kept_types: KeptTypes::default(),
            appends: false,
            verbatim: false,
            rows: None,
            rows_per_table: None,
            memory: DEFAULT_MEMORY,
        }
    }

    /// The name of each field's column. In an appended table, one that is taken gets a suffix.
    pub fn field_names(&self) -> Vec<String> {
        let is_taken = |name: &str| {
            self.appends
                && self.kept_names.iter().any(|kept| kept.eq_ignore_ascii_case(name.as_bytes()))
        };
        let mut names = vec![];
        for field in &self.fields {
            let (mut name, mut suffix) = (field.name().to_owned(), 0);
            while is_taken(&name) {
                suffix += 1;
                name = format!("{}_{suffix}", field.name());
            }
            names.push(name);
        }
        names
    }

    /// The names of the kept columns, for a format that cannot have several without one.
    pub(crate) fn kept_names_as_keys(&self) -> Vec<String> {
        let unnamed_columns = self.kept_names.iter().filter(|name| name.is_empty()).count();
        let to_key = |(number, name): (usize, &Vec<u8>)| match name.is_empty() {
            true if unnamed_columns > 1 => format!("column{number}"),
            _ => String::from_utf8_lossy(name).into(),
        };
        (1..).zip(&self.kept_names).map(to_key).collect()
    }

    /// For a query file.
    pub fn queries(rule: &Rule, header: bool) -> Self {
        Self { is_queries: true, ..Self::answers(Field::QUERY, rule, header) }
    }
}
