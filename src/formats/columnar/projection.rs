//! The columns that are read from a file, and their names in messages.

use arrow_schema::SchemaRef;

use super::batch::{BatchReader, ColumnFault};
use crate::error::Diagnostic;
use crate::rows::quote;

pub struct Projection {
    /// The name of the format in messages.
    pub format: &'static str,
    /// All the columns of the file.
    pub schema: SchemaRef,
    /// For each column of a batch, its index in `schema`. None comes twice.
    pub columns: Vec<usize>,
}

impl Projection {
    /// Starts with none of the columns of `file`.
    pub fn new<R: BatchReader>(file: &R) -> Self {
        Self { format: R::FORMAT, schema: file.schema(), columns: vec![] }
    }

    /// The name of every column of the file.
    pub fn names(&self) -> Vec<Vec<u8>> {
        self.schema.fields().iter().map(|field| field.name().as_bytes().to_vec()).collect()
    }

    /// Reads this `column` of the file too, and returns its index in each batch.
    pub fn add(&mut self, column: usize) -> usize {
        self.columns.iter().position(|&known| known == column).unwrap_or_else(|| {
            self.columns.push(column);
            self.columns.len() - 1
        })
    }

    /// Makes `diagnostic` name the column at this `index` of a batch.
    pub fn in_column(&self, index: usize, mut diagnostic: Diagnostic) -> Diagnostic {
        let column = self.columns[index];
        let name = quote(self.schema.field(column).name().as_bytes());
        diagnostic.problem = format!("column {} ({name}): {}", column + 1, diagnostic.problem);
        diagnostic.column = Some(column + 1);
        diagnostic
    }

    pub fn explain(&self, ColumnFault { index, fault }: ColumnFault) -> Diagnostic {
        self.in_column(index, fault.diagnostic(self.format))
    }
}
