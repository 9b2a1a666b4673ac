//! Whole numbers in any of the spellings that programs save, read exactly.

use super::decoration::{undecorate, with_ascii_digits};
use super::mark_use::{MarkUses, mark_uses};
use crate::units::{Inexact, exact_value, is_digit_run};

/// Marks that only ever separate thousands: apostrophes, and plain, no-break and thin spaces.
const GROUP_MARKS: [&str; 6] = ["'", "\u{2019}", " ", "\u{a0}", "\u{202f}", "\u{2009}"];

/// What programs write for a value that they do not have.
const MISSING_VALUES: [&str; 11] =
    ["na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "none", "inf", "-", "?"];

/// The missing values that stand for null and nothing else, as R, pandas, Spark and databases spell them.
const NULLS: [&str; 8] = ["NA", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "None"];

/// Why a cell is not a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// There is nothing in it.
    Empty,
    /// It is a null of a typed column: also NaN, or a string such as `NA`.
    Null,
    /// It is no spelling of any number.
    NotANumber,
    /// It is below 0.
    Negative,
    /// It lies between two whole numbers.
    Fraction,
    /// It is below the board.
    TooSmall,
    /// It is above the board, or 2^64 or more.
    TooLarge,
    /// Its one mark could be a decimal mark or separate thousands.
    Ambiguous,
    /// It is a float so large that other integers round to it.
    Rounded,
}

/// What is known of the meaning of `.` and `,` in one file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Marks {
    /// The decimal mark, if the caller has said which it is.
    pub decimal: Option<u8>,
    /// Whether commas separate the cells, so that a quoted `1,000` is a thousand.
    pub comma_file: bool,
}

/// The value of a `cell` that is only digits, as most are, and too few of them to overflow.
#[inline]
pub fn plain_digits(cell: &[u8]) -> Option<u64> {
    if !(1..=19).contains(&cell.len()) {
        return None;
    }
    let push =
        |value: u64, byte: &u8| byte.is_ascii_digit().then(|| 10 * value + u64::from(byte - b'0'));
    cell.iter().try_fold(0, push)
}

/// Whether `cell` spells a number, be it a position or not.
pub fn is_number(cell: &[u8]) -> bool {
    let is_digits = !cell.is_empty() && cell.iter().all(u8::is_ascii_digit);
    is_digits || spells_number(Marks::default().parse(cell))
}

/// Whether a trimmed `cell` is empty, or is how a program writes null.
pub fn is_null(cell: &[u8]) -> bool {
    cell.is_empty() || NULLS.iter().any(|null| null.as_bytes() == cell)
}

/// Whether `cell` is a number with no wrapper round it and no space in it.
pub fn is_plain_number(cell: &[u8]) -> bool {
    !cell.contains(&b' ') && spells_number(Marks::default().read_plain(cell).0)
}

fn spells_number(value: Result<u64, Flaw>) -> bool {
    !matches!(value, Err(Flaw::Empty | Flaw::NotANumber))
}

/// Whether `cell` is or starts like a number, or marks a missing one. If so, it is no column name.
pub fn looks_like_value(cell: &[u8]) -> bool {
    let unsigned = cell.iter().find(|byte| !b"+-.$(".contains(byte));
    let is_spreadsheet_error = matches!(cell, [b'#', b'A'..=b'Z', .., b'!' | b'?'])
        && !cell.iter().any(u8::is_ascii_lowercase);
    unsigned.is_some_and(u8::is_ascii_digit)
        || is_spreadsheet_error
        || MISSING_VALUES.iter().any(|missing| cell.eq_ignore_ascii_case(missing.as_bytes()))
        || is_number(cell)
}

/// Whether `cell` is a number with symbols round it, whether or not it can be read: `€5`, `<5>` or `n=5`.
pub fn is_decorated_number(cell: &[u8]) -> bool {
    let value = cell.rsplit(|&byte| byte == b'=').next().unwrap_or(cell);
    let Ok(value) = str::from_utf8(value) else { return false };
    // Spark names columns `_1`, and R `[,1]`.
    let is_name = value.starts_with("[,")
        || value.contains(|letter: char| letter == '_' || letter.is_alphabetic());
    value.contains(char::is_numeric) && !is_name || is_number(cell)
}

