//! Converts the kept cells of any input to the column types of the output.

use std::sync::Arc;

use arrow_array::builder::{Float64Builder, Int64Builder, StringBuilder};
use arrow_array::{Array, ArrayRef, new_null_array};
use arrow_schema::{DataType, Field, Fields};

use super::arrays::cast_exactly;
use super::types::mean_the_same;
use crate::error::{Error, Result};
use crate::formats::writer::Rows;
use crate::rows::{KeptTypes, Marks, WriteOptions, is_null, quote, trim};

/// The kept columns of the output. Text has no types, and guessing would turn the id `007` into 7,
/// so its columns are strings, except for N and K.
pub fn kept_fields(options: &WriteOptions) -> Fields {
    if let Some(schema) = &options.kept_types.schema {
        return schema.fields().clone();
    }
    let mut fields = vec![];
    for (column, name) in options.kept_names_as_keys().into_iter().enumerate() {
        let is_position = options.kept_types.positions.contains(&column);
        let data_type = if is_position { DataType::Int64 } else { DataType::Utf8 };
        fields.push(Field::new(name, data_type, true));
    }
    fields.into()
}

/// The kept cells of `rows`, as columns of these `fields`.
pub fn kept_columns(rows: &Rows<'_>, fields: &Fields, types: &KeptTypes) -> Result<Vec<ArrayRef>> {
    let mut columns = vec![];
    for (column, field) in fields.iter().enumerate() {
        let converted = match &rows.kept.columns {
            Some(kept) => {
                let values = kept.rows.column(column).slice(rows.range.start, rows.range.len());
                convert(&values, kept.rows.schema_ref().field(column), field)
            }
            None => {
                let cells =
                    rows.range.clone().map(|row| rows.kept.get(row * fields.len() + column));
                if types.positions.contains(&column) && field.data_type().is_numeric() {
                    let own = Field::new("", DataType::Int64, true);
                    parse_positions(cells, types.marks)
                        .and_then(|array| convert(&array, &own, field))
                } else if field.data_type() == &DataType::Float64 {
                    parse_floats(cells)
                } else {
                    parse_text(cells, field)
                }
            }
        };
        columns.push(converted.map_err(|problem| {
            Error::data(rows.file, format!("column {}: {problem}", quote(field.name().as_bytes())))
        })?);
    }
    Ok(columns)
}

/// Converts a column from its `own` type to the one that it has in the `first` part, if no value changes.
fn convert(array: &ArrayRef, own: &Field, first: &Field) -> Result<ArrayRef, String> {
    let (is_compatible, data_type) = (mean_the_same(own, first), first.data_type());
    if is_compatible && array.data_type() == data_type {
        return Ok(array.clone());
    }
    if array.logical_null_count() == array.len() {
        return Ok(new_null_array(data_type, array.len()));
    }
    if array.data_type() == data_type {
        return Err("its categories or units are not those of the first part; give the parts the \
                    same types, or solve each by itself"
            .into());
    }
    let converted = if is_compatible { cast_exactly(array, data_type) } else { None };
    converted.ok_or_else(|| type_mismatch(array.data_type(), data_type))
}

fn type_mismatch(own: impl std::fmt::Display, first: &DataType) -> String {
    format!(
        "its {own} values do not fit {first}, the type in the first part; give the parts the same \
         types, or solve each by itself"
    )
}

fn parse_positions<'a>(
    cells: impl Iterator<Item = &'a [u8]>,
    marks: Marks,
) -> Result<ArrayRef, String> {
    let mut positions = Int64Builder::new();
    for cell in cells.map(trim) {
        match marks.parse(cell).ok().and_then(|position| i64::try_from(position).ok()) {
            Some(position) => positions.append_value(position),
            None if is_null(cell) => positions.append_null(),
            None => return Err(format!("{} is no position; correct it", quote(cell))),
        }
    }
    Ok(Arc::new(positions.finish()))
}

fn parse_floats<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Result<ArrayRef, String> {
    let mut floats = Float64Builder::new();
    for cell in cells {
        let text = String::from_utf8_lossy(trim(cell));
        match text.parse().ok().filter(|&float| is_spelling_of(float, &text)) {
            Some(float) => floats.append_value(float),
            None if text.is_empty() => floats.append_null(),
            None => return Err(type_mismatch("text", &DataType::Float64)),
        }
    }
    Ok(Arc::new(floats.finish()))
}

/// Whether a program might write `float` as `text`. That rules out an id such as `007`, an integer
/// that was rounded, and a number that is out of range. A fraction is taken to be approximate already.
fn is_spelling_of(float: f64, text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let mantissa = unsigned.split(['e', 'E']).next().unwrap_or_default();
    match unsigned.as_bytes() {
        [b'+', ..] | [b'0', b'0'..=b'9', ..] => false,
        [first, ..] if first.is_ascii_alphabetic() => true,
        digits if digits.iter().all(u8::is_ascii_digit) => format!("{float:.0}") == text,
        _ if float == 0.0 => mantissa.bytes().all(|byte| matches!(byte, b'0' | b'.')),
        _ => float.is_finite(),
    }
}

/// An empty cell becomes a null.
fn parse_text<'a>(
    cells: impl ExactSizeIterator<Item = &'a [u8]> + Clone,
    field: &Field,
) -> Result<ArrayRef, String> {
    let mut strings =
        StringBuilder::with_capacity(cells.len(), cells.clone().map(<[u8]>::len).sum());
    for cell in cells {
        let not_utf8 = |_| format!("{} is not UTF-8; save the file in that encoding", quote(cell));
        let text = str::from_utf8(cell).map_err(not_utf8)?;
        strings.append_option((!text.is_empty()).then_some(text));
    }
    let strings: ArrayRef = Arc::new(strings.finish());
    convert(&strings, &Field::new("", DataType::Utf8, true), field)
}
