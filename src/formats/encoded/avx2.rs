//! Spells numbers of up to seven digits four at a time, one in each 64-bit lane.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::spelled::Spelled;
use crate::game::Word;
use crate::simd::Avx2;

/// Spells all of `values` into `out`, whose patterns have been set, unless one of them is too large.
pub fn spell<W: Word>(_proof: Avx2, values: &[[W; 4]], out: &mut Spelled) -> bool {
    // SAFETY: an `Avx2` exists only if the processor has AVX2.
    unsafe { spell_fours(values, out) }
}

#[target_feature(enable = "avx2")]
fn spell_fours<W: Word>(values: &[[W; 4]], out: &mut Spelled) -> bool {
    let mut all = _mm256_setzero_si256();
    let texts = &mut out.texts.as_chunks_mut::<4>().0[..values.len()];
    // One loop would be a chain of dependencies too long for the processor to overlap.
    for (four, text) in values.iter().zip(&mut *texts) {
        let values = cast(four.map(Into::<u64>::into));
        all = _mm256_or_si256(all, values);
        *text = cast(digits(values));
    }
    let (patterns, lengths) = (out.patterns.as_chunks::<4>().0, out.lengths.as_chunks_mut::<4>().0);
    for ((texts, &patterns), lengths) in texts.iter_mut().zip(patterns).zip(lengths) {
        let digits = cast(*texts);
        // Adding one carries through exactly the leading zeros. The last digit never counts as one.
        let is_zero = _mm256_cmpeq_epi8(digits, _mm256_set1_epi64x(-1 << 48));
        let leading =
            _mm256_andnot_si256(_mm256_add_epi64(is_zero, _mm256_set1_epi64x(1)), is_zero);
        let zero_bits =
            _mm256_sad_epu8(_mm256_and_si256(leading, _mm256_set1_epi8(8)), _mm256_setzero_si256());
        *texts = cast(_mm256_srlv_epi64(_mm256_or_si256(digits, cast(patterns)), zero_bits));
        *lengths = cast(_mm256_sub_epi64(_mm256_set1_epi64x(8), _mm256_srli_epi64::<3>(zero_bits)));
    }
    _mm256_testz_si256(all, _mm256_set1_epi64x(-1 << 23)) == 1
}

/// Seven digits in each lane, the first in its lowest byte. Each step splits every part into a
/// quotient and, above it, a remainder, by a scaled reciprocal that is exact over that part's range.
#[inline]
#[target_feature(enable = "avx2")]
fn digits(values: __m256i) -> __m256i {
    let high = _mm256_srli_epi64::<40>(_mm256_mul_epu32(values, _mm256_set1_epi64x(109_951_163)));
    let low = _mm256_sub_epi64(values, _mm256_mul_epu32(high, _mm256_set1_epi64x(10_000)));
    let fours = _mm256_or_si256(high, _mm256_slli_epi64::<32>(low));
    let high = _mm256_srli_epi16::<3>(_mm256_mulhi_epu16(fours, _mm256_set1_epi16(5243)));
    let low = _mm256_sub_epi16(fours, _mm256_mullo_epi16(high, _mm256_set1_epi16(100)));
    let pairs = _mm256_or_si256(high, _mm256_slli_epi32::<16>(low));
    let high = _mm256_mulhi_epu16(pairs, _mm256_set1_epi16(6554));
    let low = _mm256_sub_epi16(pairs, _mm256_mullo_epi16(high, _mm256_set1_epi16(10)));
    // The first of the eight digits is 0, and makes way for the separator.
    _mm256_srli_epi64::<8>(_mm256_or_si256(high, _mm256_slli_epi16::<8>(low)))
}
