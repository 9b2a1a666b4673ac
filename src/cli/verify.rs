//! `hideseek verify`

use hideseek::Result;
use hideseek::internals::{Mismatch, Totals, verify};

use super::flags::{RunFlags, SolvingFlags, parse_sources};
use super::print::{counted, to_stdout};
use super::progress::Goal;

#[derive(clap::Args)]
pub struct Args {
    /// `all`, or a list like 0-999,5000 [default: all; with --tables, those stored]
    #[arg(long, value_name = "LIST")]
    sources: Option<String>,

    #[command(flatten)]
    solving: SolvingFlags,

    #[command(flatten)]
    run: RunFlags,
}

impl Args {
    /// Returns whether every answer matched.
    pub fn run(self) -> Result<bool> {
        let (rule, tables) = self.solving.open()?;
        let sources = match &self.sources {
            None if tables.rule().is_some() => tables.sources().collect(),
            list => parse_sources(list.as_deref().unwrap_or("all"), &rule)?,
        };
        let (resources, engine) = (self.run.resources(), self.solving.engine.unwrap_or_default());
        let goal = Goal::Count(sources.count(), "sources");
        let totals = self.run.with_bar(&resources, goal, None, || {
            verify(&rule, engine, &tables, &sources, &resources)
        })?;
        let Totals { engines, pairs, steps, ways, overflowed, mismatches, examples } = totals;
        if overflowed > 0 {
            self.run.warn(format_args!(
                "the sums leave out values of 2^63 or more, in {}",
                counted(overflowed, "pair")
            ));
        }
        let printed = to_stdout(|out| {
            writeln!(out, "against plain search: {}", engines.join(", "))?;
            for Mismatch { engine, query, expected, got } in examples {
                writeln!(
                    out,
                    "{engine}, from {} to {}: expected {expected}; got {got}",
                    query.n, query.k
                )?;
            }
            writeln!(out, "pairs={pairs} steps={steps} ways={ways} mismatches={mismatches}")
        });
        if mismatches > 0 { Ok(false) } else { printed.map(|()| true) }
    }
}
