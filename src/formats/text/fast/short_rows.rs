//! The vector path for rows of any columns that are shorter than 64 bytes and have no quotes.
//!
//! One comparison finds all the delimiters of a row, so no cell waits for the one before it. N and K,
//! of up to eight digits, are converted side by side.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use crate::formats::text::dialect::Dialect;
use crate::formats::text::split::BOM;
use crate::game::{Pair, Word};
use crate::rows::{KeptCells, starts_plainly};
use crate::simd::Avx2;

/// A row must end within this many bytes, so that each is a bit of one word.
const ROW_BYTES: usize = 64;

/// A row and what follows it, so that a copy of fixed size may start at any cell.
type Lookahead = [u8; 2 * ROW_BYTES];

/// Rows that are parsed into small buffers, and then appended all at once.
const GROUP_ROWS: usize = 64;

/// Holds the kept cells of a group, and a copy of fixed size past their end.
type GroupBytes = [u8; (GROUP_ROWS + 1) * ROW_BYTES];

/// The parser, and the rows of its current group.
pub struct ShortRows {
    shape: RowShape,
    queries: Box<[Pair<u32>; GROUP_ROWS]>,
    /// The kept cells, each followed by a comma.
    kept_bytes: Box<GroupBytes>,
    /// Where each kept cell ends, after its comma.
    kept_ends: Vec<u32>,
}

struct RowShape {
    delimiter: u8,
    /// A byte that makes a row unfit, as quotes and control characters do.
    forbidden: u8,
    width: usize,
    columns: [usize; 2],
    kept: Vec<usize>,
    max: u32,
}

/// Where each cell of a row starts, and then where one more would.
type CellStarts = [u8; ROW_BYTES];

impl ShortRows {
    /// Between runs of spaces, two delimiters in a row would not make an empty cell.
    pub fn suits(dialect: &Dialect) -> bool {
        dialect.width < ROW_BYTES && dialect.syntax.delimiter != b' '
    }

    pub fn new(_proof: Avx2, dialect: &Dialect, max: u64) -> Self {
        let delimiter = dialect.syntax.delimiter;
        let shape = RowShape {
            delimiter,
            // A kept cell with a comma in it is not plain.
            forbidden: if delimiter == b',' || dialect.kept.is_empty() { b'"' } else { b',' },
            width: dialect.width,
            columns: dialect.columns,
            kept: dialect.kept.clone(),
            max: max.min(i32::MAX as u64) as u32,
        };
        Self {
            shape,
            queries: Box::new([[0; 2]; GROUP_ROWS]),
            kept_bytes: Box::new([0; size_of::<GroupBytes>()]),
            kept_ends: vec![0; GROUP_ROWS * dialect.kept.len()],
        }
    }

    /// Appends a query and its kept cells for each line at the start of `text` that it accepts, and
    /// returns the rest.
    #[inline(always)]
    pub fn parse<'a, W: Word>(
        &mut self,
        mut text: &'a [u8],
        queries: &mut Vec<Pair<W>>,
        kept: &mut KeptCells,
    ) -> &'a [u8] {
        loop {
            // SAFETY: `new` took an `Avx2`, which exists only if the processor has these features.
            let (rows, rest) = unsafe { self.parse_group(text) };
            let parsed = self.queries[..rows].iter();
            queries.extend(parsed.map(|query| W::narrow_pair(query.map(u64::from))));
            kept.extend_plain(&*self.kept_bytes, &self.kept_ends[..rows * self.shape.kept.len()]);
            text = rest;
            if rows < GROUP_ROWS {
                return text;
            }
        }
    }

    /// Fills the buffers from the start of `text`. Returns the number of rows, and the text after them.
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    fn parse_group<'a>(&mut self, mut text: &'a [u8]) -> (usize, &'a [u8]) {
        let shape = &self.shape;
        let (mut starts, mut kept_size) = ([0; ROW_BYTES], 0);
        let mut kept_ends = self.kept_ends.iter_mut();
        for (rows, query) in self.queries.iter_mut().enumerate() {
            let Some(row) = text.first_chunk() else { return (rows, text) };
            let Some(size) = shape.find_cells(row, &mut starts) else { return (rows, text) };
            let Some(numbers) = shape.read_query(row, &starts) else { return (rows, text) };
            for (&column, end) in shape.kept.iter().zip(&mut kept_ends) {
                let (start, length) = cell(&starts, column);
                if !starts_plainly(row[start]) {
                    return (rows, text);
                }
                let copy = &mut self.kept_bytes[kept_size % (GROUP_ROWS * ROW_BYTES)..];
                copy[..ROW_BYTES].copy_from_slice(&row[start..start + ROW_BYTES]);
                copy[length] = b',';
                kept_size += length + 1;
                *end = kept_size as u32;
            }
            *query = numbers;
            text = &text[size..];
        }
        (GROUP_ROWS, text)
    }
}

