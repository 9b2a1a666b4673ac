//! How a format is read: a [`Reader`] cuts the input into chunks in order, and gives each a
//! [`Decoder`], which runs on any thread.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::error::Result;
use crate::game::{Chunk, with_pairs};
use crate::io::{Block, FolderColumn, Input};
use crate::rows::{AnswerRequest, ChunkBuilder, InputPart, Notes, ReadOptions};
pub use crate::solver::Next;

/// What a reader is opened with.
pub(super) struct ReadRequest<'a> {
    pub read: &'a ReadOptions,
    /// Any other position makes a bad row.
    pub board: RangeInclusive<u64>,
    /// Whether the caller named the format, rather than the file's name or content.
    pub is_chosen: bool,
    /// The kept columns of the first part, if this is a later one.
    pub first_kept: Option<&'a [Vec<u8>]>,
    /// The columns that folders give to the file. Only a [columnar](super::Format::is_columnar)
    /// reader adds them itself.
    pub folders: &'a [FolderColumn],
    /// If the input holds answers to grade, the fields to read as [`Notes::values`]. Of the rest,
    /// only the delimiter, the decimal mark and the memory then apply.
    pub answers: Option<AnswerRequest<'a>>,
}

/// The half of reading that runs in order, on one thread at a time. It should do as little as it
/// can.
pub(super) trait Reader: Send {
    /// Puts the next whole rows of `input` into `raw`, with their decoder: about `size` of them,
    /// or fewer rather than wait.
    fn read(&mut self, input: &mut Input, size: ChunkSize, raw: &mut RawChunk) -> Result<Next>;

    /// Roughly the memory that it holds besides the chunks.
    fn memory_used(&self) -> u64 {
        0
    }
}

/// The half of reading that runs on any thread. Each chunk has its own.
pub(super) trait Decoder: Send {
    /// Adds the rows in `blocks` to an empty `chunk`. Bad rows and kept cells go into `notes`.
    fn decode(&mut self, blocks: &[Block], chunk: &mut Chunk, notes: &mut Notes);
}

/// What is done to a chunk once it is decoded, such as adding what the file does not hold.
pub(super) type ChunkChange = Arc<dyn Fn(&mut Chunk, &mut Notes) + Send + Sync>;

/// Whole rows of any format, read but not yet decoded. Reuse it to keep its buffers.
#[derive(Default)]
pub struct RawChunk {
    /// The bytes of the rows. Most formats use one block.
    pub(super) blocks: Vec<Block>,
    pub(super) decoder: Option<Box<dyn Decoder>>,
    pub(super) part: InputPart,
    pub(super) changes: Vec<ChunkChange>,
}

impl RawChunk {
    /// Makes the number of blocks `count`, and returns them to be filled.
    pub(super) fn blocks_mut(&mut self, count: usize) -> &mut [Block] {
        self.blocks.resize_with(count, Block::default);
        &mut self.blocks
    }

    /// Replaces the queries of `chunk`, and its `notes`. The width of `chunk` must hold every
    /// position of the board.
    pub fn decode(&mut self, chunk: &mut Chunk, notes: &mut Notes) {
        with_pairs!(chunk, pairs => ChunkBuilder::new(pairs, notes).clear());
        if let Some(decoder) = &mut self.decoder {
            decoder.decode(&self.blocks, chunk, notes);
        }
        for change in &self.changes {
            change(chunk, notes);
        }
        with_pairs!(chunk, pairs => ChunkBuilder::new(pairs, notes).finish());
        notes.part.clone_from(&self.part);
    }
}

/// How much to read at once.
#[derive(Clone, Copy, Debug)]
pub struct ChunkSize {
    /// For formats that can count rows without decoding them.
    pub rows: usize,
    /// For the others.
    pub bytes: usize,
}

impl Next {
    /// Judges a read by how much it has `taken` of what was `asked` for.
    pub(super) fn of(taken: usize, asked: usize) -> Self {
        match taken {
            0 => Self::End,
            _ if taken < asked / 16 => Self::Small(()),
            _ => Self::Full(()),
        }
    }
}
