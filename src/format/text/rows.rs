//! Parses the rows of a piece: by a fast path where one accepts them, else through the `csv` crate.

use std::sync::Arc;

use super::Dialect;
use super::dialect::DELIMITERS;
use super::names::{Roles, same_name};
use super::number::{Flaw, is_number, looks_like_value};
use super::record::{Record, is_comment, is_prose};
use super::splitter::{Splitter, split_bare, trim};
use super::words::WordParser;
use crate::format::Batch;
use crate::format::batch::quote;
use crate::game::Word;
use crate::simd::Simd;

/// One thread's parser.
pub struct RowParser {
    dialect: Arc<Dialect>,
    max: u64,
    go_on: bool,
    fast: Option<WordParser>,
    splitter: Splitter,
}

/// What a record is, if it is not a query.
enum Other {
    /// Blank, a comment, or the top of the file again.
    NoRow,
    BadRow(String),
    /// After it, no row could be trusted.
    Fatal(String),
}

impl RowParser {
    /// Without `fast`, every row goes through the `csv` crate. With `go_on`, bad rows are rejects.
    pub fn new(dialect: Arc<Dialect>, max: u64, go_on: bool, fast: Option<Simd>) -> Self {
        let fast = fast
            .filter(|_| dialect.kept.is_empty())
            .and_then(|simd| WordParser::new(&dialect, max, simd));
        Self { splitter: Splitter::new(dialect.delimiter), dialect, max, go_on, fast }
    }

    /// Adds the rows of `text` to `batch`, up to the first fault.
    pub fn parse<W: Word>(&mut self, mut text: &[u8], batch: &mut Batch<W>) {
        while !text.is_empty() && batch.notes.fault.is_none() {
            if let Some(fast) = &self.fast {
                let before = batch.queries.len();
                text = fast.parse(text, &mut batch.queries);
                batch.notes.lines += (batch.queries.len() - before) as u64;
            }
            if !text.is_empty() {
                text = &text[self.parse_record(text, batch)..];
            }
        }
    }

    /// Returns the bytes used.
    fn parse_record<W: Word>(&mut self, text: &[u8], batch: &mut Batch<W>) -> usize {
        let record = Record::first(text, self.dialect.delimiter);
        match self.query_in(&record) {
            Ok(query) => {
                batch.queries.push(query.map(W::narrow));
                batch.notes.query_lines.push(batch.notes.lines as u32);
                for &column in &self.dialect.kept {
                    batch.notes.kept.push(&self.splitter.cells[column]);
                }
            }
            Err(Other::NoRow) => {}
            Err(Other::BadRow(reason)) => batch.refuse(reason, record.text, self.go_on),
            Err(Other::Fatal(reason)) => batch.refuse(reason, b"", false),
        }
        batch.notes.lines += record.lines;
        record.size
    }

    fn query_in(&mut self, record: &Record<'_>) -> Result<[u64; 2], Other> {
        if let Some(fault) = record.ending.fault() {
            return Err(Other::Fatal(fault.into()));
        }
        let quoting_is_sound = self.splitter.split(record.text);
        let (dialect, cells) = (&*self.dialect, &self.splitter.cells);
        let is_wide_enough = cells.len() == dialect.width;
        let positions =
            is_wide_enough.then(|| dialect.columns.map(|column| self.position_in(column)));
        if let (Some([Ok(n), Ok(k)]), true) = (positions, quoting_is_sound) {
            return Ok([n, k]);
        }
        if !(is_wide_enough
            && dialect.columns.iter().any(|&column| is_number(trim(&cells[column]))))
        {
            self.refuse_non_row(record)?;
        }
        Err(Other::BadRow(match positions {
            _ if !quoting_is_sound => format!(
                "{} has text after a closing quote, or no closing quote; write a quote in a cell as \"\"",
                quote(record.text)
            ),
            Some([Err(flaw), _]) => self.explain(0, flaw),
            Some([_, Err(flaw)]) => self.explain(1, flaw),
            _ => format!(
                "{} has {} cell{}, not {}; correct it, quote any cell that holds the separator, or \
                 make it a comment with #",
                quote(record.text),
                cells.len(),
                if cells.len() == 1 { "" } else { "s" },
                dialect.width
            ),
        }))
    }

    fn position_in(&self, column: usize) -> Result<u64, Flaw> {
        let position = self.dialect.marks.parse(trim(&self.splitter.cells[column]))?;
        if position <= self.max { Ok(position) } else { Err(Flaw::TooLarge) }
    }

