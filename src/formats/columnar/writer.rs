//! Writes groups of rows in order, and leaves their encoding to the workers.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use arrow_array::RecordBatch;
use arrow_schema::{ArrowError, SchemaRef};

use super::encoder::{ColumnarEncoder, join_pieces};
use super::groups::{Group, Grouper, MAX_GROUP_BYTES, MAX_GROUP_ROWS};
use crate::error::{Error, Result};
use crate::formats::encoded::Encoded;
use crate::formats::writer::{Encoder, Writer};
use crate::io::Output;
use crate::rows::{Field, TypedRows, WriteOptions, quote};

/// The groups that may be with the workers while the next is gathered.
const MAX_PENDING_GROUPS: usize = 2;

/// Encodes one part of a group, on any thread.
pub type Task<Part> = Box<dyn FnOnce() -> Result<Part, ArrowError> + Send>;

type PendingPart<Part> = Receiver<Result<Part, ArrowError>>;

/// How one columnar format lays out a file.
pub trait Container: Send + 'static {
    /// What a task makes.
    type Part: Send;

    /// The work of encoding the next group of rows, which come in `pieces`.
    fn plan(&mut self, pieces: Vec<RecordBatch>) -> Result<Vec<Task<Self::Part>>, ArrowError>;

    /// Writes the oldest group that was planned.
    fn append(&mut self, parts: Vec<Self::Part>, output: &mut Output) -> Result<()>;

    /// Completes the file.
    fn finish(&mut self, output: &mut Output) -> Result<()>;
}

struct ColumnarWriter<'a, C: Container> {
    output: &'a mut Output,
    encoder: Arc<ColumnarEncoder>,
    container: C,
    grouper: Grouper,
    /// For each group that has been planned and not written, where its parts will arrive.
    pending: VecDeque<Vec<PendingPart<C::Part>>>,
    group_bytes: u64,
}

/// Starts a file in the container that `new_container` makes for the schema.
pub fn start_writer<'a, C: Container>(
    output: &'a mut Output,
    options: &WriteOptions,
    new_container: impl FnOnce(SchemaRef) -> Result<C, ArrowError>,
) -> Result<Box<dyn Writer + 'a>> {
    let encoder = Arc::new(ColumnarEncoder::new(options));
    let columns = encoder.schema.fields();
    for (index, column) in columns.iter().enumerate() {
        if columns[..index].iter().any(|earlier| earlier.name() == column.name()) {
            let name = quote(column.name().as_bytes());
            let problem = format!("two columns would be named {name}; leave one out or rename it");
            return Err(Error::data(output.name(), problem));
        }
    }
    let container = new_container(encoder.schema.clone()).map_err(|error| unfit(output, error))?;
    let has_long_rows = !options.kept_names.is_empty() || options.fields.contains(&Field::Route);
    let text_bytes = if has_long_rows { MAX_GROUP_BYTES } else { 0 };
    let group_bytes = text_bytes + (MAX_GROUP_ROWS * 8 * options.fields.len()) as u64;
    let (grouper, pending) = Default::default();
    Ok(Box::new(ColumnarWriter { output, encoder, container, grouper, pending, group_bytes }))
}

/// The error for columns that the format cannot hold.
pub fn unfit(output: &Output, error: impl std::fmt::Display) -> Error {
    Error::data(
        output.name(),
        format_args!("the columns cannot be written in this format ({error})"),
    )
}

impl<C: Container> ColumnarWriter<'_, C> {
    fn post(&mut self, group: Group) -> Result<()> {
        let mut parts = vec![];
        for task in self.container.plan(group).map_err(|error| unfit(self.output, error))? {
            let (sender, receiver) = mpsc::sync_channel(1);
            // Nobody listens if the run has failed.
            self.encoder.post(move || drop(sender.send(task())));
            parts.push(receiver);
        }
        self.pending.push_back(parts);
        self.write_pending(MAX_PENDING_GROUPS)
    }

    /// Writes the oldest groups, until only so many are `left`.
    fn write_pending(&mut self, left: usize) -> Result<()> {
        while self.pending.len() > left {
            let mut parts = vec![];
            for receiver in self.pending.pop_front().unwrap_or_default() {
                parts.push(self.wait_for(&receiver).map_err(|error| unfit(self.output, error))?);
            }
            self.container.append(parts, self.output)?;
        }
        Ok(())
    }

    /// Does tasks itself while there are any, so it only waits for one that is being done.
    fn wait_for<T>(&self, receiver: &Receiver<T>) -> T {
        loop {
            if let Ok(part) = receiver.try_recv() {
                return part;
            }
            if !self.encoder.run_task() {
                return receiver.recv().expect("another thread panicked");
            }
        }
    }
}

impl<C: Container> Writer for ColumnarWriter<'_, C> {
    fn encoder(&self) -> Arc<dyn Encoder> {
        self.encoder.clone()
    }

    fn write(&mut self, chunk: &mut Encoded) -> Result<()> {
        let piece = join_pieces(std::mem::take(&mut chunk.typed));
        let Some(TypedRows { rows, sizes }) = piece.map_err(|error| unfit(self.output, error))?
        else {
            return Ok(());
        };
        self.grouper.push(&rows, &sizes).into_iter().try_for_each(|group| self.post(group))
    }

    fn finish(&mut self, _rows: u64) -> Result<()> {
        if let Some(group) = self.grouper.finish() {
            self.post(group)?;
        }
        self.write_pending(0)?;
        self.container.finish(self.output)
    }

    fn memory_used(&self) -> u64 {
        // One more group is being gathered, and one is being copied by its tasks.
        (MAX_PENDING_GROUPS as u64 + 2) * self.group_bytes
    }
}
