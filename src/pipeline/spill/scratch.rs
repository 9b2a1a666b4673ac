//! A temporary file that several threads read and write at any offset.

use std::fs::File;
use std::io;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::error::{IoContext, Result};

const NAME: &str = "a temporary file";

/// It has no name, so nothing is left behind however the process ends.
pub struct ScratchFile(File);

impl ScratchFile {
    /// Creates it in the system's temporary directory.
    pub fn new() -> io::Result<Self> {
        tempfile::tempfile().map(Self)
    }

    /// Makes sure that the disk has room for it to grow from `used` bytes by `more`.
    pub fn reserve(&self, used: u64, more: u64) -> io::Result<()> {
        match fs4::fs_std::FileExt::allocate(&self.0, used + more) {
            Err(error) if error.kind() == io::ErrorKind::Unsupported => {
                let has_room = fs4::available_space(std::env::temp_dir())? >= more;
                if has_room { Ok(()) } else { Err(io::ErrorKind::StorageFull.into()) }
            }
            other => other,
        }
    }

    pub fn write_at<T: Pod>(&self, offset: u64, items: &[T]) -> Result<()> {
        self.0.write_all_at(cast_slice(items), offset).cannot("write", NAME)
    }

    pub fn read_at<T: Pod>(&self, offset: u64, items: &mut [T]) -> Result<()> {
        self.0.read_exact_at(cast_slice_mut(items), offset).cannot("read", NAME)
    }
}

#[cfg(unix)]
use std::os::unix::fs::FileExt;

/// What Unix has, from calls that may stop short.
#[cfg(windows)]
trait FileExt: std::os::windows::fs::FileExt {
    fn write_all_at(&self, mut bytes: &[u8], mut offset: u64) -> io::Result<()> {
        while !bytes.is_empty() {
            let count @ 1.. = self.seek_write(bytes, offset)? else {
                return Err(io::ErrorKind::WriteZero.into());
            };
            (bytes, offset) = (&bytes[count..], offset + count as u64);
        }
        Ok(())
    }

    fn read_exact_at(&self, mut bytes: &mut [u8], mut offset: u64) -> io::Result<()> {
        while !bytes.is_empty() {
            let count @ 1.. = self.seek_read(bytes, offset)? else {
                return Err(io::ErrorKind::UnexpectedEof.into());
            };
            (bytes, offset) = (&mut bytes[count..], offset + count as u64);
        }
        Ok(())
    }
}

#[cfg(windows)]
impl FileExt for File {}
