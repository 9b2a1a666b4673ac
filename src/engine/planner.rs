//! Decides which engines may serve a rule within a memory budget, and which is cheaper for a batch.

use std::fmt;
use std::str::FromStr;

use super::{Census, Direct, Memo, Method};
use crate::error::{Error, Remedy, Result};
use crate::game::{Pair, Query, Rule, Word};
use crate::simd::Simd;

/// The memory budget when none is given, in bytes.
pub const DEFAULT_MEMORY: u64 = 512 << 20;

/// Rows that one thread takes at a time: with their text and answers, they fit in its L2 cache.
pub const ROWS_PER_TASK: usize = 1 << 14;

// Costs in nanoseconds of one thread, read off `cargo bench`. Only their ratios matter, and those
// only near the break-even point, where either choice is good.
const GROUPING_NS_PER_ROW: f64 = 40.0;
const DIRECT_NS_PER_ROW: f64 = 30.0;
const CLIMB_NS_PER_TRY: f64 = 40.0;
const MEMO_NS_PER_TRY: f64 = 80.0;
const BREADTH_FIRST_NS_PER_MOVE: f64 = 2.5;
const BY_COST_NS_PER_MOVE: f64 = 22.0;

/// Queries that are solved to estimate what `direct` would cost.
const SAMPLES: usize = 256;

/// Searching backwards is slower for each table, so it needs this many sources for each target.
const SOURCES_PER_TARGET: u64 = 4;

/// The way in which answers are computed. All give the same answers.
///
/// ```
/// use hideseek::Engine;
///
/// assert_eq!("bfs".parse::<Engine>()?, Engine::Bfs);
/// assert_eq!(Engine::default().to_string(), "auto");
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// The cheapest engine for the rule and the batch.
    #[default]
    Auto,
    /// One searched table for each distinct source (or target, if far fewer). Serves any rule.
    Bfs,
    /// One table for each distinct source, filled by vector passes. Serves the default moves.
    Sweep,
    /// No table. Serves rules of `+1`, `-1` (neither free) and multipliers, on any board.
    Direct,
}

impl Engine {
    pub(crate) const ALL: [Self; 4] = [Self::Auto, Self::Bfs, Self::Sweep, Self::Direct];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Bfs => "bfs",
            Self::Sweep => "sweep",
            Self::Direct => "direct",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let engine = Self::ALL.into_iter().find(|engine| engine.name() == name);
        engine.ok_or_else(|| Error::Usage("the engines are auto, bfs, sweep and direct".into()))
    }
}

/// Which end of a query its table starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// From N, with the rule's moves.
    Forward,
    /// From K, with every move inverted.
    Backward,
}

impl Direction {
    /// The index in a query of the end that the table starts from.
    pub fn origin(self) -> usize {
        usize::from(self == Self::Backward)
    }
}

/// What answers the rows of a batch that no stored table covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The plan's [`Direct`] engine.
    Direct,
    /// Tables, built so.
    Tables(Method, Direction),
}

/// The engines that may serve a rule: at least one, and both only under `auto`.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The rule served.
    pub rule: Rule,
    /// The instruction set.
    pub simd: Simd,
    /// The engine without tables.
    pub direct: Option<Direct>,
    /// How tables are filled.
    pub method: Option<Method>,
    /// How many tables may be built at once.
    pub builders: usize,
    /// The memory of each builder.
    pub builder_budget: u64,
    /// The memory left for rows and kept tables.
    pub spare: u64,
}

