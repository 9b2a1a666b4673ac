//! The `descr` of an npy header: a type string like `<i8`, or a list of fields.

use super::literal::Literal;
use crate::formats::binary::NamedField;
use crate::formats::binary::{Element, Kind};

/// The type of each item of an array.
#[derive(Debug, PartialEq, Eq)]
pub enum Dtype {
    /// One number.
    Number(Element),
    /// A structured array's record. Its padding is not among the fields.
    Record {
        /// In the order in which they are stored.
        fields: Vec<NamedField>,
        /// In bytes.
        size: usize,
    },
}

/// Why a `descr` cannot be read.
pub(super) enum DtypeError {
    Malformed,
    /// With any Python object in it, the whole array is a pickle.
    Pickled,
    /// The type string of a plain array of something else.
    NotNumbers(String),
}

impl Dtype {
    pub(super) fn parse(descr: &Literal) -> Result<Self, DtypeError> {
        match descr {
            Literal::String(name) => {
                parse_element(name).map(Self::Number).ok_or(DtypeError::NotNumbers(name.clone()))
            }
            Literal::List(entries) => {
                let (fields, size) = parse_fields(entries)?;
                Ok(Self::Record { fields, size })
            }
            _ => Err(DtypeError::Malformed),
        }
    }
}

fn parse_element(name: &str) -> Option<Element> {
    let &[order @ (b'<' | b'>' | b'|' | b'='), kind, size @ (b'1' | b'2' | b'4' | b'8')] =
        name.as_bytes()
    else {
        return None;
    };
    let kind = match kind {
        b'u' => Kind::Unsigned,
        b'i' => Kind::Signed,
        b'f' if size != b'1' => Kind::Float,
        _ => return None,
    };
    let big_endian = order == b'>' || order != b'<' && cfg!(target_endian = "big");
    Some(Element { kind, size: usize::from(size - b'0'), big_endian })
}

/// Each entry is `(name, type)` or `(name, type, shape)`. Also returns the size of the record.
fn parse_fields(entries: &[Literal]) -> Result<(Vec<NamedField>, usize), DtypeError> {
    let (mut fields, mut offset) = (vec![], 0usize);
    for entry in entries {
        let Literal::Tuple(parts) = entry else { return Err(DtypeError::Malformed) };
        let (name, descr, shape) = match &parts[..] {
            [name, descr] => (name, descr, vec![]),
            [name, descr, shape] => (name, descr, shape.to_shape().ok_or(DtypeError::Malformed)?),
            _ => return Err(DtypeError::Malformed),
        };
        let name = field_name(name).ok_or(DtypeError::Malformed)?;
        // A size that saturates is far over the limit on records, and is refused there.
        let mut size = item_size(descr)?;
        for &length in &shape {
            size = size.saturating_mul(length.try_into().unwrap_or(usize::MAX));
        }
        let element = match descr {
            Literal::String(type_name) if shape.iter().all(|&length| length == 1) => {
                parse_element(type_name).ok_or_else(|| type_name.clone())
            }
            Literal::String(type_name) => {
                Err(format!("{}{type_name}", super::literal::tuple(&shape)))
            }
            _ => Err("[...]".into()),
        };
        let is_padding = name.is_empty() && element.is_err();
        if !is_padding {
            fields.push(NamedField { name: name.into(), offset, element });
        }
        offset = offset.saturating_add(size);
    }
    Ok((fields, offset))
}

/// A name may come as `(title, name)`.
fn field_name(literal: &Literal) -> Option<&str> {
    match literal {
        Literal::String(name) => Some(name),
        Literal::Tuple(title_and_name) => field_name(title_and_name.get(1)?),
        _ => None,
    }
}

/// The bytes of any type, number or not.
fn item_size(descr: &Literal) -> Result<usize, DtypeError> {
    let name = match descr {
        Literal::String(name) => name.trim_start_matches(['<', '>', '|', '=']),
        Literal::List(entries) => return Ok(parse_fields(entries)?.1),
        _ => return Err(DtypeError::Malformed),
    };
    let (kind, rest) = name.split_at_checked(1).ok_or(DtypeError::Malformed)?;
    let bytes_per_unit = match kind {
        "O" => return Err(DtypeError::Pickled),
        // Unicode strings give their length in characters.
        "U" => 4,
        "b" | "i" | "u" | "f" | "c" | "m" | "M" | "S" | "V" => 1,
        _ => return Err(DtypeError::Malformed),
    };
    // Times name their unit, as in `M8[ns]`.
    let digits = rest.split_once('[').map_or(rest, |(digits, _)| digits);
    let units: usize = digits.parse().map_err(|_| DtypeError::Malformed)?;
    Ok(units.saturating_mul(bytes_per_unit))
}
