//! Writes rows as little-endian integers.

use crate::error::{Diagnostic, Error, Remedy, Result};
use crate::formats::blocks::{self, for_each_block};
use crate::formats::encoded::Encoded;
use crate::formats::writer::{Encoder, Rows};
use crate::game::{Pairs, Word, with_pairs};
use crate::rows::{Field, WriteOptions};
use crate::simd::Simd;

/// The type in which every field is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integer {
    I32,
    U32,
    I64,
}

impl Integer {
    fn size(self) -> usize {
        if self == Self::I64 { 8 } else { 4 }
    }

    fn max_value(self) -> i64 {
        match self {
            Self::I32 => i32::MAX.into(),
            Self::U32 => u32::MAX.into(),
            Self::I64 => i64::MAX,
        }
    }
}

pub struct BinaryEncoder {
    /// The name of the format, for errors.
    format: &'static str,
    integer: Integer,
    fields: Vec<Field>,
    is_narrow: bool,
    simd: Simd,
}

impl BinaryEncoder {
    pub fn new(format: &'static str, integer: Integer, options: &WriteOptions) -> Self {
        let (fields, is_narrow) = (options.fields.clone(), options.is_narrow);
        Self { format, integer, fields, is_narrow, simd: Simd::detect() }
    }

    /// Returns false if some value does not fit. What was appended must then be dropped.
    fn encode_blocks<W: Word>(&self, rows: &Rows<'_>, pairs: &Pairs<W>, out: &mut Encoded) -> bool {
        let (fields, mut fits) = (&self.fields, true);
        if cfg!(target_endian = "little") && size_of::<W>() == self.integer.size() {
            for_each_block(rows, pairs, fields, |values| out.extend(bytemuck::cast_slice(values)));
        } else if self.integer == Integer::I64 {
            for_each_block(rows, pairs, fields, |values| {
                out.extend_with(values, |value| value.signed().to_le_bytes())
            });
        } else {
            for_each_block(rows, pairs, fields, |values| fits &= self.narrow(values, out));
        }
        fits
    }

    /// Appends the low 32 bits of each value, and returns whether all of them fit.
    fn narrow<W: Word>(&self, values: &[W], out: &mut Encoded) -> bool {
        let max_value = self.integer.max_value();
        self.simd.run(
            #[inline(always)]
            || {
                out.extend_with(values, |value| (value.signed() as u32).to_le_bytes());
                // Unlike `all`, a fold has no early exit, and so is vectorised.
                values.iter().fold(true, |fits, value| fits & (value.signed() <= max_value))
            },
        )
    }

    /// Encodes any rows, one value at a time.
    fn encode_each(&self, rows: &Rows<'_>, out: &mut Encoded) -> Result<()> {
        for index in rows.range.clone() {
            let is_too_large =
                |field: &&Field| rows.value(index, **field) > self.integer.max_value();
            if let Some(&field) = self.fields.iter().find(is_too_large) {
                return Err(self.too_large(rows, index, field));
            }
            for &field in &self.fields {
                let value = rows.value(index, field);
                match self.integer {
                    Integer::I64 => out.extend(&value.to_le_bytes()),
                    Integer::I32 | Integer::U32 => out.extend(&(value as u32).to_le_bytes()),
                }
            }
        }
        Ok(())
    }

    fn too_large(&self, rows: &Rows<'_>, index: usize, field: Field) -> Error {
        let [row, n, k, value] =
            [Field::Row, Field::N, Field::K, field].map(|field| rows.value(index, field));
        let name = field.name();
        let problem =
            format!("row {row} (from {n} to {k}): {name} is {value}, too large for 32 bits");
        let mut diagnostic = Diagnostic::new(problem).with_remedy(Remedy::WidenOutput);
        diagnostic.value = Some(value.to_string());
        Error::in_file(format!("{} output", self.format), None, diagnostic)
    }
}

impl Encoder for BinaryEncoder {
    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn encode(&self, rows: &Rows<'_>, out: &mut Encoded) -> Result<()> {
        let start = out.size();
        if blocks::suit(rows, &self.fields)
            && with_pairs!(rows.chunk, pairs => self.encode_blocks(rows, pairs, out))
        {
            return Ok(());
        }
        out.truncate(start);
        self.encode_each(rows, out)
    }

    fn may_refuse(&self) -> bool {
        self.integer != Integer::I64 && !self.is_narrow
    }
}
