//! Recognises UTF-16 text, with or without a byte order mark, and turns it into UTF-8.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytes;

use crate::error::Result;
use crate::io::Input;
use crate::rows::is_number;

/// The byte order marks: big-endian, where an ASCII character has its NUL at an even offset, and
/// little-endian.
const BOMS: [&[u8]; 2] = [b"\xfe\xff", b"\xff\xfe"];

/// Text with no sign of UTF-16 in this many bytes is read as it is.
const MAX_SAMPLE: usize = 4 << 10;

/// Decodes `input` if it is UTF-16, and otherwise returns it as it is.
pub(super) fn to_utf8(mut input: Input) -> Result<Input> {
    let has_bom = input.starts_with(BOMS[0])? || input.starts_with(BOMS[1])?;
    let added_bom = if has_bom { Some(&[][..]) } else { missing_bom(&mut input)? };
    match added_bom {
        Some(bom) => input.decode(|text| Ok(Box::new(DecodeReaderBytes::new(bom.chain(text))))),
        None => Ok(input),
    }
}

/// The mark that `input` lacks, if it is UTF-16: the offset of the first NUL gives the byte order.
/// The search ends at the first line with a number in it, so that a slow pipe is not kept waiting.
fn missing_bom(input: &mut Input) -> Result<Option<&'static [u8]>> {
    let is_gap = |byte: &u8| byte.is_ascii_punctuation() || byte.is_ascii_whitespace();
    let mut line_start = 0;
    for offset in 0..MAX_SAMPLE {
        let Some(sample) = input.peek(offset + 1)?.get(..=offset) else { break };
        match sample {
            // A lone NUL may be a stray byte in UTF-8, but here two ASCII characters each have one.
            [.., 0, 1..=0x7f, 0] => return Ok(Some(BOMS[offset % 2])),
            // A line may have only its line break in ASCII, after a full-width digit.
            [.., 0x10..=0x19, 0xff, b'\n' | b'\r', 0] => return Ok(Some(BOMS[1])),
            [.., 0xff, 0x10..=0x19, 0, b'\n' | b'\r'] => return Ok(Some(BOMS[0])),
            // Raw integers.
            [.., 0, 0, 0] => break,
            [.., b'\n' | b'\r'] if sample[line_start..].split(is_gap).any(is_number) => break,
            [.., b'\n' | b'\r'] => line_start = offset,
            _ => {}
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use std::io::{self, Cursor};

    use super::*;

    /// A pipe that has nothing more to give yet.
    struct Stalled;

    impl Read for Stalled {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("this read would have waited"))
        }
    }

    fn missing_bom_without_waiting(bytes: Vec<u8>) -> Option<&'static [u8]> {
        missing_bom(&mut Input::from_reader("pipe", Cursor::new(bytes).chain(Stalled))).unwrap()
    }

    #[test]
    fn the_first_data_row_is_enough() {
        for text in [
            "5 17\n",
            "4\n",
            "1e5,2e5\r",
            "\n\nn,k\r\n5,17\r",
            "시작,끝\n5,17\n",
            "가격,一\n5,17\n",
            "上下データ\nあい\n数据\n起点,终点\n5,17\n",
            "５，１７\n",
            "5，7\n",
            "😀,n,k\nx,5,17\n",
        ] {
            assert_eq!(missing_bom_without_waiting(text.into()), None, "{text}");
            let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            assert_eq!(missing_bom_without_waiting(big), Some(BOMS[0]), "{text}");
            let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            assert_eq!(missing_bom_without_waiting(little), Some(BOMS[1]), "{text}");
        }
    }

    #[test]
    fn other_nuls_are_not_taken_for_utf16() {
        let raw_integers = [53, 10].map(u32::to_le_bytes).concat();
        for bytes in [&b"a\0,5,17\n"[..], b"7\0,5,17,x\0\n", &raw_integers] {
            assert_eq!(missing_bom_without_waiting(bytes.to_vec()), None, "{bytes:?}");
        }
    }
}
