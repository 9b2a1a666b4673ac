//! Reproducible batches of queries, in shapes that stress different things.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::limits::Limits;
use super::open_cells::OpenCells;
use super::random::{Random, shuffled};
use super::{traps, walk};
use crate::error::{Error, Result, Setting};
use crate::formats::{Encoded, Rows, Writer};
use crate::game::{Board, Chunk, Pair, Pairs, Rule};
use crate::job::Resources;
use crate::rows::FixedEnd;
use crate::solver::{Threads, for_each_in_order};
use crate::tuning::MAX_CHUNK_ROWS;

/// The default number of sources in `grouped` and `skewed`. The sources of `far` are below it.
const FEW_SOURCES: u64 = 1000;

/// A workload is taken to have no more distinct queries after this many repeats in a row, or so
/// many for each query asked for. A uniform one then has one left with a chance of e^-30.
const MIN_REPEATS: u64 = 100_000;
const REPEATS_PER_QUERY: u64 = 30;

/// How many queries at the start of the edge workload are the same for every seed.
const CORNERS: usize = 9;

/// After the corners, runs of this many traps take turns with as many seeded queries. So a short
/// list has the traps that matter most, and a longer one has large queries too.
const RUN_ROWS: u64 = 16;

/// How N and K are distributed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// N and K anywhere.
    Uniform,
    /// A fixed number of sources, equally often, shuffled.
    Grouped,
    /// Sources by Zipf's law.
    Skewed,
    /// Small N and large K.
    Far,
    /// What wrong solutions miss.
    Edge,
}

impl Workload {
    /// Every workload.
    pub const ALL: [Self; 5] = [Self::Uniform, Self::Grouped, Self::Skewed, Self::Far, Self::Edge];

    /// The name that `--workload` takes.
    pub fn name(self) -> &'static str {
        ["uniform", "grouped", "skewed", "far", "edge"][self as usize]
    }

    /// Whether `--distinct` applies to this workload.
    pub fn has_distinct(self) -> bool {
        matches!(self, Self::Grouped | Self::Skewed)
    }
}

/// The queries of one workload. Each depends only on these settings and its row number.
#[derive(Clone, Debug)]
pub struct Generator {
    workload: Workload,
    count: u64,
    distinct: u64,
    seed: u64,
    cells: OpenCells,
    /// The number of the last open cell. Queries are drawn as if on the board `0..=max`.
    max: u64,
    limits: Limits,
    /// The rule by which every second seeded query is a random walk, if any is.
    walked_rule: Option<Rule>,
    traps: Vec<Pair<u64>>,
}

impl Generator {
    /// `count` queries between the cells of `board` that are not avoided.
    pub fn new(
        workload: Workload,
        count: u64,
        distinct: Option<u64>,
        seed: u64,
        board: &Board,
    ) -> Result<Self> {
        let cells = OpenCells::of(board);
        let Some(max) = cells.count.checked_sub(1) else {
            return Err(Error::Usage("every cell that a query may use is avoided".into()));
        };
        if count >= 1 << 63 {
            return Err(Error::naming("", Setting::Count, " must be below 2^63"));
        }
        if distinct.is_some() && !workload.has_distinct() {
            let problem =
                format!(" is for the grouped and skewed workloads, not {}", workload.name());
            return Err(Error::naming("", Setting::Distinct, problem));
        }
        let distinct = distinct.unwrap_or(FEW_SOURCES.min(cells.count));
        if !(1..=cells.count).contains(&distinct) {
            let problem = format!(" must be from 1 to {}, the size of the board", cells.count);
            return Err(Error::naming("", Setting::Distinct, problem));
        }
        let limits = Limits::new(board, None, None)?;
        Ok(Self {
            workload,
            count,
            distinct,
            seed,
            cells,
            max,
            limits,
            walked_rule: None,
            traps: vec![],
        })
    }

    /// Puts in any `fixed` end, and fits the edge workload to `rule`, of which the generator's
    /// board may be only a part.
    ///
    /// The plain edge cases are made for the default moves on a whole board from 0. Otherwise they
    /// miss the rule's own traps, and under other moves nearly all of them may have no route.
    #[must_use]
    pub fn following(mut self, rule: &Rule, fixed: Option<FixedEnd>) -> Self {
        self.limits.fixed = fixed;
        let has_default_moves = rule.moves() == Rule::default().moves();
        let is_unlimited = self.limits.ends == *rule.board() && fixed.is_none();
        let fits_already = has_default_moves && rule.board().is_plain() && is_unlimited;
        if self.workload == Workload::Edge && !fits_already {
            let corners: Vec<_> = self.queries(0..CORNERS as u64).collect();
            self.traps = traps::find(rule, &self.limits, self.seed, &corners);
            self.walked_rule = (!has_default_moves).then(|| rule.clone());
        }
        self
    }

