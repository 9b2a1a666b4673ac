//! Answers each query by itself, with no table, for rules made of `+1`, `-1` and multipliers.
//!
//! [`recurrence`] serves all such rules. For the default moves, [`ladder`] climbs the same
//! recurrence a byte at a time, and [`kernel`] does it in one look-up where K is small.

mod kernel;
mod ladder;
mod recurrence;

pub use recurrence::{Memo, Recurrence};

use super::planner::ROWS_PER_TASK;
use crate::error::Result;
use crate::game::{Pair, Query, Rule, Word};
use crate::simd::Simd;

/// Queries are checked and narrowed for the kernel in blocks that stay in the L1 cache.
const BLOCK: usize = 256;

/// Below this many queries, building the kernel's table would cost more than it saves.
const FEWEST_FOR_KERNEL: usize = 2048;

/// The `direct` engine.
#[derive(Clone, Debug)]
pub enum Direct {
    /// Constant time for each query.
    DefaultMoves {
        /// The last position of the board.
        max: u64,
        /// Chooses the kernel.
        simd: Simd,
    },
    /// Logarithmic time for one multiplier, polylogarithmic for several.
    General(Recurrence),
}

impl Direct {
    /// The engine for `rule`, if it has one. Each [`Memo`] will stay within `memo_budget` bytes.
    pub fn new(rule: &Rule, simd: Simd, memo_budget: u64) -> Option<Self> {
        if rule.has_default_moves() {
            Some(Self::DefaultMoves { max: rule.max(), simd })
        } else {
            Recurrence::new(rule, memo_budget).map(Self::General)
        }
    }

    /// How many rows make a task worth handing to a thread.
    pub fn rows_per_task(&self) -> usize {
        match self {
            // A query can take milliseconds, so even a few hundred should use every core.
            Self::General(recurrence) if recurrence.is_costly() => 16,
            _ => ROWS_PER_TASK,
        }
    }

    /// Answers queries that lie on the board, on the calling thread.
    pub fn solve<W: Word>(
        &self,
        queries: &[Pair<W>],
        answers: &mut [Pair<W>],
        memo: &mut Memo,
    ) -> Result<()> {
        assert_eq!(queries.len(), answers.len());
        match *self {
            Self::DefaultMoves { max, simd } => solve_default(queries, answers, max, simd),
            Self::General(ref recurrence) => {
                for (&[n, k], answer) in queries.iter().zip(answers) {
                    *answer = recurrence.solve(Query::new(n.into(), k.into()), memo)?.to_pair();
                }
            }
        }
        Ok(())
    }
}

fn solve_default<W: Word>(queries: &[Pair<W>], answers: &mut [Pair<W>], max: u64, simd: Simd) {
    use bytemuck::{cast_slice, cast_slice_mut};
    // An even board gives the answers of the endless line; no K equals `u64::MAX`.
    let odd_max = if max % 2 == 1 { max } else { u64::MAX };
    let may_use_kernel = queries.len() >= FEWEST_FOR_KERNEL;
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
        for (small, query) in small.iter_mut().zip(queries) {
            *small = query.map(|position| position.into() as u32 % kernel::POSITIONS);
        }
        kernel::solve(&small, &mut solved, odd_max, simd);
        for (answer, solved) in answers.iter_mut().zip(solved) {
            *answer = solved.map(|value| W::narrow(value.into()));
        }
        if reached == queries.len() {
            return;
        }
    }
    for (query, answer) in queries.iter().zip(answers) {
        if !(kernel.is_some() && in_reach(query)) {
            *answer = ladder::solve(query[0].into(), query[1].into(), odd_max).map(W::narrow);
        }
    }
}
