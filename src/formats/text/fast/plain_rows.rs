//! The vector path for rows of any columns that have no quotes, with N and K of up to eight digits.
//!
//! It takes a span of text through three tight loops: find where the cells end, convert N and K, and
//! copy the kept cells. So no cell waits for the one before it, as it does in a parser of whole rows.
//! Indices are taken modulo the size of their buffer, which changes nothing but saves a bounds check.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::{Zeroable, cast};

use super::two_columns::bit_mask;
use crate::formats::text::dialect::Dialect;
use crate::game::{Pair, Word};
use crate::rows::{BOM, KeptCells, SHORT_TEXT, copy_start, starts_plainly};
use crate::simd::Avx2;

/// Spans start small and double, so that little is wasted where few rows are plain. The largest
/// keeps all the buffers in the L1 cache.
const MIN_SPAN: usize = 128;
const MAX_SPAN: usize = 2048;

/// A good row has at least a digit and a line end.
const MAX_ROWS: usize = MAX_SPAN / 2;

/// After a try that takes no row, this many are skipped, as the file may have no plain rows at all.
const SKIPPED_TRIES: u8 = 15;

/// The parser, with its buffers.
pub struct PlainRows {
    delimiter: u8,
    width: usize,
    columns: [usize; 2],
    kept: Vec<usize>,
    max: u32,
    /// The stops of plain rows that end in LF, and of those that end in CRLF.
    expected_stops: [Vec<u8>; 2],
    span: Box<Span>,
    tries_to_skip: u8,
}

/// A piece of text, and what has been found in it.
#[derive(Zeroable)]
struct Span {
    /// A copy, so that loads of a fixed size may reach past its end.
    text: [u8; MAX_SPAN + SHORT_TEXT],
    /// The *stops* of the text in order: its delimiters, quotes and control characters.
    stops: [u8; MAX_SPAN],
    /// 0, and then the offset after each stop. In plain rows, these are the starts of the cells.
    starts: [u16; MAX_SPAN + 1],
    /// For N and K of each row, the value of a digit in each byte.
    digits: [Pair<u64>; MAX_ROWS],
    queries: [Pair<u32>; MAX_ROWS],
    /// The kept cells, each followed by a comma.
    kept_bytes: [u8; MAX_SPAN + SHORT_TEXT],
    /// Where each kept cell ends, after its comma.
    kept_ends: [u32; MAX_SPAN],
}

/// What became of one span.
struct Parsed {
    rows: usize,
    /// The bytes that those rows take.
    size: usize,
    /// Whether they are followed by a row that is not plain.
    is_blocked: bool,
}

impl PlainRows {
    /// Spaces will not do as the delimiter, since two of them enclose no empty cell.
    pub fn suits(dialect: &Dialect) -> bool {
        dialect.syntax.delimiter != b' ' && dialect.width < MIN_SPAN
    }

