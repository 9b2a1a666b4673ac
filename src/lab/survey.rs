//! The answers over a grid of sources and targets, for a picture.

use super::batch::solve_all;
use super::workload::{Generator, Workload};
use crate::error::Result;
use crate::game::{Pair, Positions};
use crate::observer::Observer;
use crate::rows::Field;
use crate::solver::Solver;

/// About the most time that the answers of one survey should take, on one thread.
const BUDGET_NS: f64 = 3e9;

/// How many queries that time is estimated from.
const PILOT_ROWS: u64 = 1024;

/// Enough for eight threads to search from many sources each, and few enough to take little memory.
const SOURCES_PER_BATCH: usize = 512;

/// However slow the queries are, each axis gets this many samples.
const MIN_SAMPLES: u64 = 32;

/// For ways, sources are spread evenly while the last is at most this many times the first.
const MAX_EVEN_RATIO: u64 = 1000;

/// The steps or the ways of one query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SurveyValue {
    /// An exact value.
    Number(u64),
    /// There is no route.
    Unreachable,
    /// There are 2^63 ways or more.
    Overflow,
}

impl SurveyValue {
    /// The number, if it is one.
    pub fn number(self) -> Option<u64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }
}

/// A value for each pair of some sources and some targets.
pub struct Survey {
    /// What the values are: the steps or the ways.
    pub field: Field,
    /// Whether the sources are spread at even ratios, and not at even distances.
    pub is_logarithmic: bool,
    /// The sources, in ascending order.
    pub sources: Vec<u64>,
    /// The targets, in ascending order.
    pub targets: Vec<u64>,
    /// A row of values for each source, once [`Self::fill`] has run.
    pub values: Vec<SurveyValue>,
}

impl Survey {
    /// Chooses some of `sources`, and targets from all over the board. It takes fewer than the most
    /// if queries are slow. That is estimated and not timed, so that a picture is reproducible.
    pub fn plan(
        solver: &Solver,
        sources: &Positions,
        field: Field,
        max_sources: u64,
        max_targets: u64,
    ) -> Result<Self> {
        let board = solver.rule().board();
        let (rows, columns) = (max_sources.min(sources.count()), max_targets.min(board.cells()));
        let pilot = Generator::new(Workload::Uniform, PILOT_ROWS, None, 0, board)?;
        let pilot: Vec<Pair<u64>> = pilot.queries(0..PILOT_ROWS).collect();

        let limited = |count: f64, most: u64| (count as u64).max(MIN_SAMPLES).min(most);
        let (tables, queries) =
            (BUDGET_NS / solver.table_ns(), BUDGET_NS / solver.query_ns(&pilot));
        // A table gives all its targets at once.
        let [rows, columns] = if tables >= 1.0 && tables * columns as f64 > queries {
            [limited(tables, rows), columns]
        } else {
            let rows = limited(queries.sqrt(), rows);
            [rows, limited(queries / rows as f64, columns)]
        };
        let targets = spread(&Positions::from_iter([board.min()..=board.max()]), columns);
        let (is_logarithmic, sources) = match sources.ranges() {
            // Routes tie most where they are long, which is from the few smallest sources.
            [range]
                if field == Field::Ways && range.end() / range.start().max(&1) > MAX_EVEN_RATIO =>
            {
                (true, spread_by_ratio(*range.start(), *range.end(), rows))
            }
            _ => (false, spread(sources, rows)),
        };
        Ok(Self { field, is_logarithmic, sources, targets, values: vec![] })
    }

    /// The values that are numbers, in ascending order.
    pub fn sorted_numbers(&self) -> Vec<u64> {
        let mut numbers: Vec<_> = self.values.iter().filter_map(|value| value.number()).collect();
        numbers.sort_unstable();
        numbers
    }

    /// How many queries the survey takes.
    pub fn queries(&self) -> u64 {
        (self.sources.len() * self.targets.len()) as u64
    }

    /// Answers the queries.
    pub fn fill(&mut self, solver: &Solver, observer: &dyn Observer) -> Result<()> {
        let value = |[steps, ways]: Pair<i64>| match self.field {
            _ if steps == -1 => SurveyValue::Unreachable,
            Field::Ways if ways == -1 => SurveyValue::Overflow,
            Field::Ways => SurveyValue::Number(ways as u64),
            _ => SurveyValue::Number(steps as u64),
        };
        for sources in self.sources.chunks(SOURCES_PER_BATCH) {
            let mut queries = vec![];
            for &n in sources {
                queries.extend(self.targets.iter().map(|&k| [n, k]));
            }
            let answers = solve_all(solver, &queries, observer)?;
            self.values.extend(answers.into_iter().map(value));
        }
        Ok(())
    }
}

/// `count` of `positions`, with the first and the last, at even distances in their order.
fn spread(positions: &Positions, count: u64) -> Vec<u64> {
    let (last, gaps) = (u128::from(positions.count() - 1), u128::from(count - 1).max(1));
    let mut ranks = (0..count).map(|index| (u128::from(index) * last / gaps) as u64).peekable();
    let (mut chosen, mut first_rank) = (vec![], 0);
    for range in positions.ranges() {
        let last_rank = first_rank + (range.end() - range.start());
        while let Some(rank) = ranks.next_if(|&rank| rank <= last_rank) {
            chosen.push(range.start() + (rank - first_rank));
        }
        first_rank = last_rank + 1;
    }
    chosen
}

/// `count` positions from `min` to `max` at even ratios, counted from 1 if `min` is 0. The smallest
/// may be repeated.
fn spread_by_ratio(min: u64, max: u64, count: u64) -> Vec<u64> {
    let shift = u64::from(min == 0);
    let (low, high) = ((min + shift) as f64, (max + shift) as f64);
    let position = |index: u64| {
        let shifted = low * (high / low).powf(index as f64 / (count - 1) as f64);
        (shifted.round() as u64 - shift).clamp(min, max)
    };
    (0..count).map(position).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_are_spread_from_the_first_position_to_the_last() {
        let positions: Positions = "1-3,10,20-24".parse().unwrap();
        assert_eq!(spread(&positions, 9), [1, 2, 3, 10, 20, 21, 22, 23, 24]);
        assert_eq!(spread(&positions, 3), [1, 20, 24]);
        assert_eq!(spread(&positions, 1), [1]);
        let last = (1 << 63) - 1;
        assert_eq!(spread(&Positions::from_iter([0..=last]), 3), [0, last / 2, last]);
        assert_eq!(spread_by_ratio(0, 9999, 5), [0, 9, 99, 999, 9999]);
        assert_eq!(spread_by_ratio(5, 5000, 4), [5, 50, 500, 5000]);
    }
}
