//! The one list of file formats.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::spec::{Signature, Spec};
use super::writer::{Encoder, Writer};
#[cfg(feature = "xlsx")]
use super::xlsx;
#[cfg(feature = "columnar")]
use super::{arrow, parquet};
use super::{binary, npy, text};
use crate::error::{Error, Remedy, Result};
use crate::io::{Endpoint, Output};
use crate::rows::{Field, WriteOptions};

macro_rules! formats {
    ($($(#[doc = $doc:literal])* $variant:ident $(if $feature:literal)? => $spec:path,)*) => {
        /// A format of queries or answers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Format {
            $($(#[doc = $doc])* $(#[cfg(feature = $feature)])? $variant,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$($(#[cfg(feature = $feature)])? Self::$variant),*];

            pub(super) fn spec(self) -> &'static Spec {
                match self {
                    $($(#[cfg(feature = $feature)])? Self::$variant => &$spec,)*
                }
            }
        }
    };
}

formats! {
    /// Comma-separated text; as input, text with any separator.
    Csv => text::CSV,
    /// Tab-separated text.
    Tsv => text::TSV,
    /// Bare numbers, as online judges write them.
    Judge => text::JUDGE,
    /// Little-endian 32-bit integers.
    Bin32 => binary::BIN32,
    /// Little-endian 64-bit integers.
    Bin64 => binary::BIN64,
    /// A NumPy array.
    Npy => npy::NPY,
    /// Apache Parquet.
    Parquet if "columnar" => parquet::PARQUET,
    /// An Arrow IPC file.
    Arrow if "columnar" => arrow::ARROW,
    /// An Arrow IPC file whose columns are compressed.
    Feather if "columnar" => arrow::FEATHER,
    /// An Arrow IPC stream.
    ArrowStream if "columnar" => arrow::STREAM,
    /// An Excel workbook, which is only read.
    Xlsx if "xlsx" => xlsx::XLSX,
}

/// Formats that we lack, or that this build may lack, by the words that name them.
const FOREIGN: [(&str, &[&str]); 10] = [
    ("Parquet", &["parquet", "pq"]),
    ("Excel (xlsx)", &["xlsx", "xlsm"]),
    ("Binary Excel (xls, xlsb)", &["xlsb", "xls"]),
    ("OpenDocument", &["ods"]),
    ("Arrow", &["arrow", "arrows", "feather"]),
    ("JSON", &["json", "jsonl", "ndjson"]),
    ("npz", &["npz"]),
    ("zip", &["zip"]),
    ("bzip2", &["bz2"]),
    ("xz", &["xz"]),
];

/// The extensions of pictures, which no output of rows may have.
const PICTURES: [&str; 6] = ["png", "jpg", "jpeg", "gif", "svg", "pdf"];

impl Format {
    /// The name by which it is chosen.
    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// The format that the name of a file stands for, if any.
    pub fn from_extension(endpoint: &Endpoint) -> Result<Option<Self>> {
        let Some(extension) = endpoint.extension() else { return Ok(None) };
        let has_it = |format: &Self| format.spec().extensions.contains(&extension.as_str());
        if let Some(format) = Self::ALL.iter().copied().find(has_it) {
            return Ok(Some(format));
        }
        match foreign_name(&extension) {
            Some(name) => Err(Error::data(endpoint.name("-"), unsupported(name))),
            None if extension == "hst" => Err(holds_tables(&endpoint.name("-"))),
            None => Ok(None),
        }
    }

    /// `chosen`, or else what the name of the output stands for, or else CSV.
    pub fn for_output(chosen: Option<Self>, endpoint: &Endpoint) -> Result<Self> {
        Ok(Self::named_for_output(chosen, endpoint)?.unwrap_or(Self::Csv))
    }

    /// `chosen`, or else what the name of the output stands for, if any. It must be one that is written.
    pub fn named_for_output(chosen: Option<Self>, endpoint: &Endpoint) -> Result<Option<Self>> {
        let extension = endpoint.extension().unwrap_or_default();
        let format = if chosen.is_some() { chosen } else { Self::from_extension(endpoint)? };
        let name = match format {
            Some(format) if !format.is_written() => format.name(),
            None if PICTURES.contains(&extension.as_str()) => &extension,
            _ => return Ok(format),
        };
        let formats = list(Self::ALL.iter().filter(|format| format.is_written()));
        Err(Error::data(
            endpoint.name("stdout"),
            format!("{name} cannot be written; use {formats}"),
        ))
    }

    /// Whether it can be an output.
    pub fn is_written(self) -> bool {
        self.spec().encoder.is_some()
    }

    /// Whether its output has a type for each column.
    pub fn has_typed_columns(self) -> bool {
        self.has_named_columns() && self.spec().signature != Signature::Text
    }

    /// Whether its output has a header with the name of each column.
    pub fn has_named_columns(self) -> bool {
        self.spec().has_named_columns
    }

    /// Whether a field can be text, such as a route.
    pub fn holds_text(self) -> bool {
        self.has_named_columns() || self.spec().signature == Signature::Text
    }

    /// What its answers have unless other fields are chosen.
    pub fn default_fields(self) -> &'static [Field] {
        if self.has_named_columns() { Field::BOTH } else { Field::ANSWER }
    }

    /// An encoder by itself, for a caller that wants the bytes and no file. Panics unless the
    /// format [is written](Self::is_written).
    pub fn encoder(self, options: &WriteOptions) -> Arc<dyn Encoder> {
        self.spec().encoder.expect("the format is written")(options)
    }

    /// Starts a file in this format.
    pub fn writer<'a>(
        self,
        output: &'a mut Output,
        options: &WriteOptions,
    ) -> Result<Box<dyn Writer + 'a>> {
        (self.spec().start_writer)(output, self.encoder(options), options)
    }
}

/// The error for a table file in the place of queries or answers.
pub(super) fn holds_tables(file: &str) -> Error {
    Error::data_with(file, "an .hst file holds lookup tables", Remedy::OpenAsTables)
}

fn foreign_name(word: &str) -> Option<&'static str> {
    FOREIGN.iter().find(|(_, words)| words.contains(&word)).map(|(name, _)| *name)
}

/// The message for `what`, which needs a Cargo `feature` that is off.
pub fn lacks_feature(what: &str, feature: &str) -> String {
    format!(
        "{what} is not in this build of hideseek, which lacks the feature `{feature}`; build it with \
         the default features"
    )
}

pub(super) fn unsupported(name: &str) -> String {
    if !cfg!(feature = "columnar") && matches!(name, "Parquet" | "Arrow") {
        return lacks_feature(name, "columnar");
    }
    if !cfg!(feature = "xlsx") && name.contains("(xlsx") {
        return lacks_feature("Excel (xlsx)", "xlsx");
    }
    format!("{name} is not supported; use {}, plain or as .gz or .zst", list(Format::ALL.iter()))
}

fn list<'a>(formats: impl Iterator<Item = &'a Format>) -> String {
    let names: Vec<_> = formats.map(|format| format.name()).collect();
    let (last, others) = names.split_last().expect("there are formats");
    format!("{} or {last}", others.join(", "))
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = name.to_ascii_lowercase();
        let format = Self::ALL.iter().copied().find(|format| format.name() == name);
        format.ok_or_else(|| unsupported(foreign_name(&name).unwrap_or(&name)))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
