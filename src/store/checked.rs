//! Parts of a mapped file, each with a checksum that is verified when it is first read, and again
//! if the file may have changed since.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::watched::WatchedFile;
use crate::error::{Error, Result};
use crate::simd::prefetch;

/// At most this much of a span stays resident while its checksum is computed.
pub const RESIDENT_BYTES: usize = 2 << 20;

#[derive(Debug)]
pub struct CheckedSpans {
    pub file: Arc<WatchedFile>,
    spans: Vec<Span>,
    /// A span of up to this size stays resident after it has been checked.
    kept_bytes: usize,
}

#[derive(Debug)]
struct Span {
    range: Range<usize>,
    checksum: u32,
    /// The file's [stamp](WatchedFile::stamp) when the checksum last matched, or 0 if it never has.
    checked_at: AtomicU64,
}

impl CheckedSpans {
    /// From ranges that lie inside `file`, each with its CRC-32.
    pub fn new(file: Arc<WatchedFile>, spans: Vec<(Range<usize>, u32)>, kept_bytes: usize) -> Self {
        let unchecked = |(range, checksum)| Span { range, checksum, checked_at: AtomicU64::new(0) };
        Self { file, spans: spans.into_iter().map(unchecked).collect(), kept_bytes }
    }

    pub fn range(&self, number: usize) -> Range<usize> {
        self.spans[number].range.clone()
    }

    /// Fails unless the spans with these `numbers` are intact. `name` says what one of them holds.
    pub fn check(
        &self,
        numbers: impl IntoIterator<Item = usize>,
        name: impl Fn(usize) -> String,
    ) -> Result<()> {
        let stamp = self.file.stamp()?;
        for number in numbers {
            let span = &self.spans[number];
            if span.checked_at.load(Relaxed) == stamp {
                continue;
            }
            if self.checksum(span.range.clone()) == span.checksum {
                span.checked_at.store(stamp, Relaxed);
            } else if self.file.is_as_opened(stamp) {
                let problem = format!(
                    "{} is damaged (its checksum is wrong); copy or precompute it again",
                    name(number)
                );
                return Err(Error::data(self.file.name(), problem));
            } else {
                return Err(self.file.changed());
            }
        }
        Ok(())
    }

    fn checksum(&self, range: Range<usize>) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for start in range.clone().step_by(RESIDENT_BYTES) {
            let part = start..range.end.min(start + RESIDENT_BYTES);
            let bytes = &self.file[part.clone()];
            for (block, ahead) in bytes.chunks(1024).zip((4096..).step_by(1024)) {
                // The processor does not read ahead across pages by itself.
                (ahead..ahead + 1024).step_by(64).for_each(|line| prefetch(bytes, line));
                hasher.update(block);
            }
            if range.len() > self.kept_bytes {
                self.file.release(part);
            }
        }
        hasher.finalize()
    }
}
