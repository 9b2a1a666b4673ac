//! Writes an Arrow file or stream, with a task for each record batch.
//!
//! `arrow_ipc` encodes each message. Its `FileWriter` would do so on one thread, which Feather's
//! compression would then hold up, so the messages are put in order here.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_ipc::convert::IpcSchemaEncoder;
use arrow_ipc::writer::{
    DictionaryTracker, EncodedData, IpcDataGenerator, IpcWriteContext, IpcWriteOptions,
    write_message,
};
use arrow_ipc::{Block, CompressionType, FooterBuilder, MetadataVersion};
use arrow_schema::{ArrowError, SchemaRef};
use flatbuffers::FlatBufferBuilder;

use super::dictionaries::MergedDictionaries;
use super::message::{CONTINUATION, FILE_MAGIC};
use crate::error::{IoContext, Result};
use crate::formats::columnar::{
    Group, GroupWriter, Task, cannot_hold, concatenate, start_writer, take_rows,
};
use crate::formats::flat::{SPOOL, copy_spool};
use crate::formats::writer::Writer;
use crate::io::Output;
use crate::rows::WriteOptions;

/// The least that the format allows.
const ALIGNMENT: usize = 8;

/// A batch is copied three times as it is encoded, into buffers that grow by doubling. So a group that
/// is larger than this is cut into several batches, unless its size is spread over many columns.
const MAX_BATCH_BYTES: u64 = 6 << 20;
const CUTS: usize = 4;
const MAX_CUT_COLUMNS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    File,
    /// A file compressed with LZ4, as pandas writes it.
    Feather,
    Stream,
}

struct ArrowWriter {
    schema: SchemaRef,
    variant: Variant,
    options: IpcWriteOptions,
    dictionaries: MergedDictionaries,
    /// Holds the batches if the dictionaries or the metadata, which precede them, are complete only at
    /// the end.
    spool: Option<File>,
    /// The size of all that precedes the batches, or 0 until that is written.
    head_bytes: i64,
    dictionary_blocks: Vec<Block>,
    batch_bytes: i64,
    /// Their offsets count from the first batch.
    batch_blocks: Vec<Block>,
}

pub fn start<'a>(
    output: &'a mut Output,
    options: &WriteOptions,
    variant: Variant,
) -> Result<Box<dyn Writer + 'a>> {
    start_writer(output, options, |schema, is_final| ArrowWriter::new(schema, is_final, variant))
}

/// Appends `message` to `bytes`, and returns where it lies in them.
fn push_message(
    bytes: &mut Vec<u8>,
    message: EncodedData,
    options: &IpcWriteOptions,
) -> Result<Block, ArrowError> {
    let offset = bytes.len();
    let (header, body) = write_message(bytes, message, options)?;
    Ok(Block::new(offset as i64, header as i32, body as i64))
}

fn shifted(block: &Block, bytes: i64) -> Block {
    Block::new(block.offset() + bytes, block.metaDataLength(), block.bodyLength())
}

impl ArrowWriter {
    fn new(
        schema: SchemaRef,
        is_metadata_final: bool,
        variant: Variant,
    ) -> Result<Self, ArrowError> {
        let compression = (variant == Variant::Feather).then_some(CompressionType::LZ4_FRAME);
        let options = IpcWriteOptions::try_new(ALIGNMENT, false, MetadataVersion::V5)?;
        let dictionaries = MergedDictionaries::new(&schema)?;
        let is_head_known = dictionaries.is_empty() && is_metadata_final;
        Ok(Self {
            schema,
            variant,
            options: options.try_with_compression(compression)?,
            spool: if is_head_known { None } else { Some(tempfile::tempfile()?) },
            dictionaries,
            head_bytes: 0,
            dictionary_blocks: vec![],
            batch_bytes: 0,
            batch_blocks: vec![],
        })
    }

    /// All that precedes the batches: the magic of a file, the schema and the dictionaries.
    fn encode_head(&mut self) -> Result<Vec<u8>, ArrowError> {
        let (generator, options) = (IpcDataGenerator::default(), &self.options);
        let mut tracker = DictionaryTracker::new(true);
        let schema =
            generator.schema_to_bytes_with_dictionary_tracker(&self.schema, &mut tracker, options);
        let entries = self.dictionaries.empty_batch(self.schema.clone())?;
        let (dictionaries, _) =
            generator.encode(&entries, &mut tracker, options, &mut IpcWriteContext::default())?;

        let mut head = if self.variant == Variant::Stream { vec![] } else { FILE_MAGIC.into() };
        push_message(&mut head, schema, options)?;
        for dictionary in dictionaries {
            self.dictionary_blocks.push(push_message(&mut head, dictionary, options)?);
        }
        Ok(head)
    }

