//! What Parquet and Arrow share: reading queries from typed columns, and writing rows as such.
//!
//! These formats are decoded and encoded in units much larger than a chunk, while the size of a chunk
//! varies with the engine and the threads. So the reader and the writer, which run on one thread at a
//! time, only plan that work, and the workers do it:
//!
//! - A [`BatchReader`] cuts a file into [`LazyBatch`]es. A chunk is some rows of a batch, and each
//!   column of a batch is decoded by the first worker that needs it.
//! - The writer gathers rows into groups, whose ends do not depend on the chunks. A [`GroupWriter`]
//!   turns each group into [`Task`]s, which workers run after they have encoded a chunk.

mod arrays;
mod batch;
mod display;
mod encoder;
mod groups;
mod implicit;
mod json;
mod kept_input;
mod kept_output;
mod metadata;
mod pandas;
mod projection;
mod query_decoder;
mod reader;
mod sizes;
mod tasks;
mod types;
mod value_decoder;
mod values;
mod writer;

pub use arrays::{
    cast_exactly, concatenate, copy_rows, expand_dictionaries, map_arrays, map_dictionaries,
};
pub use batch::{BatchReader, ColumnDecoder, LazyBatch};
pub use groups::{Group, take_rows};
pub use metadata::SPARK_SCHEMA;
pub use reader::open;
pub use types::map_leaves;
pub use writer::{GroupWriter, Task, cannot_hold, start_writer};
