//! One window on disk: its queries if they are needed again, the same sorted by source, the slot of
//! each row, and the notes of its chunks.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::merge::Run;
use super::scratch::Scratch;
use crate::buffer::BufferPool;
use crate::error::{IoContext, Result};
use crate::game::Width;
use crate::solver::by_source::Grouped;
use crate::solver::slots::Slots;
use crate::solver::state::State;
use crate::solver::window::{HeldQueries, Window};

/// The offsets of those four pieces, and of their end.
#[derive(Clone, Copy)]
pub struct Layout {
    rows: usize,
    queries: Option<u64>,
    slots: u64,
    slot_of_row: u64,
    chunks: u64,
    pub end: u64,
}

/// A window that is ready to be written.
pub struct SortedWindow {
    pub layout: Layout,
    queries: HeldQueries,
    grouped: Grouped,
    chunks: Vec<u8>,
}

impl SortedWindow {
    /// Lays the window out from `offset` on.
    pub fn new<Notes: Serialize>(
        Window { queries, chunks }: Window<Notes>,
        grouped: Grouped,
        offset: u64,
        keeps_queries: bool,
    ) -> Result<Self> {
        let chunks = postcard::to_stdvec(&chunks).map_err(io::Error::other);
        let chunks = chunks.cannot("encode", "rows")?;
        let mut end = offset;
        let mut place = |bytes: usize| {
            end += bytes as u64;
            end - bytes as u64
        };
        let layout = Layout {
            rows: queries.cells().len(),
            queries: keeps_queries.then(|| place(size_of_val(queries.cells()))),
            slots: place(grouped.slots.as_bytes().len()),
            slot_of_row: place(size_of_val(&*grouped.slot_of_row)),
            chunks: place(chunks.len()),
            end,
        };
        Ok(Self { layout, queries, grouped, chunks })
    }

    /// Where its sorted runs will be.
    pub fn runs(&self, width: Width) -> Vec<Run> {
        let (mut runs, mut rest) =
            (vec![], Run { offset: self.layout.slots, rows: self.layout.rows });
        for &rows in &self.grouped.runs {
            runs.push(rest.take_front(rows, width));
        }
        runs
    }

    pub fn write(self, scratch: &Scratch) -> Result<()> {
        if let Some(offset) = self.layout.queries {
            scratch.write_at(offset, self.queries.cells())?;
        }
        scratch.write_at(self.layout.slots, self.grouped.slots.as_bytes())?;
        scratch.write_at(self.layout.slot_of_row, &self.grouped.slot_of_row)?;
        scratch.write_at(self.layout.chunks, &self.chunks)
    }
}

impl Layout {
    /// Reads the window back, and frees its room on the disk and that of the windows before it.
    /// Queries that were not kept come back as the first cell of the board.
    pub fn load<Notes: DeserializeOwned>(
        self,
        state: &State,
        scratch: &Scratch,
        buffers: &BufferPool,
    ) -> Result<(Window<Notes>, Grouped)> {
        let cells = match self.queries {
            Some(offset) => {
                let mut cells = buffers.take(self.rows)?;
                scratch.read_at(offset, &mut cells)?;
                cells
            }
            None => BufferPool::default().take(self.rows)?,
        };
        let mut slots = Slots::new(state.width, self.rows, buffers)?;
        scratch.read_at(self.slots, slots.as_bytes_mut())?;
        let mut slot_of_row = buffers.take(self.rows)?;
        scratch.read_at(self.slot_of_row, &mut slot_of_row)?;
        let mut chunks = vec![0; (self.end - self.chunks) as usize];
        scratch.read_at(self.chunks, &mut chunks)?;
        scratch.release_before(self.end);

        let chunks = postcard::from_bytes(&chunks).map_err(io::Error::other);
        let chunks = chunks.cannot("decode", "rows")?;
        let window = Window { queries: HeldQueries::new(cells, state.board().min()), chunks };
        Ok((window, Grouped { slots, runs: vec![], slot_of_row, has_gaps: false }))
    }
}
