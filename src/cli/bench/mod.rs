//! `hideseek bench`

#[cfg(feature = "plot")]
mod chart;
mod plan;
mod results;
mod summary;
mod table;

use std::num::NonZero;
use std::process::{Command, Stdio};

use hideseek::io::{Endpoint, IoContext, Output, refuse_overlap};
use hideseek::lab::{EndToEnd, Footprint, Machine, Stage};
use hideseek::units::{parse_count, parse_size};
use hideseek::{Error, Result, Rule};

use super::flags::{InputFlags, RunFlags, WorkloadFlags, endpoint_parser};
use super::print::to_stdout;
use super::progress::Goal;
use super::rule_flags::{Solving, SolvingFlags};
use plan::Plan;
use results::Results;

#[derive(clap::Args)]
pub struct Args {
    /// Measure on this query file instead of the built-in workloads
    #[arg(conflicts_with_all = ["count", "workload", "distinct", "seed"])]
    input: Option<std::path::PathBuf>,

    /// Timed runs of each case, after one to warm up
    #[arg(long, value_name = "R", default_value = "5")]
    runs: NonZero<usize>,

    /// Also time each engine on each workload, alone and as a whole process, on one thread and on all
    #[arg(long)]
    full: bool,

    /// Print JSON, with the full grid and every sample
    #[arg(long)]
    json: bool,

    /// Also draw a chart of the full grid
    #[arg(long, value_name = "FILE", value_parser = endpoint_parser())]
    svg: Option<Endpoint>,

    /// Queries in each workload [default: as many as the engine gets through in a moment]
    #[arg(long, value_name = "C", value_parser = parse_count, help_heading = "Workload")]
    count: Option<u64>,

    #[command(flatten)]
    shape: WorkloadFlags,

    #[command(flatten)]
    from: InputFlags,

    #[command(flatten)]
    solving: SolvingFlags,

    #[command(flatten)]
    run: RunFlags,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let resources = self.run.resources();
        let Solving { rule, settings, .. } = self.solving.open(&resources)?;
        let settings = self.solving.counting.apply(settings);
        let input = self.input.as_ref().map(Endpoint::from);
        if input == Some(Endpoint::default()) {
            return Err(Error::Usage(
                "bench reads its input many times, so it needs a path".into(),
            ));
        }
        refuse_overlap(self.solving.files().iter().chain(&input), &self.svg)?;
        if self.svg.is_some() && !cfg!(feature = "plot") {
            return Err(Error::Usage(hideseek::formats::lacks_feature("--svg", "plot")));
        }
        let chart = self.svg.as_ref().map(Output::create).transpose()?;
        let queries = input.map(|input| self.from.load(&input, &rule, &self.run)).transpose()?;
        if queries.as_ref().is_some_and(Vec::is_empty) {
            self.run.warn("the file has no queries, so only the start of a process is timed");
        }
        let plan = Plan {
            args: &self,
            rule: &rule,
            settings: &settings,
            file: self.input.as_deref().zip(queries.as_deref()),
            resources: &resources,
            solve: &|run| self.solve(run, &rule),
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

    /// Runs this same program, so that the time and the memory are those of a whole process.
    /// `chosen` is the rule that the flags give.
    fn solve(&self, run: &EndToEnd<'_>, chosen: &Rule) -> Result<Footprint> {
        let mut command = Command::new(std::env::current_exe().cannot("find", "this program")?);
        command.args(["solve", "--stats", "--quiet", "-o"]).arg(run.output).stdin(Stdio::null());
        command.args(self.solving.to_arguments());
        if run.rule != chosen {
            command.arg(format!("--moves={}", run.rule.move_list()));
        }
        command.args([format!("--engine={}", run.engine), format!("--to={}", run.format)]);
        command
            .args([format!("--threads={}", run.threads), format!("--memory={}", self.run.memory)]);
        match run.stage {
            Stage::File => command.args(self.from.to_arguments()),
            _ => command.arg(format!("--from={}", run.format)),
        };
        let finished = command.arg("--").arg(run.input).output().cannot("run", "hideseek solve")?;
        let stats = String::from_utf8_lossy(&finished.stderr);
        match read_footprint(&stats).filter(|_| finished.status.success()) {
            Some(footprint) => Ok(footprint),
            None => {
                Err(std::io::Error::other(stats.trim().to_owned())).cannot("run", "hideseek solve")
            }
        }
    }
}

/// Reads what `solve --stats` prints.
fn read_footprint(stats: &str) -> Option<Footprint> {
    let stat = |name| stats.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
    let number = |name| parse_size(stat(name)?).ok();
    let engines = stat("engine")?.split(", ").filter(|&name| name != "none");
    Some(Footprint {
        engines: engines.map(String::from).collect(),
        tables_built: number("tables built")?,
        rows_from_tables: number("rows from tables").unwrap_or(0),
        peak_memory: number("peak memory"),
    })
}
