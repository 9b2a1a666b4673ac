//! Queries that can be read in any order and more than once, whatever memory they lie in.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::game::{Board, Chunk, Direction, Pair, Word};
use crate::simd::Simd;

/// The queries of one call of `read`: enough to hide the call, and few enough for the L1 cache.
const BLOCK_ROWS: usize = 512;

/// Fills a slice with the queries from an index on.
pub type ReadQueries<'a> = &'a (dyn Fn(usize, &mut [Pair<u64>]) + Sync);

#[derive(Clone, Copy)]
enum Origin<'a> {
    /// The caller's memory, in whatever layout.
    Caller(ReadQueries<'a>),
    /// A window's, which is read in place. Its queries lie on the board, and count from `min`.
    Window { cells: &'a [Pair<u32>], min: u64 },
}

#[derive(Clone, Copy)]
pub struct QueryList<'a> {
    origin: Origin<'a>,
    /// The index that the origin knows the first query by.
    first: usize,
    rows: usize,
    /// Whether a value of 2^63 or more stands for a negative one.
    is_signed: bool,
}

impl<'a> QueryList<'a> {
    pub fn new(rows: usize, read: ReadQueries<'a>) -> Self {
        Self { origin: Origin::Caller(read), first: 0, rows, is_signed: false }
    }

    /// Queries on a board that starts at `min`, as the numbers of their cells.
    pub fn of_cells(cells: &'a [Pair<u32>], min: u64) -> Self {
        Self {
            origin: Origin::Window { cells, min },
            first: 0,
            rows: cells.len(),
            is_signed: false,
        }
    }

    /// Says whether the caller's integers can be negative.
    pub fn signed(self, is_signed: bool) -> Self {
        Self { is_signed, ..self }
    }

    pub fn rows(self) -> usize {
        self.rows
    }

    pub fn slice(self, rows: Range<usize>) -> Self {
        assert!(rows.end <= self.rows, "the rows lie within the list");
        Self { first: self.first + rows.start, rows: rows.len(), ..self }
    }

    /// The piece of this `index`, if the list is cut into pieces of `rows` rows.
    pub fn piece(self, index: usize, rows: usize) -> Self {
        self.slice(index * rows..self.rows.min((index + 1) * rows))
    }

    /// Copies the queries to `queries`, which has room for exactly as many.
    pub fn copy_to(self, queries: &mut [Pair<u64>]) {
        match self.origin {
            Origin::Caller(read) => read(self.first, &mut queries[..self.rows]),
            Origin::Window { cells, min } => self.copy_cells(cells, min, queries),
        }
    }

    #[inline(always)]
    fn copy_cells<W: Word>(self, cells: &[Pair<u32>], min: u64, queries: &mut [Pair<W>]) {
        let cells = cells[self.first..][..self.rows].as_flattened();
        for (position, &cell) in queries.as_flattened_mut().iter_mut().zip(cells) {
            *position = W::narrow(min + u64::from(cell));
        }
    }

    /// Calls `visit` with the index of each query, and its source and target in this `direction`.
    #[inline(always)]
    pub fn for_each(self, direction: Direction, mut visit: impl FnMut(usize, Pair<u64>)) {
        // Choosing the columns once is quicker than swapping the ends of every query.
        let [source, target] = direction.orient([0, 1]);
        if let Origin::Window { cells, min } = self.origin {
            for (index, query) in cells[self.first..][..self.rows].iter().enumerate() {
                visit(index, [min + u64::from(query[source]), min + u64::from(query[target])]);
            }
            return;
        }
        self.for_each_block(
            #[inline(always)]
            |first, block| {
                for (offset, query) in block.iter().enumerate() {
                    visit(first + offset, [query[source], query[target]]);
                }
            },
        );
    }

    #[inline(always)]
    fn for_each_block(self, mut visit: impl FnMut(usize, &[Pair<u64>])) {
        let mut block = [[0; 2]; BLOCK_ROWS];
        for first in (0..self.rows).step_by(BLOCK_ROWS) {
            let block = &mut block[..BLOCK_ROWS.min(self.rows - first)];
            self.slice(first..first + block.len()).copy_to(block);
            visit(first, block);
        }
    }

    /// Makes these the queries of `chunk`, or fails as [`Self::check`] does.
    pub fn load(self, chunk: &mut Chunk, board: &Board, simd: Simd) -> Result<()> {
        let are_on_board = simd.run(
            #[inline(always)]
            || match chunk {
                Chunk::Wide(pairs) => {
                    pairs.queries.resize(self.rows, [0; 2]);
                    self.copy_to(&mut pairs.queries);
                    are_on_board(&pairs.queries, board)
                }
                Chunk::Narrow(pairs) => self.load_narrow(&mut pairs.queries, board),
            },
        );
        if are_on_board { Ok(()) } else { self.check(board, simd) }
    }

    #[inline(always)]
    fn load_narrow(self, queries: &mut Vec<Pair<u32>>, board: &Board) -> bool {
        let mut all_on_board = true;
        queries.resize(self.rows, [0; 2]);
        if let Origin::Window { cells, min } = self.origin {
            self.copy_cells(cells, min, queries);
            return true;
        }
        self.for_each_block(
            #[inline(always)]
            |first, block| {
                all_on_board &= are_on_board(block, board);
                let narrow = queries[first..].as_flattened_mut();
                for (narrow, &position) in narrow.iter_mut().zip(block.as_flattened()) {
                    *narrow = u32::narrow(position);
                }
            },
        );
        all_on_board
    }

    /// Fails at the first query that is off the board.
    pub fn check(self, board: &Board, simd: Simd) -> Result<()> {
        let mut outcome = Ok(());
        self.for_each_block(|first, block| {
            let is_good = simd.run(
                #[inline(always)]
                || are_on_board(block, board),
            );
            if !is_good && outcome.is_ok() {
                outcome = self.check_each(first, block, board);
            }
        });
        outcome
    }

    fn check_each(self, first: usize, block: &[Pair<u64>], board: &Board) -> Result<()> {
        for (query, index) in block.iter().zip(self.first + first..) {
            for &position in query {
                if self.is_signed && (position as i64) < 0 {
                    return Err(Error::Negative { value: position as i64 }.in_batch(index));
                }
                board.check(position).map_err(|error| error.in_batch(index))?;
            }
        }
        Ok(())
    }
}

/// Has no early exit, so that it is vectorised.
#[inline(always)]
fn are_on_board(queries: &[Pair<u64>], board: &Board) -> bool {
    let (min, max, mut signs) = (board.min(), board.max(), 0);
    // A position is on the board exactly if neither difference goes below zero.
    for &position in queries.as_flattened() {
        signs |= position.wrapping_sub(min) | max.wrapping_sub(position) | position;
    }
    signs >> 63 == 0
}
