//! Answers one query from the costs of its grid.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::costs::Costs;
use super::layout::{GridLayout, NO_ROUTE};
use crate::engine::direct::edges::WalkCounter;
use crate::engine::direct::search::JumpSearch;
use crate::engine::direct::walks::Walks;
use crate::engine::meter::{Halt, Meter};
use crate::game::{Answer, Linear, Pair, Query};
use crate::simd::Simd;
use crate::tuning::{GRID_NS_PER_LINK, GRID_NS_PER_POINT, GRID_NS_PER_USED_LINK, MAX_LOW_POSITION};

/// The peak memory of an entry of a hash table of answers.
const BYTES_PER_LOW_ANSWER: u64 = 4 * size_of::<(Pair<u64>, Answer)>() as u64;

/// What a grid needs to know of the rule.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub linear: &'a Linear,
    pub walks: &'a Walks,
    pub layout: &'a GridLayout,
    pub simd: Simd,
}

/// A cell at which routes from N enter the grid.
#[derive(Clone, Copy, Debug)]
struct Entrance {
    point: usize,
    cell: usize,
    /// The ways of getting there. `None` if those are walks, which are yet to be counted.
    ways: Option<u64>,
}

/// One thread's grid, with memory that it reuses.
#[derive(Debug, Default)]
pub struct GridSearch {
    costs: Costs,
    /// The least cost from N to K so far, and the entrances that give it.
    best: u64,
    entrances: Vec<Entrance>,
    /// For each cell, the cheapest routes from N to it that go on to K at the least cost.
    ways: Vec<u64>,
    counter: WalkCounter,
    /// The answers that the search has given near the lower edge.
    low_answers: FxHashMap<Pair<u64>, Answer>,
}

