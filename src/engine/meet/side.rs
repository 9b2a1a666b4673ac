//! One side of a bidirectional search: Dijkstra's search with counting, which settles all the cells
//! of one cost at a time.

use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use super::labels::{BYTES_PER_LABEL, Labels};
use super::moves::{CELLS_PER_RUN, CellWays, Moves, price};
use crate::engine::meter::{Halt, Meter};
use crate::game::{Answer, Op};
use crate::tuning::{MEET_NS_PER_LEVEL, MEET_NS_PER_MOVE};

#[derive(Clone, Debug, Default)]
pub struct Side {
    pub labels: Labels,
    /// Every cell that has a label, once for each time that it got cheaper.
    labelled: Vec<u64>,
    /// The cells whose moves have been followed. Cheapest routes lead from earlier ones to later ones.
    pub settled: Vec<u64>,
    /// The labelled cells that are not settled, by cost. A cell that gets cheaper also stays listed
    /// at its old cost, where it is skipped.
    waiting: BTreeMap<u64, Vec<u64>>,
    /// Emptied lists, kept for their memory.
    spare_lists: Vec<Vec<u64>>,
    /// Buffers for one run of settled cells, and for the cells that their moves lead to.
    departures: Vec<CellWays>,
    arrivals: Vec<CellWays>,
}

impl Side {
    pub fn start(&mut self, source: u64) {
        self.labels.clear(&self.labelled);
        self.labelled.clear();
        self.settled.clear();
        self.waiting.clear();
        self.labels.update(source, |_| Answer::STAY);
        self.labelled.push(source);
        self.waiting.insert(0, vec![source]);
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

    /// Settles the cells at the radius. Returns the least cost of any route on which this side has
    /// now met the `other`.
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

        for &(move_cost, ref ops) in &moves.paid {
            let cost = Answer::add_costs(cost, move_cost);
            let mut reached =
                self.waiting.remove(&cost).or_else(|| self.spare_lists.pop()).unwrap_or_default();
            let known = reached.len();
            meter.charge(MEET_NS_PER_LEVEL, 0)?;
            for start in (first..self.settled.len()).step_by(CELLS_PER_RUN) {
                let run = start..self.settled.len().min(start + CELLS_PER_RUN);
                self.follow(run.clone(), ops, cost, moves, &mut reached)?;
                let ns = price(ops, run.len(), MEET_NS_PER_MOVE);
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

    /// Settles `cells`, which have one cost, and all that free moves reach from them. Those moves
    /// all go one way, so taking the cells in that direction completes the ways of each before they
    /// are passed on.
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

    /// Relaxes the moves `ops` from a `run` of the settled cells. `cost` is the total cost on
    /// arrival. Appends the cells that get cheaper to `reached`.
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
        departures.extend(
            settled[run].iter().map(|&cell| CellWays { cell, ways: labels.get(cell).ways }),
        );
        let arrivals = moves.arrivals(ops, departures, arrivals)?;
        // Which cells get cheaper is unpredictable. To avoid a branch, every cell is written, and
        // `kept` advances only past the cheaper ones.
        let known = reached.len();
        reached.resize(known + arrivals.len(), 0);
        let (cheaper, mut kept) = (&mut reached[known..], 0);
        for &CellWays { cell, ways } in arrivals {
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
