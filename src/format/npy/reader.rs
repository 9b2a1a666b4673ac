//! Finds the columns of queries or answers in an array.

use super::header::Header;
use super::literal::tuple;
use crate::error::{Error, Remedy, Result};
use crate::format::binary::{ArrayAnswers, BinaryReader, Layout, refuse_text_settings};
use crate::format::claims::{AnswerOptions, AnswerReader};
use crate::format::field::Field;
use crate::format::reader::Reader;
use crate::format::spec::QueryOptions;
use crate::format::text::Cells;
use crate::io::Input;

/// N and K are the columns chosen, or else are found as in text.
pub fn open_queries(mut input: Input, options: &QueryOptions<'_>) -> Result<Box<dyn Reader>> {
    refuse_text_settings(&input, "npy", options.read, true)?;
    let header = Header::read(&mut input)?;
    let wrong_shape = || {
        let problem = format!("the array has shape {}, not (Q, 2)", tuple(&header.shape));
        Error::data_with(input.name(), problem, Remedy::ReshapeOrChooseColumns)
    };
    let layout = header.layout().ok_or_else(wrong_shape)?;
    let names = layout.names().as_deref().map(Cells::from_names);
    let (chosen, width) = (&options.read.text.columns, layout.width());
    let needs_two = options.read.fixed.is_none();
    if needs_two && names.is_none() && width != 2 && (chosen.is_none() || width < 2) {
        return Err(wrong_shape());
    }
    if needs_two && width < 2 {
        let problem = "the array has no two fields for N and K; save both in it";
        return Err(Error::data(input.name(), problem));
    }
    let columns = options.read.find_columns(names.as_ref(), width);
    let columns = columns.map_err(|diagnostic| Error::in_file(input.name(), None, diagnostic))?;
    Ok(Box::new(BinaryReader::new(input, &layout, columns, options)?))
}

/// The fields are those chosen, or else what the names or the shape show.
pub fn open_answers(
    mut input: Input,
    options: &AnswerOptions<'_>,
) -> Result<Box<dyn AnswerReader>> {
    let header = Header::read(&mut input)?;
    if let Some(layout) = header.layout()
        && let Some(columns) = find_columns(&layout, options.fields)
    {
        return Ok(Box::new(ArrayAnswers::new(input, &layout, columns)?));
    }
    let problem = format!("the array has shape {}", tuple(&header.shape));
    Err(Error::data_with(input.name(), problem, Remedy::NameFields))
}

/// Each field to grade and its column: by name where the names allow, or else by position.
fn find_columns(layout: &Layout, chosen: Option<&[Field]>) -> Option<Vec<(Field, usize)>> {
    let names = layout.names().unwrap_or_default();
    let mut named = vec![];
    for &field in chosen.unwrap_or(&Field::ALL) {
        let is_its_name = |name: &Vec<u8>| name.eq_ignore_ascii_case(field.name().as_bytes());
        named.extend(names.iter().position(is_its_name).map(|column| (field, column)));
    }
    let names_suffice = match chosen {
        Some(chosen) => named.len() == chosen.len(),
        None => named.iter().any(|(field, _)| Field::ANSWER.contains(field)),
    };
    if names_suffice {
        return Some(named);
    }
    let fields = chosen.unwrap_or(if layout.width() == 4 { Field::BOTH } else { Field::ANSWER });
    (fields.len() == layout.width()).then(|| fields.iter().copied().zip(0..).collect())
}
