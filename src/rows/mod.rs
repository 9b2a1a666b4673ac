//! What all file formats share: the fields of a row, the options, how N and K are found among the
//! columns, how numbers are spelled, and what is noted about rows besides their queries.
//!
//! Nothing here knows a format.

mod answer_columns;
mod bad_rows;
mod builder;
mod decoration;
mod field;
mod fixed;
mod kept;
mod line_kind;
mod mark_use;
mod names;
mod notes;
mod number;
mod options;
mod printable;
mod row_texts;
mod schema;
mod tally;
mod text_notes;
#[cfg(feature = "columnar")]
mod typed;
mod value;
mod warning;

pub use answer_columns::{AnswerColumns, AnswerRequest};
pub(crate) use builder::{ChunkBuilder, LONG_ROW, MAX_ROW_BYTES};
pub(crate) use decoration::{BOM, trim, undecorate};
pub use field::{Field, Row};
pub use fixed::FixedEnd;
pub use kept::{KeptCells, KeptForm, KeptTypes};
pub(crate) use kept::{KeptRows, SHORT_TEXT, copy_start, is_formula, starts_plainly};
pub use line_kind::LineKind;
pub(crate) use line_kind::{LineCounts, is_total_label};
pub(crate) use mark_use::{MarkUse, MarkUses};
pub use names::Column;
pub(crate) use names::{Names, ROLE_NAMES, Roles, find_name, same_name};
pub use notes::{BadRow, InputPart, Notes};
pub use number::{Flaw, Marks, is_number, is_plain_number};
pub(crate) use number::{is_decorated_number, is_null, looks_like_value, plain_digits};
pub use options::{Keep, ReadOptions, TextOptions, WriteOptions};
pub(crate) use printable::excerpt;
pub use printable::{alternatives, printable, quote};
pub use schema::Schema;
pub use tally::Tally;
pub(crate) use text_notes::{MarkExample, add_counts};
#[cfg(feature = "columnar")]
pub(crate) use typed::TypedRows;
pub use value::{AmbiguousCell, Value, Values};
pub(crate) use warning::Doubt;
