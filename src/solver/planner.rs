//! Decides whether a batch is cheaper query by query, or with one table for each origin.

use std::sync::atomic::Ordering::Relaxed;

use super::census::PositionSet;
use super::engines::Candidate;
use super::{Core, Queries};
use crate::engine::{Halt, Meter, QueryCost, TableCost};
use crate::game::{Answer, Direction};
use crate::tuning::{
    CHUNK_NS, GROUPING_NS_PER_ROW, MAX_CHUNK_ROWS, MAX_UNSAMPLED_ROWS, MIN_CHUNK_ROWS,
    MIN_QUERY_ALLOWANCE_NS, ROWS_PER_SAMPLE_ROW, SAMPLE_NS_PER_ROW, SAMPLE_ROWS, SAMPLE_RUN,
    SOURCES_PER_TARGET,
};

/// How to answer one batch.
#[derive(Debug)]
pub struct Plan {
    /// `None` if every query is answered by itself.
    pub groups: Option<GroupPlan>,
    /// The likely cost of a row that is answered by itself or fetched from its group.
    pub row_ns: f64,
}

/// A batch that is grouped by origin.
#[derive(Debug)]
pub struct GroupPlan {
    pub direction: Direction,
    pub origins: PositionSet,
    /// The tables to build. If 0, rows with no stored or cached table are answered by themselves.
    pub new_tables: u64,
}

impl Plan {
    fn per_query(row_ns: f64) -> Self {
        Self { groups: None, row_ns }
    }

    /// How many rows are worth handing to a thread at once.
    pub fn chunk_rows(&self) -> usize {
        chunk_rows(self.row_ns)
    }
}

/// How many rows of this cost are worth handing to a thread at once.
pub fn chunk_rows(row_ns: f64) -> usize {
    ((CHUNK_NS / row_ns) as usize).clamp(MIN_CHUNK_ROWS, MAX_CHUNK_ROWS)
}

impl Core {
    /// The table engine, unless its tables have turned out not to work and another engine does.
    pub(super) fn table_engine(&self) -> Option<&Candidate<TableCost>> {
        self.engines.tables.as_ref().filter(|_| !self.tables_have_failed.load(Relaxed))
    }

    /// Whether no batch at all would gain from being grouped.
    pub(super) fn never_groups(&self) -> bool {
        let Some(per_query) = &self.engines.per_query else { return false };
        let beats_any_table =
            per_query.cost.is_constant && per_query.cost.query_ns < GROUPING_NS_PER_ROW;
        self.stored.is_empty() && (beats_any_table || self.table_engine().is_none())
    }

    /// The effort after which one query is given up for a table.
    pub(super) fn query_allowance_ns(&self) -> u64 {
        match self.table_engine() {
            Some(tables) => tables.cost.table_ns.max(MIN_QUERY_ALLOWANCE_NS) as u64,
            None => u64::MAX,
        }
    }

    /// Whether so few queries should simply be answered. One that proves costly still gets a table.
    pub(super) fn needs_no_plan(&self, rows: usize) -> bool {
        let Some(per_query) = &self.engines.per_query else { return false };
        if rows > MAX_UNSAMPLED_ROWS || !self.stored.is_empty() {
            return false;
        }
        self.table_engine().is_none_or(|tables| {
            // Finding a cached table takes about as long as answering by `direct`.
            let may_be_cached = self.counters.has_used(tables.engine)
                && per_query.cost.query_ns > MIN_QUERY_ALLOWANCE_NS;
            !may_be_cached
                && self.setup_ns(per_query) <= tables.cost.table_ns.max(MIN_QUERY_ALLOWANCE_NS)
        })
    }

