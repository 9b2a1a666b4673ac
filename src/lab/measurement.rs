//! Repeated runs of one case, and the figures that sum them up.

use std::num::NonZero;
use std::time::Duration;

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::game::{Pair, Word};

/// How much of the work is on the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    /// Tables filled.
    pub tables_built: u64,
    /// In bytes; known only of a whole process, and not on every system.
    pub peak_memory: Option<u64>,
}

/// The timings of one case.
#[derive(Clone, Debug, Serialize)]
#[allow(
    missing_docs,
    reason = "the names are the keys of the JSON, which docs/performance.md explains"
)]
pub struct Measurement {
    pub workload: &'static str,
    pub engine: &'static str,
    pub stage: Stage,
    pub threads: usize,
    pub rows: u64,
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
}

/// The queries of one engine's cases, with their right answers.
pub(super) struct Trial<W> {
    pub workload: &'static str,
    pub engine: Engine,
    pub queries: Vec<Pair<W>>,
    pub expected: Vec<Pair<W>>,
}

impl<W: Word> Trial<W> {
    /// Calls `run` once to warm up, then `runs` times. It moves `bytes` in and out, and returns its
    /// time, its footprint, and whether its answers were right.
    pub fn repeat(
        &self,
        runs: NonZero<usize>,
        stage: Stage,
        threads: usize,
        bytes: usize,
        mut run: impl FnMut() -> Result<(Duration, Footprint, bool)>,
    ) -> Result<Measurement> {
        let (mut samples, mut tables_built, mut peak_memory_bytes) = (vec![], 0, None);
        for _ in 0..=runs.get() {
            let (time, footprint, is_right) = run()?;
            if !is_right {
                let (engine, workload, stage) = (self.engine, self.workload, stage.name());
                let case = format!("{engine} on {workload}, {stage} stage, {threads} threads");
                let problem = "the answers are wrong; `hideseek verify` can show which";
                return Err(Error::data(case, problem));
            }
            samples.push(time.as_secs_f64());
            tables_built = footprint.tables_built;
            peak_memory_bytes = footprint.peak_memory.max(peak_memory_bytes);
        }
        let samples_seconds = samples.split_off(1);
        let mut sorted = samples_seconds.clone();
        sorted.sort_by(f64::total_cmp);
        let median = (sorted[sorted.len() / 2] + sorted[(sorted.len() - 1) / 2]) / 2.0;
        let sources: FxHashSet<u64> = self.queries.iter().map(|&[n, _]| n.into()).collect();
        Ok(Measurement {
            workload: self.workload,
            engine: self.engine.name(),
            stage,
            threads,
            rows: self.queries.len() as u64,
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
        })
    }
}
