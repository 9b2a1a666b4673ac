//! One file for each command. This is the only place that knows of flags, terminals and printing.

mod bench;
mod check;
mod completions;
mod convert;
mod flags;
#[cfg(feature = "plot")]
mod font;
mod generate;
pub mod help;
mod inspect;
mod job;
#[cfg(feature = "plot")]
mod plot;
mod precompute;
mod print;
mod progress;
mod query;
mod remedies;
#[cfg(unix)]
pub mod signals;
mod solve;
#[cfg(unix)]
mod stress;
mod verify;

use clap::CommandFactory;
use hideseek::Result;
pub use print::{is_closed_stdout, print_clap_message, say};
pub use remedies::describe_error;

/// From N reach K by x-1, x+1 and 2x, or by any other moves: the fewest steps and the number of
/// shortest routes, for millions of queries at a time.
#[derive(clap::Parser)]
#[command(name = "hideseek", version, max_term_width = 100)]
#[command(after_help = "Example:\n  echo 5 17 | hideseek solve")]
pub enum Command {
    /// Answer every query of a file, in input order
    #[command(after_help = "Examples:\n  hideseek solve data/sample.csv -o answers.csv\n  \
        hideseek solve data/sample.csv --moves +1,-1,x2:0 --fields steps --to judge")]
    Solve(solve::Args),

    /// Answer one query and show its shortest routes
    #[command(
        after_help = "Examples:\n  hideseek query 5 17\n  hideseek query 0 1e18 --max 1e18 --routes 1"
    )]
    Query(query::Args),

    /// Grade another program's answers; exit 1 if any is wrong, missing or surplus
    #[command(after_help = "Example:\n  hideseek check data/sample.csv data/sample-answers.txt")]
    Check(check::Args),

    /// Run a solution once for each query, and find the smallest that it fails; exit 1 if any
    #[cfg(unix)]
    #[command(
        after_help = "Example:\n  hideseek stress --count 10 -- python3 data/solutions/right.py"
    )]
    Stress(stress::Args),

    /// Draw the steps or the ways, from every source to every target
    #[cfg(feature = "plot")]
    #[command(after_help = "Examples:\n  hideseek plot -o steps.png\n  \
        hideseek plot --sources 5 --field ways -o ways.svg")]
    Plot(plot::Args),

    /// Not in this build
    #[cfg(not(feature = "plot"))]
    Plot {
        #[arg(allow_hyphen_values = true, hide = true)]
        ignored: Vec<std::ffi::OsString>,
    },

    /// Write whole lookup tables, or an index of all pairs
    #[command(after_help = "Examples:\n  \
        hideseek precompute --sources 0-9 --moves +1,-1,x2,/2 -o tables.hst\n  \
        hideseek precompute --index --moves +1,-1,x2,/2 --max 9999 -o index.hst")]
    Precompute(precompute::Args),

    /// Show what a table file holds
    #[command(after_help = "Example:\n  hideseek inspect tables.hst --verify")]
    Inspect(inspect::Args),

    /// Write a reproducible query file, or a judge's test folder
    #[command(after_help = "Examples:\n  \
        hideseek generate --count 100k --workload grouped --distinct 50 -o queries.bin\n  \
        hideseek generate --workload edge --dir tests")]
    Generate(generate::Args),

    /// Rewrite a query file in another format
    #[command(after_help = "Example:\n  hideseek convert data/sample.csv -o queries.npy")]
    Convert(convert::Args),

    /// Measure throughput on this machine, on built-in workloads or on your file
    #[command(
        after_help = "Examples:\n  hideseek bench data/sample.csv --runs 3 --svg chart.svg\n  \
        hideseek bench --count 2000 --workload grouped --threads 1,2 --engine bfs,sweep"
    )]
    Bench(bench::Args),

    /// Compare every engine with a plain BFS, for every target of some sources
    #[command(after_help = "Example:\n  hideseek verify --sources 0-9,50000")]
    Verify(verify::Args),

    /// Print shell completions
    #[command(after_help = "Example:\n  hideseek completions bash > hideseek.bash")]
    Completions(completions::Args),
}

impl Command {
    /// Returns false if a command that grades something has found a fault.
    pub fn run(self) -> Result<bool> {
        match self {
            Self::Bench(args) => return args.run(),
            Self::Check(args) => return args.run(),
            Self::Verify(args) => return args.run(),
            #[cfg(unix)]
            Self::Stress(args) => return args.run(),
            #[cfg(feature = "plot")]
            Self::Plot(args) => args.run()?,
            #[cfg(not(feature = "plot"))]
            Self::Plot { .. } => {
                return Err(hideseek::Error::Usage(hideseek::formats::lacks_feature(
                    "plot", "plot",
                )));
            }
            Self::Solve(args) => drop(args.run()?),
            Self::Query(args) => args.run()?,
            Self::Precompute(args) => args.run()?,
            Self::Inspect(args) => args.run()?,
            Self::Generate(args) => args.run()?,
            Self::Convert(args) => args.run()?,
            Self::Completions(args) => args.run(Self::command())?,
        }
        Ok(true)
    }
}
