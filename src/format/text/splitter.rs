//! Splits one record into cells, with the `csv` crate.

use std::collections::VecDeque;

use csv::ByteRecord;
use memchr::memchr_iter;

use super::record::{is_padding, opens_cell, quoted_length};

const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// A `csv` reader that is fed one record at a time.
pub struct Splitter {
    reader: csv::Reader<VecDeque<u8>>,
    delimiter: u8,
    /// The cells of the last record, unquoted.
    pub cells: ByteRecord,
}

impl Splitter {
    /// A space as the delimiter stands for runs of spaces and tabs.
    pub fn new(delimiter: u8) -> Self {
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .terminator(csv::Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .from_reader(VecDeque::new());
        let mut splitter = Self { reader, delimiter, cells: ByteRecord::new() };
        // The reader treats a BOM in its first record specially, and no record may differ so.
        splitter.split(b"first");
        splitter
    }

    /// Splits `text` into [`Self::cells`]. Returns whether its quoting is sound.
    pub fn split(&mut self, text: &[u8]) -> bool {
        let sound = self.feed(text);
        // With its input used up, the reader would take the stream to have ended for good.
        if self.reader.get_ref().is_empty() {
            self.cells.clear();
            return sound;
        }
        self.reader.get_mut().push_back(b'\n');
        self.reader.read_byte_record(&mut self.cells).expect("reading from memory cannot fail");
        sound
    }

    /// Hands `text` to the reader as exactly one record, without the padding round quoted cells
    /// that would make their quotes ordinary characters.
    fn feed(&mut self, text: &[u8]) -> bool {
        let (mut sound, mut fed) = (true, 0);
        for quote in memchr_iter(b'"', text) {
            if quote < fed || !opens_cell(&text[..quote], self.delimiter) {
                continue;
            }
            self.feed_bare(&text[fed..quote], fed > 0, true);
            let length = quoted_length(&text[quote..]);
            fed = length.map_or(text.len(), |length| quote + length);
            self.reader.get_mut().extend(&text[quote..fed]);
            self.reader.get_mut().extend(length.is_none().then_some(b'"'));
            // After a closing quote, the cell must end, just as one must before an opening quote.
            let next = text[fed..].iter().position(|&byte| !is_padding(byte, self.delimiter));
            let ends =
                |next| text[fed + next] == self.delimiter || self.delimiter == b' ' && next > 0;
            if !(length.is_some() && next.is_none_or(ends)) {
                sound = false;
                // Keeps the reader from taking a later quote for a part of this cell's quoting.
                self.reader.get_mut().push_back(b'?');
            }
        }
        self.feed_bare(&text[fed..], fed > 0, false);
        sound
    }

    fn feed_bare(&mut self, text: &[u8], after_quote: bool, before_quote: bool) {
        let (input, delimiter) = (self.reader.get_mut(), self.delimiter);
        let is_padding = |byte: &u8| is_padding(*byte, delimiter);
        // Only a line that is tried with the wrong delimiter has a break outside its quotes.
        let tame = |&byte: &u8| if byte == b'\n' { b'\r' } else { byte };
        if delimiter != b' ' {
            let trailing =
                text.iter().rev().take_while(|byte| before_quote && is_padding(byte)).count();
            let text = text[..text.len() - trailing].iter();
            return input.extend(text.skip_while(|byte| after_quote && is_padding(byte)).map(tame));
        }
        for word in text.split(is_padding).filter(|word| !word.is_empty()) {
            input.extend((!input.is_empty()).then_some(b' '));
            input.extend(word.iter().map(tame));
        }
        input.extend((before_quote && !input.is_empty()).then_some(b' '));
    }
}

/// The trimmed cells of a line, with no regard for quotes.
pub fn split_bare(text: &[u8], delimiter: u8) -> impl Iterator<Item = &[u8]> {
    let by_spaces = delimiter == b' ';
    let cells =
        text.split(move |&byte| byte == delimiter || by_spaces && is_padding(byte, delimiter));
    cells.filter(move |cell| !(by_spaces && cell.is_empty())).map(trim)
}

/// A cell without the white space round it.
pub fn trim(mut cell: &[u8]) -> &[u8] {
    loop {
        cell = cell.trim_ascii();
        match cell.strip_prefix(NO_BREAK_SPACE).or_else(|| cell.strip_suffix(NO_BREAK_SPACE)) {
            Some(shorter) => cell = shorter,
            None => return cell,
        }
    }
}
