//! Reads a sheet through the text reader, and replaces the placeholders in what that returns.

use super::{placeholders, sheet};
use crate::error::{Error, Remedy, Result};
use crate::formats::claims::{AnswerOptions, AnswerReader, Claim, Truth};
use crate::formats::format::Format;
use crate::formats::reader::{ChunkSize, Decoder, Next, RawChunk, ReadRequest, Reader};
use crate::game::Chunk;
use crate::io::{Block, Input};
use crate::rows::{Field, Notes, ReadOptions, Schema, TextOptions};

struct SheetReader(Box<dyn Reader>);

struct SheetDecoder(Box<dyn Decoder>);

struct SheetAnswers(Box<dyn AnswerReader>);

pub fn open_queries(input: Input, options: &ReadRequest<'_>) -> Result<Box<dyn Reader>> {
    if options.read.text.delimiter.is_some() {
        return Err(Error::setting(format!("{} is xlsx", input.name()), Remedy::DropTextSettings));
    }
    let csv = sheet::to_csv(input, options.read.sheet.as_deref(), options.read.memory)?;
    let read = ReadOptions { text: with_commas(&options.read.text), ..options.read.clone() };
    let options = ReadRequest { read: &read, board: options.board.clone(), ..*options };
    Ok(Box::new(SheetReader((Format::CSV.open_reader)(csv, &options)?)))
}

pub fn open_answers(input: Input, options: &AnswerOptions<'_>) -> Result<Box<dyn AnswerReader>> {
    let csv = sheet::to_csv(input, None, options.memory)?;
    let options = AnswerOptions { text: &with_commas(options.text), ..*options };
    Ok(Box::new(SheetAnswers((Format::CSV.open_answers)(csv, &options)?)))
}

fn with_commas(options: &TextOptions) -> TextOptions {
    TextOptions { delimiter: Some(b','), ..options.clone() }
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

impl AnswerReader for SheetAnswers {
    fn fields(&self) -> &[Field] {
        self.0.fields()
    }

    fn next_row(&mut self, truth: Option<&Truth>, claims: &mut Vec<Claim>) -> Result<()> {
        self.0.next_row(truth, claims)?;
        for claim in claims {
            if let Claim::Other(text) = claim {
                *text = placeholders::restore_message(text);
            }
        }
        Ok(())
    }
}
