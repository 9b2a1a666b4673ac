//! A small piece of the board round one position, as a graph that has the illegal moves too.

use rustc_hash::FxHashMap;

use crate::game::{Board, Direction, Op, Pair, Rule};

/// For each unit of the radius, this many cells are taken for being few moves away.
const REACHED_CELLS_PER_RADIUS: u64 = 4;

/// A rule with more moves than this gets a smaller radius, so that it takes no longer.
const FEW_MOVES: u64 = 4;

/// One move between two cells.
#[derive(Clone, Copy)]
pub struct Edge {
    /// The index of the cell that the search gets to.
    pub next: usize,
    /// The index of the move in the rule.
    pub step: usize,
    /// Whether the move, or undoing it, leaves a remainder that has been dropped.
    pub is_rounded: bool,
    /// A bit for each move that can be played where this one starts.
    pub moves_leaving: u64,
    /// A bit for each move that can land where this one does.
    pub moves_arriving: u64,
}

/// The cells that are few moves from a centre, or near it on the board.
pub struct Neighbourhood<'a> {
    pub rule: &'a Rule,
    /// Forward if the centre is N, and backward if it is K.
    pub direction: Direction,
    /// The position of each cell. The first is the centre.
    pub positions: Vec<u64>,
    /// The edges that a search follows from each cell.
    pub edges: Vec<Vec<Edge>>,
    /// Only this many cells are ends of queries. The others are room for routes to overshoot.
    inner_cells: usize,
}

impl<'a> Neighbourhood<'a> {
    pub fn new(rule: &'a Rule, centre: u64, direction: Direction, radius: u64) -> Self {
        let radius = radius * FEW_MOVES / FEW_MOVES.max(rule.moves().len() as u64);
        let ops: Vec<_> = rule.moves().iter().map(|step| Some(step.op)).collect();
        let inverses: Vec<_> = rule.moves().iter().map(|step| step.op.inverse()).collect();
        let onward = if direction == Direction::Forward { &ops } else { &inverses };

        // Some cells beyond the board are kept, for the solutions that leave it.
        let mut cells = Cells { highest: rule.max().saturating_mul(2), ..Cells::default() };
        cells.extend([centre]);
        let reached_cells = (radius * REACHED_CELLS_PER_RADIUS) as usize;
        let mut expanded = 0;
        while expanded < cells.positions.len() && cells.positions.len() < reached_cells {
            let position = cells.positions[expanded];
            cells.extend(onward.iter().flatten().filter_map(|op| op.apply(position)));
            expanded += 1;
        }
        cells.extend(centre.saturating_sub(radius)..=centre + radius);
        let inner_cells = cells.positions.len();
        cells.extend(centre.saturating_sub(2 * radius)..=centre + 2 * radius);

        let edges = cells.edges(rule.board(), &ops, &inverses, direction);
        Self { rule, direction, positions: cells.positions, edges, inner_cells }
    }

    /// The queries between the centre and the open cells of `ends`, each with its other end's index.
    pub fn queries(&self, ends: &Board) -> Vec<(usize, Pair<u64>)> {
        let centre = self.positions[0];
        let query = |other| match self.direction {
            Direction::Forward => [centre, other],
            Direction::Backward => [other, centre],
        };
        let inner = self.positions[..self.inner_cells].iter().copied().enumerate();
        inner.filter(|&(_, end)| ends.is_open(end)).map(|(cell, end)| (cell, query(end))).collect()
    }
}

/// Distinct positions up to `highest`, numbered in the order in which they were added.
#[derive(Default)]
struct Cells {
    highest: u64,
    positions: Vec<u64>,
    indexes: FxHashMap<u64, usize>,
}

impl Cells {
    fn extend(&mut self, positions: impl IntoIterator<Item = u64>) {
        for position in positions {
            if position <= self.highest && !self.indexes.contains_key(&position) {
                self.indexes.insert(position, self.positions.len());
                self.positions.push(position);
            }
        }
    }

    fn edges(
        &self,
        board: &Board,
        ops: &[Option<Op>],
        inverses: &[Option<Op>],
        direction: Direction,
    ) -> Vec<Vec<Edge>> {
        let playable = |ops| -> Vec<_> {
            self.positions.iter().map(|&position| playable_bits(board, ops, position)).collect()
        };
        let (leaving, arriving) = (playable(ops), playable(inverses));
        let mut edges = vec![vec![]; self.positions.len()];
        for &here in &self.positions {
            for (step, (&op, &inverse)) in ops.iter().zip(inverses).enumerate() {
                for (from, to, is_rounded) in [
                    (Some(here), op.and_then(|op| op.apply(here)), false),
                    (Some(here), op.and_then(|op| rounded_down(op, here)), true),
                    (inverse.and_then(|op| rounded_down(op, here)), Some(here), true),
                ] {
                    let index = |position: Option<u64>| self.indexes.get(&position?).copied();
                    let (Some(from), Some(to)) = (index(from), index(to)) else { continue };
                    let (cell, next) =
                        if direction == Direction::Forward { (from, to) } else { (to, from) };
                    edges[cell].push(Edge {
                        next,
                        step,
                        is_rounded,
                        moves_leaving: leaving[from],
                        moves_arriving: arriving[to],
                    });
                }
            }
        }
        edges
    }
}

/// A bit for each of `ops` that leads from `position` to an open cell.
fn playable_bits(board: &Board, ops: &[Option<Op>], position: u64) -> u64 {
    let lands = |op: Op| op.apply(position).is_some_and(|landing| board.is_open(landing));
    (0..ops.len()).filter(|&step| ops[step].is_some_and(lands)).map(|step| 1 << step).sum()
}

/// Where `op` would lead if its remainder were dropped. `None` if it leaves none.
fn rounded_down(op: Op, position: u64) -> Option<u64> {
    let affine = op.affine().filter(|affine| affine.divisor > 1)?;
    let dividend = affine.factor.checked_mul(position.into())?.checked_add(affine.offset)?;
    let landing = u64::try_from(dividend.div_euclid(affine.divisor)).ok()?;
    (dividend % affine.divisor != 0 && landing != position).then_some(landing)
}
