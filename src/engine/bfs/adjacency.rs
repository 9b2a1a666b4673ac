//! Where formulas lead from every cell, worked out once so that no search evaluates one.
//!
//! Cells are numbered from the start of the board.

use crate::game::{Board, Op};

/// A formula that could not be computed, and where.
#[derive(Clone, Copy, Debug)]
pub struct Overflow {
    pub op: Op,
    pub position: u64,
}

/// The neighbours of each cell under some moves.
#[derive(Debug)]
pub enum Adjacency {
    /// One slot for each move of each cell, with the cell itself where the move does not exist.
    Successors { moves: usize, slots: Vec<u32> },
    /// The cells that lead to cell i are `sources[starts[i]..starts[i + 1]]`.
    Predecessors { starts: Vec<usize>, sources: Vec<u32> },
}

impl Adjacency {
    /// The memory of both forms together.
    pub fn bytes_per_cell(moves: usize) -> u64 {
        (2 * moves * size_of::<u32>() + size_of::<usize>()) as u64
    }

    pub fn successors(ops: &[Op], board: &Board) -> Result<Self, Overflow> {
        let mut slots = vec![0; board.cells() as usize * ops.len()];
        for (position, slots) in (board.min()..).zip(slots.chunks_mut(ops.len())) {
            slots.fill((position - board.min()) as u32);
            if !board.is_open(position) {
                continue;
            }
            for (&op, slot) in ops.iter().zip(slots) {
                let next = op.try_apply(position).map_err(|_| Overflow { op, position })?;
                if let Some(next) = next.filter(|&next| board.is_open(next)) {
                    *slot = (next - board.min()) as u32;
                }
            }
        }
        Ok(Self::Successors { moves: ops.len(), slots })
    }

    /// The same edges on a board of `cells` cells, each turned round.
    pub fn transposed(&self, cells: usize) -> Self {
        let edges = || {
            let edges_from = |from: usize| self.of(from).iter().map(move |&to| (from, to as usize));
            (0..cells).flat_map(edges_from).filter(|&(from, to)| to != from)
        };
        // First the end of each cell's list; filling it from the back turns that into its start.
        let mut starts = vec![0; cells + 1];
        for (_, to) in edges() {
            starts[to] += 1;
        }
        for cell in 1..=cells {
            starts[cell] += starts[cell - 1];
        }
        let mut sources = vec![0; starts[cells]];
        for (from, to) in edges() {
            starts[to] -= 1;
            sources[starts[to]] = from as u32;
        }
        Self::Predecessors { starts, sources }
    }

    #[inline(always)]
    pub fn of(&self, cell: usize) -> &[u32] {
        match self {
            Self::Successors { moves, slots } => &slots[cell * moves..][..*moves],
            Self::Predecessors { starts, sources } => &sources[starts[cell]..starts[cell + 1]],
        }
    }
}
