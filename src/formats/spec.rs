//! How a format describes itself.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::claims::{AnswerOptions, AnswerReader};
use super::reader::Reader;
use super::writer::{Encoder, Writer};
use crate::error::Result;
use crate::io::{Input, Output};
use crate::rows::{ReadOptions, WriteOptions};

/// All that the rest of the program knows of a format.
pub(super) struct Spec {
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    pub signature: Signature,
    /// Whether its output has a header with the name of each column.
    pub has_named_columns: bool,
    /// Reads as far as the first row.
    pub open_queries: fn(Input, &QueryOptions<'_>) -> Result<Box<dyn Reader>>,
    pub open_answers: fn(Input, &AnswerOptions<'_>) -> Result<Box<dyn AnswerReader>>,
    /// `None` for a format that is only read.
    pub encoder: Option<NewEncoder>,
    pub start_writer: StartWriter,
}

type NewEncoder = fn(&WriteOptions) -> Arc<dyn Encoder>;

type StartWriter =
    for<'a> fn(&'a mut Output, Arc<dyn Encoder>, &WriteOptions) -> Result<Box<dyn Writer + 'a>>;

/// How content shows its format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signature {
    /// It starts with these bytes.
    Magic(&'static [u8]),
    /// It starts like no other format, and may be UTF-16.
    Text,
    /// It can start like anything, so only its name is believed.
    None,
}

/// What a reader of queries is opened with.
pub(super) struct QueryOptions<'a> {
    pub read: &'a ReadOptions,
    /// Any other position makes a bad row.
    pub board: RangeInclusive<u64>,
    /// Whether the caller named the format, rather than the file's name or content.
    pub is_chosen: bool,
    /// The kept columns of the first part, if this is a later one. It is refused unless its own
    /// come in this order, so a reader that can reorder them should.
    pub kept_order: Option<&'a [Vec<u8>]>,
}
