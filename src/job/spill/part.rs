//! One part of a window on disk: its queries if they are needed again, the same sorted by origin,
//! the way to undo that sort, and the notes of its chunks.

use std::io;

use super::merge::Run;
use super::scratch::Scratch;
use crate::buffer::{Buffer, BufferPool};
use crate::error::{IoContext, Result};
use crate::game::{Pair, Word};
use crate::job::window::{HeldChunk, Part};
use crate::rows::Notes;
use crate::solver::Grouping;

/// Where the four pieces of a part lie on disk.
#[derive(Clone, Copy)]
pub struct PartLayout {
    pub rows: usize,
    queries_at: u64,
    sorted_at: u64,
    slot_of_row_at: u64,
    chunks_at: u64,
    pub end: u64,
}

/// A part that is ready to be written.
pub struct SortedPart<Q, A> {
    pub layout: PartLayout,
    part: Part<Q>,
    sorted: Grouping<A>,
    chunks: Vec<u8>,
}

/// A part that has been read back, with look-ups in place of its sorted queries.
pub struct LoadedPart<Q, A> {
    /// Any values, unless the queries were kept.
    pub queries: Buffer<Pair<Q>>,
    pub lookups: Buffer<Pair<A>>,
    pub slot_of_row: Buffer<u32>,
    pub chunks: Vec<HeldChunk>,
}

impl<Q: Word, A: Word> SortedPart<Q, A> {
    /// Lays it out from `offset` on.
    pub fn new(
        mut part: Part<Q>,
        sorted: Grouping<A>,
        offset: u64,
        keeps_queries: bool,
    ) -> Result<Self> {
        let chunks = encode_chunks(&std::mem::take(&mut part.chunks)).cannot("encode", "rows")?;
        let sorted_at = offset + if keeps_queries { size_of_val(part.queries()) as u64 } else { 0 };
        let slot_of_row_at = sorted_at + size_of_val(&*sorted.slots) as u64;
        let chunks_at = slot_of_row_at + size_of_val(&*sorted.slot_of_row) as u64;
        let (rows, end) = (part.queries().len(), chunks_at + chunks.len() as u64);
        let layout =
            PartLayout { rows, queries_at: offset, sorted_at, slot_of_row_at, chunks_at, end };
        Ok(Self { layout, part, sorted, chunks })
    }

    /// Where its sorted queries will be.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        let mut rest = Run { offset: self.layout.sorted_at, rows: self.layout.rows };
        self.sorted.slots.chunks(self.sorted.block_rows).map(move |block| {
            let run;
            (run, rest) = rest.split::<A>(block.len());
            run
        })
    }

    pub fn write(self, scratch: &Scratch) -> Result<()> {
        if self.layout.has_queries() {
            scratch.write_at(self.layout.queries_at, self.part.queries())?;
        }
        scratch.write_at(self.layout.sorted_at, &self.sorted.slots)?;
        scratch.write_at(self.layout.slot_of_row_at, &self.sorted.slot_of_row)?;
        scratch.write_at(self.layout.chunks_at, &self.chunks)
    }
}

impl PartLayout {
    fn has_queries(self) -> bool {
        self.queries_at < self.sorted_at
    }

    /// Reads it, and gives back its room and that of the parts before it.
    pub fn load<Q: Word, A: Word>(
        self,
        scratch: &Scratch,
        buffers: &BufferPool,
    ) -> Result<LoadedPart<Q, A>> {
        let mut chunks = vec![0; (self.end - self.chunks_at) as usize];
        scratch.read_at(self.chunks_at, &mut chunks)?;
        let mut part = LoadedPart {
            queries: buffers.take(self.rows)?,
            lookups: buffers.take(self.rows)?,
            slot_of_row: buffers.take(self.rows)?,
            chunks: decode_chunks(&chunks).cannot("decode", "rows")?,
        };
        if self.has_queries() {
            scratch.read_at(self.queries_at, &mut part.queries)?;
        }
        scratch.read_at(self.sorted_at, &mut part.lookups)?;
        scratch.read_at(self.slot_of_row_at, &mut part.slot_of_row)?;
        scratch.release_before(self.end);
        Ok(part)
    }
}

fn encode_chunks(chunks: &[HeldChunk]) -> io::Result<Vec<u8>> {
    let mut bytes = vec![];
    for chunk in chunks {
        bytes.extend((chunk.range.len() as u64).to_le_bytes());
        bytes.extend(chunk.first_row.to_le_bytes());
        chunk.notes.write_to(&mut bytes)?;
    }
    Ok(bytes)
}

fn decode_chunks(mut bytes: &[u8]) -> io::Result<Vec<HeldChunk>> {
    let (mut chunks, mut start) = (vec![], 0);
    while let Some((head, rest)) = bytes.split_first_chunk::<16>() {
        let [rows, first_row] = bytemuck::cast::<_, [[u8; 8]; 2]>(*head).map(u64::from_le_bytes);
        bytes = rest;
        let range = start..start + rows as usize;
        start = range.end;
        chunks.push(HeldChunk { range, first_row, notes: Notes::read_from(&mut bytes)? });
    }
    Ok(chunks)
}
