//! The vector path for rows that are two numbers of up to seven digits, four rows at a time.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use crate::formats::text::dialect::Dialect;
use crate::game::{Pair, Word};
use crate::simd::Avx2;

/// Four rows are looked for in 64 bytes, and each is loaded as the 16 bytes from its start.
const LOOKAHEAD: usize = 64 + 16;

/// Groups of four rows that are parsed into a small buffer, and then appended all at once.
const GROUPS: usize = 32;

/// Byte shuffles that move each number of a row to the end of its own 8 bytes. The index is eight
/// times the length of the first number, plus that of the second.
static SHUFFLES: [[i8; 16]; 64] = {
    let (mut shuffles, mut entry) = ([[-1; 16]; 64], 0);
    while entry < 64 * 8 {
        let (first, second, digit) = (entry / 64, entry / 8 % 8, entry % 8);
        if digit < first {
            shuffles[entry / 8][8 - first + digit] = digit as i8;
        }
        if digit < second {
            shuffles[entry / 8][16 - second + digit] = (first + 1 + digit) as i8;
        }
        entry += 1;
    }
    shuffles
};

/// The parser for a file with nothing but N and K.
pub struct TwoColumns {
    delimiter: u8,
    is_k_first: bool,
    max: u64,
}

impl TwoColumns {
    pub fn suits(dialect: &Dialect) -> bool {
        dialect.width == 2 && dialect.columns[0] != dialect.columns[1] && dialect.kept.is_empty()
    }

    pub fn new(_proof: Avx2, dialect: &Dialect, max: u64) -> Self {
        Self { delimiter: dialect.syntax.delimiter, is_k_first: dialect.columns[1] == 0, max }
    }

