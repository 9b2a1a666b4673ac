//! Refuses a page that would outgrow the memory, before the `parquet` crate decompresses it.
//!
//! The crate allocates whatever a page's header declares, and has no way to ask for that size first.
//! The footer has only the sum over a column's pages, which are never held together.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use parquet::errors::Result;
use parquet::file::reader::{ChunkReader, Length};

use crate::formats::guard::Fault;
use crate::io::RandomAccess;

/// Enough for a page header with its statistics.
const HEADER_BUFFER_BYTES: usize = 1 << 10;

/// The file, as the decoder of one column reads it.
#[derive(Clone)]
pub struct ColumnPages {
    pub file: RandomAccess,
    pub largest: Arc<AtomicU64>,
    /// The sum of `largest` over all columns.
    pub total: Arc<AtomicU64>,
    /// The most that `total` may be.
    pub limit: u64,
}

impl ColumnPages {
    /// The fault behind an `error` of the decoder, which reports a refused page as any other error.
    pub fn explain(&self, error: impl std::fmt::Display) -> Fault {
        let check =
            Fault::check_size("a page of each column", self.total.load(Relaxed), self.limit);
        check.err().unwrap_or_else(|| Fault::damaged(error))
    }

    fn admit(&self, header: &[u8]) -> io::Result<()> {
        let size = uncompressed_size(header).ok_or_else(|| io::Error::other("no page header"))?;
        let growth = size.saturating_sub(self.largest.fetch_max(size, Relaxed));
        if growth > 0 && self.total.fetch_add(growth, Relaxed) + growth > self.limit {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        Ok(())
    }
}

impl Length for ColumnPages {
    fn len(&self) -> u64 {
        self.file.size()
    }
}

/// The decoder gets page headers through `get_read`, and page bodies through `get_bytes`.
impl ChunkReader for ColumnPages {
    type T = PageHeaderReader;

    fn get_read(&self, start: u64) -> Result<PageHeaderReader> {
        let bytes = BufReader::with_capacity(HEADER_BUFFER_BYTES, self.file.at(start));
        Ok(PageHeaderReader { bytes, unchecked: Some(self.clone()) })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        Ok(self.file.read_range(start, length as u64)?.into())
    }
}

pub struct PageHeaderReader {
    bytes: BufReader<RandomAccess>,
    /// The check waits for the first read, as the decoder also opens readers at page bodies, and
    /// never uses them.
    unchecked: Option<ColumnPages>,
}

impl Read for PageHeaderReader {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if let Some(pages) = self.unchecked.take() {
            pages.admit(self.bytes.fill_buf()?)?;
        }
        self.bytes.read(into)
    }
}

/// A page header opens with two i32 fields in Thrift's compact protocol: its type, and this size.
fn uncompressed_size(header: &[u8]) -> Option<u64> {
    const NEXT_FIELD_IS_I32: u8 = 0x15;
    let [NEXT_FIELD_IS_I32, _, NEXT_FIELD_IS_I32, varint @ ..] = header else { return None };
    let mut zigzag = 0;
    for (index, byte) in varint.iter().take(5).enumerate() {
        zigzag |= u64::from(byte & 0x7f) << (7 * index);
        if byte & 0x80 == 0 {
            return (zigzag & 1 == 0).then_some(zigzag >> 1);
        }
    }
    None
}
