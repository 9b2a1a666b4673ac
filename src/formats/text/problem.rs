//! Words why a line of text cannot be read, or may have been misread.

use memchr::memmem;

use crate::error::{Diagnostic, Remedy};
use crate::rows::quote;

pub fn not_text() -> Diagnostic {
    Diagnostic::new("this is not text in UTF-8 or UTF-16").with_remedy(Remedy::NameRawFormat)
}

pub fn outer_bars() -> Diagnostic {
    Diagnostic::new("the table has no ruler, so the empty cell before its first bar is column 1")
        .with_remedy(Remedy::CountOuterBar)
}

pub fn numbers_as_header(line: u64) -> Diagnostic {
    let problem =
        format!("line {line} has numbers, but is taken as the header, as no line above it fits");
    Diagnostic::new(problem).with_remedy(Remedy::DetectHeader)
}

pub fn omission(line: &[u8]) -> Diagnostic {
    Diagnostic::new(format_args!(
        "{} stands for rows that a truncated print left out; save the whole table, as CSV for example",
        quote(line.trim_ascii())
    ))
}

pub fn bad_quotes(line: &[u8]) -> Diagnostic {
    let problem = format!(
        "{} has text after a closing quote, or no closing quote; write a quote in a cell as \"\"",
        quote(line)
    );
    Diagnostic::new(problem).with_remedy(memmem::find(line, b"\\\"").map(|_| Remedy::NameEscape))
}

pub fn wrong_width(line: &[u8], cells: usize, width: usize) -> Diagnostic {
    Diagnostic::new(format_args!(
        "{} has {cells} cell{}, not {width}; correct it, quote any cell that holds the separator, \
         or make it a comment with `# `",
        quote(line),
        if cells == 1 { "" } else { "s" },
    ))
}

pub fn short_header(line: &[u8], cells: usize) -> Diagnostic {
    let problem = format!("{} has {cells} cells, not {} as the header has", quote(line), cells - 1);
    Diagnostic::new(problem).with_remedy(Remedy::QuoteOrChooseColumns)
}