impl Plan {
    /// Refuses at once if `engine` cannot serve `rule` within `budget` bytes.
    pub fn new(
        rule: &Rule,
        engine: Engine,
        simd: Simd,
        budget: u64,
        threads: usize,
    ) -> Result<Self> {
        let direct = Direct::new(rule, simd, budget / threads as u64);
        let table_budget = budget - budget / 8;
        let fit = |method: Method| match method.check_fit(rule, table_budget) {
            Err(Error::Memory { what, needed, available, .. }) if direct.is_some() => {
                Err(Error::memory(what, needed, available, Remedy::UseEngine(vec!["direct"])))
            }
            other => other.map(|_| method),
        };
        let refuse = |serves: &str, instead: &[&'static str]| {
            let problem =
                format!("the {engine} engine serves only {serves}, not {}", rule.move_list());
            Err(Error::setting(problem, Remedy::UseEngine(instead.to_vec())))
        };
        let (method, direct) = match (engine, &direct) {
            (Engine::Direct, None) => {
                return refuse("+1, -1 (neither free) and multipliers", &["bfs"]);
            }
            (Engine::Sweep, Some(_)) if !rule.has_default_moves() => {
                return refuse("+1,-1,*2", &["direct", "bfs"]);
            }
            (Engine::Sweep, None) => return refuse("+1,-1,*2", &["bfs"]),
            (Engine::Sweep, _) => (Some(fit(Method::Sweep(simd))?), None),
            (Engine::Bfs, _) | (Engine::Auto, None) => (Some(fit(Method::Search)?), None),
            // Under the default moves, counting a batch's sources costs more than answering it.
            (Engine::Direct, _) | (_, Some(Direct::DefaultMoves { .. })) => (None, direct),
            (Engine::Auto, _) => (fit(Method::Search).ok(), direct),
        };
        let builder_budget = method.map_or(0, |method| method.most_bytes(rule).min(table_budget));
        let builders = (budget / 2 / builder_budget.max(1)).clamp(1, threads as u64);
        let census = rule.max().min(budget / 16);
        let spare = budget - builders * builder_budget - census;
        let builders = builders as usize;
        Ok(Self { rule: rule.clone(), simd, direct, method, builders, builder_budget, spare })
    }

    /// How many rows make a task worth handing to a thread.
    pub fn rows_per_task(&self) -> usize {
        self.direct.as_ref().map_or(ROWS_PER_TASK, Direct::rows_per_task)
    }

    /// The cheaper way to answer `queries`, when the tables of `stored` of their sources are at hand.
    pub fn choose<W: Word>(&self, queries: &[Pair<W>], census: &Census, stored: u64) -> Choice {
        let Some(method) = self.method else { return Choice::Direct };
        let (sources, targets) = (census.sources.count(), census.targets.count());
        let may_turn = method == Method::Search && stored == 0;
        let (direction, tables) = if may_turn && targets * SOURCES_PER_TARGET <= sources {
            (Direction::Backward, targets)
        } else {
            (Direction::Forward, sources - stored)
        };
        let rows = queries.len() as f64 * (sources - stored) as f64 / sources.max(1) as f64;
        // A table is the work of one thread, while rows are shared by all.
        let rounds = tables.div_ceil(self.builders as u64) as f64;
        let rows_each = rows / rayon::current_num_threads() as f64;
        let by_tables = rounds * self.table_ns() + rows_each * GROUPING_NS_PER_ROW;
        match self.direct_ns(queries) {
            Some(each) if rows_each * each <= by_tables => Choice::Direct,
            _ => Choice::Tables(method, direction),
        }
    }

    fn table_ns(&self) -> f64 {
        let per_move = if self.rule.uniform_cost().is_some() {
            BREADTH_FIRST_NS_PER_MOVE
        } else {
            BY_COST_NS_PER_MOVE
        };
        (self.rule.max() + 1) as f64 * self.rule.moves().len() as f64 * per_move
    }

    /// The mean cost of a query, from an evenly spaced sample; `None` if `direct` cannot do them.
    fn direct_ns<W: Word>(&self, queries: &[Pair<W>]) -> Option<f64> {
        let Direct::General(recurrence) = self.direct.as_ref()? else {
            return Some(DIRECT_NS_PER_ROW);
        };
        let sample = queries.iter().step_by((queries.len() / SAMPLES).max(8) | 1);
        let (count, mut memo, mut tries) = (sample.len().max(1), Memo::default(), 0);
        for &[n, k] in sample {
            tries += recurrence.effort(Query::new(n.into(), k.into()), &mut memo).ok()?;
        }
        let per_try = if recurrence.needs_memo() { MEMO_NS_PER_TRY } else { CLIMB_NS_PER_TRY };
        Some(DIRECT_NS_PER_ROW + per_try * tries as f64 / count as f64)
    }
}
