//! The fast path for one-line rows of any layout, eight bytes at a time.

use super::dialect::Dialect;
use super::record::{BOM, MAX_ROW_BYTES};
use super::syntax::{Frame, Syntax};
use crate::game::{Pair, Word};
use crate::rows::{KeptCells, MarkUses, Marks, starts_plainly};
use crate::simd::Simd;

/// Rows taken one by one before the vector path, which has just stopped, is tried again.
const ROWS_BETWEEN_TRIES: usize = 32;

const ONES: u64 = u64::from_ne_bytes([1; 8]);
const TENS: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// Parses rows for as long as they are simple and good.
pub struct WordParser {
    delimiter: u8,
    marks: Marks,
    /// The unused cells before, between and after N and K.
    unused: [usize; 3],
    /// Whether K comes first.
    swapped: bool,
    /// Whether one column is both N and K.
    has_one_column: bool,
    /// What to do with each cell of a row, if any is kept or there is only one to read.
    uses: Vec<CellUse>,
    /// Whether every cell is kept and commas separate them, so that a plain line can be copied whole.
    keeps_lines: bool,
    max: u64,
    simd: Simd,
    /// A number that uses a mark in any other way is handed down, to be noted.
    pub noted_marks: MarkUses,
}

#[derive(Clone, Copy)]
struct CellUse {
    /// 0 for N and 1 for K.
    role: Option<u8>,
    is_kept: bool,
}

impl WordParser {
    /// `None` if rows have a frame, or kept cells must be trimmed or reordered.
    pub fn new(dialect: &Dialect, max: u64, simd: Simd) -> Option<Self> {
        let &Dialect { syntax: Syntax { delimiter, frame }, marks, width, columns: [n, k], .. } =
            dialect;
        if frame != Frame::None {
            return None;
        }
        let mut uses = vec![];
        if !dialect.kept.is_empty() || n == k {
            if dialect.pads_cells() || !dialect.kept.is_sorted_by(|left, right| left < right) {
                return None;
            }
            uses.extend((0..width).map(|column| CellUse {
                role: [n, k].iter().position(|&at| at == column).map(|role| role as u8),
                is_kept: dialect.kept.binary_search(&column).is_ok(),
            }));
        }
        let unused = [n.min(k), n.abs_diff(k).saturating_sub(1), width - 1 - n.max(k)];
        Some(Self {
            delimiter,
            marks,
            unused,
            swapped: k < n,
            has_one_column: n == k,
            uses,
            keeps_lines: delimiter == b',' && dialect.kept.len() == width,
            max,
            simd,
            noted_marks: MarkUses::default(),
        })
    }

