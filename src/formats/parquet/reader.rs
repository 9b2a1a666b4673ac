//! Reads a Parquet file in small batches. Each column of one can be decoded on another thread.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use arrow_array::ArrayRef;
use arrow_schema::SchemaRef;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::{Compression, Type};
use parquet::column::page::{Page, PageReader};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaDataReader};
use parquet::file::serialized_reader::SerializedPageReader;

use super::pages::ColumnPages;
use super::types::{check_intervals, choose_read_types, with_interval_months};
use crate::error::Result;
use crate::formats::columnar::{BatchReader, ColumnDecoder, LazyBatch};
use crate::formats::guard::{Fault, guarded};
use crate::io::{Input, RandomAccess};
use crate::solver::budget;
use crate::sync::lock;
use crate::tuning::MAX_CHUNK_ROWS;

/// Wide rows make shorter batches, of about this size.
const MAX_BATCH_BYTES: u64 = 1 << 20;

/// The footer takes about this many times its size once it is parsed.
const FOOTER_EXPANSION: u64 = 7;

/// What the decoder of a column holds besides its pages, and what that of zstd adds.
const DECODER_BYTES: u64 = 12 << 10;
const ZSTD_DECODER_BYTES: u64 = 64 << 10;

pub struct ParquetReader {
    file: RandomAccess,
    metadata: ArrowReaderMetadata,
    footer_bytes: u64,
    /// One for each column that is read.
    pages: Vec<ColumnPages>,
    /// The sum of the largest page of each of those columns so far.
    page_bytes: Arc<AtomicU64>,
    max_page_bytes: u64,
    /// What the decoders of a row group take, and what the footer leaves for them.
    decoder_bytes: u64,
    max_decoder_bytes: u64,
    next_group: usize,
    group: OpenGroup,
}

/// The row group that is being cut into batches.
#[derive(Default)]
struct OpenGroup {
    cursors: Vec<Arc<Mutex<ColumnCursor>>>,
    rows_left: usize,
    /// Roughly the size of a decoded row.
    row_bytes: u64,
    batch_rows: usize,
    next_batch: usize,
}

/// One column of a row group, which can only be decoded from start to end.
struct ColumnCursor {
    reader: ParquetRecordBatchReader,
    /// Reads the months of the column's intervals, if it has any. `reader` leaves them out.
    months: Option<ParquetRecordBatchReader>,
    pages: ColumnPages,
    batches_decoded: usize,
    /// Batches that a worker decoded on its way to a later one, by their numbers.
    waiting: HashMap<usize, ArrayRef>,
    fault: Option<Fault>,
}

impl BatchReader for ParquetReader {
    const FORMAT: &str = "Parquet";

    fn open(input: &mut Input, memory: u64) -> Result<Self> {
        let file = RandomAccess::new(input)?;
        guarded(|| Self::read_footer(file, memory))
            .map_err(|fault| fault.in_file(input.name(), Self::FORMAT))
    }

    fn schema(&self) -> SchemaRef {
        self.metadata.schema().clone()
    }

    fn count_rows(&self) -> Option<u64> {
        self.metadata.metadata().file_metadata().num_rows().try_into().ok()
    }

    fn read(&mut self, input: &mut Input, columns: &[usize]) -> Result<Option<LazyBatch>, Fault> {
        let groups = self.metadata.metadata().num_row_groups();
        while self.group.rows_left == 0 {
            input.handle().reach(self.file.size() / groups.max(1) as u64 * self.next_group as u64);
            if self.next_group == groups {
                return Ok(None);
            }
            self.group = self.open_group(columns)?;
            self.next_group += 1;
        }
        let group = &mut self.group;
        let rows = group.batch_rows.min(group.rows_left);
        let number = group.next_batch;
        group.rows_left -= rows;
        group.next_batch += 1;
        let mut decoders: Vec<ColumnDecoder> = vec![];
        for cursor in &group.cursors {
            let cursor = Arc::clone(cursor);
            decoders.push(Box::new(move || lock(&cursor).decode(number)));
        }
        let mut batch = LazyBatch::new(rows, rows as u64 * group.row_bytes, decoders);
        // Workers on neighbouring batches start at different columns, so as not to wait for one cursor.
        batch.first_column = number % columns.len().max(1);
        Ok(Some(batch))
    }

