//! Turns the rows of a table into queries, or into values to grade.

use std::sync::Arc;

use super::rows::Row;
use crate::error::Diagnostic;
use crate::formats::cells::{CellDecoder, Kind};
use crate::formats::reader::Decoder;
use crate::game::{Chunk, Word, with_pairs};
use crate::io::Block;
use crate::rows::{
    ChunkBuilder, Doubt, Field, LineKind, Notes, Roles, is_total_label, quote, same_name,
};

/// Excel keeps this many digits of a number.
const EXACT_DIGITS: usize = 15;

/// What all the chunks of one sheet share.
pub struct TableDecoder {
    /// The index of the first row to read.
    pub start: u32,
    pub width: usize,
    pub header: Option<Row>,
    /// They may come again where tables were joined.
    pub titles: Vec<Row>,
    /// The indices of the totals rows.
    pub footers: Vec<u32>,
    pub target: Target,
}

pub enum Target {
    Queries {
        cells: CellDecoder,
        appends: bool,
        /// How to recognise a header among the rows; `None` if the caller says that there is none.
        roles: Option<Roles>,
    },
    /// Without columns, every value is graded in turn.
    Answers { graded: Option<Vec<(Field, usize)>>, decimal: Option<u8> },
}

/// Consecutive rows, the empty ones too.
pub struct SheetChunk {
    pub rows: Vec<Row>,
    pub decoder: Arc<TableDecoder>,
}

impl TableDecoder {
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
        notes.text.note_row(line, is_total);
        Ok(())
    }

    /// Deals with a row that has no query for this `reason`.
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
        chunk.refuse(reason, &text, cells.skips_bad_rows);
        chunk.notes.text.note_row(line, false);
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
