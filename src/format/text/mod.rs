//! Query files in text, as people really save them.
//!
//! 1. [`detect()`] looks at the first lines and settles a [`Dialect`]: the separator, the header and
//!    the columns of N and K.
//! 2. The [`Chunker`] cuts the rest into chunks of whole records.
//! 3. A [`RowParser`] on each thread takes each row by the quickest path that accepts it: vectors for
//!    two plain columns, machine words for other simple rows, and the general path for anything. A
//!    fast path never refuses a row; it only hands it down.
//! 4. The [`Ledger`] takes the chunks' notes in order, and finds what no chunk shows by itself.
//!
//! Only the module `classify` decides that a line is not data.

mod answer_table;
mod answer_values;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod cells;
mod chunker;
mod classify;
mod decoration;
mod detect;
mod dialect;
mod header;
mod layout;
mod ledger;
mod mark_use;
mod messages;
mod names;
mod number;
mod patterns;
mod preamble;
mod record;
mod record_reader;
mod row_names;
mod rows;
mod syntax;
mod words;

pub(super) use answer_values::ValueReader;
pub(super) use cells::Cells;
pub use chunker::Chunker;
pub use classify::LineKind;
pub use detect::detect;
pub use dialect::{Dialect, TextOptions};
pub use ledger::{ChunkNotes, Ledger};
pub use messages::Warning;
pub use names::{Column, Roles};
pub use number::{Marks, is_number, is_plain_number};
pub use rows::RowParser;
