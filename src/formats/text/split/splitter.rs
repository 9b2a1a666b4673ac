//! Splits text into cells with the parser of the `csv` crate, and adds what that lacks: padding round
//! quoted cells, runs of spaces as the delimiter, and a report of bad quoting.

use std::cell::RefCell;

use csv_core::{ReaderBuilder, Terminator};
use rustc_hash::FxHashMap;

thread_local! {
    /// A splitter for each punctuation. Building one costs as much as splitting hundreds of rows, and
    /// detection tries several delimiters on every line.
    static SPLITTERS: RefCell<FxHashMap<Punctuation, Splitter>> = RefCell::default();
}

/// The characters that divide text into cells, besides quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Punctuation {
    pub delimiter: u8,
    /// In a quoted cell, it escapes a quote or itself.
    pub escape: Option<u8>,
}

impl Punctuation {
    /// With a delimiter that no line contains, so that only a quote at the start of a line opens a cell.
    pub const NONE: Self = Self::plain(b'\n');

    pub const fn plain(delimiter: u8) -> Self {
        Self { delimiter, escape: None }
    }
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
pub fn split(text: &[u8], punctuation: Punctuation, visit: impl FnMut(&[u8])) -> Quoting {
    // Most lines have no quote, and then every delimiter ends a cell.
    if punctuation.delimiter != b' ' && !text.is_empty() && !text.contains(&b'"') {
        text.split(|&byte| byte == punctuation.delimiter).for_each(visit);
        return Quoting::Good;
    }
    Splitter::with(punctuation, |splitter| splitter.split(text, visit))
}

/// Whether the end of `line` is inside a quoted cell, given whether its start is.
pub fn ends_in_quotes(line: &[u8], punctuation: Punctuation, starts_in_quotes: bool) -> bool {
    Splitter::with(punctuation, |splitter| {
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
    escape: Option<u8>,
    /// Where `csv` writes the current cell.
    buffer: Vec<u8>,
}

impl Splitter {
    fn new(Punctuation { delimiter, escape }: Punctuation) -> Self {
        // The text is one record, so the terminator is free to serve as a second delimiter.
        let terminator = Terminator::Any(if delimiter == b' ' { b'\t' } else { delimiter });
        let csv =
            ReaderBuilder::new().delimiter(delimiter).terminator(terminator).escape(escape).build();
        Self { csv, delimiter, escape, buffer: vec![] }
    }

    /// Runs `work` with this thread's splitter for `punctuation`, at the start of a cell.
    fn with<T>(punctuation: Punctuation, work: impl FnOnce(&mut Self) -> T) -> T {
        SPLITTERS.with_borrow_mut(|splitters| {
            let splitter = splitters.entry(punctuation).or_insert_with(|| Self::new(punctuation));
            splitter.csv.reset();
            // Before its first cell, `csv` would drop a BOM and any terminators.
            splitter.feed_byte(b'x');
            splitter.feed_byte(punctuation.delimiter);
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
            let mut length = written;
            if is_quoted {
                // `csv` adds whatever follows the closing quote to the cell.
                let padding = self.count_padding(raw.iter().rev());
                let raw = &raw[..raw.len() - padding];
                length -= padding;
                let is_good = match self.escape {
                    Some(escape) => unescape(raw, escape, &mut self.buffer, &mut length),
                    None => is_quoted_form(raw, &self.buffer[..length]),
                };
                if !is_good {
                    quoting = Quoting::TextAfterQuote;
                }
            }
            visit(&self.buffer[..length]);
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

/// Writes the text of a quoted cell to the start of `cell`, and sets its `length`. Returns whether
/// `raw` ends at its closing quote. `csv` would drop every escape, also that in `"C:\temp"`.
fn unescape(raw: &[u8], escape: u8, cell: &mut [u8], length: &mut usize) -> bool {
    let mut rest = &raw[1..];
    *length = 0;
    loop {
        (cell[*length], rest) = match *rest {
            [b'"', b'"', ref after @ ..] => (b'"', after),
            [b'"', ..] | [] => return rest.len() == 1,
            [first, next, ref after @ ..] if first == escape && [b'"', escape].contains(&next) => {
                (next, after)
            }
            [byte, ref after @ ..] => (byte, after),
        };
        *length += 1;
    }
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
            let found = split(text.as_bytes(), Punctuation::plain(delimiter), |cell| {
                cells.push(String::from_utf8_lossy(cell).into_owned());
            });
            assert_eq!(cells, expected, "{text}");
            assert_eq!(found, quoting, "{text}");
        }
    }
}
