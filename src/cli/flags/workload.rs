//! The flags that choose generated queries.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hideseek::lab::{Generator, Workload};
use hideseek::units::parse_count;
use hideseek::{Board, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Workload")]
pub struct WorkloadFlags {
    /// uniform: N and K anywhere; grouped: few sources, shuffled; skewed: Zipf sources; far: small
    /// N, large K; edge: what wrong solutions miss [default: uniform; for stress, edge]
    #[arg(long, value_parser = workload_parser(), hide_possible_values = true)]
    pub workload: Option<Workload>,

    /// The number of sources in grouped and skewed [default: 1000]
    #[arg(long, value_name = "S", value_parser = parse_count)]
    pub distinct: Option<u64>,

    /// The same seed gives the same bytes on any machine
    #[arg(long, value_name = "X", value_parser = parse_count, default_value = "0")]
    pub seed: u64,
}

impl WorkloadFlags {
    /// `count` queries of the chosen workload, or else of the `default` one.
    pub fn generator(&self, default: Workload, count: u64, board: &Board) -> Result<Generator> {
        Generator::new(self.workload.unwrap_or(default), count, self.distinct, self.seed, board)
    }
}

fn workload_parser() -> impl TypedValueParser<Value = Workload> {
    let named = |name: String| Workload::ALL.into_iter().find(|workload| workload.name() == name);
    PossibleValuesParser::new(Workload::ALL.map(Workload::name))
        .try_map(move |name| named(name).ok_or("unknown"))
}
