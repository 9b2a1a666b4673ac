//! Parses the rows of a chunk. Those that no fast path accepts take the general path: the record is
//! split into cells, N and K are read, and only if that fails is the line classified.

use std::ops::RangeInclusive;
use std::sync::Arc;

use memchr::memrchr2;

use super::classify::{self, Class, SplitLine};
use super::dialect::Dialect;
use super::fast::FastParser;
use super::patterns::footer_count;
use super::problem;
use super::split::{Cells, Frame, Record};
use crate::error::Diagnostic;
use crate::game::Word;
use crate::rows::{
    AnswerColumns, ChunkBuilder, Doubt, Field, Flaw, LineKind, MarkExample, MarkUse, MarkUses,
    Notes, ROLE_NAMES, ReadOptions, Value, add_counts, excerpt, is_null, is_total_label,
};

/// One thread's parser.
pub struct RowParser {
    dialect: Arc<Dialect>,
    board: RangeInclusive<u64>,
    skips_bad_rows: bool,
    notes_row_texts: bool,
    /// See [`ReadOptions::first_role`].
    first_role: usize,
    fast: Option<FastParser>,
    /// The cells of the current row.
    cells: Cells,
    /// The uses of `.` and `,` in numbers that have been noted for the current chunk.
    noted_marks: MarkUses,
    /// Whether the fast path has met a position below the board in the current chunk.
    has_low_position: bool,
}

impl RowParser {
    pub fn new(dialect: Arc<Dialect>, board: RangeInclusive<u64>, options: &ReadOptions) -> Self {
        Self {
            fast: options.fast.and_then(|simd| FastParser::new(&dialect, *board.end(), simd)),
            cells: dialect.cell_buffer(),
            dialect,
            board,
            skips_bad_rows: options.skips_bad_rows,
            notes_row_texts: options.notes_row_texts,
            first_role: options.first_role(),
            noted_marks: MarkUses::default(),
            has_low_position: false,
        }
    }

    /// Adds the rows of `text` to `chunk`, up to the first fault.
    pub fn parse<W: Word>(&mut self, mut text: &[u8], chunk: &mut ChunkBuilder<'_, W>) {
        self.noted_marks = MarkUses::default();
        self.has_low_position = false;
        // The text that starts with the last query, and its line.
        let mut last_query = None;
        while !text.is_empty() && chunk.notes.fault.is_none() {
            let rest = self.parse_fast(text, chunk);
            if rest.len() < text.len() {
                last_query =
                    Some((last_line(&text[..text.len() - rest.len()]), chunk.notes.lines - 1));
            }
            if rest.is_empty() {
                break;
            }
            let record = Record::first(rest, self.dialect.punctuation());
            let queries_before = chunk.queries.len();
            self.parse_record(&record, chunk);
            if chunk.queries.len() > queries_before {
                last_query = Some((rest, chunk.notes.lines));
            }
            chunk.notes.lines += record.lines;
            text = &rest[record.size..];
        }
        // A row labelled `Total` gets a warning only if it is the file's last, so no other is checked.
        if let (Some(row), Some((text, line))) = (&mut chunk.notes.text.last_row, last_query) {
            row.is_total = row.line == line && self.is_total(text);
        }
    }

