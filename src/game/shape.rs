//! Classifies a rule. An engine decides whether it serves a rule from the [`Shape`] alone, so that
//! no fast path can overlook a property of the moves or of the board.

use super::board::Board;
use super::formula::Affine;
use super::moves::{Move, Op};

/// The classes of rule, from the most specific to the most general.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `+1,-1,*2`, each of cost 1, on a board from 0 with no holes.
    Classic(Linear),
    /// Offsets and jumps on a board with no holes.
    Linear(Linear),
    /// Anything else.
    General,
}

/// A rule whose moves are all [`Offset`]s that are not free, or [`Jump`]s.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Linear {
    /// The rule's offsets, without those that are too long for the board.
    pub offsets: Vec<Offset>,
    pub jumps: Vec<Jump>,
    /// The first position of the board.
    pub min: u64,
    /// The last position of the board.
    pub max: u64,
    /// Whether the rule's own moves divide. The offsets and jumps here are then their inverses, and
    /// lead from K to N.
    pub is_reversed: bool,
}

/// The move x → x + `by`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offset {
    pub by: i64,
    pub cost: u64,
}

/// The move x → `factor` x + `shift`, with a factor of at least 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jump {
    pub factor: u64,
    pub shift: i128,
    pub cost: u64,
}

impl Shape {
    pub(super) const CLASSIC_MOVES: [Move; 3] =
        [Move::new(Op::Add(1), 1), Move::new(Op::Subtract(1), 1), Move::new(Op::Multiply(2), 1)];

    /// `moves` must be sorted, as those of a rule are.
    pub(super) fn of(moves: &[Move], board: &Board) -> Self {
        match Linear::of(moves, board) {
            Some(linear) if linear.min == 0 && moves == Self::CLASSIC_MOVES => {
                Self::Classic(linear)
            }
            Some(linear) => Self::Linear(linear),
            None => Self::General,
        }
    }

    pub fn is_classic(&self) -> bool {
        matches!(self, Self::Classic(_))
    }
}

impl Linear {
    fn of(moves: &[Move], board: &Board) -> Option<Self> {
        if !board.avoided().is_empty() {
            return None;
        }
        let (mut offsets, mut multiplying, mut dividing) = (vec![], vec![], vec![]);
        for &Move { op, cost } in moves {
            match op.affine()? {
                Affine { factor: 1, offset, divisor: 1 } => {
                    if offset.unsigned_abs() < board.cells().into() {
                        offsets.push(Offset { by: offset as i64, cost });
                    }
                }
                Affine { factor: factor @ 2.., offset, divisor: 1 } => {
                    multiplying.push(Jump { factor: factor as u64, shift: offset, cost });
                }
                Affine { factor: 1, offset, divisor } => {
                    dividing.push(Jump { factor: divisor as u64, shift: -offset, cost });
                }
                _ => return None,
            }
        }
        let is_reversed = !dividing.is_empty();
        let has_free_offset = offsets.iter().any(|offset| offset.cost == 0);
        if has_free_offset || is_reversed && !multiplying.is_empty() {
            return None;
        }
        if is_reversed {
            offsets.iter_mut().for_each(|offset| offset.by = -offset.by);
        }
        let jumps = if is_reversed { dividing } else { multiplying };
        Some(Self { offsets, jumps, min: board.min(), max: board.max(), is_reversed })
    }
}
