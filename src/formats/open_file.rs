//! One file of any format, which has been read as far as its first row.

use std::sync::Arc;

use super::format::Format;
use super::reader::{ChunkChange, ChunkSize, Next, RawChunk, ReadRequest, Reader};
use crate::error::Result;
use crate::game::{Chunk, with_pairs};
use crate::io::Input;
use crate::rows::{Notes, Schema};

pub(super) struct OpenFile {
    pub input: Input,
    pub schema: Schema,
    pub reader: Box<dyn Reader>,
    changes: Vec<ChunkChange>,
}

impl OpenFile {
    pub fn new(mut input: Input, format: Format, request: &ReadRequest<'_>) -> Result<Self> {
        let mut schema = Schema::new(input.name());
        let reader = (format.open_reader)(&mut input, request, &mut schema)?;
        let mut file = Self { input, schema, reader, changes: vec![] };
        if let Some(fixed) = request.read.fixed {
            file.change_chunks(
                move |chunk, _| with_pairs!(chunk, pairs => fixed.apply(&mut pairs.queries)),
            );
        }
        Ok(file)
    }

    /// Has `change` applied to each chunk once it is decoded, after any earlier changes.
    pub fn change_chunks(
        &mut self,
        change: impl Fn(&mut Chunk, &mut Notes) + Send + Sync + 'static,
    ) {
        self.changes.push(Arc::new(change));
    }

    /// As [`Reader::read`].
    pub fn read(&mut self, size: ChunkSize, raw: &mut RawChunk) -> Result<Next> {
        // The last decoder may hold much memory.
        raw.decoder = None;
        raw.changes.clone_from(&self.changes);
        self.reader.read(&mut self.input, size, raw)
    }
}
