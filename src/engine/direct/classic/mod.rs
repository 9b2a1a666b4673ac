//! `direct` under the classic moves: [`kernel`] for long batches of small K, [`ladder`] for the rest.

mod kernel;
mod ladder;

use crate::game::{Pair, Word};
use crate::simd::Simd;
use crate::tuning::MIN_KERNEL_QUERIES;

/// Queries are checked and narrowed for the kernel in blocks that stay in the L1 cache.
const BLOCK: usize = 256;

/// Answers queries on the board `0..=max`.
pub fn solve<W: Word>(queries: &[Pair<W>], answers: &mut [Pair<W>], max: u64, simd: Simd) {
    use bytemuck::{cast_slice, cast_slice_mut};
    // An even board gives the answers of the endless line; no K equals `u64::MAX`.
    let odd_max = if max % 2 == 1 { max } else { u64::MAX };
    let may_use_kernel = queries.len() >= MIN_KERNEL_QUERIES;
    if size_of::<W>() == 4 && kernel::reaches(0, max) && may_use_kernel {
        return kernel::solve(cast_slice(queries), cast_slice_mut(answers), odd_max, simd);
    }
    for (queries, answers) in queries.chunks(BLOCK).zip(answers.chunks_mut(BLOCK)) {
        simd.run(
            #[inline(always)]
            || solve_mixed_block(queries, answers, odd_max, may_use_kernel.then_some(simd)),
        );
    }
}

/// Gives the kernel the queries that it reaches, if they are enough to pay for it, and the ladder the rest.
#[inline(always)]
fn solve_mixed_block<W: Word>(
    queries: &[Pair<W>],
    answers: &mut [Pair<W>],
    odd_max: u64,
    kernel: Option<Simd>,
) {
    let in_reach = |&[n, k]: &Pair<W>| kernel::reaches(n.into(), k.into());
    let reached = queries.iter().filter(|query| in_reach(query)).count();
    let kernel = kernel.filter(|_| reached >= BLOCK / 4);
    if let Some(simd) = kernel {
        let (mut small, mut solved) = ([[0u32; 2]; BLOCK], [[0u32; 2]; BLOCK]);
        for (small, &[n, k]) in small.iter_mut().zip(queries) {
            *small = [n.into() as u32 % kernel::POSITIONS, k.into() as u32 % kernel::POSITIONS];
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