    /// Appends a query for each line at the start of `text` that it accepts, and returns the rest.
    pub fn parse<'a, W: Word>(&self, text: &'a [u8], queries: &mut Vec<Pair<W>>) -> &'a [u8] {
        let line_end = text.iter().take(16).position(|&byte| byte == b'\n' || byte == b'\r');
        let line_end = line_end.map(|at| &text[at..]);
        let (mut text, mut rows) = (text, [[[0; 2]; 4]; GROUPS]);
        loop {
            // SAFETY: `new` took an `Avx2`, which exists only if the processor has these features.
            let filled = unsafe {
                match line_end {
                    Some([b'\r', b'\n', ..]) => self.fill::<true>(&mut text, b'\n', &mut rows),
                    Some(&[end, ..]) => self.fill::<false>(&mut text, end, &mut rows),
                    _ => 0,
                }
            };
            let parsed = rows[..filled].as_flattened().iter();
            queries.extend(parsed.map(|&[n, k]| [W::narrow(n.into()), W::narrow(k.into())]));
            if filled < GROUPS {
                return text;
            }
        }
    }

    /// Moves rows from the start of `text` into `rows`, and returns how many groups it has filled.
    #[target_feature(enable = "avx2,bmi1,bmi2")]
    fn fill<const CRLF: bool>(
        &self,
        text: &mut &[u8],
        line_end: u8,
        rows: &mut [[Pair<u32>; 4]; GROUPS],
    ) -> usize {
        let max = _mm256_set1_epi32(self.max.min(i32::MAX as u64) as i32);
        let order =
            if self.is_k_first { [1, 0, 3, 2, 5, 4, 7, 6] } else { [0, 1, 2, 3, 4, 5, 6, 7u32] };
        let mut filled = 0;
        while let (Some(ahead), Some(four)) =
            (text.first_chunk::<LOOKAHEAD>(), rows.get_mut(filled))
        {
            let Some((numbers, length)) = self.four_rows::<CRLF>(ahead, line_end) else { break };
            // A CR that ends the last row may be the first half of a CRLF.
            let splits_crlf = line_end == b'\r' && ahead[length] == b'\n';
            if splits_crlf || _mm256_movemask_epi8(_mm256_cmpgt_epi32(numbers, max)) != 0 {
                break;
            }
            *four = cast(_mm256_permutevar8x32_epi32(numbers, cast(order)));
            (*text, filled) = (&text[length..], filled + 1);
        }
        filled
    }

    /// The eight numbers of the first four rows, and the bytes that those take.
    #[inline]
    #[target_feature(enable = "avx2,bmi1,bmi2")]
    fn four_rows<const CRLF: bool>(
        &self,
        ahead: &[u8; LOOKAHEAD],
        line_end: u8,
    ) -> Option<(__m256i, usize)> {
        let [low, high]: [__m256i; 2] = cast(*ahead.first_chunk::<64>()?);
        let places_of = |byte: u8| {
            let byte = _mm256_set1_epi8(byte as i8);
            bit_mask(_mm256_cmpeq_epi8(low, byte), _mm256_cmpeq_epi8(high, byte))
        };
        // Shifts the digits to the very top of the signed range, so that one comparison finds them.
        let is_digit = |bytes| {
            _mm256_cmpgt_epi8(
                _mm256_add_epi8(bytes, _mm256_set1_epi8(127 - b'9' as i8)),
                _mm256_set1_epi8(117),
            )
        };
        let (mut delimiters, mut ends) = (places_of(self.delimiter), places_of(line_end));
        if CRLF {
            ends &= places_of(b'\r') << 1;
        }
        let (digits, cell_ends) =
            (bit_mask(is_digit(low), is_digit(high)), delimiters | ends >> u32::from(CRLF));
        // Only a digit may come before the end of a cell, so that none is empty.
        let expected = digits | cell_ends & digits << 1 | if CRLF { ends } else { 0 };

        let (mut start, mut length_bits) = (0, 0);
        let mut rows = [(_mm_setzero_si128(), _mm_setzero_si128()); 4];
        for (row, shuffle) in &mut rows {
            let (delimiter, end) =
                (delimiters.trailing_zeros() as usize, ends.trailing_zeros() as usize);
            (delimiters, ends) =
                (delimiters & delimiters.wrapping_sub(1), ends & ends.wrapping_sub(1));
            let first = delimiter.wrapping_sub(start);
            let second = end.wrapping_sub(delimiter + 1 + usize::from(CRLF));
            // This stays below 8 only if every length does, and delimiters and line ends alternate.
            length_bits |= first | second;
            *row = cast(*ahead[start % 64..].first_chunk::<16>().expect("the lookahead has room"));
            *shuffle = cast(SHUFFLES[first.wrapping_mul(8).wrapping_add(second) % 64]);
            start = end + 1;
        }
        // No other byte, and no delimiter left over, may come before the end of the last row.
        let is_plain = (!expected | delimiters).trailing_zeros() as usize >= start;
        if length_bits >= 8 || !is_plain {
            return None;
        }
        let fours = |(row_a, shuffle_a), (row_b, shuffle_b)| {
            let digits =
                _mm256_sub_epi8(_mm256_set_m128i(row_b, row_a), _mm256_set1_epi8(b'0' as i8));
            let aligned = _mm256_shuffle_epi8(digits, _mm256_set_m128i(shuffle_b, shuffle_a));
            let pairs = _mm256_maddubs_epi16(aligned, _mm256_set1_epi16(1 << 8 | 10));
            _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100))
        };
        let packed = _mm256_packus_epi32(fours(rows[0], rows[2]), fours(rows[1], rows[3]));
        Some((_mm256_madd_epi16(packed, _mm256_set1_epi32(1 << 16 | 10_000)), start))
    }
}

/// A bit for each of the 64 bytes of two comparisons.
#[inline]
#[target_feature(enable = "avx2")]
pub fn bit_mask(low: __m256i, high: __m256i) -> u64 {
    u64::from(_mm256_movemask_epi8(low) as u32) | u64::from(_mm256_movemask_epi8(high) as u32) << 32
}
