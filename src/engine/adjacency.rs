//! Adjacency lists for moves that are slow to compute. They are built once, so that no search
//! evaluates a formula.
//!
//! Cells are numbered from the start of the board.

use crate::game::{Board, Op};

/// A formula that could not be computed, and where.
#[derive(Clone, Copy, Debug)]
pub struct FormulaOverflow {
    pub op: Op,
    pub position: u64,
}

/// The neighbours of each cell under some moves.
#[derive(Debug)]
pub enum Adjacency {
    /// One slot for each move of each cell, with the cell itself where the move does not exist.
    Successors { moves: usize, slots: Vec<u32> },
    /// The cells that lead to cell i are `from_cells[starts[i]..starts[i + 1]]`.
    Predecessors { starts: Vec<usize>, from_cells: Vec<u32> },
}

impl Adjacency {
    /// The memory for each cell of the successors and the predecessors together.
    pub fn bytes_per_cell(moves: usize) -> u64 {
        (2 * moves * size_of::<u32>() + size_of::<usize>()) as u64
    }

    pub fn successors(ops: &[Op], board: &Board) -> Result<Self, FormulaOverflow> {
        let mut slots = vec![0; board.cells() as usize * ops.len()];
        for (position, slots) in (board.min()..).zip(slots.chunks_mut(ops.len())) {
            slots.fill((position - board.min()) as u32);
            if !board.is_open(position) {
                continue;
            }
            for (&op, slot) in ops.iter().zip(slots) {
                let next = op.try_apply(position).map_err(|_| FormulaOverflow { op, position })?;
                if let Some(next) = next.filter(|&next| board.is_open(next)) {
                    *slot = (next - board.min()) as u32;
                }
            }
        }
        Ok(Self::Successors { moves: ops.len(), slots })
    }

    /// The transposed graph: every edge reversed. The board has `cells` cells.
    pub fn transposed(&self, cells: usize) -> Self {
        let others = |from: usize| self.of(from).iter().filter(move |&&to| to as usize != from);
        // `starts` first holds the end of each cell's list. Filling the list from the back moves
        // that to its start.
        let mut starts = vec![0; cells + 1];
        for from in 0..cells {
            others(from).for_each(|&to| starts[to as usize] += 1);
        }
        for cell in 1..=cells {
            starts[cell] += starts[cell - 1];
        }
        let mut from_cells = vec![0; starts[cells]];
        for from in 0..cells {
            for &to in others(from) {
                starts[to as usize] -= 1;
                from_cells[starts[to as usize]] = from as u32;
            }
        }
        Self::Predecessors { starts, from_cells }
    }

    #[inline(always)]
    pub fn of(&self, cell: usize) -> &[u32] {
        match self {
            Self::Successors { moves, slots } => &slots[cell * moves..][..*moves],
            Self::Predecessors { starts, from_cells } => {
                &from_cells[starts[cell]..starts[cell + 1]]
            }
        }
    }
}
