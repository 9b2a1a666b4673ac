//! Finds where a record ends: at the first line break outside quotes.
//!
//! Lines are taken one at a time, so that they can be counted and an unclosed quote stops at a limit.
//! The last quote of a line nearly always shows how the line ends; otherwise the splitter is asked.

use memchr::{memchr2, memrchr, memrchr2};

use super::splitter::{self, Punctuation, Quoting, is_padding};
use crate::error::{Diagnostic, Remedy, Result};
use crate::formats::text::comments::{is_comment, is_prose};
use crate::io::Input;
use crate::rows::{BOM, LONG_ROW, MAX_ROW_BYTES};

/// The end-of-file mark of DOS.
const CTRL_Z: u8 = 0x1a;

/// The first record of some text.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    /// Any BOM or Ctrl-Z that it starts with, as a line does where files were joined.
    pub file_marks: &'a [u8],
    /// Its bytes, without those or the line end.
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
    /// The record at the start of `input`, given that no more text is to come.
    pub fn first(input: &'a [u8], punctuation: Punctuation) -> Self {
        Self::scan(input, Some(punctuation)).unless_quote_is_stray(input, punctuation)
    }

    /// The record at the start of `input`, unless more text could change it.
    pub fn first_whole(input: &'a [u8], punctuation: Punctuation) -> Option<Self> {
        let record = Self::scan(input, Some(punctuation));
        (record.ending != Ending::EndOfText)
            .then(|| record.unless_quote_is_stray(input, punctuation))
    }

    /// A comment may hold a lone quote. So a record that starts like one goes on past its first line
    /// only if its quotes are then all in order.
    fn unless_quote_is_stray(self, input: &'a [u8], punctuation: Punctuation) -> Self {
        let is_stray = (self.in_quotes || self.lines > 1)
            && (is_prose(self.text) || is_comment(self.text) && punctuation.delimiter == b' ')
            && (self.in_quotes || splitter::split(self.text, punctuation, |_| {}) != Quoting::Good);
        if is_stray { Self::scan(input, None) } else { self }
    }

    /// Without `punctuation`, quotes are ignored.
    fn scan(input: &'a [u8], punctuation: Option<Punctuation>) -> Self {
        let limited = &input[..input.len().min(MAX_ROW_BYTES + 1)];
        let text = skip_file_marks(limited);
        let skipped = limited.len() - text.len();
        let file_marks = &limited[..skipped];
        let (mut start, mut lines, mut in_quotes) = (0, 1, false);
        while start < text.len() {
            let line_break = memchr2(b'\n', b'\r', &text[start..]);
            let end = line_break.map_or(text.len(), |length| start + length);
            in_quotes =
                punctuation.is_some_and(|it| ends_in_quotes(&text[start..end], it, in_quotes));
            start = end + if input[skipped + end..].starts_with(b"\r\n") { 2 } else { 1 };
            if line_break.is_some() && !in_quotes {
                let (text, size) = (&text[..end], skipped + start);
                return Self {
                    file_marks,
                    text,
                    size,
                    lines,
                    ending: Ending::LineBreak,
                    in_quotes,
                };
            }
            lines += u64::from(line_break.is_some());
        }
        let size = limited.len();
        if size > MAX_ROW_BYTES {
            return Self { file_marks, text, size, lines, ending: Ending::SizeLimit, in_quotes };
        }
        let text = text.strip_suffix(&[CTRL_Z]).unwrap_or(text);
        Self { file_marks, text, size, lines, ending: Ending::EndOfText, in_quotes }
    }

    /// Why nothing can be read past this record, given that no more text is to come.
    pub fn fault(&self) -> Option<Diagnostic> {
        match self.ending {
            Ending::SizeLimit if self.in_quotes => Some(Diagnostic::new(
                "a quote is still open after 1 MiB, the limit for a row; close or remove it",
            )),
            Ending::SizeLimit => {
                Some(Diagnostic::new(LONG_ROW).with_remedy(Remedy::NameFormatUnlessText))
            }
            _ if self.in_quotes => {
                Some(Diagnostic::new("a quote is opened and never closed; close or remove it"))
            }
            _ => None,
        }
    }
}

