//! Merges sorted runs of queries on disk, so that the queries of each source come together.

use super::scratch::Scratch;
use crate::error::Result;
use crate::game::Width;
use crate::solver::slots::Slots;

/// Slots on disk, in ascending order of source.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// In bytes.
    pub offset: u64,
    pub rows: usize,
}

impl Run {
    /// Splits off its first `rows` rows.
    pub fn take_front(&mut self, rows: usize, width: Width) -> Self {
        let front = Self { offset: self.offset, rows };
        self.offset += (rows * Slots::bytes_each(width)) as u64;
        self.rows -= rows;
        front
    }
}

/// What is left of one run.
struct Cursor {
    rest: Run,
    /// The source of its first row.
    first: u64,
    /// The source of the first row beyond its quota, or `u64::MAX` if it has none.
    beyond: u64,
}

/// Hands the runs out a range of sources at a time.
///
/// A source is split only if one run has more than its quota of it. Its pieces then come one after
/// another, with no other source among them, so the same engine gets each and still has the table.
pub struct Merge<'a> {
    scratch: &'a Scratch,
    width: Width,
    cursors: Vec<Cursor>,
    /// The most rows that one run gives to a range.
    quota: usize,
    /// The lowest source of the last range.
    last_lowest: Option<u64>,
}

impl<'a> Merge<'a> {
    /// Ranges will have at most `max_rows` rows, which must be at least one for each run.
    pub fn new(scratch: &'a Scratch, runs: &[Run], width: Width, max_rows: usize) -> Result<Self> {
        let quota = max_rows / runs.len().max(1);
        let mut merge = Self { scratch, width, cursors: vec![], quota, last_lowest: None };
        merge.cursors = runs.iter().map(|&run| merge.cursor(run)).collect::<Result<_>>()?;
        Ok(merge)
    }

    /// The pieces of the runs that make up the next range; none at the end.
    pub fn next_range(&mut self) -> Result<Vec<Run>> {
        self.cursors.retain(|cursor| cursor.rest.rows > 0);
        let lowest = self.cursors.iter().map(|cursor| cursor.first).min().unwrap_or(0);
        // Every row of a source below this lies within the quotas.
        let complete_below = self.cursors.iter().map(|cursor| cursor.beyond).min().unwrap_or(0);
        let is_split = self.last_lowest.replace(lowest) == Some(lowest) || complete_below == lowest;
        let end = if is_split { lowest + 1 } else { complete_below };
        let mut pieces = vec![];
        for index in 0..self.cursors.len() {
            if self.cursors[index].first < end {
                let mut rest = self.cursors[index].rest;
                pieces.push(rest.take_front(self.rows_below(rest, end)?, self.width));
                self.cursors[index] = self.cursor(rest)?;
            }
        }
        Ok(pieces)
    }

    fn cursor(&self, rest: Run) -> Result<Cursor> {
        let (first, beyond) = (self.source(rest, 0)?, self.source(rest, self.quota)?);
        Ok(Cursor { rest, first, beyond })
    }

    /// How many rows within the quota have a source below `end`, by binary search.
    fn rows_below(&self, run: Run, end: u64) -> Result<usize> {
        let (mut low, mut high) = (0, run.rows.min(self.quota));
        while low < high {
            let middle = low + (high - low) / 2;
            if self.source(run, middle)? < end { low = middle + 1 } else { high = middle }
        }
        Ok(low)
    }

    /// The source of one row, or `u64::MAX` beyond the end of the run.
    fn source(&self, run: Run, row: usize) -> Result<u64> {
        if row >= run.rows {
            return Ok(u64::MAX);
        }
        let offset = run.offset + (row * Slots::bytes_each(self.width)) as u64;
        let (mut narrow, mut wide) = ([0u32], [0u64]);
        match self.width {
            Width::Narrow => self.scratch.read_at(offset, &mut narrow).map(|()| narrow[0].into()),
            Width::Wide => self.scratch.read_at(offset, &mut wide).map(|()| wide[0]),
        }
    }
}
