//! The fast path for one-line rows of any layout, eight bytes at a time.

use super::Dialect;
use super::number::Marks;
use super::record::{BOM, LONGEST_ROW};
use crate::game::{Pair, Word};
use crate::simd::Simd;

/// Rows taken one by one before the vector path, which has just stopped, is tried again.
const ROWS_BETWEEN_TRIES: usize = 32;

const ONES: u64 = u64::from_ne_bytes([1; 8]);
const TENS: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// Parses rows for as long as they are simple and good.
pub struct WordParser {
    delimiter: u8,
    marks: Marks,
    width: usize,
    columns: [usize; 2],
    max: u64,
    simd: Simd,
}

impl WordParser {
    pub fn new(dialect: &Dialect, max: u64, simd: Simd) -> Self {
        let &Dialect { delimiter, marks, width, columns, .. } = dialect;
        Self { delimiter, marks, width, columns, max, simd }
    }

    /// Appends a query for each line at the start of `text` that it accepts, and returns the rest.
    pub fn parse<'a, W: Word>(&self, mut text: &'a [u8], queries: &mut Vec<Pair<W>>) -> &'a [u8] {
        self.simd.run(
            #[inline(always)]
            || loop {
                text = self.parse_vectors(text, queries);
                for _ in 0..ROWS_BETWEEN_TRIES {
                    let Some((query, length)) = self.row(text) else { return text };
                    queries.push(query.map(W::narrow));
                    text = &text[length..];
                }
            },
        )
    }

    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables, clippy::ptr_arg))]
    fn parse_vectors<'a, W: Word>(&self, text: &'a [u8], queries: &mut Vec<Pair<W>>) -> &'a [u8] {
        match (self.simd, self.width, self.columns) {
            #[cfg(target_arch = "x86_64")]
            (Simd::Avx2(proof), 2, [0, 1] | [1, 0]) => {
                let (delimiter, swapped, max) = (self.delimiter, self.columns[0] == 1, self.max);
                super::avx2::TwoColumns { delimiter, swapped, max }.parse(proof, text, queries)
            }
            _ => text,
        }
    }

    /// The query on the first line, and that line's length.
    #[inline(always)]
    fn row(&self, text: &[u8]) -> Option<([u64; 2], usize)> {
        let (mut query, mut at) = ([0; 2], 0);
        (*text.first()? != BOM[0]).then_some(())?;
        for column in 0..self.width {
            at = skip_spaces(text, at)?;
            if self.columns.contains(&column) {
                let position;
                (position, at) = self.number(text, at)?;
                query = [0, 1]
                    .map(|role| if self.columns[role] == column { position } else { query[role] });
            } else {
                at = self.skip_cell(text, at)?;
            }
            if column + 1 < self.width {
                (*text.get(at)? == self.delimiter).then_some(())?;
                at += 1;
            }
        }
        at = skip_spaces(text, at)?;
        let length = match text[at..] {
            [b'\r', b'\n', ..] => at + 2,
            [b'\n' | b'\r', ..] => at + 1,
            _ => return None,
        };
        (query[0] <= self.max && query[1] <= self.max && at <= LONGEST_ROW)
            .then_some((query, length))
    }

    /// The value of the cell at `start`, and where it ends.
    #[inline(always)]
    fn number(&self, text: &[u8], start: usize) -> Option<(u64, usize)> {
        let (mut value, mut length) = digits(word_at(text, start)?);
        let mut at = start + length;
        while length == 8 {
            let more;
            (more, length) = digits(word_at(text, at)?);
            value = value.checked_mul(TENS[length])?.checked_add(more)?;
            at += length;
        }
        let ends_cell = |byte| byte == self.delimiter || byte == b'\n' || byte == b'\r';
        if at > start {
            match text[at..] {
                [end, ..] if ends_cell(end) => return Some((value, at)),
                // As pandas writes whole numbers in a column that has been float.
                [mark @ (b'.' | b','), b'0', end, ..]
                    if ends_cell(end)
                        && self.marks.decimal.is_none_or(|decimal| decimal == mark) =>
                {
                    return Some((value, at + 2));
                }
                _ => {}
            }
        }
        let end = self.find_stop(text, at)?;
        Some((self.marks.parse(text[start..end].trim_ascii_end()).ok()?, end))
    }

    /// Where the unused cell at `start` ends. Quotes may only enclose the whole of it.
    #[inline(always)]
    fn skip_cell(&self, text: &[u8], start: usize) -> Option<usize> {
        if *text.get(start)? != b'"' {
            // Between runs of spaces, an empty cell is a missing one.
            return self
                .find_stop(text, start)
                .filter(|&end| end > start || self.delimiter != b' ');
        }
        let mut at = start;
        loop {
            at = self.find_stop(text, at + 1)?;
            match text[at] {
                b'"' => return Some(at + 1),
                b'\n' | b'\r' => return None,
                _ => {}
            }
        }
    }

    /// The next delimiter, quote or control character.
    #[inline(always)]
    fn find_stop(&self, text: &[u8], mut at: usize) -> Option<usize> {
        loop {
            let word = word_at(text, at)?;
            // Borrows can only mark bytes after a true hit, so the lowest mark is exact.
            let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & ONES << 7;
            let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
            let stops = below(word, 0x20) | equal(b'"') | equal(self.delimiter);
            at += stops.trailing_zeros() as usize / 8;
            if stops != 0 {
                return Some(at);
            }
        }
    }
}

#[inline(always)]
fn word_at(text: &[u8], at: usize) -> Option<u64> {
    text.get(at..)?.first_chunk().copied().map(u64::from_le_bytes)
}

#[inline(always)]
fn skip_spaces(text: &[u8], mut at: usize) -> Option<usize> {
    while *text.get(at)? == b' ' {
        at += 1;
    }
    Some(at)
}

/// The value and number of the digits that `word` starts with.
#[inline(always)]
fn digits(word: u64) -> (u64, usize) {
    let values = word ^ (ONES * 0x30);
    let others = (values | values.wrapping_add(ONES * 0x76)) & ONES << 7;
    let length = others.trailing_zeros() / 8;
    let aligned = values.unbounded_shl(64 - 8 * length);
    // Each multiplication joins neighbours: digits into pairs, pairs into fours, fours into eight.
    let pairs = aligned.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, length as usize)
}
