//! Dijkstra's search of a neighbourhood, done rightly or with one mistake.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::mistake::{Label, Mistake, Queue};
use super::neighbourhood::{Edge, Neighbourhood};
use crate::game::Direction;

/// The label of each cell that is reached from the centre.
pub fn search(around: &Neighbourhood<'_>, mistake: Option<Mistake>) -> Vec<Option<Label>> {
    let (cells, centre) = (around.positions.len(), around.positions[0]);
    let (mut labels, mut is_done) = (vec![None; cells], vec![false; cells]);
    labels[0] = Some(Label { steps: 0, ways: 1, lowest: centre, highest: centre, last_move: None });
    let marks_when_pushed = matches!(mistake, Some(Mistake::MarksWhenPushed { .. }));
    let (mut waiting, mut edges) = (Waiting::new(around, mistake), vec![]);
    waiting.push(0, centre, 0, 0);

    while let Some(cell) = waiting.pop() {
        let stops = cell > 0 && mistake.is_some_and(|it| it.stops_at(around.positions[cell]));
        if std::mem::replace(&mut is_done[cell], true) || stops {
            continue;
        }
        let here: Label = labels[cell].expect("a cell is labelled before it waits");
        edges_tried(around, mistake, cell, here.last_move, &mut edges);
        for edge in &edges {
            let (position, cost) =
                (around.positions[edge.next], around.rule.moves()[edge.step].cost);
            let arrival = Label {
                steps: here.steps.saturating_add(cost),
                ways: here.ways,
                lowest: here.lowest.min(position),
                highest: here.highest.max(position),
                last_move: Some(edge.step),
            };
            match &mut labels[edge.next] {
                Some(known) if marks_when_pushed || known.steps < arrival.steps => {}
                Some(known) if known.steps == arrival.steps => {
                    known.ways = known.ways.saturating_add(arrival.ways);
                    known.lowest = known.lowest.max(arrival.lowest);
                    known.highest = known.highest.min(arrival.highest);
                }
                label => {
                    *label = Some(arrival);
                    waiting.push(edge.next, position, arrival.steps, cost);
                }
            }
        }
    }
    labels
}

/// Replaces `edges` by those that the search tries from `cell`, in its order.
fn edges_tried(
    around: &Neighbourhood<'_>,
    mistake: Option<Mistake>,
    cell: usize,
    last_move: Option<usize>,
    edges: &mut Vec<Edge>,
) {
    let board = around.rule.board();
    edges.clear();
    for edge in &around.edges[cell] {
        let position = around.positions[edge.next];
        if (!edge.is_rounded || mistake == Some(Mistake::Rounds(edge.step)))
            && (board.is_open(position) || mistake.is_some_and(|it| it.opens(board, position)))
            && !mistake.is_some_and(|it| it.skips(edge, last_move, around.direction))
        {
            edges.push(*edge);
        }
    }
    if let Some(Mistake::MarksWhenPushed { first_move, is_reversed, .. }) = mistake {
        edges.sort_by_key(|edge| edge.step.wrapping_sub(first_move));
        if is_reversed {
            edges.reverse();
        }
    }
}

/// The cells that wait. One heap stands for every kind of [`Queue`], by the keys that it is given.
struct Waiting {
    queue: Queue,
    heap: BinaryHeap<Reverse<(i128, u64, usize)>>,
    pushes: i128,
    least_cost: u64,
    /// Cells of equal cost must be taken in the direction of the free moves.
    takes_highest_first: bool,
}

impl Waiting {
    fn new(around: &Neighbourhood<'_>, mistake: Option<Mistake>) -> Self {
        let queue = match mistake {
            Some(Mistake::MarksWhenPushed { queue, .. }) => queue,
            _ => Queue::Cheapest,
        };
        let least_cost = around.rule.moves().iter().map(|step| step.cost).min().unwrap_or(0);
        let goes_down =
            around.rule.free_moves_go_down() == (around.direction == Direction::Forward);
        let is_against_them = mistake == Some(Mistake::CountsTooEarly);
        let takes_highest_first = around.rule.has_free_moves() && goes_down != is_against_them;
        Self { queue, heap: BinaryHeap::new(), pushes: 0, least_cost, takes_highest_first }
    }

    /// Adds a `cell` that is `steps` away, and was reached by a move of this `cost`.
    fn push(&mut self, cell: usize, position: u64, steps: u64, cost: u64) {
        self.pushes += 1;
        let key = match self.queue {
            Queue::Cheapest => steps.into(),
            Queue::DoubleEnded if cost == self.least_cost => -self.pushes,
            Queue::DoubleEnded | Queue::FirstInFirstOut => self.pushes,
        };
        let tie_break = if self.takes_highest_first { !position } else { position };
        self.heap.push(Reverse((key, tie_break, cell)));
    }

    fn pop(&mut self) -> Option<usize> {
        self.heap.pop().map(|Reverse((_, _, cell))| cell)
    }
}