    /// The kept columns of `dialect` must be ascending.
    pub fn new(_proof: Avx2, dialect: &Dialect, max: u64) -> Self {
        let (delimiter, width) = (dialect.syntax.delimiter, dialect.width);
        let expected_stops = [&b"\n"[..], b"\r\n"].map(|line_end| {
            [&vec![delimiter; width - 1], line_end].concat().repeat(MAX_ROWS.min(MAX_SPAN / width))
        });
        Self {
            delimiter,
            width,
            columns: dialect.columns,
            kept: dialect.kept.clone(),
            max: max.min(i32::MAX as u64) as u32,
            expected_stops,
            span: Box::new(Span::zeroed()),
            tries_to_skip: 0,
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
        if self.tries_to_skip > 0 {
            self.tries_to_skip -= 1;
            return text;
        }
        let (mut limit, queries_before) = (MIN_SPAN, queries.len());
        loop {
            let span = &text[..limit.min(text.len())];
            // SAFETY: `new` took an `Avx2`, which exists only if the processor has these features.
            let Parsed { rows, size, is_blocked } = unsafe { self.parse_span(span) };
            let parsed = self.span.queries[..rows].iter();
            queries.extend(parsed.map(|query| W::narrow_pair(query.map(u64::from))));
            let kept_ends = &self.span.kept_ends[..rows * self.kept.len()];
            kept.extend_plain(&self.span.kept_bytes, kept_ends);
            text = &text[size..];
            if is_blocked || rows == 0 && limit == MAX_SPAN {
                if queries.len() == queries_before {
                    self.tries_to_skip = SKIPPED_TRIES;
                }
                return text;
            }
            limit = MAX_SPAN.min(2 * limit);
        }
    }

    /// Fills the buffers with the plain rows at the start of `text`.
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    fn parse_span(&mut self, text: &[u8]) -> Parsed {
        let span = &mut *self.span;
        // A kept cell with a comma in it is not plain.
        let comma = if self.kept.is_empty() { self.delimiter } else { b',' };
        let count = span.find_stops(text, [self.delimiter, comma, b'"']);
        let has_crlf = span.stops[self.width - 1] == b'\r';
        let stride = self.width + usize::from(has_crlf);
        let expected = &self.expected_stops[usize::from(has_crlf)];
        let good_stops = common_length(&span.stops[..count], expected);
        let mut rows = good_stops / stride;
        if has_crlf {
            // The LF is one more stop, and must come straight after the CR.
            let is_crlf = |row: &usize| span.cell(row * stride + self.width).1 == 0;
            rows = (0..rows).take_while(is_crlf).count();
        }
        rows = span.read_queries(rows, stride, self.columns, self.max);
        if self.kept.len() == stride {
            rows = span.copy_whole_rows(rows, stride, self.delimiter);
        } else if !self.kept.is_empty() {
            rows = span.copy_kept(rows, stride, &self.kept);
        }
        let is_blocked = good_stops < count || rows < count / stride;
        Parsed { rows, size: span.starts[rows * stride].into(), is_blocked }
    }
}

impl Span {
    /// Takes the whole pieces of 64 bytes in `text`, and returns how many stops they have: control
    /// characters, and the `other` bytes.
    #[inline(never)]
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn find_stops(&mut self, text: &[u8], other: [u8; 3]) -> usize {
        self.text[..text.len()].copy_from_slice(text);
        let [first, second, third] = other.map(|byte| _mm256_set1_epi8(byte as i8));
        let is_stop = |bytes| {
            let equals = |other| _mm256_cmpeq_epi8(bytes, other);
            let is_control = equals(_mm256_min_epu8(bytes, _mm256_set1_epi8(0x1f)));
            _mm256_or_si256(
                _mm256_or_si256(is_control, equals(first)),
                _mm256_or_si256(equals(second), equals(third)),
            )
        };
        let mut count = 0;
        for (index, piece) in text.as_chunks::<64>().0.iter().enumerate() {
            let [low, high]: [__m256i; 2] = cast(*piece);
            let mut mask = bit_mask(is_stop(low), is_stop(high));
            let found = count..count + mask.count_ones() as usize;
            count = found.end;
            let starts = &mut self.starts[1..][found.clone()];
            for (stop, start) in self.stops[found].iter_mut().zip(starts) {
                let offset = 64 * index + mask.trailing_zeros() as usize;
                (*stop, *start) = (self.text[offset % MAX_SPAN], offset as u16 + 1);
                mask &= mask.wrapping_sub(1);
            }
        }
        count
    }

    /// The start and the length of the cell that ends at the stop of this `index`.
    #[inline(always)]
    fn cell(&self, index: usize) -> (usize, usize) {
        let start = usize::from(self.starts[index % MAX_SPAN]);
        let next = usize::from(self.starts[index % MAX_SPAN + 1]);
        (start % MAX_SPAN, next - start - 1)
    }

    /// The digit values of a cell, with the last in the highest byte. Some byte is above 9 unless the
    /// cell is one to eight digits.
    #[inline(always)]
    fn aligned_digits(&self, index: usize) -> u64 {
        let (start, length) = self.cell(index);
        let bytes = u64::from_le_bytes(*self.text[start..].first_chunk().expect("there is room"));
        match 8usize.wrapping_sub(length) {
            missing @ 0..8 => (bytes ^ 0x3030_3030_3030_3030) << (8 * missing),
            _ => u64::MAX,
        }
    }

