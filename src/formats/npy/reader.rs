//! Finds the columns of queries or answers in an array.

use super::header::Header;
use super::literal::tuple;
use crate::error::{Error, Remedy, Result};
use crate::formats::binary::{ArrayAnswers, BinaryReader, refuse_text_settings};
use crate::formats::claims::{AnswerOptions, AnswerReader, find_columns};
use crate::formats::reader::ReadRequest;
use crate::formats::reader::Reader;
use crate::io::Input;

/// N and K are the columns chosen, or else are found as in text.
pub fn open_queries(mut input: Input, options: &ReadRequest<'_>) -> Result<Box<dyn Reader>> {
    refuse_text_settings(&input, "npy", options.read, true)?;
    let header = Header::read(&mut input)?;
    let wrong_shape = || {
        let problem = format!("the array has shape {}, not (Q, 2)", tuple(&header.shape));
        Error::data_with(input.name(), problem, Remedy::ReshapeOrChooseColumns)
    };
    let layout = header.layout().ok_or_else(wrong_shape)?;
    let names = layout.names();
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
        && let Some(columns) =
            find_columns(&layout.names().unwrap_or_default(), layout.width(), options.fields)
    {
        return Ok(Box::new(ArrayAnswers::new(input, &layout, columns)?));
    }
    let problem = format!("the array has shape {}", tuple(&header.shape));
    Err(Error::data_with(input.name(), problem, Remedy::NameFields))
}
