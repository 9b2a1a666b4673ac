//! Operations on arrays of any type, nested ones too.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BinaryViewArray, StringViewArray, make_array};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_data::ArrayData;
use arrow_data::transform::MutableArrayData;
use arrow_schema::{ArrowError, DataType};
use arrow_select::take::take;

use super::types::map_children;

type Result<T> = std::result::Result<T, ArrowError>;

/// Copies `arrays` end to end. The result holds nothing else of them but their dictionaries, and its
/// bytes do not depend on where one ended and the next began.
pub fn concatenate(arrays: &[ArrayRef]) -> Result<ArrayRef> {
    let data: Vec<ArrayData> = arrays.iter().map(|array| array.to_data()).collect();
    let rows = data.iter().map(ArrayData::len).sum();
    let mut joined = MutableArrayData::new(data.iter().collect(), false, rows);
    for (index, part) in data.iter().enumerate() {
        joined.try_extend(index, 0, part.len())?;
    }
    // Views still point into the buffers of the originals.
    let is_view = |data_type: &_| matches!(data_type, DataType::Utf8View | DataType::BinaryView);
    map_arrays(&make_array(joined.freeze()), is_view, &mut |views| {
        Ok(match views.as_string_view_opt() {
            Some(strings) => Arc::new(strings.iter().collect::<StringViewArray>()),
            None => Arc::new(views.as_binary_view().iter().collect::<BinaryViewArray>()),
        })
    })
}

/// Puts what `replace` makes of each dictionary array within `array` in its place, depth first.
pub fn map_dictionaries(
    array: &ArrayRef,
    mut replace: impl FnMut(&ArrayRef) -> Result<ArrayRef>,
) -> Result<ArrayRef> {
    map_arrays(array, |data_type| matches!(data_type, DataType::Dictionary(..)), &mut replace)
}

/// Replaces the keys of each dictionary array within `array` by their values.
pub fn spell_out(array: &ArrayRef) -> Result<ArrayRef> {
    map_dictionaries(array, |array| {
        let dictionary = array.as_any_dictionary();
        take(dictionary.values(), dictionary.keys(), None)
    })
}

/// Puts what `replace` makes of each array within `array` whose type `is_wanted` in its place.
pub fn map_arrays(
    array: &ArrayRef,
    is_wanted: fn(&DataType) -> bool,
    replace: &mut dyn FnMut(&ArrayRef) -> Result<ArrayRef>,
) -> Result<ArrayRef> {
    if is_wanted(array.data_type()) {
        return replace(array);
    }
    let data = array.to_data();
    if data.child_data().is_empty() || matches!(data.data_type(), DataType::Dictionary(..)) {
        return Ok(array.clone());
    }
    let (mut children, mut has_changed) = (vec![], false);
    for child in data.child_data() {
        let old = make_array(child.clone());
        let new = map_arrays(&old, is_wanted, replace)?;
        has_changed |= !Arc::ptr_eq(&old, &new);
        children.push(new.to_data());
    }
    if !has_changed {
        return Ok(array.clone());
    }
    let mut new_types = children.iter().map(|child| child.data_type().clone());
    let data_type = map_children(data.data_type(), |field| {
        let new_type = new_types.next().expect("each field has a child");
        Arc::new(field.as_ref().clone().with_data_type(new_type))
    });
    Ok(make_array(data.into_builder().data_type(data_type).child_data(children).build()?))
}

/// The same instants in UTC, which can be printed without a table of time zones.
pub fn in_utc(array: &ArrayRef) -> Result<ArrayRef> {
    let has_zone = |data_type: &_| matches!(data_type, DataType::Timestamp(_, Some(_)));
    map_arrays(array, has_zone, &mut |times| {
        let &DataType::Timestamp(unit, _) = times.data_type() else { return Ok(times.clone()) };
        let data_type = DataType::Timestamp(unit, Some("+00:00".into()));
        Ok(make_array(times.to_data().into_builder().data_type(data_type).build()?))
    })
}

/// The values of `array` as another type, if they come back from it unchanged.
pub fn cast_exactly(array: &ArrayRef, data_type: &DataType) -> Option<ArrayRef> {
    let options = CastOptions { safe: false, ..CastOptions::default() };
    let new = cast_with_options(array, data_type, &options).ok()?;
    let back = cast_with_options(&new, array.data_type(), &options).ok()?;
    (&back == array).then_some(new)
}

/// Adds to each of `sizes` roughly the bytes of that row of `array`, with dictionaries spelled out.
/// They depend on its value alone.
pub fn add_row_sizes(array: &dyn Array, sizes: &mut [u64]) {
    const OFFSET_BYTES: u64 = 8;
    let mut add = |size_of_row: &dyn Fn(usize) -> u64| {
        for (row, size) in sizes.iter_mut().enumerate() {
            *size += OFFSET_BYTES + if array.is_valid(row) { size_of_row(row) } else { 0 };
        }
    };
    match array.data_type() {
        DataType::Utf8 => add(&|row| array.as_string::<i32>().value_length(row) as u64),
        DataType::LargeUtf8 => add(&|row| array.as_string::<i64>().value_length(row) as u64),
        DataType::Utf8View => add(&|row| array.as_string_view().value(row).len() as u64),
        DataType::Binary => add(&|row| array.as_binary::<i32>().value_length(row) as u64),
        DataType::LargeBinary => add(&|row| array.as_binary::<i64>().value_length(row) as u64),
        DataType::BinaryView => add(&|row| array.as_binary_view().value(row).len() as u64),
        DataType::FixedSizeBinary(width) => add(&|_| *width as u64),
        DataType::List(_) => add(&|row| total_size(&array.as_list::<i32>().value(row))),
        DataType::LargeList(_) => add(&|row| total_size(&array.as_list::<i64>().value(row))),
        DataType::FixedSizeList(..) => {
            add(&|row| total_size(&array.as_fixed_size_list().value(row)))
        }
        DataType::Map(..) => add(&|row| total_size(&array.as_map().value(row))),
        DataType::Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
            let dictionary = array.as_any_dictionary();
            let (keys, entries) = (dictionary.normalized_keys(), dictionary.values());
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

fn total_size(array: &dyn Array) -> u64 {
    if array.data_type() == &DataType::Null {
        return array.len() as u64;
    }
    let mut sizes = vec![0; array.len()];
    add_row_sizes(array, &mut sizes);
    sizes.iter().sum()
}
