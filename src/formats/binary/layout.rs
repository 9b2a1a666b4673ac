//! Where the values of a binary table lie.

use super::element::Element;

/// The rows and columns of a binary table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The rows that a header promises. Without one they run to the end of the file.
    pub rows: Option<u64>,
    /// The bytes before the first value.
    pub header_size: u64,
    pub columns: Columns,
    /// Whether the file may end in the middle of a row, which is then read as far as it goes.
    pub allows_partial_row: bool,
}

/// The columns of a [`Layout`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Columns {
    /// Of one type, stored row by row: C order.
    RowMajor { element: Element, count: usize },
    /// Of one type, stored column by column: Fortran order. The number of rows must be known.
    ColumnMajor { element: Element, count: usize },
    /// Of any types, stored row by row, perhaps with padding.
    Named { fields: Vec<NamedField>, record_size: usize },
}

/// A column of a structured array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedField {
    pub name: String,
    /// Its first byte in a record.
    pub offset: usize,
    /// Its type, or the description of a type that is not one number.
    pub element: Result<Element, String>,
}

impl Layout {
    /// Rows of `count` values, with no header.
    pub fn headerless(element: Element, count: usize) -> Self {
        let columns = Columns::RowMajor { element, count };
        Self { rows: None, header_size: 0, columns, allows_partial_row: false }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        match &self.columns {
            Columns::RowMajor { count, .. } | Columns::ColumnMajor { count, .. } => *count,
            Columns::Named { fields, .. } => fields.len(),
        }
    }

    /// The names of the columns, if they have any.
    pub fn names(&self) -> Option<Vec<Vec<u8>>> {
        let Columns::Named { fields, .. } = &self.columns else { return None };
        Some(fields.iter().map(|field| field.name.trim().into()).collect())
    }

    /// The bytes of one row, which in column-major order do not lie together.
    pub fn record_size(&self) -> usize {
        match &self.columns {
            Columns::RowMajor { element, count } | Columns::ColumnMajor { element, count } => {
                count.saturating_mul(element.size)
            }
            Columns::Named { record_size, .. } => *record_size,
        }
    }
}
