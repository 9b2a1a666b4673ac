//! Reads queries, or answers to grade, from text.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::answer_header;
use super::chunker::Chunker;
use super::detect::detect;
use super::dialect::Dialect;
use super::loose::LooseReader;
use super::parser::RowParser;
use crate::error::{Location, Result};
use crate::formats::reader::{ChunkSize, Decoder, Next, RawChunk, ReadRequest, Reader};
use crate::game::{Chunk, with_pairs};
use crate::io::{Block, Input};
use crate::rows::{ChunkBuilder, Field, Notes, ReadOptions, Schema, Tally};

struct TextReader {
    input: Input,
    is_blank: bool,
    chunker: Chunker,
    dialect: Arc<Dialect>,
    board: RangeInclusive<u64>,
    options: ReadOptions,
}

pub fn open(mut input: Input, options: &ReadRequest<'_>) -> Result<Box<dyn Reader>> {
    let (dialect, fast) = match options.answers {
        None => (detect(&mut input, options.read)?, options.read.fast),
        Some(answers) => match answer_header::detect(&mut input, &options.read.text, answers)? {
            Some(dialect) => (dialect, None),
            None => return Ok(Box::new(LooseReader::new(input, &options.read.text, answers))),
        },
    };
    let is_blank = !dialect.has_columns && input.peek(1)?.is_empty();
    Ok(Box::new(TextReader {
        input,
        is_blank,
        chunker: Chunker::new(&dialect),
        dialect: Arc::new(dialect),
        board: options.board.clone(),
        options: ReadOptions { fast, ..options.read.clone() },
    }))
}

impl Reader for TextReader {
    fn input(&self) -> &Input {
        &self.input
    }

    fn schema(&self) -> Schema {
        let dialect = &self.dialect;
        let is_shadowed = |field: &Field| dialect.has_other_column(field.name());
        Schema {
            name: self.input.name().into(),
            sheet: None,
            location: Location::Line,
            first_line: dialect.first_line,
            tally: Tally::new(dialect.skipped),
            is_blank: self.is_blank,
            promised_rows: dialect.promised_rows,
            end_names: dialect.end_names(),
            kept_names: dialect.kept_names(),
            kept_types: dialect.kept_types(),
            shadowed_fields: Field::ALL.into_iter().filter(is_shadowed).collect(),
            answer_columns: dialect.answer_columns.clone(),
            warnings: dialect.warnings.clone(),
        }
    }

    fn read(&mut self, size: ChunkSize, raw: &mut RawChunk) -> Result<Next> {
        let (dialect, board) = (self.dialect.clone(), self.board.clone());
        raw.decoder = Some(Box::new(RowParser::new(dialect, board, &self.options)));
        let text = &mut raw.blocks_mut(1)[0];
        let taken = self.chunker.next_chunk(&mut self.input, size.bytes, text)?;
        Ok(Next::of(taken, size.bytes))
    }
}

impl Decoder for RowParser {
    fn decode(&mut self, blocks: &[Block], chunk: &mut Chunk, notes: &mut Notes) {
        with_pairs!(chunk, pairs => self.parse(&blocks[0], &mut ChunkBuilder::new(pairs, notes)));
    }
}