    /// Fails for a record with no number under N or K that was never meant as a row.
    fn refuse_non_row(&self, record: &Record<'_>) -> Result<(), Other> {
        let (dialect, cells) = (&*self.dialect, &self.splitter.cells);
        let header = dialect.header.as_deref().unwrap_or_default();
        let is_same_header = header.len() == cells.len()
            && header.iter().zip(cells).all(|(name, cell)| same_name(name, trim(cell)));
        if cells.iter().all(|cell| trim(cell).is_empty())
            || is_same_header
            || dialect.preamble.iter().any(|line| line == record.text)
        {
            return Err(Other::NoRow);
        }
        if self.has_moved_name(record.text) || self.names_other_columns(record.text) {
            return Err(Other::Fatal(format!(
                "{} is a different header, so the columns may have moved; solve each part by itself",
                quote(record.text)
            )));
        }
        // A comment that spans lines has a stray quote, and has swallowed what may be rows.
        let is_comment = is_comment(record.text) && record.lines == 1;
        if is_comment && !self.is_row_without_values(record.text) {
            Err(Other::NoRow)
        } else {
            Ok(())
        }
    }

    /// Whether a `#` line is a row after all: `#N/A,#N/A`, or `#1042,,`.
    fn is_row_without_values(&self, text: &[u8]) -> bool {
        let (dialect, cells) = (&*self.dialect, &self.splitter.cells);
        let has_id =
            matches!(text.trim_ascii_start(), [b'#', b'0'..=b'9', ..]) && dialect.delimiter != b' ';
        cells.len() == dialect.width
            && !is_prose(text)
            && (has_id
                || dialect.columns.iter().any(|&column| looks_like_value(trim(&cells[column]))))
    }

    /// Whether the record has the name of N or of K, but not above that column.
    fn has_moved_name(&self, text: &[u8]) -> bool {
        let dialect = &*self.dialect;
        let Some(header) = dialect.header.as_ref().filter(|_| !is_comment(text)) else {
            return false;
        };
        let cells = || {
            self.splitter.cells.iter().map(trim).enumerate().filter(|(_, cell)| !cell.is_empty())
        };
        let has_moved = |&column: &usize| {
            cells().any(|(at, cell)| at != column && same_name(cell, &header[column]))
        };
        self.splitter.cells.len() == dialect.width && dialect.columns.iter().any(has_moved)
    }

    /// Whether `text` names N and K, other than as a comment that agrees with the columns in use.
    fn names_other_columns(&self, text: &[u8]) -> bool {
        let dialect = &*self.dialect;
        let Some(roles) = &dialect.roles else { return false };
        let (is_comment, text) = (is_comment(text), text.trim_ascii_start());
        let text = if is_comment { &text[1..] } else { text };
        let delimiters = [dialect.delimiter].into_iter().chain(DELIMITERS);
        let mut delimiters = delimiters.filter(|delimiter| text.trim_ascii().contains(delimiter));
        let Some(delimiter) = delimiters.next() else { return false };
        let names: Vec<&[u8]> = split_bare(text, delimiter)
            .map(|name| {
                name.strip_prefix(b"\"").and_then(|name| name.strip_suffix(b"\"")).unwrap_or(name)
            })
            .collect();
        if !is_comment {
            let is_prose = delimiter == b' ' && names.len() > dialect.width + 1;
            return !is_prose
                && (roles.are_named_in(&names) || Roles::default().are_named_in(&names));
        }
        names.len() == dialect.width
            && roles.are_named_in(&names)
            && roles.candidates(&names) != dialect.columns.map(|column| vec![column])
    }

    fn explain(&self, role: usize, flaw: Flaw) -> String {
        let column = self.dialect.columns[role];
        let value = quote(trim(&self.splitter.cells[column]));
        let problem = match flaw {
            Flaw::Empty => "the cell is empty; fill it in".into(),
            Flaw::NotANumber => format!("{value} is not a number; correct it"),
            Flaw::Negative => format!("{value} is negative; positions start at 0"),
            Flaw::Fraction => format!("{value} is not a whole number; correct it"),
            Flaw::TooLarge => format!("{value} is off the board 0..={}; raise --max", self.max),
            Flaw::Ambiguous => format!(
                "in {value} the mark may be decimal or separate thousands; name the decimal mark \
                 with --decimal . or --decimal ,"
            ),
        };
        format!("column {} ({}): {problem}", column + 1, ["N", "K"][role])
    }
}
