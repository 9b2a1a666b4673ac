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
    input: Input,
    schema: Schema,
    records: RecordReader,
    /// `None` if it reads answers.
    query_decoder: Option<QueryDecoder>,
}

/// Opens integers of `size` bytes with no header: pairs, unless one end is fixed.
pub fn open_raw(input: Input, size: usize, request: &ReadRequest<'_>) -> Result<Box<dyn Reader>> {
    if let Some(answers) = request.answers {
        // The numbers are read one by one, so that a short last answer is only a wrong one.
        let layout = Layout::headerless(Element::little_endian(Kind::Signed, size), 1);
        let layout = Layout { allows_partial_row: true, ..layout };
        let graded = answers.fields.unwrap_or(Field::ANSWER).iter().copied().zip(0..).collect();
        let mut reader = BinaryReader::new(input, &layout, &[0])?;
        reader.schema.answer_columns = Some(AnswerColumns { graded, ..AnswerColumns::default() });
        return Ok(Box::new(reader));
    }
    let width = if request.read.fixed.is_some() { 1 } else { 2 };
    let layout = Layout::headerless(Element::little_endian(Kind::Unsigned, size), width);
    let mut reader = BinaryReader::of_queries(input, &layout, [0, width - 1], request)?;
    if size == 4 && !request.is_chosen && looks_like_64_bits(&mut reader.input, width)? {
        let problem = "every second 32-bit word is zero, as in 64-bit pairs (NumPy's default)";
        return Err(Error::data_with(reader.input.name(), problem, Remedy::NameRawWidth));
    }
    Ok(Box::new(reader))
}

/// Whether every second 32-bit word at the start of `input` is zero.
fn looks_like_64_bits(input: &mut Input, width: usize) -> Result<bool> {
    let size_fits = input.known_size().is_none_or(|bytes| bytes % (8 * width as u64) == 0);
    let (records, _) = input.peek(8 * SAMPLED_RECORDS)?.as_chunks::<8>();
    let opening = &records[..records.len().min(SAMPLED_RECORDS)];
    Ok(size_fits && opening.len() >= 2 && opening.iter().all(|record| record[4..] == [0; 4]))
}

impl BinaryReader {
    /// For an `input` just past its header, with N and K in these `columns`.
    pub fn of_queries(
        input: Input,
        layout: &Layout,
        columns: [usize; 2],
        request: &ReadRequest<'_>,
    ) -> Result<Self> {
        let mut reader = Self::new(input, layout, &columns)?;
        reader.query_decoder = Some(QueryDecoder::new(&reader.records, columns, request));
        reader.schema.end_names = layout.names().map(|names| columns.map(|at| names[at].clone()));
        Ok(reader)
    }

    /// For an `input` just past its header, with the fields to grade in these `columns`.
    pub fn of_answers(input: Input, layout: &Layout, columns: AnswerColumns) -> Result<Self> {
        let places: Vec<_> = columns.graded.iter().map(|&(_, column)| column).collect();
        let mut reader = Self::new(input, layout, &places)?;
        // The route could not be graded, so there is no point in telling of it.
        reader.schema.answer_columns = Some(AnswerColumns { has_route: false, ..columns });
        Ok(reader)
    }

    fn new(mut input: Input, layout: &Layout, columns: &[usize]) -> Result<Self> {
        let records = RecordReader::new(&mut input, layout, columns)?;
        Ok(Self { schema: Schema::of_records(input.name()), input, records, query_decoder: None })
    }
}

impl Reader for BinaryReader {
    fn input(&self) -> &Input {
        &self.input
    }

    fn schema(&self) -> Schema {
        self.schema.clone()
    }

    fn read(&mut self, size: ChunkSize, raw: &mut RawChunk) -> Result<Next> {
        raw.decoder = Some(match self.query_decoder {
            Some(decoder) => Box::new(decoder),
            None => Box::new(ValueDecoder(self.records.columns().to_vec())),
        });
        let taken = self.records.read(&mut self.input, size.rows, raw)?;
        Ok(Next::of(taken, size.rows))
    }
}
