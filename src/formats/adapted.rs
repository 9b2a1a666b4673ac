//! A reader whose chunks are changed once they are decoded.

use std::sync::Arc;

use super::reader::{ChunkSize, Decoder, Next, RawChunk, Reader};
use crate::error::Result;
use crate::game::Chunk;
use crate::io::{Block, Input};
use crate::rows::{Notes, Schema};

type Change = Arc<dyn Fn(&mut Chunk, &mut Notes) + Send + Sync>;

/// Applies `change` to each chunk of `reader`, which then has this `schema`.
pub fn adapt(
    reader: Box<dyn Reader>,
    schema: Schema,
    change: impl Fn(&mut Chunk, &mut Notes) + Send + Sync + 'static,
) -> Box<dyn Reader> {
    Box::new(AdaptedReader { reader, schema, change: Arc::new(change) })
}

struct AdaptedReader {
    reader: Box<dyn Reader>,
    schema: Schema,
    change: Change,
}

struct AdaptedDecoder {
    decoder: Box<dyn Decoder>,
    change: Change,
}

impl Reader for AdaptedReader {
    fn input(&self) -> &Input {
        self.reader.input()
    }

    fn schema(&self) -> Schema {
        self.schema.clone()
    }

    fn read(&mut self, size: ChunkSize, raw: &mut RawChunk) -> Result<Next> {
        let next = self.reader.read(size, raw)?;
        if let Some(decoder) = raw.decoder.take() {
            raw.decoder = Some(Box::new(AdaptedDecoder { decoder, change: self.change.clone() }));
        }
        Ok(next)
    }

    fn memory_used(&self) -> u64 {
        self.reader.memory_used()
    }
}

impl Decoder for AdaptedDecoder {
    fn decode(&mut self, blocks: &[Block], chunk: &mut Chunk, notes: &mut Notes) {
        self.decoder.decode(blocks, chunk, notes);
        (self.change)(chunk, notes);
    }
}