    /// Returns the text after the rows that a fast path accepts.
    fn parse_fast<'a, W: Word>(
        &mut self,
        text: &'a [u8],
        chunk: &mut ChunkBuilder<'_, W>,
    ) -> &'a [u8] {
        let Some(fast) = self.fast.as_mut().filter(|_| !self.has_low_position) else { return text };
        let before = chunk.queries.len();
        let rest = fast.parse(text, self.noted_marks, chunk.queries, &mut chunk.notes.kept);
        // The fast paths know only the top of the board. Trying them again after each low position
        // would take quadratic time, so the general path gets the rest of the chunk.
        let min = *self.board.start();
        if min > 0 && chunk.queries[before..].as_flattened().iter().any(|&x| x.into() < min) {
            self.has_low_position = true;
            chunk.queries.truncate(before);
            chunk.notes.kept.truncate(before * self.dialect.kept.len());
            return text;
        }
        if chunk.queries.len() > before {
            chunk.notes.start_queries_at(before);
            chunk.notes.lines += (chunk.queries.len() - before) as u64;
            chunk.notes.text.note_row(chunk.notes.lines - 1, false);
        }
        if self.notes_row_texts {
            let lines = text[..text.len() - rest.len()].split(|byte| matches!(byte, b'\n' | b'\r'));
            lines.filter(|line| !line.is_empty()).for_each(|line| chunk.notes.row_texts.push(line));
        }
        rest
    }

    fn parse_record<W: Word>(&mut self, record: &Record<'_>, chunk: &mut ChunkBuilder<'_, W>) {
        if let Some(fault) = record.fault() {
            return chunk.refuse(fault, b"", false);
        }
        for row in self.dialect.syntax.frame.rows(record.text) {
            if chunk.notes.fault.is_none() {
                self.parse_row(row, record.file_marks, chunk);
            }
        }
    }

    fn parse_row<W: Word>(
        &mut self,
        raw: &[u8],
        file_marks: &[u8],
        chunk: &mut ChunkBuilder<'_, W>,
    ) {
        let syntax = self.dialect.syntax;
        let text = syntax.frame.strip(raw);
        self.cells.split(&text, self.dialect.punctuation());
        if let Some(columns) = &self.dialect.answer_columns {
            return self.parse_answer(
                SplitLine { raw, text: &text, cells: &self.cells },
                columns,
                chunk.notes,
            );
        }
        let is_well_formed =
            self.dialect.has_width_of_row(&self.cells) && !self.cells.has_bad_quotes();
        let positions =
            is_well_formed.then(|| self.dialect.columns.map(|column| self.position(column, chunk)));
        if let Some([Ok(n), Ok(k)]) = positions {
            self.start_row(raw, file_marks, chunk);
            return chunk.push([n, k]);
        }
        let line = SplitLine { raw, text: &text, cells: &self.cells };
        let class = classify::among_data(line, &self.dialect);
        let positions = positions.map(|positions| self.excuse_nulls(positions));
        if self.dialect.appends
            && self.lacks_query(class, matches!(positions, Some([Ok(_), Ok(_)])))
        {
            self.start_row(raw, file_marks, chunk);
            return chunk.push_missing(*self.board.start());
        }
        let (reason, is_fatal) = match class {
            Class::Skipped(kind) => {
                if classify::might_be_row(kind, &self.cells, &self.dialect) {
                    chunk.notes.text.doubt(Doubt::RowPassedOver, chunk.notes.lines, raw);
                }
                return note_skipped(chunk, kind, &text);
            }
            Class::OtherHeader => (Diagnostic::other_header(raw), true),
            // Outside a printed table, someone has typed the dots, and they are just one bad row.
            Class::Omission => (problem::omission(raw), syntax.is_printed()),
            Class::Data | Class::DoubtfulTitle => (self.explain(raw, positions), false),
        };
        chunk.refuse(reason, raw, self.skips_bad_rows && !is_fatal);
        chunk.notes.text.note_row(chunk.notes.lines, false);
    }

    /// Adds the values to grade in `line`. A row of the wrong width is only a wrong answer.
    fn parse_answer(&self, line: SplitLine<'_>, columns: &AnswerColumns, notes: &mut Notes) {
        match classify::among_data(line, &self.dialect) {
            Class::Skipped(_) => {}
            Class::OtherHeader => notes.fail(Diagnostic::other_header(line.raw)),
            Class::Omission => notes.fail(problem::omission(line.raw)),
            Class::Data | Class::DoubtfulTitle => {
                for &(field, column) in &columns.graded {
                    let cell = line.cells.get(column);
                    notes.values.queue.push_back(match field {
                        Field::Route => Value::route_in_cell(cell),
                        _ => Value::from_text(cell, self.dialect.marks, notes.lines),
                    });
                }
            }
        }
    }

    /// Notes the current row and its kept cells, for the query that is added next.
    #[inline]
    fn start_row<W>(&self, raw: &[u8], file_marks: &[u8], chunk: &mut ChunkBuilder<'_, W>) {
        if self.notes_row_texts {
            chunk.notes.row_texts.push(&[file_marks, raw].concat());
        }
        for &column in &self.dialect.kept {
            let cell = self.dialect.kept_cell(&self.cells, column);
            if column == 0 && !file_marks.is_empty() && self.starts_with_free_text(raw) {
                chunk.notes.kept.push(&[file_marks, cell].concat());
            } else {
                chunk.notes.kept.push(cell);
            }
        }
        chunk.notes.text.note_row(chunk.notes.lines, false);
    }

    /// Whether a BOM or a Ctrl-Z before the row `raw` can be part of its first cell. Before a quote, a
    /// frame or a position, it only shows that files were joined.
    fn starts_with_free_text(&self, raw: &[u8]) -> bool {
        !self.dialect.columns.contains(&0)
            && raw.starts_with(self.cells.untrimmed(0))
            && !raw.starts_with(b"\"")
            && self.dialect.syntax.frame == Frame::None
    }

    /// Clears the flaw of a null N or K, if the whole table is kept. The other cell must still be good.
    fn excuse_nulls(&self, mut positions: [Result<u64, Flaw>; 2]) -> [Result<u64, Flaw>; 2] {
        for (position, column) in positions.iter_mut().zip(self.dialect.columns) {
            if self.dialect.appends && is_null(self.cells.get(column)) {
                *position = Ok(*self.board.start());
            }
        }
        positions
    }

    /// Whether the current line is a row of the input table whose N or K is null.
    fn lacks_query(&self, class: Class, is_good_but_for_nulls: bool) -> bool {
        match class {
            Class::Data => is_good_but_for_nulls,
            Class::Skipped(LineKind::EmptyRow) => self.cells.len() >= self.dialect.width,
            // In a table of one column, a null is a blank line.
            Class::Skipped(LineKind::Blank) => self.dialect.width == 1,
            _ => false,
        }
    }

    /// Reads N or K from the current row, and notes how it uses `.` and `,`.
    fn position<W>(&mut self, column: usize, chunk: &mut ChunkBuilder<'_, W>) -> Result<u64, Flaw> {
        let cell = self.cells.get(column);
        let (value, uses) = self.dialect.marks.read(cell);
        if !self.noted_marks.includes(uses) {
            for usage in MarkUse::ALL {
                if uses.includes(usage.into()) && self.noted_marks.insert(usage) {
                    let (after, line) = (chunk.queries.len(), chunk.notes.lines);
                    let example = MarkExample { after, line, usage, cell: cell.to_vec() };
                    chunk.notes.text.mark_examples.push(example);
                }
            }
        }
        Flaw::check_board(value?, &self.board)
    }

    /// Whether the row that `text` starts with has the label of a total.
    fn is_total(&mut self, text: &[u8]) -> bool {
        let syntax = self.dialect.syntax;
        let line = Record::first(text, self.dialect.punctuation()).text;
        let row = syntax.frame.rows(line).last().unwrap_or(line);
        self.cells.split(&syntax.frame.strip(row), self.dialect.punctuation());
        self.cells.iter().any(is_total_label)
    }

    /// Why the current row is bad. `positions` is `None` if its quotes or its width are wrong.
    fn explain(&self, line: &[u8], positions: Option<[Result<u64, Flaw>; 2]>) -> Diagnostic {
        let bad_cell = |role: usize, flaw: Flaw| {
            let column = self.dialect.columns[role];
            let label = format!("column {} ({})", column + 1, ROLE_NAMES[role]);
            let cell = self.cells.get(column);
            flaw.explain_text(cell, &self.board).in_column(column, label).with_value(excerpt(cell))
        };
        let (cells, width) = (self.cells.len(), self.dialect.width);
        match positions {
            _ if self.cells.has_bad_quotes() => problem::bad_quotes(line),
            _ if is_total_label(self.cells.get(0)) => Diagnostic::bad_total(line),
            Some([Err(flaw), _]) => bad_cell(self.first_role, flaw),
            Some([_, Err(flaw)]) => bad_cell(1, flaw),
            _ if self.dialect.is_header_short && cells == width + 1 => {
                problem::short_header(line, cells)
            }
            _ => problem::wrong_width(line, cells, width),
        }
    }
}

fn note_skipped<W: Word>(chunk: &mut ChunkBuilder<'_, W>, kind: LineKind, text: &[u8]) {
    chunk.pass_over(kind);
    if kind == LineKind::Footer {
        chunk.notes.text.footer_rows = add_counts(chunk.notes.text.footer_rows, footer_count(text));
    }
}

/// The last of some whole lines, none of which is blank.
fn last_line(lines: &[u8]) -> &[u8] {
    let content = lines.trim_ascii_end();
    &lines[memrchr2(b'\n', b'\r', content).map_or(0, |end| end + 1)..]
}
