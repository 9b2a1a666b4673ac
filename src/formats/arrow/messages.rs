//! The framing of Arrow IPC, read with every size held against the memory before it is believed.

use std::io::{self, Read};

use arrow_buffer::Buffer;
use arrow_ipc::convert::{MessageBuffer, try_fb_to_schema};
use arrow_ipc::{Endianness, RecordBatch, root_as_footer};
use arrow_schema::Schema;

use super::{CONTINUATION, FILE_MAGIC};
use crate::formats::guard::Fault;
use crate::io::RandomAccess;

/// A schema, a dictionary or a record batch.
pub struct Message {
    pub header: MessageBuffer,
    pub body: Buffer,
    /// The memory that it takes, as it is and decompressed.
    pub bytes: u64,
}

impl Message {
    /// The next message, or `None` at the end of a stream. It may take `limit` bytes.
    pub fn read(mut input: impl Read, limit: u64) -> Result<Option<Self>, Fault> {
        let mut length = [0; 4];
        // A writer may end a stream by closing it.
        if input.read(&mut length[..1])? == 0 {
            return Ok(None);
        }
        input.read_exact(&mut length[1..])?;
        if length != CONTINUATION {
            return Err(Fault::damaged("a message does not start with its marker"));
        }
        input.read_exact(&mut length)?;
        let header_bytes = u64::try_from(i32::from_le_bytes(length))?;
        if header_bytes == 0 {
            return Ok(None);
        }
        Fault::check_size("a header", header_bytes, limit)?;
        let header = MessageBuffer::try_new(read_buffer(&mut input, header_bytes)?)?;
        let mut bytes = u64::try_from(header.as_ref().bodyLength())?;
        Fault::check_size("a record batch", bytes, limit)?;
        let body = read_buffer(&mut input, bytes)?;

        let dictionary =
            header.as_ref().header_as_dictionary_batch().and_then(|batch| batch.data());
        if let Some(batch) = header.as_ref().header_as_record_batch().or(dictionary) {
            bytes = bytes.saturating_add(decompressed_size(batch, &body)?);
        }
        Fault::check_size("a record batch", bytes, limit)?;
        Ok(Some(Self { header, body, bytes }))
    }
}

fn read_buffer(input: impl Read, count: u64) -> io::Result<Buffer> {
    let mut bytes = Vec::with_capacity(count as usize);
    if input.take(count).read_to_end(&mut bytes)? as u64 != count {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(Buffer::from_vec(bytes))
}

/// Each compressed buffer opens with its full size, or with -1 if it was left as it is.
fn decompressed_size(batch: RecordBatch<'_>, body: &[u8]) -> Result<u64, Fault> {
    let mut total: u64 = 0;
    for buffer in batch.buffers().into_iter().flatten() {
        let (start, length) =
            (usize::try_from(buffer.offset())?, usize::try_from(buffer.length())?);
        let bytes = body.get(start..).and_then(|rest| rest.get(..length));
        let bytes = bytes.ok_or_else(|| Fault::damaged("a buffer lies outside its batch"))?;
        if let Some(size) = bytes.first_chunk().filter(|_| batch.compression().is_some()) {
            total = total.saturating_add(i64::from_le_bytes(*size).max(0) as u64);
        }
    }
    Ok(total)
}

pub fn convert_schema(schema: Option<arrow_ipc::Schema<'_>>) -> Result<Schema, Fault> {
    let schema = schema.ok_or_else(|| Fault::damaged("it has no schema"))?;
    if (schema.endianness() == Endianness::Big) != cfg!(target_endian = "big") {
        return Err(Fault::damaged("its byte order is not that of this machine"));
    }
    try_fb_to_schema(schema).map_err(Fault::unknown_type)
}

/// The table of contents of a file.
pub struct Footer {
    pub schema: Schema,
    /// Where each message starts: the dictionaries, and then the record batches.
    pub offsets: Vec<u64>,
}

impl Footer {
    /// It may take `limit` bytes.
    pub fn read(file: &RandomAccess, limit: u64) -> Result<Self, Fault> {
        const TAIL_BYTES: u64 = 10;
        let tail_start = file.size().saturating_sub(TAIL_BYTES);
        let tail = file.read_range(tail_start, TAIL_BYTES)?;
        let (length, magic) = tail.split_first_chunk().expect("the tail was read whole");
        let length = u64::from(u32::from_le_bytes(*length));
        if !FILE_MAGIC.starts_with(magic) || length > tail_start {
            return Err(Fault::damaged("it does not end in a footer"));
        }
        Fault::check_size("the footer", length, limit)?;
        let bytes = file.read_range(tail_start - length, length)?;
        let footer = root_as_footer(&bytes).map_err(Fault::damaged)?;
        let batches = footer.recordBatches();
        let batches = batches.ok_or_else(|| Fault::damaged("its footer lists no batches"))?;
        let mut offsets = vec![];
        for block in footer.dictionaries().into_iter().flatten().chain(batches) {
            offsets.push(u64::try_from(block.offset())?);
        }
        Ok(Self { schema: convert_schema(footer.schema())?, offsets })
    }
}