/// The text of `input` from `offset` on, once it holds a whole record or the input has ended. No byte
/// after that record is waited for. `has_record` says whether the text so far will do.
pub fn peek_record(
    input: &mut Input,
    offset: usize,
    has_record: impl Fn(&[u8]) -> bool,
) -> Result<&[u8]> {
    let mut wanted = offset + 1;
    loop {
        let text = input.peek(wanted)?;
        if text.len() < wanted || has_record(&text[offset..]) {
            return Ok(&input.peek(wanted)?[offset..]);
        }
        wanted = text.len() + 1;
    }
}

/// The length of the records in `text` that end in a line break. Only one thread at a time can cut
/// chunks, so this looks at as few lines as it can.
pub fn whole_records_length(text: &[u8], punctuation: Punctuation) -> usize {
    let line_start = |at: usize| memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |end| end + 1);
    // Go back to a line that surely starts outside quotes, and take whole records from there.
    let mut length = line_start(text.len());
    while let Some(quote) = last_unpaired_quote(&text[..length], punctuation.escape)
        && may_be_open_after(&text[..quote], punctuation)
    {
        length = line_start(quote);
    }
    while let Some(record) = Record::first_whole(&text[length..], punctuation)
        && record.ending == Ending::LineBreak
    {
        length += record.size;
    }
    length
}

/// As [`splitter::ends_in_quotes`], but mostly without splitting the line.
fn ends_in_quotes(line: &[u8], punctuation: Punctuation, starts_in_quotes: bool) -> bool {
    let Some(quote) = last_unpaired_quote(line, punctuation.escape) else {
        return starts_in_quotes;
    };
    may_be_open_after(&line[..quote], punctuation)
        && splitter::ends_in_quotes(line, punctuation, starts_in_quotes)
}

/// The start of the last run of quotes that is odd, or may be so as it follows an `escape`. An even
/// run leaves a cell as open or as closed as it was.
fn last_unpaired_quote(mut text: &[u8], escape: Option<u8>) -> Option<usize> {
    loop {
        let end = memrchr(b'"', text)? + 1;
        let count = text[..end].iter().rev().take_while(|&&byte| byte == b'"').count();
        text = &text[..end - count];
        if count % 2 == 1 || escape.is_some_and(|escape| text.ends_with(&[escape])) {
            return Some(text.len());
        }
    }
}

/// Whether a quote that follows `before` might start a cell or be escaped. Any other either closes a
/// cell or is a plain character.
fn may_be_open_after(before: &[u8], Punctuation { delimiter, escape }: Punctuation) -> bool {
    let Some(&last) = before.last() else { return true };
    [delimiter, b'\n', b'\r', CTRL_Z].contains(&last)
        || is_padding(last, delimiter)
        || escape == Some(last)
        || before.ends_with(BOM)
}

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

    const ESCAPED: Punctuation = Punctuation { delimiter: b',', escape: Some(b'a') };

    #[test]
    fn the_last_quote_agrees_with_the_splitter() {
        for line in all_texts(b"\"a, ").iter().filter(|line| line.contains(&b'"')) {
            for punctuation in [Punctuation::plain(b','), Punctuation::plain(b' '), ESCAPED] {
                for in_quotes in [false, true] {
                    let expected = splitter::ends_in_quotes(line, punctuation, in_quotes);
                    assert_eq!(ends_in_quotes(line, punctuation, in_quotes), expected, "{line:?}");
                }
            }
        }
    }

    #[test]
    fn looking_back_finds_the_same_records_as_reading_on() {
        for text in all_texts(b"\"a,\n\r") {
            for punctuation in [Punctuation::plain(b','), ESCAPED] {
                let mut expected = 0;
                while let Some(record) = Record::first_whole(&text[expected..], punctuation) {
                    expected += record.size;
                }
                assert_eq!(whole_records_length(&text, punctuation), expected, "{text:?}");
            }
        }
    }
}
