//! Takes one block of queries through the levels.
//!
//! Each pass runs over the *active* queries, whose answers a deeper level might still improve.
//! Which of them stay active is unpredictable, so the list is compacted without a branch.

use super::arithmetic::Arithmetic;
use super::entry::LevelEntry;
use super::margins::Margins;
use super::shared::Levels;
use super::table::LevelTable;
use super::walk_lookup::WalkLookup;
use crate::game::{Answer, Counting, Pair, Query};
use crate::simd::Simd;
use crate::tuning::{LEVEL_ENTRY_NS, LEVEL_QUERY_NS, WIDE_LEVEL_ENTRY_NS};

/// The number of queries that go through the levels together. With their answers they fill the L1
/// cache.
pub const BLOCK_QUERIES: usize = 1024;

/// The states of a query after the level of no jumps.
const ANSWERED: u8 = 0;
const ACTIVE: u8 = 1;
const LEFT_OVER: u8 = 2;

/// A query that the tables have not answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leftover {
    pub index: usize,
    /// Whether that is only because a table has not been built yet.
    pub awaits_table: bool,
}

/// The lists of queries that one thread reuses from block to block.
#[derive(Debug, Default)]
pub struct BlockLists {
    /// The queries of the last block that were not answered, in ascending order of index.
    pub leftovers: Vec<Leftover>,
    /// The indices of the active queries.
    active: Vec<u16>,
}

pub struct QueryBlock<'a> {
    pub levels: &'a Levels,
    pub margins: Margins,
    pub queries: &'a [Pair<u64>],
    /// The best answer to each query over the levels so far.
    pub answers: &'a mut [Answer],
    pub lists: &'a mut BlockLists,
}

