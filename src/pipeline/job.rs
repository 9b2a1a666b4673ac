//! One pass over a query file.

use super::delivery::{Delivery, Rendered, Renderer};
use super::windows::Windows;
use super::{Next, Report, Resources, relay};
use crate::engine::{Direct, Engine, Memo, Plan, ROWS_PER_TASK};
use crate::error::Result;
use crate::format::{Batch, Decoder, Encoder, Piece, QueryReader};
use crate::game::{Pair, Rule, Word};
use crate::io::Output;
use crate::store::TableSet;

/// Takes encoded rows, in order and always whole.
pub trait Sink: Send {
    /// Takes the next rows.
    fn write(&mut self, rows: &[u8]) -> Result<()>;
}

impl<F: FnMut(&[u8]) -> Result<()> + Send> Sink for F {
    fn write(&mut self, rows: &[u8]) -> Result<()> {
        self(rows)
    }
}

/// What to do with each query of a file.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The rule that the reader was opened with.
    pub rule: &'a Rule,
    /// The engines and the stored tables, or `None` only to rewrite the queries.
    pub solving: Option<(&'a Plan, &'a TableSet)>,
    /// How rows are written.
    pub encoder: &'a Encoder,
    /// Its progress counts bytes of the input file.
    pub resources: &'a Resources,
}

impl Job<'_> {
    /// Sends every good row of `reader` to `sink`, and logs to `rejects` the bad rows that the
    /// reader goes on past.
    pub fn run(
        self,
        mut reader: QueryReader,
        sink: &mut dyn Sink,
        rejects: Option<&mut Output>,
    ) -> Result<Report> {
        let decoder = reader.decoder.clone();
        let rule = self.solving.map(|_| self.rule);
        let renderer = Renderer { encoder: self.encoder, rule, go_on: rejects.is_some() };
        let mut delivery = Delivery::new(&decoder, sink, rejects)?;
        let mut pass = Pass {
            job: self,
            reader: &mut reader,
            decoder: &decoder,
            renderer,
            delivery: &mut delivery,
        };
        let outcome = if self.rule.is_narrow() { pass.run::<u32>() } else { pass.run::<u64>() };
        // A file that changed under us explains any bad row better than the row does.
        reader.check_unchanged()?;
        outcome?;
        reader.check_count(delivery.report.answered + delivery.report.rejected)?;
        Ok(delivery.report)
    }
}

/// A job under way.
pub(super) struct Pass<'a, 'b> {
    pub job: Job<'a>,
    pub reader: &'a mut QueryReader,
    pub decoder: &'a Decoder,
    pub renderer: Renderer<'a>,
    pub delivery: &'a mut Delivery<'b>,
}

/// One thread's piece, in each of the forms that it passes through.
#[derive(Default)]
pub(super) struct Carried<W> {
    pub piece: Piece,
    pub batch: Batch<W>,
    pub answers: Vec<Pair<W>>,
    pub memo: Memo,
    pub rendered: Rendered,
    pub first_row: u64,
}

impl<W: Word> Carried<W> {
    pub fn take(&mut self, reader: &mut QueryReader, rows: usize) -> Result<Next> {
        Ok(match reader.next_piece(rows, &mut self.piece)? {
            false => Next::End,
            true if self.piece.is_small => Next::Small,
            true => Next::Full,
        })
    }
}

impl Pass<'_, '_> {
    fn run<W: Word>(&mut self) -> Result<()> {
        let Some((plan, tables)) = self.job.solving else { return self.stream::<W>(None) };
        let Some(direct) = plan.streaming(tables) else {
            return Windows::new(self, plan, tables).run::<W>();
        };
        self.delivery.report.work.engines.insert(Engine::Direct);
        self.stream::<W>(Some(direct))
    }

    /// With nothing to group, each piece goes from parsing to formatting while it is in the cache.
    fn stream<W: Word>(&mut self, direct: Option<&Direct>) -> Result<()> {
        let (resources, watch) = (self.job.resources, self.reader.watch());
        let rows = direct.map_or(ROWS_PER_TASK, Direct::rows_per_task);
        relay(
            (resources, resources.threads()),
            Carried::<W>::default,
            |carried| carried.take(self.reader, rows),
            |Carried { piece, batch, answers, memo, rendered, .. }, ticket| {
                self.decoder.decode(piece, batch);
                let first_row = ticket.claim(batch.rows());
                answers.resize(batch.queries.len(), Pair::default());
                direct.map_or(Ok(()), |direct| direct.solve(&batch.queries, answers, memo))?;
                self.renderer.render(
                    first_row,
                    (&batch.queries, answers),
                    &mut batch.notes,
                    rendered,
                );
                Ok(())
            },
            |carried| {
                resources.progress.reach(watch.position());
                self.delivery.deliver(&mut carried.rendered, &carried.batch.notes)
            },
            || watch.abandon(),
        )
    }
}
