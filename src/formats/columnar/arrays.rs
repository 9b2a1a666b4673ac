//! Operations on arrays of any type, nested ones too.
//!
//! Rows are copied with `MutableArrayData`. `arrow_select` could do it too, but is built without
//! optimisation, which saves a tenth of the time of a build.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    AnyDictionaryArray, Array, ArrayRef, BinaryViewArray, StringViewArray,
    downcast_dictionary_array, make_array, new_null_array,
};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_data::ArrayData;
use arrow_data::transform::MutableArrayData;
use arrow_schema::{ArrowError, DataType};

use super::types::map_children;

type Result<T> = std::result::Result<T, ArrowError>;

/// Copies `arrays` into one. The result shares no memory with them but their dictionaries, and its
/// bytes do not depend on where one ended and the next began.
pub fn concatenate(arrays: &[ArrayRef]) -> Result<ArrayRef> {
    let data: Vec<ArrayData> = arrays.iter().map(|array| array.to_data()).collect();
    let rows = data.iter().map(ArrayData::len).sum();
    let mut joined = MutableArrayData::new(data.iter().collect(), false, rows);
    for (index, array) in data.iter().enumerate() {
        joined.try_extend(index, 0, array.len())?;
    }
    finish_copy(joined)
}

/// Copies these `rows` of `array`. The result shares no memory with it but its dictionaries.
pub fn copy_rows(array: &ArrayRef, rows: &[usize]) -> Result<ArrayRef> {
    let data = array.to_data();
    let mut copy = MutableArrayData::new(vec![&data], false, rows.len());
    for run in rows.chunk_by(|&row, &next| row + 1 == next) {
        copy.try_extend(0, run[0], run[0] + run.len())?;
    }
    finish_copy(copy)
}

/// Also copies the bytes of string and binary views, which still point into the originals.
fn finish_copy(copy: MutableArrayData<'_>) -> Result<ArrayRef> {
    let is_view = |data_type: &_| matches!(data_type, DataType::Utf8View | DataType::BinaryView);
    map_arrays(&make_array(copy.freeze()), is_view, &mut |views| {
        Ok(match views.as_string_view_opt() {
            Some(strings) => Arc::new(strings.iter().collect::<StringViewArray>()),
            None => Arc::new(views.as_binary_view().iter().collect::<BinaryViewArray>()),
        })
    })
}

/// Applies `replace` to each dictionary array within `array`, depth first.
pub fn map_dictionaries(
    array: &ArrayRef,
    mut replace: impl FnMut(&ArrayRef) -> Result<ArrayRef>,
) -> Result<ArrayRef> {
    map_arrays(array, |data_type| matches!(data_type, DataType::Dictionary(..)), &mut replace)
}

/// The keys of a dictionary `array` that has entries. Even the key of a null is in range.
pub fn dictionary_keys(array: &dyn Array) -> Vec<usize> {
    // Naming the type of the keys has the loop compiled here, where it is optimised.
    downcast_dictionary_array!(
        array => array.normalized_keys(),
        other => unreachable!("{other} is no dictionary"),
    )
}

/// Replaces each dictionary array within `array` by a plain array of the same values.
pub fn expand_dictionaries(array: &ArrayRef) -> Result<ArrayRef> {
    map_dictionaries(array, |array| {
        let entries = array.as_any_dictionary().values().to_data();
        if entries.is_empty() {
            return Ok(new_null_array(entries.data_type(), array.len()));
        }
        let nulls = array.nulls();
        let mut values = MutableArrayData::new(vec![&entries], nulls.is_some(), array.len());
        for (row, key) in dictionary_keys(array).into_iter().enumerate() {
            if nulls.is_some_and(|nulls| nulls.is_null(row)) {
                values.try_extend_nulls(1)?;
            } else {
                values.try_extend(0, key, key + 1)?;
            }
        }
        Ok(make_array(values.freeze()))
    })
}

/// Applies `replace` to each array within `array` whose type `is_wanted`, depth first. It does not
/// look into dictionaries.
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

/// `array` cast to `data_type`, or `None` if casting it back would not give the same values.
pub fn cast_exactly(array: &ArrayRef, data_type: &DataType) -> Option<ArrayRef> {
    let options = CastOptions { safe: false, ..CastOptions::default() };
    let new = cast_with_options(array, data_type, &options).ok()?;
    let back = cast_with_options(&new, array.data_type(), &options).ok()?;
    (&back == array).then_some(new)
}
