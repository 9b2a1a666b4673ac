//! Bytes from and to the outside: mapped and streamed input, compression, all-or-nothing output.

#[cfg(feature = "cli")]
mod blocking;
#[cfg(feature = "cli")]
mod compression;
#[cfg(feature = "cli")]
mod gzip;
#[cfg(feature = "cli")]
mod interrupt;
mod mapping;
#[cfg(feature = "cli")]
mod output;
#[cfg(feature = "cli")]
mod place;
#[cfg(feature = "cli")]
mod source;
#[cfg(feature = "cli")]
mod staged;
#[cfg(feature = "cli")]
mod sys;
#[cfg(feature = "cli")]
mod temporary;
#[cfg(feature = "cli")]
mod zstandard;

pub use mapping::Mapping;
#[cfg(feature = "cli")]
pub use {
    blocking::BlockingWriter,
    compression::Compression,
    interrupt::{defer_during_commit, remove_unfinished_outputs},
    output::Output,
    place::{Place, refuse_overlap},
    source::{Chunk, Source, Watch},
    temporary::Temporary,
};
