//! An input as bytes that can be peeked at and then taken, whether it is mapped, read or decoded.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::endpoint::Endpoint;
use super::sys;
use crate::error::{Error, IoContext, Result};
use crate::mapping::Mapping;
use crate::sync::lock;

/// Smaller files are read: that is quicker than setting up a map.
const SMALLEST_MAPPED: u64 = 64 << 10;

/// Mapped pages are given back in steps of this size, as each step interrupts the other cores.
const RELEASE_STEP: usize = 4 << 20;

const READ_BYTES: usize = 128 << 10;

/// Lets other threads follow the reading of an [`Input`], and cancel it.
#[derive(Debug, Default)]
pub struct InputHandle {
    position: AtomicU64,
    cancelled: AtomicBool,
    /// For an input of several parts, the handle of the part being read.
    part: Mutex<Option<Arc<InputHandle>>>,
}

impl InputHandle {
    /// How many bytes of the file have been used, before any decoding.
    pub fn position(&self) -> u64 {
        let part = lock(&self.part);
        self.position.load(Relaxed) + part.as_ref().map_or(0, |part| part.position())
    }

    /// Raises the position, for a file that is not read from start to end.
    pub fn reach(&self, position: u64) {
        self.position.fetch_max(position, Relaxed);
    }

    /// Ends any wait for a quiet pipe, because the run has failed.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
        if let Some(part) = &*lock(&self.part) {
            part.cancel();
        }
    }

    /// Switches to the `next` part, whose bytes are counted after those of the earlier parts.
    pub fn follow(&self, next: Arc<Self>) {
        let mut part = lock(&self.part);
        if self.cancelled.load(Relaxed) {
            next.cancel();
        }
        if let Some(last) = part.replace(next) {
            self.position.fetch_add(last.position(), Relaxed);
        }
    }
}

/// An open input.
pub struct Input {
    name: String,
    bytes: Supply,
    /// A regular file, and its metadata when it was opened.
    opened: Option<(File, Metadata)>,
    decoded: bool,
    handle: Arc<InputHandle>,
}

impl Input {
    /// Opens `endpoint`, and maps it if `map` allows that and it is a regular file.
    pub fn open(endpoint: &Endpoint, map: bool) -> Result<Self> {
        let name = endpoint.name("stdin");
        let file = endpoint.path().map_or_else(|| sys::duplicate(io::stdin()), File::open);
        file.and_then(|file| Self::from_file(name.clone(), file, map)).cannot("read", name)
    }

    /// Reads `file` from its current position.
    pub fn from_file(name: String, mut file: File, map: bool) -> io::Result<Self> {
        let (metadata, handle) = (file.metadata()?, Arc::<InputHandle>::default());
        // Files in /proc report a size of 0, and a shell may have read a part of standard input.
        let is_whole = metadata.is_file() && metadata.len() > 0 && file.stream_position()? == 0;
        let worth_mapping = map && is_whole && metadata.len() >= SMALLEST_MAPPED;
        let mapping = worth_mapping.then(|| Mapping::new(&file).ok()).flatten();
        let opened = if is_whole { Some((file.try_clone()?, metadata)) } else { None };
        let bytes = match mapping {
            Some(mapping) => {
                Supply::Mapped { mapping: Arc::new(mapping), at: 0, handle: handle.clone() }
            }
            None => Supply::stream(Box::new(CountedFile {
                file,
                may_stall: !is_whole,
                handle: handle.clone(),
            })),
        };
        Ok(Self { name, bytes, opened, decoded: false, handle })
    }

    /// Reads from anything.
    pub fn from_reader(name: &str, reader: impl Read + Send + 'static) -> Self {
        let bytes = Supply::stream(Box::new(reader));
        Self { name: name.into(), bytes, opened: None, decoded: false, handle: Arc::default() }
    }

    /// Passes the bytes not yet taken through a decoder.
    pub fn decode(
        self,
        decoder: impl FnOnce(Box<dyn Read + Send>) -> io::Result<Box<dyn Read + Send>>,
    ) -> Result<Self> {
        let bytes = Supply::stream(decoder(Box::new(self.bytes)).cannot("read", &self.name)?);
        Ok(Self { bytes, decoded: true, ..self })
    }

    /// The name for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The handle for other threads.
    pub fn handle(&self) -> Arc<InputHandle> {
        self.handle.clone()
    }

    /// The size of the file, if it is a regular one.
    pub fn file_size(&self) -> Option<u64> {
        self.opened.as_ref().map(|(_, metadata)| metadata.len())
    }

    /// How many bytes this yields from first to last, if that is known without reading them.
    pub fn known_size(&self) -> Option<u64> {
        self.file_size().filter(|_| !self.decoded)
    }

    /// The file, if it is a regular one whose bytes this yields as they are.
    pub fn plain_file(&self) -> Option<&File> {
        self.opened.as_ref().filter(|_| !self.decoded).map(|(file, _)| file)
    }

    /// All the bytes that are buffered or mapped: at least `wanted`, unless the input ends first.
    pub fn peek(&mut self, wanted: usize) -> Result<&[u8]> {
        self.bytes.peek(wanted).cannot("read", &self.name)
    }

