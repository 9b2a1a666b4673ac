//! Reads queries, or answers to grade, from text, in chunks that end between records.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::answer_header;
use super::detect::detect;
use super::dialect::Dialect;
use super::loose::LooseReader;
use super::parser::RowParser;
use super::split::{Ending, Record, peek_record, whole_records_length};
use crate::error::{Location, Result};
use crate::formats::reader::{ChunkSize, Decoder, Next, RawChunk, ReadRequest, Reader};
use crate::game::{Chunk, with_pairs};
use crate::io::{Block, Input};
use crate::rows::{ChunkBuilder, Notes, ReadOptions, Schema};

struct TextReader {
    /// Whether the last chunk ended at a CR. It did not wait to see whether an LF follows.
    after_cr: bool,
    /// A row over the limit ends the run, so the rest of it is not worth reading.
    has_met_long_row: bool,
    dialect: Arc<Dialect>,
    board: RangeInclusive<u64>,
    options: ReadOptions,
}

pub fn open(
    input: &mut Input,
    request: &ReadRequest<'_>,
    schema: &mut Schema,
) -> Result<Box<dyn Reader>> {
    schema.location = Location::Line;
    let (dialect, fast) = match request.answers {
        None => (detect(input, request.read)?, request.read.fast),
        Some(answers) => match answer_header::detect(input, &request.read.text, answers)? {
            Some(dialect) => (dialect, None),
            None => return Ok(Box::new(LooseReader::new(&request.read.text, answers))),
        },
    };
    schema.is_blank = !dialect.has_columns && input.peek(1)?.is_empty();
    schema.first_line = dialect.first_line;
    schema.skipped = dialect.skipped;
    schema.promised_rows = dialect.promised_rows;
    schema.kept_types.marks = dialect.marks;
    schema.answer_columns = dialect.answer_columns.clone();
    schema.warnings = dialect.warnings.clone();
    schema.name_columns(dialect.header.as_ref(), dialect.columns, &dialect.kept, request.read);
    Ok(Box::new(TextReader {
        after_cr: dialect.after_cr,
        has_met_long_row: false,
        dialect: Arc::new(dialect),
        board: request.board.clone(),
        options: ReadOptions { fast, ..request.read.clone() },
    }))
}

impl Reader for TextReader {
    /// Takes the whole records among the next `size` bytes that have arrived, or else one longer
    /// record.
    fn read(&mut self, input: &mut Input, size: ChunkSize, raw: &mut RawChunk) -> Result<Next> {
        let (dialect, board) = (self.dialect.clone(), self.board.clone());
        raw.decoder = Some(Box::new(RowParser::new(dialect, board, &self.options)));
        let block = &mut raw.blocks_mut(1)[0];
        if self.has_met_long_row {
            return Ok(Next::End);
        }
        if self.after_cr && input.starts_with(b"\n")? {
            input.skip(1);
        }
        let punctuation = self.dialect.punctuation();
        let has_record = |text: &[u8]| Record::first_whole(text, punctuation).is_some();
        let text = peek_record(input, 0, has_record)?;
        let mut length = whole_records_length(&text[..text.len().min(size.bytes)], punctuation);
        if length == 0 {
            let record = Record::first(text, punctuation);
            self.has_met_long_row = record.ending == Ending::SizeLimit;
            length = record.size;
        }
        self.after_cr = text[..length].ends_with(b"\r");
        input.take(length, block);
        Ok(Next::of(length, size.bytes))
    }
}

impl Decoder for RowParser {
    fn decode(&mut self, blocks: &[Block], chunk: &mut Chunk, notes: &mut Notes) {
        with_pairs!(chunk, pairs => self.parse(&blocks[0], &mut ChunkBuilder::new(pairs, notes)));
    }
}
