//! The flags that choose generated queries.

use std::ops::RangeInclusive;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hideseek::lab::{Generator, Limits, Workload};
use hideseek::rows::FixedEnd;
use hideseek::units::parse_count;
use hideseek::{Board, Error, Result, Rule};

/// How many generated queries `stress` and `generate --dir` take, unless told.
pub const DEFAULT_TESTS: u64 = 100;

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
    pub fn generator(
        &self,
        default: Workload,
        count: u64,
        rule: &Rule,
        limits: &Limits,
    ) -> Result<Generator> {
        let workload = self.workload.unwrap_or(default);
        let generator = Generator::new(workload, count, self.distinct, self.seed, &limits.ends)?;
        Ok(generator.following(rule, limits.fixed))
    }
}

#[derive(clap::Args)]
pub struct WithinFlag {
    /// Keep N and K in this range, such as 1-10000; routes may still use the whole board
    #[arg(long, value_name = "L-M", value_parser = parse_range, allow_hyphen_values = true)]
    within: Option<RangeInclusive<u64>>,
}

impl WithinFlag {
    pub fn limits(&self, board: &Board, fixed: Option<FixedEnd>) -> Result<Limits> {
        let (min, max) = (board.min(), board.max());
        if self.within.as_ref().is_some_and(|range| *range.start() < min || *range.end() > max) {
            return Err(Error::Usage(format!(
                "--within goes beyond the board, which is {min}-{max}; narrow it, or widen the \
                 board with --min and --max"
            )));
        }
        Limits::new(board, self.within.clone(), fixed)
    }
}

fn parse_range(text: &str) -> Result<RangeInclusive<u64>, String> {
    let ends = text.split_once('-').filter(|(low, high)| !low.is_empty() && !high.is_empty());
    let (low, high) = ends.ok_or("give the lowest and the highest position, as in 1-10000")?;
    let range = parse_count(low.trim())?..=parse_count(high.trim())?;
    if range.is_empty() { Err("give the lowest position first".into()) } else { Ok(range) }
}

fn workload_parser() -> impl TypedValueParser<Value = Workload> {
    let named = |name: String| Workload::ALL.into_iter().find(|workload| workload.name() == name);
    PossibleValuesParser::new(Workload::ALL.map(Workload::name))
        .try_map(move |name| named(name).ok_or("unknown"))
}