impl RowShape {
    /// Fills `starts`, and returns the size of the row with its line end, if it has this shape.
    #[inline]
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    fn find_cells(&self, row: &Lookahead, starts: &mut CellStarts) -> Option<usize> {
        let [low, high, ..]: [__m256i; 4] = cast(*row);
        let equals = |bytes, byte: u8| _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte as i8));
        let is_stop = |bytes| {
            let is_control = equals(_mm256_and_si256(bytes, _mm256_set1_epi8(!0x1f)), 0);
            let is_forbidden = _mm256_or_si256(equals(bytes, b'"'), equals(bytes, self.forbidden));
            _mm256_or_si256(is_control, is_forbidden)
        };
        let delimiters = bit_mask(equals(low, self.delimiter), equals(high, self.delimiter));
        let stops = bit_mask(is_stop(low), is_stop(high)) & !delimiters;
        if stops == 0 || row.starts_with(BOM) {
            return None;
        }
        let length = stops.trailing_zeros() as usize;
        let size = match row[length..] {
            [b'\n', ..] => length + 1,
            [b'\r', b'\n', ..] => length + 2,
            [b'\r', ..] => length + 1,
            _ => return None,
        };
        let mut ends = (delimiters | stops) & _blsmsk_u64(stops);
        if ends.count_ones() as usize != self.width {
            return None;
        }
        let mut column = 0;
        while ends != 0 {
            column += 1;
            starts[column % ROW_BYTES] = ends.trailing_zeros() as u8 + 1;
            ends &= ends - 1;
        }
        Some(size)
    }

    /// N and K, if both are one to eight digits and on the board.
    #[inline]
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    fn read_query(&self, row: &Lookahead, starts: &CellStarts) -> Option<Pair<u32>> {
        // The value of each digit, with the last in the highest byte and zeros before the first.
        let aligned_digits = |column: usize| {
            let (start, length) = cell(starts, column);
            let digits = u64::from_le_bytes(*row[start..].first_chunk()?) ^ 0x3030_3030_3030_3030;
            (1..=8).contains(&length).then(|| digits << (64 - 8 * length))
        };
        let digits = cast([aligned_digits(self.columns[0])?, aligned_digits(self.columns[1])?]);
        let pairs = _mm_maddubs_epi16(digits, _mm_set1_epi16(1 << 8 | 10));
        let fours = _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
        let eights =
            _mm_madd_epi16(_mm_packus_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10_000));
        let non_digits = _mm_subs_epu8(digits, _mm_set1_epi8(9));
        let too_large = _mm_cmpgt_epi32(eights, _mm_set1_epi32(self.max as i32));
        let flaws = _mm_or_si128(non_digits, too_large);
        let [query, _]: [Pair<u32>; 2] = cast(eights);
        (_mm_testz_si128(flaws, flaws) == 1).then_some(query)
    }
}

/// The start and length of the cell in `column`. The remainders change nothing, but save bounds checks.
#[inline(always)]
fn cell(starts: &CellStarts, column: usize) -> (usize, usize) {
    let start = usize::from(starts[column % ROW_BYTES]);
    let next = usize::from(starts[(column + 1) % ROW_BYTES]);
    (start % ROW_BYTES, (next - start - 1) % ROW_BYTES)
}

/// A bit for each of the 64 bytes of two comparisons.
#[inline]
#[target_feature(enable = "avx2")]
pub fn bit_mask(low: __m256i, high: __m256i) -> u64 {
    u64::from(_mm256_movemask_epi8(low) as u32) | u64::from(_mm256_movemask_epi8(high) as u32) << 32
}
