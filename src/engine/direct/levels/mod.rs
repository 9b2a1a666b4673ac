//! Answers a block of queries from small tables, level by level.
//!
//! A *level* is a product P of jump factors. Its [`table`] lists the takeoffs near K / P, and each
//! route of that level starts with a walk from N to one of them. Levels are tried in ascending
//! order of P. A query is finished once K / P lies so far below N that no deeper level can improve
//! its answer, which for most queries is after one or two.

mod arithmetic;
mod block;
mod entry;
mod margins;
mod shared;
mod table;
mod walk_lookup;

use crate::game::{Answer, Pair};
use crate::simd::Simd;
use crate::tuning::SEARCH_NS;
use arithmetic::{Large, Small};
use block::QueryBlock;
pub use block::{BLOCK_QUERIES, BlockLists, Leftover};
pub use shared::Levels;

/// Answers up to [`BLOCK_QUERIES`] queries, except those that it puts in `lists.leftovers`. Returns
/// the estimated nanoseconds.
pub fn solve(
    levels: &Levels,
    queries: &[Pair<u64>],
    answers: &mut [Answer],
    lists: &mut BlockLists,
    simd: Simd,
) -> u64 {
    lists.leftovers.clear();
    let Some(margins) = levels.margins else {
        let leftover = |index| Leftover { index, awaits_table: false };
        lists.leftovers.extend((0..queries.len()).map(leftover));
        return 0;
    };
    let mut block = QueryBlock { levels, margins, queries, answers, lists };
    let spent_ns = match &levels.unit_walks {
        Some(unit) if levels.is_small => block.solve::<Small>(unit, simd),
        Some(unit) => block.solve::<Large>(unit, simd),
        None => match levels.flat_walks(queries.len()) {
            Some(flat) => block.solve::<Small>(flat, simd),
            // Evaluating the polynomials is charged only if no flat array will replace them.
            None if levels.expects_flat_walks() => block.solve::<Large>(&*levels.walks, simd),
            None => block.solve::<Large>(&*levels.walks, simd) + SEARCH_NS * queries.len() as u64,
        },
    };
    lists.leftovers.sort_unstable();
    lists.leftovers.dedup_by_key(|leftover| leftover.index);
    spent_ns
}
