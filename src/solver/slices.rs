//! The caller's slices as the driver's input and output.

use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::answer_slice::AnswerSlice;
use super::ordered::for_each_in_order;
use super::query_list::QueryList;
use super::sink::{Answered, Pending, Sink};
use super::state::State;
use super::tables::Tables;
use super::window::{self, Window, WindowBuilder};
use crate::buffer::BufferPool;
use crate::error::{Error, Failure, Result};
use crate::game::{Answer, Chunk, Direction, Pairs, Word, with_pairs};
use crate::simd::Simd;
use crate::tuning::MAX_CHUNK_ROWS;

/// Where the answers of one chunk go.
pub struct Destination<'a> {
    /// The chunk's stretch of the caller's answers.
    answers: AnswerSlice<'a>,
    /// The rows of that stretch that the chunk has, if it does not have them all.
    picked: Option<Vec<u16>>,
}

const _: () = assert!(MAX_CHUNK_ROWS <= u16::MAX as usize);

/// Cuts `answers`, which are those from `first_row` on, into chunks of `chunk_rows`.
pub fn chunks(
    mut answers: AnswerSlice<'_>,
    first_row: usize,
    chunk_rows: usize,
) -> impl Iterator<Item = Pending<Destination<'_>>> + Send {
    (first_row..first_row + answers.rows()).step_by(chunk_rows).map(move |first_row| {
        let rows = chunk_rows.min(answers.rows());
        let notes = Destination { answers: answers.take_front(rows), picked: None };
        Pending { first_row: first_row as u64, rows, notes }
    })
}

/// Copies answers into the caller's slices.
pub struct SliceSink<'a> {
    simd: Simd,
    slices: PhantomData<&'a ()>,
}

impl SliceSink<'_> {
    pub fn new(simd: Simd) -> Self {
        Self { simd, slices: PhantomData }
    }
}

impl<'a> Sink for SliceSink<'a> {
    type Notes = Destination<'a>;
    type Encoded = ();
    const WRITES_IN_ORDER: bool = false;

    fn skips_failures(&self) -> bool {
        false
    }

    fn encode(&self, answered: Answered<'_>, to: &mut Destination<'a>, _: &mut ()) -> Result<()> {
        let Answered { first_row, chunk, failures, .. } = answered;
        let failure = failures.into_iter().next();
        let answered_rows = failure.as_ref().map_or(chunk.rows(), |failure| failure.index);
        let too_large = first_too_large(chunk, answered_rows, to.answers.largest());
        if let Some(Failure { index, error }) = too_large.or(failure) {
            let row = to.picked.as_ref().map_or(index, |picked| picked[index].into());
            return Err(error.in_batch(first_row as usize + row));
        }
        with_pairs!(chunk, pairs => {
            let answers = pairs.answers.iter().map(|&pair| Answer::from_pair(pair));
            self.simd.run(
                #[inline(always)]
                || to.answers.fill(to.picked.as_deref(), answers),
            );
        });
        Ok(())
    }

    fn write(&self, _: &Destination<'a>, _: &mut ()) -> Result<()> {
        Ok(())
    }
}

/// The first of the chunk's first `rows` answers that has a value above `largest`.
fn first_too_large(chunk: &Chunk, rows: usize, largest: i64) -> Option<Failure> {
    let Chunk::Wide(pairs) = chunk else { return None };
    if largest == i64::MAX {
        return None;
    }
    let values = pairs.answers[..rows].as_flattened();
    let place = values.iter().position(|value| value.signed() > largest)?;
    Some(Failure { index: place / 2, error: Error::AnswerOverflow { value: values[place] } })
}

/// The rows of a batch whose sources lie in a range.
pub struct SourceRange {
    direction: Direction,
    sources: RangeInclusive<u64>,
    /// The most rows that a window may hold.
    max_rows: usize,
}

/// Cuts the sources of `tables` into ranges whose rows fit in `max_bytes`. A source with more rows
/// than that gets a range to itself.
pub fn cut_by_source(
    state: &State,
    tables: &Tables<'_>,
    queries: QueryList<'_>,
    max_bytes: u64,
) -> Vec<SourceRange> {
    let row_bytes = window::bytes_per_row(state) + size_of::<u16>() as u64;
    let max_rows = (max_bytes / row_bytes).clamp(1, u64::from(u32::MAX / 4)) as usize;
    let direction = tables.direction;
    let mut counts = vec![0u32; tables.sources.count() as usize];
    queries.for_each(direction, |_, [source, _]| {
        let count = &mut counts[tables.sources.rank(source) as usize];
        *count = count.saturating_add(1);
    });
    let (mut ranges, mut rows) = (Vec::<SourceRange>::new(), 0);
    for (source, count) in tables.sources.iter().zip(counts) {
        rows += count as usize;
        match ranges.last_mut() {
            Some(range) if rows <= max_rows => range.sources = *range.sources.start()..=source,
            _ => {
                ranges.push(SourceRange { direction, sources: source..=source, max_rows });
                rows = count as usize;
            }
        }
    }
    ranges
}

impl SourceRange {
    /// Collects the next window of this range's rows, from the `chunks` of `queries` that are left.
    pub fn pick<'a>(
        &self,
        state: &State,
        queries: QueryList<'_>,
        chunks: &mut (impl Iterator<Item = Pending<Destination<'a>>> + Send),
    ) -> Result<Window<Destination<'a>>> {
        // Chunks in flight, and one that has been read ahead, still arrive once it is full.
        let capacity = self.max_rows + (state.threads.count() + 2) * MAX_CHUNK_ROWS;
        let mut window = WindowBuilder::new(state, capacity, &BufferPool::default())?;
        let is_full = AtomicBool::new(false);
        let next_chunk = || if is_full.load(Relaxed) { None } else { chunks.next() };
        let pick = |chunk: &mut Chunk, mut pending: Pending<Destination<'a>>| {
            let first = pending.first_row as usize;
            let queries = queries.slice(first..first + pending.rows);
            pending.notes.picked = Some(with_pairs!(chunk, pairs => self.filter(queries, pairs)));
            pending.rows = chunk.rows();
            Ok(pending)
        };
        let add = |chunk: &mut Chunk, pending: Pending<Destination<'a>>| {
            if pending.rows > 0 {
                window.push(chunk, pending);
            }
            is_full.store(window.rows > self.max_rows, Relaxed);
            Ok(())
        };
        let chunks = std::iter::from_fn(next_chunk);
        for_each_in_order(&state.threads, chunks, || Chunk::new(state.width), pick, add)?;
        Ok(window.finish())
    }

    /// Puts those of `queries` that are in this range into `pairs`, and returns their indices.
    fn filter<W: Word>(&self, queries: QueryList<'_>, pairs: &mut Pairs<W>) -> Vec<u16> {
        let (mut picked, mut count) = (vec![0; queries.rows()], 0);
        let (first, span) = (*self.sources.start(), self.sources.end() - self.sources.start());
        pairs.queries.resize(queries.rows(), Default::default());
        // Each row is written, and overwritten unless it counts: a branch would often be mispredicted.
        queries.for_each(Direction::Forward, |row, query| {
            (pairs.queries[count], picked[count]) = (W::narrow_pair(query), row as u16);
            count += usize::from(self.direction.source(query).wrapping_sub(first) <= span);
        });
        pairs.queries.truncate(count);
        picked[..count].to_vec()
    }
}
