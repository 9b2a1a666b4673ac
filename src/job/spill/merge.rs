//! Merges sorted runs of queries on disk, so that the queries of each origin come together.

use std::marker::PhantomData;

use super::scratch::Scratch;
use crate::error::Result;
use crate::game::{Direction, Pair, Word};

/// Queries on disk, in ascending order of origin.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// In bytes.
    pub offset: u64,
    pub rows: usize,
}

impl Run {
    /// Its first `rows` rows, and the rest.
    pub fn split<W>(self, rows: usize) -> (Self, Self) {
        let offset = self.offset + (rows * size_of::<Pair<W>>()) as u64;
        (Self { rows, ..self }, Self { offset, rows: self.rows - rows })
    }
}

/// What is left of one run.
struct Cursor {
    rest: Run,
    /// The origin of its first row.
    first: u64,
    /// The origin of the first row beyond its quota, or `u64::MAX` if it has none.
    beyond: u64,
}

/// Hands the runs out in batches. An origin is split between batches only if one run has more than
/// its quota of it, and then those batches follow one another.
pub struct Merge<'a, W> {
    scratch: &'a Scratch,
    cursors: Vec<Cursor>,
    direction: Direction,
    /// The most rows that one run gives to a batch.
    quota: usize,
    word: PhantomData<W>,
}

impl<'a, W: Word> Merge<'a, W> {
    /// Batches will have at most `max_rows` rows, which must be at least one for each run.
    pub fn new(
        scratch: &'a Scratch,
        runs: &[Run],
        direction: Direction,
        max_rows: usize,
    ) -> Result<Self> {
        let quota = max_rows / runs.len().max(1);
        let mut merge = Self { scratch, cursors: vec![], direction, quota, word: PhantomData };
        for &run in runs {
            let cursor = merge.cursor(run)?;
            merge.cursors.push(cursor);
        }
        Ok(merge)
    }

    /// The parts of the runs that make up the next batch; none at the end.
    pub fn next_batch(&mut self) -> Result<Vec<Run>> {
        self.cursors.retain(|cursor| cursor.rest.rows > 0);
        let lowest = self.cursors.iter().map(|cursor| cursor.first).min().unwrap_or(0);
        // Every row of an origin below this lies within the quotas.
        let complete_below = self.cursors.iter().map(|cursor| cursor.beyond).min().unwrap_or(0);
        let end = complete_below.max(lowest + 1);
        let mut parts = vec![];
        for index in 0..self.cursors.len() {
            if self.cursors[index].first < end {
                let run = self.cursors[index].rest;
                let (part, rest) = run.split::<W>(self.rows_below(run, end)?);
                parts.push(part);
                self.cursors[index] = self.cursor(rest)?;
            }
        }
        Ok(parts)
    }

    fn cursor(&self, rest: Run) -> Result<Cursor> {
        let (first, beyond) = (self.origin(rest, 0)?, self.origin(rest, self.quota)?);
        Ok(Cursor { rest, first, beyond })
    }

    /// How many rows within the quota have an origin below `end`, by binary search.
    fn rows_below(&self, run: Run, end: u64) -> Result<usize> {
        let (mut low, mut high) = (0, run.rows.min(self.quota));
        while low < high {
            let middle = low + (high - low) / 2;
            if self.origin(run, middle)? < end { low = middle + 1 } else { high = middle }
        }
        Ok(low)
    }

    /// `u64::MAX` beyond the end of the run.
    fn origin(&self, run: Run, row: usize) -> Result<u64> {
        if row >= run.rows {
            return Ok(u64::MAX);
        }
        let mut query = Pair::<W>::default();
        self.scratch.read_at(run.split::<W>(row).1.offset, &mut query)?;
        Ok(query[self.direction.origin()].into())
    }
}
