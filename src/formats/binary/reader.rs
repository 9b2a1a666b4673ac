//! Reads queries from a binary table.

use super::decoder::QueryDecoder;
use super::element::{Element, Kind};
use super::layout::Layout;
use super::records::RecordReader;
use crate::error::{Error, Remedy, Result};
use crate::formats::reader::{ChunkSize, Next, RawChunk, ReadRequest, Reader};
use crate::io::Input;
use crate::rows::{ReadOptions, Schema, TextOptions};

/// How many of the first records must have a zero K before a `.bin` is taken for 64-bit.
const SUSPECT_RECORDS: usize = 512;

pub struct BinaryReader {
    input: Input,
    end_names: Option<[Vec<u8>; 2]>,
    records: RecordReader,
    decoder: QueryDecoder,
}

/// Opens headerless numbers of `size` bytes: pairs, unless one end is fixed.
pub fn open_raw(input: Input, size: usize, options: &ReadRequest<'_>) -> Result<Box<dyn Reader>> {
    refuse_text_settings(&input, &format!("bin{}", 8 * size), options.read, false)?;
    let width = if options.read.fixed.is_some() { 1 } else { 2 };
    let layout = Layout::headerless(Element::little_endian(Kind::Unsigned, size), width);
    let mut reader = BinaryReader::new(input, &layout, [0, width - 1], options)?;
    if size == 4 && !options.is_chosen && looks_like_64_bits(&mut reader.input, width)? {
        let problem = "every second 32-bit word is zero, as in 64-bit pairs (NumPy's default)";
        return Err(Error::data_with(reader.input.name(), problem, Remedy::NameRawWidth));
    }
    Ok(Box::new(reader))
}

fn looks_like_64_bits(input: &mut Input, width: usize) -> Result<bool> {
    let size_fits = input.known_size().is_none_or(|bytes| bytes % (8 * width as u64) == 0);
    let (records, _) = input.peek(8 * SUSPECT_RECORDS)?.as_chunks::<8>();
    let opening = &records[..records.len().min(SUSPECT_RECORDS)];
    Ok(size_fits && opening.len() >= 2 && opening.iter().all(|record| record[4..] == [0; 4]))
}

/// Fails if `options` has a setting that means nothing in the binary `format`.
pub fn refuse_text_settings(
    input: &Input,
    format: &str,
    options: &ReadOptions,
    allows_columns: bool,
) -> Result<()> {
    if options.appends() {
        let problem =
            format!("{format} is no table to append to; choose the fields n,k,steps,ways");
        return Err(Error::data(input.name(), problem));
    }
    let columns = options.text.columns.clone().filter(|_| allows_columns);
    if options.keep.is_some() || options.text != (TextOptions { columns, ..TextOptions::default() })
    {
        return Err(Error::setting(
            format!("{} is {format}", input.name()),
            Remedy::DropTextSettings,
        ));
    }
    Ok(())
}

impl BinaryReader {
    /// For an `input` just past its header, with N and K in these `columns`.
    pub(in crate::formats) fn new(
        mut input: Input,
        layout: &Layout,
        columns: [usize; 2],
        options: &ReadRequest<'_>,
    ) -> Result<Self> {
        let records = RecordReader::new(&mut input, layout, &columns)?;
        let decoder = QueryDecoder::new(&records, columns, options);
        let end_names = layout.names().map(|names| columns.map(|column| names[column].to_vec()));
        Ok(Self { input, end_names, records, decoder })
    }
}

impl Reader for BinaryReader {
    fn input(&self) -> &Input {
        &self.input
    }

    fn schema(&self) -> Schema {
        Schema { end_names: self.end_names.clone(), ..Schema::of_records(self.input.name()) }
    }

    fn read(&mut self, size: ChunkSize, raw: &mut RawChunk) -> Result<Next> {
        raw.decoder = Some(Box::new(self.decoder));
        let taken = self.records.read(&mut self.input, size.rows, raw)?;
        Ok(Next::of(taken, size.rows))
    }
}
