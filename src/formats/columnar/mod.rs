//! Tables of typed columns, held as Arrow arrays: what `parquet` and `arrow` share.
//!
//! A file is decoded and encoded in units much larger than a chunk, and chunks vary in size with
//! the engine and the threads. So the serial halves only plan that work, and the workers do it:
//!
//! - A [`Source`] cuts a file into [`Slab`]s. A chunk is some rows of a slab, and each column of a
//!   slab is decoded by the first worker that needs it.
//! - The writer gathers rows into groups whose ends depend on the rows alone. A [`Container`] turns
//!   each group into tasks, which the workers take up before they encode their next chunk.

mod answers;
mod arrays;
mod conform;
mod encoder;
mod groups;
mod kept;
mod pandas;
mod reader;
mod source;
mod types;
mod values;
mod writer;

pub use answers::open_answers;
pub use arrays::{cast_exactly, concatenate, in_utc, map_arrays, map_dictionaries, spell_out};
pub use reader::open_queries;
pub use source::{ColumnDecoder, Slab, Source};
pub use types::map_leaves;
pub use writer::{Container, Task, start_writer, unfit};
