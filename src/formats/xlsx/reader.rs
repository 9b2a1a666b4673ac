//! Reads a sheet through the text reader, and replaces the placeholders in what that returns.

use super::placeholders;
use super::sheet;
use crate::error::Result;
use crate::formats::format::Format;
use crate::formats::reader::{ChunkSize, Decoder, Next, RawChunk, ReadRequest, Reader};
use crate::game::Chunk;
use crate::io::{Block, Input};
use crate::rows::{Notes, ReadOptions, Schema, TextOptions};

struct SheetReader(Box<dyn Reader>);

struct SheetDecoder(Box<dyn Decoder>);

pub fn open(input: Input, options: &ReadRequest<'_>) -> Result<Box<dyn Reader>> {
    let csv = sheet::to_csv(input, options.read.sheet.as_deref(), options.read.memory)?;
    let text = TextOptions { delimiter: Some(b','), ..options.read.text.clone() };
    let read = ReadOptions { text, ..options.read.clone() };
    let options = ReadRequest { read: &read, board: options.board.clone(), ..*options };
    Ok(Box::new(SheetReader((Format::CSV.open_reader)(csv, &options)?)))
}

impl Reader for SheetReader {
    fn input(&self) -> &Input {
        self.0.input()
    }

    fn schema(&self) -> Schema {
        let schema = self.0.schema();
        let kept_names = schema.kept_names.iter().map(|name| placeholders::restore_cell(name));
        Schema { kept_names: kept_names.collect(), ..schema }
    }

    fn read(&mut self, size: ChunkSize, raw: &mut RawChunk) -> Result<Next> {
        let next = self.0.read(size, raw)?;
        if let Some(text_decoder) = raw.decoder.take() {
            raw.decoder = Some(Box::new(SheetDecoder(text_decoder)));
        }
        Ok(next)
    }
}

impl Decoder for SheetDecoder {
    fn decode(&mut self, blocks: &[Block], chunk: &mut Chunk, notes: &mut Notes) {
        self.0.decode(blocks, chunk, notes);
        placeholders::restore(notes);
    }
}
