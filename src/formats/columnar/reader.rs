//! Reads queries, or answers to grade, from typed columns.

use std::ops::Range;
use std::sync::Arc;

use super::batch::{BatchReader, LazyBatch};
use super::projection::Projection;
use super::query_decoder::QueryDecoder;
use super::value_decoder::ValueDecoder;
use crate::error::{Diagnostic, Error, Location, Result};
use crate::formats::guard::guarded;
use crate::formats::reader::{ChunkSize, Decoder, Next, RawChunk, ReadRequest, Reader};
use crate::game::{Chunk, with_pairs};
use crate::io::{Block, Input};
use crate::rows::{ChunkBuilder, Notes, Schema};

/// Wide rows make shorter chunks, of about this size.
const MAX_CHUNK_BYTES: u64 = 1 << 20;

struct ColumnarReader<R> {
    file: R,
    decoder: Arc<BatchDecoder>,
    stored_columns: Vec<usize>,
    /// The rows of the current batch that are not yet in a chunk.
    unread: Option<BatchRows>,
    rows_read: u64,
}

struct BatchRows {
    batch: Arc<LazyBatch>,
    range: Range<usize>,
}

struct ColumnarChunk {
    rows: BatchRows,
    /// The place of the first in the file, from 0.
    first_row: u64,
    decoder: Arc<BatchDecoder>,
}

/// What the chunks of one reader are turned into.
enum BatchDecoder {
    Queries(QueryDecoder),
    Values(ValueDecoder),
}

pub fn open<R: BatchReader>(
    input: &mut Input,
    request: &ReadRequest<'_>,
    schema: &mut Schema,
) -> Result<Box<dyn Reader>> {
    let decimal = request.read.text.decimal;
    let file = R::open(input, request.read.memory)?;
    let projection = Projection::new(&file, request.folders);
    let decoder = match request.answers {
        Some(answers) => ValueDecoder::new(projection, answers, decimal).map(BatchDecoder::Values),
        None => QueryDecoder::new(projection, request, schema).map(BatchDecoder::Queries),
    };
    let decoder = Arc::new(decoder.map_err(|reason| Error::in_file(input.name(), None, reason))?);
    if let BatchDecoder::Values(values) = &*decoder {
        schema.answer_columns = Some(values.columns.clone());
    }
    let stored_columns = decoder.projection().stored_columns();
    let mut reader = ColumnarReader { file, decoder, stored_columns, unread: None, rows_read: 0 };
    reader.unread = reader.take_unread(input)?;
    if let Some(first) = &reader.unread {
        // Decoding measures the pages, for `memory_used`. A fault is reported by the first chunk.
        first.batch.decode().ok();
    }
    Ok(Box::new(reader))
}

impl<R: BatchReader> ColumnarReader<R> {
    /// The rest of the current batch, or else the next one that has rows.
    fn take_unread(&mut self, input: &mut Input) -> Result<Option<BatchRows>> {
        while self.unread.is_none() {
            let next = guarded(|| self.file.read(input, &self.stored_columns));
            let next =
                next.map_err(|fault| self.at_next_row(input, fault.diagnostic(R::FORMAT)))?;
            let rows = self.rows_read + next.as_ref().map_or(0, |batch| batch.rows as u64);
            let projection = self.decoder.projection();
            let checked = projection.check_rows(rows, next.is_none());
            checked.map_err(|fault| fault.in_file(input.name(), R::FORMAT))?;
            let Some(batch) = next else { break };
            if batch.rows == 0 {
                // Damage can zero the row count. Only decoding shows that the columns are empty too.
                batch
                    .decode()
                    .map_err(|fault| self.at_next_row(input, projection.explain(fault)))?;
            } else {
                self.unread = Some(BatchRows { range: 0..batch.rows, batch: Arc::new(batch) });
            }
        }
        Ok(self.unread.take())
    }

    fn at_next_row(&self, input: &Input, diagnostic: Diagnostic) -> Error {
        Error::in_file(input.name(), Some(Location::Record(self.rows_read + 1)), diagnostic)
    }
}

impl<R: BatchReader> Reader for ColumnarReader<R> {
    fn read(&mut self, input: &mut Input, size: ChunkSize, raw: &mut RawChunk) -> Result<Next> {
        let Some(BatchRows { batch, range }) = self.take_unread(input)? else {
            return Ok(Next::End);
        };
        let row_bytes = (batch.bytes / batch.rows as u64).max(1);
        let count = size.rows.min((MAX_CHUNK_BYTES / row_bytes) as usize).clamp(1, range.len());
        let end = range.start + count;
        if end < range.end {
            self.unread = Some(BatchRows { batch: batch.clone(), range: end..range.end });
        }
        let rows = BatchRows { batch, range: range.start..end };
        let (first_row, decoder) = (self.rows_read, self.decoder.clone());
        raw.decoder = Some(Box::new(ColumnarChunk { rows, first_row, decoder }));
        self.rows_read += count as u64;
        // A large file may have short batches, so it counts as small only while the total is.
        Ok(Next::of(self.rows_read as usize, size.rows))
    }

    fn memory_used(&self) -> u64 {
        self.file.memory_used()
    }
}

impl Decoder for ColumnarChunk {
    fn decode(&mut self, _: &[Block], chunk: &mut Chunk, notes: &mut Notes) {
        let BatchRows { batch, range } = &self.rows;
        let projection = self.decoder.projection();
        let stored = match batch.decode() {
            Ok(arrays) => arrays.into_iter().map(|all| all.slice(range.start, range.len())),
            Err(fault) => return notes.fail(projection.explain(fault)),
        };
        let arrays = projection.complete(stored, self.first_row, range.len());
        match &*self.decoder {
            BatchDecoder::Queries(decoder) => {
                with_pairs!(chunk, pairs => decoder.decode(&arrays, &mut ChunkBuilder::new(pairs, notes)))
            }
            BatchDecoder::Values(decoder) => decoder.decode(&arrays, notes),
        }
    }
}

impl BatchDecoder {
    fn projection(&self) -> &Projection {
        match self {
            Self::Queries(decoder) => &decoder.projection,
            Self::Values(decoder) => &decoder.projection,
        }
    }
}
