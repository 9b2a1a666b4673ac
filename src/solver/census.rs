//! Which distinct sources or targets a batch has.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::Queries;
use crate::game::Board;
use crate::tuning::MAX_BITMAP_CELLS_PER_ROW;

/// Rows for each parallel task; enough to make its overhead vanish.
const TASK_ROWS: usize = 1 << 16;

/// A set of positions that numbers its members in ascending order.
#[derive(Debug)]
pub enum PositionSet {
    Bitmap(Bitmap),
    /// For a batch that is small beside its board.
    Sorted(Vec<u64>),
}

/// One bit for each cell of the board.
#[derive(Debug)]
pub struct Bitmap {
    min: u64,
    words: Vec<u64>,
    /// For each word, and then in all.
    members_before: Vec<u32>,
}

impl PositionSet {
    /// The sources and the targets of queries that lie on `board`.
    pub fn ends_of(queries: impl Queries, board: &Board) -> [Self; 2] {
        Self::of([0, 1], queries, board)
    }

    /// One set for each of `ends`, which are indices into `[n, k]`.
    pub fn of<const N: usize>(ends: [usize; N], queries: impl Queries, board: &Board) -> [Self; N] {
        let rows = queries.count();
        if board.cells() / MAX_BITMAP_CELLS_PER_ROW > rows as u64 {
            return ends.map(|end| {
                let mut positions: Vec<u64> = queries.rows().map(|query| query[end]).collect();
                positions.sort_unstable();
                positions.dedup();
                Self::Sorted(positions)
            });
        }
        let empty = |_| (0..board.cells().div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        let bitmaps: [Vec<AtomicU64>; N] = ends.map(empty);
        (0..rows.div_ceil(TASK_ROWS)).into_par_iter().for_each(|task| {
            let queries = queries.slice(task * TASK_ROWS..rows.min((task + 1) * TASK_ROWS));
            for (words, end) in bitmaps.iter().zip(ends) {
                mark(words, queries, end, board.min());
            }
        });
        bitmaps.map(|words| Self::Bitmap(Bitmap::new(board.min(), words)))
    }

    /// The number of members.
    pub fn count(&self) -> u64 {
        match self {
            Self::Bitmap(bitmap) => bitmap.members_before[bitmap.words.len()].into(),
            Self::Sorted(positions) => positions.len() as u64,
        }
    }

    /// Whether a position on the board is a member.
    pub fn contains(&self, position: u64) -> bool {
        match self {
            Self::Bitmap(Bitmap { min, words, .. }) => {
                words[(position - min) as usize / 64] >> ((position - min) % 64) & 1 == 1
            }
            Self::Sorted(positions) => positions.binary_search(&position).is_ok(),
        }
    }

    /// The members, ascending.
    pub fn iter(&self) -> Box<dyn Iterator<Item = u64> + Send + '_> {
        match self {
            Self::Bitmap(bitmap) => Box::new(bitmap.iter()),
            Self::Sorted(positions) => Box::new(positions.iter().copied()),
        }
    }
}

/// Sets the bits for one end of `queries`, in a bitmap that starts at `min`.
fn mark(words: &[AtomicU64], queries: impl Queries, end: usize, min: u64) {
    for [n, k] in queries.rows() {
        let position = if end == 0 { n } else { k };
        let cell = position - min;
        let (word, bit) = (&words[cell as usize / 64], 1 << (cell % 64));
        // Nearly every bit is set already, and only a write makes the cores contend.
        if word.load(Relaxed) & bit == 0 {
            word.fetch_or(bit, Relaxed);
        }
    }
}

impl Bitmap {
    fn new(min: u64, words: Vec<AtomicU64>) -> Self {
        let words: Vec<u64> = words.into_iter().map(AtomicU64::into_inner).collect();
        let (mut members_before, mut count) = (Vec::with_capacity(words.len() + 1), 0);
        for word in &words {
            members_before.push(count);
            count += word.count_ones();
        }
        members_before.push(count);
        Self { min, words, members_before }
    }

    /// How many members are below `position`.
    #[inline(always)]
    pub fn rank(&self, position: u64) -> u32 {
        let cell = position - self.min;
        let word = cell as usize / 64;
        self.members_before[word] + (self.words[word] & !(u64::MAX << (cell % 64))).count_ones()
    }

    fn iter(&self) -> impl Iterator<Item = u64> + Send {
        self.words.iter().zip((self.min..).step_by(64)).flat_map(|(&word, first)| {
            let mut rest = word;
            std::iter::from_fn(move || {
                let lowest = (rest != 0).then(|| first + u64::from(rest.trailing_zeros()));
                rest &= rest.wrapping_sub(1);
                lowest
            })
        })
    }
}
