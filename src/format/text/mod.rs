//! Query files in text, as people really save them.
//!
//! [`detect()`] reads up to the first data row and settles a [`Dialect`]. The [`Cutter`] then ends
//! pieces between rows, and a [`RowParser`] takes each row by the quickest of three paths that
//! accepts it: vectors for two plain columns, machine words for other simple rows, and the `csv`
//! crate for anything. A fast path never refuses a row; it only hands it down.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod cutter;
mod detect;
mod dialect;
mod header;
mod names;
mod number;
mod preamble;
mod record;
mod rows;
mod splitter;
mod words;

pub use cutter::Cutter;
pub use detect::detect;
pub use dialect::{Dialect, TextOptions};
pub use names::Column;
pub use number::{Marks, is_number};
pub use record::{BOM, LONGEST_ROW};
pub use rows::RowParser;
