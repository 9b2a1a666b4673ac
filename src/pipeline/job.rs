//! One pass over a query file.

use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

use super::delivery::{Delivery, RejectLog, Report};
use super::ordered::{RowCounter, Stages, run_ordered};
use super::pass::{Pass, Results};
use super::render::Renderer;
use super::resources::Resources;
use super::windows::Windows;
use crate::engine::{Direct, Engine, Plan, ROWS_PER_TASK};
use crate::error::Result;
use crate::format::{Batch, Chunk, Next, QueryReader, Row, RowConsumer, Writer};
use crate::game::{Pair, Rule, Word};
use crate::store::TableSet;
use crate::sync::lock;

/// What to do with each query of a file.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The rule whose board the reader was opened with.
    pub rule: &'a Rule,
    /// The engines and the stored tables, or `None` only to rewrite the queries.
    pub solving: Option<(&'a Plan, &'a TableSet)>,
    /// Its progress counts bytes of the input file.
    pub resources: &'a Resources,
}

impl Job<'_> {
    /// Sends every good row of `reader` to `writer` and finishes that. Logs to `rejects` the bad
    /// rows that the reader goes on past.
    pub fn run(
        self,
        reader: QueryReader,
        writer: &mut dyn Writer,
        rejects: Option<RejectLog<'_>>,
    ) -> Result<Report> {
        let encoder = writer.encoder();
        let renderer = Renderer {
            encoder: &*encoder,
            ways_may_overflow: self.solving.is_some() && !self.rule.has_default_moves(),
            skips_bad_rows: rejects.is_some(),
        };
        let pass = Pass {
            rule: self.rule,
            resources: self.resources,
            delivery: Mutex::new(Delivery::new(reader.schema.clone(), writer, rejects)?),
            input: reader.handle(),
            reader: Mutex::new(reader),
            renderer,
        };
        let outcome = if self.rule.is_narrow() {
            self.run_as::<u32>(&pass)
        } else {
            self.run_as::<u64>(&pass)
        };
        // A file that changed under us explains any bad row better than the row does.
        lock(&pass.reader).check_unchanged()?;
        outcome?;
        pass.delivery.into_inner().unwrap_or_else(PoisonError::into_inner).finish()
    }

    fn run_as<W: Word>(self, pass: &Pass<'_>) -> Result<()> {
        let mut direct = None;
        if let Some((plan, tables)) = self.solving {
            direct = plan.streaming(tables);
            if direct.is_none() {
                return Windows::new(pass, plan, tables).run::<W>();
            }
            lock(&pass.delivery).report.work.engines.insert(Engine::Direct);
        }
        run_ordered(&Stream::<W> { pass, direct, word: PhantomData }, self.resources.threads())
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
    Job { rule, solving: None, resources }.run(reader, &mut consumer, None)
}

/// With nothing to group, each chunk goes from decoding to encoding while it is in the cache.
struct Stream<'a, 'p, W> {
    pass: &'a Pass<'p>,
    direct: Option<&'a Direct>,
    word: PhantomData<W>,
}

#[derive(Default)]
struct StreamWorker<W> {
    chunk: Chunk,
    batch: Batch<W>,
    results: Results<W>,
}

impl<W: Word> Stages for Stream<'_, '_, W> {
    type Worker = StreamWorker<W>;

    fn new_worker(&self) -> Self::Worker {
        StreamWorker::default()
    }

    fn read(&self, worker: &mut Self::Worker) -> Result<Next> {
        let rows = self.direct.map_or(ROWS_PER_TASK, Direct::rows_per_task);
        lock(&self.pass.reader).read(rows, &mut worker.chunk)
    }

    fn process(&self, worker: &mut Self::Worker, rows: &mut RowCounter<'_>) -> Result<()> {
        let StreamWorker { chunk, batch, results } = worker;
        chunk.decode(batch);
        let first_row = rows.claim(batch.rows());
        results.answers.resize(batch.queries.len(), Pair::default());
        if let Some(direct) = self.direct {
            direct.solve(&batch.queries, &mut results.answers, &mut results.memo)?;
        }
        self.pass.render(first_row, &batch.queries, &mut batch.notes, results);
        Ok(())
    }

    fn write(&self, worker: &mut Self::Worker) -> Result<()> {
        self.pass.resources.progress.reach(self.pass.input.position());
        lock(&self.pass.delivery).deliver(&mut worker.results.rendered, &worker.batch.notes)
    }

    fn cancel_read(&self) {
        self.pass.input.cancel();
    }
}
