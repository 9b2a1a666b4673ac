//! Writes an Arrow file or stream, with a task for each record batch.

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

use super::dictionaries::Dictionaries;
use super::{CONTINUATION, FILE_MAGIC};
use crate::error::{IoContext, Result};
use crate::formats::columnar::{Container, Task, concatenate, unfit};
use crate::formats::flat::{SPOOL, copy_spool};
use crate::io::Output;

/// The least that the format allows, and what the magic is padded to.
const ALIGNMENT: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    File,
    /// With LZ4, as pandas writes Feather.
    CompressedFile,
    Stream,
}

pub struct ArrowContainer {
    schema: SchemaRef,
    layout: Layout,
    options: IpcWriteOptions,
    dictionaries: Dictionaries,
    /// Where the batches wait if there are dictionaries, which must come before them.
    spool: Option<File>,
    /// The bytes in the output.
    position: u64,
    dictionary_blocks: Vec<Block>,
    batch_sizes: Vec<FrameSize>,
}

/// A message as it is written.
pub struct Frame {
    bytes: Vec<u8>,
    size: FrameSize,
}

#[derive(Clone, Copy)]
struct FrameSize {
    header: usize,
    body: usize,
}

impl Frame {
    fn new(message: EncodedData, options: &IpcWriteOptions) -> Result<Self, ArrowError> {
        let mut bytes = vec![];
        let (header, body) = write_message(&mut bytes, message, options)?;
        Ok(Self { bytes, size: FrameSize { header, body } })
    }
}

impl FrameSize {
    fn block_at(self, offset: u64) -> Block {
        Block::new(offset as i64, self.header as i32, self.body as i64)
    }

    fn total(self) -> u64 {
        (self.header + self.body) as u64
    }
}

impl ArrowContainer {
    pub fn new(schema: SchemaRef, layout: Layout) -> Result<Self, ArrowError> {
        let compression = (layout == Layout::CompressedFile).then_some(CompressionType::LZ4_FRAME);
        let options = IpcWriteOptions::try_new(ALIGNMENT, false, MetadataVersion::V5)?;
        let dictionaries = Dictionaries::new(&schema)?;
        Ok(Self {
            schema,
            layout,
            options: options.try_with_compression(compression)?,
            spool: if dictionaries.is_empty() { None } else { Some(tempfile::tempfile()?) },
            dictionaries,
            position: 0,
            dictionary_blocks: vec![],
            batch_sizes: vec![],
        })
    }

    fn write(&mut self, bytes: &[u8], output: &mut Output) -> Result<()> {
        self.position += bytes.len() as u64;
        output.write(bytes)
    }

    /// The schema, and then each dictionary.
    fn opening_frames(&mut self) -> Result<Vec<Frame>, ArrowError> {
        let (generator, options) = (IpcDataGenerator::default(), &self.options);
        let mut tracker = DictionaryTracker::new(true);
        let schema =
            generator.schema_to_bytes_with_dictionary_tracker(&self.schema, &mut tracker, options);
        let complete = self.dictionaries.complete(self.schema.clone())?;
        let (dictionaries, _) =
            generator.encode(&complete, &mut tracker, options, &mut IpcWriteContext::default())?;
        [schema].into_iter().chain(dictionaries).map(|data| Frame::new(data, options)).collect()
    }

    /// Writes all that comes before the first batch, unless that has been done.
    fn write_opening(&mut self, output: &mut Output) -> Result<()> {
        if self.position > 0 {
            return Ok(());
        }
        if self.layout != Layout::Stream {
            self.write(FILE_MAGIC, output)?;
        }
        let frames = self.opening_frames().map_err(|error| unfit(output, error))?;
        for (index, frame) in frames.iter().enumerate() {
            if index > 0 {
                self.dictionary_blocks.push(frame.size.block_at(self.position));
            }
            self.write(&frame.bytes, output)?;
        }
        Ok(())
    }

    /// For a file whose batches have just been written.
    fn footer(&self) -> Vec<u8> {
        let batch_bytes: u64 = self.batch_sizes.iter().map(|size| size.total()).sum();
        let (mut blocks, mut offset) = (vec![], self.position - batch_bytes);
        for size in &self.batch_sizes {
            blocks.push(size.block_at(offset));
            offset += size.total();
        }
        let mut builder = FlatBufferBuilder::new();
        let dictionaries = builder.create_vector(&self.dictionary_blocks);
        let batches = builder.create_vector(&blocks);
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

/// Encodes a record batch from `pieces`, each of which has every column.
fn encode(pieces: Vec<Vec<ArrayRef>>, options: &IpcWriteOptions) -> Result<Frame, ArrowError> {
    let mut columns = vec![];
    for column in 0..pieces[0].len() {
        let parts: Vec<_> = pieces.iter().map(|piece| piece[column].clone()).collect();
        // The message of a batch has no names.
        columns.push(("", concatenate(&parts)?));
    }
    drop(pieces);
    let (_, message) = IpcDataGenerator::default().encode(
        &RecordBatch::try_from_iter(columns)?,
        &mut DictionaryTracker::new(true),
        options,
        &mut IpcWriteContext::default(),
    )?;
    Frame::new(message, options)
}

impl Container for ArrowContainer {
    type Part = Frame;

    fn plan(&mut self, pieces: Vec<RecordBatch>) -> Result<Vec<Task<Frame>>, ArrowError> {
        let pieces = pieces.iter().map(|piece| self.dictionaries.replace_by_keys(piece));
        let (pieces, options) = (pieces.collect::<Result<_, _>>()?, self.options.clone());
        Ok(vec![Box::new(move || encode(pieces, &options))])
    }

    fn append(&mut self, parts: Vec<Frame>, output: &mut Output) -> Result<()> {
        for frame in parts {
            self.batch_sizes.push(frame.size);
            match &mut self.spool {
                Some(spool) => spool.write_all(&frame.bytes).cannot("write", SPOOL)?,
                None => {
                    self.write_opening(output)?;
                    self.write(&frame.bytes, output)?;
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self, output: &mut Output) -> Result<()> {
        self.write_opening(output)?;
        if let Some(mut spool) = self.spool.take() {
            self.position += copy_spool(&mut spool, output)?;
        }
        let footer = if self.layout == Layout::Stream { vec![] } else { self.footer() };
        let end_of_stream = [CONTINUATION, &[0; 4]].concat();
        output.write(&[end_of_stream, footer].concat())
    }
}
