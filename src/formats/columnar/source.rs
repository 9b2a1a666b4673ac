//! A columnar file as a sequence of slabs, which are decoded on demand.

use std::sync::Mutex;

use arrow_array::ArrayRef;
use arrow_schema::SchemaRef;

use crate::error::{Diagnostic, Result};
use crate::formats::guard::{Fault, guarded};
use crate::io::Input;
use crate::rows::quote;
use crate::sync::lock;

/// An open file of one columnar format.
pub trait Source: Send + Sized + 'static {
    /// What messages call the format.
    const NAME: &str;

    /// Reads as far as the schema. The slabs may take about `memory` bytes.
    fn open(input: &mut Input, memory: u64) -> Result<Self>;

    /// Every column.
    fn schema(&self) -> SchemaRef;

    /// The next rows of these `columns`, which are the same in every call.
    fn next_slab(&mut self, input: &mut Input, columns: &[usize]) -> Result<Option<Slab>, Fault>;

    /// The most memory that its slabs and buffers have taken so far, roughly.
    fn memory_used(&self) -> u64;
}

/// Decodes one column of a slab.
pub type ColumnDecoder = Box<dyn FnOnce() -> Result<ArrayRef, Fault> + Send>;

/// Rows that are decoded together.
pub struct Slab {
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
    /// Its place among the columns of the slab.
    index: usize,
    fault: Fault,
}

impl Slab {
    pub fn new(rows: usize, bytes: u64, decoders: Vec<ColumnDecoder>) -> Self {
        let lazy = |decoder| Mutex::new(LazyColumn { decoder: Some(decoder), decoded: None });
        Self { rows, bytes, first_column: 0, columns: decoders.into_iter().map(lazy).collect() }
    }

    /// The whole of each column.
    pub fn decode(&self) -> Result<Vec<ArrayRef>, ColumnFault> {
        // Rather than wait for a column that another worker is decoding, start on the next.
        let (last, first) = self.columns.split_at(self.first_column);
        for column in first.iter().chain(last) {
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

/// The columns that are read from a file.
pub struct Projection {
    pub format: &'static str,
    pub schema: SchemaRef,
    /// Their places in the schema, each once.
    pub columns: Vec<usize>,
}

impl Projection {
    /// No columns of `source`.
    pub fn new<S: Source>(source: &S) -> Self {
        Self { format: S::NAME, schema: source.schema(), columns: vec![] }
    }

    /// The name of every column of the file.
    pub fn names(&self) -> Vec<Vec<u8>> {
        self.schema.fields().iter().map(|field| field.name().as_bytes().to_vec()).collect()
    }

    /// Reads this `column` of the file too, and returns its place in each slab.
    pub fn add(&mut self, column: usize) -> usize {
        self.columns.iter().position(|&known| known == column).unwrap_or_else(|| {
            self.columns.push(column);
            self.columns.len() - 1
        })
    }

    /// Puts the column at this `index` of a slab in front of a problem.
    pub fn in_column(&self, index: usize, mut diagnostic: Diagnostic) -> Diagnostic {
        let column = self.columns[index];
        let name = quote(self.schema.field(column).name().as_bytes());
        diagnostic.problem = format!("column {} ({name}): {}", column + 1, diagnostic.problem);
        diagnostic.column = Some(column + 1);
        diagnostic
    }

    pub fn explain(&self, ColumnFault { index, fault }: ColumnFault) -> Diagnostic {
        self.in_column(index, fault.diagnostic(self.format))
    }
}
