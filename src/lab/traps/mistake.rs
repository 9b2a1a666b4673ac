//! The usual mistakes of solutions, in terms that apply to any rule.

use super::neighbourhood::Edge;
use crate::game::{Board, Direction, Pair, Rule};

/// Mistakes in the order of moves, or in a pair of them, are tried for only so many moves.
const MAX_PAIRED_MOVES: usize = 5;

/// What a search knows of the best routes to a cell.
#[derive(Clone, Copy)]
pub struct Label {
    pub steps: u64,
    pub ways: u64,
    /// Each of the routes goes at least this low, and at least this high.
    pub lowest: u64,
    pub highest: u64,
    /// The move by which the first of them was found.
    pub last_move: Option<usize>,
}

/// The order in which a search takes its cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Queue {
    FirstInFirstOut,
    /// As in a 0-1 BFS: the cheapest moves push to the front.
    DoubleEnded,
    Cheapest,
}

/// What a wrong solution does. Moves are given by their indexes in the rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mistake {
    /// Keeps the first cost that it finds for a cell, although moves differ in cost. It tries the
    /// moves from `first_move` on, in their order or against it.
    MarksWhenPushed {
        queue: Queue,
        direction: Direction,
        first_move: usize,
        is_reversed: bool,
    },
    /// Passes on a cell's count before the free moves into that cell have added to it.
    CountsTooEarly,
    /// Leaves this move out, or gets its cost wrong.
    Omits(usize),
    /// Does not try the second move where the first can be played: an `else if`, or a greedy choice.
    Prefers(usize, usize),
    /// The same, in a solution that works back from K.
    PrefersToUndo(usize, usize),
    /// Never plays the second move right after the first.
    NeverFollows(usize, usize),
    /// Divides without checking for a remainder, in this move or in undoing it.
    Rounds(usize),
    EntersHoles,
    LeavesBoardBelow,
    LeavesBoardAbove,
    /// Passes through no position this low: its array starts too late.
    StaysAbove(u64),
    /// Passes through no position this high: its array is too short.
    StaysBelow(u64),
    /// Goes at most this far above both N and K.
    OvershootsAtMost(u64),
    /// Goes at most this far below both N and K.
    UndershootsAtMost(u64),
    /// Counts no more ways than this.
    CountsAtMost(u64),
    /// Takes it that there is a route, if K is above N or if it is below.
    ExpectsRoute {
        is_upward: bool,
    },
}

impl Mistake {
    /// Those that can be made under `rule`, in a problem whose N and K are among `ends`.
    pub fn all(rule: &Rule, ends: &Board) -> Vec<Self> {
        let mut all = vec![];
        let paired_moves = rule.moves().len().min(MAX_PAIRED_MOVES);
        if rule.uniform_cost().is_none() {
            for queue in [Queue::DoubleEnded, Queue::FirstInFirstOut, Queue::Cheapest] {
                for direction in [Direction::Forward, Direction::Backward] {
                    for first_move in 0..paired_moves {
                        all.extend([false, true].map(|is_reversed| Self::MarksWhenPushed {
                            queue,
                            direction,
                            first_move,
                            is_reversed,
                        }));
                    }
                }
            }
        }
        all.extend(rule.has_free_moves().then_some(Self::CountsTooEarly));
        for (index, step) in rule.moves().iter().enumerate() {
            all.push(Self::Omits(index));
            all.extend(step.op.offset().is_none().then_some(Self::Rounds(index)));
        }
        for first in 0..paired_moves {
            for second in 0..paired_moves {
                all.push(Self::NeverFollows(first, second));
                if first != second {
                    all.extend([Self::Prefers(first, second), Self::PrefersToUndo(first, second)]);
                }
            }
        }
        all.extend((!rule.board().avoided().is_empty()).then_some(Self::EntersHoles));
        all.extend([Self::LeavesBoardBelow, Self::LeavesBoardAbove]);
        all.extend([Self::StaysAbove(ends.min()), Self::StaysAbove(rule.board().min())]);
        all.extend([ends.max(), ends.max() + 1, rule.max()].map(Self::StaysBelow));
        all.dedup();
        for margin in [0, 1, 2, 8] {
            all.extend([Self::OvershootsAtMost(margin), Self::UndershootsAtMost(margin)]);
        }
        all.extend([1, 2, 8, i32::MAX as u64].map(Self::CountsAtMost));
        all.extend([true, false].map(|is_upward| Self::ExpectsRoute { is_upward }));
        all
    }

    /// Whether a search in this direction can make the mistake. Some show in the right labels alone.
    pub fn changes_search(self, searched: Direction) -> bool {
        match self {
            Self::MarksWhenPushed { direction, .. } => direction == searched,
            Self::OvershootsAtMost(_)
            | Self::UndershootsAtMost(_)
            | Self::CountsAtMost(_)
            | Self::ExpectsRoute { .. } => false,
            _ => true,
        }
    }

    /// Whether it gets `query` wrong, given the labels of a `right` search and of its own.
    pub fn shows(self, [n, k]: Pair<u64>, right: Option<Label>, own: Option<Label>) -> bool {
        match (self, right) {
            (Self::OvershootsAtMost(margin), Some(right)) => right.highest - n.max(k) > margin,
            (Self::UndershootsAtMost(margin), Some(right)) => n.min(k) - right.lowest > margin,
            (Self::CountsAtMost(ways), Some(right)) => right.ways > ways,
            (Self::CountsTooEarly, Some(right)) => own.is_some_and(|own| own.ways != right.ways),
            (Self::ExpectsRoute { is_upward }, None) => is_upward == (n < k),
            _ => right.map(|label| label.steps) != own.map(|label| label.steps),
        }
    }

    /// Whether it takes `position` for an open cell, although it is none.
    pub fn opens(self, board: &Board, position: u64) -> bool {
        match self {
            Self::EntersHoles => board.contains(position),
            Self::LeavesBoardBelow => position < board.min(),
            Self::LeavesBoardAbove => position > board.max(),
            _ => false,
        }
    }

    /// Whether it goes no further from `position`, once it has got there.
    pub fn stops_at(self, position: u64) -> bool {
        match self {
            Self::StaysAbove(floor) => position <= floor,
            Self::StaysBelow(ceiling) => position >= ceiling,
            _ => false,
        }
    }

    /// Whether it passes over `edge`, in a search whose `last_move` led there.
    pub fn skips(self, edge: &Edge, last_move: Option<usize>, direction: Direction) -> bool {
        let has = |moves: u64, step: usize| moves >> step & 1 == 1;
        match self {
            Self::Omits(step) => edge.step == step,
            Self::Prefers(first, second) => edge.step == second && has(edge.moves_leaving, first),
            Self::PrefersToUndo(first, second) => {
                edge.step == second && has(edge.moves_arriving, first)
            }
            Self::NeverFollows(first, second) => match direction {
                Direction::Forward => last_move == Some(first) && edge.step == second,
                Direction::Backward => last_move == Some(second) && edge.step == first,
            },
            _ => false,
        }
    }
}
