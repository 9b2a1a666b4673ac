//! `hideseek bench`

mod args;
mod baseline;
#[cfg(feature = "plot")]
mod chart;
mod child;
mod columns;
mod comparison;
mod plan;
mod results;
mod summary;
mod table;

use std::io::{self, Write};
use std::time::SystemTime;

use hideseek::io::{Endpoint, Output, refuse_overlap};
use hideseek::lab::Machine;
use hideseek::{Error, Result};

use super::flags::Solving;
use super::print::{counted, print_verdict, say, to_stdout};
use super::progress::Goal;
pub use args::Args;
use baseline::Baseline;
use child::Assignment;
use comparison::Comparison;
use plan::BenchPlan;
use results::Results;

/// A machine can be slow for some seconds, which runs in a row do not show as noise. So what seems
/// slower than the baseline is measured up to this many times more.
const MAX_REPEATS: usize = 2;

impl Args {
    /// Returns false if something has become slower than in the baseline.
    pub fn run(self) -> Result<bool> {
        if let Some(assignment) = Assignment::of_this_process()? {
            return assignment.carry_out(self).map(|()| true);
        }
        let resources = self.run.resources();
        let Solving { rule, settings, .. } = self.solving.open(&resources)?;
        let settings = self.solving.counting.apply(settings);
        let input = self.input.as_ref().map(Endpoint::from);
        if input == Some(Endpoint::default()) {
            return Err(Error::Usage(
                "bench reads its input many times, so it needs a path".into(),
            ));
        }
        if input.is_none() {
            self.from.expect_none(false, &self.run)?;
        }
        let baseline_file = self.baseline.as_ref().map(Endpoint::from);
        refuse_overlap(self.solving.files().iter().chain(&input).chain(&baseline_file), &self.svg)?;
        let baseline =
            self.baseline.as_ref().map(|path| Baseline::load(path, &rule)).transpose()?;
        // An engine that cannot serve the rule is refused before the others are timed.
        for &engine in &self.lists.engines {
            settings.clone().engine(engine).build()?;
        }
        if self.svg.is_some() && !cfg!(feature = "plot") {
            return Err(Error::Usage(hideseek::formats::lacks_feature("--svg", "plot")));
        }
        let chart = self.svg.as_ref().map(Output::create).transpose()?;
        let queries = input.map(|input| self.from.load(&input, &rule, &self.run)).transpose()?;
        if queries.as_ref().is_some_and(Vec::is_empty) {
            self.run.warn("the file has no queries, so only the start of a process is timed");
        }
        let plan = BenchPlan {
            args: &self,
            rule: &rule,
            settings: &settings,
            file: self.input.as_deref().zip(queries.as_deref()),
            resources: &resources,
        };
        let wants_grid = self.full || self.json || self.svg.is_some();
        let (summary, grid) = (plan.summary()?, if wants_grid { plan.grid()? } else { vec![] });
        let saved_summary = baseline.as_ref().map_or(&[][..], |saved| &saved.summary);
        let saved_grid = baseline.as_ref().map_or(&[][..], |saved| &saved.cases);
        let measure = || {
            Ok::<_, Error>(Results {
                version: env!("CARGO_PKG_VERSION"),
                date: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
                seed: self.input.is_none().then_some(self.shape.seed),
                machine: Machine::detect(),
                rule: rule.brief(),
                runs: self.runs.get(),
                summary: plan.measure(&summary, saved_summary)?,
                cases: plan.measure(&grid, saved_grid)?,
            })
        };
        let goal = Goal::Count((summary.len() + grid.len()) as u64, "workloads");
        let mut results = self.run.with_bar(&resources, goal, None, measure)?;
        if let Some(baseline) = &baseline {
            for _ in 0..MAX_REPEATS {
                let slower = self.compare(&results, baseline)?.slower_count() as u64;
                if slower == 0 {
                    break;
                }
                let count = counted(slower, "measurement");
                self.run.warn(format_args!("{count} took longer than before; measuring again"));
                results.keep_faster(self.run.with_bar(&resources, goal, None, measure)?);
            }
        }

        #[cfg(feature = "plot")]
        let chart = chart.map(|output| chart::write(&results, output)).transpose()?;
        Output::commit_all(chart)?;
        let Some(baseline) = &baseline else {
            return to_stdout(|out| self.write_report(out, &results)).map(|()| true);
        };
        let comparison = self.compare(&results, baseline)?;
        if self.json {
            print_verdict(|out| self.write_report(out, &results))?;
            comparison.text().lines().for_each(say);
        } else {
            print_verdict(|out| write!(out, "{}", comparison.text()))?;
        }
        Ok(comparison.slower_count() == 0)
    }

    fn compare<'a>(&self, results: &'a Results, baseline: &'a Baseline) -> Result<Comparison<'a>> {
        let threads_are_listed = !self.lists.threads.is_empty();
        Comparison::new(results, baseline, self.tolerance, threads_are_listed)
    }

    fn write_report(&self, out: &mut dyn Write, results: &Results) -> io::Result<()> {
        if !self.json {
            if self.full {
                table::write(out, &results.cases)?;
            }
            return summary::write(out, results, self.full);
        }
        let noisy = results.all().filter(|case| case.is_noisy()).count();
        if noisy > 0 {
            self.run.warn(format_args!(
                "the runs of {} differ too much to trust; see their `spread`",
                counted(noisy as u64, "measurement")
            ));
        }
        serde_json::to_writer_pretty(&mut *out, results)?;
        writeln!(out)
    }
}
