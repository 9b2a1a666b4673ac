//! The cells of a board that queries may use.

use super::random::Random;
use crate::game::Board;

/// Numbers the cells of a board that are not avoided, from 0.
#[derive(Clone, Debug)]
pub struct OpenCells {
    /// How many open cells there are.
    pub count: u64,
    /// The number and the position of the first cell of each stretch between holes.
    stretches: Vec<(u64, u64)>,
}

impl OpenCells {
    pub fn of(board: &Board) -> Self {
        let (mut count, mut start, mut stretches) = (0, board.min(), vec![]);
        for hole in board.avoided().ranges() {
            stretches.push((count, start));
            (count, start) = (count + (hole.start() - start), hole.end() + 1);
        }
        stretches.push((count, start));
        Self { count: count + (board.max() + 1 - start), stretches }
    }

    /// The position of the open cell with the number `cell`.
    #[inline]
    pub fn position(&self, cell: u64) -> u64 {
        let stretch = self.stretches.partition_point(|&(first, _)| first <= cell) - 1;
        let (first, position) = self.stretches[stretch];
        position + (cell - first)
    }

    /// A random position that is as likely to be small as large, since moves that multiply need room.
    pub fn of_any_magnitude(&self, random: &mut Random) -> u64 {
        let halvings = random.up_to(self.count.ilog2().into());
        self.position(random.up_to((self.count - 1) >> halvings))
    }
}
