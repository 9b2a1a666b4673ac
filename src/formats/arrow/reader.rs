//! Reads an Arrow file or stream. Each column of a record batch can be decoded on another thread.

use std::collections::HashMap;
use std::sync::Arc;
use std::vec;

use arrow_array::ArrayRef;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{read_dictionary, read_footer_length, read_record_batch};
use arrow_ipc::root_as_footer;
use arrow_schema::SchemaRef;

use super::message::{FILE_MAGIC, Message};
use crate::error::Result;
use crate::formats::columnar::{BatchReader, ColumnDecoder, LazyBatch};
use crate::formats::guard::{Fault, guarded};
use crate::io::{Input, RandomAccess};
use crate::solver::budget;

pub struct ArrowReader {
    /// `None` for a stream, which is read from the input as it comes.
    file: Option<IndexedFile>,
    schema: SchemaRef,
    /// The entries of each dictionary, by its id. A stream may replace them between batches.
    dictionaries: Arc<HashMap<i64, ArrayRef>>,
    /// The bytes that the dictionaries and one batch may take together.
    limit: u64,
    largest_batch: u64,
}

struct IndexedFile {
    bytes: RandomAccess,
    /// Where each unread message starts: the dictionaries, and then the record batches.
    offsets: vec::IntoIter<u64>,
}

impl BatchReader for ArrowReader {
    const FORMAT: &str = "Arrow";

    fn open(input: &mut Input, memory: u64) -> Result<Self> {
        // The next batch is read while the workers finish the last.
        let limit = budget::loaded_whole(memory);
        let opened = if input.starts_with(FILE_MAGIC)? {
            let bytes = RandomAccess::new(input)?;
            guarded(|| Self::open_file(bytes, limit))
        } else if input.starts_with(b"FEA1")? {
            let problem = "Feather version 1 is not supported; save the file as version 2";
            Err(Fault::Unsupported(problem.into()))
        } else {
            guarded(|| Self::open_stream(input, limit))
        };
        opened.map_err(|fault| fault.in_file(input.name(), Self::FORMAT))
    }

    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn count_rows(&self) -> Option<u64> {
        let (file, mut rows) = (self.file.as_ref()?, 0_u64);
        for &offset in file.offsets.as_slice() {
            let header = Message::read_header(file.bytes.at(offset), self.limit).ok()??;
            if let Some(batch) = header.as_ref().header_as_record_batch() {
                rows = rows.checked_add(batch.length().try_into().ok()?)?;
            }
        }
        Some(rows)
    }

    fn read(&mut self, input: &mut Input, columns: &[usize]) -> Result<Option<LazyBatch>, Fault> {
        while let Some(message) = self.next_message(input)? {
            let header = message.header.as_ref();
            let Some(entries) = header.header_as_dictionary_batch() else {
                return self.lazy_batch(message, columns).map(Some);
            };
            let dictionaries = Arc::make_mut(&mut self.dictionaries);
            read_dictionary(&message.body, entries, &self.schema, dictionaries, &header.version())?;
        }
        Ok(None)
    }

    fn memory_used(&self) -> u64 {
        self.dictionary_bytes() + 2 * self.largest_batch
    }
}

impl ArrowReader {
    fn open_stream(input: &mut Input, limit: u64) -> Result<Self, Fault> {
        let first = Message::read(input, limit)?;
        let schema = first.as_ref().and_then(|first| first.header.as_ref().header_as_schema());
        Self::new(None, schema, limit)
    }

    fn open_file(bytes: RandomAccess, limit: u64) -> Result<Self, Fault> {
        // A file ends with its footer, the length of that, and the magic.
        const TAIL_BYTES: u64 = 10;
        let tail_start = bytes.size().saturating_sub(TAIL_BYTES);
        let tail = bytes.read_range(tail_start, TAIL_BYTES)?[..].try_into()?;
        let length = read_footer_length(tail).map_or(u64::MAX, |length| length as u64);
        let start = tail_start.checked_sub(length);
        let start = start.ok_or_else(|| Fault::damaged("it does not end in a footer"))?;
        Fault::check_size("the footer", length, limit)?;
        let footer = bytes.read_range(start, length)?;
        let footer = root_as_footer(&footer).map_err(Fault::damaged)?;

        let batches = footer.recordBatches();
        let batches = batches.ok_or_else(|| Fault::damaged("its footer lists no batches"))?;
        let mut offsets = vec![];
        for block in footer.dictionaries().into_iter().flatten().chain(batches) {
            offsets.push(u64::try_from(block.offset())?);
        }
        Self::new(Some(IndexedFile { bytes, offsets: offsets.into_iter() }), footer.schema(), limit)
    }

    fn new(
        file: Option<IndexedFile>,
        schema: Option<arrow_ipc::Schema<'_>>,
        limit: u64,
    ) -> Result<Self, Fault> {
        let schema = schema.ok_or_else(|| Fault::damaged("it has no schema"))?;
        if !schema.endianness().equals_to_target_endianness() {
            let problem = "the file is from a machine of the other byte order (big-endian or \
                           little-endian); read it with pyarrow, and save it again";
            return Err(Fault::Unsupported(problem.into()));
        }
        let schema = Arc::new(try_fb_to_schema(schema).map_err(Fault::unknown_type)?);
        Ok(Self { file, schema, dictionaries: Arc::default(), limit, largest_batch: 0 })
    }

    fn dictionary_bytes(&self) -> u64 {
        let bytes = |entries: &ArrayRef| entries.to_data().get_slice_memory_size().unwrap_or(0);
        self.dictionaries.values().map(bytes).sum::<usize>() as u64
    }

    fn next_message(&mut self, input: &mut Input) -> Result<Option<Message>, Fault> {
        let limit = self.limit.saturating_sub(self.dictionary_bytes());
        if let Some(file) = &mut self.file {
            let Some(offset) = file.offsets.next() else { return Ok(None) };
            input.handle().reach(offset);
            let message = Message::read(file.bytes.at(offset), limit)?;
            return message.ok_or_else(|| Fault::damaged("a batch is missing")).map(Some);
        }
        let message = Message::read(&mut *input, limit)?;
        // The rows of a second stream must not be dropped silently.
        if message.is_none() && !input.peek(1)?.is_empty() {
            return Err(Fault::damaged("more follows the end of the stream"));
        }
        Ok(message)
    }

    fn lazy_batch(&mut self, message: Message, columns: &[usize]) -> Result<LazyBatch, Fault> {
        let rows = usize::try_from(batch_header(&message)?.length())?;
        self.largest_batch = self.largest_batch.max(message.bytes);
        let message = Arc::new(message);
        let decoders = columns.iter().map(|&column| self.column_decoder(message.clone(), column));
        Ok(LazyBatch::new(rows, message.bytes, decoders.collect()))
    }

    /// The work of decompressing and validating one `column` of a record batch.
    fn column_decoder(&self, message: Arc<Message>, column: usize) -> ColumnDecoder {
        let (schema, dictionaries) = (self.schema.clone(), self.dictionaries.clone());
        Box::new(move || {
            let batch = read_record_batch(
                &message.body,
                batch_header(&message)?,
                schema,
                &dictionaries,
                Some(&[column]),
                &message.header.as_ref().version(),
            )?;
            Ok(batch.column(0).clone())
        })
    }
}

fn batch_header(message: &Message) -> Result<arrow_ipc::RecordBatch<'_>, Fault> {
    let header = message.header.as_ref().header_as_record_batch();
    header.ok_or_else(|| Fault::damaged("a message is not a record batch"))
}
