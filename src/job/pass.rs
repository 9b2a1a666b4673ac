//! What the ways through a query file share.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::delivery::Delivery;
use super::render::Renderer;
use super::resources::{Progress, Resources};
use crate::formats::QueryReader;
use crate::formats::RawChunk;
use crate::game::{Chunk, Pair, Pairs, Width, Word, with_pairs};
use crate::io::InputHandle;
use crate::observer::Observer;
use crate::rows::Notes;

/// A job under way.
pub struct Pass<'a> {
    pub resources: &'a Resources,
    pub reader: Mutex<QueryReader>,
    pub input: Arc<InputHandle>,
    /// What the reader and the writer hold besides the chunks.
    pub format_memory: u64,
    pub renderer: Renderer<'a>,
    pub delivery: Mutex<Delivery<'a>>,
}

/// Shows the answering of rows that have been read as progress through the bytes that they came from.
pub struct RowProgress<'a> {
    progress: &'a Progress,
    bytes: Range<u64>,
    rows: u64,
    rows_done: AtomicU64,
}

impl<'a> RowProgress<'a> {
    /// For the `rows` that have been read and not yet answered.
    pub fn new(pass: &Pass<'a>, rows: u64) -> Self {
        let progress = &pass.resources.progress;
        let bytes = progress.done()..pass.input.position().max(progress.done());
        Self { progress, bytes, rows, rows_done: 0.into() }
    }
}

impl Observer for RowProgress<'_> {
    fn advance(&self, rows: u64) {
        let share =
            (self.rows_done.fetch_add(rows, Relaxed) + rows) as f64 / self.rows.max(1) as f64;
        let bytes = share * (self.bytes.end - self.bytes.start) as f64;
        self.progress.reach(self.bytes.start + bytes as u64);
    }
}

/// The queries and notes of a chunk, in words of `Q`.
#[derive(Default)]
pub struct Decoded<Q> {
    pub queries: Vec<Pair<Q>>,
    pub notes: Notes,
}

impl<Q: Word> Decoded<Q> {
    pub fn decode(&mut self, raw: &mut RawChunk) {
        let mut chunk = Chunk::new(Width::Wide);
        raw.decode(&mut chunk, &mut self.notes);
        self.queries.clear();
        with_pairs!(chunk, pairs => {
            self.queries.extend(pairs.queries.into_iter().map(Word::widen_pair).map(Q::narrow_pair));
        });
    }

    pub fn rows(&self) -> u64 {
        self.notes.numbered_rows()
    }
}

pub fn to_chunk<Q: Word, A: Word>(queries: &[Pair<Q>], answers: &[Pair<A>]) -> Chunk {
    Chunk::Wide(Pairs {
        queries: queries.iter().copied().map(Word::widen_pair).collect(),
        answers: answers.iter().map(|answer| answer.map(|value| value.signed() as u64)).collect(),
    })
}
