//! Prints the cells of a column as text.

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayAccessor, ArrayRef, ArrowPrimitiveType, PrimitiveArray, downcast_integer_array,
};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType};

use super::types::contains;

/// Writes the cell in a row to an empty string. A null adds nothing.
pub type CellPrinter<'a> = Box<dyn Fn(usize, &mut String) -> Result<(), ArrowError> + 'a>;

/// `arrow_cast` prints any type, but is built without optimisation. So integers and strings, which
/// are the usual kept columns, are printed here.
pub fn cell_printer(column: &ArrayRef) -> Result<CellPrinter<'_>, ArrowError> {
    Ok(downcast_integer_array!(
        column => integer_printer(column),
        DataType::Utf8 => string_printer(column.as_string::<i32>()),
        DataType::LargeUtf8 => string_printer(column.as_string::<i64>()),
        DataType::Utf8View => string_printer(column.as_string_view()),
        _ => general_printer(column)?,
    ))
}

fn integer_printer<T: ArrowPrimitiveType<Native: itoa::Integer>>(
    integers: &PrimitiveArray<T>,
) -> CellPrinter<'_> {
    Box::new(move |row, text| {
        if integers.is_valid(row) {
            text.push_str(itoa::Buffer::new().format(integers.value(row)));
        }
        Ok(())
    })
}

fn string_printer<'a>(strings: impl ArrayAccessor<Item = &'a str> + 'a) -> CellPrinter<'a> {
    Box::new(move |row, text| {
        if strings.is_valid(row) {
            text.push_str(strings.value(row));
        }
        Ok(())
    })
}

fn general_printer(column: &ArrayRef) -> Result<CellPrinter<'_>, ArrowError> {
    const OPTIONS: &FormatOptions = &FormatOptions::new().with_display_error(false);
    let formatter = ArrayFormatter::try_new(column, OPTIONS)?;
    let has_durations = contains(column.data_type(), |it| matches!(it, DataType::Duration(_)));
    Ok(Box::new(move |row, text| {
        formatter.value(row).write(text)?;
        // This is how `arrow_cast` reports a duration that it cannot print.
        if has_durations && text.contains("<invalid>") {
            return Err(ArrowError::CastError("the duration is too long".into()));
        }
        Ok(())
    }))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::{
        Int8Array, Int16Array, Int32Array, Int64Array, LargeStringArray, StringArray,
        StringViewArray, UInt8Array, UInt16Array, UInt32Array, UInt64Array,
    };
    use arrow_cast::display::array_value_to_string;

    use super::*;

    #[test]
    fn integers_and_strings_print_as_in_arrow_cast() {
        let strings = vec![Some("a, é"), None, Some(""), Some("007"), Some("too long for a view")];
        let columns: [ArrayRef; 11] = [
            Arc::new(Int8Array::from(vec![Some(i8::MIN), None, Some(0), Some(i8::MAX)])),
            Arc::new(Int16Array::from(vec![Some(i16::MIN), None, Some(0), Some(i16::MAX)])),
            Arc::new(Int32Array::from(vec![Some(i32::MIN), None, Some(0), Some(i32::MAX)])),
            Arc::new(Int64Array::from(vec![Some(i64::MIN), None, Some(0), Some(i64::MAX)])),
            Arc::new(UInt8Array::from(vec![Some(0), None, Some(u8::MAX)])),
            Arc::new(UInt16Array::from(vec![Some(0), None, Some(u16::MAX)])),
            Arc::new(UInt32Array::from(vec![Some(0), None, Some(u32::MAX)])),
            Arc::new(UInt64Array::from(vec![Some(0), None, Some(u64::MAX)])),
            Arc::new(StringArray::from(strings.clone())),
            Arc::new(LargeStringArray::from(strings.clone())),
            Arc::new(StringViewArray::from(strings)),
        ];
        for column in &columns {
            for row in 0..column.len() {
                let mut text = String::new();
                cell_printer(column).unwrap()(row, &mut text).unwrap();
                assert_eq!(text, array_value_to_string(column, row).unwrap());
            }
        }
    }
}
