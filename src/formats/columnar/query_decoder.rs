//! Turns typed columns into queries.

use std::ops::RangeInclusive;

use arrow_array::ArrayRef;

use super::kept_input::KeptColumns;
use super::projection::Projection;
use super::values::{copy_clean, holds_numbers, show, values};
use crate::error::{Diagnostic, Remedy};
use crate::formats::guard::{Fault, guarded};
use crate::formats::reader::ReadRequest;
use crate::game::{Pair, Word};
use crate::rows::{ChunkBuilder, Flaw, Marks, Schema, excerpt};

pub struct QueryDecoder {
    pub projection: Projection,
    /// The indices of the columns of N and K in a batch.
    ends: [usize; 2],
    kept: Option<KeptColumns>,
    appends: bool,
    marks: Marks,
    board: RangeInclusive<u64>,
    skips_bad_rows: bool,
    has_fast_path: bool,
}

impl QueryDecoder {
    /// N and K are in the columns that the caller chose, or else are found by the same names as in text.
    pub fn new(
        mut projection: Projection,
        request: &ReadRequest<'_>,
        schema: &mut Schema,
    ) -> Result<Self, Diagnostic> {
        let names = match request.read.text.columns {
            Some(_) => projection.names(),
            None => projection.candidate_names(),
        };
        if names.len() < 2 && request.read.fixed.is_none() {
            return Err(Diagnostic::new(
                "the table has no two columns for N and K; save both in it",
            ));
        }
        let columns = request.read.find_columns(Some(&names), names.len())?;
        let ends = columns.map(|column| projection.add(column));
        for (end, column) in ends.into_iter().zip(columns) {
            let data_type = projection.schema.field(column).data_type();
            if !holds_numbers(data_type) {
                let data_type = excerpt(data_type.to_string().as_bytes());
                let problem = format!("its type is {data_type}, which holds no positions");
                let diagnostic = Diagnostic::new(problem).with_remedy(Remedy::ChooseColumns);
                return Err(projection.in_column(end, diagnostic));
            }
        }
        let names = projection.names();
        let kept = match &request.read.keep {
            Some(keep) => keep.columns(Some(&names), names.len(), columns)?,
            None => vec![],
        };
        schema.name_columns(Some(&names), columns, &kept, request.read);
        let kept = KeptColumns::new(&mut projection, &kept, request);
        let marks = Marks { decimal: request.read.text.decimal, comma_file: false };
        schema.kept_types.schema = kept.as_ref().map(|kept| kept.schema.clone());
        schema.kept_types.marks = marks;
        Ok(Self {
            kept,
            appends: request.read.appends(),
            projection,
            ends,
            marks,
            board: request.board.clone(),
            skips_bad_rows: request.read.skips_bad_rows,
            has_fast_path: request.read.fast.is_some(),
        })
    }

    /// Adds the rows of `columns`, which are those of the projection.
    pub fn decode<Q: Word>(&self, columns: &[ArrayRef], chunk: &mut ChunkBuilder<'_, Q>) {
        let ends = self.ends.map(|end| columns[end].clone());
        if !(self.has_fast_path && self.decode_clean(&ends, chunk)) {
            self.decode_each(&ends, chunk);
        }
        let Some(kept) = &self.kept else { return };
        let good_rows = (0..chunk.queries.len()).map(|index| chunk.notes.line_of(index) as usize);
        let good_rows: Vec<_> = good_rows.collect();
        let cells = &mut chunk.notes.kept;
        if let Err(fault) = guarded(|| kept.copy(columns, &good_rows, cells)) {
            let copied_rows = cells.len() / kept.indices.len();
            cells.truncate(copied_rows * kept.indices.len());
            let reason = match fault {
                Fault::Damaged(reason) => {
                    Diagnostic::new(format_args!("a column cannot be copied ({reason})"))
                }
                other => other.diagnostic(self.projection.format),
            };
            chunk.fail_at(copied_rows, reason);
        }
    }

    /// The fast path. Unless it accepts every row, it leaves `chunk` empty and returns false.
    fn decode_clean<Q: Word>(
        &self,
        [n, k]: &[ArrayRef; 2],
        chunk: &mut ChunkBuilder<'_, Q>,
    ) -> bool {
        let (queries, board) = (&mut *chunk.queries, &self.board);
        queries.resize(n.len(), Pair::default());
        let is_clean = copy_clean(n, queries, 0, board) && copy_clean(k, queries, 1, board);
        if !is_clean {
            queries.clear();
        }
        chunk.notes.lines = queries.len() as u64;
        is_clean
    }

    /// Decodes any columns, one row at a time.
    fn decode_each<Q: Word>(&self, ends: &[ArrayRef; 2], chunk: &mut ChunkBuilder<'_, Q>) {
        let readers = ends.each_ref().map(|array| values(array, self.marks));
        let position = |role: usize, row| match readers[role](row) {
            Err(Flaw::Null) if self.appends => Ok(None),
            value => value.and_then(|value| Flaw::check_board(value, &self.board)).map(Some),
        };
        for row in 0..ends[0].len() {
            match (position(0, row), position(1, row)) {
                (Ok(Some(n)), Ok(Some(k))) => chunk.push([n, k]),
                (Ok(_), Ok(_)) => chunk.push_missing(*self.board.start()),
                (n @ Err(flaw), _) | (n, Err(flaw)) => {
                    let cells = ends.each_ref().map(|array| show(array, row));
                    let role = usize::from(n.is_ok());
                    let reason = self.explain(flaw, role, &cells[role]);
                    chunk.refuse(reason, cells.join(",").as_bytes(), self.skips_bad_rows);
                    if !self.skips_bad_rows {
                        return;
                    }
                }
            }
            chunk.notes.lines += 1;
        }
    }

    /// `role` is 0 for N and 1 for K.
    fn explain(&self, flaw: Flaw, role: usize, cell: &str) -> Diagnostic {
        let reason = flaw.explain(&format!("`{cell}`"), &self.board).with_value(cell.into());
        self.projection.in_column(self.ends[role], reason)
    }
}
