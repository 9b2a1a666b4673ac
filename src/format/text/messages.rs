//! The wording of errors and warnings about text. The remedy is always the last clause, after `; `.

use std::fmt::{self, Display, Formatter};

use super::number::Flaw;
use super::preamble::MAX_TITLES;
use crate::error::Error;
use crate::format::Field;
use crate::format::batch::quote;

const NAME_THE_DECIMAL_MARK: &str = "name the decimal mark with --decimal . or --decimal ,";

/// Why a line cannot be read. Byte strings are the line, unless they are named otherwise.
#[derive(Clone, Debug)]
pub enum Problem<'a> {
    NotText,
    NoRows,
    LongPreamble,
    UnclosedQuote,
    LongQuote,
    LongRow,
    /// N, K or a kept column cannot be found, as the names module explains.
    Columns(String),
    RowAboveHeader(&'a [u8]),
    OtherHeader(&'a [u8]),
    Omission(&'a [u8]),
    BadQuotes(&'a [u8]),
    BadTotal(&'a [u8]),
    Width {
        line: &'a [u8],
        cells: usize,
        width: usize,
    },
    ShortHeader {
        line: &'a [u8],
        cells: usize,
    },
    Cell {
        column: usize,
        role: &'static str,
        cell: &'a [u8],
        flaw: Flaw,
        max: u64,
    },
    MissingField(Field),
    NoAnswerFields(&'a [u8]),
    AmbiguousMark {
        cell: &'a [u8],
    },
    MixedMarks {
        cell: &'a [u8],
        earlier_cell: &'a [u8],
        earlier_line: u64,
    },
}

impl Problem<'_> {
    /// The error that ends the reading of `file`.
    pub fn at(&self, file: &str, line: u64) -> Error {
        Error::data(file, format_args!("line {line}: {self}"))
    }
}

impl Display for Problem<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NotText => out.write_str(
                "this is not text in UTF-8 or UTF-16; for raw integers, pass --from bin32 or --from bin64",
            ),
            Self::NoRows => write!(
                out,
                "expected rows of two numbers, N and K, after at most {MAX_TITLES} titles, and found none"
            ),
            Self::LongPreamble => out.write_str("no query in the first 4 MiB; remove what precedes them"),
            Self::UnclosedQuote => out.write_str("a quote is opened and never closed; close or remove it"),
            Self::LongQuote => out.write_str(
                "a quote is still open after 1 MiB, the limit for a row; close or remove it",
            ),
            Self::LongRow => out.write_str(
                "the row is longer than the limit of 1 MiB; if this is not text, name its format with --from",
            ),
            Self::Columns(ref explanation) => out.write_str(explanation),
            Self::RowAboveHeader(line) => {
                write!(out, "{} is a row above the header; move it below, or remove it", quote(line))
            }
            Self::OtherHeader(line) => write!(
                out,
                "{} is a different header, so the columns may have moved; solve each part by itself",
                quote(line)
            ),
            Self::Omission(line) => write!(
                out,
                "{} stands for rows that a truncated print left out; save the whole table, as CSV for example",
                quote(line.trim_ascii())
            ),
            Self::BadQuotes(line) => write!(
                out,
                "{} has text after a closing quote, or no closing quote; write a quote in a cell as \"\"",
                quote(line)
            ),
            Self::BadTotal(line) => {
                write!(out, "{} is labelled as a total, and is no valid query; remove it", quote(line))
            }
            Self::Width { line, cells, width } => write!(
                out,
                "{} has {cells} cell{}, not {width}; correct it, quote any cell that holds the \
                 separator, or make it a comment with `# `",
                quote(line),
                if cells == 1 { "" } else { "s" },
            ),
            Self::ShortHeader { line, cells } => write!(
                out,
                "{} has {cells} cells, not {} as the header has; quote any cell that holds the \
                 separator, or say which cells of the rows are N and K with --columns, such as --columns 2,3",
                quote(line),
                cells - 1
            ),
            Self::Cell { column, role, cell, flaw, max } => {
                write!(out, "column {} ({role}): ", column + 1)?;
                let value = quote(cell);
                match flaw {
                    Flaw::Empty => out.write_str("the cell is empty; fill it in"),
                    Flaw::NotANumber => write!(out, "{value} is not a number; correct it"),
                    Flaw::Negative => write!(out, "{value} is negative; positions start at 0"),
                    Flaw::Fraction => write!(out, "{value} is not a whole number; correct it"),
                    Flaw::TooLarge => write!(out, "{value} is off the board 0..={max}; raise --max"),
                    Flaw::Ambiguous => Self::AmbiguousMark { cell }.fmt(out),
                }
            }
            Self::MissingField(field) => write!(out, "the header has no column `{}`; change --fields", field.name()),
            Self::NoAnswerFields(line) => write!(out, "the header {} has neither steps nor ways; rename those columns", quote(line)),
            Self::AmbiguousMark { cell } => write!(
                out,
                "in {} the mark may be decimal or separate thousands; {NAME_THE_DECIMAL_MARK}",
                quote(cell)
            ),
            Self::MixedMarks { cell, earlier_cell, earlier_line } => write!(
                out,
                "{} here and {} on line {earlier_line} disagree on which mark is decimal; {NAME_THE_DECIMAL_MARK}",
                quote(cell),
                quote(earlier_cell)
            ),
        }
    }
}

/// Something that was read in the likeliest way, but may have been meant otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant's message below explains it")]
pub enum Warning {
    PandasHeader,
    NumbersTakenAsHeader { line: u64 },
    RowNumbers { line: u64 },
    FirstCellUnnamed,
    OuterBars,
    DoubtfulTitle { line: u64, quoted: String },
    EmptyRows { first_line: u64, count: u64 },
    Total { line: u64 },
    FooterCount { promised: u64, found: u64 },
}

impl Warning {
    pub(super) fn doubtful_title(line: u64, text: &[u8]) -> Self {
        Self::DoubtfulTitle { line, quoted: quote(text) }
    }
}

impl Display for Warning {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::PandasHeader => out.write_str(
                "the first row, which counts 0,1 across, is taken as a query; if it is pandas' default \
                 header, pass --header yes",
            ),
            Self::NumbersTakenAsHeader { line } => write!(
                out,
                "line {line} has numbers, but is taken as the header, as no line above it fits; if it \
                 is a query, remove the lines above it and drop --header yes"
            ),
            Self::RowNumbers { line } => write!(
                out,
                "the header on line {line} is one name short, so the first cell of each row is taken \
                 as its number; if it is N or K, pass --columns 1,2"
            ),
            Self::FirstCellUnnamed => out.write_str(
                "the header is one name short, and the first cell of each row is taken as N or K; if \
                 it is a row name, count it in --columns",
            ),
            Self::OuterBars => out.write_str(
                "the table has no ruler, so the empty cell before its first bar is column 1; if N and \
                 K come out wrong, add 1 to each number in --columns",
            ),
            Self::DoubtfulTitle { line, quoted } => write!(
                out,
                "line {line}: {quoted} is passed over as a title; if it is a query, move it below the header"
            ),
            Self::EmptyRows { first_line, count: 1 } => write!(
                out,
                "line {first_line} is an empty row, which has a row number but no answer; match \
                 answers to rows with --fields row,steps,ways"
            ),
            Self::EmptyRows { first_line, count } => write!(
                out,
                "{count} empty rows, the first on line {first_line}, have row numbers but no answers; \
                 match answers to rows with --fields row,steps,ways"
            ),
            Self::Total { line } => write!(
                out,
                "line {line}, the last row, is labelled as a total, but is taken as a query; if it is \
                 none, remove it"
            ),
            Self::FooterCount { promised, found } => write!(
                out,
                "the footer gives the number of rows as {promised}, but it is {found}; check that the \
                 whole table was copied"
            ),
        }
    }
}