    fn memory_used(&self) -> u64 {
        // A column holds a page as it was read, the same page decompressed, and its dictionary.
        FOOTER_EXPANSION * self.footer_bytes
            + self.decoder_bytes
            + 3 * self.page_bytes.load(Relaxed)
    }
}

impl ParquetReader {
    fn read_footer(file: RandomAccess, memory: u64) -> Result<Self, Fault> {
        let tail_start = file.size().saturating_sub(8);
        let &[a, b, c, d, b'P', b'A', b'R', b'1'] = &file.read_range(tail_start, 8)?[..] else {
            return Err(Fault::damaged("it does not end in a footer, or that is encrypted"));
        };
        let footer_bytes = u64::from(u32::from_le_bytes([a, b, c, d]));
        let start = tail_start.checked_sub(footer_bytes);
        let start = start.ok_or_else(|| Fault::damaged("the footer is longer than the file"))?;
        Fault::check_size(
            "the footer",
            FOOTER_EXPANSION * footer_bytes,
            budget::loaded_whole(memory),
        )?;
        let footer =
            ParquetMetaDataReader::decode_metadata(&file.read_range(start, footer_bytes)?)?;
        let rows: i128 = footer.row_groups().iter().map(|group| i128::from(group.num_rows())).sum();
        if rows != footer.file_metadata().num_rows().into() {
            return Err(Fault::damaged("the row groups do not add up to its number of rows"));
        }
        Ok(Self {
            file,
            metadata: choose_read_types(footer).map_err(Fault::unknown_type)?,
            footer_bytes,
            pages: vec![],
            page_bytes: Arc::default(),
            max_page_bytes: budget::one_of_several(memory),
            decoder_bytes: 0,
            max_decoder_bytes: budget::loaded_whole(memory) - FOOTER_EXPANSION * footer_bytes,
            next_group: 0,
            group: OpenGroup::default(),
        })
    }

    fn open_group(&mut self, columns: &[usize]) -> Result<OpenGroup, Fault> {
        self.pages.resize_with(columns.len(), || ColumnPages {
            file: self.file.clone(),
            largest: Arc::default(),
            total: self.page_bytes.clone(),
            limit: self.max_page_bytes,
        });
        let group = self.metadata.metadata().row_group(self.next_group);
        let schema = self.metadata.parquet_schema();
        let rows = usize::try_from(group.num_rows())?;
        if rows == 0 {
            return Ok(OpenGroup::default());
        }
        let places: HashMap<_, _> = columns.iter().zip(0..).collect();
        let mut chunks = vec![];
        for (leaf, chunk) in group.columns().iter().enumerate() {
            if let Some(&place) = places.get(&schema.get_column_root_idx(leaf)) {
                chunks.push((chunk, place));
            }
        }
        self.decoder_bytes = chunks.iter().map(|(chunk, _)| decoder_bytes(chunk)).sum();
        Fault::check_size(
            "the decoding of its columns",
            self.decoder_bytes,
            self.max_decoder_bytes,
        )?;
        let mut row_bytes: u64 = 1;
        for (chunk, place) in chunks {
            check_compression(chunk)?;
            let bytes = decoded_size(chunk, rows, &self.pages[place])?;
            row_bytes = row_bytes.saturating_add(bytes / rows as u64);
        }
        Fault::check_size("a row", row_bytes, self.max_page_bytes)?;
        let batch_rows = ((MAX_BATCH_BYTES / row_bytes) as usize).clamp(1, MAX_CHUNK_ROWS);

        let mut cursors = vec![];
        for (&column, pages) in columns.iter().zip(&self.pages) {
            let open = |metadata| {
                ParquetRecordBatchReaderBuilder::new_with_metadata(pages.clone(), metadata)
                    .with_row_groups(vec![self.next_group])
                    .with_projection(ProjectionMask::roots(schema, [column]))
                    .with_batch_size(batch_rows)
                    .build()
            };
            cursors.push(Arc::new(Mutex::new(ColumnCursor {
                reader: open(self.metadata.clone())?,
                months: with_interval_months(&self.metadata, column)?.map(open).transpose()?,
                pages: pages.clone(),
                batches_decoded: 0,
                waiting: HashMap::new(),
                fault: None,
            })));
        }
        Ok(OpenGroup { cursors, rows_left: rows, row_bytes, batch_rows, next_batch: 0 })
    }
}