impl Marks {
    /// The value of a cell that has been trimmed.
    pub fn parse(self, cell: &[u8]) -> Result<u64, Flaw> {
        self.read(cell).0
    }

    /// As [`Self::parse`], with the meanings that were inferred for `.` and `,`.
    pub(crate) fn read(self, cell: &[u8]) -> (Result<u64, Flaw>, MarkUses) {
        match self.read_plain(cell) {
            (Err(Flaw::NotANumber), _) => {
                match self.read_plain(&with_ascii_digits(undecorate(cell))) {
                    (Err(Flaw::Empty), uses) => (Err(Flaw::NotANumber), uses),
                    other => other,
                }
            }
            other => other,
        }
    }

    /// As [`Self::parse`], for a number that may be negative.
    pub(crate) fn parse_signed(self, cell: &[u8]) -> Result<i128, Flaw> {
        match self.parse(cell) {
            Err(Flaw::Negative) => {
                let signed = with_ascii_digits(undecorate(cell));
                let magnitude = self.parse(split_sign(&signed).1).map_err(|_| Flaw::Negative)?;
                Ok(-i128::from(magnitude))
            }
            other => other.map(i128::from),
        }
    }

    /// As [`Self::read`], for ASCII digits with no wrapper.
    #[inline]
    pub(crate) fn read_plain(self, cell: &[u8]) -> (Result<u64, Flaw>, MarkUses) {
        let mut uses = MarkUses::default();
        (self.evaluate(cell, &mut uses), uses)
    }

    fn evaluate(self, cell: &[u8], uses: &mut MarkUses) -> Result<u64, Flaw> {
        if cell.is_empty() {
            return Err(Flaw::Empty);
        }
        if let Some(value) = plain_digits(cell) {
            return Ok(value);
        }
        let (negative, unsigned) = split_sign(cell);
        let (mantissa, exponent) =
            match unsigned.iter().position(|byte| matches!(byte, b'e' | b'E')) {
                Some(at) => (&unsigned[..at], Some(parse_exponent(&unsigned[at + 1..])?)),
                None => (unsigned, None),
            };
        let (whole, mark_and_fraction) = match self.decimal_place(mantissa, exponent.is_some())? {
            Some(at) => mantissa.split_at(at),
            None => (mantissa, &[][..]),
        };
        let fraction = mark_and_fraction.get(1..).unwrap_or_default();
        let is_ungrouped = is_digit_run(whole) || whole.is_empty() && !fraction.is_empty();
        if !((is_ungrouped || self.is_grouped(whole)) && fraction.iter().all(u8::is_ascii_digit)) {
            return Err(Flaw::NotANumber);
        }
        if self.decimal.is_none() {
            *uses = mark_uses(if is_ungrouped { b"" } else { whole }, mark_and_fraction);
        }
        match exact_value(whole, fraction, exponent.unwrap_or(0)) {
            Ok(0) => Ok(0),
            _ if negative => Err(Flaw::Negative),
            Ok(value) => Ok(value),
            Err(Inexact::Fraction) => Err(Flaw::Fraction),
            Err(Inexact::TooLarge) => Err(Flaw::TooLarge),
        }
    }

    /// Where the decimal mark is, if there is one.
    fn decimal_place(self, mantissa: &[u8], has_exponent: bool) -> Result<Option<usize>, Flaw> {
        if let Some(decimal) = self.decimal {
            return Ok(mantissa.iter().position(|&byte| byte == decimal));
        }
        let Some(last) = mantissa.iter().rposition(|byte| matches!(byte, b'.' | b',')) else {
            return Ok(None);
        };
        let mark = mantissa[last];
        if mantissa[..last].contains(&mark) {
            Ok(None)
        } else if has_exponent || !is_grouped_by(mantissa, &[mark]) {
            Ok(Some(last))
        } else if mark == b',' && self.comma_file {
            Ok(None)
        } else {
            Err(Flaw::Ambiguous)
        }
    }