    /// The queries of some rows.
    pub fn queries(&self, rows: Range<u64>) -> impl Iterator<Item = Pair<u64>> {
        rows.map(|row| {
            let trap = trap_number(row).and_then(|number| self.traps.get(number));
            trap.copied().unwrap_or_else(|| self.seeded_query(row))
        })
    }

    /// The generator's count of queries, with no repeats and none that is `known`. There are fewer
    /// if the workload seems to have no more on this board.
    pub fn distinct_queries(&self, known: &[Pair<u64>]) -> Vec<Pair<u64>> {
        let mut queries = self.distinct_seeded_queries(known);
        let mut taken: FxHashSet<_> = known.iter().copied().collect();
        let (mut places, mut displaced) = (vec![], vec![]);
        for (place, query) in (0..).zip(&mut queries) {
            if trap_number(place).is_some_and(|number| number < self.traps.len()) {
                displaced.push(*query);
                places.push(query);
            } else {
                taken.insert(*query);
            }
        }
        // If too few traps are new, the queries that they would displace fill the places.
        let fillers = self.traps.iter().chain(&displaced).filter(|&&query| taken.insert(query));
        for (place, &filler) in places.into_iter().zip(fillers) {
            *place = filler;
        }
        queries
    }

    fn distinct_seeded_queries(&self, known: &[Pair<u64>]) -> Vec<Pair<u64>> {
        let patience = MIN_REPEATS.max(self.count.saturating_mul(REPEATS_PER_QUERY));
        let mut seen: FxHashSet<_> = known.iter().copied().collect();
        let free_ends = if self.limits.fixed.is_some() { 1 } else { 2 };
        let possible = self.cells.count.saturating_pow(free_ends);
        let (mut queries, mut repeats) = (vec![], 0);
        for query in (0..).map(|row| self.seeded_query(row)) {
            let has_all = queries.len() as u64 == self.count || seen.len() as u64 == possible;
            if has_all || repeats == patience {
                break;
            }
            if seen.insert(query) {
                queries.push(query);
                repeats = 0;
            } else {
                repeats += 1;
            }
        }
        queries
    }

    /// Writes every query, and finishes `writer`. Progress counts rows.
    pub fn write(&self, writer: &mut dyn Writer, resources: &Resources) -> Result<()> {
        let encoder = writer.encoder();
        for_each_in_order(
            &Threads::private(resources.threads()),
            (0..self.count).step_by(MAX_CHUNK_ROWS),
            Encoded::default,
            |encoded, first_row| {
                let end = self.count.min(first_row + MAX_CHUNK_ROWS as u64);
                let queries = self.queries(first_row..end).collect();
                let mut chunk = Chunk::Wide(Pairs { queries, answers: vec![] });
                chunk.make_room_for_answers();
                encoded.clear();
                encoder.encode(&Rows::plain(first_row, &chunk), encoded)?;
                Ok(end)
            },
            |encoded, end| {
                resources.progress.reach(end);
                writer.write(encoded)
            },
        )?;
        writer.finish(self.count)
    }

    #[inline(always)]
    fn seeded_query(&self, row: u64) -> Pair<u64> {
        match &self.walked_rule {
            Some(rule) if row >= CORNERS as u64 && row % 2 == 1 => {
                walk::query(rule, &self.limits, &self.cells, &mut Random::new(self.seed, row))
            }
            _ => {
                self.limits.with_fixed_end(self.cells_of(row).map(|cell| self.cells.position(cell)))
            }
        }
    }

    /// The numbers of the two open cells of a row.
    fn cells_of(&self, row: u64) -> Pair<u64> {
        let (mut random, max) = (Random::new(self.seed, row), self.max);
        let source = |rank| shuffled(rank, max, self.seed);
        match self.workload {
            Workload::Uniform => [random.up_to(max), random.up_to(max)],
            Workload::Grouped => [
                source(shuffled(row % self.count, self.count - 1, !self.seed) % self.distinct),
                random.up_to(max),
            ],
            Workload::Skewed => [source(random.zipf(self.distinct)), random.up_to(max)],
            Workload::Far => {
                [random.up_to((max / 100).min(FEW_SOURCES - 1)), max - random.up_to(max / 2)]
            }
            Workload::Edge => edge_case(row, &mut random, max).map(|position| position.min(max)),
        }
    }
}

