//! Finds the columns of queries or answers in an array.

use super::header::Header;
use crate::error::{Error, Remedy, Result};
use crate::formats::binary::BinaryReader;
use crate::formats::reader::{ReadRequest, Reader};
use crate::io::Input;
use crate::rows::AnswerRequest;

pub fn open(mut input: Input, request: &ReadRequest<'_>) -> Result<Box<dyn Reader>> {
    let header = Header::read(&mut input)?;
    Ok(Box::new(match request.answers {
        Some(answers) => open_answers(input, &header, answers)?,
        None => open_queries(input, &header, request)?,
    }))
}

/// N and K are the columns chosen, or else are found as in text.
fn open_queries(input: Input, header: &Header, request: &ReadRequest<'_>) -> Result<BinaryReader> {
    let wrong_shape = || {
        let problem = format!("the array has shape {}, not (Q, 2)", header.shape());
        Error::data_with(input.name(), problem, Remedy::ReshapeOrChooseColumns)
    };
    let layout = header.layout().ok_or_else(wrong_shape)?;
    let names = layout.names();
    let (chosen, width) = (&request.read.text.columns, layout.width());
    let needs_two = request.read.fixed.is_none();
    if needs_two && names.is_none() && width != 2 && (chosen.is_none() || width < 2) {
        return Err(wrong_shape());
    }
    if needs_two && width < 2 {
        let problem = "the array has no two fields for N and K; save both in it";
        return Err(Error::data(input.name(), problem));
    }
    let columns = request.read.find_columns(names.as_ref(), width);
    let columns = columns.map_err(|diagnostic| Error::in_file(input.name(), None, diagnostic))?;
    BinaryReader::of_queries(input, &layout, columns, request)
}

fn open_answers(input: Input, header: &Header, answers: AnswerRequest<'_>) -> Result<BinaryReader> {
    if let Some(layout) = header.layout()
        && let Some(columns) = answers.find(&layout.names().unwrap_or_default(), layout.width())
    {
        return BinaryReader::of_answers(input, &layout, columns);
    }
    let problem = format!("the array has shape {}", header.shape());
    Err(Error::data_with(input.name(), problem, Remedy::NameFields))
}
