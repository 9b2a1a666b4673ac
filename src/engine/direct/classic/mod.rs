//! `direct` under the classic moves: [`kernel`] for long batches of small K, [`ladder`] for the rest.

mod kernel;
mod ladder;

use crate::game::{Pair, Word};
use crate::simd::Simd;
use crate::tuning::MIN_KERNEL_QUERIES;

/// Queries are checked and narrowed for the kernel in blocks of this many, which stay in the L1
/// cache.
const BLOCK_QUERIES: usize = 256;

/// Answers 32-bit queries on the board `0..=max`. If the kernel reaches the whole board, it takes
/// them as they are, with no check and no copy.
pub fn solve_narrow(queries: &[Pair<u32>], answers: &mut [Pair<u32>], max: u64, simd: Simd) {
    if kernel::reaches(0, max) && queries.len() >= MIN_KERNEL_QUERIES {
        kernel::solve(queries, answers, odd_max(max), simd);
    } else {
        solve_in_blocks(queries, answers, max, simd);
    }
}

/// Answers 64-bit queries on the board `0..=max`.
pub fn solve_wide(queries: &[Pair<u64>], answers: &mut [Pair<u64>], max: u64, simd: Simd) {
    solve_in_blocks(queries, answers, max, simd);
}

/// The only target whose answer differs from that on the endless line: the board's last cell, if it
/// is odd. Otherwise `u64::MAX`, which no K equals.
fn odd_max(max: u64) -> u64 {
    if max % 2 == 1 { max } else { u64::MAX }
}

fn solve_in_blocks<W: Word>(queries: &[Pair<W>], answers: &mut [Pair<W>], max: u64, simd: Simd) {
    let odd_max = odd_max(max);
    let may_use_kernel = queries.len() >= MIN_KERNEL_QUERIES;
    for (queries, answers) in queries.chunks(BLOCK_QUERIES).zip(answers.chunks_mut(BLOCK_QUERIES)) {
        simd.run(
            #[inline(always)]
            || solve_mixed_block(queries, answers, odd_max, may_use_kernel.then_some(simd)),
        );
    }
}

/// Answers the queries in the kernel's reach by the kernel, if there are enough to repay the
/// copying, and the rest by the ladder.
#[inline(always)]
fn solve_mixed_block<W: Word>(
    queries: &[Pair<W>],
    answers: &mut [Pair<W>],
    odd_max: u64,
    kernel: Option<Simd>,
) {
    let in_reach = |&[n, k]: &Pair<W>| kernel::reaches(n.into(), k.into());
    let reached = queries.iter().filter(|query| in_reach(query)).count();
    let kernel = kernel.filter(|_| reached >= BLOCK_QUERIES / 4);
    if let Some(simd) = kernel {
        let (mut small, mut solved) = ([[0u32; 2]; BLOCK_QUERIES], [[0u32; 2]; BLOCK_QUERIES]);
        for (small, &[n, k]) in small.iter_mut().zip(queries) {
            *small = [
                n.into() as u32 % kernel::POSITION_LIMIT,
                k.into() as u32 % kernel::POSITION_LIMIT,
            ];
        }
        kernel::solve(&small, &mut solved, odd_max, simd);
        for (answer, [steps, ways]) in answers.iter_mut().zip(solved) {
            *answer = [W::narrow(steps.into()), W::narrow(ways.into())];
        }
        if reached == queries.len() {
            return;
        }
    }
    for (query, answer) in queries.iter().zip(answers) {
        if !(kernel.is_some() && in_reach(query)) {
            *answer = W::narrow_pair(ladder::solve(query[0].into(), query[1].into(), odd_max));
        }
    }
}
