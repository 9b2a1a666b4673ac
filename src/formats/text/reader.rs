//! Reads queries from text.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::chunker::Chunker;
use super::detect::detect;
use super::dialect::Dialect;
use super::rows::RowParser;
use crate::error::{Location, Result};
use crate::formats::reader::{AnyBatch, Chunk, ChunkSize, Decode, Next, Reader, Schema};
use crate::formats::spec::QueryOptions;
use crate::io::{Block, Input};
use crate::rows::{Field, Tally};
use crate::simd::Simd;

struct TextReader {
    input: Input,
    is_blank: bool,
    chunker: Chunker,
    dialect: Arc<Dialect>,
    board: RangeInclusive<u64>,
    skips_bad_rows: bool,
    fast: Option<Simd>,
}

struct TextChunk {
    text: Block,
    parser: RowParser,
}

pub fn open(mut input: Input, options: &QueryOptions<'_>) -> Result<Box<dyn Reader>> {
    let mut dialect = detect(&mut input, options.read)?;
    if let Some(names) = options.kept_order {
        dialect.order_kept(names);
    }
    let is_blank = !dialect.has_columns && input.peek(1)?.is_empty();
    Ok(Box::new(TextReader {
        input,
        is_blank,
        chunker: Chunker::new(&dialect),
        dialect: Arc::new(dialect),
        board: options.board.clone(),
        skips_bad_rows: options.read.skips_bad_rows,
        fast: options.read.fast,
    }))
}

impl TextReader {
    fn new_chunk(&self) -> TextChunk {
        let parser = RowParser::new(
            self.dialect.clone(),
            self.board.clone(),
            self.skips_bad_rows,
            self.fast,
        );
        TextChunk { text: Block::default(), parser }
    }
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
            location: Location::Line,
            first_line: dialect.first_line,
            tally: Tally::new(dialect.skipped),
            is_blank: self.is_blank,
            promised_rows: dialect.promised_rows,
            end_names: dialect.end_names(),
            kept_names: dialect.kept_names(),
            kept_types: dialect.kept_types(),
            shadowed_fields: Field::ALL.into_iter().filter(is_shadowed).collect(),
            warnings: dialect.warnings.clone(),
        }
    }

    fn read(&mut self, size: ChunkSize, chunk: &mut Chunk) -> Result<Next> {
        let chunk =
            chunk.reuse(|old: &TextChunk| old.parser.is_for(&self.dialect), || self.new_chunk());
        let taken = self.chunker.next_chunk(&mut self.input, size.bytes, &mut chunk.text)?;
        Ok(Next::of(taken, size.bytes))
    }
}

impl Decode for TextChunk {
    fn decode(&mut self, batch: AnyBatch<'_>) {
        match batch {
            AnyBatch::Narrow(batch) => self.parser.parse(&self.text, batch),
            AnyBatch::Wide(batch) => self.parser.parse(&self.text, batch),
        }
    }
}
