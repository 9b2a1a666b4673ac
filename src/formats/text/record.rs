//! Finds where a record ends: at the first line break outside quotes.
//!
//! The `csv` crate cannot do this for us. It reports no bad quoting, miscounts lines, and lets an
//! unclosed quote swallow any amount of input.

use memchr::{memchr, memchr2, memchr3};

use super::messages::Problem;

/// The limit on a row, in bytes.
pub const MAX_ROW_BYTES: usize = 1 << 20;

/// The UTF-8 byte order mark.
pub const BOM: &[u8] = b"\xef\xbb\xbf";

/// The end-of-file mark of DOS.
const CTRL_Z: u8 = 0x1a;

/// The first record of some text.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    /// Its bytes, without leading marks or the line end.
    pub text: &'a [u8],
    /// The bytes that it takes up, with them.
    pub size: usize,
    /// The lines that it takes up.
    pub lines: u64,
    /// What ended it.
    pub ending: Ending,
}

/// What ended a [`Record`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// A line break.
    Line,
    /// The end of the text.
    Text {
        /// Whether that came inside quotes.
        in_quotes: bool,
    },
    /// [`MAX_ROW_BYTES`].
    Limit {
        /// Whether that came inside quotes.
        in_quotes: bool,
    },
}

impl Ending {
    /// Why a record that ends so, with no input to come, cannot be read past.
    pub fn fault(self) -> Option<Problem<'static>> {
        match self {
            Self::Line | Self::Text { in_quotes: false } => None,
            Self::Text { in_quotes: true } => Some(Problem::UnclosedQuote),
            Self::Limit { in_quotes: true } => Some(Problem::LongQuote),
            Self::Limit { in_quotes: false } => Some(Problem::LongRow),
        }
    }
}

impl<'a> Record<'a> {
    /// The record at the start of `input`.
    pub fn first(input: &'a [u8], delimiter: u8) -> Self {
        let window = &input[..input.len().min(MAX_ROW_BYTES + 1)];
        let text = without_marks(window);
        let start = window.len() - text.len();
        // Prose may hold a lone quote, while `#1042` may be the id of a row with quoted cells.
        let is_prose = is_prose(text) || is_comment(text) && delimiter == b' ';
        let (mut at, mut lines, mut in_quotes) = (0, 1, false);
        while let Some(found) = memchr3(b'"', b'\n', b'\r', &text[at..]) {
            at += found;
            if text[at] != b'"' {
                let size =
                    start + at + if input[start + at..].starts_with(b"\r\n") { 2 } else { 1 };
                return Self { text: &text[..at], size, lines, ending: Ending::Line };
            }
            if is_prose || !opens_cell(&text[..at], delimiter) {
                at += 1;
                continue;
            }
            let Some(length) = quoted_length(&text[at..]) else {
                in_quotes = true;
                break;
            };
            lines += line_breaks(&text[at..at + length]);
            at += length;
        }
        if window.len() > MAX_ROW_BYTES {
            return Self { text, size: window.len(), lines, ending: Ending::Limit { in_quotes } };
        }
        let text = text.strip_suffix(&[CTRL_Z]).unwrap_or(text);
        Self { text, size: window.len(), lines, ending: Ending::Text { in_quotes } }
    }
}

/// Where files were joined, a line may start with the end mark of one and the BOM of the next.
fn without_marks(mut text: &[u8]) -> &[u8] {
    while let Some(rest) = text.strip_prefix(BOM).or_else(|| text.strip_prefix(&[CTRL_Z])) {
        text = rest;
    }
    text
}

/// Whether the line starts with `#`.
pub fn is_comment(text: &[u8]) -> bool {
    text.iter().find(|&&byte| byte != b' ') == Some(&b'#')
}

/// Whether the line starts with `# `, as no id does.
pub fn is_prose(text: &[u8]) -> bool {
    // `text` may run on past the line, and must not be scanned beyond it.
    let indent = text.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    text[indent..].starts_with(b"# ")
}

/// The line without the `#` that makes it a comment, if it is one.
pub fn uncomment(text: &[u8]) -> &[u8] {
    if is_comment(text) { &text.trim_ascii_start()[1..] } else { text }
}

/// Whether `byte` is white space that may stand round a cell.
#[inline(always)]
pub fn is_padding(byte: u8, delimiter: u8) -> bool {
    byte == b' ' || byte == b'\t' && delimiter != b'\t'
}

/// Whether a quote after `before` starts a quoted cell; elsewhere it is just a character.
fn opens_cell(before: &[u8], delimiter: u8) -> bool {
    if delimiter == b' ' {
        return before.last().is_none_or(|&byte| is_padding(byte, delimiter));
    }
    before.iter().rfind(|&&byte| !is_padding(byte, delimiter)).is_none_or(|&byte| byte == delimiter)
}

/// The length of the quoted text that `text` starts with, if it is closed.
pub fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut end = 0;
    // A doubled quote reads like one quoted text straight after another.
    while text.get(end) == Some(&b'"') {
        end += 2 + memchr(b'"', &text[end + 1..])?;
    }
    Some(end)
}

fn line_breaks(text: &[u8]) -> u64 {
    if memchr2(b'\n', b'\r', text).is_none() {
        return 0;
    }
    let is_break = |pair: &&[u8]| pair[1] == b'\r' || pair[1] == b'\n' && pair[0] != b'\r';
    text.windows(2).filter(is_break).count() as u64
}
