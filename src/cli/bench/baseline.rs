//! The JSON of an earlier `bench`, as far as a comparison needs it.

use std::path::Path;

use hideseek::io::read_text;
use hideseek::lab::{Measurement, Stage};
use hideseek::{Error, Result, Rule};

/// A saved report. The first releases wrote no version and no date.
#[derive(serde::Deserialize)]
pub struct Baseline {
    #[serde(skip)]
    pub file: String,
    pub cpu: String,
    pub cores: u64,
    pub version: Option<String>,
    pub date: Option<String>,
    rule: String,
    pub summary: Vec<Saved>,
    pub cases: Vec<Saved>,
}

/// A saved measurement.
#[derive(serde::Deserialize)]
pub struct Saved {
    workload: String,
    moves: String,
    engine: String,
    stage: Stage,
    pub rows: u64,
    distinct_sources: u64,
    pub threads: usize,
    pub queries_per_second: f64,
    pub spread: f64,
}

impl Baseline {
    /// Reads the report at `path`, which must have been measured under `rule`.
    pub fn load(path: &Path, rule: &Rule) -> Result<Self> {
        let file = path.display().to_string();
        let baseline: Self = serde_json::from_str(&read_text(path)?).map_err(|error| {
            let advice = "save one with `hideseek bench --json > FILE.json`";
            Error::Usage(format!("{file} is not a report of bench ({error}); {advice}"))
        })?;
        if baseline.rule != rule.brief() {
            return Err(Error::Usage(format!(
                "{file} was measured under {}, and the flags ask for {}; give the same rule",
                baseline.rule,
                rule.brief()
            )));
        }
        Ok(Self { file, ..baseline })
    }
}

impl Saved {
    /// Whether it timed the same work as `case`, on any number of threads.
    pub fn has_same_work(&self, case: &Measurement) -> bool {
        self.is_of(case.workload, &case.moves, case.engine)
            && self.stage == case.stage
            && (self.rows, self.distinct_sources) == (case.rows, case.distinct_sources)
    }

    pub fn is_of(&self, workload: &str, moves: &str, engine: &str) -> bool {
        self.workload == workload && self.moves == moves && self.engine == engine
    }
}