    /// Appends a query for each line at the start of `text` that it accepts, and returns the rest.
    pub fn parse<'a, W: Word>(
        &self,
        mut text: &'a [u8],
        queries: &mut Vec<Pair<W>>,
        kept: &mut KeptCells,
    ) -> &'a [u8] {
        if !self.uses.is_empty() {
            return self.simd.run(
                #[inline(always)]
                || self.parse_keeping(text, queries, kept),
            );
        }
        self.simd.run(
            #[inline(always)]
            || loop {
                text = self.parse_vectors(text, queries);
                for _ in 0..ROWS_BETWEEN_TRIES {
                    let Some((query, rest)) = self.row(text) else { return text };
                    queries.push(W::narrow_pair(query));
                    text = rest;
                }
            },
        )
    }

    #[inline(always)]
    fn parse_keeping<'a, W: Word>(
        &self,
        mut text: &'a [u8],
        queries: &mut Vec<Pair<W>>,
        kept: &mut KeptCells,
    ) -> &'a [u8] {
        loop {
            let (cells_before, mut row) = (kept.len(), None);
            if self.keeps_lines {
                row = self.row_keeping::<true>(text, kept);
                if row.is_none() {
                    kept.truncate(cells_before);
                }
            }
            if row.is_none() {
                row = self.row_keeping::<false>(text, kept);
            }
            let Some((query, rest)) = row else {
                kept.truncate(cells_before);
                return text;
            };
            queries.push(W::narrow_pair(query));
            text = rest;
        }
    }

    /// As [`Self::row`], and adds its cells to `kept`: some of them even if it gives up. If it
    /// copies them `AS_LINE`, it gives up on any that is not plain.
    #[inline(always)]
    fn row_keeping<'a, const AS_LINE: bool>(
        &self,
        text: &'a [u8],
        kept: &mut KeptCells,
    ) -> Option<([u64; 2], &'a [u8])> {
        if text.starts_with(BOM) || *text.first()? < b' ' {
            return None;
        }
        let (mut rest, mut query) = (text, [0; 2]);
        for (column, usage) in self.uses.iter().enumerate() {
            let cell = if column == 0 { rest } else { rest.strip_prefix(&[self.delimiter])? };
            match usage.role {
                Some(role) => (query[usize::from(role) % 2], rest) = self.number(cell)?,
                None => rest = self.skip_cell(cell)?,
            }
            if AS_LINE {
                starts_plainly(cell[0]).then(|| kept.end_cell_at(text.len() - rest.len()))?;
            } else if usage.is_kept {
                self.keep(cell, cell.len() - rest.len(), kept);
            }
        }
        if AS_LINE {
            kept.push_row(text, text.len() - rest.len());
        }
        if self.has_one_column {
            query[1] = query[0];
        }
        let next = next_line(text, rest)?;
        (query[0].max(query[1]) <= self.max).then_some((query, next))
    }

    /// Keeps the cell that takes up the first `length` bytes of `text`.
    #[inline(always)]
    fn keep(&self, text: &[u8], length: usize, kept: &mut KeptCells) {
        // A bare cell ends at any quote or control character, which leaves only commas to look for.
        if starts_plainly(text[0]) && (self.delimiter == b',' || !text[..length].contains(&b',')) {
            return kept.push_plain(text, length);
        }
        match skip_spaces(&text[..length]) {
            [b'"', quoted @ .., b'"'] => kept.push(quoted),
            unpadded if self.delimiter == b' ' => kept.push(unpadded),
            _ => kept.push(&text[..length]),
        }
    }

    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables, clippy::ptr_arg))]
    fn parse_vectors<'a, W: Word>(&self, text: &'a [u8], queries: &mut Vec<Pair<W>>) -> &'a [u8] {
        match (self.simd, self.unused) {
            #[cfg(target_arch = "x86_64")]
            (Simd::Avx2(proof), [0, 0, 0]) => {
                let &Self { delimiter, swapped, max, .. } = self;
                super::avx2::TwoColumns { delimiter, swapped, max }.parse(proof, text, queries)
            }
            _ => text,
        }
    }

    /// The query on the first line, and the text after that line.
    #[inline(always)]
    fn row<'a>(&self, text: &'a [u8]) -> Option<([u64; 2], &'a [u8])> {
        let [before, between, after] = self.unused;
        let next_cell = |rest: &'a [u8]| rest.strip_prefix(&[self.delimiter]);
        let mut rest = text;
        for _ in 0..before {
            rest = next_cell(self.skip_cell(rest)?)?;
        }
        let (first, mut rest) = self.number(rest)?;
        for _ in 0..between {
            rest = self.skip_cell(next_cell(rest)?)?;
        }
        let (second, mut rest) = self.number(next_cell(rest)?)?;
        for _ in 0..after {
            rest = self.skip_cell(next_cell(rest)?)?;
        }
        let next = next_line(text, rest)?;
        let is_good = first.max(second) <= self.max;
        is_good.then_some((if self.swapped { [second, first] } else { [first, second] }, next))
    }

    /// The value of the cell that `text` starts with, and what follows it.
    #[inline(always)]
    fn number<'a>(&self, text: &'a [u8]) -> Option<(u64, &'a [u8])> {
        let window: &[u8; 12] = text.first_chunk()?;
        let (value, length) = digits(first_word(window)?);
        let ends_cell =
            |at: usize| window[at] == self.delimiter || window[at] == b'\n' || window[at] == b'\r';
        if length > 0 {
            if ends_cell(length) {
                return Some((value, &text[length..]));
            }
            // As pandas writes whole numbers in a column that has been float.
            if window[length..][..2] == *b".0"
                && ends_cell(length + 2)
                && self.marks.decimal != Some(b',')
            {
                return Some((value, &text[length + 2..]));
            }
        }
        self.other_number(text)
    }

    /// As [`Self::number`], for a padded one, a long one, or any other spelling.
    #[inline(never)]
    fn other_number<'a>(&self, text: &'a [u8]) -> Option<(u64, &'a [u8])> {
        let text = skip_spaces(text);
        let (mut value, mut end, mut length) = (0u64, 0, 8);
        while length == 8 {
            let more;
            (more, length) = digits(first_word(&text[end..])?);
            value = value.checked_mul(TENS[length])?.checked_add(more)?;
            end += length;
        }
        let (cell, rest) = text.split_at(end + self.find_stop(&text[end..])?);
        if end > 0 && end == cell.len() {
            return Some((value, rest));
        }
        let (value, uses) = self.marks.read_plain(cell.trim_ascii_end());
        Some((value.ok().filter(|_| self.noted_marks.includes(uses))?, rest))
    }

    /// What follows the unused cell that `text` starts with. Quotes may only enclose the whole of it.
    #[inline(always)]
    fn skip_cell<'a>(&self, text: &'a [u8]) -> Option<&'a [u8]> {
        let mut rest = match skip_spaces(text) {
            [b'"', quoted @ ..] => quoted,
            // Between runs of spaces, an empty cell is a missing one; and a BOM is no cell.
            [..=0x1f | 0xef, ..] if self.delimiter == b' ' => return None,
            bare => return Some(&bare[self.find_stop(bare)?..]),
        };
        loop {
            match &rest[self.find_stop(rest)?..] {
                [b'"', after @ ..] => return Some(after),
                [b'\n' | b'\r', ..] | [] => return None,
                [_, after @ ..] => rest = after,
            }
        }
    }

    /// The place of the first delimiter, quote or control character.
    #[inline(always)]
    fn find_stop(&self, text: &[u8]) -> Option<usize> {
        text.as_chunks().0.iter().zip((0..).step_by(8)).find_map(|(&bytes, start)| {
            // Borrows can only mark bytes after a true hit, so the lowest mark is exact.
            let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word;
            let word = u64::from_le_bytes(bytes);
            let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
            let stops = (below(word, 0x20) | equal(b'"') | equal(self.delimiter)) & ONES << 7;
            (stops != 0).then_some(start + stops.trailing_zeros() as usize / 8)
        })
    }
}

/// The text after the line that `line` starts with, if the line ends at `rest`.
#[inline(always)]
fn next_line<'a>(line: &[u8], rest: &'a [u8]) -> Option<&'a [u8]> {
    let ([b'\n', next @ ..] | [b'\r', b'\n', next @ ..] | [b'\r', next @ ..]) = skip_spaces(rest)
    else {
        return None;
    };
    (line.len() - next.len() <= MAX_ROW_BYTES).then_some(next)
}

#[inline(always)]
fn first_word(text: &[u8]) -> Option<u64> {
    text.first_chunk().copied().map(u64::from_le_bytes)
}

#[inline(always)]
fn skip_spaces(mut text: &[u8]) -> &[u8] {
    while let [b' ', rest @ ..] = text {
        text = rest;
    }
    text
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
