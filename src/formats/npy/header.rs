//! The header of NumPy's `.npy` format.

use super::dtype::{Dtype, DtypeError};
use super::literal::{Literal, tuple};
use crate::error::{Error, Remedy, Result};
use crate::formats::binary::{Columns, Layout};
use crate::io::Input;
use crate::rows::quote;

/// The first bytes of every `.npy` file.
pub const MAGIC: &[u8] = b"\x93NUMPY";

const MAX_HEADER_SIZE: usize = 64 << 10;

/// An array with more is not searched for its columns: its rows would be over the limit on records.
const MAX_COLUMNS: usize = 1 << 20;

/// Every header that we write has this size, so that the row count can be filled in afterwards.
const WRITTEN_HEADER_SIZE: usize = 128;

/// What a header says of the array after it.
#[derive(Debug, PartialEq, Eq)]
pub struct Header {
    /// The type of the items.
    pub dtype: Dtype,
    /// Whether the array is stored column by column.
    pub fortran_order: bool,
    /// The length of each dimension.
    pub shape: Vec<u64>,
    /// The bytes before the array.
    pub size: u64,
}

/// A version 1.0 header for a C-ordered array.
pub fn header(descr: &str, shape: &[u64]) -> Vec<u8> {
    let dictionary =
        format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {}, }}", tuple(shape));
    let length = WRITTEN_HEADER_SIZE - MAGIC.len() - 4;
    let padded = format!("{dictionary:<0$}\n", length - 1);
    [MAGIC, &[1, 0], &(padded.len() as u16).to_le_bytes(), padded.as_bytes()].concat()
}

impl Header {
    /// Takes the header off the front of `input`.
    pub fn read(input: &mut Input) -> Result<Self> {
        let name = input.name().to_owned();
        let refuse = |problem: &str| Error::data(&name, problem);
        let truncated = || refuse("the npy header is truncated; save the array again");
        if !input.starts_with(MAGIC)? {
            return Err(Error::data_with(&name, "this is not an npy file", Remedy::NameFormat));
        }
        let preamble = &input.peek(12)?[MAGIC.len()..];
        let is_utf8 = preamble.starts_with(&[3]);
        let (start, length) = match *preamble {
            [1, _, a, b, ..] => (10, u32::from_le_bytes([a, b, 0, 0]) as usize),
            [2 | 3, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
            [] | [1..=3, ..] => return Err(truncated()),
            [version, ..] => {
                return Err(refuse(&format!(
                    "npy version {version} is unknown; save as version 1, 2 or 3"
                )));
            }
        };
        if length > MAX_HEADER_SIZE {
            return Err(refuse(
                "the npy header is over the limit of 64 KiB; save only the columns in use",
            ));
        }
        let end = start + length;
        let text = input.peek(end)?.get(start..end).ok_or_else(truncated)?;
        // Before version 3 the header is Latin-1.
        let text: String = if is_utf8 {
            String::from_utf8_lossy(text).into()
        } else {
            text.iter().copied().map(char::from).collect()
        };
        let header = Self::parse(&text, end as u64).map_err(|problem| refuse(&problem))?;
        input.skip(end);
        Ok(header)
    }

    fn parse(text: &str, size: u64) -> Result<Self, String> {
        let malformed = || {
            format!("the npy header {} is malformed; save the array again", quote(text.as_bytes()))
        };
        let Some(Literal::Dictionary(entries)) = Literal::parse(text) else {
            return Err(malformed());
        };
        let get = |name: &str| {
            let wanted = Literal::String(name.into());
            entries.iter().find(|(key, _)| *key == wanted).map(|(_, value)| value)
        };
        let shape = get("shape").and_then(Literal::to_shape);
        let (3, Some(descr), Some(&Literal::Boolean(fortran_order)), Some(shape)) =
            (entries.len(), get("descr"), get("fortran_order"), shape)
        else {
            return Err(malformed());
        };
        let dtype = Dtype::parse(descr).map_err(|error| match error {
            DtypeError::Malformed => malformed(),
            DtypeError::Pickled => "a field holds Python objects, so the array is a pickle; \
                                    save only the fields that hold numbers"
                .into(),
            DtypeError::NotNumbers(name) => format!(
                "the array holds {}, not integers or floats of up to 64 bits; \
                 save it as text, with np.savetxt and fmt='%s'",
                quote(name.as_bytes())
            ),
        })?;
        Ok(Self { dtype, fortran_order, shape, size })
    }

    /// The array as a table, unless its shape is not that of one.
    pub(super) fn layout(&self) -> Option<Layout> {
        let (rows, count) = match self.shape[..] {
            [rows] => (rows, 1),
            [rows, count] => (rows, usize::try_from(count).ok()?),
            _ => return None,
        };
        let columns = match self.dtype {
            Dtype::Number(_) if count > MAX_COLUMNS => return None,
            Dtype::Number(element) if self.fortran_order => Columns::ColumnMajor { element, count },
            Dtype::Number(element) => Columns::RowMajor { element, count },
            Dtype::Record { .. } if count != 1 => return None,
            Dtype::Record { ref fields, size } => {
                Columns::Named { fields: fields.clone(), record_size: size }
            }
        };
        Some(Layout {
            rows: Some(rows),
            header_size: self.size,
            columns,
            allows_partial_row: false,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_spelling_of_the_dictionary_reads_the_same() {
        let expected =
            Header::parse("{'descr': '>u2', 'fortran_order': True, 'shape': (5, 2), }", 0);
        assert_eq!(expected.as_ref().unwrap().shape, [5, 2]);
        for text in [
            r#"{"shape":(5L,2L),"fortran_order":True,"descr":">u2"}"#,
            " { 'fortran_order' : True , 'shape' : ( 5 , 2 , ) , 'descr' : '>u2' }   \n",
        ] {
            assert_eq!(Header::parse(text, 0), expected);
        }
    }

    #[test]
    fn other_headers_are_refused() {
        for (text, cause) in [
            ("{'descr': '<c8', 'fortran_order': False, 'shape': (5, 2)}", "not integers"),
            ("{'descr': '|O', 'fortran_order': False, 'shape': (5, 2)}", "not integers"),
            ("{'descr': [('n', '|O')], 'fortran_order': False, 'shape': (5,)}", "pickle"),
            ("{'descr': [('n', '<i')], 'fortran_order': False, 'shape': (5,)}", "malformed"),
            (&"[".repeat(60_000), "malformed"),
            ("{'descr': '<i8', 'shape': (5, 2)}", "malformed"),
            ("{'descr': '<i8', 'fortran_order': False, 'shape': (-5, 2)}", "malformed"),
            ("{'descr': '<i8', 'descr': '<i4', 'fortran_order': False, 'shape': ()}", "malformed"),
        ] {
            assert!(Header::parse(text, 0).unwrap_err().contains(cause), "{text}");
        }
    }
}
