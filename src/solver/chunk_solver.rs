//! Gives one chunk its final answers, from its groups or query by query.

use bytemuck::cast_slice_mut;

use super::by_source::Grouped;
use super::single::Single;
use super::slots::NO_TABLE;
use super::state::State;
use crate::error::{Failure, Result};
use crate::game::{Answer, Chunk, Direction, Pair, Pairs, Query, Word, with_pairs};
use crate::observer::Observer;

/// One thread's engine and buffers.
///
/// Its methods return the queries that failed, in order. Unless it skips failures, the answers after
/// the first of those mean nothing.
pub struct ChunkSolver<'a> {
    state: &'a State,
    observer: &'a dyn Observer,
    skips_failures: bool,
    single: Single<'a>,
}

impl<'a> ChunkSolver<'a> {
    pub fn new(state: &'a State, observer: &'a dyn Observer, skips_failures: bool) -> Self {
        Self { state, observer, skips_failures, single: Single::new(state, observer) }
    }

    /// The effort of the queries that were answered one by one since the last call.
    pub fn take_spent_ns(&mut self) -> u64 {
        std::mem::take(&mut self.single.spent_ns)
    }

    /// Answers each query by itself.
    pub fn solve(&mut self, chunk: &mut Chunk) -> Result<Vec<Failure>> {
        chunk.make_room_for_answers();
        let failures = match chunk {
            Chunk::Wide(Pairs { queries, answers }) => {
                self.single.solve(queries, cast_slice_mut(answers), self.skips_failures)?
            }
            Chunk::Narrow(pairs) => {
                if self.single.solve_narrow(&pairs.queries, &mut pairs.answers) {
                    vec![]
                } else {
                    self.solve_rows(pairs, (0..pairs.queries.len()).collect())?
                }
            }
        };
        self.observer.advance(chunk.rows() as u64);
        Ok(with_pairs!(chunk, pairs => self.finish(pairs, failures)))
    }

    /// As [`Self::solve`], but looks a query up if the table of its source is at hand.
    pub fn solve_from_tables_at_hand(&mut self, chunk: &mut Chunk) -> Result<Vec<Failure>> {
        chunk.make_room_for_answers();
        with_pairs!(chunk, pairs => {
            for (&query, answer) in pairs.queries.iter().zip(&mut pairs.answers) {
                let [n, k] = Word::widen_pair(query);
                *answer = Word::narrow_pair([NO_TABLE, 0]);
                if let Some(table) = self.state.cache.get(n, Direction::Forward) {
                    *answer = table.get(k)?.to_pair();
                    self.state.counters.note_look_ups(&table, 1);
                }
            }
            let failures = self.fill_gaps(pairs)?;
            Ok(self.finish(pairs, failures))
        })
    }

    /// Takes the answers from `grouped`, in which the chunk starts at `first_row`. Rows that no table
    /// has answered are answered one by one.
    pub fn gather(
        &mut self,
        chunk: &mut Chunk,
        grouped: &Grouped,
        first_row: usize,
    ) -> Result<Vec<Failure>> {
        chunk.make_room_for_answers();
        with_pairs!(chunk, pairs => {
            grouped.gather(first_row, &mut pairs.answers);
            let failures = if grouped.has_gaps { self.fill_gaps(pairs)? } else { vec![] };
            Ok(self.finish(pairs, failures))
        })
    }

    fn fill_gaps<W: Word>(&mut self, pairs: &mut Pairs<W>) -> Result<Vec<Failure>> {
        let is_gap = |&row: &usize| pairs.answers[row][0] == W::narrow(NO_TABLE);
        let gaps: Vec<usize> = (0..pairs.queries.len()).filter(is_gap).collect();
        self.observer.advance(gaps.len() as u64);
        self.solve_rows(pairs, gaps)
    }

    /// Answers some `rows` one by one, through 64-bit copies of them.
    fn solve_rows<W: Word>(
        &mut self,
        pairs: &mut Pairs<W>,
        rows: Vec<usize>,
    ) -> Result<Vec<Failure>> {
        let queries: Vec<Pair<u64>> =
            rows.iter().map(|&row| W::widen_pair(pairs.queries[row])).collect();
        let mut answers = vec![Answer::UNREACHABLE; rows.len()];
        let mut failures = self.single.solve(&queries, &mut answers, self.skips_failures)?;
        for (&row, answer) in rows.iter().zip(answers) {
            pairs.answers[row] = answer.to_pair();
        }
        for failure in &mut failures {
            failure.index = rows[failure.index];
        }
        Ok(failures)
    }

    /// Adds the costs that overflowed to `failures`, and reduces the ways by the modulus.
    fn finish<W: Word>(&self, pairs: &mut Pairs<W>, mut failures: Vec<Failure>) -> Vec<Failure> {
        if self.state.checks_costs {
            let stop = failures.first().filter(|_| !self.skips_failures);
            for index in 0..stop.map_or(pairs.queries.len(), |failure| failure.index) {
                let [n, k] = W::widen_pair(pairs.queries[index]);
                if let Err(error) =
                    Answer::from_pair(pairs.answers[index]).checked(Query::new(n, k))
                {
                    failures.push(Failure { index, error });
                }
            }
            failures.sort_by_key(|failure| failure.index);
        }
        self.state.setup.counting.reduce_all(&mut pairs.answers);
        failures
    }
}
