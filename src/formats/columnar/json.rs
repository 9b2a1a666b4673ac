//! Prints the cells of a column as JSON.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::{ArrowError, DataType};

use super::display::{CellPrinter, cell_printer};

/// Numbers, truth values, lists and structs are themselves in JSON, and a map is a list of its
/// entries. Anything else is the string that text would have, and so are NaN and infinity.
pub fn json_printer(column: &ArrayRef) -> Result<CellPrinter<'_>, ArrowError> {
    let print = match column.data_type() {
        DataType::List(_) => {
            let lists = column.as_list::<i32>();
            list_printer(json_printer(lists.values())?, |row| span(lists.value_offsets(), row))
        }
        DataType::LargeList(_) => {
            let lists = column.as_list::<i64>();
            list_printer(json_printer(lists.values())?, |row| span(lists.value_offsets(), row))
        }
        &DataType::FixedSizeList(_, size) => {
            let (items, size) = (column.as_fixed_size_list().values(), size as usize);
            list_printer(json_printer(items)?, move |row| row * size..(row + 1) * size)
        }
        DataType::Struct(_) => object_printer(column.as_struct())?,
        DataType::Map(..) => {
            let maps = column.as_map();
            list_printer(object_printer(maps.entries())?, |row| span(maps.value_offsets(), row))
        }
        _ => scalar_printer(column)?,
    };
    let nulls = column.logical_nulls();
    Ok(Box::new(move |row, json| {
        if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
            json.push_str("null");
            return Ok(());
        }
        print(row, json)
    }))
}

fn span<T: Copy + Into<i64>>(offsets: &[T], row: usize) -> Range<usize> {
    offsets[row].into() as usize..offsets[row + 1].into() as usize
}

fn scalar_printer(column: &ArrayRef) -> Result<CellPrinter<'_>, ArrowError> {
    let print = cell_printer(column)?;
    let is_bool = column.data_type() == &DataType::Boolean;
    let is_numeric = column.data_type().is_numeric();
    Ok(Box::new(move |row, json| {
        let start = json.len();
        print(row, json)?;
        if !(is_bool || is_numeric && json.ends_with(|last: char| last.is_ascii_digit())) {
            let string = to_string(&json[start..]);
            json.replace_range(start.., &string);
        }
        Ok(())
    }))
}

/// Prints the items of a row as a list.
fn list_printer<'a>(
    print_item: CellPrinter<'a>,
    items_of: impl Fn(usize) -> Range<usize> + 'a,
) -> CellPrinter<'a> {
    Box::new(move |row, json| {
        json.push('[');
        for (place, item) in items_of(row).enumerate() {
            json.push_str(if place > 0 { "," } else { "" });
            print_item(item, json)?;
        }
        json.push(']');
        Ok(())
    })
}

fn object_printer(structs: &arrow_array::StructArray) -> Result<CellPrinter<'_>, ArrowError> {
    let mut members = vec![];
    for (field, values) in structs.fields().iter().zip(structs.columns()) {
        let comma = if members.is_empty() { "" } else { "," };
        members.push((format!("{comma}{}:", to_string(field.name())), json_printer(values)?));
    }
    Ok(Box::new(move |row, json| {
        json.push('{');
        for (key, print_value) in &members {
            json.push_str(key);
            print_value(row, json)?;
        }
        json.push('}');
        Ok(())
    }))
}

fn to_string(text: &str) -> String {
    serde_json::to_string(text).expect("any text is a JSON string")
}
