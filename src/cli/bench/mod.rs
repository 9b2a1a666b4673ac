//! `hideseek bench`

mod chart;
mod table;

use std::num::NonZero;
use std::process::{Command, Stdio};
use std::time::Duration;

use hideseek::internals::Pair;
use hideseek::io::{Endpoint, IoContext, Output, Parts, refuse_overlap};
use hideseek::lab::{Bench, EndToEnd, Footprint, Machine, Measurement, Stage, Subject, Workload};
use hideseek::pipeline::{Resources, for_each_query};
use hideseek::units::{parse_count, parse_size};
use hideseek::{Engine, Error, Observer, Result, Rule, SolverBuilder};

use super::flags::{InputFlags, RunFlags, WorkloadFlags, endpoint_parser};
use super::print::to_stdout;
use super::progress::Goal;
use super::rule_flags::{Solving, SolvingFlags};

/// Ninety cases of six runs then take about half a minute.
const TIME_PER_RUN: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
pub struct Args {
    /// Measure on this query file instead of the built-in workloads
    #[arg(conflicts_with_all = ["count", "workload", "distinct", "seed"])]
    input: Option<std::path::PathBuf>,

    /// Timed runs of each case, after one to warm up
    #[arg(long, value_name = "R", default_value = "5")]
    runs: NonZero<usize>,

    /// Print JSON, with every sample
    #[arg(long)]
    json: bool,

    /// Also draw a chart
    #[arg(long, value_name = "FILE", value_parser = endpoint_parser())]
    svg: Option<Endpoint>,

    /// Queries in each workload [default: what each engine gets through in 50 ms]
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

/// Everything that was measured; the JSON is this.
#[derive(serde::Serialize)]
struct Results {
    #[serde(flatten)]
    machine: Machine,
    rule: String,
    runs: usize,
    cases: Vec<Measurement>,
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
        let mut chart = self.svg.as_ref().map(Output::create).transpose()?;
        let engines = self.engines(&settings)?;
        let queries = input.map(|endpoint| self.load(&endpoint, &rule, &resources)).transpose()?;
        let file = self.input.as_deref().zip(queries.as_deref());
        let subjects = file
            .map_or_else(|| self.workloads(), |(path, queries)| vec![Subject::File(path, queries)]);

        let mut threads = vec![1, resources.threads()];
        threads.dedup();
        let bench = Bench {
            rule: &rule,
            settings: &settings,
            threads: &threads,
            memory: self.run.memory,
            runs: self.runs,
            time_per_run: TIME_PER_RUN,
            solve: &|run| self.solve(run),
        };
        let goal = Goal::Count((subjects.len() * engines.len()) as u64, "workloads");
        let cases = self.run.with_bar(&resources, goal, None, || {
            let mut cases = vec![];
            for (&subject, &engine) in subjects
                .iter()
                .flat_map(|subject| engines.iter().map(move |engine| (subject, engine)))
            {
                cases.extend(bench.measure(subject, engine)?);
                resources.progress.advance(1);
            }
            if let Some((path, queries)) = file {
                cases.extend(bench.measure_file(path, queries, self.solving.engine())?);
            }
            Ok::<_, Error>(cases)
        })?;

        let results = Results {
            machine: Machine::detect(),
            rule: rule.brief(),
            runs: self.runs.get(),
            cases,
        };
        if let Some(output) = &mut chart {
            output.write(chart::draw(&results).cannot("draw", output.name())?.as_bytes())?;
        }
        Output::commit_all(chart)?;
        to_stdout(|out| match self.json {
            true => serde_json::to_writer_pretty(&mut *out, &results)
                .map_err(Into::into)
                .and_then(|()| writeln!(out)),
            false => table::write(out, &results),
        })
    }

    /// The one asked for; or else the one that `auto` uses for single queries, and each that builds tables.
    fn engines(&self, settings: &SolverBuilder) -> Result<Vec<Engine>> {
        let chosen = settings.clone().engine(self.solving.engine()).build()?;
        if let Some(engine) = self.solving.engine {
            return Ok(vec![engine]);
        }
        let mut engines = chosen.engines();
        for &engine in Engine::ALL {
            let tables =
                settings.clone().engine(engine).build().and_then(|solver| solver.table_builder());
            if tables.is_ok() && !engines.contains(&engine) {
                engines.push(engine);
            }
        }
        Ok(engines)
    }

    fn workloads(&self) -> Vec<Subject<'static>> {
        let WorkloadFlags { workload: chosen, distinct, seed } = self.shape;
        let subject = |workload: Workload| {
            let distinct = distinct.filter(|_| chosen.is_some() || workload.has_distinct());
            Subject::Generated { workload, count: self.count, distinct, seed }
        };
        chosen
            .map_or(Workload::ALL.to_vec(), |workload| vec![workload])
            .into_iter()
            .map(subject)
            .collect()
    }

    fn load(
        &self,
        endpoint: &Endpoint,
        rule: &Rule,
        resources: &Resources,
    ) -> Result<Vec<Pair<u64>>> {
        let parts = Parts::list(std::slice::from_ref(endpoint))?;
        let reader = self.from.open(&parts, &self.from.options(&self.run)?, rule, &self.run)?;
        let mut queries = vec![];
        for_each_query(reader, rule, resources, |query| queries.push(query))?;
        Ok(queries)
    }

    /// Runs this same program, so that the time and the memory are those of a whole process.
    fn solve(&self, run: &EndToEnd<'_>) -> Result<Footprint> {
        let mut command = Command::new(std::env::current_exe().cannot("find", "this program")?);
        command.args(["solve", "--stats", "--quiet", "-o"]).arg(run.output).stdin(Stdio::null());
        command.args(self.solving.to_arguments());
        command.args([format!("--engine={}", run.engine), format!("--to={}", run.format)]);
        command
            .args([format!("--threads={}", run.threads), format!("--memory={}", self.run.memory)]);
        match run.stage {
            Stage::File => command.args(self.from.to_arguments()),
            _ => command.arg(format!("--from={}", run.format)),
        };
        let finished = command.arg("--").arg(run.input).output().cannot("run", "hideseek solve")?;
        let stats = String::from_utf8_lossy(&finished.stderr);
        let stat = |name| stats.lines().find_map(|line| parse_size(line.strip_prefix(name)?).ok());
        match stat("tables built: ").filter(|_| finished.status.success()) {
            Some(tables_built) => {
                Ok(Footprint { tables_built, peak_memory: stat("peak memory: ") })
            }
            None => {
                Err(std::io::Error::other(stats.trim().to_owned())).cannot("run", "hideseek solve")
            }
        }
    }
}
