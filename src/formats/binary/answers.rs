//! Another program's answers as fixed-width numbers.

use super::element::{BadFloat, Element, Kind};
use super::layout::Layout;
use super::records::RecordReader;
use crate::error::Result;
use crate::formats::claims::{AnswerOptions, AnswerReader, Claim, Truth};
use crate::formats::reader::RawChunk;
use crate::io::Input;
use crate::rows::Field;

const ROWS_PER_CHUNK: usize = 4096;

/// Signed integers with no header. If they end in mid-row, that is only a wrong last answer.
pub struct RawAnswers {
    input: Input,
    element: Element,
    fields: Vec<Field>,
}

impl RawAnswers {
    /// For integers of `size` bytes.
    pub(super) fn new(input: Input, size: usize, options: &AnswerOptions<'_>) -> Self {
        let fields = options.fields.unwrap_or(Field::ANSWER).to_vec();
        Self { input, element: Element::little_endian(Kind::Signed, size), fields }
    }
}

impl AnswerReader for RawAnswers {
    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn next_row(&mut self, _: Option<&Truth>, claims: &mut Vec<Claim>) -> Result<()> {
        claims.clear();
        let row_size = self.fields.len() * self.element.size;
        let at_hand = self.input.peek(row_size)?;
        let size = at_hand.len().min(row_size);
        for bytes in at_hand[..size].chunks(self.element.size) {
            claims.push(if bytes.len() == self.element.size {
                claim(self.element.read(bytes))
            } else {
                Claim::Other("a truncated number".into())
            });
        }
        self.input.skip(size);
        Ok(())
    }
}

/// Some columns of a table whose header gives its layout.
pub struct ArrayAnswers {
    input: Input,
    fields: Vec<Field>,
    reader: RecordReader,
    chunk: RawChunk,
    next_row: usize,
}

impl ArrayAnswers {
    /// For an `input` just past its header, with each field to grade in the column beside it.
    pub fn new(mut input: Input, layout: &Layout, columns: Vec<(Field, usize)>) -> Result<Self> {
        let (fields, columns): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let reader = RecordReader::new(&mut input, layout, &columns)?;
        Ok(Self { input, fields, reader, chunk: RawChunk::default(), next_row: 0 })
    }
}

impl AnswerReader for ArrayAnswers {
    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn next_row(&mut self, _: Option<&Truth>, claims: &mut Vec<Claim>) -> Result<()> {
        claims.clear();
        if self.chunk.blocks.is_empty()
            || self.next_row == self.reader.columns()[0].rows(&self.chunk.blocks)
        {
            self.next_row = 0;
            if self.reader.read(&mut self.input, ROWS_PER_CHUNK, &mut self.chunk)? == 0 {
                self.chunk.blocks.clear();
                return Ok(());
            }
        }
        for column in self.reader.columns() {
            claims.push(claim(column.get(&self.chunk.blocks, self.next_row)));
        }
        self.next_row += 1;
        Ok(())
    }
}

fn claim(value: Result<i128, BadFloat>) -> Claim {
    match value {
        Ok(integer) => Claim::Number(integer),
        Err(float) => Claim::Other(format!("`{float}`")),
    }
}
