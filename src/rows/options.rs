//! What the caller may say about reading and writing, whatever the format.

use std::str::FromStr;

use super::field::Field;
use super::fixed::FixedEnd;
use super::kept::KeptTypes;
use super::names::{Column, Names, Roles};
use crate::error::Diagnostic;
use crate::game::Rule;
use crate::simd::Simd;

const DEFAULT_MEMORY: u64 = 512 << 20;

/// How to read a query file. The default detects everything and stops at the first bad row.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    /// Overrides for detection.
    pub text: TextOptions,
    /// The end of the queries that the input does not hold. Any chosen columns are then the same.
    pub fixed: Option<FixedEnd>,
    /// Whether text with a `fixed` end starts with its number of rows, which cannot be detected.
    pub has_count_line: bool,
    /// Other columns to carry along.
    pub keep: Option<Keep>,
    /// Whether those go to an output with typed columns, rather than to text.
    pub keeps_types: bool,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The budget of the whole run. What a format must hold at once may take up to half of it.
    pub memory: u64,
    /// Whether to go on past bad rows.
    pub skips_bad_rows: bool,
    /// Whether to read a file that could be mapped.
    pub no_mmap: bool,
    /// The instruction set of the fast paths, or `None` to use only their plain twins.
    pub fast: Option<Simd>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        let (text, fast) = (TextOptions::default(), Some(Simd::detect()));
        Self {
            text,
            fixed: None,
            has_count_line: false,
            keep: None,
            keeps_types: false,
            sheet: None,
            memory: DEFAULT_MEMORY,
            skips_bad_rows: false,
            no_mmap: false,
            fast,
        }
    }
}

impl ReadOptions {
    /// Whether the whole table is kept, so that a row without N or K is no bad row.
    pub fn appends(&self) -> bool {
        self.keep == Some(Keep::Table)
    }

    /// The places of N and K in a table whose columns are known, or why that would be a guess.
    pub(crate) fn find_columns(
        &self,
        header: Option<&impl Names>,
        width: usize,
    ) -> Result<[usize; 2], Diagnostic> {
        match self.fixed {
            Some(fixed) => Ok([fixed.find_column(self.text.columns.as_ref(), header, width)?; 2]),
            None => Roles(self.text.columns.clone()).resolve(header, width),
        }
    }
}

/// Overrides for detection.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextOptions {
    /// The columns of N and K.
    pub columns: Option<[Column; 2]>,
    /// The separator.
    pub delimiter: Option<u8>,
    /// The decimal mark, `.` or `,`.
    pub decimal: Option<u8>,
    /// Whether there is a header.
    pub header: Option<bool>,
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
    /// The numbers of each row.
    pub fields: Vec<Field>,
    /// Whether it is a query file, which some formats lay out differently.
    pub is_queries: bool,
    /// Whether every position and answer is sure to be below 2^31.
    pub is_narrow: bool,
    /// Whether to write a header that the format can do without. For queries in `judge`, that is
    /// the count line.
    pub header: bool,
    /// The names of the kept columns, which come first.
    pub kept_names: Vec<Vec<u8>>,
    /// What else is known of them.
    pub kept_types: KeptTypes,
    /// Whether the kept columns are a whole table, whose names the fields must not take.
    pub appends: bool,
    /// Whether to leave kept cells that a spreadsheet would run as they are.
    pub verbatim: bool,
    /// The number of rows, if that is known beforehand.
    pub rows: Option<u64>,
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

    /// For a query file.
    pub fn queries(rule: &Rule, header: bool) -> Self {
        Self { is_queries: true, ..Self::answers(Field::QUERY, rule, header) }
    }
}
