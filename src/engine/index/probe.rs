//! Guesses in a few milliseconds whether a rule has a small index, and how long that takes to build.
//!
//! It eliminates a miniature of the board, in which each run of neighbouring cells is merged into
//! one. Where a short move links those cells, whatever cuts the board cuts the miniature too.

use super::ordering::{Graph, Limits, eliminate};
use crate::game::Rule;
use crate::tuning::{INDEX_NS_PER_CELL, INDEX_NS_PER_WORK};

const MINIATURE_CELLS: u64 = 1024;

/// The cells of each run whose moves are tried.
const SAMPLES_PER_RUN: u64 = 16;

/// The work for each cell of the miniature is up to 60 under rules with one base, such as `*2,x//2`.
/// Under `*2,/3` and on a ring it passes this early.
const MAX_WORK_PER_CELL: u64 = 120;

/// A rule with no short move has no miniature. If a cell has fewer moves than this, as under the
/// Collatz rule, the board is nearly a forest. With more, it is hardly ever cut by a few cells.
const MAX_SPARSE_MOVES_PER_CELL: f64 = 1.5;
const SPARSE_WORK_PER_CELL: f64 = 5.0;
const TANGLED_WORK_PER_CELL: f64 = 5000.0;

/// The likely nanoseconds of building the index. `None` if the rule seems to have no small one.
pub fn estimate_build_ns(rule: &Rule) -> Option<f64> {
    let cells = rule.board().cells();
    let Miniature { graph, longest_short_move, moves_per_cell } = Miniature::of(rule);
    let work_per_cell = match longest_short_move {
        Some(length) => {
            let limits =
                Limits { work: MAX_WORK_PER_CELL * MINIATURE_CELLS, bag_entries: usize::MAX };
            let work = eliminate(graph, limits, &(), |_| {}).ok()?.work as f64;
            // Where one cell cuts the miniature, it takes so many to cut the board.
            work / MINIATURE_CELLS as f64 * (length as f64).powi(2)
        }
        None if moves_per_cell < MAX_SPARSE_MOVES_PER_CELL => SPARSE_WORK_PER_CELL,
        None => TANGLED_WORK_PER_CELL,
    };
    Some(cells as f64 * (INDEX_NS_PER_CELL + INDEX_NS_PER_WORK * work_per_cell))
}

struct Miniature {
    graph: Graph,
    /// A move is *short* if, from a good part of the cells, it is no longer than a run.
    longest_short_move: Option<u64>,
    /// The mean number of moves that exist from a cell of the board.
    moves_per_cell: f64,
}

impl Miniature {
    fn of(rule: &Rule) -> Self {
        let (board, mut graph) = (rule.board(), Graph::new(MINIATURE_CELLS as usize));
        let run_len = board.cells().div_ceil(MINIATURE_CELLS);
        let samples = board.cells().min(MINIATURE_CELLS * SAMPLES_PER_RUN);
        let (mut longest_short_move, mut moves) = (None, 0);
        for step in rule.moves() {
            let mut short_lengths = vec![];
            for from in (0..samples).map(|sample| sample * board.cells() / samples) {
                let next = step.op.apply(board.min() + from).filter(|&to| board.contains(to));
                let Some(to) = next.map(|to| to - board.min()) else { continue };
                graph.join((from / run_len) as u32, (to / run_len) as u32);
                short_lengths.extend(Some(from.abs_diff(to)).filter(|&length| length <= run_len));
                moves += 1;
            }
            if 4 * short_lengths.len() as u64 >= samples {
                longest_short_move = longest_short_move.max(short_lengths.into_iter().max());
            }
        }
        Self { graph, longest_short_move, moves_per_cell: f64::from(moves) / samples as f64 }
    }
}
