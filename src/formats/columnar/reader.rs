//! Reads queries, or answers to grade, from typed columns.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::ArrayRef;

use super::batch::{BatchReader, LazyBatch};
use super::kept_input::KeptColumns;
use super::pandas;
use super::projection::Projection;
use super::value_decoder::ValueDecoder;
use super::values::{NotWhole, copy_clean, holds_numbers, show, values};
use crate::error::{Diagnostic, Error, Location, Remedy, Result};
use crate::formats::guard::{Fault, guarded};
use crate::formats::reader::{ChunkSize, Decoder, Next, RawChunk, ReadRequest, Reader};
use crate::game::{Chunk, Pair, Word, with_pairs};
use crate::io::{Block, Input};
use crate::rows::{
    ChunkBuilder, Field, KeptTypes, Marks, Notes, Roles, Schema, TextOptions, excerpt,
};

/// Wide rows make shorter chunks, of about this size.
const MAX_CHUNK_BYTES: u64 = 1 << 20;

struct ColumnarReader<R> {
    input: Input,
    file: R,
    decoder: Arc<BatchDecoder>,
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
    decoder: Arc<BatchDecoder>,
}

/// What the chunks of one reader are turned into.
enum BatchDecoder {
    Queries(QueryDecoder),
    Values(ValueDecoder),
}

/// Turns the chunks of one reader into queries.
struct QueryDecoder {
    projection: Projection,
    /// The indices of the columns of N and K in a batch.
    ends: [usize; 2],
    kept: Option<KeptColumns>,
    appends: bool,
    marks: Marks,
    min: u64,
    max: u64,
    skips_bad_rows: bool,
    has_fast_path: bool,
}

/// N and K are in the columns that the caller chose, or else are found by the same names as in text.
pub fn open<R: BatchReader>(
    mut input: Input,
    options: &ReadRequest<'_>,
) -> Result<Box<dyn Reader>> {
    let TextOptions { delimiter, header, decimal, .. } = options.read.text;
    // When answers are graded, these may be meant for the queries.
    if (delimiter.is_some() || header.is_some()) && options.answers.is_none() {
        let problem = format!("{} is {}", input.name(), R::FORMAT);
        return Err(Error::setting(problem, Remedy::DropTextSettings));
    }
    let file = R::open(&mut input, options.read.memory)?;
    let projection = Projection::new(&file);
    let decoder = match options.answers {
        Some(answers) => ValueDecoder::new(projection, answers, decimal).map(BatchDecoder::Values),
        None => QueryDecoder::new(projection, options).map(BatchDecoder::Queries),
    };
    let decoder = Arc::new(decoder.map_err(|reason| Error::in_file(input.name(), None, reason))?);
    let mut reader = ColumnarReader { input, file, decoder, unread: None, rows_read: 0 };
    reader.unread = reader.take_unread()?;
    if let Some(first) = &reader.unread {
        // Decoding measures the pages, for `memory_used`. A fault is reported by the first chunk.
        first.batch.decode().ok();
    }
    Ok(Box::new(reader))
}

impl<R: BatchReader> ColumnarReader<R> {
    /// The rest of the current batch, or else the next one that has rows.
    fn take_unread(&mut self) -> Result<Option<BatchRows>> {
        while self.unread.is_none() {
            let columns = &self.decoder.projection().columns;
            let next = guarded(|| self.file.read(&mut self.input, columns));
            let next = next.map_err(|fault| self.at_next_row(fault.diagnostic(R::FORMAT)))?;
            let Some(batch) = next else { break };
            if batch.rows == 0 {
                // Damage can zero the row count. Only decoding shows that the columns are empty too.
                let projection = self.decoder.projection();
                batch.decode().map_err(|fault| self.at_next_row(projection.explain(fault)))?;
            } else {
                self.unread = Some(BatchRows { range: 0..batch.rows, batch: Arc::new(batch) });
            }
        }
        Ok(self.unread.take())
    }

    fn at_next_row(&self, diagnostic: Diagnostic) -> Error {
        Error::in_file(self.input.name(), Some(Location::Record(self.rows_read + 1)), diagnostic)
    }
}

impl<R: BatchReader> Reader for ColumnarReader<R> {
    fn input(&self) -> &Input {
        &self.input
    }

