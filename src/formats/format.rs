//! How a format describes itself.

use std::fmt;
use std::sync::Arc;

use super::flat;
use super::reader::{ReadRequest, Reader};
use super::writer::{Encoder, Writer};
use crate::error::{Result, Setting};
use crate::io::{Input, Output};
use crate::rows::{Field, Schema, WriteOptions};

/// A file format. Each format's module defines its own as a constant, such as [`Format::CSV`].
#[derive(Clone, Copy)]
pub struct Format {
    pub(super) name: &'static str,
    pub(super) extensions: &'static [&'static str],
    pub(super) signature: Signature,
    pub(super) has_named_columns: bool,
    /// What the caller may say of its files, of the settings that only some formats have.
    pub(super) settings: &'static [Setting],
    /// Reads as far as the first row, and completes the schema.
    pub(super) open_reader: OpenReader,
    pub(super) writing: Writing,
}

type OpenReader = fn(&mut Input, &ReadRequest<'_>, &mut Schema) -> Result<Box<dyn Reader>>;
#[cfg(feature = "columnar")]
type StartWriter = for<'a> fn(&'a mut Output, &WriteOptions) -> Result<Box<dyn Writer + 'a>>;

/// How the content of a file shows its format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signature {
    /// It starts with these bytes.
    Magic(&'static [u8]),
    /// It is text, in any encoding. If it has no name, one of the `openings` tells it from CSV.
    Text { openings: &'static [&'static str] },
    /// It can start with any bytes, so only the file's name or the caller can tell.
    None,
}

/// How a format is written.
#[derive(Clone, Copy)]
pub(super) enum Writing {
    /// As a header and then rows, which the encoder from this function turns into bytes.
    Flat(fn(&WriteOptions) -> Arc<dyn Encoder>),
    /// As typed columns, which the writer from this function lays out.
    #[cfg(feature = "columnar")]
    Typed(StartWriter),
    /// It is only read.
    #[cfg_attr(not(feature = "xlsx"), allow(dead_code))]
    Unsupported,
}

impl Format {
    /// The name by which it is chosen.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Whether it can be an output.
    pub fn is_written(self) -> bool {
        !matches!(self.writing, Writing::Unsupported)
    }

    /// Whether its files have the name of each column.
    pub fn has_named_columns(self) -> bool {
        self.has_named_columns
    }

    /// Whether its files have a type for each column.
    pub fn has_typed_columns(self) -> bool {
        self.has_named_columns && !self.is_text()
    }

    /// Whether it is Parquet or Arrow.
    pub fn is_columnar(self) -> bool {
        !matches!(self.writing, Writing::Flat(_) | Writing::Unsupported)
    }

    /// Whether a field can be text, such as a route.
    pub fn holds_text(self) -> bool {
        self.has_named_columns || self.is_text()
    }

    pub(super) fn is_text(self) -> bool {
        matches!(self.signature, Signature::Text { .. })
    }

    /// What its answers have unless other fields are chosen.
    pub fn default_fields(self) -> &'static [Field] {
        if self.has_named_columns { Field::BOTH } else { Field::ANSWER }
    }

    /// An encoder by itself, for a caller that wants the bytes and no file. Panics if the format
    /// [has typed columns](Self::has_typed_columns).
    pub fn encoder(self, options: &WriteOptions) -> Arc<dyn Encoder> {
        let Writing::Flat(new_encoder) = self.writing else { panic!("{self} needs a writer") };
        new_encoder(options)
    }

    /// Starts a file in this format. Panics unless it [is written](Self::is_written).
    pub fn writer<'a>(
        self,
        output: &'a mut Output,
        options: &WriteOptions,
    ) -> Result<Box<dyn Writer + 'a>> {
        match self.writing {
            Writing::Flat(new_encoder) => flat::start(output, new_encoder(options), options),
            #[cfg(feature = "columnar")]
            Writing::Typed(start_writer) => start_writer(output, options),
            Writing::Unsupported => panic!("{self} is only read"),
        }
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Format {}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name)
    }
}
