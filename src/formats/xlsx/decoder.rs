//! Turns the rows of a table into queries, or into values to grade.

use std::sync::Arc;

use super::rows::Row;
use super::table::Table;
use super::workbook::Sheet;
use crate::error::{Diagnostic, Error, Location, Result};
use crate::formats::cells::{CellDecoder, Kind};
use crate::formats::reader::{Decoder, ReadRequest};
use crate::game::{Chunk, Word, with_pairs};
use crate::io::Block;
use crate::rows::{
    AnswerRequest, ChunkBuilder, Doubt, Field, LastRow, LineCounts, LineKind, Notes, Roles, Schema,
    Tally, Warning, is_total_label, looks_like_value, quote, same_name,
};

/// Excel keeps this many digits of a number.
const EXACT_DIGITS: usize = 15;

/// What all the chunks of one sheet share.
pub struct TableDecoder {
    /// The index of the first row to read.
    pub start: u32,
    width: usize,
    header: Option<Row>,
    /// They may come again where tables were joined.
    titles: Vec<Row>,
    /// The indices of the totals rows.
    footers: Vec<u32>,
    target: Target,
}

enum Target {
    Queries {
        cells: CellDecoder,
        appends: bool,
        roles: Option<Roles>,
    },
    /// Without columns, every value is graded in turn.
    Answers {
        graded: Option<Vec<(Field, usize)>>,
        decimal: Option<u8>,
    },
}

/// Consecutive rows, the empty ones too.
pub struct SheetChunk {
    pub rows: Vec<Row>,
    pub decoder: Arc<TableDecoder>,
}

impl TableDecoder {
    /// Also completes `schema`.
    pub fn of_answers(
        sheet: &Sheet,
        answers: AnswerRequest<'_>,
        decimal: Option<u8>,
        schema: &mut Schema,
    ) -> Result<Self> {
        let table = Table::of_answers(sheet);
        let columns = table.find_answers(answers);
        schema.answer_columns =
            columns.map_err(|reason| Error::in_file(schema.place(), None, reason))?;
        let graded = schema.answer_columns.as_ref().map(|columns| columns.graded.clone());
        let read: Vec<_> = graded.iter().flatten().map(|&(_, column)| column).collect();
        Ok(Self::new(sheet, &table, &read, Target::Answers { graded, decimal }, schema))
    }

    /// Also completes `schema`.
    pub fn of_queries(
        sheet: &Sheet,
        request: &ReadRequest<'_>,
        schema: &mut Schema,
    ) -> Result<Self> {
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
        schema.end_names = header.as_ref().map(|names| ends.map(|end| names[end].clone()));
        let names = header.unwrap_or_else(|| options.default_names(width, ends));
        let mut cells = CellDecoder::new(ends, kept, |at| format!("column {}", at + 1), request);
        cells.describe(&names, request.kept_order, schema);
        account_for_top(&table, ends, options.text.header, schema)?;

        let roles =
            (options.text.header != Some(false)).then(|| Roles(options.text.columns.clone()));
        let target = Target::Queries { cells, appends: options.appends(), roles };
        Ok(Self::new(sheet, &table, &ends, target, schema))
    }

    /// `read` are the columns that matter.
    fn new(
        sheet: &Sheet,
        table: &Table<'_>,
        read: &[usize],
        target: Target,
        schema: &mut Schema,
    ) -> Self {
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
        let mut skipped = LineCounts::default();
        let headers = table.header.iter().chain(&table.count_row).count() as u64;
        let headers = headers + u64::from(start - table.start);
        skipped[LineKind::Title as usize] = titles.len() as u64;
        skipped[LineKind::Header as usize] = headers;
        skipped[LineKind::Blank as usize] = u64::from(start) - titles.len() as u64 - headers;
        (schema.tally, schema.first_line) = (Tally::new(skipped), u64::from(start) + 1);
        Self { start, width: table.width(), header: table.header.cloned(), titles, footers, target }
    }

    /// The columns of N and K, if it reads queries.
    pub fn ends(&self) -> Option<[usize; 2]> {
        match &self.target {
            Target::Queries { cells, .. } => Some(cells.ends),
            Target::Answers { .. } => None,
        }
    }

    fn decode<W: Word>(&self, row: &Row, chunk: &mut ChunkBuilder<'_, W>) {
        if self.footers.contains(&row.index) {
            return chunk.pass_over(LineKind::Footer);
        }
        match &self.target {
            Target::Queries { cells, appends, roles } => {
                if row.filled().next().is_none() && !appends {
                    let kind = if self.width > 1 { LineKind::EmptyRow } else { LineKind::Blank };
                    chunk.pass_over(kind);
                } else if let Err(reason) = self.add_query(row, cells, chunk) {
                    self.refuse_or_pass_over(row, reason, cells, roles.as_ref(), chunk);
                }
            }
            Target::Answers { graded, decimal } => {
                if row.filled().next().is_some() && !self.repeats_header(row) {
                    add_values(row, graded.as_deref(), *decimal, chunk.notes);
                }
            }
        }
    }

