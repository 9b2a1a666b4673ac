//! One pass over a query file.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;

use super::delivery::{Delivery, RejectLog, Report};
use super::pass::Pass;
use super::render::Renderer;
use super::resources::Resources;
use super::route_text::{max_chunk_rows, route_memory};
use super::stream::{Streamed, stream};
use super::windowed::Windowed;
use crate::error::Result;
use crate::formats::{QueryReader, Row, RowConsumer, Writer};
use crate::game::{Pair, Positions, Rule, Word};
use crate::rows::Field;
use crate::solver::Solver;
use crate::sync::lock;

/// What to do with each query of a file.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The rule whose board the reader was opened with.
    pub rule: &'a Rule,
    /// A solver of that rule, or `None` only to rewrite the queries.
    pub solver: Option<&'a Solver>,
    /// Its progress counts bytes of the input file.
    pub resources: &'a Resources,
}

impl Job<'_> {
    /// Sends every good row of `reader` to `writer` and finishes that. Logs to `rejects` the bad
    /// rows that the reader goes on past.
    pub fn run(
        self,
        mut reader: QueryReader,
        writer: &mut dyn Writer,
        rejects: Option<RejectLog<'_>>,
    ) -> Result<Report> {
        let encoder = writer.encoder();
        let counts_exactly = self.solver.is_some_and(|solver| solver.modulus().is_none());
        let router = self.solver.filter(|_| encoder.fields().contains(&Field::Route));
        let mut format_memory = reader.memory_used() + writer.memory_used();
        if router.is_some() {
            reader.limit_chunks(max_chunk_rows(self.rule.board(), self.resources));
            format_memory += route_memory(self.resources);
        }
        let renderer = Renderer {
            encoder: &*encoder,
            router,
            ways_may_overflow: counts_exactly && !self.rule.shape().is_classic(),
            skips_bad_rows: rejects.is_some(),
        };
        let pass = Pass {
            resources: self.resources,
            format_memory,
            delivery: Mutex::new(Delivery::new(&reader, writer, rejects)?),
            input: reader.handle(),
            reader: Mutex::new(reader),
            renderer,
        };
        let outcome = if self.rule.has_narrow_answers() {
            self.run_as::<u32, u32>(&pass)
        } else if self.rule.has_narrow_queries() {
            self.run_as::<u32, u64>(&pass)
        } else {
            self.run_as::<u64, u64>(&pass)
        };
        // A file that changed under us explains any bad row better than the row does.
        lock(&pass.reader).check_unchanged()?;
        outcome?;
        pass.delivery.into_inner().unwrap_or_else(PoisonError::into_inner).finish()
    }

    /// With queries in words of `Q` and answers in words of `A`.
    fn run_as<Q: Word, A: Word>(self, pass: &Pass<'_>) -> Result<()> {
        match (self.solver, stream::<Q, A>(pass, self.solver)?) {
            (Some(solver), Streamed::TablesFrom { row }) => {
                Windowed::<Q, A>::new(pass, solver).run(row)
            }
            _ => Ok(()),
        }
    }
}

/// Hands each query of `reader` to `consume`, in order.
pub fn for_each_query(
    reader: QueryReader,
    rule: &Rule,
    resources: &Resources,
    mut consume: impl FnMut(Pair<u64>) + Send,
) -> Result<Report> {
    let mut consumer = RowConsumer::new(|rows: &[Row]| {
        rows.iter().for_each(|row| consume(row.query));
        Ok(())
    });
    Job { rule, solver: None, resources }.run(reader, &mut consumer, None)
}

/// The sources that occur in a query file.
pub fn sources_of(
    reader: QueryReader,
    rule: &Rule,
    resources: &Resources,
) -> Result<(Positions, Report)> {
    let mut seen = FxHashSet::default();
    let report = for_each_query(reader, rule, resources, |[n, _]| {
        seen.insert(n);
    })?;
    Ok((seen.into_iter().collect(), report))
}
