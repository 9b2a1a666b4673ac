//! Which sources and targets a batch has: one bit for each position of the board.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::Direction;
use crate::game::{Pair, Word};

/// Rows for each parallel task; enough to make its overhead vanish.
const TASK_ROWS: usize = 1 << 16;

/// The distinct ends of a batch's queries.
pub struct Census {
    /// Every N.
    pub sources: PositionSet,
    /// Every K.
    pub targets: PositionSet,
}

impl Census {
    /// Counts queries that lie on the board `0..=max`.
    pub fn of<W: Word>(queries: &[Pair<W>], max: u64) -> Self {
        let empty = || (0..=max / 64).map(|_| AtomicU64::new(0)).collect::<Vec<_>>();
        let (sources, targets) = (empty(), empty());
        let mark = |set: &[AtomicU64], position: u64| {
            let (word, bit) = (&set[position as usize / 64], 1 << (position % 64));
            // Nearly every bit is set already, and only a write makes the cores contend.
            if word.load(Relaxed) & bit == 0 {
                word.fetch_or(bit, Relaxed);
            }
        };
        queries.par_chunks(TASK_ROWS).for_each(|queries| {
            for &[n, k] in queries {
                mark(&sources, n.into());
                mark(&targets, k.into());
            }
        });
        Self { sources: PositionSet::new(sources), targets: PositionSet::new(targets) }
    }

    /// The positions that tables in this direction start from.
    pub fn origins(&self, direction: Direction) -> &PositionSet {
        match direction {
            Direction::Forward => &self.sources,
            Direction::Backward => &self.targets,
        }
    }
}

/// A set of positions that numbers its members in constant time.
pub struct PositionSet {
    words: Vec<u64>,
    members_before: Vec<u32>,
    count: u32,
}

impl PositionSet {
    fn new(words: Vec<AtomicU64>) -> Self {
        let words: Vec<u64> = words.into_iter().map(AtomicU64::into_inner).collect();
        let mut count = 0;
        let running = words.iter().map(|word| {
            count += word.count_ones();
            count - word.count_ones()
        });
        Self { members_before: running.collect(), words, count }
    }

    /// The number of members.
    pub fn count(&self) -> u64 {
        self.count.into()
    }

    /// Whether a position on the board is a member.
    pub fn contains(&self, position: u64) -> bool {
        self.words[position as usize / 64] >> (position % 64) & 1 == 1
    }

    /// How many members are below `position`.
    #[inline(always)]
    pub fn rank(&self, position: u64) -> u32 {
        let word = position as usize / 64;
        self.members_before[word] + (self.words[word] & !(u64::MAX << (position % 64))).count_ones()
    }

    /// The members, ascending.
    pub fn iter(&self) -> impl Iterator<Item = u64> + Send {
        self.words.iter().zip((0..).step_by(64)).flat_map(|(&word, base): (_, u64)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| base + u64::from(rest.trailing_zeros()))
        })
    }
}
