//! The columns that a reader copies: as they are for a typed output, or else as text.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, RecordBatch, UInt32Array};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{Schema, SchemaRef};
use arrow_select::take::take;

use super::arrays::{add_row_sizes, concatenate, in_utc, spell_out};
use super::pandas;
use super::source::Projection;
use crate::error::{Diagnostic, Setting};
use crate::formats::guard::Fault;
use crate::formats::reader::ReadRequest;
use crate::rows::{Keep, KeptCells, TypedRows, find_name, quote};

/// Metadata under these prefixes lists the columns, and would hide the new ones from its readers.
const STALE_METADATA: [&str; 4] = ["org.apache.spark.", "parquet.avro.", "avro.", "writer.model."];

/// The bytes of each row of `columns`, of which there is at least one.
pub fn row_sizes(columns: &[ArrayRef]) -> Vec<u64> {
    let mut sizes = vec![0; columns[0].len()];
    columns.iter().for_each(|column| add_row_sizes(column, &mut sizes));
    sizes
}

/// Copies the kept columns out of the slabs of one reader.
pub struct Keeper {
    pub schema: SchemaRef,
    /// Where each is in a slab.
    places: Vec<usize>,
    keeps_types: bool,
    /// For one chunk, whose dictionaries may stand for far more than the file holds.
    max_bytes: u64,
}

impl Keeper {
    /// Adds the columns to keep to `projection`, if there are any. N and K are in the columns `ends`.
    pub fn new(
        projection: &mut Projection,
        ends: [usize; 2],
        options: &ReadRequest<'_>,
    ) -> Result<Option<Self>, Diagnostic> {
        let names = projection.names();
        let all = 0..names.len();
        let mut columns: Vec<usize> = match &options.read.keep {
            None => vec![],
            Some(Keep::Table) => all.collect(),
            Some(Keep::All) => all.filter(|column| !ends.contains(column)).collect(),
            Some(Keep::Columns(chosen)) => chosen
                .iter()
                .map(|column| column.find(Some(&names), names.len(), Setting::Keep))
                .collect::<Result<_, _>>()?,
        };
        if columns.is_empty() {
            return Ok(None);
        }
        if let Some(order) = options.kept_order {
            columns.sort_by_key(|&column| find_name(order, &names[column]));
        }
        let mut metadata = projection.schema.metadata().clone();
        metadata.retain(|key, _| {
            options.read.appends() && !STALE_METADATA.iter().any(|stale| key.starts_with(stale))
        });
        if let Some(description) = metadata.get(pandas::KEY) {
            metadata.insert(pandas::KEY, pandas::with_text_names(description));
        }
        // A later part may have nulls where this one has none.
        let field = |&column: &usize| projection.schema.field(column).clone().with_nullable(true);
        let fields: Vec<_> = columns.iter().map(field).collect();
        Ok(Some(Self {
            schema: Arc::new(Schema::new_with_metadata(fields, metadata)),
            places: columns.iter().map(|&column| projection.add(column)).collect(),
            keeps_types: options.read.keeps_types,
            max_bytes: options.read.memory / 4,
        }))
    }

    /// Copies these `rows` of the columns of a `slab`, which ascend.
    pub fn keep(
        &self,
        slab: &[ArrayRef],
        rows: Vec<u32>,
        kept: &mut KeptCells,
    ) -> Result<(), Fault> {
        let (Some(&first), Some(&last)) = (rows.first(), rows.last()) else { return Ok(()) };
        let (first, count) = (first as usize, rows.len());
        let is_run = last as usize - first + 1 == count;
        let (rows, mut columns) = (UInt32Array::from(rows), vec![]);
        for &place in &self.places {
            let column = &slab[place];
            columns.push(if is_run {
                column.slice(first, count)
            } else {
                take(column, &rows, None)?
            });
        }
        let sizes = row_sizes(&columns);
        Fault::check_size("a chunk of rows", sizes.iter().sum(), self.max_bytes)?;
        if !self.keeps_types {
            return self.push_text(&columns, kept);
        }
        // A slice would hold on to the whole slab.
        let copies = columns.into_iter().map(|column| concatenate(&[column]));
        let rows = RecordBatch::try_new(self.schema.clone(), copies.collect::<Result<_, _>>()?)?;
        kept.columns = Some(TypedRows { rows, sizes });
        Ok(())
    }

    /// A null becomes an empty cell.
    fn push_text(&self, columns: &[ArrayRef], kept: &mut KeptCells) -> Result<(), Fault> {
        let printable = columns.iter().map(|column| in_utc(&spell_out(column)?));
        let columns = printable.collect::<Result<Vec<_>, _>>()?;
        let options = FormatOptions::default().with_display_error(false);
        let formatters = columns.iter().map(|column| ArrayFormatter::try_new(column, &options));
        let formatters = formatters.collect::<Result<Vec<_>, _>>()?;
        let mut cell = String::new();
        for row in 0..columns[0].len() {
            for (formatter, field) in formatters.iter().zip(self.schema.fields()) {
                cell.clear();
                if let Err(error) = formatter.value(row).write(&mut cell) {
                    return Err(Fault::Unsupported(format!(
                        "column {} has a value that cannot be written as text ({error}); write \
                         Parquet or Arrow",
                        quote(field.name().as_bytes())
                    )));
                }
                kept.push(cell.as_bytes());
            }
        }
        Ok(())
    }
}
