//! Finds the columns of queries or answers in an array.

use super::header::Header;
use crate::error::{Error, Remedy, Result};
use crate::formats::binary::BinaryReader;
use crate::formats::reader::{ReadRequest, Reader};
use crate::io::Input;
use crate::rows::{AnswerColumns, Schema};

pub fn open(
    input: &mut Input,
    request: &ReadRequest<'_>,
    schema: &mut Schema,
) -> Result<Box<dyn Reader>> {
    let header = Header::read(input)?;
    let Some(answers) = request.answers else {
        return open_queries(input, &header, request, schema);
    };
    if let Some(layout) = header.layout()
        && let Some(columns) = answers.find(&layout.names().unwrap_or_default(), layout.width())
    {
        let places: Vec<_> = columns.graded.iter().map(|&(_, column)| column).collect();
        // The route could not be graded, so there is no point in telling of it.
        schema.answer_columns = Some(AnswerColumns { has_route: false, ..columns });
        return BinaryReader::open(input, &layout, &places, request);
    }
    let problem = format!("the array has shape {}", header.shape());
    Err(Error::data_with(input.name(), problem, Remedy::NameFields))
}

/// N and K are the columns chosen, or else are found as in text.
fn open_queries(
    input: &mut Input,
    header: &Header,
    request: &ReadRequest<'_>,
    schema: &mut Schema,
) -> Result<Box<dyn Reader>> {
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
    schema.end_names = names.map(|names| columns.map(|column| names[column].clone()));
    BinaryReader::open(input, &layout, &columns, request)
}
