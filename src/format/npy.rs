//! The header of NumPy's `.npy` format.

use super::batch::quote;
use super::binary::Integer;
use crate::error::{Error, Result};
use crate::io::Source;

/// The first bytes of every `.npy` file.
pub const MAGIC: &[u8] = b"\x93NUMPY";

const LONGEST_HEADER: usize = 64 << 10;

/// Every header that we write has this size, so that the row count can be filled in afterwards.
const WRITTEN_HEADER: usize = 128;

/// What a header says of the array after it.
#[derive(Debug, PartialEq, Eq)]
pub struct Header {
    /// The type of the elements.
    pub integer: Integer,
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
    let length = WRITTEN_HEADER - MAGIC.len() - 4;
    let padded = format!("{dictionary:<0$}\n", length - 1);
    [MAGIC, &[1, 0], &(padded.len() as u16).to_le_bytes(), padded.as_bytes()].concat()
}

/// A shape as Python writes it.
pub(super) fn tuple(shape: &[u64]) -> String {
    let lengths: Vec<_> = shape.iter().map(u64::to_string).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}

impl Header {
    /// Takes the header off the front of `source`.
    pub fn read(source: &mut Source) -> Result<Self> {
        let name = source.name().to_owned();
        let refuse = |problem: &str| Error::data(&name, problem);
        let truncated = || refuse("the npy header is truncated; save the array again");
        if !source.starts_with(MAGIC)? {
            return Err(refuse("this is not an npy file; name its format with --from"));
        }
        let (start, length) = match source.peek(12)?[MAGIC.len()..] {
            [1, _, a, b, ..] => (10, u32::from_le_bytes([a, b, 0, 0]) as usize),
            [2 | 3, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
            [] | [1..=3, ..] => return Err(truncated()),
            [version, ..] => {
                return Err(refuse(&format!(
                    "npy version {version} is unknown; save as version 1, 2 or 3"
                )));
            }
        };
        if length > LONGEST_HEADER {
            return Err(refuse(
                "the npy header is over the limit of 64 KiB; save a plain integer array",
            ));
        }
        let end = start + length;
        let text = source.peek(end)?.get(start..end).ok_or_else(truncated)?;
        let header = Self::parse(text, end as u64).map_err(|problem| refuse(&problem))?;
        source.skip(end);
        Ok(header)
    }

    fn parse(text: &[u8], size: u64) -> Result<Self, String> {
        let malformed =
            || format!("the npy header {} is malformed; save the array again", quote(text));
        let (descr, fortran_order, shape) = Literal(text).dictionary().ok_or_else(malformed)?;
        let integer = Integer::from_descr(descr).ok_or_else(|| {
            format!(
                "the array holds {}, not integers; convert it with .astype('int64')",
                quote(descr)
            )
        })?;
        Ok(Self { integer, fortran_order, shape, size })
    }
}

/// The unread part of a Python literal.
struct Literal<'a>(&'a [u8]);

impl<'a> Literal<'a> {
    fn dictionary(&mut self) -> Option<(&'a [u8], bool, Vec<u64>)> {
        let (mut descr, mut fortran_order, mut shape) = (None, None, None);
        self.sequence(b"{", b"}", |entry| {
            let key = entry.string()?;
            entry.eat(b":").then_some(())?;
            let is_first = match key {
                b"descr" => descr.replace(entry.string().or_else(|| entry.field_list())?).is_none(),
                b"fortran_order" => fortran_order.replace(entry.boolean()?).is_none(),
                b"shape" => shape.replace(entry.shape()?).is_none(),
                _ => false,
            };
            is_first.then_some(())
        })?;
        self.0.trim_ascii().is_empty().then_some((descr?, fortran_order?, shape?))
    }

    /// Items between brackets, with or without a last comma.
    fn sequence(
        &mut self,
        open: &[u8],
        close: &[u8],
        mut item: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.eat(open).then_some(())?;
        while !self.eat(close) {
            item(self)?;
            if !self.eat(b",") {
                return self.eat(close).then_some(());
            }
        }
        Some(())
    }

    fn shape(&mut self) -> Option<Vec<u64>> {
        let mut shape = vec![];
        self.sequence(b"(", b")", |item| {
            let digits = item.0.iter().take_while(|byte| byte.is_ascii_digit()).count();
            shape.push(str::from_utf8(item.0.split_off(..digits)?).ok()?.parse().ok()?);
            // Python 2 marked long integers.
            item.eat(b"L");
            Some(())
        })?;
        Some(shape)
    }

    fn boolean(&mut self) -> Option<bool> {
        if self.eat(b"True") { Some(true) } else { self.eat(b"False").then_some(false) }
    }

    fn string(&mut self) -> Option<&'a [u8]> {
        let (&mark @ (b'\'' | b'"'), rest) = self.0.trim_ascii_start().split_first()? else {
            return None;
        };
        let end = memchr::memchr(mark, rest)?;
        self.0 = &rest[end + 1..];
        Some(&rest[..end])
    }

    /// The type of a structured array, only so that it can be refused by name.
    fn field_list(&mut self) -> Option<&'a [u8]> {
        let end = memchr::memrchr(b']', self.0)
            .filter(|_| self.0.trim_ascii_start().starts_with(b"["))?;
        self.0.split_off(..=end).map(<[u8]>::trim_ascii)
    }

    /// Passes over white space, and over `token` if that comes next.
    fn eat(&mut self, token: &[u8]) -> bool {
        self.0 = self.0.trim_ascii_start();
        self.0.strip_prefix(token).inspect(|rest| self.0 = rest).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_spelling_of_the_dictionary_reads_the_same() {
        let expected =
            Header::parse(b"{'descr': '>u2', 'fortran_order': True, 'shape': (5, 2), }", 0);
        assert_eq!(expected.as_ref().unwrap().shape, [5, 2]);
        for text in [
            &br#"{"shape":(5L,2L),"fortran_order":True,"descr":">u2"}"#[..],
            b" { 'fortran_order' : True , 'shape' : ( 5 , 2 , ) , 'descr' : '>u2' }   \n",
        ] {
            assert_eq!(Header::parse(text, 0), expected);
        }
    }

    #[test]
    fn other_headers_are_refused() {
        for (text, cause) in [
            ("{'descr': '<f8', 'fortran_order': False, 'shape': (5, 2)}", "not integers"),
            ("{'descr': '|O', 'fortran_order': False, 'shape': (5, 2)}", "not integers"),
            ("{'descr': [('n', '<i4')], 'fortran_order': False, 'shape': (5,)}", "not integers"),
            ("{'descr': '<i8', 'shape': (5, 2)}", "malformed"),
            ("{'descr': '<i8', 'fortran_order': False, 'shape': (-5, 2)}", "malformed"),
            ("{'descr': '<i8', 'descr': '<i4', 'fortran_order': False, 'shape': ()}", "malformed"),
        ] {
            assert!(Header::parse(text.as_bytes(), 0).unwrap_err().contains(cause), "{text}");
        }
    }
}
