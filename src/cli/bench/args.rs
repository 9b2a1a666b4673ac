//! The arguments of `hideseek bench`.

use std::num::NonZero;
use std::path::PathBuf;

use hideseek::io::Endpoint;
use hideseek::units::parse_count;

use crate::cli::flags::{InputFlags, RunFlags, SolvingFlags, WorkloadFlags, endpoint_parser};

#[derive(clap::Args)]
pub struct Args {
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
