//! The constant-time kernel on eight queries at once. It follows `kernel::solve_one` line by line.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::kernel::Tails;
use crate::game::Pair;
use crate::simd::Avx2;

/// Answers whole vectors of queries from the front, and returns how many that was.
pub fn solve(
    _proof: Avx2,
    queries: &[Pair<u32>],
    answers: &mut [Pair<u32>],
    odd_max: u32,
    tails: &Tails,
) -> usize {
    let (queries, answers) = (queries.as_chunks().0, answers.as_chunks_mut().0);
    // SAFETY: an `Avx2` exists only if the processor has AVX2.
    unsafe { solve_vectors(queries, answers, odd_max, tails) };
    8 * queries.len()
}

#[target_feature(enable = "avx2")]
fn solve_vectors(
    queries: &[[Pair<u32>; 8]],
    answers: &mut [[Pair<u32>; 8]],
    odd_max: u32,
    tails: &Tails,
) {
    for (&queries, answers) in queries.iter().zip(answers) {
        // Splitting the pairs shuffles the lanes, and joining the answers undoes exactly that.
        let [low, high]: [__m256; 2] = cast(queries);
        let n = cast(_mm256_shuffle_ps::<0b10_00_10_00>(low, high));
        let k = cast(_mm256_shuffle_ps::<0b11_01_11_01>(low, high));
        let (steps, ways) = solve_lanes(n, k, _mm256_set1_epi32(odd_max as i32), tails);
        *answers = cast([_mm256_unpacklo_epi32(steps, ways), _mm256_unpackhi_epi32(steps, ways)]);
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn solve_lanes(n: __m256i, k: __m256i, odd_max: __m256i, tails: &Tails) -> (__m256i, __m256i) {
    let (add, sub) = (|a, b| _mm256_add_epi32(a, b), |a, b| _mm256_sub_epi32(a, b));
    let (equal, above) = (|a, b| _mm256_cmpeq_epi32(a, b), |a, b| _mm256_cmpgt_epi32(a, b));
    let and = |a, b| _mm256_and_si256(a, b);
    let double_if = |mask, value| add(value, and(mask, value));
    let float_bits = |value| cast(_mm256_cvtepi32_ps(value));
    let (one, two, byte) = (_mm256_set1_epi32(1), _mm256_set1_epi32(2), _mm256_set1_epi32(0xff));

    // A true comparison is -1 in its lane.
    let minus_last_step = and(equal(k, odd_max), above(k, n));
    let start = _mm256_max_epi32(n, two);
    let entered = add(k, minus_last_step);
    let target = _mm256_max_epi32(entered, start);

    let doublings = _mm256_srli_epi32::<23>(sub(float_bits(target), float_bits(start)));
    let a = _mm256_srlv_epi32(target, doublings);
    let index = sub(target, _mm256_sllv_epi32(sub(a, one), doublings));
    let index = and(index, _mm256_set1_epi32(tails.len() as i32 - 1));
    // SAFETY: the table's length is a power of two, and every index has just been masked to it.
    let tail = unsafe { _mm256_i32gather_epi32::<4>(tails.as_ptr().cast(), index) };

    let via = |x, tail_steps, tail_ways| {
        let (walking, doubling) = (sub(x, start), sub(add(start, one), _mm256_srli_epi32::<1>(x)));
        let steps = add(_mm256_min_epi32(walking, doubling), and(tail_steps, byte));
        (steps, double_if(equal(walking, doubling), and(tail_ways, byte)))
    };
    let via_a = via(a, tail, _mm256_srli_epi32::<8>(tail));
    let via_b = via(add(a, one), _mm256_srli_epi32::<16>(tail), _mm256_srli_epi32::<24>(tail));
    let steps = _mm256_min_epi32(via_a.0, via_b.0);
    let ways = add(and(equal(via_a.0, steps), via_a.1), and(equal(via_b.0, steps), via_b.1));

    let walks = above(start, entered);
    let steps = sub(add(steps, sub(start, n)), minus_last_step);
    (
        _mm256_blendv_epi8(steps, _mm256_abs_epi32(sub(n, k)), walks),
        _mm256_blendv_epi8(double_if(above(two, n), ways), one, walks),
    )
}
