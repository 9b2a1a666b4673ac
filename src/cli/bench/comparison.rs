//! Each measurement beside the saved one, and whether it has become slower.

use hideseek::lab::Measurement;
use hideseek::{Error, Result};

use super::baseline::{Baseline, Saved};
use super::columns::align;
use super::results::{NOISE_ADVICE, Results, percent, rate};
use crate::cli::print::{counted, metric};

pub struct Comparison<'a> {
    results: &'a Results,
    baseline: &'a Baseline,
    tolerance: f64,
    lines: Vec<Line<'a>>,
}

struct Line<'a> {
    case: &'a Measurement,
    /// `None` if the baseline has no such measurement.
    difference: Option<Difference<'a>>,
}

struct Difference<'a> {
    saved: &'a Saved,
    /// The new time over the saved one.
    time_ratio: f64,
    /// How far the two medians could be apart by chance: half the spread of each.
    noise: f64,
    verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Slower,
    Faster,
    Same,
    /// Beyond the tolerance, but within the noise.
    Unclear,
}

impl<'a> Comparison<'a> {
    /// Unless `threads_are_listed`, a run on all cores is compared with the saved run on the most
    /// threads, so that two machines can be compared.
    pub fn new(
        results: &'a Results,
        baseline: &'a Baseline,
        tolerance: f64,
        threads_are_listed: bool,
    ) -> Result<Self> {
        let mut lines = vec![];
        for (cases, earlier) in
            [(&results.summary, &baseline.summary), (&results.cases, &baseline.cases)]
        {
            for case in cases {
                let same_work = || earlier.iter().filter(|saved| saved.has_same_work(case));
                let mut saved = same_work().find(|saved| saved.threads == case.threads);
                if saved.is_none()
                    && !threads_are_listed
                    && case.threads == results.summary[0].threads
                {
                    saved = same_work().max_by_key(|saved| saved.threads);
                }
                let difference = saved.map(|saved| Difference::new(case, saved, tolerance));
                lines.push(Line { case, difference });
            }
        }
        if lines.iter().all(|line| line.difference.is_none()) {
            return Err(Error::Usage(format!(
                "{} has none of these measurements; give the file and the flags that it was saved with",
                baseline.file
            )));
        }
        Ok(Self { results, baseline, tolerance, lines })
    }

    pub fn slower_count(&self) -> usize {
        self.count(Some(Verdict::Slower))
    }

    pub fn text(&self) -> String {
        let Baseline { cpu, cores, version, date, .. } = self.baseline;
        let mut text = format!("now:   {}\n", self.results.title());
        text += &format!("saved: {cpu}, {}", counted(*cores, "core"));
        if let (Some(version), Some(date)) = (version, date) {
            text += &format!("; version {version}, {date}");
        }
        let titles = ["queries", "engine", "threads", "queries/s ", "saved", "time", "noise"];
        let mut rows = vec![titles.map(String::from).to_vec()];
        rows.extend(self.lines.iter().map(|line| self.row(line)));
        text += &format!("\n\n{}\n", align(&rows));

        text += "time: the change in the time. noise: the mean of the two spreads.\n";
        if self.results.all().any(Measurement::is_noisy) {
            text += &format!("{NOISE_ADVICE}\n");
        }
        let [slower, faster, same, unclear] =
            [Verdict::Slower, Verdict::Faster, Verdict::Same, Verdict::Unclear]
                .map(|verdict| self.count(Some(verdict)));
        text += &format!(
            "{slower} slower, {faster} faster, {same} within {}, {unclear} too noisy to tell, {} not saved\n",
            percent(self.tolerance),
            self.count(None)
        );
        text
    }

    fn row(&self, line: &Line<'_>) -> Vec<String> {
        let Line { case, difference } = line;
        let mut row = vec![self.results.describe_queries(case), case.engine.into()];
        let Some(difference) = difference else {
            row.extend([case.threads.to_string(), rate(case), "-".into()]);
            return row;
        };
        let Difference { saved, time_ratio, noise, verdict } = difference;
        if saved.threads == case.threads {
            row.push(case.threads.to_string());
        } else {
            row.push(format!("{}, was {}", case.threads, saved.threads));
        }
        row.extend([rate(case), metric(saved.queries_per_second)]);
        row.extend([format!("{:+.0}%", 100.0 * (time_ratio - 1.0)), percent(*noise)]);
        match verdict {
            Verdict::Slower => row.push("SLOWER".into()),
            Verdict::Faster => row.push("faster".into()),
            Verdict::Unclear => row.push("noisy".into()),
            Verdict::Same => {}
        }
        row
    }

    /// `None` counts the lines that the baseline lacks.
    fn count(&self, verdict: Option<Verdict>) -> usize {
        let verdict_of = |line: &Line<'_>| Some(line.difference.as_ref()?.verdict);
        self.lines.iter().filter(|line| verdict_of(line) == verdict).count()
    }
}

impl<'a> Difference<'a> {
    fn new(case: &Measurement, saved: &'a Saved, tolerance: f64) -> Self {
        // A file without queries has no rate.
        let time_ratio =
            if case.rows == 0 { 1.0 } else { saved.queries_per_second / case.queries_per_second };
        let noise = (case.spread + saved.spread) / 2.0;
        Self { saved, time_ratio, noise, verdict: judge(time_ratio, noise, tolerance) }
    }
}

/// The longer time is measured against the shorter one, so that both directions are judged alike.
fn judge(time_ratio: f64, noise: f64, tolerance: f64) -> Verdict {
    let excess = time_ratio.max(1.0 / time_ratio) - 1.0;
    if excess <= tolerance {
        Verdict::Same
    } else if excess <= noise {
        Verdict::Unclear
    } else if time_ratio > 1.0 {
        Verdict::Slower
    } else {
        Verdict::Faster
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slower_means_beyond_both_the_tolerance_and_the_noise() {
        assert_eq!(judge(1.2, 0.05, 0.1), Verdict::Slower);
        assert_eq!(judge(1.2, 0.05, 0.3), Verdict::Same);
        assert_eq!(judge(1.2, 0.25, 0.1), Verdict::Unclear);
        assert_eq!(judge(0.5, 0.25, 0.1), Verdict::Faster);
        assert_eq!(judge(0.95, 0.0, 0.1), Verdict::Same);
    }
}