    /// Whether the next bytes are `magic`. Waits for no byte after one that differs.
    pub fn starts_with(&mut self, magic: &[u8]) -> Result<bool> {
        for length in 1..=magic.len() {
            if !self.peek(length)?.starts_with(&magic[..length]) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Passes over bytes that have been peeked at.
    pub fn skip(&mut self, count: usize) {
        self.bytes.skip(count);
    }

    /// Passes over the next `count` bytes, or as many as there are.
    pub fn discard(&mut self, mut count: u64) -> Result<()> {
        while count > 0 {
            let step = count.min(self.peek(1)?.len() as u64);
            if step == 0 {
                break;
            }
            self.skip(step as usize);
            count -= step;
        }
        Ok(())
    }

    /// Moves bytes that have been peeked at into `block`; mapped ones are not copied.
    pub fn take(&mut self, count: usize, block: &mut Block) {
        match &self.bytes {
            Supply::Mapped { mapping, at, .. } => {
                block.mapped = Some((mapping.clone(), *at..at + count))
            }
            Supply::Stream { buffer, unread, .. } => {
                block.mapped = None;
                buffer[unread.start..][..count].clone_into(&mut block.copied);
            }
        }
        self.skip(count);
    }

    /// Splits off the next `count` bytes, or as many as there are, as an input that can be read
    /// alongside the rest. Unless they are mapped, they are copied to a temporary file.
    pub fn split_off(&mut self, count: u64) -> Result<Self> {
        if let Supply::Mapped { mapping, at, .. } = &mut self.bytes {
            let bytes =
                Supply::Mapped { mapping: mapping.clone(), at: *at, handle: Arc::default() };
            *at += count.min((mapping.len() - *at) as u64) as usize;
            return Ok(Self { bytes, ..Self::from_reader(&self.name, io::empty()) });
        }
        let mut copy = || {
            let mut file = tempfile::tempfile()?;
            io::copy(&mut (&mut self.bytes).take(count), &mut file)?;
            file.rewind()?;
            Self::from_file(self.name.clone(), file, false)
        };
        copy().cannot("make a temporary copy of", &self.name)
    }

    /// Fails if the file has changed since it was opened: what was read may be neither version.
    pub fn check_unchanged(&self) -> Result<()> {
        let Some((file, then)) = &self.opened else { return Ok(()) };
        let now = file.metadata().cannot("read", &self.name)?;
        let change = match now.len() {
            size if size < then.len() => "was truncated",
            size if size > then.len() || now.modified().ok() != then.modified().ok() => "changed",
            _ => return Ok(()),
        };
        let problem =
            format!("the file {change} while it was being read; run again once it is complete");
        Err(Error::data(&self.name, problem))
    }
}

impl Read for Input {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(into)
    }
}

/// Bytes taken from an [`Input`], for another thread to work on. Reuse it to keep its buffer.
#[derive(Default)]
pub struct Block {
    mapped: Option<(Arc<Mapping>, Range<usize>)>,
    copied: Vec<u8>,
}

impl Deref for Block {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.mapped.as_ref().map_or(&self.copied, |(mapping, range)| &mapping[range.clone()])
    }
}

/// Where the bytes of an input come from.
enum Supply {
    Mapped { mapping: Arc<Mapping>, at: usize, handle: Arc<InputHandle> },
    Stream { reader: Box<dyn Read + Send>, buffer: Vec<u8>, unread: Range<usize>, ended: bool },
}

impl Supply {
    fn stream(reader: Box<dyn Read + Send>) -> Self {
        Self::Stream { reader, buffer: vec![0; READ_BYTES], unread: 0..0, ended: false }
    }

    fn peek(&mut self, wanted: usize) -> io::Result<&[u8]> {
        let (reader, buffer, unread, ended) = match self {
            Self::Mapped { mapping, at, .. } => return Ok(&mapping[*at..]),
            Self::Stream { reader, buffer, unread, ended } => (reader, buffer, unread, ended),
        };
        while unread.len() < wanted && !*ended {
            if unread.start > 0 {
                buffer.copy_within(unread.clone(), 0);
                *unread = 0..unread.len();
            }
            if unread.end == buffer.len() {
                buffer.resize(2 * buffer.len(), 0);
            }
            match reader.read(&mut buffer[unread.end..]) {
                Ok(0) => *ended = true,
                Ok(count) => unread.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(&buffer[unread.clone()])
    }

    fn skip(&mut self, count: usize) {
        match self {
            Self::Stream { unread, .. } => unread.start += count,
            Self::Mapped { mapping, at, handle } => {
                let step = (*at + count) / RELEASE_STEP;
                if step > *at / RELEASE_STEP {
                    // The previous step may still be in use. Several before it are released
                    // again, since a slow thread may have touched them after their first release.
                    mapping
                        .release(step.saturating_sub(8) * RELEASE_STEP..(step - 1) * RELEASE_STEP);
                }
                *at += count;
                handle.position.store(*at as u64, Relaxed);
            }
        }
    }
}

impl Read for Supply {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.peek(1)?.read(into)?;
        self.skip(count);
        Ok(count)
    }
}

/// A file whose reading is counted, and can be cancelled while it waits.
struct CountedFile {
    file: File,
    /// Whether a read can wait without end, as on a pipe.
    may_stall: bool,
    handle: Arc<InputHandle>,
}

impl Read for CountedFile {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        loop {
            if !self.may_stall || sys::becomes_readable(&self.file) {
                match self.file.read(into) {
                    Ok(count) => {
                        self.handle.position.fetch_add(count as u64, Relaxed);
                        return Ok(count);
                    }
                    // The stream is non-blocking, and a signal or another reader ended the wait.
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                    Err(error) => return Err(error),
                }
            }
            if self.handle.cancelled.load(Relaxed) {
                return Err(io::Error::other("the run has stopped"));
            }
        }
    }
}
