//! What `bench` has measured, as the summary, the table, the chart and the JSON get it.

use hideseek::lab::{Machine, Measurement};

/// The names of the fields are the keys of the JSON.
#[derive(serde::Serialize)]
pub struct Results {
    #[serde(flatten)]
    pub machine: Machine,
    pub rule: String,
    pub runs: usize,
    /// The full grid, if it was asked for.
    pub cases: Vec<Measurement>,
    /// Whole processes on all threads. The first is the headline.
    pub summary: Vec<Measurement>,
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
