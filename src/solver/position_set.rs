//! A set of positions that numbers its members in ascending order.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::game::Board;

const SAMPLED_MEMBERS: usize = 256;

#[derive(Debug)]
pub enum PositionSet {
    /// One bit for each cell of the board.
    Bitmap {
        min: u64,
        words: Vec<u64>,
        /// For each word, the number of members in the words before it; and last, the total.
        members_before: Vec<u32>,
    },
    /// Ascending. For a set that is tiny beside its board.
    Sorted(Vec<u64>),
}

/// A bitmap that several threads fill at once.
pub struct SharedBitmap {
    min: u64,
    words: Vec<AtomicU64>,
}

impl PositionSet {
    /// The distinct values among `positions`.
    pub fn sorted(mut positions: Vec<u64>) -> Self {
        positions.sort_unstable();
        positions.dedup();
        Self::Sorted(positions)
    }

    /// The number of members.
    pub fn count(&self) -> u64 {
        match self {
            Self::Bitmap { words, members_before, .. } => members_before[words.len()].into(),
            Self::Sorted(positions) => positions.len() as u64,
        }
    }

    /// Whether a position on the board is a member.
    pub fn contains(&self, position: u64) -> bool {
        match self {
            Self::Bitmap { min, words, .. } => {
                words[(position - min) as usize / 64] >> ((position - min) % 64) & 1 == 1
            }
            Self::Sorted(positions) => positions.binary_search(&position).is_ok(),
        }
    }

    /// How many members are below a position on the board.
    #[inline(always)]
    pub fn rank(&self, position: u64) -> u32 {
        match self {
            Self::Bitmap { min, words, members_before } => {
                let (word, bit) = ((position - min) as usize / 64, (position - min) % 64);
                members_before[word] + (words[word] & !(u64::MAX << bit)).count_ones()
            }
            Self::Sorted(positions) => positions.partition_point(|&other| other < position) as u32,
        }
    }

    /// The median distance from one member to the next, among the first few.
    pub fn typical_gap(&self) -> u64 {
        let first: Vec<u64> = self.iter().take(SAMPLED_MEMBERS).collect();
        let mut gaps: Vec<u64> = first.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_unstable();
        gaps.get(gaps.len() / 2).copied().unwrap_or(1)
    }

    /// The members, ascending.
    pub fn iter(&self) -> Box<dyn Iterator<Item = u64> + '_> {
        match self {
            Self::Bitmap { min, words, .. } => {
                let words = words.iter().zip((*min..).step_by(64));
                Box::new(
                    words.flat_map(|(&word, first)| set_bits(word).map(move |bit| first + bit)),
                )
            }
            Self::Sorted(positions) => Box::new(positions.iter().copied()),
        }
    }
}

fn set_bits(mut word: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros().into());
        word &= word.wrapping_sub(1);
        lowest
    })
}

impl SharedBitmap {
    pub fn new(board: &Board) -> Self {
        let words = (0..board.cells().div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        Self { min: board.min(), words }
    }

    #[inline(always)]
    pub fn insert(&self, position: u64) {
        let cell = position - self.min;
        let (word, bit) = (&self.words[cell as usize / 64], 1 << (cell % 64));
        // Nearly every bit is set already, and only a write makes the cores contend.
        if word.load(Relaxed) & bit == 0 {
            word.fetch_or(bit, Relaxed);
        }
    }

    pub fn into_set(self) -> PositionSet {
        let words: Vec<u64> = self.words.into_iter().map(AtomicU64::into_inner).collect();
        let (mut members_before, mut count) = (Vec::with_capacity(words.len() + 1), 0);
        for word in &words {
            members_before.push(count);
            count += word.count_ones();
        }
        members_before.push(count);
        PositionSet::Bitmap { min: self.min, words, members_before }
    }
}
