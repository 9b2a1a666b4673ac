//! Reads queries or answers from a binary table.

use super::decoder::{QueryDecoder, ValueDecoder};
use super::element::{Element, Kind};
use super::layout::Layout;
use super::records::RecordReader;
use crate::error::{Error, Remedy, Result};
use crate::formats::reader::{ChunkSize, Next, RawChunk, ReadRequest, Reader};
use crate::io::Input;
use crate::rows::{AnswerColumns, Field, Schema};

/// How many records are looked at to see whether a `.bin` file holds 64-bit integers.
const SAMPLED_RECORDS: usize = 512;

pub struct BinaryReader {
    records: RecordReader,
    /// `None` if it reads answers.
    query_decoder: Option<QueryDecoder>,
}

/// Opens integers of `size` bytes with no header: pairs, unless one end is fixed.
pub fn open_raw(
    size: usize,
    input: &mut Input,
    request: &ReadRequest<'_>,
    schema: &mut Schema,
) -> Result<Box<dyn Reader>> {
    if let Some(answers) = request.answers {
        // The numbers are read one by one, so that a short last answer is only a wrong one.
        let layout = Layout::headerless(Element::little_endian(Kind::Signed, size), 1);
        let layout = Layout { allows_partial_row: true, ..layout };
        let graded = answers.fields.unwrap_or(Field::ANSWER).iter().copied().zip(0..).collect();
        schema.answer_columns = Some(AnswerColumns { graded, ..AnswerColumns::default() });
        return BinaryReader::open(input, &layout, &[0], request);
    }
    let width = if request.read.fixed.is_some() { 1 } else { 2 };
    let layout = Layout::headerless(Element::little_endian(Kind::Unsigned, size), width);
    let reader = BinaryReader::open(input, &layout, &[0, width - 1], request)?;
    if size == 4 && !request.is_chosen && looks_like_64_bits(input, width)? {
        let problem = "every second 32-bit word is zero, as in 64-bit pairs (NumPy's default)";
        return Err(Error::data_with(input.name(), problem, Remedy::NameRawWidth));
    }
    Ok(reader)
}

/// Whether every second 32-bit word at the start of `input` is zero.
fn looks_like_64_bits(input: &mut Input, width: usize) -> Result<bool> {
    let size_fits = input.known_size().is_none_or(|bytes| bytes % (8 * width as u64) == 0);
    let (records, _) = input.peek(8 * SAMPLED_RECORDS)?.as_chunks::<8>();
    let opening = &records[..records.len().min(SAMPLED_RECORDS)];
    Ok(size_fits && opening.len() >= 2 && opening.iter().all(|record| record[4..] == [0; 4]))
}

impl BinaryReader {
    /// For an `input` just past its header, with N and K or the values to grade in these `columns`.
    pub fn open(
        input: &mut Input,
        layout: &Layout,
        columns: &[usize],
        request: &ReadRequest<'_>,
    ) -> Result<Box<dyn Reader>> {
        let records = RecordReader::new(input, layout, columns)?;
        let for_queries = || QueryDecoder::new(&records, [columns[0], columns[1]], request);
        let query_decoder = request.answers.is_none().then(for_queries);
        Ok(Box::new(Self { records, query_decoder }))
    }
}

impl Reader for BinaryReader {
    fn read(&mut self, input: &mut Input, size: ChunkSize, raw: &mut RawChunk) -> Result<Next> {
        raw.decoder = Some(match &self.query_decoder {
            Some(decoder) => Box::new(decoder.clone()),
            None => Box::new(ValueDecoder(self.records.columns().to_vec())),
        });
        let taken = self.records.read(input, size.rows, raw)?;
        Ok(Next::of(taken, size.rows))
    }
}
