//! Turns text into UTF-8: from the encoding that the caller names, or from UTF-16, which is
//! recognised with or without a byte order mark.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::Result;
use crate::io::Input;
use crate::rows::{TextOptions, is_number};

/// UTF-16, by the offset of the NUL in an ASCII character.
const BY_NUL_OFFSET: [&Encoding; 2] = [UTF_16BE, UTF_16LE];

/// Text with no sign of UTF-16 in this many bytes is read as it is.
const MAX_SAMPLE: usize = 4 << 10;

impl TextOptions {
    /// Parses the label of an encoding.
    pub fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or(
            "give a WHATWG label, such as utf-8, utf-16le, windows-1252, shift_jis (cp932), gbk or \
             euc-kr (cp949)",
        )
    }
}

/// Decodes `input` from the `chosen` encoding or from UTF-16, and otherwise returns it as it is.
pub(super) fn to_utf8(mut input: Input, chosen: Option<&'static Encoding>) -> Result<Input> {
    let encoding = if chosen.is_some() { chosen } else { find_utf16(&mut input)? };
    if encoding.is_none() {
        return Ok(input);
    }
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding).bom_override(true).strip_bom(true);
    input.decode(|text| Ok(Box::new(decoder.build(text))))
}

/// The byte order of `input`, if it is UTF-16: by its mark, or by the offset of the first NUL. The
/// search ends at the first line with a number in it, so that a slow pipe is not kept waiting.
fn find_utf16(input: &mut Input) -> Result<Option<&'static Encoding>> {
    let is_gap = |byte: &u8| byte.is_ascii_punctuation() || byte.is_ascii_whitespace();
    let mut line_start = 0;
    for offset in 0..MAX_SAMPLE {
        let text = input.peek(offset + 1)?;
        let Some(sample) = text.get(..=offset) else {
            // A whole file of one character has no second to confirm it.
            return Ok(match text {
                [0, 1..=0x7f] | [0xff, 0x10..=0x19] => Some(UTF_16BE),
                [1..=0x7f, 0] | [0x10..=0x19, 0xff] => Some(UTF_16LE),
                _ => None,
            });
        };
        match sample {
            b"\xfe\xff" => return Ok(Some(UTF_16BE)),
            b"\xff\xfe" => return Ok(Some(UTF_16LE)),
            // A lone NUL may be a stray byte in UTF-8, but here two ASCII characters each have one.
            [.., 0, 1..=0x7f, 0] => return Ok(Some(BY_NUL_OFFSET[offset % 2])),
            // A line may have only its line break in ASCII, after a full-width digit.
            [.., 0x10..=0x19, 0xff, b'\n' | b'\r', 0] => return Ok(Some(UTF_16LE)),
            [.., 0xff, 0x10..=0x19, 0, b'\n' | b'\r'] => return Ok(Some(UTF_16BE)),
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
    use std::io::{self, Cursor, Read};

    use super::*;

    /// A pipe that has nothing more to give yet.
    struct Stalled;

    impl Read for Stalled {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("this read would have waited"))
        }
    }

    fn find_utf16_without_waiting(bytes: Vec<u8>) -> Option<&'static Encoding> {
        find_utf16(&mut Input::from_reader("pipe", Cursor::new(bytes).chain(Stalled))).unwrap()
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
            assert_eq!(find_utf16_without_waiting(text.into()), None, "{text}");
            let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            assert_eq!(find_utf16_without_waiting(big), Some(UTF_16BE), "{text}");
            let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            assert_eq!(find_utf16_without_waiting(little), Some(UTF_16LE), "{text}");
        }
    }

    #[test]
    fn other_nuls_are_not_taken_for_utf16() {
        let raw_integers = [53, 10].map(u32::to_le_bytes).concat();
        for bytes in [&b"a\0,5,17\n"[..], b"7\0,5,17,x\0\n", &raw_integers] {
            assert_eq!(find_utf16_without_waiting(bytes.to_vec()), None, "{bytes:?}");
        }
    }
}
