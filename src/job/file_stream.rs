//! A query file and its output, as the stream that the solver's driver takes.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::delivery::Delivery;
use super::render::{Rendered, Renderer};
use super::resources::Progress;
use crate::error::Result;
use crate::formats::{QueryReader, RawChunk};
use crate::game::Chunk;
use crate::io::InputHandle;
use crate::observer::Observer;
use crate::rows::{Field, Notes};
use crate::solver::{Answered, Next, Sink, Stream};
use crate::sync::lock;

pub struct FileStream<'a> {
    pub reader: Mutex<QueryReader>,
    pub input: Arc<InputHandle>,
    pub file_size: Option<u64>,
    pub renderer: Renderer<'a>,
    pub delivery: Mutex<Delivery<'a>>,
    /// What the reader, the writer, the routes and the chunks in flight hold.
    pub overhead_bytes: u64,
    /// Counts bytes of the input.
    pub progress: &'a Progress,
    pub queries_read: AtomicU64,
    pub queries_answered: AtomicU64,
}

impl Stream for FileStream<'_> {
    type Raw = RawChunk;

    fn read(&self, rows: usize, raw: &mut Self::Raw) -> Result<Next> {
        lock(&self.reader).read(rows, raw)
    }

    fn cancel_read(&self) {
        self.input.cancel();
    }

    fn decode(&self, raw: &mut Self::Raw, chunk: &mut Chunk, notes: &mut Notes) -> u64 {
        raw.decode(chunk, notes);
        self.queries_read.fetch_add(chunk.rows() as u64, Relaxed);
        notes.numbered_rows()
    }

    fn share_read(&self) -> Option<f64> {
        self.file_size.map(|size| self.input.position() as f64 / size as f64)
    }

    fn overhead_bytes(&self) -> u64 {
        self.overhead_bytes
    }

    fn bytes_of(notes: &Notes) -> u64 {
        notes.bytes()
    }

    fn ends_run(notes: &Notes) -> bool {
        notes.fault.is_some()
    }

    fn fail_early(&self, chunks: &mut dyn Iterator<Item = &Notes>) -> Result<()> {
        // An earlier row may yet fail to fit the format, or have a route that is too long.
        if self.renderer.encoder.may_refuse() || self.renderer.router.is_some() {
            return Ok(());
        }
        let mut delivery = lock(&self.delivery);
        for notes in chunks {
            delivery.pass_over(notes)?;
        }
        Ok(())
    }

    fn shows_queries(&self) -> bool {
        self.renderer
            .encoder
            .fields()
            .iter()
            .any(|field| matches!(field, Field::N | Field::K | Field::Route))
    }

    fn shows_routes(&self) -> bool {
        self.renderer.router.is_some()
    }
}

impl Sink for FileStream<'_> {
    type Notes = Notes;
    type Encoded = Rendered;
    const WRITES_IN_ORDER: bool = true;

    fn skips_failures(&self) -> bool {
        self.renderer.skips_bad_rows
    }

    fn encode(&self, answered: Answered<'_>, notes: &mut Notes, out: &mut Rendered) -> Result<()> {
        self.renderer.render(&answered, notes, out);
        Ok(())
    }

    fn write(&self, notes: &Notes, rendered: &mut Rendered) -> Result<()> {
        lock(&self.delivery).deliver(rendered, notes)
    }
}

/// Rows may be answered long after they are read. So progress is the bytes read, scaled by the share
/// of their queries that has been answered.
impl Observer for FileStream<'_> {
    fn advance(&self, queries: u64) {
        let answered = self.queries_answered.fetch_add(queries, Relaxed) + queries;
        let share = answered as f64 / self.queries_read.load(Relaxed).max(1) as f64;
        self.progress.reach((share * self.input.position() as f64) as u64);
    }

    fn building_index(&self, share: f64) {
        self.progress.building_index(share);
    }
}
