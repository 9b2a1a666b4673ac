//! The *labels* of one side of a search: the least cost found so far to each cell, with its ways.

use rustc_hash::FxHashMap;

use crate::game::{Answer, Board};

/// The peak memory of a label: its entry in a hash table, the copy while that table grows, and its
/// cell in two lists.
pub const BYTES_PER_LABEL: u64 = 100;

#[derive(Clone, Debug)]
pub enum Labels {
    /// One slot for each cell of a small board. Costs are stored with their bits inverted, so that
    /// zeroed memory means unreachable, and only the pages that are used get touched.
    Dense {
        min: u64,
        slots: Vec<[u64; 2]>,
    },
    Sparse(FxHashMap<u64, Answer>),
}

impl Labels {
    pub fn dense_bytes(board: &Board) -> u64 {
        board.cells().saturating_mul(size_of::<Answer>() as u64)
    }

    pub fn dense(board: &Board) -> Self {
        Self::Dense { min: board.min(), slots: vec![[0; 2]; board.cells() as usize] }
    }

    #[inline(always)]
    pub fn get(&self, position: u64) -> Answer {
        match self {
            Self::Dense { min, slots } => {
                let [inverted_steps, ways] = slots[(position - min) as usize];
                Answer { steps: !inverted_steps, ways }
            }
            Self::Sparse(map) => map.get(&position).copied().unwrap_or(Answer::UNREACHABLE),
        }
    }

    /// Replaces the label of `position` by what `change` makes of it, and returns the old one.
    #[inline(always)]
    pub fn update(&mut self, position: u64, change: impl FnOnce(Answer) -> Answer) -> Answer {
        match self {
            Self::Dense { min, slots } => {
                let slot = &mut slots[(position - *min) as usize];
                let old = Answer { steps: !slot[0], ways: slot[1] };
                let new = change(old);
                *slot = [!new.steps, new.ways];
                old
            }
            Self::Sparse(map) => {
                let label = map.entry(position).or_insert(Answer::UNREACHABLE);
                std::mem::replace(label, change(*label))
            }
        }
    }

    /// Removes every label. `labelled` must list the cells that have one.
    pub fn clear(&mut self, labelled: &[u64]) {
        match self {
            Self::Dense { min, slots } => {
                for position in labelled {
                    slots[(position - *min) as usize] = [0; 2];
                }
            }
            Self::Sparse(map) => {
                map.clear();
                // Clearing takes time in proportion to the capacity, which one hard query may have
                // left enormous.
                map.shrink_to(2 * labelled.len().max(256));
            }
        }
    }
}

impl Default for Labels {
    fn default() -> Self {
        Self::Sparse(FxHashMap::default())
    }
}