    fn add_query<W: Word>(
        &self,
        row: &Row,
        cells: &CellDecoder,
        chunk: &mut ChunkBuilder<'_, W>,
    ) -> Result<(), Diagnostic> {
        if row.width() > self.width {
            let (line, width) = (quote(&row.to_line(0)), self.width);
            return Err(Diagnostic::new(format_args!("{line} has over {width} cells; correct it")));
        }
        let ends = cells.ends.map(|column| row.get(column));
        cells.add_query(ends, chunk)?;
        for &column in &cells.kept {
            cells.keep(column, row.get(column), &mut chunk.notes.kept);
        }
        let (line, notes) = (chunk.notes.lines, &mut chunk.notes);
        if cells.notes_row_texts {
            notes.row_texts.push(&row.to_line(self.width));
        }
        if let Some(long) =
            ends.iter().find(|it| it.kind == Kind::Number && it.text.len() > EXACT_DIGITS)
        {
            notes.text.doubt(Doubt::SixteenDigits, line, long.trimmed());
        }
        let is_total = row.filled().any(|(_, text)| is_total_label(text));
        notes.text.note_row(LastRow { line, is_total });
        Ok(())
    }

    /// Deals with a row that has no query for this `reason`. `roles` recognise a header, unless the
    /// caller says that there is none.
    fn refuse_or_pass_over<W: Word>(
        &self,
        row: &Row,
        mut reason: Diagnostic,
        cells: &CellDecoder,
        roles: Option<&Roles>,
        chunk: &mut ChunkBuilder<'_, W>,
    ) {
        let (text, line) = (row.to_line(self.width), chunk.notes.lines);
        if self.repeats_header(row) {
            return chunk.pass_over(LineKind::Header);
        }
        if self.titles.iter().any(|title| title.filled().eq(row.filled())) {
            chunk.notes.text.doubt(Doubt::RowPassedOver, line, &text);
            return chunk.pass_over(LineKind::Title);
        }
        if roles.is_some_and(|roles| self.is_other_header(row, cells.ends, roles)) {
            return chunk.refuse(Diagnostic::other_header(&text), &text, false);
        }
        if row.filled().next().is_some_and(|(_, first)| is_total_label(first)) {
            reason = Diagnostic::bad_total(&text);
        }
        cells.refuse(reason, &text, chunk);
        chunk.notes.text.note_row(LastRow { line, is_total: false });
    }

    fn repeats_header(&self, row: &Row) -> bool {
        let Some(header) = &self.header else { return false };
        let is_same = |column| same_name(header.get(column).trimmed(), row.get(column).trimmed());
        header.filled().chain(row.filled()).all(|(column, _)| is_same(column))
    }

    /// Whether `row` names N and K, or has the name of either in another column.
    fn is_other_header(&self, row: &Row, ends: [usize; 2], roles: &Roles) -> bool {
        let has_moved_name = |header: &Row| {
            let has_moved = |end: usize| {
                row.filled()
                    .any(|(at, text)| at != end && same_name(text, header.get(end).trimmed()))
            };
            ends.into_iter().any(has_moved)
        };
        let names = row.names(self.width);
        !ends.iter().any(|&column| row.has_number(column))
            && (roles.are_named_in(&names)
                || Roles::default().are_named_in(&names)
                || self.header.as_ref().is_some_and(has_moved_name))
    }
}

/// Reads any count, warns of a row at the top that may have been mistaken, and refuses a query
/// above the header.
fn account_for_top(
    table: &Table<'_>,
    ends: [usize; 2],
    has_header: Option<bool>,
    schema: &mut Schema,
) -> Result<()> {
    if let Some(row) = table.count_row {
        let text = row.to_line(0);
        let count = String::from_utf8_lossy(&text).trim_matches(',').parse();
        let no_count = |_| schema.bad_row(u64::from(row.index) + 1, Diagnostic::no_count(&text));
        schema.promised_rows = Some(count.map_err(no_count)?);
    }
    for title in table.titles() {
        let (line, text) = (u64::from(title.index) + 1, title.to_line(0));
        let has_number = ends.iter().any(|&column| title.has_number(column));
        if has_number && ends.iter().all(|&column| looks_like_value(title.get(column).trimmed())) {
            return Err(schema.bad_row(line, Diagnostic::row_above_header(&text)));
        }
        let numbers = title.filled().filter(|&(column, _)| title.has_number(column)).count();
        if numbers >= 2 || has_number && title.filled().count() >= 2 {
            schema.warnings.push(Warning::doubtful_title(line, &text));
        }
    }
    let counts_across =
        |row: &Row| row.filled().zip(0..).all(|((_, text), at)| text == at.to_string().as_bytes());
    let mut rows = table.first_rows();
    if has_header.is_none()
        && table.header.is_none()
        && table.count_row.is_none()
        && rows.next().is_some_and(counts_across)
    {
        if ends[0] != ends[1] {
            schema.warnings.push(Warning::PandasHeader);
        } else if rows.next().is_some_and(|second| second.get(ends[0]).text != "1") {
            schema.warnings.push(Warning::PandasName);
        }
    }
    Ok(())
}

fn add_values(
    row: &Row,
    graded: Option<&[(Field, usize)]>,
    decimal: Option<u8>,
    notes: &mut Notes,
) {
    let loose = || row.filled().map(|(column, _)| (Field::Steps, column)).collect();
    for (field, column) in graded.map_or_else(loose, <[_]>::to_vec) {
        notes.values.queue.push_back(row.get(column).to_value(field, decimal, notes.lines));
    }
}

impl Decoder for SheetChunk {
    fn decode(&mut self, _: &[Block], chunk: &mut Chunk, notes: &mut Notes) {
        for row in &self.rows {
            with_pairs!(&mut *chunk, pairs => self.decoder.decode(row, &mut ChunkBuilder::new(pairs, notes)));
            if notes.fault.is_some() {
                return;
            }
            notes.lines += 1;
        }
    }
}
