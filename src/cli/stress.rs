//! `hideseek stress`

use std::ffi::OsString;
use std::io::{self, Write};
use std::time::Duration;

use hideseek::formats::check_gradable;
use hideseek::internals::Pair;
use hideseek::io::{Endpoint, Parts};
use hideseek::lab::Workload;
use hideseek::lab::stress::{
    Graded, MAX_SHRINKING_RUNS, Outcome, Program, Smallest, Stress, StressTotals,
};
use hideseek::rows::Field;
use hideseek::units::parse_count;
use hideseek::{Error, Result, Rule};

use super::flags::{InputFlags, RunFlags, SolvingFlags, WorkloadFlags, endpoint_parser};
use super::print::{counted, is_closed_stdout, to_stdout};
use super::progress::Goal;

const DEFAULT_COUNT: u64 = 100;

/// Generated queries are held in memory, and each takes a process.
const MAX_GENERATED: u64 = 10_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// The queries: a file, a directory of parts, or a folder of .in tests [default: generated]
    #[arg(value_parser = endpoint_parser(), value_hint = clap::ValueHint::AnyPath)]
    #[arg(conflicts_with_all = ["workload", "distinct", "seed"])]
    queries: Option<Endpoint>,

    /// The program and its arguments, run with no shell. It reads one line, `N K`
    #[arg(last = true, required = true, value_hint = clap::ValueHint::CommandWithArguments)]
    program: Vec<OsString>,

    /// How many queries [default: 100, or all of a file]
    #[arg(long, value_name = "C", value_parser = parse_count)]
    count: Option<u64>,

    /// The time for each run, such as 500ms or 2s
    #[arg(long, value_name = "TIME", value_parser = parse_duration, default_value = "2s")]
    timeout: Duration,

    /// What the program prints; with `route`, any shortest route is right
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "steps,ways")]
    fields: Vec<Field>,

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
    /// Returns whether the program passed.
    pub fn run(self) -> Result<bool> {
        check_gradable(&self.fields)?;
        let resources = self.run.resources();
        let solver = self.solving.solver(&resources)?;
        let queries = self.queries(solver.rule())?;
        if queries.is_empty() {
            return Err(Error::Usage("there are no queries to run the program on".into()));
        }
        let stress = Stress {
            solver: &solver,
            program: &Program { command: self.program.clone(), timeout: self.timeout },
            fields: &self.fields,
            fixed: self.from.fixed_end(),
            threads: resources.threads(),
            observer: &resources.progress,
        };
        let goal = Goal::Count(queries.len() as u64, "runs");
        let totals = self.run.with_bar(&resources, goal, None, || stress.run(&queries))?;
        print(|out| write_totals(out, queries.len() as u64, &totals))?;
        let Some(failure) = totals.failure else { return Ok(true) };

        let goal = Goal::Count(MAX_SHRINKING_RUNS, "smaller runs");
        let shrink = || stress.shrink(failure.clone());
        let Smallest { run, is_certain } = self.run.with_bar(&resources, goal, None, shrink)?;
        // The smaller query may be one that the problem rules out, and fail for that reason alone.
        let may_differ = self.queries.is_some() || run.outcome != failure.outcome;
        if may_differ && run.query != failure.query {
            print(|out| write_failure(out, "smallest of those that failed", &failure))?;
        }
        let title =
            if is_certain { "smallest failing query" } else { "smallest failing query found" };
        print(|out| write_failure(out, title, &run))?;
        Ok(false)
    }

    fn queries(&self, rule: &Rule) -> Result<Vec<Pair<u64>>> {
        if let Some(endpoint) = &self.queries {
            let mut queries =
                self.from.load(&Parts::list(std::slice::from_ref(endpoint))?, rule, &self.run)?;
            queries.truncate(self.count.map_or(usize::MAX, |count| count as usize));
            return Ok(queries);
        }
        self.from.expect_none(true, &self.run)?;
        let count = self.count.unwrap_or(DEFAULT_COUNT);
        if count > MAX_GENERATED {
            return Err(Error::Usage(format!("--count may be at most {MAX_GENERATED}")));
        }
        let fixed = self.from.fixed_end();
        if let Some(fixed) = fixed {
            rule.board().check(fixed.position())?;
        }
        Ok(self.shape.generator(Workload::Edge, count, rule.board())?.distinct_queries(rule, fixed))
    }
}

/// `stress | head` must still fail if the program does.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    to_stdout(write).or_else(|error| if is_closed_stdout(&error) { Ok(()) } else { Err(error) })
}

fn write_totals(out: &mut dyn Write, queries: u64, totals: &StressTotals) -> io::Result<()> {
    write!(
        out,
        "{}: {} right, {} wrong, {} crashed, {} timed out",
        counted(queries, "query"),
        totals.count(Outcome::Right),
        totals.count(Outcome::Wrong),
        totals.count(Outcome::Crashed),
        totals.count(Outcome::TimedOut)
    )?;
    match totals.count(Outcome::Unverified) {
        0 => writeln!(out),
        unverified => writeln!(out, ", {unverified} not verified"),
    }
}

fn write_failure(out: &mut dyn Write, title: &str, run: &Graded) -> io::Result<()> {
    let [n, k] = run.query;
    writeln!(out, "{title}: {n} {k}")?;
    writeln!(out, "  expected {}", run.expected)?;
    writeln!(out, "  got      {}", run.got)
}

fn parse_duration(text: &str) -> Result<Duration, String> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit_seconds = match &text[number.len()..] {
        "ms" => Some(1e-3),
        "" | "s" => Some(1.0),
        "m" | "min" => Some(60.0),
        _ => None,
    };
    let seconds = number.trim().parse::<f64>().ok().zip(unit_seconds);
    match seconds.and_then(|(count, unit)| Duration::try_from_secs_f64(count * unit).ok()) {
        Some(duration) if !duration.is_zero() => Ok(duration),
        _ => Err("give a time above zero, such as 500ms, 2s or 1m".into()),
    }
}