    fn is_grouped(self, whole: &[u8]) -> bool {
        let points = [b".", b","].into_iter().filter(|mark| Some(mark[0]) != self.decimal);
        let mut marks = points.map(|mark| &mark[..]).chain(GROUP_MARKS.map(str::as_bytes));
        marks.any(|mark| is_grouped_by(whole, mark))
    }
}

/// Whether `cell` has a minus sign, and what follows its sign.
fn split_sign(cell: &[u8]) -> (bool, &[u8]) {
    match cell {
        [b'-', rest @ ..] | [0xe2, 0x88, 0x92, rest @ ..] => (true, rest),
        [b'+', rest @ ..] | rest => (false, rest),
    }
}

/// Whether `text` is one to three digits, not starting with 0, and then groups of `mark` and three.
fn is_grouped_by(text: &[u8], mark: &[u8]) -> bool {
    let (head, groups) =
        text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let is_group = |group: &[u8]| {
        group
            .strip_prefix(mark)
            .is_some_and(|digits| digits.len() == 3 && digits.iter().all(u8::is_ascii_digit))
    };
    matches!(head, [b'1'..=b'9', ..])
        && head.len() <= 3
        && groups.chunks(mark.len() + 3).all(is_group)
}

fn parse_exponent(text: &[u8]) -> Result<i64, Flaw> {
    let (sign, digits) = match text {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return Err(Flaw::NotANumber);
    }
    let push =
        |value: i64, digit: &u8| value.saturating_mul(10).saturating_add(i64::from(digit - b'0'));
    Ok(sign * digits.iter().fold(0, push))
}

#[cfg(test)]
mod tests {
    use super::Flaw::*;
    use super::*;

    fn check(marks: Marks, cases: &[(&str, Result<u64, Flaw>)]) {
        for &(cell, expected) in cases {
            assert_eq!(marks.parse(cell.as_bytes()), expected, "{cell}");
        }
    }

    #[test]
    fn spellings_with_one_reading() {
        let five = ["+5", "005", "5.0", "5.", "5,0", "5.00", "5.0000", ".5e1", "50e-1", "5.000e0"];
        check(Marks::default(), &five.map(|cell| (cell, Ok(5))));
        let million = [
            "1e+06",
            "1_000_000",
            "1.000.000",
            "1,000,000.0",
            "1.000.000,0",
            "1'000'000",
            "1 000 000",
            "=\"1000000\"",
            "'1000000",
            "１，０００，０００",
            "np.int64(1000000)",
            "1000000.000",
        ];
        check(Marks::default(), &million.map(|cell| (cell, Ok(1_000_000))));
        check(
            Marks::default(),
            &[
                ("-0.0", Ok(0)),
                ("0.000", Ok(0)),
                ("1\u{a0}000", Ok(1000)),
                ("9.007199254740993e15", Ok((1 << 53) + 1)),
                ("5.0000000000000000000001", Err(Fraction)),
                ("1e-99999999999999999999", Err(Fraction)),
                ("1e99999999999999999999", Err(TooLarge)),
                ("18446744073709551633", Err(TooLarge)),
                ("-3", Err(Negative)),
                ("", Err(Empty)),
            ],
        );
        let junk = [
            "+", ".", "e5", "5e", "1x", "0x10", "1 00", "''", "1,00,000", "1.0.0", "_5", "--5",
            "inf",
        ];
        check(Marks::default(), &junk.map(|cell| (cell, Err(NotANumber))));
    }

    #[test]
    fn one_mark_before_three_digits_is_never_guessed() {
        check(Marks::default(), &[("1.000", Err(Ambiguous)), ("1,500", Err(Ambiguous))]);
        let comma_file = Marks { decimal: None, comma_file: true };
        check(comma_file, &[("1.000", Err(Ambiguous)), ("1,500", Ok(1500))]);
        let point = Marks { decimal: Some(b'.'), comma_file: false };
        check(point, &[("1.000", Ok(1)), ("1,000", Ok(1000)), ("5,0", Err(NotANumber))]);
        let comma = Marks { decimal: Some(b','), comma_file: true };
        check(comma, &[("1.000", Ok(1000)), ("1,000", Ok(1)), ("5.0", Err(NotANumber))]);
    }
}
