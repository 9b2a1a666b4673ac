//! What `bench` has measured, as the summary, the table, the chart and the JSON get it.

use hideseek::lab::{Machine, Measurement, Stage};

use crate::cli::print::{counted, metric};

pub const NOISE_ADVICE: &str = "\
The runs differ too much to trust a figure marked with ?. Close other programs,
and try again.";

/// The names of the fields are the keys of the JSON.
#[derive(serde::Serialize)]
pub struct Results {
    pub version: &'static str,
    pub date: String,
    /// `None` for a user's file.
    pub seed: Option<u64>,
    #[serde(flatten)]
    pub machine: Machine,
    pub rule: String,
    pub runs: usize,
    /// The full grid, if it was asked for.
    pub cases: Vec<Measurement>,
    /// Whole processes. The first is the headline.
    pub summary: Vec<Measurement>,
}

impl Results {
    /// The line that opens a report.
    pub fn title(&self) -> String {
        let Machine { cpu, cores, instruction_set } = &self.machine;
        format!("{cpu}, {}, {instruction_set}; moves {}", counted(*cores as u64, "core"), self.rule)
    }

    /// The measurements of the summary, then those of the grid.
    pub fn all(&self) -> impl Iterator<Item = &Measurement> {
        self.summary.iter().chain(&self.cases)
    }

    /// Takes each measurement of `repeated`, a second run of the same plan, if it is faster.
    pub fn keep_faster(&mut self, repeated: Self) {
        let known = self.summary.iter_mut().chain(&mut self.cases);
        for (case, again) in known.zip(repeated.summary.into_iter().chain(repeated.cases)) {
            if again.queries_per_second > case.queries_per_second {
                *case = again;
            }
        }
    }

    /// What `case` has answered, such as `uniform, CSV`. Its moves are named if they are not those
    /// of the headline.
    pub fn describe_queries(&self, case: &Measurement) -> String {
        let workload = if case.is_sample { "sample" } else { case.workload };
        match case.stage {
            _ if case.moves != self.summary[0].moves => format!("moves {}", case.moves),
            Stage::File => "your file".into(),
            Stage::Csv => format!("{workload}, CSV"),
            stage => format!("{workload}, {}", stage.name()),
        }
    }
}

/// The queries a second, and a `?` if the runs are too noisy to trust that.
pub fn rate(case: &Measurement) -> String {
    metric(case.queries_per_second) + if case.is_noisy() { "?" } else { " " }
}

/// A share as a whole percentage.
pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// The powers of ten on either side of all the rates.
pub fn decades(cases: &[Measurement]) -> (f64, f64) {
    let logs = || cases.iter().map(|case| case.queries_per_second.max(1.0).log10());
    let (low, high) = (logs().fold(f64::MAX, f64::min), logs().fold(0.0, f64::max));
    (10f64.powf((low - 0.1).floor()), 10f64.powf((high + 0.1).ceil()))
}

/// What answered the rows: `direct`, `meet+bfs`, `100% stored` or `40% stored+bfs`.
pub fn answered_by(case: &Measurement) -> String {
    let mut names = case.engines_used.clone();
    if case.rows_from_tables > 0 {
        // Only all the rows make 100%, and any row makes 1%.
        let percent = (100 * case.rows_from_tables / case.rows).max(1);
        names.insert(0, format!("{percent}% stored"));
    }
    if names.is_empty() { "none".into() } else { names.join("+") }
}
