//! What the user may say about a text file, and what is known of it in the end.

use super::names::{Column, Roles};
use super::number::Marks;

/// The separators that are detected, preferred in this order. A space stands for runs of them.
pub const DELIMITERS: [u8; 5] = *b"\t;|, ";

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

/// How the rows of one file are to be read.
#[derive(Debug)]
pub struct Dialect {
    pub(super) delimiter: u8,
    pub(super) marks: Marks,
    /// The cells of each row.
    pub(super) width: usize,
    /// Where N and K are, from 0.
    pub(super) columns: [usize; 2],
    /// How to know a header in mid-file; `None` under `--header no`.
    pub(super) roles: Option<Roles>,
    pub(super) header: Option<Vec<Vec<u8>>>,
    /// The lines above the data, which may come again where files were joined.
    pub(super) preamble: Vec<Vec<u8>>,
    pub(super) kept: Vec<usize>,
    /// Whether the last byte before the data was a CR whose LF may be yet to come.
    pub(super) after_cr: bool,
    /// The number of the first line after the header, from 1.
    pub first_line: u64,
    /// What a count line said.
    pub promised_rows: Option<u64>,
    /// Whether the first row is `0,1`, and so might be the header that pandas writes by default.
    pub first_row_may_be_header: bool,
}

impl Dialect {
    /// The names of the kept columns, for the output's header.
    pub fn kept_names(&self) -> Vec<Vec<u8>> {
        let name = |&column: &usize| match &self.header {
            Some(header) => header[column].clone(),
            None => format!("column{}", column + 1).into_bytes(),
        };
        self.kept.iter().map(name).collect()
    }
}

/// Whether `byte` may separate cells: not if numbers, quoting or lines need it.
pub fn can_delimit(byte: u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"\"\n\r#+-._".contains(&byte)
}

impl TextOptions {
    /// Parses the value of `--delimiter`.
    pub fn parse_delimiter(text: &str) -> Result<u8, String> {
        match text.as_bytes() {
            b"tab" | b"\\t" => Ok(b'\t'),
            b"space" => Ok(b' '),
            &[byte] if can_delimit(byte) => Ok(byte),
            _ => Err(
                "give `tab`, `space`, or one character that is no part of a number, like ; or |"
                    .into(),
            ),
        }
    }
}
