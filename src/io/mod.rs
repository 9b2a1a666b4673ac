//! Bytes from and to the outside: mapped and streamed input, compression, all-or-nothing output.

#[cfg(feature = "cli")]
mod compression;
mod mapping;
#[cfg(feature = "cli")]
mod output;
#[cfg(feature = "cli")]
mod place;
#[cfg(feature = "cli")]
mod source;
#[cfg(feature = "cli")]
mod sys;
#[cfg(feature = "cli")]
mod temporary;

pub use mapping::Mapping;
#[cfg(feature = "cli")]
pub use {
    compression::Compression,
    output::Output,
    place::{Place, refuse_overlap},
    source::{Chunk, Source, Watch},
    sys::remove_unfinished_outputs,
    temporary::Temporary,
};
