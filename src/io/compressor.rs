//! Compresses output on several threads.
//!
//! The bytes are cut into pieces of one size, and each becomes a gzip member or a zstd frame of its
//! own. So the file depends neither on the number of threads nor on how the bytes arrived.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::compression::Compression;

/// Large enough that starting afresh costs little, and small enough to stay in a core's cache.
const PIECE_BYTES: usize = 512 << 10;

/// Pieces that may wait for a thread, so that no thread is idle while the next piece is filled.
const SPARE_PIECES: usize = 2;

/// Compresses a stream of bytes.
///
/// The caller may be a thread of another rayon pool that holds a lock. So it waits on channels:
/// `install` or `join` would run that pool's tasks meanwhile.
pub struct Compressor {
    compression: Compression,
    threads: usize,
    /// Started by the first full piece, so that short output needs no threads.
    pool: Option<ThreadPool>,
    /// The piece that is being filled.
    piece: Vec<u8>,
    /// The pieces that are being compressed, oldest first.
    pending: VecDeque<Receiver<io::Result<Vec<u8>>>>,
}

impl Compressor {
    /// With `threads` of 1, the caller's thread does the work.
    pub fn new(compression: Compression, threads: usize) -> Self {
        let piece = Vec::with_capacity(PIECE_BYTES);
        Self { compression, threads, pool: None, piece, pending: VecDeque::new() }
    }

    /// Takes all of `bytes`, and may write earlier pieces to `out`.
    pub fn write(&mut self, mut bytes: &[u8], out: &mut impl Write) -> io::Result<()> {
        // A full piece waits for one more byte, so that the file does not end in an empty piece.
        while self.piece.len() + bytes.len() > PIECE_BYTES {
            let (head, rest) = bytes.split_at(PIECE_BYTES - self.piece.len());
            self.piece.extend_from_slice(head);
            self.submit_piece(out)?;
            bytes = rest;
        }
        self.piece.extend_from_slice(bytes);
        Ok(())
    }

    /// Writes all that is left to `out`.
    pub fn finish(mut self, out: &mut impl Write) -> io::Result<()> {
        let last = self.compression.compress(&self.piece)?;
        self.write_pending(0, out)?;
        out.write_all(&last)
    }

    fn submit_piece(&mut self, out: &mut impl Write) -> io::Result<()> {
        let compression = self.compression;
        let piece = std::mem::replace(&mut self.piece, Vec::with_capacity(PIECE_BYTES));
        if self.threads == 1 {
            return out.write_all(&compression.compress(&piece)?);
        }
        let pool = match &mut self.pool {
            Some(pool) => pool,
            none => {
                let pool = ThreadPoolBuilder::new().num_threads(self.threads).build();
                none.insert(pool.map_err(io::Error::other)?)
            }
        };
        let (sender, receiver) = mpsc::channel();
        pool.spawn_fifo(move || {
            // The receiver is gone if the run has failed.
            sender.send(compression.compress(&piece)).ok();
        });
        self.pending.push_back(receiver);
        self.write_pending(self.threads + SPARE_PIECES, out)
    }

    /// Waits for the oldest pieces and writes them, until at most `left` are pending.
    fn write_pending(&mut self, left: usize, out: &mut impl Write) -> io::Result<()> {
        for piece in self.pending.drain(..self.pending.len().saturating_sub(left)) {
            out.write_all(&piece.recv().map_err(io::Error::other)??)?;
        }
        Ok(())
    }
}
