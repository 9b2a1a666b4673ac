//! Counts and sizes as people write them. All parsing is exact: no value passes through a float.

use std::fmt;

/// Why decimal digits do not spell a `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inexact {
    /// The value has a fractional part.
    Fraction,
    /// The value is 2^64 or more.
    TooLarge,
}

/// The value of `whole.fraction` times ten to the `exponent`. Bytes other than digits are skipped,
/// so group separators may stay in.
pub fn exact_value(whole: &[u8], fraction: &[u8], exponent: i64) -> Result<u64, Inexact> {
    let is_digit = |byte: &&u8| byte.is_ascii_digit();
    let mut places_left = (whole.iter().filter(is_digit).count() as i64).saturating_add(exponent);
    let mut value = 0u64;
    for digit in whole.iter().chain(fraction).filter(is_digit).map(|byte| u64::from(byte - b'0')) {
        if places_left > 0 {
            let longer = value.checked_mul(10).and_then(|tens| tens.checked_add(digit));
            value = longer.ok_or(Inexact::TooLarge)?;
            places_left -= 1;
        } else if digit != 0 {
            return Err(Inexact::Fraction);
        }
    }
    if value == 0 {
        return Ok(0);
    }
    let scale = u32::try_from(places_left).ok().and_then(|zeros| 10u64.checked_pow(zeros));
    scale.and_then(|scale| value.checked_mul(scale)).ok_or(Inexact::TooLarge)
}

/// Whether `text` is digits, with single underscores allowed between them.
pub fn is_digit_run(text: &[u8]) -> bool {
    text.split(|&byte| byte == b'_')
        .all(|run| !run.is_empty() && run.iter().all(u8::is_ascii_digit))
}

/// Parses `100000`, `100_000`, `1e5`, `100k`, `10M`, `1.5G` and the like.
pub fn parse_count(text: &str) -> Result<u64, String> {
    let (number, exponent) = match text.split_once(['e', 'E']) {
        Some((number, exponent)) => (number, exponent.parse().ok()),
        None => {
            let (number, suffix) = split_suffix(text);
            let thousands = if suffix.is_empty() { Some(0) } else { prefix_power(suffix) };
            (number, thousands.map(|thousands| 3 * i64::from(thousands)))
        }
    };
    match exponent.and_then(|exponent| scaled(number, exponent)) {
        Some(Ok(count)) => Ok(count),
        Some(Err(Inexact::Fraction)) => Err(format!("`{text}` is not a whole number")),
        Some(Err(Inexact::TooLarge)) => Err(format!("`{text}` is 2^64 or more")),
        None => Err(format!("`{text}` is not a number like 100000, 100_000, 1e5, 100k or 10M")),
    }
}

/// As [`parse_count`], for a cell of the board.
pub fn parse_position(text: &str) -> Result<u64, String> {
    match text.strip_prefix('-').map(parse_count) {
        Some(Ok(1..)) => Err(format!("`{text}` is negative; positions start at 0")),
        _ => parse_count(text),
    }
}

/// Parses a size in bytes. `64M` and `64MiB` count in powers of 1024, `64MB` in powers of 1000.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let (number, suffix) = split_suffix(text);
    let suffix = suffix.to_ascii_lowercase();
    let unit = match suffix.split_at_checked(1) {
        None => return parse_count(text),
        Some(("b", "")) => Some(1),
        Some((prefix, "" | "ib")) => prefix_power(prefix).map(|power| 1024u128.pow(power)),
        Some((prefix, "b")) => prefix_power(prefix).map(|power| 1000u128.pow(power)),
        Some(_) => None,
    };
    let thousandths = scaled(number.trim_end(), 3).and_then(Result::ok);
    unit.zip(thousandths)
        .and_then(|(unit, thousandths)| u64::try_from(unit * u128::from(thousandths) / 1000).ok())
        .ok_or_else(|| format!("`{text}` is not a size like 64M, 512MB or 2GiB"))
}

fn split_suffix(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic()).len())
}

fn prefix_power(prefix: &str) -> Option<u32> {
    (1..).zip(["k", "m", "g", "t"]).find(|(_, name)| name.eq_ignore_ascii_case(prefix)).map(|p| p.0)
}

fn scaled(number: &str, exponent: i64) -> Option<Result<u64, Inexact>> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, "0"));
    let (whole, fraction) = (whole.as_bytes(), fraction.as_bytes());
    (is_digit_run(whole) && is_digit_run(fraction)).then(|| exact_value(whole, fraction, exponent))
}

/// Shows a size as `1.5 MiB`.
pub struct Bytes(pub u64);

impl fmt::Display for Bytes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = self.0.max(1).ilog(1024);
        let unit = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power as usize];
        let decimals = usize::from(power > 0);
        write!(formatter, "{:.decimals$} {unit}", self.0 as f64 / 1024u64.pow(power) as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_in_every_spelling() {
        for text in ["100000", "100_000", "1e5", "1E+5", "100k", "100K", "0.1M", "1000000e-1"] {
            assert_eq!(parse_count(text), Ok(100_000), "{text}");
        }
        assert_eq!(parse_count("18446744073709551615"), Ok(u64::MAX));
        assert_eq!(parse_count("9.223372036854775807e18"), Ok(i64::MAX as u64));
        assert_eq!(parse_count("0e999999999999"), Ok(0));
    }

    #[test]
    fn inexact_counts_are_refused() {
        for text in
            ["", "k", "-1", "1.5", "1e-1", "1e20", "18446744073709551616", "1__0", "5x", "1e"]
        {
            assert!(parse_count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_are_binary_unless_they_say_otherwise() {
        assert_eq!(parse_size("64M"), Ok(64 << 20));
        assert_eq!(parse_size("512MB"), Ok(512_000_000));
        assert_eq!(parse_size("1.5GiB"), Ok(3 << 29));
        assert_eq!(parse_size("1e6"), Ok(1_000_000));
        assert!(parse_size("64X").is_err());
        assert_eq!(Bytes(3 << 29).to_string(), "1.5 GiB");
    }
}
