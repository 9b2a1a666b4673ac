//! Writes a Parquet file, with a task for each column of each row group.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, new_empty_array};
use arrow_schema::{ArrowError, FieldRef, Schema, SchemaRef};
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves,
};
use parquet::arrow::{ArrowSchemaConverter, add_encoded_arrow_schema_to_metadata};
use parquet::basic::{Compression, Encoding, Type};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::SchemaDescriptor;

use super::types::{declared_schema, to_storable};
use crate::error::Result;
use crate::formats::columnar::{GroupWriter, Task, cannot_hold, concatenate};
use crate::io::Output;

pub struct ParquetWriter {
    /// Its buffer is moved to the output after each row group.
    file: SerializedFileWriter<Vec<u8>>,
    factory: ArrowRowGroupWriterFactory,
    /// The columns, with their dictionaries expanded. The encoder builds dictionaries of its own.
    fields: Vec<FieldRef>,
    groups_planned: usize,
}

impl ParquetWriter {
    pub fn new(schema: SchemaRef) -> Result<Self, ArrowError> {
        let mut fields = vec![];
        for field in schema.fields() {
            let data_type = to_storable(&new_empty_array(field.data_type()))?.data_type().clone();
            fields.push(Arc::new(field.as_ref().clone().with_data_type(data_type)));
        }
        let plain_schema = Arc::new(Schema::new(fields.clone()));
        let leaves = ArrowSchemaConverter::new().convert(&plain_schema)?;
        let properties = Arc::new(properties(&schema, &leaves));
        let file = SerializedFileWriter::new(vec![], leaves.root_schema_ptr(), properties)?;
        let factory = ArrowRowGroupWriterFactory::try_new(&file, plain_schema)?;
        Ok(Self { file, factory, fields, groups_planned: 0 })
    }

    fn append_group(&mut self, columns: Vec<Vec<ArrowColumnChunk>>) -> Result<(), ParquetError> {
        let mut group = self.file.next_row_group()?;
        for chunk in columns.into_iter().flatten() {
            chunk.append_to_row_group(&mut group)?;
        }
        group.close().map(drop)
    }

    fn flush(&mut self, output: &mut Output) -> Result<()> {
        output.write(self.file.inner())?;
        self.file.inner_mut().clear();
        Ok(())
    }
}

/// Integers are delta-packed, which for answers is smaller than a dictionary or zstd, and faster
/// than either. Other columns get what most writers give them: a dictionary, and Snappy.
fn properties(schema: &Schema, leaves: &SchemaDescriptor) -> WriterProperties {
    let metadata = schema.metadata().iter();
    let mut metadata: Vec<_> =
        metadata.map(|(key, value)| KeyValue::new(key.clone(), value.clone())).collect();
    metadata.sort_by(|a, b| a.key.cmp(&b.key));
    // No page index is written, as it would stay in memory until the footer.
    let mut builder = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_key_value_metadata(Some(metadata));
    for leaf in leaves.columns() {
        if matches!(leaf.physical_type(), Type::INT32 | Type::INT64) {
            builder = builder
                .set_column_dictionary_enabled(leaf.path().clone(), false)
                .set_column_encoding(leaf.path().clone(), Encoding::DELTA_BINARY_PACKED);
        }
    }
    let mut properties = builder.build();
    add_encoded_arrow_schema_to_metadata(&declared_schema(schema), &mut properties);
    properties
}

/// Encodes one column, which has a writer for each of its leaves.
fn encode_column(
    field: &FieldRef,
    pieces: &[ArrayRef],
    writers: Vec<ArrowColumnWriter>,
) -> Result<Vec<ArrowColumnChunk>, ArrowError> {
    let pieces = pieces.iter().map(to_storable).collect::<Result<Vec<_>, _>>()?;
    // Written one by one, the pieces would decide where pages end, and so would the thread count.
    let column = concatenate(&pieces)?;
    let mut chunks = vec![];
    for (mut writer, leaf) in writers.into_iter().zip(compute_leaves(field, &column)?) {
        writer.write(&leaf)?;
        chunks.push(writer.close()?);
    }
    Ok(chunks)
}

impl GroupWriter for ParquetWriter {
    type Encoded = Vec<ArrowColumnChunk>;

    fn plan(&mut self, group: Vec<RecordBatch>) -> Result<Vec<Task<Self::Encoded>>, ArrowError> {
        // A nested column has several leaves, each with its own writer.
        let mut writers: Vec<Vec<_>> = self.fields.iter().map(|_| vec![]).collect();
        let leaf_writers = self.factory.create_column_writers(self.groups_planned)?;
        for (leaf, writer) in leaf_writers.into_iter().enumerate() {
            writers[self.file.schema_descr().get_column_root_idx(leaf)].push(writer);
        }
        self.groups_planned += 1;
        let mut tasks: Vec<Task<Self::Encoded>> = vec![];
        for (column, writers) in writers.into_iter().enumerate() {
            let field = self.fields[column].clone();
            let pieces: Vec<_> = group.iter().map(|piece| piece.column(column).clone()).collect();
            tasks.push(Box::new(move || encode_column(&field, &pieces, writers)));
        }
        Ok(tasks)
    }

    fn write(&mut self, columns: Vec<Self::Encoded>, output: &mut Output) -> Result<()> {
        self.append_group(columns).map_err(|error| cannot_hold(output, error))?;
        self.flush(output)
    }

    fn finish(&mut self, output: &mut Output) -> Result<()> {
        self.file.finish().map_err(|error| cannot_hold(output, error))?;
        self.flush(output)
    }
}
