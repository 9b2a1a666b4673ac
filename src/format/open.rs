//! Opens a file of queries or answers in any format.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::claims::{AnswerOptions, AnswerReader};
use super::field::Field;
use super::options::{ReadOptions, TextOptions};
use super::reader::{Chunk, ChunkSize, Next, Reader, Schema};
use super::sniff;
use super::spec::QueryOptions;
use super::table::Format;
use crate::error::{Error, Remedy, Result, Setting};
use crate::io::{Endpoint, Input, InputHandle};

/// A chunk of text has this many bytes for each row asked for.
const TEXT_BYTES_PER_ROW: usize = 8;

/// An open query file.
pub struct QueryReader {
    reader: Box<dyn Reader>,
    skips_bad_rows: bool,
    /// What is known of it before its first row.
    pub schema: Schema,
}

impl QueryReader {
    /// Opens `endpoint`, in the format `chosen` or else detected, and reads as far as its first
    /// data row. A position outside `board` makes a bad row.
    pub fn open(
        endpoint: &Endpoint,
        chosen: Option<Format>,
        options: &ReadOptions,
        board: RangeInclusive<u64>,
    ) -> Result<Self> {
        let (input, format) = sniff::open(endpoint, chosen, !options.no_mmap)?;
        Self::new(
            input,
            format,
            &QueryOptions { read: options, board, is_chosen: chosen.is_some() },
        )
    }

    /// As [`Self::open`], for an input that has no name to go by.
    pub fn from_input(
        input: Input,
        chosen: Option<Format>,
        options: &ReadOptions,
        board: RangeInclusive<u64>,
    ) -> Result<Self> {
        let (input, format) = sniff::unwrap(input, chosen, None)?;
        Self::new(
            input,
            format,
            &QueryOptions { read: options, board, is_chosen: chosen.is_some() },
        )
    }

    fn new(input: Input, format: Format, options: &QueryOptions<'_>) -> Result<Self> {
        let reader = (format.spec().open_queries)(input, options)?;
        Ok(Self { schema: reader.schema(), reader, skips_bad_rows: options.read.skips_bad_rows })
    }

    /// The size of the file, if it is a regular one.
    pub fn file_size(&self) -> Option<u64> {
        self.reader.input().file_size()
    }

    /// The handle for other threads.
    pub fn handle(&self) -> Arc<InputHandle> {
        self.reader.input().handle()
    }

    /// Takes about `rows` rows, or fewer rather than wait. Text may give twice as many.
    pub fn read(&mut self, rows: usize, chunk: &mut Chunk) -> Result<Next> {
        // A rejected row takes far more memory than a query, and a chunk may hold nothing else.
        let rows = if self.skips_bad_rows { rows.div_ceil(8) } else { rows };
        self.read_sized(ChunkSize { rows, bytes: rows * TEXT_BYTES_PER_ROW }, chunk)
    }

    /// As [`Self::read`], with the size for text given in bytes.
    pub fn read_sized(&mut self, size: ChunkSize, chunk: &mut Chunk) -> Result<Next> {
        self.reader.read(size, chunk)
    }

    /// Fails if the file has changed since it was opened.
    pub fn check_unchanged(&self) -> Result<()> {
        self.reader.input().check_unchanged()
    }
}

/// Opens `endpoint`, which answers `queries`. Unless given, the `fields` are what its header or
/// shape shows. Of the `text` options, the decimal mark and the separator apply.
pub fn open_answers(
    endpoint: &Endpoint,
    chosen: Option<Format>,
    fields: Option<&[Field]>,
    text: &TextOptions,
    queries: &Schema,
) -> Result<Box<dyn AnswerReader>> {
    let (input, format) = sniff::open(endpoint, chosen, false)?;
    let options = AnswerOptions { fields, text, shadowed_fields: &queries.shadowed_fields };
    let reader = (format.spec().open_answers)(input, &options)?;
    if !reader.fields().iter().any(|field| Field::ANSWER.contains(field)) {
        let problem = format!(
            "there is nothing to check unless {} has steps or ways",
            Setting::Fields.noun()
        );
        return Err(Error::setting(problem, Remedy::Correct(Setting::Fields)));
    }
    Ok(reader)
}
