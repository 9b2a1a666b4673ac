//! Turns the rows of a chunk into Arrow columns.

use std::iter::repeat_n;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use arrow_array::{ArrayRef, Int32Array, Int64Array, RecordBatch, StringArray};
use arrow_buffer::{BooleanBufferBuilder, NullBuffer};
use arrow_schema::{DataType, Fields, Schema, SchemaRef};

use super::kept_output::{kept_columns, kept_fields};
use super::metadata;
use super::sizes::row_sizes;
use super::tasks::TaskQueue;
use crate::error::{Error, Result};
use crate::formats::encoded::Encoded;
use crate::formats::writer::{Encoder, Rows};
use crate::game::{Pairs, Word, with_pairs};
use crate::rows::{Field, KeptTypes, TypedRows, WriteOptions};

pub struct ColumnarEncoder {
    pub schema: SchemaRef,
    kept_fields: Fields,
    kept_types: KeptTypes,
    fields: Vec<Field>,
    /// Whether positions and answers are written in 32 bits.
    is_narrow: bool,
    pub tasks: TaskQueue,
    /// Whether some row had no answer.
    pub has_written_nulls: AtomicBool,
}

impl ColumnarEncoder {
    pub fn new(options: &WriteOptions) -> Self {
        let kept_fields = kept_fields(options);
        let mut columns = kept_fields.to_vec();
        for (&field, name) in options.fields.iter().zip(options.field_names()) {
            let data_type = match field {
                Field::Route | Field::File => DataType::Utf8,
                _ if options.is_narrow && field != Field::Row => DataType::Int32,
                _ => DataType::Int64,
            };
            columns.push(Arc::new(arrow_schema::Field::new(name, data_type, options.appends)));
        }
        let describe = |kept| metadata::for_output(kept, &columns, options.appends);
        let metadata = options.kept_types.schema.as_deref().map(describe).unwrap_or_default();
        Self {
            schema: Arc::new(Schema::new_with_metadata(columns, metadata)),
            kept_fields,
            kept_types: options.kept_types.clone(),
            fields: options.fields.clone(),
            is_narrow: options.is_narrow,
            tasks: TaskQueue::default(),
            has_written_nulls: AtomicBool::new(false),
        }
    }

    fn to_columns<W: Word>(&self, rows: &Rows<'_>, pairs: &Pairs<W>) -> Result<TypedRows> {
        let mut columns = kept_columns(rows, &self.kept_fields, &self.kept_types)?;
        let mut sizes = match &rows.kept.columns {
            Some(kept) => kept.sizes[rows.range.clone()].to_vec(),
            None if columns.is_empty() => vec![],
            None => row_sizes(&columns),
        };
        if self.fields.contains(&Field::Route) {
            sizes.resize(rows.range.len(), 0);
            for (size, route) in sizes.iter_mut().zip(&rows.routes[rows.range.clone()]) {
                *size += route.len() as u64;
            }
        }
        let nulls = nulls_of(rows);
        self.has_written_nulls.fetch_or(nulls.is_some(), Relaxed);
        let (count, first_row) = (rows.range.len(), rows.first_row as i64);
        for field in &self.fields {
            let queries = pairs.queries[rows.range.clone()].iter();
            let answers = pairs.answers[rows.range.clone()].iter();
            columns.push(match field {
                Field::Row => Arc::new(Int64Array::from_iter_values((first_row..).take(count))),
                Field::File => Arc::new(StringArray::from_iter_values(repeat_n(rows.file, count))),
                Field::Route => {
                    let routes = StringArray::from_iter_values(&rows.routes[rows.range.clone()]);
                    let (offsets, text, _) = routes.into_parts();
                    Arc::new(StringArray::new(offsets, text, nulls.clone()))
                }
                Field::N => self.numbers(queries.map(|&[n, _]| n.into() as i64), &nulls),
                Field::K => self.numbers(queries.map(|&[_, k]| k.into() as i64), &nulls),
                Field::Steps => self.numbers(answers.map(|[steps, _]| steps.signed()), &nulls),
                Field::Ways => self.numbers(answers.map(|[_, ways]| ways.signed()), &nulls),
            });
        }
        let batch = RecordBatch::try_new(self.schema.clone(), columns);
        Ok(TypedRows { rows: batch.map_err(|error| Error::data(rows.file, error))?, sizes })
    }

    fn numbers(&self, values: impl Iterator<Item = i64>, nulls: &Option<NullBuffer>) -> ArrayRef {
        if self.is_narrow {
            let values = clear_nulls(values.map(|value| value as i32).collect(), nulls);
            Arc::new(Int32Array::new(values.into(), nulls.clone()))
        } else {
            Arc::new(Int64Array::new(clear_nulls(values.collect(), nulls).into(), nulls.clone()))
        }
    }
}

/// Marks the rows that have no N or no K as null.
fn nulls_of(rows: &Rows<'_>) -> Option<NullBuffer> {
    if rows.missing.is_empty() {
        return None;
    }
    let mut validity = BooleanBufferBuilder::new(rows.range.len());
    validity.append_n(rows.range.len(), true);
    for &index in rows.missing {
        validity.set_bit(index as usize - rows.range.start, false);
    }
    Some(validity.finish().into())
}

/// Zeroes the values under nulls. Arrow files store them, and they would depend on where chunks begin.
fn clear_nulls<T: Default>(mut values: Vec<T>, nulls: &Option<NullBuffer>) -> Vec<T> {
    for (value, is_valid) in values.iter_mut().zip(nulls.iter().flatten()) {
        if !is_valid {
            *value = T::default();
        }
    }
    values
}

impl Encoder for ColumnarEncoder {
    fn encode(&self, rows: &Rows<'_>, out: &mut Encoded) -> Result<()> {
        out.typed.push(with_pairs!(rows.chunk, pairs => self.to_columns(rows, pairs))?);
        while self.tasks.run_next() {}
        Ok(())
    }

    fn fields(&self) -> &[Field] {
        &self.fields
    }
}
