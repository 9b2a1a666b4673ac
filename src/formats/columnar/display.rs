//! Prints the cells of a column as text.

use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType};

use super::types::contains;

/// Writes the cell in a row to an empty string. A null adds nothing.
pub type CellPrinter<'a> = Box<dyn Fn(usize, &mut String) -> Result<(), ArrowError> + 'a>;

/// `arrow_cast` prints any type, but is built without optimisation. So ids and names, which are the
/// usual kept columns, are printed here.
pub fn cell_printer(column: &ArrayRef) -> Result<CellPrinter<'_>, ArrowError> {
    Ok(match column.data_type() {
        DataType::Int32 => integer_printer::<Int32Type>(column),
        DataType::Int64 => integer_printer::<Int64Type>(column),
        DataType::Utf8 => {
            let strings = column.as_string::<i32>();
            Box::new(move |row, text| {
                if strings.is_valid(row) {
                    text.push_str(strings.value(row));
                }
                Ok(())
            })
        }
        _ => {
            const OPTIONS: &FormatOptions = &FormatOptions::new().with_display_error(false);
            let formatter = ArrayFormatter::try_new(column, OPTIONS)?;
            let has_durations =
                contains(column.data_type(), |it| matches!(it, DataType::Duration(_)));
            Box::new(move |row, text| {
                formatter.value(row).write(text)?;
                // This is how `arrow_cast` reports a duration that it cannot print.
                if has_durations && text.contains("<invalid>") {
                    return Err(ArrowError::CastError("the duration is too long".into()));
                }
                Ok(())
            })
        }
    })
}

fn integer_printer<T: ArrowPrimitiveType<Native: itoa::Integer>>(
    column: &ArrayRef,
) -> CellPrinter<'_> {
    let integers = column.as_primitive::<T>();
    Box::new(move |row, text| {
        if integers.is_valid(row) {
            text.push_str(itoa::Buffer::new().format(integers.value(row)));
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::{Int32Array, Int64Array, StringArray};
    use arrow_cast::display::array_value_to_string;

    use super::*;

    #[test]
    fn the_usual_types_print_as_in_arrow_cast() {
        let columns: [ArrayRef; 3] = [
            Arc::new(Int32Array::from(vec![Some(i32::MIN), None, Some(0), Some(i32::MAX)])),
            Arc::new(Int64Array::from(vec![Some(i64::MIN), None, Some(0), Some(i64::MAX)])),
            Arc::new(StringArray::from(vec![Some("a, é"), None, Some(""), Some("007")])),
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