    fn schema(&self) -> Schema {
        let mut schema = Schema::of_records(self.input.name());
        let QueryDecoder { projection, ends, kept, .. } = match &*self.decoder {
            BatchDecoder::Queries(decoder) => decoder,
            BatchDecoder::Values(decoder) => {
                return Schema { answer_columns: Some(decoder.columns.clone()), ..schema };
            }
        };
        let name = |end: usize| projection.schema.field(projection.columns[end]).name();
        schema.end_names = Some(ends.map(|end| name(end).as_bytes().to_vec()));
        for (column, field) in projection.schema.fields().iter().enumerate() {
            if ends.iter().all(|&end| projection.columns[end] != column) {
                schema.shadowed_fields.extend(field.name().parse::<Field>());
            }
        }
        if let Some(kept) = kept {
            let fields = kept.schema.fields().iter();
            schema.kept_names = fields.map(|field| field.name().as_bytes().to_vec()).collect();
            schema.kept_types =
                KeptTypes { schema: Some(kept.schema.clone()), ..KeptTypes::default() };
        }
        schema
    }

    fn read(&mut self, size: ChunkSize, raw: &mut RawChunk) -> Result<Next> {
        let Some(BatchRows { batch, range }) = self.take_unread()? else { return Ok(Next::End) };
        let row_bytes = (batch.bytes / batch.rows as u64).max(1);
        let count = size.rows.min((MAX_CHUNK_BYTES / row_bytes) as usize).clamp(1, range.len());
        let end = range.start + count;
        if end < range.end {
            self.unread = Some(BatchRows { batch: batch.clone(), range: end..range.end });
        }
        let rows = BatchRows { batch, range: range.start..end };
        raw.decoder = Some(Box::new(ColumnarChunk { rows, decoder: self.decoder.clone() }));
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
        let arrays: Vec<_> = match batch.decode() {
            Ok(arrays) => arrays.iter().map(|all| all.slice(range.start, range.len())).collect(),
            Err(fault) => return notes.fail(self.decoder.projection().explain(fault)),
        };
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

impl QueryDecoder {
    fn new(mut projection: Projection, options: &ReadRequest<'_>) -> Result<Self, Diagnostic> {
        let mut names = projection.names();
        // A pandas index holds N or K only if it is named so, or the caller chose the columns.
        let index_start = names.len() - pandas::index_columns(&projection.schema);
        let named = Roles::default().candidates(&names[index_start..].to_vec());
        if options.read.text.columns.is_none() && named.iter().all(Vec::is_empty) {
            names.truncate(index_start);
        }
        if names.len() < 2 && options.read.fixed.is_none() {
            return Err(Diagnostic::new(
                "the table has no two columns for N and K; save both in it",
            ));
        }
        let columns = options.read.find_columns(Some(&names), names.len())?;
        let ends = columns.map(|column| projection.add(column));
        for (end, column) in ends.into_iter().zip(columns) {
            let data_type = projection.schema.field(column).data_type();
            if !holds_numbers(data_type) {
                let data_type = excerpt(data_type.to_string().as_bytes());
                let problem = format!("its type is {data_type}, which holds no positions");
                let diagnostic = Diagnostic::new(problem).with_remedy(Remedy::ChooseColumns);
                return Err(projection.in_column(end, diagnostic));
            }
        }
        Ok(Self {
            kept: KeptColumns::new(&mut projection, columns, options)?,
            appends: options.read.appends(),
            projection,
            ends,
            marks: Marks { decimal: options.read.text.decimal, comma_file: false },
            min: *options.board.start(),
            max: *options.board.end(),
            skips_bad_rows: options.read.skips_bad_rows,
            has_fast_path: options.read.fast.is_some(),
        })
    }

    /// Adds the rows of `columns`, which are those of the projection.
    fn decode<Q: Word>(&self, columns: &[ArrayRef], chunk: &mut ChunkBuilder<'_, Q>) {
        let ends = self.ends.map(|end| columns[end].clone());
        if !(self.has_fast_path && self.decode_clean(&ends, chunk)) {
            self.decode_each(&ends, chunk);
        }
        let Some(kept) = &self.kept else { return };
        let good_rows = (0..chunk.queries.len()).map(|index| chunk.notes.line_of(index) as usize);
        let good_rows: Vec<_> = good_rows.collect();
        if let Err(fault) = guarded(|| kept.copy(columns, &good_rows, &mut chunk.notes.kept)) {
            let reason = match fault {
                Fault::Damaged(reason) => {
                    Diagnostic::new(format_args!("a column cannot be copied ({reason})"))
                }
                other => other.diagnostic(self.projection.format),
            };
            chunk.clear();
            chunk.refuse(reason, b"", false);
        }
    }

    /// The fast path. Unless it accepts every row, it leaves `chunk` empty and returns false.
    fn decode_clean<Q: Word>(
        &self,
        [n, k]: &[ArrayRef; 2],
        chunk: &mut ChunkBuilder<'_, Q>,
    ) -> bool {
        let (queries, board) = (&mut *chunk.queries, [self.min, self.max]);
        queries.resize(n.len(), Pair::default());
        let is_clean = copy_clean(n, queries, 0, board) && copy_clean(k, queries, 1, board);
        if !is_clean {
            queries.clear();
        }
        chunk.notes.lines = queries.len() as u64;
        is_clean
    }

    /// Decodes any columns, one row at a time.
    fn decode_each<Q: Word>(&self, ends: &[ArrayRef; 2], chunk: &mut ChunkBuilder<'_, Q>) {
        let readers = ends.each_ref().map(|array| values(array, self.marks));
        let board = i128::from(self.min)..=i128::from(self.max);
        let is_position = |value: Result<i128, _>| value.is_ok_and(|value| board.contains(&value));
        let is_null = |value| self.appends && value == Err(NotWhole::Missing);
        let is_allowed = |value| is_position(value) || is_null(value);
        for row in 0..ends[0].len() {
            match readers.each_ref().map(|read| read(row)) {
                [Ok(n), Ok(k)] if board.contains(&n) && board.contains(&k) => {
                    chunk.notes.start_queries_at(chunk.queries.len());
                    chunk.queries.push([Q::narrow(n as u64), Q::narrow(k as u64)]);
                }
                [n, k] if is_allowed(n) && is_allowed(k) => {
                    chunk.notes.start_queries_at(chunk.queries.len());
                    chunk.push_missing(self.min);
                }
                pair => {
                    let cells = ends.each_ref().map(|array| show(array, row));
                    let side = usize::from(is_allowed(pair[0]));
                    let reason = self.explain(side, pair[side], &cells[side]);
                    chunk.refuse(reason, cells.join(",").as_bytes(), self.skips_bad_rows);
                    if !self.skips_bad_rows {
                        return;
                    }
                }
            }
            chunk.notes.lines += 1;
        }
    }

    /// Why `value`, whose text is `cell`, is no position. `side` is 0 for N and 1 for K.
    fn explain(&self, side: usize, value: Result<i128, NotWhole>, cell: &str) -> Diagnostic {
        let off_board = format!("`{cell}` is off the board {}..={}", self.min, self.max);
        let (problem, remedy) = match value {
            Ok(..0) => (format!("`{cell}` is negative; positions start at 0"), None),
            Ok(value) if value < self.min.into() => (off_board, Some(Remedy::LowerMin)),
            Ok(_) | Err(NotWhole::Huge) => (off_board, Some(Remedy::RaiseMax)),
            Err(NotWhole::Missing) => {
                ("the value is null or empty".into(), Some(Remedy::AppendToTable))
            }
            Err(NotWhole::NotANumber) => (format!("`{cell}` is not a number; correct it"), None),
            Err(NotWhole::Fraction) => {
                (format!("`{cell}` is not a whole number; correct it"), None)
            }
            Err(NotWhole::Rounded) => {
                let problem = format!(
                    "`{cell}` is too large to be exact in its float type, so it may have been \
                     rounded; save the column as integers"
                );
                (problem, None)
            }
            Err(NotWhole::Ambiguous) => {
                (format!("`{cell}` can be read in two ways"), Some(Remedy::NameDecimalMark))
            }
        };
        let mut diagnostic = Diagnostic::new(problem).with_remedy(remedy);
        diagnostic.value = Some(cell.into());
        self.projection.in_column(self.ends[side], diagnostic)
    }
}
