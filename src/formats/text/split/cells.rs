//! The cells of one record.

use super::splitter::{self, Punctuation, Quoting};
use crate::rows::{Names, trim};

/// The cells of a record, without their quotes. Reuse it to keep its buffers.
#[derive(Clone, Debug)]
pub struct Cells {
    bytes: Vec<u8>,
    /// Where each cell ends in `bytes`, up to the last one that is stored and not empty.
    ends: Vec<u32>,
    /// Cells beyond this many are counted, but read as empty.
    max_stored: usize,
    len: usize,
    filled_len: usize,
    has_bad_quotes: bool,
}

impl Cells {
    /// No cells yet, and room for the first `max_stored` of each record.
    pub fn with_limit(max_stored: usize) -> Self {
        Self {
            bytes: vec![],
            ends: vec![],
            max_stored,
            len: 0,
            filled_len: 0,
            has_bad_quotes: false,
        }
    }

    /// All the cells of `text`.
    pub fn of(text: &[u8], punctuation: Punctuation) -> Self {
        let mut cells = Self::with_limit(usize::MAX);
        cells.split(text, punctuation);
        cells
    }

    /// Replaces the cells by those of `text`.
    pub fn split(&mut self, text: &[u8], punctuation: Punctuation) {
        self.bytes.clear();
        self.ends.clear();
        (self.len, self.filled_len) = (0, 0);
        self.has_bad_quotes =
            splitter::split(text, punctuation, |cell| self.push(cell)) != Quoting::Good;
    }

    fn push(&mut self, cell: &[u8]) {
        self.len += 1;
        if !trim(cell).is_empty() {
            self.filled_len = self.len;
        }
        // Empty cells at the end take no memory, as a line may have a million of them.
        if !cell.is_empty() && self.len <= self.max_stored {
            self.ends.resize(self.len - 1, self.bytes.len() as u32);
            self.bytes.extend_from_slice(cell);
            self.ends.push(self.bytes.len() as u32);
        }
    }

    /// Adds an empty cell at the front.
    pub fn prepend_empty(&mut self) {
        self.ends.insert(0, 0);
        self.len += 1;
        self.filled_len += 1;
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The number of cells without the empty ones at the end.
    pub fn filled_len(&self) -> usize {
        self.filled_len
    }

    /// Whether text follows a closing quote, or a quote is never closed.
    pub fn has_bad_quotes(&self) -> bool {
        self.has_bad_quotes
    }

    /// A cell with the white space round it. It is empty if there is no such cell.
    #[inline]
    pub fn untrimmed(&self, index: usize) -> &[u8] {
        let Some(&end) = self.ends.get(index) else { return &[] };
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        &self.bytes[start as usize..end as usize]
    }

    /// A trimmed cell. It is empty if there is no such cell.
    pub fn get(&self, index: usize) -> &[u8] {
        trim(self.untrimmed(index))
    }

    /// The trimmed cells, up to the last that is not empty.
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.filled_len.min(self.max_stored)).map(|index| self.get(index))
    }

    /// How many of the trimmed cells pass `test`.
    pub fn count(&self, test: impl Fn(&[u8]) -> bool) -> usize {
        self.iter().filter(|cell| test(cell)).count()
    }
}

impl Names for Cells {
    fn width(&self) -> usize {
        self.len.min(self.max_stored)
    }

    /// In text, the white space round a name is only padding.
    fn spelling(&self, column: usize) -> &[u8] {
        self.get(column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COMMAS: Punctuation = Punctuation::plain(b',');

    #[test]
    fn what_the_csv_crate_writes_is_read_back() {
        let samples = ["", "a", " a ", "\"", "a\"\"b", "a,b", "a\r\nb"];
        for first in samples {
            for second in samples {
                let mut writer = csv::Writer::from_writer(vec![]);
                writer.write_record([first, second, first]).unwrap();
                let line = writer.into_inner().unwrap();
                let cells = Cells::of(&line[..line.len() - 1], COMMAS);
                assert_eq!((cells.len(), cells.has_bad_quotes()), (3, false));
                let read = [0, 1, 2].map(|index| cells.untrimmed(index));
                assert_eq!(read, [first, second, first].map(str::as_bytes));
            }
        }
    }

    #[test]
    fn empty_and_surplus_cells_are_counted_but_not_stored() {
        let commas = ",".repeat(1000);
        let cells = Cells::of(format!("5,17{commas}").as_bytes(), COMMAS);
        assert_eq!((cells.len(), cells.filled_len(), cells.ends.len()), (1002, 2, 2));
        let mut cells = Cells::with_limit(3);
        cells.split(format!("5,17{commas}x").as_bytes(), COMMAS);
        assert_eq!((cells.len(), cells.filled_len(), cells.ends.len()), (1002, 1002, 2));
    }
}
