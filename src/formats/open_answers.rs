//! Opens another program's answers in any format.

use std::io::Cursor;

use super::claims::{AnswerOptions, AnswerReader};
use super::format::Format;
use super::sniff;
use crate::error::{Error, Result, Setting};
use crate::io::{Endpoint, Input};
use crate::rows::{Field, ReadOptions, Schema};

/// Opens `endpoint`, which answers `queries`. Unless given, the `fields` are what its header or
/// shape shows. Of the options to `read`, the decimal mark, the separator and the memory apply.
pub fn open_answers(
    endpoint: &Endpoint,
    chosen: Option<Format>,
    fields: Option<&[Field]>,
    read: &ReadOptions,
    queries: &Schema,
) -> Result<Box<dyn AnswerReader>> {
    fields.map_or(Ok(()), check_gradable)?;
    let (input, format) = sniff::open(endpoint, chosen, false)?;
    if fields.is_some_and(|fields| fields.contains(&Field::Route)) && !format.holds_text() {
        let problem = format!("{format} holds no routes; leave `route` out of ");
        return Err(Error::naming(problem, Setting::Fields, ""));
    }
    let options = AnswerOptions::new(fields, read, &queries.shadowed_fields);
    let reader = (format.open_answers)(input, &options)?;
    check_gradable(reader.fields())?;
    Ok(reader)
}

/// Opens what a program has printed, as text with these `fields`.
pub fn open_printed_answers(text: Vec<u8>, fields: &[Field]) -> Result<Box<dyn AnswerReader>> {
    let input = Input::from_reader("the output", Cursor::new(text));
    let read = ReadOptions::default();
    (Format::JUDGE.open_answers)(input, &AnswerOptions::new(Some(fields), &read, &[]))
}

/// Fails unless answers with these `fields` can be right or wrong.
pub fn check_gradable(fields: &[Field]) -> Result<()> {
    if fields.contains(&Field::File) {
        return Err(Error::naming(
            "`file` cannot be checked; leave it out of ",
            Setting::Fields,
            "",
        ));
    }
    if !fields.iter().any(|field| Field::GRADED.contains(field)) {
        let problem = "there is nothing to check unless ";
        return Err(Error::naming(problem, Setting::Fields, " has steps, ways or route"));
    }
    Ok(())
}