impl QueryBlock<'_> {
    /// Answers the block. Returns the estimated nanoseconds.
    pub fn solve<A: Arithmetic>(&mut self, walks: &impl WalkLookup<A>, simd: Simd) -> u64 {
        simd.run(
            #[inline(always)]
            || {
                if self.levels.is_reversed {
                    self.solve_levels::<A, true>(walks)
                } else {
                    self.solve_levels::<A, false>(walks)
                }
            },
        )
    }

    #[inline(always)]
    fn solve_levels<A: Arithmetic, const REVERSED: bool>(
        &mut self,
        walks: &impl WalkLookup<A>,
    ) -> u64 {
        let mut spent_ns = LEVEL_QUERY_NS * self.queries.len() as u64;
        self.walk::<A, REVERSED>(walks);
        for level in 1.. {
            let active = self.lists.active.len();
            if active == 0 {
                break;
            }
            let table = match self.levels.table(level, active) {
                Some(Some(table)) => table,
                unbuilt => {
                    self.abandon_active(unbuilt.is_none());
                    break;
                }
            };
            let next_product = self.levels.next_product(level).unwrap_or(u64::MAX);
            // With a constant width the loop over a row unrolls.
            match table.width {
                1 => self.jump::<A, REVERSED>(walks, table, 1, next_product),
                2 => self.jump::<A, REVERSED>(walks, table, 2, next_product),
                width => self.jump::<A, REVERSED>(walks, table, width, next_product),
            }
            let entry_ns = if table.width <= 2 { LEVEL_ENTRY_NS } else { WIDE_LEVEL_ENTRY_NS };
            spent_ns += entry_ns * (active * (table.width + 1)) as u64;
        }
        self.finish::<A>();
        spent_ns
    }

    /// The level of no jumps. Its first loop has no branch, so that it can be vectorised.
    #[inline(always)]
    fn walk<A: Arithmetic, const REVERSED: bool>(&mut self, walks: &impl WalkLookup<A>) {
        let Self { levels, margins, queries, answers, lists } = self;
        let (margins, has_jumps) = (*margins, levels.next_product(0).is_some());
        let next_product = levels.next_product(0).unwrap_or(u64::MAX);
        // A query that needs a level with no table is left over at once, to save the passes before
        // it.
        let too_deep = levels.first_untabled.unwrap_or(0);
        let mut states = [ANSWERED; BLOCK_QUERIES];
        for ((&query, answer), state) in queries.iter().zip(answers.iter_mut()).zip(&mut states) {
            let query = oriented::<REVERSED>(query);
            *answer = walks.get(query.k as i64 - query.n as i64);
            let is_deep = has_jumps & (A::multiply(query.n, too_deep) <= query.k);
            let is_left_over = !margins.is_inner(query) | is_deep;
            let goes_on = has_jumps & margins.may_improve::<A>(query, answer.steps, next_product);
            *state = if is_left_over { LEFT_OVER } else { u8::from(goes_on) };
        }
        lists.active.resize(BLOCK_QUERIES, 0);
        let (active, mut kept) = (&mut lists.active[..BLOCK_QUERIES], 0);
        for (index, &state) in states[..queries.len()].iter().enumerate() {
            if state == LEFT_OVER {
                lists.leftovers.push(Leftover { index, awaits_table: false });
            }
            active[kept % BLOCK_QUERIES] = index as u16;
            kept += usize::from(state & ACTIVE);
        }
        lists.active.truncate(kept);
    }

    /// Merges the routes of one level into the answers of the active queries.
    #[inline(always)]
    fn jump<A: Arithmetic, const REVERSED: bool>(
        &mut self,
        walks: &impl WalkLookup<A>,
        table: &LevelTable,
        width: usize,
        next_product: u64,
    ) {
        let BlockLists { leftovers, active: all_active } = self.lists;
        let (margins, divisor, entries) = (self.margins, table.product, &table.entries[..]);
        let (queries, answers) = (self.queries, &mut self.answers[..self.queries.len()]);
        let (active, mut kept) = (&mut all_active[..], 0);
        for place in 0..active.len() {
            let index = usize::from(active[place]);
            let query = oriented::<REVERSED>(queries[index]);
            let quotient = A::divide(query.k, divisor);
            if quotient < margins.min_quotient {
                leftovers.push(Leftover { index, awaits_table: false });
                continue;
            }
            let (row, mut best) = ((query.k - quotient * divisor.get()) as usize, answers[index]);
            for entry in &entries[row * width..][..width] {
                let walk = walks.get(quotient as i64 - query.n as i64 + i64::from(entry.offset));
                best = merge::<A>(best, walk, entry);
            }
            answers[index] = best;
            active[kept] = index as u16;
            kept += usize::from(margins.may_improve::<A>(query, best.steps, next_product));
        }
        all_active.truncate(kept);
    }

    /// Lists every active query as left over.
    fn abandon_active(&mut self, awaits_table: bool) {
        let BlockLists { leftovers, active } = self.lists;
        leftovers
            .extend(active.iter().map(|&index| Leftover { index: index.into(), awaits_table }));
    }

    /// Turns saturated steps into "unreachable", and saturated ways into "2^63 or more". A query is
    /// left over where that may be wrong: if costs can overflow, or if the ways are wanted modulo a
    /// number.
    #[inline(always)]
    fn finish<A: Arithmetic>(&mut self) {
        for answer in self.answers.iter_mut() {
            let has_route = mask(answer.steps < A::NO_ROUTE);
            let ways = (answer.ways | mask(answer.ways >= 1 << 63)) & has_route;
            *answer = Answer { steps: answer.steps | !has_route, ways };
        }
        let is_exact = self.levels.walks.counting == Counting::Exact;
        if is_exact && !self.levels.costs_may_overflow {
            return;
        }
        for (index, answer) in self.answers.iter().enumerate() {
            let is_doubtful = if answer.is_reachable() {
                !is_exact && answer.ways().is_none()
            } else {
                self.levels.costs_may_overflow
            };
            if is_doubtful {
                self.lists.leftovers.push(Leftover { index, awaits_table: false });
            }
        }
    }
}

#[inline(always)]
fn oriented<const REVERSED: bool>([n, k]: Pair<u64>) -> Query {
    if REVERSED { Query::new(k, n) } else { Query::new(n, k) }
}

/// All ones where `condition` holds: a choice without a branch.
#[inline(always)]
fn mask(condition: bool) -> u64 {
    u64::from(condition).wrapping_neg()
}

/// Merges the routes that take `walk` and then `entry` into `best`. The ways saturate at
/// `u64::MAX`.
#[inline(always)]
fn merge<A: Arithmetic>(best: Answer, walk: Answer, entry: &LevelEntry) -> Answer {
    let cost = A::add_entry(walk.steps, entry);
    let steps = best.steps.min(cost);
    let ways = walk.ways.saturating_mul(entry.ways.into());
    let ways = (best.ways & mask(best.steps == steps)).saturating_add(ways & mask(cost == steps));
    Answer { steps, ways }
}