/// Which trap belongs at this `place` of the edge workload, if any.
fn trap_number(place: u64) -> Option<usize> {
    let after_corners = place.checked_sub(CORNERS as u64)?;
    let (run, offset) = (after_corners / RUN_ROWS, after_corners % RUN_ROWS);
    usize::try_from(run / 2 * RUN_ROWS + offset).ok().filter(|_| run % 2 == 0)
}

/// The corners come first, so that even a short file has them.
fn edge_case(row: u64, random: &mut Random, max: u64) -> Pair<u64> {
    let corners: [_; CORNERS] =
        [[0, max], [max, 0], [0, 0], [1, 2], [0, 1], [1, 0], [max, max], [1, max], [0, 2]];
    if let Some(&corner) = usize::try_from(row).ok().and_then(|row| corners.get(row)) {
        return corner;
    }
    let anywhere = random.up_to(max);
    let near_an_end = |random: &mut Random| match random.up_to(1) {
        0 => random.up_to(2),
        _ => max.saturating_sub(random.up_to(2)),
    };
    match random.up_to(8) {
        0 => [anywhere, anywhere],
        1 => [anywhere, random.up_to(anywhere.saturating_sub(1))],
        2 => [random.up_to(1), anywhere],
        3 => [near_an_end(random), near_an_end(random)],
        4 => [anywhere, near_an_end(random)],
        // The best route doubles past K and steps back.
        5 => {
            let doublings = 1 + random.up_to((max | 1).ilog2().into());
            let n = (anywhere >> doublings).max(1);
            [n, (n << doublings) - 1]
        }
        // Walking up ties with walking down and doubling.
        6 => [anywhere / 4 * 3, anywhere / 4 * 4 + random.up_to(2)],
        _ => [random.up_to(6), with_many_ways(random, max)],
    }
}

/// Where the bits of K come in runs of two, rounding up and rounding down cost the same.
fn with_many_ways(random: &mut Random, max: u64) -> u64 {
    let (mut k, mut ones) = (0u128, true);
    while k <= max.into() {
        let run = if random.up_to(5) == 0 { 1 } else { 2 };
        k = k << run | if ones { (1 << run) - 1 } else { 0 };
        ones = !ones;
    }
    while k > max.into() {
        k >>= 1;
    }
    k as u64 | 1
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn rows_by_source(workload: Workload, count: u64, distinct: u64) -> Vec<u64> {
        let mut rows = BTreeMap::new();
        for [n, _] in Generator::new(workload, count, Some(distinct), 1, &Board::default())
            .unwrap()
            .queries(0..count)
        {
            *rows.entry(n).or_insert(0) += 1;
        }
        let mut rows: Vec<u64> = rows.into_values().collect();
        rows.sort_unstable_by(|a, b| b.cmp(a));
        rows
    }

    #[test]
    fn grouped_has_exactly_the_sources_asked_for() {
        assert_eq!(rows_by_source(Workload::Grouped, 700, 7), [100; 7]);
        assert_eq!(rows_by_source(Workload::Grouped, 100_001, 100_001).len(), 100_001);
    }

    #[test]
    fn skewed_follows_zipf() {
        // 1 + 1/2 + 1/3 + 1/4 + 1/5 = 137/60.
        for (rows, rank) in rows_by_source(Workload::Skewed, 137_000, 5).into_iter().zip(1..) {
            assert!(rows.abs_diff(60_000 / rank) < 600, "rank {rank} has {rows} rows");
        }
    }

    #[test]
    fn every_workload_stays_on_every_board() {
        let boards =
            ["0..=0", "0..=1", "7..=9", "1..=20 avoiding 1-2,9,20", "0..=9223372036854775807"];
        for board in boards.map(|board| board.parse::<Board>().unwrap()) {
            for workload in Workload::ALL {
                let generator = Generator::new(workload, 3000, None, 9, &board).unwrap();
                assert!(generator.queries(0..3000).flatten().all(|cell| board.is_open(cell)));
            }
        }
    }
}
