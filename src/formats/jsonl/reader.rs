//! Opens JSON Lines, and cuts it into chunks of whole lines.

use std::sync::Arc;

use memchr::{memchr_iter, memrchr};

use super::decoder::{Copying, LineDecoder, QueryLines, Target};
use super::keys::{Keys, peek_line};
use crate::error::{Diagnostic, Error, Location, Result};
use crate::formats::cells::CellDecoder;
use crate::formats::reader::{ChunkSize, Next, RawChunk, ReadRequest, Reader};
use crate::io::Input;
use crate::rows::{
    AnswerRequest, Column, Field, Keep, MAX_ROW_BYTES, ReadOptions, Roles, Schema, find_name,
    quote, same_name,
};

/// A short object may stand for a row of many null cells, so chunks are limited in those too.
const MAX_CHUNK_CELLS: usize = 1 << 17;

struct JsonReader {
    decoder: Arc<LineDecoder>,
    /// A row over the limit ends the run, so the rest of it is not worth reading.
    has_met_long_row: bool,
}

pub fn open(
    input: &mut Input,
    request: &ReadRequest<'_>,
    schema: &mut Schema,
) -> Result<Box<dyn Reader>> {
    let mut keys = Keys::sample(input, |names| match request.answers {
        Some(answers) => has_answer_keys(names, answers),
        None => has_query_keys(names, request.read),
    })?;
    schema.location = Location::Line;
    schema.is_blank = keys.names.is_empty() && keys.are_all;
    let target = match request.answers {
        Some(answers) => find_answers(&mut keys, answers, request.read, schema),
        None => find_queries(&mut keys, request, schema).map(Target::Queries),
    };
    let target = target.map_err(|reason| Error::in_file(input.name(), None, reason))?;
    let decoder =
        Arc::new(LineDecoder { keys, target, has_fast_path: request.read.fast.is_some() });
    Ok(Box::new(JsonReader { decoder, has_met_long_row: false }))
}

fn has_answer_keys(names: &[Vec<u8>], answers: AnswerRequest<'_>) -> bool {
    let is_named = |field: &Field| find_name(names, field.name().as_bytes()).is_some();
    answers.fields.unwrap_or(Field::ANSWER).iter().all(is_named)
}

/// Whether no further key is needed to find N, K and the columns to keep.
fn has_query_keys(names: &Vec<Vec<u8>>, options: &ReadOptions) -> bool {
    let has_ends = match options.fixed.filter(|_| options.text.columns.is_none()) {
        Some(fixed) => fixed.named_column(names).is_some(),
        None => {
            Roles(options.text.columns.clone()).candidates(names).iter().all(|at| !at.is_empty())
        }
    };
    let has_kept = match &options.keep {
        None => true,
        Some(Keep::Table) => options.json_fields.is_some(),
        // The members of an object travel in a kept cell, so there must be one.
        Some(Keep::All) => options.json_fields.is_some() && names.len() > 2,
        Some(keep) => keep.columns(Some(names), names.len(), [0, 1]).is_ok(),
    };
    has_ends && has_kept
}

fn find_answers(
    keys: &mut Keys,
    answers: AnswerRequest<'_>,
    options: &ReadOptions,
    schema: &mut Schema,
) -> Result<Target, Diagnostic> {
    if schema.is_blank {
        let fields = answers.fields.unwrap_or(Field::ANSWER);
        fields.iter().for_each(|field| keys.add(field.name().as_bytes()));
    }
    let Some(columns) = answers.find(&keys.names, keys.names.len()) else {
        return Err(Diagnostic::unclear_fields("keys", &keys.names));
    };
    let graded = columns.graded.clone();
    schema.answer_columns = Some(columns);
    Ok(Target::Answers { graded, decimal: options.text.decimal })
}

fn find_queries(
    keys: &mut Keys,
    request: &ReadRequest<'_>,
    schema: &mut Schema,
) -> Result<QueryLines, Diagnostic> {
    let options = request.read;
    let ends = if schema.is_blank {
        // With no rows to read, only the header of an appended table needs names.
        let roles = options.fixed.map_or([0, 1], |fixed| [fixed.role_read(); 2]);
        roles.iter().for_each(|&role| keys.add(Field::QUERY[role].name().as_bytes()));
        [0, keys.names.len() - 1]
    } else if keys.names.len() < 2 && options.fixed.is_none() {
        let names = quote(&keys.names.concat());
        let problem = format!("the objects have no key but {names}; give each both N and K");
        return Err(Diagnostic::new(problem));
    } else {
        options.find_columns(Some(&keys.names), keys.names.len())?
    };
    add_unseen_keys(keys, request, schema.is_blank);

    let mut kept = match &options.keep {
        Some(keep) => keep.columns(Some(&keys.names), keys.names.len(), ends)?,
        None => vec![],
    };
    let copying = match (&options.keep, &options.json_fields) {
        (None | Some(Keep::Columns(_)), _) => Copying::Chosen,
        (Some(keep), Some(fields)) if !kept.is_empty() => {
            // Objects that are copied whole need not have the keys of the first part.
            if let Some(order) = request.first_kept {
                kept.retain(|&at| {
                    // A key that the output would repeat stays, so that the part is refused.
                    let name = &keys.names[at];
                    let is_added = fields.iter().any(|field| field.name().as_bytes() == name);
                    ends.contains(&at) || is_added || find_name(order, name).is_some()
                });
            }
            Copying::Object { has_ends: *keep == Keep::Table, added: fields.clone() }
        }
        (Some(_), _) => Copying::EveryColumn,
    };
    let label = |column: usize| format!("key {}", quote(&keys.names[column]));
    schema.name_columns(Some(&keys.names), ends, &kept, options);
    Ok(QueryLines { cells: CellDecoder::new(ends, kept, label, request), copying })
}

/// Adds the kept columns that are null in all the objects looked at: those that the first part has,
/// and those chosen by name that may yet come.
fn add_unseen_keys(keys: &mut Keys, request: &ReadRequest<'_>, is_blank: bool) {
    let mut wanted = request.first_kept.unwrap_or_default().to_vec();
    // This part may call N and K by other names.
    wanted.retain(|name| !Roles::is_known_name(name));
    if let Some(Keep::Columns(chosen)) = &request.read.keep
        && (is_blank || !keys.are_all)
    {
        for column in chosen {
            if let Column::Name(name) = column {
                wanted.push(name.as_bytes().to_vec());
            }
        }
    }
    wanted.retain(|name| !request.folders.iter().any(|it| same_name(it.name.as_bytes(), name)));
    for name in wanted {
        if find_name(&keys.names, &name).is_none() {
            keys.add(&name);
        }
    }
}

impl Reader for JsonReader {
    fn read(&mut self, input: &mut Input, size: ChunkSize, raw: &mut RawChunk) -> Result<Next> {
        if self.has_met_long_row {
            return Ok(Next::End);
        }
        let first_line = peek_line(input, 0)?.len();
        self.has_met_long_row = first_line > MAX_ROW_BYTES;
        let text = input.peek(first_line)?;
        let mut text = &text[..text.len().min(size.bytes)];
        let max_lines = MAX_CHUNK_CELLS / self.decoder.keys.names.len();
        if max_lines < size.rows
            && let Some(end) = memchr_iter(b'\n', text).nth(max_lines)
        {
            text = &text[..=end];
        }
        let length = memrchr(b'\n', text).map_or(first_line, |end| end + 1);
        input.take(length, &mut raw.blocks_mut(1)[0]);
        raw.decoder = Some(Box::new(self.decoder.clone()));
        Ok(Next::of(length, size.bytes))
    }
}
