//! `hideseek stress`

use std::ffi::OsString;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::time::Duration;

use hideseek::formats::check_gradable;
use hideseek::internals::Pair;
use hideseek::io::Endpoint;
use hideseek::lab::stress::{
    Graded, MAX_SHRINKING_RUNS, Outcome, Program, Smallest, Stress, StressTotals,
};
use hideseek::lab::{Limits, Workload};
use hideseek::rows::Field;
use hideseek::units::parse_count;
use hideseek::{Error, Result, Rule};

use super::flags::{
    DEFAULT_TESTS, InputFlags, RunFlags, SolvingFlags, WithinFlag, WorkloadFlags, endpoint_parser,
};
use super::print::{counted, print_verdict, say};
use super::progress::Goal;

/// Unless the queries were asked for, the rest are left after this many timeouts. A program that
/// always hangs would otherwise take half an hour.
const MAX_TIMEOUTS: u64 = 5;

/// Generated queries are held in memory, and each takes a process.
const MAX_GENERATED: u64 = 10_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// The queries: a file, or a judge's folder of tests [default: the 400 smallest, then 100 edge cases]
    #[arg(value_parser = endpoint_parser(), value_hint = clap::ValueHint::AnyPath)]
    #[arg(conflicts_with_all = ["workload", "distinct", "seed"])]
    queries: Option<Endpoint>,

    /// The program and its arguments, run with no shell. It reads one line, `N K`
    #[arg(last = true, required = true, value_hint = clap::ValueHint::CommandWithArguments)]
    program: Vec<OsString>,

    /// What the program prints, such as steps or steps,route; any shortest route is right
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "steps,ways")]
    fields: Vec<Field>,

    #[command(flatten)]
    within: WithinFlag,

    /// The time for each run, such as 500ms or 2s
    #[arg(long, value_name = "TIME", value_parser = parse_duration, default_value = "2s")]
    timeout: Duration,

    /// Run only this many queries: edge cases, or the first of the file
    #[arg(long, value_name = "C", value_parser = parse_count)]
    count: Option<u64>,

    #[command(flatten)]
    solving: SolvingFlags,

    #[command(flatten)]
    shape: WorkloadFlags,

    #[command(flatten)]
    from: InputFlags,

    #[command(flatten)]
    run: RunFlags,
}

impl Args {
    /// Returns whether the program passed.
    pub fn run(self) -> Result<bool> {
        check_gradable(&self.fields)?;
        let resources = self.run.resources();
        let solver = self.solving.solver(&resources)?;
        let limits = self.within.limits(solver.rule().board(), self.from.fixed_end())?;
        let queries = self.queries(solver.rule(), &limits)?;
        if queries.is_empty() {
            return Err(Error::Usage("there are no queries to run the program on".into()));
        }
        let stress = Stress {
            solver: &solver,
            program: &Program { command: self.program.clone(), timeout: self.timeout },
            fields: &self.fields,
            limits: &limits,
            threads: resources.threads(),
            observer: &resources.progress,
        };
        let goal = Goal::Count(queries.len() as u64, "runs");
        let totals =
            self.run.with_bar(&resources, goal, None, || self.count_outcomes(&stress, &queries))?;
        let (run, left) = queries.split_at(totals.queries() as usize);
        print_verdict(|out| write_totals(out, &totals, left.len()))?;
        let Some(failure) = totals.failure else { return Ok(true) };
        if failure.printed_one_number && self.fields == Field::ANSWER {
            self.run.warn("if the program is meant to print only the steps, pass --fields steps");
        }

        let goal = Goal::Count(MAX_SHRINKING_RUNS, "smaller runs");
        let shrink = || stress.shrink(failure.clone(), run);
        let Smallest { run, is_certain } = self.run.with_bar(&resources, goal, None, shrink)?;
        // The smaller query may be one that the problem rules out, and fail for that reason alone.
        let may_differ = self.queries.is_some() || run.outcome != failure.outcome;
        if may_differ && run.query != failure.query {
            print_verdict(|out| write_failure(out, "smallest of those that failed", &failure))?;
        }
        let title =
            if is_certain { "smallest failing query" } else { "smallest failing query found" };
        print_verdict(|out| write_failure(out, title, &run))?;
        Ok(false)
    }

    /// Runs the program on `queries`, and shows the first failure at once.
    fn count_outcomes(&self, stress: &Stress<'_>, queries: &[Pair<u64>]) -> Result<StressTotals> {
        let may_give_up = self.queries.is_none() && self.count.is_none();
        let mut totals = StressTotals::default();
        stress.run(queries, |run| {
            if run.outcome.is_failure() && totals.failure.is_none() {
                announce(&run);
            }
            totals.add(run);
            if may_give_up && totals.count(Outcome::TimedOut) == MAX_TIMEOUTS {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        })?;
        Ok(totals)
    }

    fn queries(&self, rule: &Rule, limits: &Limits) -> Result<Vec<Pair<u64>>> {
        if let Some(endpoint) = &self.queries {
            let mut queries = self.from.load(endpoint, rule, &self.run)?;
            queries.truncate(self.count.map_or(usize::MAX, |count| count as usize));
            limits.check(&queries)?;
            return Ok(queries);
        }
        self.from.expect_none(true, &self.run)?;
        let count = self.count.unwrap_or(DEFAULT_TESTS);
        if count > MAX_GENERATED {
            return Err(Error::Usage(format!("--count may be at most {MAX_GENERATED}")));
        }
        let smallest = if self.count.is_none() { limits.smallest_queries() } else { vec![] };
        let generator = self.shape.generator(Workload::Edge, count, rule, limits)?;
        let generated = generator.distinct_queries(&smallest);
        Ok([smallest, generated].concat())
    }
}

/// This is progress, so it goes to stderr, and stdout has only the final report.
fn announce(failure: &Graded) {
    let terminal = console::Term::stderr();
    if terminal.is_term() {
        // The progress bar may be on this line. It is drawn again below.
        terminal.clear_line().ok();
    }
    let Graded { query: [n, k], expected, got, .. } = failure;
    say(format_args!("first failure: {n} {k}: expected {expected}, got {got}"));
}

fn write_totals(out: &mut dyn Write, totals: &StressTotals, not_run: usize) -> io::Result<()> {
    write!(
        out,
        "{}: {} right, {} wrong, {} crashed, {} timed out",
        counted(totals.queries(), "query"),
        totals.count(Outcome::Right),
        totals.count(Outcome::Wrong),
        totals.count(Outcome::Crashed),
        totals.count(Outcome::TimedOut)
    )?;
    let unverified = totals.count(Outcome::Unverified);
    if unverified > 0 {
        write!(out, ", {unverified} not verified")?;
    }
    if not_run > 0 {
        write!(out, "; {not_run} more were not run, after so many timeouts")?;
    }
    writeln!(out)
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
