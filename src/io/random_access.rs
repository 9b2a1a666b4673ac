//! Input for the formats that keep their table of contents at the end.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use super::input::Input;
use crate::error::{IoContext, Result};

/// A position in a file. Clones share the file and move independently, on any thread.
#[derive(Clone, Debug)]
pub struct RandomAccess {
    file: Arc<File>,
    size: u64,
    position: u64,
}

impl RandomAccess {
    /// Opens all of `input`, which must be unread. A pipe or a compressed file is first copied
    /// to a temporary file.
    pub fn new(input: &mut Input) -> Result<Self> {
        let name = input.name().to_owned();
        if let Some((file, size)) = input.plain_file().zip(input.known_size()) {
            let file = file.try_clone().cannot("read", name)?;
            return Ok(Self { file: Arc::new(file), size, position: 0 });
        }
        const ACTION: &str = "make a temporary copy of";
        let mut file = tempfile::tempfile().cannot(ACTION, &name)?;
        let size = io::copy(input, &mut file).cannot(ACTION, &name)?;
        Ok(Self { file: Arc::new(file), size, position: 0 })
    }

    /// The size of the file, in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// A clone at `position`.
    pub fn at(&self, position: u64) -> Self {
        Self { position, ..self.clone() }
    }

    /// Exactly `count` bytes from `start`. A range past the end fails before anything is allocated.
    pub fn read_range(&self, start: u64, count: u64) -> io::Result<Vec<u8>> {
        if start.checked_add(count).is_none_or(|end| end > self.size) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut bytes = vec![0; count as usize];
        self.at(start).read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

impl Read for RandomAccess {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::read_at(&*self.file, into, self.position)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(&*self.file, into, self.position)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for RandomAccess {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
