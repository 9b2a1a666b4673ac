//! Repeated runs of one case, and the figures that sum them up.

use std::num::NonZero;
use std::time::Duration;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::game::Pair;
use crate::solver::Stats;

/// Runs whose times spread further than this give no figure to trust.
const NOISY_SPREAD: f64 = 0.25;

/// How much of the work is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// The engine alone, from memory to memory.
    Kernel,
    /// A whole process, from a binary file to a binary file.
    Binary,
    /// A whole process, from CSV to CSV.
    Csv,
    /// A whole process, from all of the user's file as it is to CSV.
    File,
}

impl Stage {
    /// The name in reports.
    pub fn name(self) -> &'static str {
        ["kernel", "binary", "csv", "file"][self as usize]
    }
}

/// What a run used, besides time.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Footprint {
    /// The names of the engines that worked.
    pub engines: Vec<String>,
    /// How many tables were built.
    pub tables_built: u64,
    /// Rows that were looked up in stored tables.
    pub rows_from_tables: u64,
    /// The most resident bytes. Known only for a whole process, and not on every system.
    pub peak_memory: Option<u64>,
}

impl Footprint {
    /// The footprint of a solver that has done this `work`.
    pub fn new(work: &Stats, peak_memory: Option<u64>) -> Self {
        Self {
            engines: work.engines.iter().map(ToString::to_string).collect(),
            tables_built: work.tables_built,
            rows_from_tables: work.queries_stored,
            peak_memory,
        }
    }
}

/// The timings of one case.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "the names are the keys of the JSON, which docs/bench.md explains")]
pub struct Measurement {
    pub workload: &'static str,
    pub moves: String,
    pub engine: &'static str,
    pub engines_used: Vec<String>,
    pub stage: Stage,
    pub threads: usize,
    pub rows: u64,
    pub rows_from_tables: u64,
    pub is_sample: bool,
    pub distinct_sources: u64,
    pub tables_built: u64,
    pub bytes: u64,
    pub samples_seconds: Vec<f64>,
    pub median_seconds: f64,
    pub spread: f64,
    pub queries_per_second: f64,
    pub tables_per_second: f64,
    pub megabytes_per_second: f64,
    pub peak_memory_bytes: Option<u64>,
    pub copy_seconds: Option<f64>,
}

impl Measurement {
    /// Whether the runs differ too much for their median to be trusted.
    pub fn is_noisy(&self) -> bool {
        self.spread > NOISY_SPREAD
    }
}

/// The queries of one engine's cases, with their right answers.
pub(super) struct Trial {
    pub workload: &'static str,
    pub moves: String,
    pub engine: Engine,
    pub queries: Vec<Pair<u64>>,
    /// Whether the queries are only a sample of the user's file.
    pub is_sample: bool,
    pub expected: Vec<Pair<i64>>,
}

/// One run of a case.
pub(super) struct Timed {
    pub time: Duration,
    /// The time to copy the input file, straight afterwards.
    pub copy_time: Option<Duration>,
    pub footprint: Footprint,
    pub is_right: bool,
}

impl Trial {
    /// Calls `run` once to warm up, then `runs` times. Each run reads and writes `bytes` in all.
    pub fn repeat(
        &self,
        runs: NonZero<usize>,
        stage: Stage,
        threads: usize,
        bytes: usize,
        mut run: impl FnMut() -> Result<Timed>,
    ) -> Result<Measurement> {
        let (mut samples_seconds, mut copies) = (vec![], vec![]);
        let (mut footprint, mut peak_memory_bytes) = (Footprint::default(), None);
        for round in 0..=runs.get() {
            let timed = run()?;
            if !timed.is_right {
                let (engine, workload, stage) = (self.engine, self.workload, stage.name());
                let case = format!("{engine} on {workload}, {stage} stage, {threads} threads");
                let problem = "the answers are wrong; `hideseek verify` can show which";
                return Err(Error::data(case, problem));
            }
            if round > 0 {
                samples_seconds.push(timed.time.as_secs_f64());
                copies.extend(timed.copy_time.map(|time| time.as_secs_f64()));
            }
            footprint = timed.footprint;
            peak_memory_bytes = footprint.peak_memory.max(peak_memory_bytes);
        }
        let mut sorted = samples_seconds.clone();
        let median = sort_for_median(&mut sorted);
        let Footprint { engines, tables_built, rows_from_tables, .. } = footprint;
        let sources: FxHashSet<u64> = self.queries.iter().map(|&[n, _]| n).collect();
        Ok(Measurement {
            workload: self.workload,
            moves: self.moves.clone(),
            engine: self.engine.name(),
            engines_used: engines,
            stage,
            threads,
            rows: self.queries.len() as u64,
            rows_from_tables,
            is_sample: self.is_sample,
            distinct_sources: sources.len() as u64,
            tables_built,
            bytes: bytes as u64,
            samples_seconds,
            median_seconds: median,
            spread: (sorted[sorted.len() - 1] - sorted[0]) / median,
            queries_per_second: self.queries.len() as f64 / median,
            tables_per_second: tables_built as f64 / median,
            megabytes_per_second: bytes as f64 / 1e6 / median,
            peak_memory_bytes,
            copy_seconds: (!copies.is_empty()).then(|| sort_for_median(&mut copies)),
        })
    }
}

fn sort_for_median(samples: &mut [f64]) -> f64 {
    samples.sort_unstable_by(f64::total_cmp);
    (samples[samples.len() / 2] + samples[(samples.len() - 1) / 2]) / 2.0
}
