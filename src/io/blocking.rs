//! Writing to a standard stream that another program may have made non-blocking.

use std::io::{self, Write};

use super::sys::{self, AsDescriptor};

/// Waits while a non-blocking stream is full, so that the write does not fail.
///
/// Clearing `O_NONBLOCK` instead would change it for every program that shares the stream.
pub struct BlockingWriter<W>(pub W);

impl<W: AsDescriptor> BlockingWriter<W> {
    fn retry<T>(&mut self, attempt: impl Fn(&mut W) -> io::Result<T>) -> io::Result<T> {
        loop {
            match attempt(&mut self.0) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    sys::wait_until_writable(&self.0)?;
                }
                result => return result,
            }
        }
    }
}

impl<W: Write + AsDescriptor> Write for BlockingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(|writer| writer.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.retry(W::flush)
    }
}
