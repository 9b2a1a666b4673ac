//! What detection has found out about a text file.

use super::split::{Cells, DELIMITERS, Frame, Punctuation, Syntax, can_delimit};
use crate::error::Diagnostic;
use crate::rows::{AnswerColumns, LineCounts, LineKind, Marks, Roles, TextOptions};

/// How many cells beyond the last one in use are looked at, to tell what a line is.
const SPARE_CELLS: usize = 256;

/// How the rows of one file are to be read.
#[derive(Debug)]
pub struct Dialect {
    pub syntax: Syntax,
    pub escape: Option<u8>,
    pub marks: Marks,
    /// Whether a header or a row has shown the columns.
    pub has_columns: bool,
    /// The number of cells in each row.
    pub width: usize,
    /// Where N and K are, from 0.
    pub columns: [usize; 2],
    /// How to recognise a header in mid-file; `None` if the user says that there is none.
    pub roles: Option<Roles>,
    /// The names, each at the place of its column in the rows.
    pub header: Option<Cells>,
    /// Whether rows start with a cell that the header line has no name for.
    pub has_row_names: bool,
    /// Whether the first rows have one cell more than the header, for no known reason.
    pub is_header_short: bool,
    /// Whether the first rows end in empty cells that the header lacks.
    pub allows_trailing_delimiters: bool,
    pub has_rulers: bool,
    /// The lines above the data, which may come again where files were joined.
    pub repeatable_lines: Vec<(Vec<u8>, LineKind)>,
    /// How many lines of each kind are above the data.
    pub skipped: LineCounts,
    /// The columns that are copied to the output, in its order.
    pub kept: Vec<usize>,
    /// If the rows are answers to grade and not queries, their columns.
    pub answer_columns: Option<AnswerColumns>,
    /// Whether the whole table is kept, with the rows that have no N or no K.
    pub appends: bool,
    /// Whether the last byte before the data was a CR whose LF may be yet to come.
    pub after_cr: bool,
    /// The number of the first line after the header, from 1.
    pub first_line: u64,
    /// The number of rows that a count line gives.
    pub promised_rows: Option<u64>,
    /// What detection had to assume.
    pub warnings: Vec<Diagnostic>,
}

impl Dialect {
    /// For rows of `width` cells from `first_line` on, with N and K first and nothing special.
    pub fn new(syntax: Syntax, width: usize, first_line: u64, after_cr: bool) -> Self {
        Self {
            syntax,
            escape: None,
            marks: Marks { decimal: None, comma_file: syntax.delimiter == b',' },
            has_columns: false,
            width,
            columns: [0, 1],
            roles: None,
            header: None,
            has_row_names: false,
            is_header_short: false,
            allows_trailing_delimiters: false,
            has_rulers: false,
            repeatable_lines: vec![],
            skipped: LineCounts::default(),
            kept: vec![],
            answer_columns: None,
            appends: false,
            after_cr,
            first_line,
            promised_rows: None,
            warnings: vec![],
        }
    }

    pub fn punctuation(&self) -> Punctuation {
        Punctuation { delimiter: self.syntax.delimiter, escape: self.escape }
    }

    /// Adds an unnamed column at the front.
    pub fn add_row_names(&mut self) {
        self.has_row_names = true;
        self.width += 1;
        if let Some(header) = &mut self.header {
            header.prepend_empty();
        }
    }

    /// An empty buffer for the cells of a line. It stores only those that matter, however wide the line.
    pub fn cell_buffer(&self) -> Cells {
        let last_used = self.columns.iter().chain(&self.kept).max();
        Cells::with_limit(last_used.map_or(0, |last| last + 1) + SPARE_CELLS)
    }

    /// Whether `cells` are as many as a row has, apart from harmless empty ones at the end.
    pub fn has_width_of_row(&self, cells: &Cells) -> bool {
        if cells.len() <= self.width || cells.filled_len() > self.width {
            return cells.len() == self.width;
        }
        // In `5,1,000,` an unquoted comma may have pushed an empty note out of the row.
        let last = self.width - 1;
        let may_be_thousands = self.marks.comma_file && matches!(cells.get(last), [b'0', _, _]);
        self.allows_trailing_delimiters || self.columns.contains(&last) && !may_be_thousands
    }

    /// A cell as it is copied to the output. Only padding that a program has printed is taken off.
    pub fn kept_cell<'a>(&self, cells: &'a Cells, column: usize) -> &'a [u8] {
        if self.pads_cells() { cells.get(column) } else { cells.untrimmed(column) }
    }

    /// Whether the white space round a cell was printed by a program, and is no part of it.
    pub fn pads_cells(&self) -> bool {
        let is_drawn = self.has_rulers && self.syntax.delimiter == b'|';
        is_drawn || matches!(self.syntax.frame, Frame::Bars | Frame::Box | Frame::Brackets)
    }
}

impl TextOptions {
    /// Parses an escape character.
    pub fn parse_escape(text: &str) -> Result<u8, &'static str> {
        match *text.as_bytes() {
            [b'"'] => Ok(b'"'),
            [byte] if can_delimit(byte) && !DELIMITERS.contains(&byte) => Ok(byte),
            _ => Err("give one character that is no separator and no part of a number, like '\\'"),
        }
    }

    /// Parses a delimiter as the user names it.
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
