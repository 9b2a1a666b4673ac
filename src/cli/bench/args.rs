//! The arguments of `hideseek bench`.

use std::num::NonZero;
use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command};
use hideseek::Engine;
use hideseek::io::Endpoint;
use hideseek::units::parse_count;

use crate::cli::flags::{InputFlags, RunFlags, SolvingFlags, WorkloadFlags, endpoint_parser};

#[derive(clap::Args)]
#[command(mut_arg("threads", |flag| as_list(flag, "Thread counts to compare, such as 1,2,4 [default: all cores]")))]
#[command(mut_arg("engine", |flag| as_list(flag, "Engines to compare, such as bfs,meet [default: auto, and the others that serve]")))]
pub struct Args {
    // This must come before `solving` and `run`, which take the first value and drop the others.
    #[command(flatten)]
    pub(super) lists: Lists,

    /// Measure on this query file instead of the built-in workloads
    #[arg(conflicts_with_all = ["count", "workload", "distinct", "seed"])]
    pub(super) input: Option<PathBuf>,

    /// Timed runs of each case, after one to warm up
    #[arg(long, value_name = "R", default_value = "5")]
    pub(super) runs: NonZero<usize>,

    /// Also time each engine on each workload, alone and as a whole process, on one thread and on all
    #[arg(long)]
    pub(super) full: bool,

    /// Print JSON, with the full grid and every sample
    #[arg(long)]
    pub(super) json: bool,

    /// Compare with what an earlier `bench --json` printed; exit 1 if anything has become slower
    #[arg(long, value_name = "FILE.json")]
    pub(super) baseline: Option<PathBuf>,

    /// With --baseline, how much longer a measurement may take
    #[arg(long, value_name = "PERCENT", default_value = "10%", requires = "baseline")]
    #[arg(value_parser = parse_percentage)]
    pub(super) tolerance: f64,

    /// Also draw a chart of the full grid
    #[arg(long, value_name = "FILE", value_parser = endpoint_parser())]
    pub(super) svg: Option<Endpoint>,

    /// Queries in each workload [default: as many as the engine gets through in a moment]
    #[arg(long, value_name = "C", value_parser = parse_count, help_heading = "Workload")]
    pub(super) count: Option<u64>,

    #[command(flatten)]
    pub(super) shape: WorkloadFlags,

    #[command(flatten)]
    pub(super) from: InputFlags,

    #[command(flatten)]
    pub(super) solving: SolvingFlags,

    #[command(flatten)]
    pub(super) run: RunFlags,
}

/// All the values of `--threads` and `--engine`, of which other commands take only one.
pub struct Lists {
    pub threads: Vec<NonZero<usize>>,
    pub engines: Vec<Engine>,
}

fn as_list(flag: Arg, help: &'static str) -> Arg {
    flag.value_name("LIST").value_delimiter(',').help(help)
}

impl clap::FromArgMatches for Lists {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self {
            threads: distinct_values(matches, "threads"),
            engines: distinct_values(matches, "engine"),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

/// The flags themselves are declared by the groups that all commands share.
impl clap::Args for Lists {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

fn distinct_values<T>(matches: &ArgMatches, flag: &str) -> Vec<T>
where
    T: Copy + PartialEq + Send + Sync + 'static,
{
    let mut values = vec![];
    for value in matches.get_many(flag).into_iter().flatten() {
        if !values.contains(value) {
            values.push(*value);
        }
    }
    values
}

/// Parses `10%` or `10` to 0.1.
fn parse_percentage(text: &str) -> Result<f64, String> {
    let has_sign = text.ends_with('%');
    match text.trim_end_matches('%').trim().parse::<f64>() {
        Ok(number) if !has_sign && number > 0.0 && number < 1.0 => {
            Err(format!("this could mean {number}% or {:.0}%; write the % sign", 100.0 * number))
        }
        Ok(number) if number >= 0.0 && number.is_finite() => Ok(number / 100.0),
        _ => Err("give a percentage, such as 10%".into()),
    }
}
