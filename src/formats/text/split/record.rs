//! Finds where a record ends: at the first line break outside quotes.
//!
//! Lines are taken one at a time, so that they can be counted and an unclosed quote stops at a limit.
//! The last quote of a line nearly always shows how the line ends; otherwise the splitter is asked.

use memchr::{memchr2, memrchr, memrchr2};

use super::splitter::{self, is_padding};
use crate::error::Result;
use crate::formats::text::comments::{is_comment, is_prose};
use crate::formats::text::problem::Problem;
use crate::io::Input;
use crate::rows::{BOM, MAX_ROW_BYTES};

/// The end-of-file mark of DOS.
const CTRL_Z: u8 = 0x1a;

/// A delimiter that no line contains, so that only a quote at the start of a line opens a cell.
pub const NO_DELIMITER: u8 = b'\n';

/// The first record of some text.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    /// Its bytes, without a leading BOM or the line end.
    pub text: &'a [u8],
    /// The bytes that it takes up, with those.
    pub size: usize,
    /// The lines that it takes up.
    pub lines: u64,
    pub ending: Ending,
    /// Whether it was cut off inside quotes.
    pub in_quotes: bool,
}

/// What ended a [`Record`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    LineBreak,
    EndOfText,
    /// It grew past [`MAX_ROW_BYTES`].
    SizeLimit,
}

impl<'a> Record<'a> {
    /// The record at the start of `input`.
    pub fn first(input: &'a [u8], delimiter: u8) -> Self {
        let limited = &input[..input.len().min(MAX_ROW_BYTES + 1)];
        let text = skip_file_marks(limited);
        let skipped = limited.len() - text.len();
        // Prose may hold a lone quote, while `#1042` may be the id of a row with quoted cells.
        let ignores_quotes = is_prose(text) || is_comment(text) && delimiter == b' ';
        let (mut start, mut lines, mut in_quotes) = (0, 1, false);
        while start < text.len() {
            let line_break = memchr2(b'\n', b'\r', &text[start..]);
            let end = line_break.map_or(text.len(), |length| start + length);
            in_quotes = !ignores_quotes && ends_in_quotes(&text[start..end], delimiter, in_quotes);
            start = end + if input[skipped + end..].starts_with(b"\r\n") { 2 } else { 1 };
            if line_break.is_some() && !in_quotes {
                let (text, size) = (&text[..end], skipped + start);
                return Self { text, size, lines, ending: Ending::LineBreak, in_quotes };
            }
            lines += u64::from(line_break.is_some());
        }
        let size = limited.len();
        if size > MAX_ROW_BYTES {
            return Self { text, size, lines, ending: Ending::SizeLimit, in_quotes };
        }
        let text = text.strip_suffix(&[CTRL_Z]).unwrap_or(text);
        Self { text, size, lines, ending: Ending::EndOfText, in_quotes }
    }

    /// Why nothing can be read past this record, given that no more text is to come.
    pub fn fault(&self) -> Option<Problem<'static>> {
        match self.ending {
            Ending::SizeLimit if self.in_quotes => Some(Problem::LongQuote),
            Ending::SizeLimit => Some(Problem::LongRow),
            _ if self.in_quotes => Some(Problem::UnclosedQuote),
            _ => None,
        }
    }
}

/// The text of `input` from `offset` on, once it holds a whole record or the input has ended. No byte
/// after that record is waited for. `first_record` finds the record in the text so far.
pub fn peek_record(
    input: &mut Input,
    offset: usize,
    first_record: impl Fn(&[u8]) -> Record<'_>,
) -> Result<&[u8]> {
    let mut wanted = offset + 1;
    loop {
        let text = input.peek(wanted)?;
        if text.len() < wanted || first_record(&text[offset..]).ending != Ending::EndOfText {
            return Ok(&input.peek(wanted)?[offset..]);
        }
        wanted = text.len() + 1;
    }
}

/// The length of the records in `text` that end in a line break. Only one thread at a time can cut
/// chunks, so this looks at as few lines as it can.
pub fn whole_records_length(text: &[u8], delimiter: u8) -> usize {
    let line_start = |at: usize| memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |end| end + 1);
    // Go back to a line that surely starts outside quotes, and take whole records from there.
    let mut length = line_start(text.len());
    while let Some(quote) = last_unpaired_quote(&text[..length])
        && may_start_cell(&text[..quote], delimiter)
    {
        length = line_start(quote);
    }
    loop {
        let record = Record::first(&text[length..], delimiter);
        if record.ending != Ending::LineBreak {
            return length;
        }
        length += record.size;
    }
}

/// As [`splitter::ends_in_quotes`], but mostly without splitting the line.
fn ends_in_quotes(line: &[u8], delimiter: u8, starts_in_quotes: bool) -> bool {
    let Some(quote) = last_unpaired_quote(line) else { return starts_in_quotes };
    // A quote that does not start a cell either closes one or is a plain character.
    may_start_cell(&line[..quote], delimiter)
        && splitter::ends_in_quotes(line, delimiter, starts_in_quotes)
}

/// The start of the last run of an odd number of quotes. An even run leaves a cell as open or as
/// closed as it was.
fn last_unpaired_quote(mut text: &[u8]) -> Option<usize> {
    loop {
        let end = memrchr(b'"', text)? + 1;
        let count = text[..end].iter().rev().take_while(|&&byte| byte == b'"').count();
        if count % 2 == 1 {
            return Some(end - count);
        }
        text = &text[..end - count];
    }
}

/// Whether a cell could start after `before`, going by its last character alone.
fn may_start_cell(before: &[u8], delimiter: u8) -> bool {
    let Some(&last) = before.last() else { return true };
    [delimiter, b'\n', b'\r', CTRL_Z].contains(&last)
        || is_padding(last, delimiter)
        || before.ends_with(BOM)
}

/// Where files were joined, a line may start with the end mark of one and the BOM of the next.
fn skip_file_marks(mut text: &[u8]) -> &[u8] {
    while let Some(rest) = text.strip_prefix(BOM).or_else(|| text.strip_prefix(&[CTRL_Z])) {
        text = rest;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every text of up to seven of these `bytes`.
    fn all_texts(bytes: &[u8]) -> Vec<Vec<u8>> {
        let mut texts = vec![vec![]];
        let mut next = 0;
        while texts[next].len() < 7 {
            for &byte in bytes {
                texts.push([&texts[next][..], &[byte]].concat());
            }
            next += 1;
        }
        texts
    }

    #[test]
    fn the_last_quote_agrees_with_the_splitter() {
        for line in all_texts(b"\"a, ").iter().filter(|line| line.contains(&b'"')) {
            for (delimiter, in_quotes) in [(b',', false), (b',', true), (b' ', false), (b' ', true)]
            {
                let expected = splitter::ends_in_quotes(line, delimiter, in_quotes);
                assert_eq!(ends_in_quotes(line, delimiter, in_quotes), expected, "{line:?}");
            }
        }
    }

    #[test]
    fn looking_back_finds_the_same_records_as_reading_on() {
        for text in all_texts(b"\"a,\n\r") {
            let mut expected = 0;
            while let Record { ending: Ending::LineBreak, size, .. } =
                Record::first(&text[expected..], b',')
            {
                expected += size;
            }
            assert_eq!(whole_records_length(&text, b','), expected, "{text:?}");
        }
    }
}
