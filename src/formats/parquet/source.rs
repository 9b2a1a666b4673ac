//! Cuts the row groups of a Parquet file into slabs.

use std::collections::HashMap;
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

use super::pages::{PageBudget, Pages};
use super::types::{check_intervals, choose_for_reading, months_of};
use crate::error::Result;
use crate::formats::columnar::{ColumnDecoder, Slab, Source};
use crate::formats::guard::{Fault, guarded};
use crate::io::{Input, RandomAccess};
use crate::sync::lock;
use crate::tuning::MAX_CHUNK_ROWS;

/// Wide rows make shorter slabs, of about this size.
const MAX_SLAB_BYTES: u64 = 1 << 20;

/// The footer takes about this many times its size once it is parsed.
const FOOTER_EXPANSION: u64 = 4;

pub struct ParquetSource {
    file: RandomAccess,
    metadata: ArrowReaderMetadata,
    footer_bytes: u64,
    budget: Arc<PageBudget>,
    /// For each column that is read.
    pages: Vec<Pages>,
    next_group: usize,
    group: OpenGroup,
}

/// The row group being cut.
#[derive(Default)]
struct OpenGroup {
    cursors: Vec<Arc<Mutex<Cursor>>>,
    rows_left: usize,
    row_bytes: u64,
    slab_rows: usize,
    next_slab: usize,
}

/// One column of a row group, which can only be decoded from start to end.
struct Cursor {
    reader: ParquetRecordBatchReader,
    /// If it has intervals, their months, which `reader` leaves out.
    months: Option<ParquetRecordBatchReader>,
    pages: Pages,
    slabs_decoded: usize,
    /// Slabs that were decoded on the way to a later one, until their own worker comes.
    waiting: HashMap<usize, ArrayRef>,
    fault: Option<Fault>,
}

impl Source for ParquetSource {
    const NAME: &str = "Parquet";

    fn open(input: &mut Input, memory: u64) -> Result<Self> {
        let file = RandomAccess::new(input)?;
        guarded(|| Self::read_footer(file, memory))
            .map_err(|fault| fault.in_file(input.name(), Self::NAME))
    }

    fn schema(&self) -> SchemaRef {
        self.metadata.schema().clone()
    }

    fn next_slab(&mut self, input: &mut Input, columns: &[usize]) -> Result<Option<Slab>, Fault> {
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
        let (rows, slab) = (group.slab_rows.min(group.rows_left), group.next_slab);
        group.rows_left -= rows;
        group.next_slab += 1;
        let mut decoders: Vec<ColumnDecoder> = vec![];
        for cursor in &group.cursors {
            let cursor = Arc::clone(cursor);
            decoders.push(Box::new(move || lock(&cursor).decode(slab)));
        }
        let mut new = Slab::new(rows, rows as u64 * group.row_bytes, decoders);
        // Workers on neighbouring slabs would otherwise wait for the same page of each column in turn.
        new.first_column = slab % columns.len();
        Ok(Some(new))
    }

    fn memory_used(&self) -> u64 {
        // A column holds a page as it was read, the same page decompressed, and its dictionary.
        FOOTER_EXPANSION * self.footer_bytes + 3 * self.budget.used()
    }
}

impl ParquetSource {
    fn read_footer(file: RandomAccess, memory: u64) -> Result<Self, Fault> {
        let tail_start = file.size().saturating_sub(8);
        let &[a, b, c, d, b'P', b'A', b'R', b'1'] = &file.read_range(tail_start, 8)?[..] else {
            return Err(Fault::damaged("it does not end in a footer, or that is encrypted"));
        };
        let footer_bytes = u64::from(u32::from_le_bytes([a, b, c, d]));
        let start = tail_start.checked_sub(footer_bytes);
        let start = start.ok_or_else(|| Fault::damaged("the footer is longer than the file"))?;
        Fault::check_size("the footer", FOOTER_EXPANSION * footer_bytes, memory / 4)?;
        let footer =
            ParquetMetaDataReader::decode_metadata(&file.read_range(start, footer_bytes)?)?;
        let rows: i128 = footer.row_groups().iter().map(|group| i128::from(group.num_rows())).sum();
        if rows != footer.file_metadata().num_rows().into() {
            return Err(Fault::damaged("the row groups do not add up to its number of rows"));
        }
        Ok(Self {
            file,
            metadata: choose_for_reading(footer).map_err(Fault::unknown_type)?,
            footer_bytes,
            budget: Arc::new(PageBudget::new(memory / 4)),
            pages: vec![],
            next_group: 0,
            group: OpenGroup::default(),
        })
    }

