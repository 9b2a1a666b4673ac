//! The columns that folders named `name=value` give to the files in them, as Hive, Spark, DuckDB and
//! pandas write a partitioned table.

use std::collections::HashMap;
use std::path::Path;

use percent_encoding::percent_decode_str;

const NULL_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";

/// DuckDB has written a null like this. Among texts it may also be a text.
const NULL_NUMBER: &str = "NULL";

/// A column that has one value in all the rows of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FolderColumn {
    /// What stands before the `=`.
    pub name: String,
    /// What stands after it, unless that means null.
    pub value: Option<String>,
    /// What the column holds, over the whole table.
    pub kind: FolderKind,
}

/// What the folders of one name hold, apart from nulls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolderKind {
    /// Integers from 0 up, with no zeros in front that a typed column would lose.
    Integers,
    /// Numbers in any form, and perhaps texts too.
    SomeNumbers,
    /// No number, so `source=web` is not taken for N.
    Texts,
}

impl FolderColumn {
    fn parse(folder: &Path) -> Option<Self> {
        let text = folder.file_name()?.to_string_lossy();
        let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty())?;
        let value = (!value.is_empty() && value != NULL_VALUE).then(|| unescape(value));
        Some(Self { name: unescape(name), value, kind: FolderKind::Integers })
    }

    /// The kind of this value alone, unless it may be null.
    fn own_kind(&self) -> Option<FolderKind> {
        let value = self.value.as_deref().filter(|&value| value != NULL_NUMBER)?;
        if value.parse().is_ok_and(|integer: i64| integer >= 0 && integer.to_string() == value) {
            Some(FolderKind::Integers)
        } else if value.parse().is_ok_and(f64::is_finite) {
            Some(FolderKind::SomeNumbers)
        } else {
            Some(FolderKind::Texts)
        }
    }
}

fn unescape(text: &str) -> String {
    percent_decode_str(text).decode_utf8().unwrap_or(text.into()).into()
}

/// The columns of a `file` that was found in the folder `root`, outermost first. They are those of
/// the folders below `root`, and of the `name=value` folders that the path `root` ends in.
pub(super) fn columns_of(file: &Path, root: &Path) -> Vec<FolderColumn> {
    let mut columns: Vec<FolderColumn> = vec![];
    for folder in file.ancestors().skip(1) {
        match FolderColumn::parse(folder) {
            Some(column) if columns.iter().any(|inner| inner.name == column.name) => {}
            Some(column) => columns.insert(0, column),
            None if root.starts_with(folder) => break,
            None => {}
        }
    }
    columns
}

/// Gives each of `columns` the kind that fits all those of its name.
pub(super) fn settle_kinds(columns: Vec<&mut FolderColumn>) {
    let mut kinds = HashMap::new();
    for column in &columns {
        let Some(own) = column.own_kind() else { continue };
        let kind = kinds.entry(column.name.clone()).or_insert(own);
        if *kind != own {
            *kind = FolderKind::SomeNumbers;
        }
    }
    for column in columns {
        column.kind = kinds.get(&column.name).copied().unwrap_or(FolderKind::Integers);
        if column.kind != FolderKind::Texts {
            column.value.take_if(|value| value == NULL_NUMBER);
        }
    }
}
