//! A columnar file as a sequence of record batches, whose columns are decoded on demand.

use std::sync::Mutex;

use arrow_array::ArrayRef;
use arrow_schema::SchemaRef;

use crate::error::Result;
use crate::formats::guard::{Fault, guarded};
use crate::io::Input;
use crate::sync::lock;

/// An open file of one columnar format.
pub trait BatchReader: Send + Sized + 'static {
    /// The name of the format in messages.
    const FORMAT: &str;

    /// Reads as far as the schema. The batches may take about `memory` bytes.
    fn open(input: &mut Input, memory: u64) -> Result<Self>;

    /// All the columns of the file.
    fn schema(&self) -> SchemaRef;

    /// The number of rows, if that can be told before they are read.
    fn count_rows(&self) -> Option<u64>;

    /// The next rows of these `columns`, which are the same in every call.
    fn read(&mut self, input: &mut Input, columns: &[usize]) -> Result<Option<LazyBatch>, Fault>;

    /// The most memory that its batches and buffers have taken so far, roughly.
    fn memory_used(&self) -> u64;
}

/// Decodes one column of a batch.
pub type ColumnDecoder = Box<dyn FnOnce() -> Result<ArrayRef, Fault> + Send>;

/// Rows of a file, each column of which is decoded once, by the first thread that asks for it.
pub struct LazyBatch {
    pub rows: usize,
    /// Roughly their size once decoded.
    pub bytes: u64,
    /// The column to decode first.
    pub first_column: usize,
    columns: Vec<Mutex<LazyColumn>>,
}

struct LazyColumn {
    decoder: Option<ColumnDecoder>,
    decoded: Option<Result<ArrayRef, Fault>>,
}

/// A column that could not be decoded.
pub struct ColumnFault {
    /// Its index among the columns of the batch.
    pub index: usize,
    pub fault: Fault,
}

impl LazyBatch {
    pub fn new(rows: usize, bytes: u64, decoders: Vec<ColumnDecoder>) -> Self {
        let lazy = |decoder| Mutex::new(LazyColumn { decoder: Some(decoder), decoded: None });
        Self { rows, bytes, first_column: 0, columns: decoders.into_iter().map(lazy).collect() }
    }

    /// All the rows of each column.
    pub fn decode(&self) -> Result<Vec<ArrayRef>, ColumnFault> {
        // Rather than wait for a column that another worker is decoding, start on the next.
        let (before, from_first) = self.columns.split_at(self.first_column);
        for column in from_first.iter().chain(before) {
            if let Ok(mut column) = column.try_lock() {
                column.decode(self.rows);
            }
        }
        let mut arrays = vec![];
        for (index, column) in self.columns.iter().enumerate() {
            let decoded = lock(column).decode(self.rows).clone();
            arrays.push(decoded.map_err(|fault| ColumnFault { index, fault })?);
        }
        Ok(arrays)
    }
}

impl LazyColumn {
    fn decode(&mut self, rows: usize) -> &Result<ArrayRef, Fault> {
        self.decoded.get_or_insert_with(|| {
            let array = guarded(self.decoder.take().expect("a column is decoded once"))?;
            if array.len() != rows {
                return Err(Fault::damaged(format_args!("{} values for {rows} rows", array.len())));
            }
            Ok(array)
        })
    }
}
