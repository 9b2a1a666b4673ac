//! The ways in which a line may divide into cells.

use super::cells::Cells;
use super::frame::Frame;
use super::splitter::Punctuation;

/// The delimiters that are detected, preferred in this order. A space stands for runs of them.
pub const DELIMITERS: [u8; 5] = *b"\t;|, ";

/// One way to divide lines into cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Syntax {
    pub delimiter: u8,
    pub frame: Frame,
}

impl Syntax {
    /// Cells between `delimiter`, with no frame.
    pub fn plain(delimiter: u8) -> Self {
        Self { delimiter, frame: Frame::None }
    }

    /// The syntaxes that `line` might have, most likely first. There is always at least one.
    pub fn candidates(line: &[u8], chosen_delimiter: Option<u8>) -> Vec<Self> {
        let plain = likely_delimiters(line, chosen_delimiter).into_iter().map(Self::plain);
        let frame = Frame::of(line);
        let delimiters = match frame {
            Frame::None => return plain.collect(),
            Frame::Bars | Frame::Box => vec![chosen_delimiter.unwrap_or(b'|')],
            _ => likely_delimiters(&frame.strip(frame.first_row(line).0), chosen_delimiter),
        };
        let framed = delimiters.into_iter().map(|delimiter| Self { delimiter, frame });
        match frame {
            // Plain rows may have these too: bars beside empty outer cells, and such commas in notes.
            Frame::Bars | Frame::FullWidthCommas => plain.chain(framed).collect(),
            _ => framed.chain(plain).collect(),
        }
    }

    /// The cells of the first row of `line`.
    pub fn split(self, line: &[u8], escape: Option<u8>) -> Cells {
        let row = self.frame.strip(self.frame.first_row(line).0);
        Cells::of(&row, Punctuation { delimiter: self.delimiter, escape })
    }

    /// Whether this is how programs print a table for people, and so may leave rows out.
    pub fn is_printed(self) -> bool {
        self.delimiter == b' ' || matches!(self.frame, Frame::Bars | Frame::Box | Frame::Brackets)
    }
}

/// The `chosen` delimiter, or else those that occur in `text`, most preferred first. There is always
/// at least one.
pub fn likely_delimiters(text: &[u8], chosen: Option<u8>) -> Vec<u8> {
    if chosen.is_none() && starts_with_matrix_index(text) {
        return vec![b' '];
    }
    let found: Vec<u8> = DELIMITERS.into_iter().filter(|byte| text.contains(byte)).collect();
    if chosen.is_some() || found.is_empty() { vec![chosen.unwrap_or(b',')] } else { found }
}

/// Whether `byte` may be a delimiter. It may not if numbers, quotes, comments or line ends use it.
pub fn can_delimit(byte: u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"\"\n\r#+-._".contains(&byte)
}

/// Whether `text` starts with `[,1] ` or `[1,] `, as R prints a matrix.
fn starts_with_matrix_index(text: &[u8]) -> bool {
    let Some(index) = text.trim_ascii_start().strip_prefix(b"[") else { return false };
    let digits = index.iter().take_while(|byte| byte.is_ascii_digit()).count();
    index.starts_with(b",1] ") || digits > 0 && index[digits..].starts_with(b",] ")
}
