//! The JSON of an earlier `bench`, as far as a comparison needs it.

use std::path::Path;

use hideseek::io::IoContext;
use hideseek::lab::{Measurement, Stage};
use hideseek::{Engine, Error, Result, Rule};

/// The two lists of measurements in a report.
#[derive(Clone, Copy)]
pub enum Part {
    Summary,
    Grid,
}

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
    summary: Vec<Saved>,
    cases: Vec<Saved>,
}

/// A saved measurement.
#[derive(serde::Deserialize)]
pub struct Saved {
    workload: String,
    moves: String,
    engine: String,
    stage: Stage,
    rows: u64,
    distinct_sources: u64,
    pub threads: usize,
    pub queries_per_second: f64,
    pub spread: f64,
}

impl Baseline {
    /// Reads the report at `path`, which must have been measured under `rule`.
    pub fn load(path: &Path, rule: &Rule) -> Result<Self> {
        let file = path.display().to_string();
        let bytes = std::fs::read(path).cannot("read", &file)?;
        // PowerShell saves redirected output with a byte order mark, often in UTF-16.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let baseline: Self = serde_json::from_str(&text).map_err(|error| {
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

    /// How many rows the saved run gave to this engine. A rate depends on that, so it is repeated.
    pub fn rows(&self, part: Part, workload: &str, rule: &Rule, engine: Engine) -> Option<u64> {
        let moves = rule.move_list();
        let mut saved = self.list(part).iter();
        saved.find(|saved| saved.is_of(workload, &moves, engine.name())).map(|saved| saved.rows)
    }

    /// The saved measurements of the same work as `case`, one for each thread count.
    pub fn of_same_work(&self, part: Part, case: &Measurement) -> Vec<&Saved> {
        let is_same = |saved: &&Saved| {
            saved.is_of(case.workload, &case.moves, case.engine)
                && saved.stage == case.stage
                && (saved.rows, saved.distinct_sources) == (case.rows, case.distinct_sources)
        };
        self.list(part).iter().filter(is_same).collect()
    }

    fn list(&self, part: Part) -> &[Saved] {
        match part {
            Part::Summary => &self.summary,
            Part::Grid => &self.cases,
        }
    }
}

impl Saved {
    fn is_of(&self, workload: &str, moves: &str, engine: &str) -> bool {
        self.workload == workload && self.moves == moves && self.engine == engine
    }
}
