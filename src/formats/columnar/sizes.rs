//! Estimates the size of each row from its values alone, however the arrays store them. Groups of
//! output rows end by these sizes, so they must not depend on how the input was cut into chunks.

use arrow_array::cast::AsArray;
use arrow_array::types::{ByteArrayType, ByteViewType};
use arrow_array::{Array, ArrayRef, GenericByteArray, GenericByteViewArray};
use arrow_buffer::ArrowNativeType;
use arrow_schema::DataType;

use super::arrays::dictionary_keys;

/// The bytes of each row of `columns`, with dictionaries expanded. There must be a column.
pub fn row_sizes(columns: &[ArrayRef]) -> Vec<u64> {
    let mut sizes = vec![0; columns[0].len()];
    for column in columns {
        add_row_sizes(column, &mut sizes);
    }
    sizes
}

fn add_row_sizes(array: &dyn Array, sizes: &mut [u64]) {
    let mut add = |size_of_row: &dyn Fn(usize) -> u64| add_each(array, sizes, size_of_row);
    match array.data_type() {
        DataType::Utf8 => add_lengths(array.as_string::<i32>(), sizes),
        DataType::LargeUtf8 => add_lengths(array.as_string::<i64>(), sizes),
        DataType::Utf8View => add_view_lengths(array.as_string_view(), sizes),
        DataType::Binary => add_lengths(array.as_binary::<i32>(), sizes),
        DataType::LargeBinary => add_lengths(array.as_binary::<i64>(), sizes),
        DataType::BinaryView => add_view_lengths(array.as_binary_view(), sizes),
        DataType::FixedSizeBinary(width) => add(&|_| *width as u64),
        DataType::List(_) => add(&|row| total_size(&array.as_list::<i32>().value(row))),
        DataType::LargeList(_) => add(&|row| total_size(&array.as_list::<i64>().value(row))),
        DataType::FixedSizeList(..) => {
            add(&|row| total_size(&array.as_fixed_size_list().value(row)))
        }
        DataType::Map(..) => add(&|row| total_size(&array.as_map().value(row))),
        DataType::Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
            let (keys, entries) = (dictionary_keys(array), array.as_any_dictionary().values());
            // Measure each row or each entry, whichever are fewer.
            if entries.len() > keys.len() {
                return add(&|row| total_size(&entries.slice(keys[row], 1)));
            }
            let mut entry_sizes = vec![0; entries.len()];
            add_row_sizes(entries, &mut entry_sizes);
            add(&|row| entry_sizes[keys[row]]);
        }
        DataType::Dictionary(..) => add(&|_| 0),
        DataType::Struct(_) => {
            for column in array.as_struct().columns() {
                add_row_sizes(column, sizes);
            }
        }
        other => {
            let width = other.primitive_width().unwrap_or(1) as u64;
            sizes.iter_mut().for_each(|size| *size += width);
        }
    }
}

fn add_lengths<T: ByteArrayType>(array: &GenericByteArray<T>, sizes: &mut [u64]) {
    let offsets = array.value_offsets();
    add_each(array, sizes, |row| (offsets[row + 1] - offsets[row]).as_usize() as u64);
}

fn add_view_lengths<T: ByteViewType>(array: &GenericByteViewArray<T>, sizes: &mut [u64]) {
    let views = array.views();
    // A view has its length in its low 32 bits.
    add_each(array, sizes, |row| u64::from(views[row] as u32));
}

/// Adds the size of each row of an `array` whose rows differ in size.
fn add_each(array: &dyn Array, sizes: &mut [u64], size_of_row: impl Fn(usize) -> u64) {
    const OFFSET_BYTES: u64 = 8;
    let nulls = array.nulls();
    for (row, size) in sizes.iter_mut().enumerate() {
        let is_valid = nulls.is_none_or(|nulls| nulls.is_valid(row));
        *size += OFFSET_BYTES + if is_valid { size_of_row(row) } else { 0 };
    }
}

fn total_size(array: &dyn Array) -> u64 {
    if array.data_type() == &DataType::Null {
        return array.len() as u64;
    }
    let mut sizes = vec![0; array.len()];
    add_row_sizes(array, &mut sizes);
    sizes.iter().sum()
}
