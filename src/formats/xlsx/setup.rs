//! Works out from the top of a sheet how its rows are decoded, and completes its schema.

use super::decoder::{TableDecoder, Target};
use super::rows::Row;
use super::table::Table;
use super::workbook::Sheet;
use crate::error::{Diagnostic, Error, Location, Result};
use crate::formats::cells::CellDecoder;
use crate::formats::reader::ReadRequest;
use crate::rows::{AnswerRequest, LineKind, Roles, Schema, looks_like_value};

pub fn for_answers(
    sheet: &Sheet,
    answers: AnswerRequest<'_>,
    decimal: Option<u8>,
    schema: &mut Schema,
) -> Result<TableDecoder> {
    let table = Table::of_answers(sheet);
    let columns = table.find_answers(answers);
    schema.answer_columns =
        columns.map_err(|reason| Error::in_file(schema.place(), None, reason))?;
    let graded = schema.answer_columns.as_ref().map(|columns| columns.graded.clone());
    let read: Vec<_> = graded.iter().flatten().map(|&(_, column)| column).collect();
    Ok(decoder(sheet, &table, &read, Target::Answers { graded, decimal }, schema))
}

pub fn for_queries(
    sheet: &Sheet,
    request: &ReadRequest<'_>,
    schema: &mut Schema,
) -> Result<TableDecoder> {
    let options = request.read;
    let table = Table::of_queries(sheet, options);
    let top_line = table.header.map_or(table.start, |header| header.index) + 1;
    let place = schema.place();
    let at_top = |reason| Error::in_file(&place, Some(Location::Line(top_line.into())), reason);
    schema.is_blank = table.header.is_none() && table.first_rows().next().is_none();
    let (ends, width) = match options.fixed {
        _ if !schema.is_blank => (table.find_ends(options).map_err(at_top)?, table.width()),
        Some(_) => ([0, 0], 1),
        None => ([0, 1], 2),
    };
    let header = table.names();
    let kept = match &options.keep {
        Some(keep) if !schema.is_blank || options.appends() => {
            keep.columns(header.as_ref(), width, ends).map_err(at_top)?
        }
        _ => vec![],
    };
    schema.name_columns(header.as_ref(), ends, &kept, options);
    let cells = CellDecoder::new(ends, kept, |at| format!("column {}", at + 1), request);
    schema.promised_rows = table.count_row.map(|row| read_count(row, schema)).transpose()?;
    account_for_titles(&table, ends, schema)?;
    if options.text.header.is_none() && table.header.is_none() && table.count_row.is_none() {
        schema.warnings.extend(doubt_first_row(&table, ends));
    }

    let roles = (options.text.header != Some(false)).then(|| Roles(options.text.columns.clone()));
    let target = Target::Queries { cells, appends: options.appends(), roles };
    Ok(decoder(sheet, &table, &ends, target, schema))
}

/// `read` are the columns that matter.
fn decoder(
    sheet: &Sheet,
    table: &Table<'_>,
    read: &[usize],
    target: Target,
    schema: &mut Schema,
) -> TableDecoder {
    let mut start = table.start;
    if let Some(header) = table.header {
        // The names may be merged with the cells below them.
        let ends =
            read.iter().filter_map(|&at| sheet.survey.merged.get(&(header.index, at as u32)));
        start = ends.map(|(row, _)| row + 1).fold(start, u32::max);
    }
    let mut footers = vec![];
    for totals in &sheet.survey.totals {
        if read.iter().any(|&column| totals.contains(totals.end.0, column as u32)) {
            footers.push(totals.end.0);
        }
    }
    let titles: Vec<Row> = table.titles().cloned().collect();
    let headers = table.header.iter().chain(&table.count_row).count() as u64;
    let headers = headers + u64::from(start - table.start);
    schema.skipped[LineKind::Title as usize] = titles.len() as u64;
    schema.skipped[LineKind::Header as usize] = headers;
    schema.skipped[LineKind::Blank as usize] = u64::from(start) - titles.len() as u64 - headers;
    schema.first_line = u64::from(start) + 1;
    TableDecoder {
        start,
        width: table.width(),
        header: table.header.cloned(),
        titles,
        footers,
        target,
    }
}

fn read_count(row: &Row, schema: &Schema) -> Result<u64> {
    let text = row.to_line(0);
    let count = String::from_utf8_lossy(&text).trim_matches(',').parse();
    count.map_err(|_| schema.bad_row(row.line(), Diagnostic::no_count(&text)))
}

/// Refuses a query above the header, and warns of a title that might be one.
fn account_for_titles(table: &Table<'_>, ends: [usize; 2], schema: &mut Schema) -> Result<()> {
    for title in table.titles() {
        let has_position = ends.iter().any(|&column| title.has_number(column));
        let is_value = |column| looks_like_value(title.get(column).trimmed());
        if has_position && ends.into_iter().all(is_value) {
            let reason = Diagnostic::row_above_header(&title.to_line(0));
            return Err(schema.bad_row(title.line(), reason));
        }
        if title.numbers() >= 2 || has_position && title.filled().count() >= 2 {
            schema.warnings.push(Diagnostic::doubtful_title(title.line(), &title.to_line(0)));
        }
    }
    Ok(())
}

/// The warning for a first row that counts from 0, as pandas names columns by default.
fn doubt_first_row(table: &Table<'_>, [n, k]: [usize; 2]) -> Option<Diagnostic> {
    let mut rows = table.first_rows();
    for (number, (_, text)) in rows.next()?.filled().enumerate() {
        if text != number.to_string().as_bytes() {
            return None;
        }
    }
    if n != k {
        return Some(Diagnostic::pandas_header());
    }
    (rows.next()?.get(n).text != "1").then(Diagnostic::pandas_name)
}
