//! Another program's answers as fixed-width numbers.

use super::element::{Element, Kind};
use super::layout::Layout;
use super::records::{RecordChunk, RecordReader};
use super::{Claim, Field, npy};
use crate::error::{Error, Result};
use crate::io::Source;

const ROWS_PER_CHUNK: usize = 4096;

/// The values of a `bin32`, `bin64` or `npy` file, in order.
pub struct BinaryAnswers {
    source: Source,
    table: Table,
}

enum Table {
    /// With no header to say otherwise, a file that ends in mid-row only has a wrong last answer.
    Raw(Element),
    Array {
        reader: RecordReader,
        chunk: RecordChunk,
        next_row: usize,
    },
}

impl BinaryAnswers {
    /// For signed integers of `size` bytes, with no header.
    pub fn raw(source: Source, size: usize) -> Self {
        Self { source, table: Table::Raw(Element::little_endian(Kind::Signed, size)) }
    }

    /// For an array. Also returns its fields: those `chosen`, or else what its names or shape show.
    pub fn npy(mut source: Source, chosen: Option<&[Field]>) -> Result<(Self, Vec<Field>)> {
        let header = npy::Header::read(&mut source)?;
        let layout = header.layout();
        let columns = layout.as_ref().and_then(|layout| find_columns(layout, chosen));
        let (Some(layout), Some(columns)) = (layout, columns) else {
            let shape = npy::tuple(&header.shape);
            let problem =
                format!("the array has shape {shape}; name each of its columns with --fields");
            return Err(Error::data(source.name(), problem));
        };
        let (fields, columns): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let reader = RecordReader::new(&mut source, &layout, &columns)?;
        let table = Table::Array { reader, chunk: RecordChunk::default(), next_row: 0 };
        Ok((Self { source, table }, fields))
    }

    /// Appends the `count` values of the next row to `claims`, or fewer at the end of the file.
    pub fn read(&mut self, count: usize, claims: &mut Vec<Claim>) -> Result<()> {
        let claim = |value| match value {
            Ok(integer) => Claim::Number(integer),
            Err(float) => Claim::Other(format!("`{float}`")),
        };
        match &mut self.table {
            Table::Raw(element) => {
                let at_hand = self.source.peek(count * element.size)?;
                let size = at_hand.len().min(count * element.size);
                for bytes in at_hand[..size].chunks(element.size) {
                    claims.push(if bytes.len() == element.size {
                        claim(element.read(bytes))
                    } else {
                        Claim::Other("a truncated number".into())
                    });
                }
                self.source.skip(size);
            }
            Table::Array { reader, chunk, next_row } => {
                if *next_row == chunk.rows() {
                    *next_row = 0;
                    if reader.read(&mut self.source, ROWS_PER_CHUNK, chunk)? == 0 {
                        return Ok(());
                    }
                }
                claims
                    .extend(reader.columns().iter().map(|view| claim(view.get(chunk, *next_row))));
                *next_row += 1;
            }
        }
        Ok(())
    }
}

/// Each field to grade and its column: by name where the names allow, or else by position.
fn find_columns(layout: &Layout, chosen: Option<&[Field]>) -> Option<Vec<(Field, usize)>> {
    let names = layout.names().unwrap_or_default();
    let mut named = vec![];
    for &field in chosen.unwrap_or(&Field::ALL) {
        let is_its_name = |name: &Vec<u8>| name.eq_ignore_ascii_case(field.name().as_bytes());
        named.extend(names.iter().position(is_its_name).map(|column| (field, column)));
    }
    let names_suffice = match chosen {
        Some(chosen) => named.len() == chosen.len(),
        None => named.iter().any(|(field, _)| Field::ANSWER.contains(field)),
    };
    if names_suffice {
        return Some(named);
    }
    let fields = chosen.unwrap_or(if layout.width() == 4 { Field::BOTH } else { Field::ANSWER });
    (fields.len() == layout.width()).then(|| fields.iter().copied().zip(0..).collect())
}
