//! Merges sorted runs of queries on disk, so that the queries of each origin come together.

use std::io;

use super::scratch::ScratchFile;
use crate::game::{Direction, Pair, Word};

/// Queries in a file, in ascending order of origin.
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
pub struct Merge<W> {
    cursors: Vec<Cursor>,
    direction: Direction,
    /// The most rows that one run gives to a batch.
    quota: usize,
    row: [Pair<W>; 1],
}

impl<W: Word> Merge<W> {
    /// Batches will have at most `max_rows` rows, which must be at least one for each run.
    pub fn new(
        file: &mut ScratchFile,
        runs: &[Run],
        direction: Direction,
        max_rows: usize,
    ) -> io::Result<Self> {
        let quota = max_rows / runs.len().max(1);
        let mut merge = Self { cursors: vec![], direction, quota, row: [Pair::default()] };
        for &run in runs {
            let cursor = merge.cursor(file, run)?;
            merge.cursors.push(cursor);
        }
        Ok(merge)
    }

    /// The parts of the runs that make up the next batch; none at the end.
    pub fn next_batch(&mut self, file: &mut ScratchFile) -> io::Result<Vec<Run>> {
        self.cursors.retain(|cursor| cursor.rest.rows > 0);
        let lowest = self.cursors.iter().map(|cursor| cursor.first).min().unwrap_or(0);
        // Every row of an origin below this lies within the quotas.
        let complete_below = self.cursors.iter().map(|cursor| cursor.beyond).min().unwrap_or(0);
        let end = complete_below.max(lowest + 1);
        let mut parts = vec![];
        for index in 0..self.cursors.len() {
            if self.cursors[index].first < end {
                let run = self.cursors[index].rest;
                let (part, rest) = run.split::<W>(self.rows_below(file, run, end)?);
                parts.push(part);
                self.cursors[index] = self.cursor(file, rest)?;
            }
        }
        Ok(parts)
    }

    fn cursor(&mut self, file: &mut ScratchFile, rest: Run) -> io::Result<Cursor> {
        let (first, beyond) = (self.origin(file, rest, 0)?, self.origin(file, rest, self.quota)?);
        Ok(Cursor { rest, first, beyond })
    }

    /// How many rows within the quota have an origin below `end`, by binary search.
    fn rows_below(&mut self, file: &mut ScratchFile, run: Run, end: u64) -> io::Result<usize> {
        let (mut low, mut high) = (0, run.rows.min(self.quota));
        while low < high {
            let middle = low + (high - low) / 2;
            if self.origin(file, run, middle)? < end { low = middle + 1 } else { high = middle }
        }
        Ok(low)
    }

    /// `u64::MAX` beyond the end of the run.
    fn origin(&mut self, file: &mut ScratchFile, run: Run, row: usize) -> io::Result<u64> {
        if row >= run.rows {
            return Ok(u64::MAX);
        }
        file.read_at(run.split::<W>(row).1.offset, &mut self.row)?;
        Ok(self.row[0][self.direction.origin()].into())
    }
}
