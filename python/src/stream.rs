//! Imports and exports Arrow tables and columns through the PyCapsule interface, without copying.

use std::ffi::CStr;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::{ArrayReader, ArrayRef, Int64Array, RecordBatch, RecordBatchIterator};
use arrow_buffer::{NullBuffer, NullBufferBuilder};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Schema, SchemaRef};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::catch_panic;
use crate::exit::{Reading, check_exit};
use crate::interrupt::check_signals;
use crate::results::Results;

const CAPSULE_NAME: &CStr = c"arrow_array_stream";

/// An Arrow table that any Arrow library can read, any number of times.
#[pyclass(frozen, module = "hideseek._native")]
pub struct ArrowTable {
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
}

#[pyclass(frozen, module = "hideseek._native")]
pub struct ArrowColumn {
    pub field: FieldRef,
    pub chunks: Vec<ArrayRef>,
}

#[pymethods]
impl ArrowTable {
    /// Reads the whole of an object's stream of record batches.
    #[new]
    fn new(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        read_stream(source, |stream| {
            // A reader of record batches would not say which whole rows are null.
            let reader = ArrayStreamReader::try_new(stream).map_err(unreadable)?;
            let row = reader.field().clone();
            let DataType::Struct(fields) = row.data_type() else {
                let problem = format!("its rows have the type {}", row.data_type());
                return Err(unreadable(ArrowError::SchemaError(problem)));
            };
            let arrays = read_all(reader)?;
            let has_null_rows = arrays.iter().any(|rows| rows.null_count() > 0);
            let fields = fields.iter().map(|field| {
                field.as_ref().clone().with_nullable(field.is_nullable() || has_null_rows)
            });
            let schema = Schema::new_with_metadata(Vec::from_iter(fields), row.metadata().clone());
            let schema = Arc::new(schema);
            let to_batch = |rows: &ArrayRef| {
                RecordBatch::try_new(schema.clone(), rows.as_struct().flatten().1)
                    .map_err(unreadable)
            };
            let batches = arrays.iter().map(to_batch).collect::<PyResult<_>>()?;
            Ok(Self { schema, batches })
        })
    }

    /// The names of the columns, from the left.
    #[getter]
    fn column_names(&self) -> Vec<&String> {
        self.schema.fields().iter().map(|field| field.name()).collect()
    }

    fn _column(&self, number: usize) -> PyResult<ArrowColumn> {
        catch_panic(|| {
            let chunks = self.batches.iter().map(|batch| batch.column(number).clone()).collect();
            Ok(ArrowColumn { field: self.schema.fields()[number].clone(), chunks })
        })
    }

    /// The same table with the columns of `answers`, which has one batch, added at the right.
    fn _beside(&self, answers: &Self) -> PyResult<Self> {
        catch_panic(|| {
            let fields = [&self.schema.fields()[..], &answers.schema.fields()[..]].concat();
            let schema =
                Arc::new(Schema::new_with_metadata(fields, self.schema.metadata().clone()));
            let (mut batches, mut start) = (vec![], 0);
            for batch in &self.batches {
                let added = answers.batches[0].slice(start, batch.num_rows());
                let columns = [batch.columns(), added.columns()].concat();
                batches.push(RecordBatch::try_new(schema.clone(), columns).map_err(unreadable)?);
                start += batch.num_rows();
            }
            Ok(Self { schema, batches })
        })
    }

    /// Exports the table. `requested_schema` is ignored, which the interface allows.
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let _ = requested_schema;
        let batches = self.batches.clone().into_iter().map(Ok);
        let reader = RecordBatchIterator::new(batches, self.schema.clone());
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(reader)), CAPSULE_NAME)
    }
}

impl ArrowTable {
    /// Steps and ways under these names, in one batch.
    pub fn from_results(results: Results, nulls: Option<NullBuffer>, names: [String; 2]) -> Self {
        let fields = names.map(|name| Field::new(name, DataType::Int64, true));
        let schema = Arc::new(Schema::new(fields.to_vec()));
        let column = |values: Vec<i64>| -> ArrayRef {
            Arc::new(Int64Array::new(values.into(), nulls.clone()))
        };
        let columns = vec![column(results.steps), column(results.ways)];
        let batch = RecordBatch::try_new(schema.clone(), columns).expect("the schema is theirs");
        Self { schema, batches: vec![batch] }
    }
}

#[pymethods]
impl ArrowColumn {
    /// Reads the whole of an object's stream of arrays.
    #[new]
    fn new(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        read_stream(source, |stream| {
            let reader = ArrayStreamReader::try_new(stream).map_err(unreadable)?;
            Ok(Self { field: reader.field().clone(), chunks: read_all(reader)? })
        })
    }
}

impl ArrowColumn {
    pub fn rows(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.len()).sum()
    }

    pub fn nulls(&self) -> Option<NullBuffer> {
        let mut nulls = NullBufferBuilder::new(self.rows());
        for chunk in &self.chunks {
            match chunk.logical_nulls() {
                Some(of_chunk) => nulls.append_buffer(&of_chunk),
                None => nulls.append_n_non_nulls(chunk.len()),
            }
        }
        nulls.finish()
    }
}

#[allow(unsafe_code)]
fn read_stream<T: Send>(
    source: &Bound<'_, PyAny>,
    read: impl FnOnce(FFI_ArrowArrayStream) -> PyResult<T> + Send,
) -> PyResult<T> {
    let _reading = Reading::start()?;
    // Older versions of Polars have no default for the requested schema.
    let capsule = source.call_method1("__arrow_c_stream__", (source.py().None(),))?;
    let capsule = capsule.cast_into::<PyCapsule>()?;
    let pointer = capsule.pointer_checked(Some(CAPSULE_NAME))?;
    // SAFETY: a capsule of that name holds an `ArrowArrayStream`. This moves it out and leaves a
    // released one behind, as the interface asks of a consumer.
    let stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.as_ptr().cast()) };
    // The GIL is released because the stream's producer, such as DuckDB, may need it on other
    // threads.
    catch_panic(|| source.py().detach(|| read(stream)))
}

fn read_all<T>(reader: impl Iterator<Item = Result<T, ArrowError>>) -> PyResult<Vec<T>> {
    let mut items = vec![];
    for item in reader {
        check_exit()?;
        check_signals()?;
        items.push(item.map_err(unreadable)?);
    }
    Ok(items)
}

fn unreadable(error: ArrowError) -> PyErr {
    PyValueError::new_err(format!("cannot read the Arrow stream as a table: {error}"))
}
