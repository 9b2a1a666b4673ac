//! The plain search that `verify` and `bench` trust. It shares no logic with the engines.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};

use crate::error::Result;
use crate::game::{Answer, Rule};

/// The most memory that [`PlainSearch::everywhere`] takes for each cell.
pub const BYTES_PER_CELL: u64 = 64;

/// Costs saturate here.
const COST_LIMIT: u64 = 1 << 63;

/// The least cost of a cell so far, and its ways.
type CostAndWays = (u64, u64);

const UNREACHED: CostAndWays = (u64::MAX, 0);

/// Dijkstra's search with counting, as a textbook has it.
#[derive(Clone, Copy)]
pub struct PlainSearch<'a> {
    pub rule: &'a Rule,
    pub modulus: Option<u64>,
}

/// Where a search keeps its labels.
trait LabelStore {
    fn at(&mut self, cell: u64) -> &mut CostAndWays;
}

impl LabelStore for Vec<CostAndWays> {
    fn at(&mut self, cell: u64) -> &mut CostAndWays {
        &mut self[cell as usize]
    }
}

impl LabelStore for HashMap<u64, CostAndWays> {
    fn at(&mut self, cell: u64) -> &mut CostAndWays {
        self.entry(cell).or_insert(UNREACHED)
    }
}

impl PlainSearch<'_> {
    /// The answers from `source` to every position, from the first of the board on.
    pub fn everywhere(self, source: u64) -> Result<Vec<Answer>> {
        let mut labels = vec![UNREACHED; self.rule.board().cells() as usize];
        self.search(source, &mut labels, |_, _| true)?;
        Ok(labels.into_iter().map(to_answer).collect())
    }

    /// Up to `count` of the targets nearest to `source`, with their answers, on a board of any size.
    pub fn nearest(self, source: u64, count: usize) -> Result<Vec<(u64, Answer)>> {
        let mut found = vec![];
        self.search(source, &mut HashMap::new(), |target, label| {
            found.push((target, to_answer(label)));
            found.len() < count
        })?;
        Ok(found)
    }

    /// Calls `settle` with each position once its label is final, until `settle` returns false.
    fn search(
        self,
        source: u64,
        labels: &mut impl LabelStore,
        mut settle: impl FnMut(u64, CostAndWays) -> bool,
    ) -> Result<()> {
        let (board, mut open) = (self.rule.board(), OpenList::new(self.rule));
        if board.is_open(source) {
            *labels.at(source - board.min()) = (0, 1);
            open.push(0, source);
        }
        while let Some((cost, from)) = open.pop() {
            let (least, ways) = *labels.at(from - board.min());
            if cost > least {
                continue;
            }
            if !settle(from, (cost, ways)) {
                break;
            }
            for step in self.rule.moves() {
                let Some(to) = step.op.try_apply(from)?.filter(|&to| board.is_open(to)) else {
                    continue;
                };
                let cost = cost.saturating_add(step.cost).min(COST_LIMIT);
                let label = labels.at(to - board.min());
                if cost < label.0 {
                    *label = (cost, ways);
                    open.push(cost, to);
                } else if cost == label.0 {
                    let sum = label.1.saturating_add(ways);
                    label.1 = self.modulus.map_or(sum, |modulus| sum % modulus);
                }
            }
        }
        Ok(())
    }
}

fn to_answer((steps, ways): CostAndWays) -> Answer {
    if steps == UNREACHED.0 { Answer::UNREACHABLE } else { Answer::new(steps, ways) }
}

/// A queue if all moves cost the same. Otherwise a heap, with ties broken along the free moves.
enum OpenList {
    Queue(VecDeque<(u64, u64)>),
    /// Positions are XORed with `flip`, which reverses their order if free moves go down.
    Heap {
        heap: BinaryHeap<Reverse<(u64, u64)>>,
        flip: u64,
    },
}

impl OpenList {
    fn new(rule: &Rule) -> Self {
        if rule.uniform_cost().is_some() {
            return Self::Queue(VecDeque::new());
        }
        Self::Heap {
            heap: BinaryHeap::new(),
            flip: if rule.free_moves_go_down() { u64::MAX } else { 0 },
        }
    }

    #[inline]
    fn push(&mut self, cost: u64, position: u64) {
        match self {
            Self::Queue(queue) => queue.push_back((cost, position)),
            Self::Heap { heap, flip } => heap.push(Reverse((cost, position ^ *flip))),
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<(u64, u64)> {
        match self {
            Self::Queue(queue) => queue.pop_front(),
            Self::Heap { heap, flip } => heap.pop().map(|Reverse((cost, key))| (cost, key ^ *flip)),
        }
    }
}