    fn write_head_once(&mut self, output: &mut Output) -> Result<()> {
        if self.head_bytes > 0 {
            return Ok(());
        }
        let head = self.encode_head().map_err(|error| cannot_hold(output, error))?;
        self.head_bytes = head.len() as i64;
        output.write(&head)
    }

    /// The end of a file: its footer, the length of that, and the magic without its padding.
    fn encode_tail(&self) -> Vec<u8> {
        let batches = self.batch_blocks.iter().map(|block| shifted(block, self.head_bytes));
        let mut builder = FlatBufferBuilder::new();
        let dictionaries = builder.create_vector(&self.dictionary_blocks);
        let batches = builder.create_vector_from_iter(batches);
        let schema = IpcSchemaEncoder::new()
            .with_dictionary_tracker(&mut DictionaryTracker::new(true))
            .schema_to_fb_offset(&mut builder, &self.schema);
        let mut footer = FooterBuilder::new(&mut builder);
        footer.add_version(MetadataVersion::V5);
        footer.add_schema(schema);
        footer.add_dictionaries(dictionaries);
        footer.add_recordBatches(batches);
        let footer = footer.finish();
        builder.finish(footer, None);
        let footer = builder.finished_data();
        [footer, &(footer.len() as u32).to_le_bytes(), &FILE_MAGIC[..6]].concat()
    }
}

struct EncodedBatch {
    bytes: Vec<u8>,
    block: Block,
}

/// Encodes one record batch from the pieces of each column.
fn encode_batch(
    columns: Vec<Vec<ArrayRef>>,
    options: &IpcWriteOptions,
) -> Result<EncodedBatch, ArrowError> {
    let columns = columns.into_iter().map(|pieces| concatenate(&pieces));
    // The message of a batch has no column names.
    let columns = columns.collect::<Result<Vec<_>, _>>()?.into_iter().map(|column| ("", column));
    let (_, message) = IpcDataGenerator::default().encode(
        &RecordBatch::try_from_iter(columns)?,
        &mut DictionaryTracker::new(true),
        options,
        &mut IpcWriteContext::default(),
    )?;
    // Room for the padding too, so that the buffer never doubles.
    let size = message.ipc_message.len() + message.arrow_data.len() + 3 * ALIGNMENT;
    let mut bytes = Vec::with_capacity(size);
    let block = push_message(&mut bytes, message, options)?;
    Ok(EncodedBatch { bytes, block })
}

impl GroupWriter for ArrowWriter {
    type Encoded = EncodedBatch;

    fn plan(&mut self, group: Group) -> Result<Vec<Task<EncodedBatch>>, ArrowError> {
        let mut columns = vec![];
        for (column, pieces) in group.columns.into_iter().enumerate() {
            let keyed = pieces.iter().map(|piece| self.dictionaries.replace_by_keys(column, piece));
            columns.push(keyed.collect::<Result<VecDeque<_>, _>>()?);
        }
        let is_heavy = group.bytes > MAX_BATCH_BYTES && columns.len() <= MAX_CUT_COLUMNS;
        let slices_per_batch = group.slices.len().div_ceil(if is_heavy { CUTS } else { 1 });
        let mut tasks: Vec<Task<EncodedBatch>> = vec![];
        for slices in group.slices.chunks(slices_per_batch) {
            let rows = slices.iter().sum();
            let batch = columns.iter_mut().map(|pieces| take_rows(pieces, rows)).collect();
            let options = self.options.clone();
            tasks.push(Box::new(move || encode_batch(batch, &options)));
        }
        Ok(tasks)
    }

    fn write(&mut self, batches: Vec<EncodedBatch>, output: &mut Output) -> Result<()> {
        for EncodedBatch { bytes, block } in batches {
            self.batch_blocks.push(shifted(&block, self.batch_bytes));
            self.batch_bytes += bytes.len() as i64;
            if let Some(spool) = &mut self.spool {
                spool.write_all(&bytes).cannot("write", SPOOL)?;
            } else {
                self.write_head_once(output)?;
                output.write(&bytes)?;
            }
        }
        Ok(())
    }

    fn finish(&mut self, schema: SchemaRef, output: &mut Output) -> Result<()> {
        self.schema = schema;
        self.write_head_once(output)?;
        if let Some(spool) = &mut self.spool {
            copy_spool(spool, output)?;
        }
        // A message of length 0 ends the stream.
        output.write([CONTINUATION, [0; 4]].as_flattened())?;
        if self.variant != Variant::Stream {
            output.write(&self.encode_tail())?;
        }
        Ok(())
    }
}
