//! Another program's answers as fixed-width integers.

use std::io::{BufReader, Read};

use super::binary::Integer;
use super::{Claim, Field, npy};
use crate::error::{Error, IoContext, Result};
use crate::io::Source;

/// The values of a `bin32`, `bin64` or `npy` file, in order.
pub struct BinaryAnswers {
    reader: BufReader<Source>,
    integer: Integer,
    bytes: Vec<u8>,
}

impl BinaryAnswers {
    /// For signed integers of `size` bytes, with no header.
    pub fn raw(source: Source, size: usize) -> Self {
        Self::new(source, Integer::little_endian(size, true))
    }

    /// For an array. Also returns its fields: those `chosen`, or else what its shape shows.
    pub fn npy(mut source: Source, chosen: Option<&[Field]>) -> Result<(Self, Vec<Field>)> {
        let header = npy::Header::read(&mut source)?;
        let columns = header.shape.get(1).map_or(1, |&count| count);
        let fields = chosen.unwrap_or(if columns == 4 { Field::BOTH } else { Field::ANSWER });
        if header.fortran_order && columns > 1 {
            let problem = "the array is in Fortran order; save np.ascontiguousarray(answers)";
            return Err(Error::data(source.name(), problem));
        }
        if header.shape.len() > 2 || columns != fields.len() as u64 {
            let shape = npy::tuple(&header.shape);
            let problem =
                format!("the array has shape {shape}; name each of its columns with --fields");
            return Err(Error::data(source.name(), problem));
        }
        Ok((Self::new(source, header.integer), fields.to_vec()))
    }

    fn new(source: Source, integer: Integer) -> Self {
        Self { reader: BufReader::new(source), integer, bytes: vec![] }
    }

    /// Appends the next `count` values to `claims`, or fewer at the end of the file.
    pub fn read(&mut self, count: usize, claims: &mut Vec<Claim>) -> Result<()> {
        let size = self.integer.size;
        self.bytes.clear();
        let read = (&mut self.reader).take((count * size) as u64).read_to_end(&mut self.bytes);
        read.cannot("read", self.reader.get_ref().name())?;
        for bytes in self.bytes.chunks(size) {
            claims.push(if bytes.len() == size {
                Claim::Number(self.integer.read(bytes))
            } else {
                Claim::Other("a truncated number".into())
            });
        }
        Ok(())
    }
}
