//! Excel workbooks, for reading only.
//!
//! A sheet is written out as CSV, a line for each row, and read as text. So headers, titles and
//! numbers in text cells mean what they do there, and line numbers are those of the sheet's rows.

mod archive;
mod reader;
mod sheet;
mod stand_ins;

use super::flat;
use super::spec::{Signature, Spec};

/// What messages call it.
const NAME: &str = "an xlsx workbook";

pub(super) const XLSX: Spec = Spec {
    name: "xlsx",
    extensions: &["xlsx", "xlsm"],
    signature: Signature::Magic(b"PK\x03\x04"),
    has_named_columns: true,
    open_queries: reader::open_queries,
    open_answers: reader::open_answers,
    encoder: None,
    start_writer: flat::start,
};
