//! What can be wrong with text, and how it is worded.

use std::fmt::{self, Display, Formatter};

use memchr::memmem;

use crate::error::{Diagnostic, Error, Location, Remedy};
use crate::rows::{Field, LONG_ROW, quote};

/// Why a line cannot be read. Byte strings are the line, unless they are named otherwise.
#[derive(Clone, Copy, Debug)]
pub enum Problem<'a> {
    NotText,
    NoRows { max_titles: usize },
    LongPreamble,
    UnclosedQuote,
    LongQuote,
    LongRow,
    Omission(&'a [u8]),
    BadQuotes(&'a [u8]),
    Width { line: &'a [u8], cells: usize, width: usize },
    ShortHeader { line: &'a [u8], cells: usize },
    MissingField(Field),
    NoAnswerFields(&'a [u8]),
}

impl Problem<'_> {
    /// The error that ends the reading of `file`.
    pub fn at(&self, file: &str, line: u64) -> Error {
        Error::in_file(file, Some(Location::Line(line)), self.diagnostic())
    }

    /// The message, with its remedy.
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::new(self).with_remedy(self.remedy())
    }

    fn remedy(&self) -> Option<Remedy> {
        match self {
            Self::NotText => Some(Remedy::NameRawFormat),
            Self::LongRow => Some(Remedy::NameFormatUnlessText),
            Self::ShortHeader { .. } => Some(Remedy::QuoteOrChooseColumns),
            Self::BadQuotes(line) if memmem::find(line, b"\\\"").is_some() => {
                Some(Remedy::NameEscape)
            }
            Self::MissingField(_) => Some(Remedy::ChangeFields),
            _ => None,
        }
    }
}

impl Display for Problem<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NotText => out.write_str("this is not text in UTF-8 or UTF-16"),
            Self::NoRows { max_titles } => write!(
                out,
                "expected rows of two numbers, N and K, after at most {max_titles} titles, and found none"
            ),
            Self::LongPreamble => {
                out.write_str("no query in the first 4 MiB; remove what precedes them")
            }
            Self::UnclosedQuote => {
                out.write_str("a quote is opened and never closed; close or remove it")
            }
            Self::LongQuote => out.write_str(
                "a quote is still open after 1 MiB, the limit for a row; close or remove it",
            ),
            Self::LongRow => out.write_str(LONG_ROW),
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
            Self::Width { line, cells, width } => write!(
                out,
                "{} has {cells} cell{}, not {width}; correct it, quote any cell that holds the \
                 separator, or make it a comment with `# `",
                quote(line),
                if cells == 1 { "" } else { "s" },
            ),
            Self::ShortHeader { line, cells } => write!(
                out,
                "{} has {cells} cells, not {} as the header has",
                quote(line),
                cells - 1
            ),
            Self::MissingField(field) => write!(out, "the header has no column `{}`", field.name()),
            Self::NoAnswerFields(line) => write!(
                out,
                "the header {} has neither steps nor ways; rename those columns",
                quote(line)
            ),
        }
    }
}