impl GridSearch {
    /// Answers a query on the board, or leaves it to `search` with `None`. Every call must give the
    /// same rule.
    pub fn solve(
        &mut self,
        context: Context<'_>,
        search: &mut JumpSearch,
        Query { n, k }: Query,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Answer>, Halt> {
        let Context { layout, walks, simd, .. } = context;
        let first_inner = *layout.inner.start();
        // Half the memory is for the points, each with a quotient and a window of costs and ways.
        let max_points = meter.max_bytes() / 2 / (2 * (8 + 12 * layout.width as u64));
        meter.start_query();
        self.best = Answer::NO_ROUTE;
        self.entrances.clear();

        // The points above N give a first answer.
        let least = n.max(first_inner);
        if !self.costs.start(layout, walks, k, max_points.try_into().unwrap_or(usize::MAX))
            || !self.costs.fill(layout, least, simd)
        {
            return Ok(None);
        }
        let above = self.costs.quotients.len();
        self.enter_by_walks(context, n, 0..above);

        // Lower points matter only if a walk down to them could beat that.
        let lowest = self.lowest_useful_quotient(context, n, least);
        let reaches_edge = lowest < first_inner;
        if reaches_edge && first_inner > MAX_LOW_POSITION
            || !self.costs.fill(layout, lowest.max(first_inner), simd)
        {
            return Ok(None);
        }
        let inner = self.costs.quotients.len();
        self.enter_by_walks(context, n, above..inner);

        // Near the edge the links are not those of the endless line, so the search takes over.
        if reaches_edge {
            self.costs.close();
            if !self.costs.fill(layout, first_inner / layout.largest_factor, simd) {
                return Ok(None);
            }
            self.enter_by_search(context, search, n, inner, meter)?;
        }
        let links = (layout.jumps.len() * layout.width * layout.width) as f64;
        let point_ns = GRID_NS_PER_POINT + GRID_NS_PER_LINK * links;
        meter.charge((point_ns * self.costs.quotients.len() as f64) as u64, 0)?;
        Ok(match self.best {
            Answer::NO_ROUTE => Some(Answer::UNREACHABLE),
            Answer::TOO_COSTLY => None,
            steps => Some(Answer { steps, ways: self.count_ways(context, n, meter)? }),
        })
    }

    /// Tries walking from `n` to each cell of `points`.
    fn enter_by_walks(&mut self, context: Context<'_>, n: u64, points: Range<usize>) {
        let Context { layout, walks, .. } = context;
        for point in points.rev() {
            let first = layout.position(self.costs.quotients[point], 0);
            if first > n as i64 && !walks.may_reach(first - n as i64, self.best) {
                return;
            }
            for cell in 0..layout.width {
                let onward = self.costs.window(layout, point)[cell];
                if onward < NO_ROUTE && u64::from(onward) <= self.best {
                    let walk = walks.cost(first + cell as i64 - n as i64);
                    self.offer(walk, onward, Entrance { point, cell, ways: None });
                }
            }
        }
    }

    /// Tries all the routes from `n` to each cell of the points from `first_point` on.
    fn enter_by_search(
        &mut self,
        Context { linear, walks, layout, .. }: Context<'_>,
        search: &mut JumpSearch,
        n: u64,
        first_point: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Halt> {
        for point in first_point..self.costs.quotients.len() {
            for cell in 0..layout.width {
                let onward = self.costs.window(layout, point)[cell];
                if onward >= NO_ROUTE || u64::from(onward) > self.best {
                    continue;
                }
                let position = layout.position(self.costs.quotients[point], cell) as u64;
                let answer = match self.low_answers.get(&[n, position]) {
                    Some(&answer) => answer,
                    None => {
                        let answer = search.solve(linear, walks, Query::new(n, position), meter)?;
                        let bytes = self.low_answers.len() as u64 * BYTES_PER_LOW_ANSWER;
                        if bytes >= meter.max_bytes() / 4 {
                            self.low_answers.clear();
                        }
                        self.low_answers.insert([n, position], answer);
                        answer
                    }
                };
                self.offer(answer.steps, onward, Entrance { point, cell, ways: Some(answer.ways) });
            }
        }
        Ok(())
    }

    /// Keeps `entrance` if the routes through it are among the cheapest so far.
    fn offer(&mut self, cost_before: u64, cost_after: u32, entrance: Entrance) {
        if cost_before == Answer::NO_ROUTE {
            return;
        }
        let cost = Answer::add_costs(cost_before, cost_after.into());
        if cost < self.best {
            self.best = cost;
            self.entrances.clear();
        }
        if cost == self.best {
            self.entrances.push(entrance);
        }
    }

    /// No point with a lower quotient can improve the answer. All from `least` on have been filled.
    fn lowest_useful_quotient(&self, context: Context<'_>, n: u64, least: u64) -> u64 {
        let Context { layout, walks, .. } = context;
        // A route from a lower point passes one of the last points that were filled.
        let is_above_last = |&quotient: &u64| quotient / layout.largest_factor >= least;
        let first_of_last = self.costs.quotients.partition_point(is_above_last);
        let onward = self.costs.least_from(layout, first_of_last);
        let descent = walks.longest_descent(self.best.saturating_sub(onward.into()));
        n.saturating_sub(descent).saturating_sub(*layout.window.end() as u64)
    }

    /// Passes the ways from the entrances up to K, along the links that keep to the least cost.
    fn count_ways(
        &mut self,
        Context { linear, walks, layout, .. }: Context<'_>,
        n: u64,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Halt> {
        let Self { costs, entrances, ways, counter, .. } = self;
        let (counting, width) = (walks.counting, layout.width);
        let position = |point: usize, cell| layout.position(costs.quotients[point], cell) as u64;
        let points = entrances.iter().map(|entrance| entrance.point + 1).max().unwrap_or(0);
        ways.clear();
        ways.resize(points * width, 0);
        for &Entrance { point, cell, ways: known } in &*entrances {
            ways[point * width + cell] = match known {
                Some(known) => known,
                None => counter.ways(linear, walks, [n, position(point, cell)], meter)?,
            };
        }

        // Under a modulus a cell on a route may have 0 ways, but then it adds nothing either.
        let mut end = ways.len();
        while let Some(index) = ways[width..end].iter().rposition(|&ways| ways != 0) {
            end = width + index;
            let (point, cell) = (end >> width.ilog2(), end & (width - 1));
            let cost = costs.window(layout, point)[cell];
            for (number, jump) in layout.jumps.iter().enumerate() {
                let Some(links) = costs.links(layout, point, number) else {
                    continue;
                };
                for (next, &onward) in costs.window(layout, links.parent).iter().enumerate() {
                    if links.costs[next * width + cell] + onward != cost {
                        continue;
                    }
                    meter.spent_ns += GRID_NS_PER_USED_LINK;
                    let mut arriving = ways[end];
                    if !layout.has_unit_walks {
                        let landing = jump.takeoffs.landing(position(point, cell).into()) as u64;
                        let walk = [landing, position(links.parent, next)];
                        let walked = counter.ways(linear, walks, walk, meter)?;
                        arriving = counting.multiply(arriving, walked);
                    }
                    let next = links.parent * width + next;
                    ways[next] = counting.add(ways[next], arriving);
                }
            }
        }
        Ok(ways[layout.cell_of_quotient()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::direct::walks::WalkLayout;
    use crate::game::{Counting, Rule, Shape};

    /// No plain search can cover these boards, so the grid is compared with [`JumpSearch`].
    #[test]
    fn the_grid_answers_far_queries_as_the_search_does() {
        let rules = [
            "-1,/2,/3",
            "+1,-1,*2,*3",
            "+1,-1,*2,*3,*5",
            "+1,-1,+7,-7,*3",
            "+1,-1,/5,/11",
            "+2:3,-3,*2:0,4x+1:2",
        ];
        for (moves, max) in rules.into_iter().zip([10u64.pow(12), i64::MAX as u64].repeat(3)) {
            let Shape::Linear(linear) = &Rule::parse(moves, max).unwrap().shape() else { panic!() };
            for counting in [Counting::Exact, Counting::Modulo(6)] {
                let walks =
                    &Walks::new(linear, &WalkLayout::new(linear, counting).unwrap(), counting);
                let layout = &GridLayout::new(linear, walks).unwrap();
                let context = Context { linear, walks, layout, simd: Simd::detect() };
                let (mut grid, mut search) = (GridSearch::default(), JumpSearch::default());
                let meter = &mut Meter::new(u64::MAX, u64::MAX, &());
                for n in [0, 1, 2, 5, 30, 999, max / 1000, max] {
                    for k in [max, max - 1, max - 9, max / 7 * 5] {
                        let query = Query::new(n, k);
                        let expected = search.solve(linear, walks, query, meter).unwrap();
                        let answer = grid.solve(context, &mut search, query, meter).unwrap();
                        assert_eq!(answer, Some(expected), "{moves}, {query:?}");
                    }
                }
            }
        }
    }
}
