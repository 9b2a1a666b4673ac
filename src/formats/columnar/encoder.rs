//! Turns rows into typed columns.

use std::collections::VecDeque;
use std::iter::repeat_n;
use std::sync::{Arc, Mutex};

use arrow_array::{ArrayRef, Int32Array, Int64Array, RecordBatch, StringArray};
use arrow_buffer::{BooleanBufferBuilder, NullBuffer};
use arrow_schema::{ArrowError, DataType, Fields, Schema, SchemaRef};

use super::arrays::concatenate;
use super::conform::{kept_columns, kept_fields};
use super::kept::row_sizes;
use crate::error::{Error, Result};
use crate::formats::encoded::Encoded;
use crate::formats::writer::{Encoder, Rows};
use crate::game::{Pairs, Word, with_pairs};
use crate::rows::{Field, KeptTypes, TypedRows, WriteOptions};
use crate::sync::lock;

pub struct ColumnarEncoder {
    pub schema: SchemaRef,
    kept_fields: Fields,
    kept_types: KeptTypes,
    fields: Vec<Field>,
    is_narrow: bool,
    /// What the writer has left for the workers to do.
    tasks: Mutex<VecDeque<Box<dyn FnOnce() + Send>>>,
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
        let metadata = options.kept_types.schema.as_ref().map(|schema| schema.metadata().clone());
        Self {
            schema: Arc::new(Schema::new_with_metadata(columns, metadata.unwrap_or_default())),
            kept_fields,
            kept_types: options.kept_types.clone(),
            fields: options.fields.clone(),
            is_narrow: options.is_narrow,
            tasks: Mutex::default(),
        }
    }

    /// Leaves `task` for whichever thread comes by first.
    pub fn post(&self, task: impl FnOnce() + Send + 'static) {
        lock(&self.tasks).push_back(Box::new(task));
    }

    /// Does the oldest task. Returns false if there is none.
    pub fn run_task(&self) -> bool {
        let task = lock(&self.tasks).pop_front();
        task.map(|task| task()).is_some()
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
        let (range, nulls) = (rows.range.clone(), nulls_of(rows));
        let (queries, answers) = (pairs.queries[range.clone()].iter(), pairs.answers[range].iter());
        let (count, first_row) = (rows.range.len(), rows.first_row as i64);
        for field in &self.fields {
            let (queries, answers) = (queries.clone(), answers.clone());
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

/// The rows that have no N or no K.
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

/// Arrow stores what lies under a null, and that of a stand-in depends on where its chunk began.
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
        while self.run_task() {}
        Ok(())
    }

    fn fields(&self) -> &[Field] {
        &self.fields
    }
}

/// Joins the pieces of one chunk. Between rejects they can be so short that, left apart, they
/// would take many times the memory of their values.
pub fn join_pieces(mut pieces: Vec<TypedRows>) -> Result<Option<TypedRows>, ArrowError> {
    if pieces.len() < 2 {
        return Ok(pieces.pop());
    }
    let (schema, mut columns) = (pieces[0].rows.schema(), vec![]);
    for column in 0..schema.fields().len() {
        let parts: Vec<_> = pieces.iter().map(|part| part.rows.column(column).clone()).collect();
        columns.push(concatenate(&parts)?);
    }
    let sizes = pieces.into_iter().flat_map(|piece| piece.sizes).collect();
    Ok(Some(TypedRows { rows: RecordBatch::try_new(schema, columns)?, sizes }))
}
