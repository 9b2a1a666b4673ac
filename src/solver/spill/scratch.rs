//! Temporary disk space that several threads read and write at any offset.

use std::fs::File;
use std::io;
use std::sync::{Arc, Mutex};

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::error::{IoContext, Result};
use crate::sync::lock;
use crate::tuning::SPILLED_BYTES_PER_SEGMENT_BYTE;

const NAME: &str = "a temporary file";

/// A further segment leaves this many file descriptors, since more input files may have to be opened.
const SPARE_DESCRIPTORS: usize = 8;

/// One range of offsets, kept in several files so that its start can be given back before its end.
/// They have no names, so nothing is left behind however the process ends.
pub struct Scratch {
    /// In ascending order.
    segments: Mutex<Vec<Segment>>,
    min_segment_bytes: u64,
}

struct Segment {
    /// The offset in the whole at which it begins.
    start: u64,
    file: Arc<File>,
}

impl Scratch {
    /// Creates it in the system's temporary directory.
    pub fn new(min_segment_bytes: u64) -> io::Result<Self> {
        let first = Segment { start: 0, file: Arc::new(tempfile::tempfile()?) };
        Ok(Self { segments: Mutex::new(vec![first]), min_segment_bytes })
    }

    /// Makes sure that the disk has room for it to grow from `used` bytes by `more`. No later read or
    /// write may reach across `used`.
    pub fn reserve(&self, used: u64, more: u64) -> io::Result<()> {
        let (mut file, mut end) = self.locate(used);
        // Segments grow with the whole, which keeps the open files few.
        let is_full = end >= self.min_segment_bytes.max(used / SPILLED_BYTES_PER_SEGMENT_BYTE);
        // If no descriptor can be spared, the last segment simply grows.
        if is_full && let Ok(next) = further_segment() {
            file.set_len(end)?;
            lock(&self.segments).push(Segment { start: used, file: Arc::new(next) });
            (file, end) = self.locate(used);
        }
        match fs4::fs_std::FileExt::allocate(&*file, end + more) {
            Err(error) if error.kind() == io::ErrorKind::Unsupported => {
                let has_room = fs4::available_space(std::env::temp_dir())? >= more;
                if has_room { Ok(()) } else { Err(io::ErrorKind::StorageFull.into()) }
            }
            other => other,
        }
    }

    pub fn write_at<T: Pod>(&self, offset: u64, items: &[T]) -> Result<()> {
        let (file, offset) = self.locate(offset);
        file.write_all_at(cast_slice(items), offset).cannot("write", NAME)
    }

    pub fn read_at<T: Pod>(&self, offset: u64, items: &mut [T]) -> Result<()> {
        let (file, offset) = self.locate(offset);
        file.read_exact_at(cast_slice_mut(items), offset).cannot("read", NAME)
    }

    /// Gives back the segments that end by `offset`. Nothing before it may be used again.
    pub fn release_before(&self, offset: u64) {
        let (_, within_segment) = self.locate(offset);
        let first_kept = offset - within_segment;
        lock(&self.segments).retain(|segment| segment.start >= first_kept);
    }

    /// The file in which an `offset` of the whole lies, and the offset within that.
    fn locate(&self, offset: u64) -> (Arc<File>, u64) {
        let segments = lock(&self.segments);
        let segment = segments.iter().rfind(|segment| segment.start <= offset);
        let Segment { start, file } = segment.expect("it has not been released");
        (file.clone(), offset - start)
    }
}

fn further_segment() -> io::Result<File> {
    let (file, mut spares) = (tempfile::tempfile()?, vec![]);
    while spares.len() < SPARE_DESCRIPTORS {
        spares.push(file.try_clone()?);
    }
    Ok(file)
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

#[cfg(test)]
mod tests {
    use super::*;

    const PIECE_BYTES: u64 = 100;

    fn piece(number: u64) -> [u8; PIECE_BYTES as usize] {
        std::array::from_fn(|index| (number as usize * 7 + index) as u8)
    }

    fn bytes_on_disk(scratch: &Scratch) -> u64 {
        lock(&scratch.segments).iter().map(|segment| segment.file.metadata().unwrap().len()).sum()
    }

    #[test]
    fn pieces_come_back_whole_while_the_room_behind_them_is_released() {
        let (scratch, pieces) = (Scratch::new(3 * PIECE_BYTES).unwrap(), 1000);
        for number in 0..pieces {
            scratch.reserve(number * PIECE_BYTES, 2 * PIECE_BYTES).unwrap();
            scratch.write_at(number * PIECE_BYTES, &piece(number)).unwrap();
        }
        assert!((10..50).contains(&lock(&scratch.segments).len()));
        let total = pieces * PIECE_BYTES;
        for number in 0..pieces {
            let (offset, mut read) = (number * PIECE_BYTES, [0; PIECE_BYTES as usize]);
            scratch.read_at(offset, &mut read).unwrap();
            assert_eq!(read, piece(number));
            scratch.release_before(offset + PIECE_BYTES);
            assert!(bytes_on_disk(&scratch) <= total - offset + total / 7);
        }
    }
}
