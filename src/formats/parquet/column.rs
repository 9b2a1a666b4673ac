//! Encodes one column of one row group.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef};
use arrow_buffer::ArrowNativeType;
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, FieldRef, Schema};
use parquet::arrow::ArrowSchemaConverter;
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves,
};
use parquet::basic::{Compression, Encoding, LogicalType, Type};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;

use super::types::to_storable;
use crate::formats::columnar::{concatenate, take_rows};
use crate::simd::Simd;

type Result<T> = std::result::Result<T, ArrowError>;

/// fastparquet misreads deltas that are packed in over 28 bits. Between integers that lie closer
/// together than this, none is.
const MAX_DELTA_SPREAD: u128 = 1 << 27;

/// A group of so many rows has no long cells to speak of, so its flat columns are encoded in one go.
const MIN_LIGHT_ROWS: usize = 1 << 13;

/// Encodes the `pieces` of a column, whose group has these `slices`. Returns a chunk for each leaf.
pub fn encode(
    field: &FieldRef,
    pieces: Vec<ArrayRef>,
    slices: &[usize],
) -> Result<Vec<ArrowColumnChunk>> {
    let mut pieces = pieces.iter().map(to_storable).collect::<Result<VecDeque<_>>>()?;
    let mut writers = leaf_writers(field, has_small_deltas(&pieces))?;
    let rows = [slices.iter().sum()];
    let is_light = !field.data_type().is_nested() && rows[0] >= MIN_LIGHT_ROWS;
    let slices = if is_light { &rows } else { slices };
    // Written one by one, the pieces would decide where pages end, and so would the thread count.
    for &rows in slices {
        let slice = concatenate(&take_rows(&mut pieces, rows))?;
        for (writer, leaf) in writers.iter_mut().zip(compute_leaves(field, &slice)?) {
            writer.write(&leaf)?;
        }
    }
    writers.into_iter().map(|writer| Ok(writer.close()?)).collect()
}

/// Integers are delta-packed if `packs_deltas`, which for answers is smaller than a dictionary or zstd,
/// and faster than either. Other columns get what most writers give them: a dictionary, and Snappy.
fn leaf_writers(field: &FieldRef, packs_deltas: bool) -> Result<Vec<ArrowColumnWriter>> {
    let schema = Arc::new(Schema::new([field.clone()]));
    let leaves = ArrowSchemaConverter::new().convert(&schema)?;
    // No page index is written, as it would stay in memory until the footer.
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true);
    for leaf in leaves.columns() {
        let path = || leaf.path().clone();
        if matches!(leaf.physical_type(), Type::INT32 | Type::INT64) {
            let encoding =
                if packs_deltas { Encoding::DELTA_BINARY_PACKED } else { Encoding::PLAIN };
            properties = properties
                .set_column_dictionary_enabled(path(), false)
                .set_column_encoding(path(), encoding);
        } else if matches!(leaf.physical_type(), Type::FLOAT | Type::DOUBLE)
            || leaf.logical_type_ref() == Some(&LogicalType::Float16)
        {
            // Their least and greatest would be by another order than the footer declares.
            properties = properties.set_column_statistics_enabled(path(), EnabledStatistics::None);
        }
    }
    let properties = Arc::new(properties.build());
    let file = SerializedFileWriter::new(io::sink(), leaves.root_schema_ptr(), properties)?;
    Ok(ArrowRowGroupWriterFactory::try_new(&file, schema)?.create_column_writers(0)?)
}

/// Whether these are the pieces of a flat column whose values lie close together.
fn has_small_deltas(pieces: &VecDeque<ArrayRef>) -> bool {
    let (mut least, mut greatest, simd) = (i128::MAX, i128::MIN, Simd::detect());
    for piece in pieces {
        let data = piece.to_data();
        let bounds = match piece.data_type().primitive_width() {
            _ if piece.data_type().is_floating() => return false,
            Some(1 | 2) => return true,
            Some(4) => bounds::<i32>(&data, simd),
            Some(8) => bounds::<i64>(&data, simd),
            _ => return false,
        };
        if let Some([low, high]) = bounds {
            (least, greatest) = (least.min(low), greatest.max(high));
        }
    }
    least > greatest || greatest.abs_diff(least) < MAX_DELTA_SPREAD
}

/// The least and the greatest value, read as the signed integers that Parquet stores.
fn bounds<T: ArrowNativeType + Ord + Into<i128>>(
    data: &ArrayData,
    simd: Simd,
) -> Option<[i128; 2]> {
    let values = &data.buffer::<T>(0)[..data.len()];
    let bounds = match data.nulls() {
        None => simd.run(
            #[inline(always)]
            || least_and_greatest(values.iter().copied()),
        ),
        Some(nulls) => least_and_greatest(nulls.valid_indices().map(|row| values[row])),
    };
    Some(bounds?.map(Into::into))
}

#[inline(always)]
fn least_and_greatest<T: Copy + Ord>(mut values: impl Iterator<Item = T>) -> Option<[T; 2]> {
    let mut least = values.next()?;
    let mut greatest = least;
    for value in values {
        least = least.min(value);
        greatest = greatest.max(value);
    }
    Some([least, greatest])
}