    /// Fills `queries`, and returns how many of the `rows` have N and K on the board. Each row has
    /// `stride` stops.
    #[inline(never)]
    #[target_feature(enable = "avx2,bmi1,bmi2")]
    fn read_queries(&mut self, rows: usize, stride: usize, [n, k]: [usize; 2], max: u32) -> usize {
        for row in 0..rows.min(MAX_ROWS) {
            let first = row * stride;
            self.digits[row] = [self.aligned_digits(first + n), self.aligned_digits(first + k)];
        }
        let max = _mm256_set1_epi32(max as i32);
        let two_rows = self.digits[..rows.next_multiple_of(2)].as_chunks::<2>().0;
        let two_queries = self.queries.as_chunks_mut::<2>().0;
        for (index, (&digits, queries)) in two_rows.iter().zip(two_queries).enumerate() {
            let digits = cast(digits);
            let pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
            let fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
            let packed = _mm256_packus_epi32(fours, fours);
            let eights = _mm256_madd_epi16(packed, _mm256_set1_epi32(1 << 16 | 10_000));
            let [first, _, second, _]: [Pair<u32>; 4] = cast(eights);
            *queries = [first, second];
            let is_no_digit =
                _mm256_cmpeq_epi8(_mm256_max_epu8(digits, _mm256_set1_epi8(10)), digits);
            let is_too_large = _mm256_cmpgt_epi32(eights, max);
            // Sixteen bits for each row.
            let flaws = _mm256_movemask_epi8(_mm256_or_si256(is_no_digit, is_too_large));
            if flaws != 0 {
                return rows.min(2 * index + flaws.trailing_zeros() as usize / 16);
            }
        }
        rows
    }

    /// Fills `kept_bytes` and `kept_ends`, and returns how many of the `rows` have only plain cells
    /// in the `kept` columns.
    #[inline(never)]
    #[target_feature(enable = "avx2")]
    fn copy_kept(&mut self, rows: usize, stride: usize, kept: &[usize]) -> usize {
        let (mut size, mut cells) = (0, 0);
        for row in 0..rows {
            for column in kept {
                let (start, length) = self.cell(row * stride + column);
                if !MAY_BE_PLAIN[usize::from(self.text[start])] {
                    return row;
                }
                copy_start(&self.text[start..], length, &mut self.kept_bytes[size % MAX_SPAN..]);
                self.kept_bytes[(size + length) % MAX_SPAN] = b',';
                size += length + 1;
                self.kept_ends[cells % MAX_SPAN] = size as u32;
                cells += 1;
            }
        }
        rows
    }

    /// As [`Self::copy_kept`], where every stop ends a kept cell.
    #[inline(never)]
    #[target_feature(enable = "avx2")]
    fn copy_whole_rows(&mut self, rows: usize, stride: usize, delimiter: u8) -> usize {
        let starts = &self.starts[..=rows * stride];
        let size = usize::from(starts[rows * stride]);
        for (copy, &byte) in self.kept_bytes.iter_mut().zip(&self.text[..size]) {
            *copy = if byte == delimiter || byte == b'\n' { b',' } else { byte };
        }
        for (end, &next) in self.kept_ends.iter_mut().zip(&starts[1..]) {
            *end = next.into();
        }
        let is_plain = |&&start: &&u16| MAY_BE_PLAIN[self.text[start as usize % MAX_SPAN] as usize];
        starts[..rows * stride].iter().take_while(is_plain).count() / stride
    }
}

/// Whether a kept cell that starts with this byte may be copied as it is. The general path takes a
/// BOM off the start of a line.
static MAY_BE_PLAIN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = starts_plainly(byte as u8) && byte as u8 != BOM[0];
        byte += 1;
    }
    table
};

/// How many of the first stops that were `found` are the `expected` ones.
fn common_length(found: &[u8], expected: &[u8]) -> usize {
    if expected.starts_with(found) {
        return found.len();
    }
    found.iter().zip(expected).take_while(|(found, expected)| found == expected).count()
}
