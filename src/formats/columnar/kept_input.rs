//! Copies the kept columns of a columnar input: as they are for a typed output, or else as text.

use std::slice;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::{Schema, SchemaRef};

use super::arrays::{concatenate, copy_rows, expand_dictionaries, in_utc};
use super::display::cell_printer;
use super::json::json_printer;
use super::projection::Projection;
use super::sizes::row_sizes;
use crate::formats::guard::Fault;
use crate::formats::reader::ReadRequest;
use crate::rows::{KeptCells, KeptForm, TypedRows, quote};
use crate::solver::budget;

/// The columns of one file that go to the output.
pub struct KeptColumns {
    pub schema: SchemaRef,
    /// The index of each among the columns that are read.
    pub indices: Vec<usize>,
    keeps_types: bool,
    keeps_json: bool,
    /// The limit for one chunk, whose dictionaries may expand to far more than the file holds.
    max_bytes: u64,
}

impl KeptColumns {
    /// Adds these `columns` of the table to `projection`, if there are any.
    pub fn new(
        projection: &mut Projection,
        columns: &[usize],
        request: &ReadRequest<'_>,
    ) -> Option<Self> {
        if columns.is_empty() {
            return None;
        }
        let metadata = projection.schema.metadata().clone();
        // A later part may have nulls where this one has none.
        let field = |&column: &usize| projection.schema.field(column).clone().with_nullable(true);
        let fields: Vec<_> = columns.iter().map(field).collect();
        Some(Self {
            schema: Arc::new(Schema::new_with_metadata(fields, metadata)),
            indices: columns.iter().map(|&column| projection.add(column)).collect(),
            keeps_types: request.read.keeps_types,
            keeps_json: request.read.json_fields.is_some(),
            max_bytes: budget::one_of_several(request.read.memory),
        })
    }

    /// Copies these `rows`, which ascend, from the columns of a `batch` into `kept`. After a fault,
    /// that may end in the middle of a row.
    pub fn copy(
        &self,
        batch: &[ArrayRef],
        rows: &[usize],
        kept: &mut KeptCells,
    ) -> Result<(), Fault> {
        let (Some(&first), Some(&last)) = (rows.first(), rows.last()) else { return Ok(()) };
        let is_contiguous = last - first + 1 == rows.len();
        let mut columns = vec![];
        for &index in &self.indices {
            let column = &batch[index];
            columns.push(if is_contiguous {
                column.slice(first, rows.len())
            } else {
                copy_rows(column, rows)?
            });
        }
        let sizes = row_sizes(&columns);
        Fault::check_size("a chunk of rows", sizes.iter().sum(), self.max_bytes)?;
        if !self.keeps_types {
            return self.push_text(&columns, kept);
        }
        if is_contiguous {
            // A slice would keep the whole batch in memory.
            for column in &mut columns {
                *column = concatenate(slice::from_ref(column))?;
            }
        }
        let rows = RecordBatch::try_new(self.schema.clone(), columns)?;
        kept.columns = Some(TypedRows { rows, sizes });
        Ok(())
    }

    /// A null becomes an empty cell.
    fn push_text(&self, columns: &[ArrayRef], kept: &mut KeptCells) -> Result<(), Fault> {
        let printable = columns.iter().map(|column| in_utc(&expand_dictionaries(column)?));
        let columns = printable.collect::<Result<Vec<_>, _>>()?;
        let printer = if self.keeps_json { json_printer } else { cell_printer };
        let printers = columns.iter().map(printer).collect::<Result<Vec<_>, _>>()?;
        let mut cell = String::new();
        for row in 0..columns[0].len() {
            for (print, field) in printers.iter().zip(self.schema.fields()) {
                cell.clear();
                if let Err(error) = print(row, &mut cell) {
                    return Err(Fault::Unsupported(format!(
                        "column {} has a value that cannot be written as text ({error}); write \
                         Parquet or Arrow",
                        quote(field.name().as_bytes())
                    )));
                }
                if self.keeps_json {
                    kept.push_as(KeptForm::Json, cell.as_bytes());
                } else {
                    kept.push(cell.as_bytes());
                }
            }
        }
        Ok(())
    }
}
