//! Takes off what a program or a keyboard has added to a number or a name.

use std::borrow::Cow;

/// The UTF-8 byte order mark.
pub const BOM: &[u8] = b"\xef\xbb\xbf";

/// What may stand before and after a number or a name: the ways to keep it as text in a spreadsheet,
/// Python's quotes, and Markdown's emphasis.
const WRAPPERS: [(&str, &str); 7] =
    [("=\"", "\""), ("'", "'"), ("'", ""), ("“", "”"), ("‘", "’"), ("**", "**"), ("`", "`")];

/// The zeros of the full-width, Arabic, Persian and Devanagari digits.
const ZEROS: [char; 4] = ['０', '\u{660}', '\u{6f0}', '\u{966}'];

/// No-break and ideographic spaces.
const WIDE_SPACES: [&str; 2] = ["\u{a0}", "\u{3000}"];

/// A cell without the white space round it.
#[inline]
pub fn trim(mut cell: &[u8]) -> &[u8] {
    loop {
        cell = cell.trim_ascii();
        if cell.first().is_none_or(u8::is_ascii) && cell.last().is_none_or(u8::is_ascii) {
            return cell;
        }
        let strip = |space: &[u8]| cell.strip_prefix(space).or_else(|| cell.strip_suffix(space));
        match WIDE_SPACES.into_iter().map(str::as_bytes).find_map(strip) {
            Some(shorter) => cell = shorter,
            None => return cell,
        }
    }
}

/// `cell` without one of the [`WRAPPERS`], or NumPy's `np.int64(...)`.
pub fn undecorate(cell: &[u8]) -> &[u8] {
    if cell.starts_with(b"np.")
        && let Some(open) = cell.iter().position(|&byte| byte == b'(')
    {
        return cell[open + 1..].strip_suffix(b")").unwrap_or(cell);
    }
    let unwrap = |(before, after): (&str, &str)| {
        cell.strip_prefix(before.as_bytes())?.strip_suffix(after.as_bytes())
    };
    WRAPPERS.into_iter().find_map(unwrap).unwrap_or(cell)
}

/// `cell` with ASCII for the digits of other scripts, and for full-width signs and marks.
pub fn with_ascii_digits(cell: &[u8]) -> Cow<'_, [u8]> {
    let Some(text) = str::from_utf8(cell).ok().filter(|text| !text.is_ascii()) else {
        return cell.into();
    };
    let to_ascii = |letter: char| match letter {
        '＋' => '+',
        '－' => '-',
        '．' => '.',
        '，' => ',',
        _ => {
            let digit =
                |zero| char::from_digit(u32::from(letter).checked_sub(u32::from(zero))?, 10);
            ZEROS.into_iter().find_map(digit).unwrap_or(letter)
        }
    };
    text.chars().map(to_ascii).collect::<String>().into_bytes().into()
}
