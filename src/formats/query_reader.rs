//! Reads the queries of an input, whatever its formats and however many parts it has.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::format::Format;
use super::open_file::OpenFile;
use super::parts::{LaterSchemas, Part, PartOpener};
use super::reader::{ChunkSize, Next, RawChunk};
use super::sniff;
use crate::error::Result;
use crate::io::{Endpoint, Input, InputHandle, Parts};
use crate::rows::{InputPart, MAX_ROW_BYTES, ReadOptions, Schema};
use crate::tuning::MAX_CHUNK_ROWS;

/// The least text in a chunk for each column, if a whole table goes to typed columns.
const TEXT_BYTES_PER_COLUMN: usize = 128;

/// An open input of queries: one file, or several parts that are read as one.
pub struct QueryReader {
    file: OpenFile,
    /// The part before, whose last chunks may still be in use.
    previous: Option<OpenFile>,
    opener: PartOpener,
    /// Which part `file` is.
    part: InputPart,
    file_size: Option<u64>,
    has_several_parts: bool,
    /// Whether some part is in a partition folder, which may hold N or K.
    has_folder_columns: bool,
    handle: Arc<InputHandle>,
    later_schemas: LaterSchemas,
    max_chunk_rows: usize,
    /// What is known of the first part before its first row.
    pub schema: Schema,
}

impl QueryReader {
    /// Opens the first of `parts`, in the format `chosen` or else detected, and reads as far as its
    /// first data row. Each of the others is opened when it is reached. A position outside `board`
    /// makes a bad row.
    pub fn open(
        parts: &Parts,
        chosen: Option<Format>,
        options: &ReadOptions,
        board: RangeInclusive<u64>,
    ) -> Result<Self> {
        let part =
            |file| Part { file: Endpoint::clone(file), folders: parts.folder_columns(file).into() };
        let unopened = parts.files.iter().map(part).collect();
        let mut opener = PartOpener { unopened, chosen, options: options.clone(), board };
        let total_size = if parts.are_several { Some(parts.total_size()?) } else { None };
        let first = opener.open_next(None)?.expect("an input has at least one part");
        let mut reader = Self::new(first, opener);
        reader.has_folder_columns =
            parts.files.iter().any(|file| !parts.folder_columns(file).is_empty());
        if let Some(size) = total_size {
            (reader.file_size, reader.has_several_parts) = (size, true);
        }
        reader.schema.locate_warnings(parts.are_several);
        Ok(reader)
    }

    /// As [`Self::open`], for an input that is open already and has no file name.
    pub fn from_input(
        input: Input,
        chosen: Option<Format>,
        options: &ReadOptions,
        board: RangeInclusive<u64>,
    ) -> Result<Self> {
        let (input, format) = sniff::identify(input, chosen, None, options)?;
        let opener =
            PartOpener { unopened: VecDeque::new(), chosen, options: options.clone(), board };
        Ok(Self::new(opener.open(input, format, options, &[], None)?, opener))
    }

    fn new(file: OpenFile, opener: PartOpener) -> Self {
        let (schema, handle) = (file.schema.clone(), Arc::<InputHandle>::default());
        handle.follow(file.input.handle());
        Self {
            file_size: file.input.file_size(),
            has_several_parts: false,
            has_folder_columns: false,
            file,
            previous: None,
            opener,
            part: InputPart { index: 0, file: schema.name.clone() },
            handle,
            later_schemas: LaterSchemas::default(),
            max_chunk_rows: usize::MAX,
            schema,
        }
    }

    /// The size of all its files, if they are regular ones.
    pub fn file_size(&self) -> Option<u64> {
        self.file_size
    }

    /// Whether messages must say which file they are about.
    pub fn has_several_parts(&self) -> bool {
        self.has_several_parts
    }

    /// Where the schema of each further part is put when it is opened.
    pub fn later_schemas(&self) -> LaterSchemas {
        self.later_schemas.clone()
    }

    /// Roughly the memory that it holds besides the chunks.
    pub fn memory_used(&self) -> u64 {
        self.file.reader.memory_used()
    }

    /// What other threads use to follow or cancel the reading.
    pub fn handle(&self) -> Arc<InputHandle> {
        self.handle.clone()
    }

    /// Keeps every chunk to at most `rows` rows, for a run in which each may take much memory.
    pub fn limit_chunks(&mut self, rows: usize) {
        self.max_chunk_rows = rows.div_ceil(2);
    }

    /// Takes about `rows` rows, or fewer rather than wait. Text gives at most twice as many, however
    /// short its lines are.
    pub fn read(&mut self, rows: usize, raw: &mut RawChunk) -> Result<Next> {
        let mut rows = rows.min(self.max_chunk_rows);
        if self.opener.options.skips_bad_rows {
            // A rejected row takes far more memory than a query, and a chunk may hold nothing else.
            rows = rows.min(MAX_CHUNK_ROWS / 8);
        }
        let mut bytes = 2 * rows * self.shortest_text_row();
        let options = &self.opener.options;
        if rows == MAX_CHUNK_ROWS && options.appends() && options.keeps_types {
            // Each column becomes an array, which costs as much as a hundred cells do.
            bytes = bytes
                .max((self.schema.kept_names.len() * TEXT_BYTES_PER_COLUMN).min(MAX_ROW_BYTES));
        }
        self.read_sized(ChunkSize { rows, bytes }, raw)
    }

    /// The fewest bytes that a row of text can have.
    fn shortest_text_row(&self) -> usize {
        let options = &self.opener.options;
        let reads_one_column = self.has_folder_columns
            || options.fixed.is_some()
            || options.text.columns.as_ref().is_some_and(|[n, k]| n == k);
        let cells = if reads_one_column { 1 } else { 2 };
        // Each cell has a delimiter or a line end, and a digit unless it may be null.
        cells * if options.appends() { 1 } else { 2 }
    }

    /// As [`Self::read`], with the size for text given in bytes.
    pub fn read_sized(&mut self, size: ChunkSize, raw: &mut RawChunk) -> Result<Next> {
        loop {
            let next = self.file.read(size, raw)?;
            if next != Next::End {
                raw.part.clone_from(&self.part);
                // A small chunk does not mean a small input while there are parts to come.
                return Ok(if self.opener.unopened.is_empty() { next } else { Next::Full(()) });
            }
            if !self.start_next_part()? {
                return Ok(Next::End);
            }
        }
    }

    /// Returns false if there is no further part.
    fn start_next_part(&mut self) -> Result<bool> {
        let Some(next) = self.opener.open_next(Some(&self.schema))? else { return Ok(false) };
        self.check_unchanged()?;
        let mut schema = next.schema.clone();
        schema.locate_warnings(true);
        self.part = InputPart { index: self.part.index + 1, file: schema.name.clone() };
        self.later_schemas.push(schema);
        self.handle.follow(next.input.handle());
        self.previous = Some(std::mem::replace(&mut self.file, next));
        Ok(true)
    }

    /// Fails if a file that is still open has changed since it was opened.
    pub fn check_unchanged(&self) -> Result<()> {
        let mut open = self.previous.iter().chain([&self.file]);
        open.try_for_each(|file| file.input.check_unchanged())
    }
}
