//! Splits text into cells with the parser of the `csv` crate, and adds what that lacks: padding round
//! quoted cells, runs of spaces as the delimiter, and a report of bad quoting.

use std::cell::RefCell;

use csv_core::{ReaderBuilder, Terminator};
use rustc_hash::FxHashMap;

thread_local! {
    /// A splitter for each delimiter. Building one costs as much as splitting hundreds of rows, and
    /// detection tries several delimiters on every line.
    static SPLITTERS: RefCell<FxHashMap<u8, Splitter>> = RefCell::default();
}

/// The worst that was found of the quotes in some text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Good,
    /// A cell goes on after its closing quote.
    TextAfterQuote,
    /// The text ends inside quotes.
    Unclosed,
}

/// Calls `visit` with each cell of `text`, without its quotes. A space as the delimiter stands for
/// runs of spaces and tabs. Line breaks are characters like any other.
pub fn split(text: &[u8], delimiter: u8, visit: impl FnMut(&[u8])) -> Quoting {
    Splitter::with(delimiter, |splitter| splitter.split(text, visit))
}

/// Whether the end of `line` is inside a quoted cell, given whether its start is.
pub fn ends_in_quotes(line: &[u8], delimiter: u8, starts_in_quotes: bool) -> bool {
    Splitter::with(delimiter, |splitter| {
        if starts_in_quotes {
            splitter.feed_byte(b'"');
        }
        splitter.split(line, |_| {}) == Quoting::Unclosed
    })
}

/// Whether `byte` is white space that may stand round a cell.
pub fn is_padding(byte: u8, delimiter: u8) -> bool {
    byte == b' ' || byte == b'\t' && delimiter != b'\t'
}

struct Splitter {
    csv: csv_core::Reader,
    delimiter: u8,
    /// Where `csv` writes the current cell.
    buffer: Vec<u8>,
}

impl Splitter {
    fn new(delimiter: u8) -> Self {
        // The text is one record, so the terminator is free to serve as a second delimiter.
        let terminator = Terminator::Any(if delimiter == b' ' { b'\t' } else { delimiter });
        let csv = ReaderBuilder::new().delimiter(delimiter).terminator(terminator).build();
        Self { csv, delimiter, buffer: vec![] }
    }

    /// Runs `work` with this thread's splitter for `delimiter`, at the start of a cell.
    fn with<T>(delimiter: u8, work: impl FnOnce(&mut Self) -> T) -> T {
        SPLITTERS.with_borrow_mut(|splitters| {
            let splitter = splitters.entry(delimiter).or_insert_with(|| Self::new(delimiter));
            splitter.csv.reset();
            // Before its first cell, `csv` would drop a BOM and any terminators.
            splitter.feed_byte(b'x');
            splitter.feed_byte(delimiter);
            work(splitter)
        })
    }

    fn split(&mut self, text: &[u8], mut visit: impl FnMut(&[u8])) -> Quoting {
        if self.buffer.len() < text.len() {
            self.buffer.resize(text.len(), 0);
        }
        let (mut rest, mut quoting) = (text, Quoting::Good);
        loop {
            let padding = self.count_padding(rest.iter());
            let is_quoted = rest.get(padding) == Some(&b'"');
            if is_quoted || self.delimiter == b' ' {
                rest = &rest[padding..];
            }
            if rest.is_empty() {
                if !text.is_empty() && self.delimiter != b' ' {
                    visit(b"");
                }
                return quoting;
            }
            // With room for one end, this reads one cell, and is quicker than `read_field`.
            let (_, read, written, ends) = self.csv.read_record(rest, &mut self.buffer, &mut [0]);
            let is_last = ends == 0;
            if is_last && !self.feed_byte(self.delimiter) {
                visit(rest);
                return Quoting::Unclosed;
            }
            let raw = &rest[..if is_last { read } else { read - 1 }];
            let mut cell = &self.buffer[..written];
            if is_quoted {
                // `csv` adds whatever follows the closing quote to the cell.
                let padding = self.count_padding(raw.iter().rev());
                cell = &cell[..written - padding];
                if !is_quoted_form(&raw[..raw.len() - padding], cell) {
                    quoting = Quoting::TextAfterQuote;
                }
            }
            visit(cell);
            if is_last {
                return quoting;
            }
            rest = &rest[read..];
        }
    }

    /// Returns whether `byte` has ended a cell.
    fn feed_byte(&mut self, byte: u8) -> bool {
        let (.., ends) = self.csv.read_record(&[byte], &mut [0], &mut [0]);
        ends > 0
    }

    fn count_padding<'a>(&self, bytes: impl Iterator<Item = &'a u8>) -> usize {
        bytes.take_while(|&&byte| is_padding(byte, self.delimiter)).count()
    }
}

/// Whether `raw` is exactly `cell` in quotes, with each of its own quotes doubled.
fn is_quoted_form(raw: &[u8], cell: &[u8]) -> bool {
    let inner_quotes = cell.iter().filter(|&&byte| byte == b'"').count();
    raw.ends_with(b"\"") && raw.len() == cell.len() + inner_quotes + 2
}

#[cfg(test)]
mod tests {
    use super::Quoting::*;
    use super::*;

    #[test]
    fn cells_and_the_state_of_their_quotes() {
        for (text, delimiter, expected, quoting) in [
            ("", b',', &[][..], Good),
            (",a,", b',', &["", "a", ""], Good),
            ("\u{feff}a\nb; c ", b';', &["\u{feff}a\nb", " c "], Good),
            (" \"a,\"\"b \"\t,a\"b", b',', &["a,\"b ", "a\"b"], Good),
            ("\t \"a\tb\" \t", b'\t', &["", "a\tb", ""], Good),
            (" a \t\"b\tc d\"\te  ", b' ', &["a", "b\tc d", "e"], Good),
            ("\"a\"b,c", b',', &["ab", "c"], TextAfterQuote),
            ("\"a\"b\"", b',', &["ab\""], TextAfterQuote),
            ("a,\"b\"\",c", b',', &["a", "\"b\"\",c"], Unclosed),
        ] {
            let mut cells = vec![];
            let found = split(text.as_bytes(), delimiter, |cell| {
                cells.push(String::from_utf8_lossy(cell).into_owned());
            });
            assert_eq!(cells, expected, "{text}");
            assert_eq!(found, quoting, "{text}");
        }
    }
}
