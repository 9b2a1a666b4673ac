//! Reads another program's answers, to be graded. What is not a number is a wrong answer here,
//! not an error.

use std::io::{BufRead, BufReader, Read};

use super::batch::quote;
use super::binary::Integer;
use super::text::{BOM, LONGEST_ROW};
use super::{Field, Format, npy, sniff};
use crate::error::{Error, IoContext, Result};
use crate::io::{Place, Source};

/// One value of an answer file: a number, or whatever stood in its place, quoted.
pub type Claim = Result<i128, String>;

/// The values of an answer file, row by row.
pub struct AnswerReader {
    name: String,
    fields: Vec<Field>,
    values: Values,
}

enum Values {
    /// Numbers between white space or commas, whatever the lines.
    Words(BufReader<Source>),
    /// Our own text with a header, and the column of each field.
    Table(csv::Reader<Source>, Vec<usize>, csv::ByteRecord),
    Binary(BufReader<Source>, Integer),
}

impl AnswerReader {
    /// Opens `place`. The fields are `chosen`, or else what its header or shape shows.
    pub fn open(place: &Place, format: Option<Format>, chosen: Option<&[Field]>) -> Result<Self> {
        let (mut source, format) = sniff::open(place, format, false)?;
        let name = source.name().to_owned();
        let binary = |source, integer| Values::Binary(BufReader::new(source), integer);
        let (shown, values) = match format {
            Format::Bin32 => (vec![], binary(source, Integer::little_endian(4, true))),
            Format::Bin64 => (vec![], binary(source, Integer::little_endian(8, true))),
            Format::Npy => {
                let header = npy::Header::read(&mut source)?;
                (
                    npy_fields(&header, chosen).map_err(|why| Error::data(&name, why))?,
                    binary(source, header.integer),
                )
            }
            Format::Csv | Format::Tsv | Format::Judge => open_text(source, chosen)?,
        };
        let fields =
            chosen.unwrap_or(if shown.is_empty() { Field::ANSWER } else { &shown }).to_vec();
        if !fields.iter().any(|field| Field::ANSWER.contains(field)) {
            return Err(Error::Usage(
                "there is nothing to check unless --fields has steps or ways".into(),
            ));
        }
        Ok(Self { name, fields, values })
    }

    /// What the values of a row stand for.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// Reads the next row into `claims`, which comes back short or empty at the end of the file.
    pub fn next_row(&mut self, claims: &mut Vec<Claim>) -> Result<()> {
        claims.clear();
        let mut read = || {
            let mut word = vec![];
            while claims.len() < self.fields.len() {
                word.clear();
                match &mut self.values {
                    Values::Words(reader) => next_word(reader, &mut word)?,
                    Values::Binary(reader, integer) => {
                        if reader.take(integer.size as u64).read_to_end(&mut word)? == integer.size
                        {
                            claims.push(Ok(integer.read(&word)));
                            continue;
                        }
                        claims.extend((!word.is_empty()).then(|| Err("a truncated number".into())));
                        break;
                    }
                    Values::Table(reader, columns, record) => {
                        if reader.read_byte_record(record)? {
                            claims.extend(
                                columns.iter().map(|&at| claim(record.get(at).unwrap_or(b""))),
                            );
                        }
                        break;
                    }
                }
                if word.is_empty() {
                    break;
                }
                claims.push(claim(&word));
            }
            Ok(())
        };
        read().cannot("read", &self.name)
    }
}

fn npy_fields(header: &npy::Header, chosen: Option<&[Field]>) -> Result<Vec<Field>, String> {
    let (shape, columns) =
        (npy::tuple(&header.shape), header.shape.get(1).map_or(1, |&count| count));
    let fields = chosen.unwrap_or(if columns == 4 { Field::BOTH } else { Field::ANSWER });
    if header.fortran_order && columns > 1 {
        Err("the array is in Fortran order; save np.ascontiguousarray(answers)".into())
    } else if header.shape.len() > 2 || columns != fields.len() as u64 {
        Err(format!("the array has shape {shape}; name each of its columns with --fields"))
    } else {
        Ok(fields.to_vec())
    }
}

/// Also returns the fields that the first line shows, if any.
fn open_text(mut source: Source, chosen: Option<&[Field]>) -> Result<(Vec<Field>, Values)> {
    if source.starts_with(BOM)? {
        source.skip(BOM.len());
    }
    let name = source.name().to_owned();
    let first_line = source.peek(1 << 16)?.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let delimiter = if first_line.contains(&b'\t') { b'\t' } else { b',' };
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).flexible(true);
    let cells = builder.from_reader(first_line).byte_headers().cloned().unwrap_or_default();
    let names: Vec<Option<Field>> =
        cells.iter().map(|cell| str::from_utf8(cell).ok()?.parse().ok()).collect();
    // Kept columns come first, and may have any name, so the last column of a name is ours.
    let column = |field: &Field| names.iter().rposition(|name| *name == Some(*field));
    let shown: Vec<Field> =
        Field::ALL.into_iter().filter(|field| column(field).is_some()).collect();
    if shown.is_empty() {
        let is_our_table = cells.len() == Field::BOTH.len();
        let shown = if is_our_table { Field::BOTH.to_vec() } else { vec![] };
        return Ok((shown, Values::Words(BufReader::new(source))));
    }
    if chosen.is_none() && !shown.iter().any(|field| Field::ANSWER.contains(field)) {
        let problem = format!(
            "the header {} has neither steps nor ways; rename those columns",
            quote(first_line)
        );
        return Err(Error::data(name, problem));
    }
    let columns = chosen.unwrap_or(&shown).iter().map(|field| {
        let missing = format!("the header has no column `{}`; change --fields", field.name());
        column(field).ok_or_else(|| Error::data(&name, missing))
    });
    let columns = columns.collect::<Result<_>>()?;
    Ok((shown, Values::Table(builder.from_reader(source), columns, csv::ByteRecord::new())))
}

fn next_word(reader: &mut impl BufRead, word: &mut Vec<u8>) -> std::io::Result<()> {
    for byte in reader.bytes() {
        match byte? {
            b' ' | b'\t'..=b'\r' | b',' if word.is_empty() => {}
            b' ' | b'\t'..=b'\r' | b',' => break,
            _ if word.len() == LONGEST_ROW => {
                return Err(std::io::Error::other(
                    "a word is over 1 MiB long, so these are not answers",
                ));
            }
            byte => word.push(byte),
        }
    }
    Ok(())
}

fn claim(word: &[u8]) -> Claim {
    str::from_utf8(word.trim_ascii())
        .ok()
        .and_then(|word| word.parse().ok())
        .ok_or_else(|| quote(word))
}
