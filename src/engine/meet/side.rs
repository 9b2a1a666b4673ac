//! One half of a search from both ends: Dijkstra's search with counting, a whole cost at a time.

use std::collections::{BTreeMap, BinaryHeap};
use std::hint::select_unpredictable;
use std::ops::Range;

use super::labels::{BYTES_PER_LABEL, Labels};
use crate::engine::{Halt, Meter, Setup};
use crate::game::{Answer, Board, Counting, Direction, Move, Op};
use crate::tuning::{MEET_NS_PER_LEVEL, MEET_NS_PER_MOVE};

/// Cells are expanded in runs of this many, between checks of the meter.
const RUN: usize = 64;

/// The moves of one direction.
#[derive(Debug)]
pub struct Moves {
    board: Board,
    counting: Counting,
    /// By their cost.
    paid: BTreeMap<u64, Vec<Op>>,
    free: Vec<Op>,
    /// Turns positions into keys of a max-heap such that cells upstream of free moves come first.
    flip: u64,
}

impl Moves {
    /// `None` for going backwards, if some move cannot be undone.
    pub fn new(setup: &Setup, direction: Direction) -> Option<Self> {
        let is_forward = direction == Direction::Forward;
        let mut paid = BTreeMap::<u64, Vec<Op>>::new();
        for &Move { op, cost } in setup.rule.moves() {
            paid.entry(cost).or_default().push(if is_forward { op } else { op.inverse()? });
        }
        Some(Self {
            board: setup.rule.board().clone(),
            counting: setup.counting,
            free: paid.remove(&0).unwrap_or_default(),
            paid,
            flip: if setup.rule.free_moves_go_down() == is_forward { 0 } else { u64::MAX },
        })
    }
}

/// The cheapest routes to a cell.
#[derive(Clone, Copy, Debug, Default)]
struct Routes {
    cell: u64,
    ways: u64,
}

#[derive(Debug, Default)]
pub struct Side {
    pub labels: Labels,
    /// Every cell that has a label, once for each time that it got cheaper.
    labelled: Vec<u64>,
    /// The cells whose moves have been followed. Cheapest routes lead from earlier ones to later ones.
    pub settled: Vec<u64>,
    /// The other cells by their cost. One stays listed at a cost that it has since beaten.
    waiting: BTreeMap<u64, Vec<u64>>,
    /// Emptied lists, kept for their memory.
    spare_lists: Vec<Vec<u64>>,
    /// The routes to one run of cells, and where one move takes them.
    departures: Vec<Routes>,
    arrivals: Vec<Routes>,
}

impl Side {
    pub fn start(&mut self, origin: u64) {
        self.labels.clear(&self.labelled);
        self.labelled.clear();
        self.settled.clear();
        self.waiting.clear();
        self.labels.update(origin, |_| Answer::STAY);
        self.labelled.push(origin);
        self.waiting.insert(0, vec![origin]);
    }

    /// Every cell that costs less than this is settled. `None` once all are.
    pub fn radius(&self) -> Option<u64> {
        self.waiting.first_key_value().map(|(&cost, _)| cost)
    }

    /// The cells that have a label and are not settled.
    pub fn frontier(&self) -> impl Iterator<Item = u64> {
        self.waiting.iter().flat_map(move |(&cost, cells)| {
            cells.iter().copied().filter(move |&cell| self.labels.get(cell).steps == cost)
        })
    }

    pub fn bytes(&self) -> u64 {
        BYTES_PER_LABEL * self.labelled.len() as u64
    }

