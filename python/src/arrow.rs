//! An Arrow column, in any number of chunks, as a [`Column`] that is read in place.

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal32Type, Decimal64Type, Decimal128Type, DecimalType, Float16Type, Float32Type,
    Float64Type, Int8Type, Int16Type, Int32Type, Int64Type, UInt8Type, UInt16Type, UInt32Type,
    UInt64Type,
};
use arrow_array::{ArrayRef, ArrowPrimitiveType, PrimitiveArray};
use arrow_schema::{DataType, Field};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::column::{Column, NOT_A_POSITION, Number, integer_problem};

type ChunkReader = fn(&ArrayRef) -> Box<dyn Column>;

/// The values of null rows are arbitrary.
pub fn column(field: &Field, arrays: &[ArrayRef]) -> PyResult<Box<dyn Column>> {
    let read_chunk: ChunkReader = match field.data_type() {
        DataType::Int8 => numbers::<Int8Type>,
        DataType::Int16 => numbers::<Int16Type>,
        DataType::Int32 => numbers::<Int32Type>,
        DataType::Int64 => numbers::<Int64Type>,
        DataType::UInt8 => numbers::<UInt8Type>,
        DataType::UInt16 => numbers::<UInt16Type>,
        DataType::UInt32 => numbers::<UInt32Type>,
        DataType::UInt64 => numbers::<UInt64Type>,
        DataType::Float16 => numbers::<Float16Type>,
        DataType::Float32 => numbers::<Float32Type>,
        DataType::Float64 => numbers::<Float64Type>,
        DataType::Decimal32(_, 0..) => decimals::<Decimal32Type>,
        DataType::Decimal64(_, 0..) => decimals::<Decimal64Type>,
        DataType::Decimal128(_, 0..) => decimals::<Decimal128Type>,
        DataType::Null => |_| Box::new(Nulls),
        other => {
            let name = field.name();
            let problem = format!("column '{name}' has the type {other}; cast it to integers");
            return Err(PyTypeError::new_err(problem));
        }
    };
    let (mut chunks, mut start) = (vec![], 0);
    for array in arrays.iter().filter(|array| !array.is_empty()) {
        chunks.push(Chunk { start, rows: array.len(), values: read_chunk(array) });
        start += array.len();
    }
    Ok(Box::new(Chunked(chunks)))
}

struct Chunked(Vec<Chunk>);

struct Chunk {
    start: usize,
    rows: usize,
    values: Box<dyn Column>,
}

impl Chunked {
    fn chunk_of(&self, row: usize) -> &Chunk {
        &self.0[self.0.partition_point(|chunk| chunk.start <= row) - 1]
    }
}

impl Column for Chunked {
    fn read(&self, first: usize, queries: &mut [[u64; 2]], end: usize) {
        let mut done = 0;
        while done < queries.len() {
            let chunk = self.chunk_of(first + done);
            let place = first + done - chunk.start;
            let rows = (chunk.rows - place).min(queries.len() - done);
            chunk.values.read(place, &mut queries[done..][..rows], end);
            done += rows;
        }
    }

    fn problem(&self, row: usize) -> Option<String> {
        let chunk = self.chunk_of(row);
        chunk.values.problem(row - chunk.start)
    }

    fn as_slice(&self) -> Option<&[i64]> {
        match &self.0[..] {
            [only] => only.values.as_slice(),
            _ => None,
        }
    }
}

struct Numbers<T: ArrowPrimitiveType>(PrimitiveArray<T>);

fn numbers<T: ArrowPrimitiveType<Native: Number>>(array: &ArrayRef) -> Box<dyn Column> {
    Box::new(Numbers(array.as_primitive::<T>().clone()))
}

impl<T: ArrowPrimitiveType<Native: Number>> Column for Numbers<T> {
    fn read(&self, first: usize, queries: &mut [[u64; 2]], end: usize) {
        for (query, value) in queries.iter_mut().zip(&self.0.values()[first..]) {
            query[end] = value.position();
        }
    }

    fn problem(&self, row: usize) -> Option<String> {
        self.0.value(row).problem()
    }

    fn as_slice(&self) -> Option<&[i64]> {
        T::Native::IS_64_BIT_INTEGER.then(|| bytemuck::cast_slice(self.0.values()))
    }
}

/// DuckDB and Spark give sums of integers as decimals.
struct Decimals<T: DecimalType> {
    array: PrimitiveArray<T>,
    /// The stored integer that represents 1, which is 10^scale.
    unit: i128,
}

fn decimals<T: DecimalType<Native: Into<i128>>>(array: &ArrayRef) -> Box<dyn Column> {
    let array = array.as_primitive::<T>().clone();
    Box::new(Decimals { unit: 10i128.saturating_pow(array.scale() as u32), array })
}

impl<T: DecimalType<Native: Into<i128>>> Decimals<T> {
    fn whole_value(&self, row: usize) -> Option<i128> {
        let stored: i128 = self.array.value(row).into();
        (stored % self.unit == 0).then(|| stored / self.unit)
    }
}

impl<T: DecimalType<Native: Into<i128>>> Column for Decimals<T> {
    fn read(&self, first: usize, queries: &mut [[u64; 2]], end: usize) {
        for (row, query) in (first..).zip(queries) {
            let position = self.whole_value(row).and_then(|value| u64::try_from(value).ok());
            query[end] = position.unwrap_or(NOT_A_POSITION);
        }
    }

    fn problem(&self, row: usize) -> Option<String> {
        match self.whole_value(row) {
            Some(value) => integer_problem(value),
            None => Some(format!("{} is not a whole number", self.array.value_as_string(row))),
        }
    }

    fn as_slice(&self) -> Option<&[i64]> {
        None
    }
}

/// A column of Arrow's null type, which libraries infer when every value is missing.
struct Nulls;

impl Column for Nulls {
    fn read(&self, _first: usize, queries: &mut [[u64; 2]], end: usize) {
        for query in queries {
            query[end] = NOT_A_POSITION;
        }
    }

    fn problem(&self, _row: usize) -> Option<String> {
        Some("null is not a position".into())
    }

    fn as_slice(&self) -> Option<&[i64]> {
        None
    }
}
