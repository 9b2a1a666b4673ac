//! Opens a query file of any format, cuts it into pieces, and decodes those.

use std::sync::Arc;

use super::binary::{self, QueryDecoder};
use super::records::{RecordChunk, RecordReader};
use super::text::{self, Dialect, Ledger, RowParser, TextOptions};
use super::{Batch, Format, Keep, Notes, sniff};
use crate::error::{Error, Result};
use crate::game::{Rule, Word};
use crate::io::{Chunk, Place, Source, Watch};
use crate::simd::Simd;

/// A piece of text has this many bytes for each row asked for.
const TEXT_BYTES_PER_ROW: usize = 8;

/// How to read a query file. The default detects everything and stops at the first bad row.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The format, if it is not to be detected.
    pub format: Option<Format>,
    /// Overrides for text.
    pub text: TextOptions,
    /// Other columns to carry along.
    pub keep: Option<Keep>,
    /// Whether to go on past bad rows.
    pub go_on: bool,
    /// Whether to read a file that could be mapped.
    pub no_mmap: bool,
}

/// Whole rows of the input, not yet decoded. Reuse it to keep its buffers.
#[derive(Default)]
pub struct Piece {
    pub(super) bytes: Chunk,
    records: RecordChunk,
    /// Whether it is so short that the input is probably tiny or slow.
    pub is_small: bool,
    parser: Option<RowParser>,
}

/// The serial half of reading.
pub struct QueryReader {
    source: Source,
    cutter: Cutter,
    /// The parallel half.
    pub decoder: Decoder,
}

enum Cutter {
    Text(text::Chunker),
    Binary(RecordReader),
}

impl QueryReader {
    /// Opens `place` and reads as far as its first data row.
    pub fn open(place: &Place, options: &ReadOptions, rule: &Rule) -> Result<Self> {
        let (source, format) = sniff::open(place, options.format, !options.no_mmap)?;
        Self::new(source, format, options, rule)
    }

    /// As [`Self::open`], for a source that has no name to go by.
    pub fn from_source(source: Source, options: &ReadOptions, rule: &Rule) -> Result<Self> {
        let (source, format) = sniff::unwrap(source, options.format, None)?;
        Self::new(source, format, options, rule)
    }

    fn new(mut source: Source, format: Format, options: &ReadOptions, rule: &Rule) -> Result<Self> {
        let columns = options.text.columns.clone().filter(|_| format == Format::Npy);
        let allowed = TextOptions { columns, ..TextOptions::default() };
        let binary = match format {
            Format::Csv | Format::Tsv | Format::Judge => None,
            _ if options.keep.is_some() || options.text != allowed => {
                return Err(Error::Usage(format!(
                    "--delimiter, --decimal, --header and --keep are for text, --columns is for text and npy, and {} is {format}",
                    source.name()
                )));
            }
            Format::Bin32 => Some(binary::open_raw(&mut source, 4, options.format.is_some())?),
            Format::Bin64 => Some(binary::open_raw(&mut source, 8, true)?),
            Format::Npy => Some(binary::open_npy(&mut source, allowed.columns)?),
        };
        let (syntax, cutter) = match binary {
            Some(reader) => {
                (Syntax::Binary(QueryDecoder::new(&reader, rule.max())), Cutter::Binary(reader))
            }
            None => {
                let dialect = text::detect(&mut source, &options.text, options.keep.as_ref())?;
                let cutter = Cutter::Text(text::Chunker::new(&dialect));
                (Syntax::Text(Arc::new(dialect)), cutter)
            }
        };
        let decoder = Decoder {
            name: source.name().into(),
            syntax,
            max: rule.max(),
            go_on: options.go_on,
            // Fast paths do not note each query's line, which an answer that fails must name.
            fast: (!rule.costs_may_overflow()).then(Simd::detect),
            needs_lines: rule.costs_may_overflow(),
        };
        Ok(Self { source, cutter, decoder })
    }

    /// The size of the file, if it is a regular one.
    pub fn file_size(&self) -> Option<u64> {
        self.source.file_size()
    }

    /// The handle for other threads.
    pub fn watch(&self) -> Arc<Watch> {
        self.source.watch()
    }

