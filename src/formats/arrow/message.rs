//! Fetches one message of Arrow IPC, for `arrow_ipc` to decode.
//!
//! That crate's own readers allocate whatever size a message declares. This checks each size against
//! the memory limit first.

use std::io::{self, Read};

use arrow_buffer::Buffer;
use arrow_ipc::convert::MessageBuffer;

use crate::formats::guard::Fault;

/// Opens a file. The two zeros are padding.
pub const FILE_MAGIC: &[u8] = b"ARROW1\0\0";

/// Opens each message, and so a stream.
pub const CONTINUATION: [u8; 4] = [0xff; 4];

/// A schema, a dictionary or a record batch.
pub struct Message {
    pub header: MessageBuffer,
    pub body: Buffer,
    /// The size of the body, plus its size once decompressed.
    pub bytes: u64,
}

impl Message {
    /// The next message, or `None` at the end of a stream. Fails if it needs over `limit` bytes.
    pub fn read(mut input: impl Read, limit: u64) -> Result<Option<Self>, Fault> {
        let Some(header) = Self::read_header(&mut input, limit)? else { return Ok(None) };
        let body_bytes = u64::try_from(header.as_ref().bodyLength())?;
        Fault::check_size("a record batch", body_bytes, limit)?;
        let body = read_buffer(&mut input, body_bytes)?;
        let bytes = body_bytes.saturating_add(decompressed_size(header.as_ref(), &body)?);
        Fault::check_size("a record batch", bytes, limit)?;
        Ok(Some(Self { header, body, bytes }))
    }

    /// As [`Self::read`], but leaves the body unread.
    pub fn read_header(mut input: impl Read, limit: u64) -> Result<Option<MessageBuffer>, Fault> {
        let mut word = [0; 4];
        // A writer may end a stream by closing it.
        if input.read(&mut word[..1])? == 0 {
            return Ok(None);
        }
        input.read_exact(&mut word[1..])?;
        // Before Arrow 0.15, a message started with the size of its header.
        if word == CONTINUATION {
            input.read_exact(&mut word)?;
        } else if u64::from(u32::from_le_bytes(word)) > limit {
            return Err(Fault::damaged("a message does not start with its marker"));
        }
        let header_bytes = u64::try_from(i32::from_le_bytes(word))?;
        if header_bytes == 0 {
            return Ok(None);
        }
        Fault::check_size("a header", header_bytes, limit)?;
        Ok(Some(MessageBuffer::try_new(read_buffer(&mut input, header_bytes)?)?))
    }
}

fn read_buffer(input: impl Read, count: u64) -> io::Result<Buffer> {
    let mut bytes = Vec::with_capacity(count as usize);
    if input.take(count).read_to_end(&mut bytes)? as u64 != count {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(Buffer::from_vec(bytes))
}

/// The bytes that decompressing `body` will allocate.
fn decompressed_size(header: arrow_ipc::Message<'_>, body: &[u8]) -> Result<u64, Fault> {
    let dictionary = header.header_as_dictionary_batch().and_then(|dictionary| dictionary.data());
    let Some(batch) = header.header_as_record_batch().or(dictionary) else { return Ok(0) };
    let mut total: u64 = 0;
    for buffer in batch.buffers().into_iter().flatten() {
        let start = usize::try_from(buffer.offset())?;
        let length = usize::try_from(buffer.length())?;
        let bytes = body.get(start..).and_then(|rest| rest.get(..length));
        let bytes = bytes.ok_or_else(|| Fault::damaged("a buffer lies outside its batch"))?;
        // A compressed buffer opens with its full size, or with -1 if it was left as it is.
        if let (Some(_), Some(size)) = (batch.compression(), bytes.first_chunk()) {
            total = total.saturating_add(i64::from_le_bytes(*size).max(0) as u64);
        }
    }
    Ok(total)
}
