//! Writes a Parquet file, with a task for each column of each row group.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::new_null_array;
use arrow_schema::{ArrowError, FieldRef, Schema, SchemaRef};
use parquet::arrow::arrow_writer::ArrowColumnChunk;
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowSchemaConverter, encode_arrow_schema};
use parquet::errors::ParquetError;
use parquet::file::metadata::{KeyValue, RowGroupMetaData};
use parquet::file::writer::{SerializedRowGroupWriter, TrackedWrite};
use parquet::schema::types::SchemaDescPtr;

use super::column;
use super::footer::{Footer, MAGIC};
use super::types::{declared_schema, to_storable};
use crate::error::Result;
use crate::formats::columnar::{Group, GroupWriter, Task, cannot_hold};
use crate::io::Output;
use crate::rows::quote;

pub struct ParquetWriter {
    /// The columns, with their dictionaries expanded. The encoder builds dictionaries of its own.
    fields: Vec<FieldRef>,
    leaves: SchemaDescPtr,
    /// Counts the bytes of the file. They are moved to the output after each row group.
    buffer: TrackedWrite<Pages>,
    footer: Footer,
}

/// Holds each write by itself. One growing buffer would take up to twice the size of a row group.
#[derive(Default)]
struct Pages(Vec<Vec<u8>>);

impl Write for Pages {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.push(bytes.into());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl ParquetWriter {
    pub fn new(schema: SchemaRef) -> Result<Self, ArrowError> {
        let fields = schema.fields().iter().map(|field| in_column(field, stored_field(field)));
        let fields = fields.collect::<Result<Vec<_>, _>>()?;
        let leaves = Arc::new(ArrowSchemaConverter::new().convert(&Schema::new(fields.clone()))?);
        let mut buffer = TrackedWrite::new(Pages::default());
        buffer.write_all(MAGIC)?;
        let footer = Footer::new(leaves.clone())?;
        Ok(Self { fields, leaves, buffer, footer })
    }

    fn append_group(
        &mut self,
        columns: Vec<Vec<ArrowColumnChunk>>,
    ) -> Result<RowGroupMetaData, ParquetError> {
        let (leaves, index) = (self.leaves.clone(), i32::try_from(self.footer.group_count)?);
        let mut group =
            SerializedRowGroupWriter::new(leaves, Arc::default(), &mut self.buffer, index, None);
        for chunk in columns.into_iter().flatten() {
            chunk.append_to_row_group(&mut group)?;
        }
        group.close().map(Arc::unwrap_or_clone)
    }

    fn flush(&mut self, output: &mut Output) -> Result<()> {
        self.buffer.flush().map_err(|error| cannot_hold(output, error))?;
        self.buffer.inner_mut().0.drain(..).try_for_each(|page| output.write(&page))
    }
}

/// `field` with the type in which it is stored. Fails if Parquet has none for it.
fn stored_field(field: &FieldRef) -> Result<FieldRef, ArrowError> {
    let no_rows = to_storable(&new_null_array(field.data_type(), 0))?;
    let field = Arc::new(field.as_ref().clone().with_data_type(no_rows.data_type().clone()));
    column::encode(&field, vec![no_rows], &[])?;
    Ok(field)
}

fn in_column<T>(field: &FieldRef, outcome: Result<T, ArrowError>) -> Result<T, ArrowError> {
    outcome.map_err(|error| {
        let name = quote(field.name().as_bytes());
        ArrowError::ParquetError(format!("column {name}: {error}; write Arrow"))
    })
}

/// Arrow keeps its metadata sorted by key, so these are the same in every run.
fn key_values(schema: &Schema) -> Vec<KeyValue> {
    let entries = schema.metadata().iter().filter(|(key, _)| *key != ARROW_SCHEMA_META_KEY);
    let mut entries: Vec<_> =
        entries.map(|(key, value)| KeyValue::new(key.clone(), value.clone())).collect();
    let arrow_types = encode_arrow_schema(&declared_schema(schema));
    entries.push(KeyValue::new(ARROW_SCHEMA_META_KEY.into(), arrow_types));
    entries
}

impl GroupWriter for ParquetWriter {
    type Encoded = Vec<ArrowColumnChunk>;

    fn plan(&mut self, group: Group) -> Result<Vec<Task<Self::Encoded>>, ArrowError> {
        let slices: Arc<[usize]> = group.slices.into();
        let mut tasks: Vec<Task<Self::Encoded>> = vec![];
        for (field, pieces) in self.fields.iter().cloned().zip(group.columns) {
            let slices = slices.clone();
            let encode = move || in_column(&field, column::encode(&field, pieces, &slices));
            tasks.push(Box::new(encode));
        }
        Ok(tasks)
    }

    fn write(&mut self, columns: Vec<Self::Encoded>, output: &mut Output) -> Result<()> {
        let group = self.append_group(columns).map_err(|error| cannot_hold(output, error))?;
        self.flush(output)?;
        self.footer.push(group, output)
    }

    fn finish(&mut self, schema: SchemaRef, output: &mut Output) -> Result<()> {
        self.flush(output)?;
        self.footer.write(key_values(&schema), output)
    }
}
