//! The columns of a table, those of them that are read, and their names in messages.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{Schema, SchemaRef};

use super::batch::{BatchReader, ColumnFault};
use super::implicit::ImplicitColumn;
use super::pandas::PandasFrame;
use crate::error::Diagnostic;
use crate::formats::guard::Fault;
use crate::io::FolderColumn;
use crate::rows::{Roles, find_name, quote};

pub struct Projection {
    /// The name of the format in messages.
    pub format: &'static str,
    /// All the columns of the table: those that the file stores, and then the `implicit` ones.
    pub schema: SchemaRef,
    implicit: Vec<ImplicitColumn>,
    /// For each column that is read, its index in `schema`. None comes twice.
    pub columns: Vec<usize>,
}

impl Projection {
    /// Starts with none of the columns of `file`, which lies in these `folders`.
    pub fn new<R: BatchReader>(file: &R, folders: &[FolderColumn]) -> Self {
        let schema = file.schema();
        let mut frame = PandasFrame::of(&schema);
        let mut projection = Self { format: R::FORMAT, schema, implicit: vec![], columns: vec![] };
        if let Some(frame) = &mut frame
            && let Some(mut index) = frame.range_index()
            && projection.schema.index_of(&index.name).is_err()
        {
            index.is_stale = file.count_rows().is_some_and(|rows| rows != index.rows);
            frame.set_index((!index.is_stale).then_some(&index.name));
            // pandas ignores a stale index. But if it was N or K, no other column may take its place.
            if !index.is_stale || has_known_name(&vec![index.name.clone().into()]) {
                projection.add_implicit(ImplicitColumn::Range(index));
            }
        }
        for folder in folders {
            if find_name(&projection.names(), folder.name.as_bytes()).is_none() {
                let column = ImplicitColumn::Folder(folder.clone());
                frame.iter_mut().for_each(|frame| frame.correct_column(&column.field()));
                projection.add_implicit(column);
            }
        }
        if let Some(frame) = frame {
            frame.save_in(&mut Arc::make_mut(&mut projection.schema).metadata);
        }
        projection
    }

    fn add_implicit(&mut self, column: ImplicitColumn) {
        let fields = [self.schema.fields(), &[Arc::new(column.field())][..]].concat();
        self.schema = Arc::new(Schema::new_with_metadata(fields, self.schema.metadata().clone()));
        self.implicit.push(column);
    }

    /// The column of the table at this index, unless the file stores it.
    fn implicit(&self, column: usize) -> Option<&ImplicitColumn> {
        let stored = self.schema.fields().len() - self.implicit.len();
        self.implicit.get(column.checked_sub(stored)?)
    }

    /// The name of every column of the table.
    pub fn names(&self) -> Vec<Vec<u8>> {
        self.schema.fields().iter().map(|field| field.name().as_bytes().to_vec()).collect()
    }

    /// The names among which N and K are sought, unless they are chosen. An index or a folder is
    /// never one of them by its place alone.
    pub fn candidate_names(&self) -> Vec<Vec<u8>> {
        let mut names = self.names();
        let frame = PandasFrame::of(&self.schema);
        let is_own = |column: usize| {
            let name = self.schema.field(column).name();
            self.implicit(column).is_none() && !frame.as_ref().is_some_and(|it| it.is_index(name))
        };
        let own = (0..names.len()).rposition(is_own).map_or(0, |last| last + 1);
        for (column, name) in names.iter_mut().enumerate() {
            if self.implicit(column).is_some_and(|implicit| !implicit.has_numbers()) {
                name.clear();
            }
        }
        if !has_known_name(&names[own..].to_vec()) {
            names.truncate(own);
        }
        names
    }

    /// Reads this `column` of the table too, and returns its index among those that are read.
    pub fn add(&mut self, column: usize) -> usize {
        self.columns.iter().position(|&known| known == column).unwrap_or_else(|| {
            self.columns.push(column);
            self.columns.len() - 1
        })
    }

    /// The columns to read from the file.
    pub fn stored_columns(&self) -> Vec<usize> {
        self.columns.iter().copied().filter(|&column| self.implicit(column).is_none()).collect()
    }

    /// See [`ImplicitColumn::check_rows`].
    pub fn check_rows(&self, rows: u64, has_ended: bool) -> Result<(), Fault> {
        let mut implicit = self.columns.iter().filter_map(|&column| self.implicit(column));
        implicit.try_for_each(|column| column.check_rows(rows, has_ended))
    }

    /// All the columns that are read, given the `stored` ones, for `count` rows from `first_row` on.
    pub fn complete(
        &self,
        mut stored: impl Iterator<Item = ArrayRef>,
        first_row: u64,
        count: usize,
    ) -> Vec<ArrayRef> {
        let values = |&column: &usize| match self.implicit(column) {
            Some(implicit) => implicit.values(first_row, count),
            None => stored.next().expect("each stored column is given"),
        };
        self.columns.iter().map(values).collect()
    }

    /// Makes `diagnostic` name the column at this `index` among those that are read.
    pub fn in_column(&self, index: usize, diagnostic: Diagnostic) -> Diagnostic {
        self.blame(self.columns[index], diagnostic)
    }

    pub fn explain(&self, ColumnFault { index, fault }: ColumnFault) -> Diagnostic {
        self.blame(self.stored_columns()[index], fault.diagnostic(self.format))
    }

    fn blame(&self, column: usize, diagnostic: Diagnostic) -> Diagnostic {
        let name = quote(self.schema.field(column).name().as_bytes());
        diagnostic.in_column(column, format_args!("column {} ({name})", column + 1))
    }
}

fn has_known_name(names: &Vec<Vec<u8>>) -> bool {
    Roles::default().candidates(names).iter().any(|columns| !columns.is_empty())
}
