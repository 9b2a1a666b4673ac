//! A read-only memory map whose pages can be given back.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::{Deref, Range};

use memmap2::Mmap;

/// Reading a mapped byte brings in about this much around it.
pub const BYTES_PER_FAULT: usize = 64 << 10;

/// A whole file as a slice.
#[derive(Debug)]
pub struct Mapping(Mmap);

impl Mapping {
    /// Maps `file`.
    pub fn new(file: &File) -> io::Result<Self> {
        // SAFETY: sound as long as nobody changes the file, which no program can ensure. We never
        // do: outputs are replaced by renaming, and one that is an input is refused. Against others,
        // the bytes are only ever read as integers under bounds checks, a run ends by checking that
        // its input is unchanged, and `--no-mmap` avoids the map altogether.
        unsafe { Mmap::map(file) }.map(Self)
    }

    /// Stops counting `range` as this process's memory. Reading it again still works.
    pub fn release(&self, range: Range<usize>) {
        #[cfg(unix)]
        // SAFETY: the map is shared and read-only, so dropped pages come back with the same bytes.
        let _ = unsafe {
            self.0.unchecked_advise_range(
                memmap2::UncheckedAdvice::DontNeed,
                range.start,
                range.len(),
            )
        };
        #[cfg(not(unix))]
        let _ = range;
    }
}

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