fn decoder_bytes(chunk: &ColumnChunkMetaData) -> u64 {
    let is_zstd = matches!(chunk.compression(), Compression::ZSTD(_));
    DECODER_BYTES + if is_zstd { ZSTD_DECODER_BYTES } else { 0 }
}

fn check_compression(chunk: &ColumnChunkMetaData) -> Result<(), Fault> {
    if chunk.compression() != Compression::LZO {
        return Ok(());
    }
    let problem = "LZO compression is not supported; save the file with Snappy, zstd, LZ4 or gzip";
    Err(Fault::Unsupported(problem.into()))
}

/// Roughly the bytes that the `rows` of a column chunk decode to.
fn decoded_size(
    chunk: &ColumnChunkMetaData,
    rows: usize,
    pages: &ColumnPages,
) -> Result<u64, Fault> {
    let value_bytes = match chunk.column_type() {
        // Any key may expand to the longest string of the dictionary.
        Type::BYTE_ARRAY => 8 + longest_entry(chunk, rows, pages)?,
        Type::FIXED_LEN_BYTE_ARRAY => u64::try_from(chunk.column_descr().type_length())?,
        _ => 8,
    };
    let stored =
        chunk.uncompressed_size().max(chunk.unencoded_byte_array_data_bytes().unwrap_or(0));
    Ok(u64::try_from(chunk.num_values())?.saturating_mul(value_bytes).max(stored.try_into()?))
}

/// The length of the longest string in the dictionary of a column chunk, if it has one.
fn longest_entry(
    chunk: &ColumnChunkMetaData,
    rows: usize,
    pages: &ColumnPages,
) -> Result<u64, Fault> {
    let mut reader = SerializedPageReader::new(Arc::new(pages.clone()), chunk, rows, None)?;
    let first = reader.peek_next_page().map_err(|error| pages.explain(error))?;
    if !first.is_some_and(|page| page.is_dict) {
        return Ok(0);
    }
    let page = reader.get_next_page().map_err(|error| pages.explain(error))?;
    let Some(Page::DictionaryPage { buf, .. }) = page else { return Ok(0) };
    let (mut entries, mut longest) = (&buf[..], 0);
    while let Some((length, rest)) = entries.split_first_chunk() {
        let length = (u32::from_le_bytes(*length) as usize).min(rest.len());
        longest = longest.max(length);
        entries = &rest[length..];
    }
    Ok(longest as u64)
}

impl ColumnCursor {
    /// This column of the batch with this `number`. Each batch is asked for once, in any order.
    fn decode(&mut self, number: usize) -> Result<ArrayRef, Fault> {
        while self.batches_decoded <= number && self.fault.is_none() {
            match guarded(|| self.decode_next()) {
                Ok(array) => drop(self.waiting.insert(self.batches_decoded, array)),
                Err(fault) => self.fault = Some(fault),
            }
            self.batches_decoded += 1;
        }
        self.waiting.remove(&number).ok_or_else(|| self.fault.clone().expect("a fault stopped it"))
    }

    fn decode_next(&mut self) -> Result<ArrayRef, Fault> {
        let array = next_array(&mut self.reader, &self.pages)?;
        if let Some(months) = &mut self.months {
            check_intervals(&next_array(months, &self.pages)?)?;
            check_intervals(&array)?;
        }
        Ok(array)
    }
}

fn next_array(
    reader: &mut ParquetRecordBatchReader,
    pages: &ColumnPages,
) -> Result<ArrayRef, Fault> {
    let batch = reader.next().ok_or_else(|| Fault::damaged("the column ends early"))?;
    Ok(batch.map_err(|error| pages.explain(error))?.column(0).clone())
}
