//! Makes a slab of each record batch.

use std::collections::HashMap;
use std::sync::Arc;
use std::vec;

use arrow_array::ArrayRef;
use arrow_ipc::reader::{read_dictionary, read_record_batch};
use arrow_schema::{Schema, SchemaRef};

use super::FILE_MAGIC;
use super::messages::{Footer, Message, convert_schema};
use crate::error::Result;
use crate::formats::columnar::{ColumnDecoder, Slab, Source};
use crate::formats::guard::{Fault, guarded};
use crate::io::{Input, RandomAccess};

type Dictionaries = HashMap<i64, ArrayRef>;

pub struct ArrowSource {
    /// A file, and where its messages start. A stream is read from the input as it comes.
    file: Option<(RandomAccess, vec::IntoIter<u64>)>,
    has_ended: bool,
    schema: SchemaRef,
    dictionaries: Arc<Dictionaries>,
    /// For the dictionaries and one batch together.
    limit: u64,
    largest_batch: u64,
}

impl Source for ArrowSource {
    const NAME: &str = "Arrow";

    fn open(input: &mut Input, memory: u64) -> Result<Self> {
        // The next batch is read while the workers finish the last.
        let limit = memory / 2;
        let is_file = input.starts_with(FILE_MAGIC)?;
        let file = if is_file { Some(RandomAccess::new(input)?) } else { None };
        let opened = guarded(|| match file {
            Some(file) => {
                let Footer { schema, offsets } = Footer::read(&file, limit)?;
                Ok(Self::new(Some((file, offsets.into_iter())), schema, limit))
            }
            None => {
                let first = Message::read(&mut *input, limit)?;
                let schema =
                    first.as_ref().and_then(|first| first.header.as_ref().header_as_schema());
                Ok(Self::new(None, convert_schema(schema)?, limit))
            }
        });
        opened.map_err(|fault| fault.in_file(input.name(), Self::NAME))
    }

    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn next_slab(&mut self, input: &mut Input, columns: &[usize]) -> Result<Option<Slab>, Fault> {
        while let Some(message) = self.next_message(input)? {
            let header = message.header.as_ref();
            let Some(batch) = header.header_as_dictionary_batch() else {
                return self.make_slab(message, columns).map(Some);
            };
            let dictionaries = Arc::make_mut(&mut self.dictionaries);
            read_dictionary(&message.body, batch, &self.schema, dictionaries, &header.version())?;
        }
        Ok(None)
    }

    fn memory_used(&self) -> u64 {
        self.dictionary_bytes() + 2 * self.largest_batch
    }
}

impl ArrowSource {
    fn new(file: Option<(RandomAccess, vec::IntoIter<u64>)>, schema: Schema, limit: u64) -> Self {
        let (schema, dictionaries) = (Arc::new(schema), Arc::default());
        Self { file, has_ended: false, schema, dictionaries, limit, largest_batch: 0 }
    }

    fn dictionary_bytes(&self) -> u64 {
        let bytes = |values: &ArrayRef| values.to_data().get_slice_memory_size().unwrap_or(0);
        self.dictionaries.values().map(bytes).sum::<usize>() as u64
    }

    fn next_message(&mut self, input: &mut Input) -> Result<Option<Message>, Fault> {
        let limit = self.limit.saturating_sub(self.dictionary_bytes());
        if let Some((file, offsets)) = &mut self.file {
            let Some(offset) = offsets.next() else { return Ok(None) };
            input.handle().reach(offset);
            let message = Message::read(file.at(offset), limit)?;
            return message.ok_or_else(|| Fault::damaged("a batch is missing")).map(Some);
        }
        let message = if self.has_ended { None } else { Message::read(&mut *input, limit)? };
        self.has_ended = message.is_none();
        // The rows of a second stream must not be lost without a word.
        if self.has_ended && !input.peek(1)?.is_empty() {
            return Err(Fault::damaged("more follows the end of the stream"));
        }
        Ok(message)
    }

    fn make_slab(&mut self, message: Message, columns: &[usize]) -> Result<Slab, Fault> {
        let batch = message.header.as_ref().header_as_record_batch();
        let batch = batch.ok_or_else(|| Fault::damaged("a message is not a record batch"))?;
        let (rows, bytes) = (usize::try_from(batch.length())?, message.bytes);
        self.largest_batch = self.largest_batch.max(bytes);
        let message = Arc::new(message);
        let mut decoders: Vec<ColumnDecoder> = vec![];
        for &column in columns {
            let (message, schema) = (message.clone(), self.schema.clone());
            let dictionaries = self.dictionaries.clone();
            decoders.push(Box::new(move || decode(&message, schema, &dictionaries, column)));
        }
        Ok(Slab::new(rows, bytes, decoders))
    }
}

/// Decompresses and validates one `column` of a record batch.
fn decode(
    message: &Message,
    schema: SchemaRef,
    dictionaries: &Dictionaries,
    column: usize,
) -> Result<ArrayRef, Fault> {
    let (header, body) = (message.header.as_ref(), &message.body);
    let batch = header.header_as_record_batch().expect("a slab is made of a record batch");
    let decoded =
        read_record_batch(body, batch, schema, dictionaries, Some(&[column]), &header.version())?;
    Ok(decoded.column(0).clone())
}
