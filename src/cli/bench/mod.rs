//! `hideseek bench`

mod args;
#[cfg(feature = "plot")]
mod chart;
mod child;
mod plan;
mod results;
mod summary;
mod table;

use hideseek::io::{Endpoint, Output, Parts, refuse_overlap};
use hideseek::lab::Machine;
use hideseek::{Error, Result, Rule};

use super::flags::Solving;
use super::print::to_stdout;
use super::progress::Goal;
pub use args::Args;
use child::Assignment;
use plan::BenchPlan;
use results::Results;

impl Args {
    pub fn run(self) -> Result<()> {
        if let Some(assignment) = Assignment::of_this_process()? {
            return assignment.carry_out(self);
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
        refuse_overlap(self.solving.files().iter().chain(&input), &self.svg)?;
        if self.svg.is_some() && !cfg!(feature = "plot") {
            return Err(Error::Usage(hideseek::formats::lacks_feature("--svg", "plot")));
        }
        let chart = self.svg.as_ref().map(Output::create).transpose()?;
        let queries = self.load(input, &rule)?;
        let plan = BenchPlan {
            args: &self,
            rule: &rule,
            settings: &settings,
            file: self.input.as_deref().zip(queries.as_deref()),
            resources: &resources,
        };
        let wants_grid = self.full || self.json || self.svg.is_some();
        let (summary, grid) = (plan.summary()?, if wants_grid { plan.grid()? } else { vec![] });
        let goal = Goal::Count((summary.len() + grid.len()) as u64, "workloads");
        let results = self.run.with_bar(&resources, goal, None, || {
            Ok::<_, Error>(Results {
                machine: Machine::detect(),
                rule: rule.brief(),
                runs: self.runs.get(),
                summary: plan.measure(&summary)?,
                cases: plan.measure(&grid)?,
            })
        })?;

        #[cfg(feature = "plot")]
        let chart = chart.map(|output| chart::write(&results, output)).transpose()?;
        Output::commit_all(chart)?;
        to_stdout(|out| {
            if self.json {
                serde_json::to_writer_pretty(&mut *out, &results)?;
                return writeln!(out);
            }
            if self.full {
                table::write(out, &results.cases)?;
            }
            summary::write(out, &results, self.full)
        })
    }

    /// The queries of the user's file, if there is one.
    fn load(&self, input: Option<Endpoint>, rule: &Rule) -> Result<Option<Vec<[u64; 2]>>> {
        let Some(input) = input else { return Ok(None) };
        let queries = self.from.load(&Parts::list(&[input])?, rule, &self.run)?;
        if queries.is_empty() {
            self.run.warn("the file has no queries, so only the start of a process is timed");
        }
        Ok(Some(queries))
    }
}