    /// Takes about `rows` rows, or fewer rather than wait. Returns false at the end.
    pub fn next_piece(&mut self, rows: usize, piece: &mut Piece) -> Result<bool> {
        // A rejected row takes far more memory than a query, and a piece may hold nothing else.
        let rows = if self.decoder.go_on { rows.div_ceil(4) } else { rows };
        self.next_piece_of(rows * TEXT_BYTES_PER_ROW, rows, piece)
    }

    /// As [`Self::next_piece`], with the size for text given in bytes.
    pub fn next_piece_of(&mut self, bytes: usize, rows: usize, piece: &mut Piece) -> Result<bool> {
        let (taken, asked) = match &mut self.cutter {
            Cutter::Text(chunker) => {
                (chunker.next_chunk(&mut self.source, bytes, &mut piece.bytes)?, bytes)
            }
            Cutter::Binary(reader) => {
                (reader.read(&mut self.source, rows, &mut piece.records)?, rows)
            }
        };
        piece.is_small = taken < asked / 16;
        Ok(taken > 0)
    }

    /// Fails if the file has changed since it was opened.
    pub fn check_unchanged(&self) -> Result<()> {
        self.source.check_unchanged()
    }

    /// Fails if a count line promised other than the `rows` data rows that came.
    pub fn check_count(&self, rows: u64) -> Result<()> {
        match self.decoder.dialect().and_then(|dialect| dialect.promised_rows) {
            Some(promised) if promised != rows => Err(Error::data(
                self.source.name(),
                format!(
                    "the first line gives the number of queries as {promised}, but it is {rows}; correct or remove that line"
                ),
            )),
            _ => Ok(()),
        }
    }
}

#[derive(Clone)]
enum Syntax {
    Text(Arc<Dialect>),
    Binary(QueryDecoder),
}

/// Decodes pieces, on any thread.
#[derive(Clone)]
pub struct Decoder {
    name: String,
    syntax: Syntax,
    max: u64,
    go_on: bool,
    needs_lines: bool,
    /// The instruction set of the fast paths, or `None` to use only their plain twins.
    pub fast: Option<Simd>,
}

impl Decoder {
    /// Replaces the content of `batch` by that of `piece`.
    pub fn decode<W: Word>(&self, piece: &mut Piece, batch: &mut Batch<W>) {
        batch.clear();
        match &self.syntax {
            Syntax::Text(dialect) => {
                let new = || RowParser::new(dialect.clone(), self.max, self.go_on, self.fast);
                piece.parser.get_or_insert_with(new).parse(&piece.bytes, batch);
            }
            Syntax::Binary(decoder) => {
                let is_clean = |simd| decoder.decode_clean(simd, &piece.records, batch);
                if !self.fast.is_some_and(is_clean) {
                    decoder.decode_each(&piece.records, self.go_on, batch);
                }
            }
        }
        if !self.needs_lines {
            batch.notes.query_lines = vec![];
        }
    }

    /// What was detected, if the input is text.
    pub fn dialect(&self) -> Option<&Dialect> {
        match &self.syntax {
            Syntax::Text(dialect) => Some(dialect),
            Syntax::Binary(_) => None,
        }
    }

    /// The number of the line, or record, at which the first piece starts.
    pub fn first_line(&self) -> u64 {
        self.dialect().map_or(1, |dialect| dialect.first_line)
    }

    /// The account of the lines before the first piece.
    pub fn ledger(&self) -> Ledger {
        self.dialect().map(Ledger::new).unwrap_or_default()
    }

    /// Adds a piece that starts at `line` to `ledger`, or fails with the first fault in it.
    pub fn account_for(&self, notes: &Notes, line: u64, ledger: &mut Ledger) -> Result<()> {
        let conflict = ledger.find_conflict(&notes.text, line);
        let conflict = conflict.iter().map(|conflict| (conflict.line, &conflict.reason));
        let fault = notes.fault.iter().map(|fault| (fault.line, &fault.reason));
        if let Some((offset, reason)) = fault.chain(conflict).min_by_key(|(line, _)| *line) {
            return Err(self.bad_row(line + offset, reason));
        }
        ledger.add(&notes.text, line);
        Ok(())
    }

    /// The error for a bad row that starts at `line`.
    pub fn bad_row(&self, line: u64, reason: &str) -> Error {
        let unit = if self.dialect().is_some() { "line" } else { "record" };
        Error::data(&self.name, format!("{unit} {line}: {reason}"))
    }
}
