//! Writes groups of rows in order, and leaves their encoding to the workers.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Receiver;

use arrow_array::RecordBatch;
use arrow_schema::{ArrowError, SchemaRef};

use super::arrays::concatenate;
use super::encoder::ColumnarEncoder;
use super::groups::{Group, Grouper, MAX_GROUP_BYTES, MAX_GROUP_ROWS};
use super::metadata::with_null_answers;
use crate::error::{Diagnostic, Error, Result};
use crate::formats::encoded::Encoded;
use crate::formats::writer::{Encoder, Writer};
use crate::io::Output;
use crate::rows::{Field, TypedRows, WriteOptions, quote};
use crate::solver::budget;
use crate::units::Bytes;

/// The most groups that the workers may be encoding while the next is gathered.
const MAX_PENDING_GROUPS: u64 = 2;

/// Encodes a group, or one column of it, on any thread.
pub type Task<T> = Box<dyn FnOnce() -> Result<T, ArrowError> + Send>;

type TaskResult<T> = Receiver<Result<T, ArrowError>>;

/// An array, an encoder and a description take about this much for each column, whatever its values.
const COLUMN_BYTES: u64 = 8 << 10;

/// Writes a file of one columnar format, a group of rows at a time.
pub trait GroupWriter: Send + 'static {
    /// What a task makes.
    type Encoded: Send;

    /// The tasks that encode the next group.
    fn plan(&mut self, group: Group) -> Result<Vec<Task<Self::Encoded>>, ArrowError>;

    /// Writes the oldest group that is not yet written, given the results of its tasks.
    fn write(&mut self, results: Vec<Self::Encoded>, output: &mut Output) -> Result<()>;

    /// Completes the file, given its `schema` with the final metadata.
    fn finish(&mut self, schema: SchemaRef, output: &mut Output) -> Result<()>;
}

struct ColumnarWriter<'a, W: GroupWriter> {
    output: &'a mut Output,
    encoder: Arc<ColumnarEncoder>,
    file: W,
    grouper: Grouper,
    /// For each group that has been planned and not written, where its results will arrive.
    pending: VecDeque<Vec<TaskResult<W::Encoded>>>,
    max_pending: usize,
    memory_used: u64,
    /// The schema to end with if some answer is null, unless that makes no difference.
    schema_with_nulls: Option<SchemaRef>,
}

/// Starts a file, which `new_file` sets up for the schema of the output. It is also told whether the
/// metadata is final, or may yet change once all the rows are known.
pub fn start_writer<'a, W: GroupWriter>(
    output: &'a mut Output,
    options: &WriteOptions,
    new_file: impl FnOnce(SchemaRef, bool) -> Result<W, ArrowError>,
) -> Result<Box<dyn Writer + 'a>> {
    let encoder = Arc::new(ColumnarEncoder::new(options));
    let columns = encoder.schema.fields();
    let mut names = HashSet::new();
    for column in columns {
        if !names.insert(column.name()) {
            let name = quote(column.name().as_bytes());
            let problem = format!("two columns would be named {name}; leave one out or rename it");
            return Err(Error::data(output.name(), problem));
        }
    }
    let column_bytes = columns.len() as u64 * COLUMN_BYTES;
    let available = budget::loaded_whole(options.memory);
    if column_bytes > available {
        let need = format!("writing {} columns needs {}", columns.len(), Bytes(column_bytes));
        return Err(Error::in_file(output.name(), None, Diagnostic::over_budget(need, available)));
    }
    let kept = options.kept_names.len();
    let has_variable_rows = kept > 0 || options.fields.contains(&Field::Route);
    let variable_bytes = if has_variable_rows { MAX_GROUP_BYTES + column_bytes } else { 0 };
    let group_bytes = variable_bytes + (MAX_GROUP_ROWS * 8 * options.fields.len()) as u64;
    // One more group is being gathered, and one is being copied by its tasks.
    let affordable = (budget::one_of_several(options.memory) / group_bytes).saturating_sub(2);
    let max_pending = affordable.min(MAX_PENDING_GROUPS);

    let schema_with_nulls = with_null_answers(&encoder.schema, kept, &options.kept_types.positions);
    let file = new_file(encoder.schema.clone(), schema_with_nulls.is_none())
        .map_err(|error| cannot_hold(output, error))?;
    Ok(Box::new(ColumnarWriter {
        output,
        encoder,
        file,
        grouper: Grouper::default(),
        pending: VecDeque::new(),
        max_pending: max_pending as usize,
        memory_used: (max_pending + 2) * group_bytes,
        schema_with_nulls,
    }))
}

/// The error for columns that the format of `output` cannot hold.
pub fn cannot_hold(output: &Output, error: impl std::fmt::Display) -> Error {
    Error::data(
        output.name(),
        format_args!("the columns cannot be written in this format ({error})"),
    )
}

impl<W: GroupWriter> ColumnarWriter<'_, W> {
    fn start_encoding(&mut self, group: Group) -> Result<()> {
        let tasks = self.file.plan(group).map_err(|error| cannot_hold(self.output, error))?;
        let queue = &self.encoder.tasks;
        self.pending.push_back(tasks.into_iter().map(|task| queue.push(task)).collect());
        self.write_pending(self.max_pending)
    }

    /// Writes the oldest groups, until only so many are `left`.
    fn write_pending(&mut self, left: usize) -> Result<()> {
        while self.pending.len() > left {
            let mut results = vec![];
            for receiver in self.pending.pop_front().unwrap_or_default() {
                let result = self.encoder.tasks.wait_for(&receiver);
                results.push(result.map_err(|error| cannot_hold(self.output, error))?);
            }
            self.file.write(results, self.output)?;
        }
        Ok(())
    }
}

impl<W: GroupWriter> Writer for ColumnarWriter<'_, W> {
    fn encoder(&self) -> Arc<dyn Encoder> {
        self.encoder.clone()
    }

    fn write(&mut self, chunk: &mut Encoded) -> Result<()> {
        if chunk.typed.is_empty() {
            return Ok(());
        }
        let groups = join_pieces(std::mem::take(&mut chunk.typed))
            .and_then(|joined| self.grouper.push(&joined.rows, &joined.sizes));
        let groups = groups.map_err(|error| cannot_hold(self.output, error))?;
        groups.into_iter().try_for_each(|group| self.start_encoding(group))
    }

    fn finish(&mut self, _rows: u64) -> Result<()> {
        if let Some(group) = self.grouper.finish() {
            self.start_encoding(group)?;
        }
        self.write_pending(0)?;
        let has_nulls = self.encoder.has_written_nulls.load(Relaxed);
        let schema = self.schema_with_nulls.take().filter(|_| has_nulls);
        self.file.finish(schema.unwrap_or_else(|| self.encoder.schema.clone()), self.output)
    }

    fn memory_used(&self) -> u64 {
        self.memory_used
    }
}

/// Joins the pieces into which rejected rows have cut a chunk. Short pieces would take many times the
/// memory of their values.
fn join_pieces(mut pieces: Vec<TypedRows>) -> Result<TypedRows, ArrowError> {
    if pieces.len() == 1 {
        return Ok(pieces.remove(0));
    }
    let mut columns = vec![];
    for column in 0..pieces[0].rows.num_columns() {
        let arrays: Vec<_> = pieces.iter().map(|piece| piece.rows.column(column).clone()).collect();
        columns.push(concatenate(&arrays)?);
    }
    let rows = RecordBatch::try_new(pieces[0].rows.schema(), columns)?;
    Ok(TypedRows { rows, sizes: pieces.into_iter().flat_map(|piece| piece.sizes).collect() })
}
