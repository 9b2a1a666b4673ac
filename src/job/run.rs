//! One pass over a query file.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;

use super::delivery::{Delivery, RejectLog, Report};
use super::file_stream::FileStream;
use super::render::Renderer;
use super::resources::Resources;
use super::route_text::max_chunk_rows;
use crate::engine::Engine;
use crate::error::Result;
use crate::formats::{QueryReader, RowConsumer, Writer};
use crate::game::{Pair, Positions, Rule};
use crate::observer::Observer;
use crate::rows::{Field, Row};
use crate::solver::{Solver, StreamReader, Threads, Windows};
use crate::sync::lock;
use crate::tuning::MAX_CHUNK_ROWS;

/// What to do with each query of a file.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The rule whose board the reader was opened with.
    pub rule: &'a Rule,
    /// A solver of that rule, or `None` only to rewrite the queries.
    pub solver: Option<&'a Solver>,
    /// Its progress counts bytes of the input file.
    pub resources: &'a Resources,
    /// Whether each row is answered and written as soon as it has arrived.
    pub is_line_buffered: bool,
}

impl Job<'_> {
    /// Whether a query on the board may still be refused, for output with these `fields`.
    pub fn may_refuse_queries(self, fields: &[Field]) -> bool {
        let is_simple = self.rule.shape().is_classic() && !fields.contains(&Field::Route);
        self.solver.is_some_and(|solver| !is_simple || solver.engines().contains(&Engine::Meet))
    }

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
        let budget = self.resources.budget();
        let mut overhead_bytes =
            budget.further_threads() + reader.memory_used() + writer.memory_used();
        if router.is_some() {
            reader.limit_chunks(max_chunk_rows(self.rule.board(), budget));
            overhead_bytes += budget.routes();
        }
        let renderer = Renderer {
            encoder: &*encoder,
            router,
            ways_may_overflow: counts_exactly && !self.rule.shape().is_classic(),
            skips_bad_rows: rejects.is_some(),
        };
        let stream = FileStream {
            delivery: Mutex::new(Delivery::new(&reader, writer, rejects)?),
            input: reader.handle(),
            file_size: reader.file_size(),
            reader: Mutex::new(reader),
            renderer,
            overhead_bytes,
            progress: &self.resources.progress,
            queries_read: 0.into(),
            queries_answered: 0.into(),
        };
        let outcome = match self.solver {
            Some(solver) if self.is_line_buffered => {
                solver.solve_line_buffered(&stream).map(|()| Windows::default())
            }
            Some(solver) => solver.solve_stream(&stream),
            None => self.rewrite(&stream).map(|()| Windows::default()),
        };
        // If the file changed while it was read, that explains a bad row better than the row does.
        lock(&stream.reader).check_unchanged()?;
        let windows = outcome?;
        let delivery = stream.delivery.into_inner().unwrap_or_else(PoisonError::into_inner);
        delivery.finish(windows)
    }

    /// Writes the rows without answering them.
    fn rewrite(self, stream: &FileStream<'_>) -> Result<()> {
        let threads = Threads::private(self.resources.threads());
        StreamReader::new(stream, self.rule.width(), &threads).answer_each_chunk(
            || Some(MAX_CHUNK_ROWS),
            || (),
            |(), chunk| {
                chunk.make_room_for_answers();
                stream.advance(chunk.rows() as u64);
                Ok(vec![])
            },
        )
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
    Job { rule, solver: None, resources, is_line_buffered: false }.run(reader, &mut consumer, None)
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