    fn open_group(&mut self, columns: &[usize]) -> Result<OpenGroup, Fault> {
        self.pages
            .resize_with(columns.len(), || Pages::new(self.file.clone(), self.budget.clone()));
        let group = self.metadata.metadata().row_group(self.next_group);
        let (schema, rows) = (self.metadata.parquet_schema(), usize::try_from(group.num_rows())?);
        if rows == 0 {
            return Ok(OpenGroup::default());
        }
        let mut row_bytes: u64 = 1;
        for (leaf, chunk) in group.columns().iter().enumerate() {
            let root = schema.get_column_root_idx(leaf);
            if let Some(index) = columns.iter().position(|&column| column == root) {
                check_compression(chunk)?;
                let bytes = decoded_size(chunk, rows, &self.pages[index])?;
                row_bytes = row_bytes.saturating_add(bytes / rows as u64);
            }
        }
        Fault::check_size("a row", row_bytes, self.budget.limit())?;
        let slab_rows = ((MAX_SLAB_BYTES / row_bytes) as usize).clamp(1, MAX_CHUNK_ROWS);

        let mut cursors = vec![];
        for (&column, pages) in columns.iter().zip(&self.pages) {
            let open = |metadata| {
                ParquetRecordBatchReaderBuilder::new_with_metadata(pages.clone(), metadata)
                    .with_row_groups(vec![self.next_group])
                    .with_projection(ProjectionMask::roots(schema, [column]))
                    .with_batch_size(slab_rows)
                    .build()
            };
            let reader = open(self.metadata.clone())?;
            let months = months_of(&self.metadata, column)?.map(open).transpose()?;
            let (pages, waiting) = (pages.clone(), HashMap::new());
            let cursor = Cursor { reader, months, pages, slabs_decoded: 0, waiting, fault: None };
            cursors.push(Arc::new(Mutex::new(cursor)));
        }
        Ok(OpenGroup { cursors, rows_left: rows, row_bytes, slab_rows, next_slab: 0 })
    }
}

fn check_compression(chunk: &ColumnChunkMetaData) -> Result<(), Fault> {
    let name = match chunk.compression() {
        Compression::BROTLI(_) => "Brotli",
        Compression::LZO => "LZO",
        _ => return Ok(()),
    };
    Err(Fault::Unsupported(format!(
        "{name} compression is not supported; save the file with Snappy, zstd, LZ4 or gzip"
    )))
}

/// Roughly the bytes that the `rows` of a column chunk decode to.
fn decoded_size(chunk: &ColumnChunkMetaData, rows: usize, pages: &Pages) -> Result<u64, Fault> {
    let value_bytes = match chunk.column_type() {
        // Each short key may stand for the longest string of the dictionary.
        Type::BYTE_ARRAY => 8 + longest_entry(chunk, rows, pages)?,
        Type::FIXED_LEN_BYTE_ARRAY => u64::try_from(chunk.column_descr().type_length())?,
        _ => 8,
    };
    let stored =
        chunk.uncompressed_size().max(chunk.unencoded_byte_array_data_bytes().unwrap_or(0));
    Ok(u64::try_from(chunk.num_values())?.saturating_mul(value_bytes).max(stored.try_into()?))
}

/// The length of the longest string in the dictionary of a column chunk, if it has one.
fn longest_entry(chunk: &ColumnChunkMetaData, rows: usize, pages: &Pages) -> Result<u64, Fault> {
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

impl Cursor {
    /// The slab of this number, which is asked for once.
    fn decode(&mut self, slab: usize) -> Result<ArrayRef, Fault> {
        while self.slabs_decoded <= slab && self.fault.is_none() {
            match guarded(|| self.decode_next()) {
                Ok(array) => drop(self.waiting.insert(self.slabs_decoded, array)),
                Err(fault) => self.fault = Some(fault),
            }
            self.slabs_decoded += 1;
        }
        self.waiting.remove(&slab).ok_or_else(|| self.fault.clone().expect("a fault stopped it"))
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

fn next_array(reader: &mut ParquetRecordBatchReader, pages: &Pages) -> Result<ArrayRef, Fault> {
    let batch = reader.next().ok_or_else(|| Fault::damaged("the column ends early"))?;
    Ok(batch.map_err(|error| pages.explain(error))?.column(0).clone())
}
