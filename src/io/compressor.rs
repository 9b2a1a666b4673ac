//! Compresses output on several threads.
//!
//! The bytes are cut into blocks of one size, and each becomes a gzip member or a zstd frame of its
//! own. So the file depends neither on the number of threads nor on how the bytes arrived.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver};

use flate2::write::GzEncoder;
use rayon::{ThreadPool, ThreadPoolBuilder};
use zstd::zstd_safe::{CParameter, compress_bound};

use super::Compression;

/// Low levels keep compression near the speed of the rest; higher ones gain a few percent.
const GZIP_LEVEL: u32 = 2;
const ZSTD_LEVEL: i32 = 3;

/// Large enough that starting afresh costs little, and small enough to stay in a core's cache.
const BLOCK_BYTES: usize = 512 << 10;

/// Blocks that may wait for a thread, so that none is idle while the next block is filled.
const SPARE_BLOCKS: usize = 2;

/// Compresses into a file.
pub(super) struct Compressor {
    compression: Compression,
    file: File,
    threads: usize,
    /// Started by the first full block, so that short output needs no threads.
    pool: Option<ThreadPool>,
    filling: Block,
    /// In the order of the file.
    pending: VecDeque<Receiver<io::Result<Block>>>,
}

impl Compressor {
    /// With one thread, it works on that of the caller.
    pub fn new(compression: Compression, file: File, threads: usize) -> io::Result<Self> {
        let filling = Block::new(compression)?;
        Ok(Self { compression, file, threads, pool: None, filling, pending: VecDeque::new() })
    }

    pub fn write_all(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        // A full block waits for one more byte, so that the last block is never a needless empty one.
        while self.filling.plain.len() + bytes.len() > BLOCK_BYTES {
            let (head, rest) = bytes.split_at(BLOCK_BYTES - self.filling.plain.len());
            self.filling.plain.extend_from_slice(head);
            self.submit()?;
            bytes = rest;
        }
        self.filling.plain.extend_from_slice(bytes);
        Ok(())
    }

    /// Sends the full block on its way, and leaves an empty one in its place.
    fn submit(&mut self) -> io::Result<()> {
        if self.threads == 1 {
            self.filling.compress()?;
            return self.file.write_all(&self.filling.compressed);
        }
        let empty = if self.pending.len() < self.threads + SPARE_BLOCKS {
            Block::new(self.compression)?
        } else {
            self.write_oldest()?
        };
        let mut block = std::mem::replace(&mut self.filling, empty);
        let (sender, receiver) = mpsc::channel();
        self.pool()?.spawn_fifo(move || {
            // Nobody listens once the run has failed.
            sender.send(block.compress().map(|()| block)).ok();
        });
        self.pending.push_back(receiver);
        Ok(())
    }

    fn pool(&mut self) -> io::Result<&ThreadPool> {
        let pool = match self.pool.take() {
            Some(pool) => pool,
            None => {
                let builder = ThreadPoolBuilder::new().num_threads(self.threads);
                builder.build().map_err(io::Error::other)?
            }
        };
        Ok(self.pool.insert(pool))
    }

    /// Waits for the oldest pending block and writes it. Returns it, to be filled again.
    fn write_oldest(&mut self) -> io::Result<Block> {
        let oldest = self.pending.pop_front().expect("a block is pending");
        let block = oldest.recv().map_err(io::Error::other)??;
        self.file.write_all(&block.compressed)?;
        Ok(block)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.filling.compress()?;
        while !self.pending.is_empty() {
            self.write_oldest()?;
        }
        self.file.write_all(&self.filling.compressed)
    }
}

/// A part of the output, with the means to compress it.
struct Block {
    plain: Vec<u8>,
    compressed: Vec<u8>,
    codec: Codec,
}

enum Codec {
    Gzip,
    Zstd(zstd::bulk::Compressor<'static>),
}

impl Block {
    fn new(compression: Compression) -> io::Result<Self> {
        let codec = match compression {
            Compression::Gzip => Codec::Gzip,
            Compression::Zstd => {
                let mut context = zstd::bulk::Compressor::new(ZSTD_LEVEL)?;
                context.set_parameter(CParameter::ChecksumFlag(true))?;
                // Some readers would take the size of the first frame for that of the file.
                context.set_parameter(CParameter::ContentSizeFlag(false))?;
                Codec::Zstd(context)
            }
        };
        Ok(Self { plain: Vec::with_capacity(BLOCK_BYTES), compressed: vec![], codec })
    }

    /// Empties `plain` into `compressed`.
    fn compress(&mut self) -> io::Result<()> {
        self.compressed.clear();
        match &mut self.codec {
            Codec::Gzip => {
                let level = flate2::Compression::new(GZIP_LEVEL);
                let mut member = GzEncoder::new(&mut self.compressed, level);
                member.write_all(&self.plain)?;
                member.finish()?;
            }
            Codec::Zstd(context) => {
                self.compressed.reserve(compress_bound(self.plain.len()));
                context.compress_to_buffer(&self.plain, &mut self.compressed)?;
            }
        }
        self.plain.clear();
        Ok(())
    }
}
