//! The header of NumPy's `.npy` format.

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};

use super::dictionary::{self, MAGIC, Refusal};
use crate::error::{Error, Remedy, Result};
use crate::formats::binary::{Columns, Element, Kind, LONG_RECORD, Layout, NamedField};
use crate::io::Input;
use crate::rows::{MAX_ROW_BYTES, quote};

const MAX_HEADER_SIZE: usize = 64 << 10;

/// Every header that we write has this size, so that the row count can be filled in afterwards.
const WRITTEN_HEADER_SIZE: usize = 128;

/// What a header says of the array after it.
pub struct Header {
    /// Its items are numbers or records, and hold no Python objects.
    array: NpyHeader,
    /// The bytes before the array.
    size: u64,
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
        let array = parse(&text).map_err(|problem| refuse(&problem))?;
        input.skip(end);
        Ok(Self { array, size: end as u64 })
    }

    /// The shape of the array, for messages.
    pub fn shape(&self) -> String {
        tuple(self.array.shape())
    }

    /// The array as a table, unless its shape is not that of one.
    pub fn layout(&self) -> Option<Layout> {
        let (rows, count) = match *self.array.shape() {
            [rows] => (rows, 1),
            [rows, count] => (rows, usize::try_from(count).ok()?),
            _ => return None,
        };
        let columns = match self.array.dtype() {
            // With more columns, a row would be over the limit whatever their type.
            DType::Plain(item) if count <= MAX_ROW_BYTES => {
                let element = element(&item)?;
                match self.array.order() {
                    Order::C => Columns::RowMajor { element, count },
                    Order::Fortran => Columns::ColumnMajor { element, count },
                }
            }
            DType::Record(fields) if count == 1 => named_columns(&fields)?,
            _ => return None,
        };
        Some(Layout {
            rows: Some(rows),
            header_size: self.size,
            columns,
            allows_partial_row: false,
        })
    }
}

/// Parses the dictionary of a header, or says why its array cannot be read.
fn parse(text: &str) -> Result<NpyHeader, String> {
    let quoted = quote(text.as_bytes());
    let array = dictionary::parse(text).map_err(|refusal| match refusal {
        Refusal::Malformed => format!("the npy header {quoted} is malformed; save the array again"),
        Refusal::HugeArray => "the npy header promises 2^64 values or more, so the file is \
                               truncated or damaged; save the array again"
            .into(),
        Refusal::HugeField => LONG_RECORD.into(),
    })?;
    match array.dtype() {
        DType::Plain(item) if element(&item).is_none() => Err(format!(
            "the array holds `{item}`, not integers or floats of up to 64 bits; save it as text, \
             with np.savetxt and fmt='%s'"
        )),
        _ if array.uses_pickled_array() => Err("a field holds Python objects, so the array is a \
                                                pickle; save only the fields that hold numbers"
            .into()),
        _ => Ok(array),
    }
}

/// `None` unless `item` is an integer or a float of up to 64 bits.
fn element(item: &TypeStr) -> Option<Element> {
    let kind = match item.type_char() {
        TypeChar::Uint => Kind::Unsigned,
        TypeChar::Int => Kind::Signed,
        TypeChar::Float => Kind::Float,
        _ => return None,
    };
    let size = item.num_bytes().filter(|&size| size <= 8)?;
    Some(Element { kind, size, big_endian: item.endianness() == Endianness::Big })
}

/// The columns of a structured array. Its padding, which has no name, is none.
fn named_columns(record: &[npyz::Field]) -> Option<Columns> {
    let (mut fields, mut offset) = (vec![], 0);
    for field in record {
        let element = field_element(&field.dtype);
        if !field.name.is_empty() || element.is_ok() {
            fields.push(NamedField { name: field.name.clone(), offset, element });
        }
        offset += field.dtype.num_bytes()?;
    }
    Some(Columns::Named { fields, record_size: offset })
}

/// The type of a field that is one number, or else a description of what it is.
fn field_element(mut dtype: &DType) -> Result<Element, String> {
    let mut shape = vec![];
    while let DType::Array(length, inner) = dtype {
        shape.push(*length);
        dtype = inner;
    }
    let DType::Plain(item) = dtype else { return Err("[...]".into()) };
    if shape.iter().any(|&length| length != 1) {
        return Err(format!("{}{item}", tuple(&shape)));
    }
    element(item).ok_or_else(|| item.to_string())
}

/// A shape as Python writes it.
fn tuple(shape: &[u64]) -> String {
    let lengths: Vec<_> = shape.iter().map(u64::to_string).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout(text: &str) -> Layout {
        Header { array: parse(text).unwrap(), size: 0 }.layout().unwrap()
    }

    #[test]
    fn any_spelling_of_the_dictionary_reads_the_same() {
        let expected = layout("{'descr': '>u2', 'fortran_order': True, 'shape': (5, 2), }");
        assert_eq!((expected.rows, expected.width()), (Some(5), 2));
        for text in [
            r#"{"shape":(5L,2L),"fortran_order":True,"descr":u">u2"}"#,
            " { 'fortran_order' : True ,\n 'shape' : ( 5 , 2 , ) , 'descr' : '>u2' }   \n",
        ] {
            assert_eq!(layout(text), expected);
        }
    }

    #[test]
    fn fields_that_only_numpy_knows_keep_their_size() {
        let layout = layout(
            r"{'descr': [('at', '<M8[10s]'), ('gap', '<m8'), (('title', 'it\'s: {'), '=i4'),
               ('xL', '<f16', (2,))], 'fortran_order': False, 'shape': (5,)}",
        );
        assert_eq!(layout.record_size(), 8 + 8 + 4 + 32);
        assert_eq!(layout.names().unwrap(), [&b"at"[..], b"gap", b"it's: {", b"xL"]);
    }

    #[test]
    fn records_may_be_nested_to_any_depth() {
        let nested = format!("{}'<i2'{}", "[('a', '|u1'), ('b', ".repeat(30), ")]".repeat(30));
        let layout =
            layout(&format!("{{'descr': {nested}, 'fortran_order': False, 'shape': (5,)}}"));
        assert_eq!((layout.width(), layout.record_size()), (2, 30 + 2));
    }

    #[test]
    fn other_headers_are_refused() {
        for (text, cause) in [
            ("{'descr': '<c8', 'fortran_order': False, 'shape': (5, 2)}", "not integers"),
            ("{'descr': '|O', 'fortran_order': False, 'shape': (5, 2)}", "not integers"),
            ("{'descr': [('n', '|O')], 'fortran_order': False, 'shape': (5,)}", "pickle"),
            ("{'descr': [('n', '<i')], 'fortran_order': False, 'shape': (5,)}", "malformed"),
            (&"[".repeat(60_000), "malformed"),
            (
                &format!("{{'shape': (), 'fortran_order': False, 'descr': {}", "[".repeat(60)),
                "malformed",
            ),
            ("{'descr': '<i8', 'fortran_order': False, 'shape': (9223372036854775808, 2)}", "2^64"),
            ("{'descr': '<i8', 'shape': (5, 2)}", "malformed"),
            ("{'descr': '<i8', 'fortran_order': False, 'shape': (-5, 2)}", "malformed"),
            ("{'descr': '<i8', 'descr': '<i4', 'fortran_order': False, 'shape': ()}", "malformed"),
        ] {
            assert!(parse(text).is_err_and(|problem| problem.contains(cause)), "{text}");
        }
    }
}