    /// Settles the cells at the radius. Returns the least cost of a route that it has thereby
    /// joined up with the `other` side.
    pub fn grow(
        &mut self,
        moves: &Moves,
        other: &Self,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Halt> {
        let Some((cost, mut cells)) = self.waiting.pop_first() else { return Ok(Answer::NO_ROUTE) };
        let (first, mut joined) = (self.settled.len(), Answer::NO_ROUTE);
        cells.retain(|&cell| self.labels.get(cell).steps == cost);
        if moves.free.is_empty() {
            self.settled.append(&mut cells);
        } else {
            joined = self.settle_with_free_moves(&mut cells, moves, other, meter)?;
        }
        self.spare_lists.push(cells);

        for (&move_cost, ops) in &moves.paid {
            let cost = Answer::add_costs(cost, move_cost);
            let mut reached =
                self.waiting.remove(&cost).or_else(|| self.spare_lists.pop()).unwrap_or_default();
            let known = reached.len();
            meter.charge(MEET_NS_PER_LEVEL, 0)?;
            for start in (first..self.settled.len()).step_by(RUN) {
                let run = start..self.settled.len().min(start + RUN);
                self.follow(run.clone(), ops, cost, moves, &mut reached)?;
                let ns = MEET_NS_PER_MOVE * (run.len() * ops.len()) as u64;
                meter.charge(ns, self.bytes() + other.bytes())?;
            }
            joined = joined.min(other.least_join(&reached[known..], cost));
            if reached.is_empty() {
                self.spare_lists.push(reached);
            } else {
                self.waiting.insert(cost, reached);
            }
        }
        Ok(joined)
    }

    /// Settles `cells`, which have one cost, and all that free moves reach from them. Those moves go
    /// one way, so a cell has all its ways once every cell upstream has been taken.
    fn settle_with_free_moves(
        &mut self,
        cells: &mut Vec<u64>,
        moves: &Moves,
        other: &Self,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Halt> {
        let mut joined = Answer::NO_ROUTE;
        let mut queue: BinaryHeap<u64> = cells.drain(..).map(|cell| cell ^ moves.flip).collect();
        while let Some(key) = queue.pop() {
            let cell = key ^ moves.flip;
            let cost = self.labels.get(cell).steps;
            self.settled.push(cell);
            self.follow(
                self.settled.len() - 1..self.settled.len(),
                &moves.free,
                cost,
                moves,
                cells,
            )?;
            joined = joined.min(other.least_join(cells, cost));
            queue.extend(cells.drain(..).map(|cell| cell ^ moves.flip));
            let ns = MEET_NS_PER_LEVEL + MEET_NS_PER_MOVE * moves.free.len() as u64;
            meter.charge(ns, self.bytes() + other.bytes())?;
        }
        Ok(joined)
    }

    /// Passes the routes to a `run` of the settled cells on by each of `ops`, at `cost` in all. Lists
    /// the cells that get cheaper in `reached`.
    fn follow(
        &mut self,
        run: Range<usize>,
        ops: &[Op],
        cost: u64,
        moves: &Moves,
        reached: &mut Vec<u64>,
    ) -> Result<(), Halt> {
        let Self { labels, labelled, settled, departures, arrivals, .. } = self;
        departures.clear();
        departures
            .extend(settled[run].iter().map(|&cell| Routes { cell, ways: labels.get(cell).ways }));
        arrivals.resize(arrivals.len().max(departures.len() * ops.len()), Routes::default());
        let mut count = 0;
        for &op in ops {
            count += apply(op, departures, &mut arrivals[count..], &moves.board)?;
        }
        // No predictor could guess which cells get cheaper, so each is written and only those are kept.
        let known = reached.len();
        reached.resize(known + count, 0);
        let (cheaper, mut kept) = (&mut reached[known..], 0);
        for &Routes { cell, ways } in &arrivals[..count] {
            let old =
                labels.update(cell, |old| moves.counting.merge(old, Answer { steps: cost, ways }));
            cheaper[kept] = cell;
            kept += usize::from(cost < old.steps);
        }
        reached.truncate(known + kept);
        labelled.extend_from_slice(&reached[known..]);
        Ok(())
    }

    /// The least cost of a route through one of `cells`, which the opposite side reaches at `cost`.
    fn least_join(&self, cells: &[u64], cost: u64) -> u64 {
        let joins = cells.iter().map(|&cell| self.labels.get(cell).plus(cost).steps);
        joins.min().unwrap_or(Answer::NO_ROUTE)
    }
}

/// Fills `arrivals` with where `op` leads from `departures`, and returns how many there are.
fn apply(
    op: Op,
    departures: &[Routes],
    arrivals: &mut [Routes],
    board: &Board,
) -> Result<usize, Halt> {
    /// Beyond every board.
    const NOWHERE: u64 = u64::MAX;
    let mut failure = None;
    let count = match op {
        Op::Add(amount) => land(departures, arrivals, board, |cell| cell.saturating_add(amount)),
        Op::Subtract(amount) => {
            land(departures, arrivals, board, |cell| cell.checked_sub(amount).unwrap_or(NOWHERE))
        }
        Op::Multiply(factor) => {
            land(departures, arrivals, board, |cell| cell.saturating_mul(factor))
        }
        Op::Divide(factor) if factor.is_power_of_two() => {
            land(departures, arrivals, board, |cell| {
                select_unpredictable(cell & (factor - 1) == 0, cell >> factor.ilog2(), NOWHERE)
            })
        }
        Op::Divide(factor) => land(departures, arrivals, board, |cell| {
            select_unpredictable(cell % factor == 0, cell / factor, NOWHERE)
        }),
        Op::Formula(_) => land(departures, arrivals, board, |cell| match op.try_apply(cell) {
            Ok(next) => next.unwrap_or(NOWHERE),
            Err(error) => {
                failure.get_or_insert(error);
                NOWHERE
            }
        }),
    };
    failure.map_or(Ok(count), |error| Err(error.into()))
}

/// Keeps the moves that go somewhere on the board.
#[inline(always)]
fn land(
    departures: &[Routes],
    arrivals: &mut [Routes],
    board: &Board,
    mut next_of: impl FnMut(u64) -> u64,
) -> usize {
    let (has_holes, mut count) = (!board.avoided().is_empty(), 0);
    for &Routes { cell, ways } in departures {
        let next = next_of(cell);
        let is_hole = has_holes && board.avoided().contains(next);
        arrivals[count] = Routes { cell: next, ways };
        count += usize::from(board.contains(next) & (next != cell) & !is_hole);
    }
    count
}
