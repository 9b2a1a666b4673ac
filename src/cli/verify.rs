//! `hideseek verify`

use hideseek::lab::{Findings, Mismatch, Verification};
use hideseek::{Positions, Result};

use super::flags::{RunFlags, Solving, SolvingFlags, parse_sources};
use super::print::{counted, print_verdict};
use super::progress::Goal;

#[derive(clap::Args)]
pub struct Args {
    /// `all`, or a list like 0-999,5000 [default: all, or a sample of a huge board; with --tables,
    /// those stored]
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
        let resources = self.run.resources();
        let Solving { rule, tables, settings } = self.solving.open(&resources)?;
        let stored: Positions = tables.iter().flat_map(|file| file.sources()).collect();
        let settings = self.solving.counting.apply(settings);
        let verification =
            Verification::new(&settings, self.solving.engine(), &stored, &resources)?;
        let sources = match &self.sources {
            Some(list) => parse_sources(list, rule.board())?,
            None if tables.is_empty() => verification.default_sources()?,
            None => stored,
        };
        let goal = Goal::Count(sources.count(), "sources");
        let findings = self.run.with_bar(&resources, goal, None, || verification.run(&sources))?;
        let Findings { engines, nearest, pairs, steps, ways, overflowed, mismatches, examples } =
            findings;
        if overflowed > 0 {
            self.run.warn(format_args!(
                "the sums leave out values of 2^63 or more, in {}",
                counted(overflowed, "pair")
            ));
        }
        print_verdict(|out| {
            let scope =
                nearest.map(|count| format!(" of the {count} targets nearest to each source"));
            writeln!(
                out,
                "against plain search{}: {}",
                scope.unwrap_or_default(),
                engines.join(", ")
            )?;
            for Mismatch { engine, query, expected, got } in examples {
                writeln!(
                    out,
                    "{engine}, from {} to {}: expected {expected}; got {got}",
                    query.n, query.k
                )?;
            }
            writeln!(out, "pairs={pairs} steps={steps} ways={ways} mismatches={mismatches}")
        })?;
        Ok(mismatches == 0)
    }
}
