//! Hands the pages of a file to the decoder, unless they would outgrow the memory.
//!
//! The decoder allocates whatever a page's header asks for, and the footer need not agree with it.
//! So each header is looked at here, just before the decoder reads it.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use parquet::errors::Result;
use parquet::file::reader::{ChunkReader, Length};

use crate::formats::guard::Fault;
use crate::io::RandomAccess;

/// Enough for a page header with its statistics.
const HEADER_BUFFER: usize = 1 << 10;

/// The memory for the pages of all columns.
pub struct PageBudget {
    limit: u64,
    /// The sum of the largest page of each column.
    used: AtomicU64,
}

impl PageBudget {
    pub fn new(limit: u64) -> Self {
        Self { limit, used: 0.into() }
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    pub fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }
}

/// The file, as the decoder of one column sees it.
#[derive(Clone)]
pub struct Pages {
    file: RandomAccess,
    budget: Arc<PageBudget>,
    largest: Arc<AtomicU64>,
    /// The decoder turns an error into text, so a refusal is also kept here.
    refusal: Arc<OnceLock<Fault>>,
}

impl Pages {
    pub fn new(file: RandomAccess, budget: Arc<PageBudget>) -> Self {
        Self { file, budget, largest: Arc::default(), refusal: Arc::default() }
    }

    /// What is behind an error of the decoder.
    pub fn explain(&self, error: impl std::fmt::Display) -> Fault {
        self.refusal.get().cloned().unwrap_or_else(|| Fault::damaged(error))
    }

    fn admit(&self, page_bytes: u64) -> io::Result<()> {
        let growth = page_bytes.saturating_sub(self.largest.fetch_max(page_bytes, Relaxed));
        if growth == 0 {
            return Ok(());
        }
        let used = self.budget.used.fetch_add(growth, Relaxed) + growth;
        Fault::check_size("a page of each column", used, self.budget.limit).map_err(|fault| {
            self.refusal.get_or_init(|| fault);
            io::Error::other("the page is too large")
        })
    }
}

impl Length for Pages {
    fn len(&self) -> u64 {
        self.file.size()
    }
}

impl ChunkReader for Pages {
    type T = HeaderReader;

    fn get_read(&self, start: u64) -> Result<HeaderReader> {
        let bytes = BufReader::with_capacity(HEADER_BUFFER, self.file.at(start));
        Ok(HeaderReader { bytes, unchecked: Some(self.clone()) })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        Ok(self.file.read_range(start, length as u64)?.into())
    }
}

/// The decoder reads only page headers through this, though it also opens some that it never reads.
pub struct HeaderReader {
    bytes: BufReader<RandomAccess>,
    /// Until the first read.
    unchecked: Option<Pages>,
}

impl Read for HeaderReader {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if let Some(pages) = self.unchecked.take() {
            let size = uncompressed_size(self.bytes.fill_buf()?);
            pages.admit(size.ok_or_else(|| io::Error::other("no page header"))?)?;
        }
        self.bytes.read(into)
    }
}

/// A page header opens with two i32 fields in Thrift's compact protocol: its type, and this.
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
