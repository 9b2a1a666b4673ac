//! Splits text into records, and records into cells, without asking what any of them means.
//!
//! A *record* is a line, or several if a quoted cell has line breaks.

mod cells;
mod frame;
mod record;
mod splitter;
mod syntax;

pub use cells::Cells;
pub use frame::Frame;
pub use record::{Ending, Record, peek_record, whole_records_length};
pub use splitter::Punctuation;
pub use syntax::{DELIMITERS, Syntax, can_delimit, likely_delimiters};
