//! A temporary file that is read and written at any offset.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use bytemuck::Pod;

/// It has no name, so nothing is left behind however the process ends.
pub struct ScratchFile {
    file: File,
    len: u64,
}

impl ScratchFile {
    /// Creates it in the system's temporary directory.
    pub fn new() -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile()?, len: 0 })
    }

    /// The bytes that have been appended.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Makes sure that the disk has room to append `bytes` more.
    pub fn reserve(&mut self, bytes: u64) -> io::Result<()> {
        match fs4::fs_std::FileExt::allocate(&self.file, self.len + bytes) {
            Err(error) if error.kind() == io::ErrorKind::Unsupported => {
                let has_room = fs4::available_space(std::env::temp_dir())? >= bytes;
                if has_room { Ok(()) } else { Err(io::ErrorKind::StorageFull.into()) }
            }
            other => other,
        }
    }

    /// Returns the offset at which `items` went.
    pub fn append<T: Pod>(&mut self, items: &[T]) -> io::Result<u64> {
        let offset = self.len;
        self.write_at(offset, items)?;
        self.len += size_of_val(items) as u64;
        Ok(offset)
    }

    pub fn write_at<T: Pod>(&mut self, offset: u64, items: &[T]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.write_all(bytemuck::cast_slice(items))
    }

    pub fn read_at<T: Pod>(&mut self, offset: u64, items: &mut [T]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.read_exact(bytemuck::cast_slice_mut(items))
    }
}