    /// Plans a batch of queries that lie on the board.
    pub(super) fn plan(&self, queries: impl Queries) -> Plan {
        let rows = queries.count() as f64;
        let (setup_ns, row_ns) = match &self.engines.per_query {
            Some(engine) => (self.setup_ns(engine), self.sample(engine, queries)),
            None => (0.0, f64::INFINITY),
        };
        let table_ns = self.table_engine().map_or(f64::INFINITY, |tables| tables.cost.table_ns);
        let least_by_tables = if self.cache.bytes() == 0 { table_ns } else { 0.0 };
        let no_table_could_win =
            setup_ns + rows * row_ns <= least_by_tables + rows * GROUPING_NS_PER_ROW;
        if self.never_groups() || no_table_could_win && self.stored.is_empty() {
            return Plan::per_query(row_ns);
        }

        let groups = self.group_plan(queries);
        let origins = groups.origins.count();
        let unserved_rows = rows * groups.new_tables as f64 / origins.max(1) as f64;
        // A table is the work of one thread, while rows are shared by all.
        let threads = self.budget.threads as f64;
        let rounds = groups.new_tables.div_ceil(self.builders() as u64) as f64;
        let by_tables = rounds * table_ns + unserved_rows * GROUPING_NS_PER_ROW / threads;
        if groups.new_tables == 0 || by_tables < setup_ns + unserved_rows * row_ns / threads {
            Plan { groups: Some(groups), row_ns: GROUPING_NS_PER_ROW }
        } else if groups.new_tables < origins {
            Plan { groups: Some(GroupPlan { new_tables: 0, ..groups }), row_ns }
        } else {
            Plan::per_query(row_ns)
        }
    }

    pub(super) fn setup_ns(&self, engine: &Candidate<QueryCost>) -> f64 {
        if self.counters.has_used(engine.engine) { 0.0 } else { engine.cost.setup_ns }
    }

    /// Groups by source, or by target if those are far fewer.
    fn group_plan(&self, queries: impl Queries) -> GroupPlan {
        let [sources, targets] = PositionSet::ends_of(queries, self.setup.rule.board());
        let stored = match self.stored.is_empty() {
            true => 0,
            false => sources.iter().filter(|&source| self.stored.holds(source)).count() as u64,
        };
        let missing = |direction: Direction, origins: &PositionSet| {
            origins.count()
                - self.cache.count(|way, origin| way == direction && origins.contains(origin))
        };
        let forward = missing(Direction::Forward, &sources).saturating_sub(stored);
        let may_turn =
            stored == 0 && self.table_engine().is_some_and(|tables| tables.cost.searches_backwards);
        let backward = missing(Direction::Backward, &targets);
        if may_turn && forward > 0 && backward * SOURCES_PER_TARGET <= forward {
            GroupPlan { direction: Direction::Backward, origins: targets, new_tables: backward }
        } else {
            GroupPlan { direction: Direction::Forward, origins: sources, new_tables: forward }
        }
    }

    /// The mean cost of a query, from evenly spaced runs of the batch.
    pub(super) fn sample(&self, engine: &Candidate<QueryCost>, queries: impl Queries) -> f64 {
        let rows = queries.count();
        let sample_rows = SAMPLE_ROWS.max(rows / ROWS_PER_SAMPLE_ROW);
        let runs = sample_rows.min(rows / MAX_UNSAMPLED_ROWS) / SAMPLE_RUN;
        let allowance = (self.query_allowance_ns() / 2).min(CHUNK_NS as u64)
            + (rows as f64 * SAMPLE_NS_PER_ROW) as u64;
        if engine.cost.is_constant || runs == 0 || self.setup_ns(engine) > 2.0 * allowance as f64 {
            return engine.cost.query_ns;
        }
        let mut worker = engine.take_worker();
        let mut meter = Meter::new(self.budget.small_search(), allowance, &());
        let mut tried = 0;
        for run in 0..runs {
            let first = run * (rows / runs);
            let run: Vec<_> = queries.slice(first..first + SAMPLE_RUN).rows().collect();
            match worker.solve(&run, &mut [Answer::UNREACHABLE; SAMPLE_RUN], &mut meter) {
                Ok(()) => tried += SAMPLE_RUN,
                Err(stopped) => {
                    tried += stopped.index + 1;
                    // Such a query would go on to a table, or to a far longer search.
                    if !matches!(stopped.halt, Halt::Failed(_)) {
                        meter.spent_ns += self.query_allowance_ns().saturating_mul(2).min(1 << 40);
                    }
                }
            }
            if meter.spent_ns > allowance {
                break;
            }
        }
        engine.return_worker(worker, self.budget.threads);
        meter.spent_ns as f64 / tried as f64
    }
}
