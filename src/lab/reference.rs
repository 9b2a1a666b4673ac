//! The plain search that `verify` and `bench` trust. It shares no logic with the engines.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::game::{Answer, Rule};

/// The most memory that [`answers_from`] takes for each cell.
pub const BYTES_PER_CELL: u64 = 64;

/// The answers from `source` to every position.
pub fn answers_from(rule: &Rule, source: u64) -> Vec<Answer> {
    const LIMIT: u64 = 1 << 63;
    let cells = rule.max() as usize + 1;
    let (mut steps, mut ways) = (vec![u64::MAX; cells], vec![0u64; cells]);
    (steps[source as usize], ways[source as usize]) = (0, 1);
    let mut frontier = Frontier::new(rule);
    frontier.push(0, source);
    while let Some((cost, from)) = frontier.pop() {
        if cost > steps[from as usize] {
            continue;
        }
        for step in rule.moves() {
            let Some(to) = step.op.apply(from).filter(|&to| to <= rule.max()) else { continue };
            let (cost, at) = (cost.saturating_add(step.cost).min(LIMIT), to as usize);
            if cost < steps[at] {
                (steps[at], ways[at]) = (cost, ways[from as usize]);
                frontier.push(cost, to);
            } else if cost == steps[at] {
                ways[at] = ways[at].saturating_add(ways[from as usize]);
            }
        }
    }
    let answer =
        |(steps, ways)| if ways == 0 { Answer::UNREACHABLE } else { Answer::new(steps, ways) };
    steps.into_iter().zip(ways).map(answer).collect()
}

/// A queue if all moves cost the same. Otherwise a heap, with ties broken along the free moves.
enum Frontier {
    Queue(VecDeque<(u64, u64)>),
    Heap { heap: BinaryHeap<Reverse<(u64, u64)>>, flip: u64 },
}

impl Frontier {
    fn new(rule: &Rule) -> Self {
        if rule.uniform_cost().is_some() {
            return Self::Queue(VecDeque::new());
        }
        let goes_down = rule.moves().iter().any(|step| step.cost == 0 && !step.op.goes_up());
        Self::Heap { heap: BinaryHeap::new(), flip: if goes_down { u64::MAX } else { 0 } }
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
