//! Columns of a table that its file does not store: a pandas range index, and partition folders.

use std::iter::repeat_n;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, StringArray};
use arrow_schema::{DataType, Field};

use super::pandas::RangeIndex;
use crate::formats::guard::Fault;
use crate::io::{FolderColumn, FolderKind};

pub enum ImplicitColumn {
    Range(RangeIndex),
    Folder(FolderColumn),
}

impl ImplicitColumn {
    pub fn field(&self) -> Field {
        match self {
            Self::Range(index) => Field::new(&index.name, DataType::Int64, true),
            Self::Folder(FolderColumn { name, kind: FolderKind::Integers, .. }) => {
                Field::new(name, DataType::Int64, true)
            }
            Self::Folder(folder) => Field::new(&folder.name, DataType::Utf8, true),
        }
    }

    /// Whether a known name may make it N or K.
    pub fn has_numbers(&self) -> bool {
        !matches!(self, Self::Folder(FolderColumn { kind: FolderKind::Texts, .. }))
    }

    /// Fails if it lacks a value for some of the first `rows` of the file, or has too many for a file
    /// that `has_ended` there.
    pub fn check_rows(&self, rows: u64, has_ended: bool) -> Result<(), Fault> {
        match self {
            Self::Range(index) if index.is_stale || rows > index.rows => Err(index.mismatch()),
            Self::Range(index) if has_ended && rows < index.rows => Err(index.mismatch()),
            _ => Ok(()),
        }
    }

    /// Its values in `count` rows of the file, from `first_row` on.
    pub fn values(&self, first_row: u64, count: usize) -> ArrayRef {
        match self {
            Self::Range(index) => {
                let rows = first_row..first_row + count as u64;
                Arc::new(Int64Array::from_iter_values(rows.map(|row| index.value(row))))
            }
            Self::Folder(FolderColumn { value, kind: FolderKind::Integers, .. }) => {
                let integer = value.as_ref().map(|text| text.parse().expect("that is its kind"));
                Arc::new(match integer {
                    Some(integer) => Int64Array::from_value(integer, count),
                    None => Int64Array::new_null(count),
                })
            }
            Self::Folder(folder) => {
                Arc::new(StringArray::from_iter(repeat_n(&folder.value, count)))
            }
        }
    }
}
