//! The value of a cell as Excel shows it, without the rest of its formatting.

use calamine::{DataRef, ExcelDateTime, ExcelDateTimeType, NumberFormat};

use crate::formats::cells::{Cell, Kind};

/// From here on, several integers round to the same float.
const FIRST_INEXACT: f64 = (1u64 << 53) as f64;

/// The calendar repeats after this many years, which have this many days.
const CYCLE_YEARS: i32 = 2000;
const CYCLE_DAYS: f64 = 730_485.0;

/// What a number format shows. calamine takes any with a letter such as `m` for a date or a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    Number,
    Date,
    /// A time of day, a duration, or one of the East Asian formats that have no code.
    Other,
}

impl Shown {
    pub fn by(format: &NumberFormat) -> Self {
        const EAST_ASIAN_IDS: [std::ops::RangeInclusive<u32>; 2] = [27..=36, 50..=58];
        let letters = placeholders(&format.format_code.to_lowercase());
        let is_east_asian = |id| EAST_ASIAN_IDS.iter().any(|ids| ids.contains(&id));
        // The zeros of `ss.000` are no number.
        let whole = letters.split("s.0").next().unwrap_or_default();
        if letters == "general" && format.format_id.is_some_and(is_east_asian) {
            Self::Other
        } else if whole.contains(['0', '#', '?']) || whole.contains("general") {
            Self::Number
        } else if whole.contains(['y', 'd']) {
            Self::Date
        } else {
            Self::Other
        }
    }
}

/// The first section of a format `code`, without its literal text, colours and locale.
fn placeholders(code: &str) -> String {
    let (mut letters, mut rest) = (String::new(), code.chars());
    while let Some(letter) = rest.next() {
        match letter {
            ';' => break,
            '\\' | '_' | '*' => drop(rest.next()),
            '"' => drop(rest.find(|&end| end == '"')),
            '[' => {
                rest.find(|&end| end == ']');
                // `[s].00` counts seconds.
                letters.push('s');
            }
            _ => letters.push(letter),
        }
    }
    letters
}

/// The cell that has this `value`. `shown` is asked only if calamine takes it for a date or a time.
pub fn to_cell(value: DataRef<'_>, is_1904: bool, shown: impl FnOnce() -> Shown) -> Cell<'static> {
    match value {
        DataRef::Empty => Cell::default(),
        DataRef::Int(integer) => Cell::new(Kind::Number, integer.to_string()),
        DataRef::Float(value) => number(value),
        DataRef::SharedString(text) => Cell::new(Kind::Text, text.to_owned()),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            Cell::new(Kind::Text, text)
        }
        DataRef::Bool(is_true) => Cell::new(Kind::Bool, if is_true { "TRUE" } else { "FALSE" }),
        DataRef::Error(error) => Cell::new(Kind::Text, error.to_string()),
        DataRef::DateTime(time) => match shown() {
            Shown::Number => number(time.as_f64()),
            Shown::Other if time.is_duration() || time.as_f64() < 1.0 => {
                Cell::new(Kind::Text, duration_text(time.as_f64()))
            }
            Shown::Date if time.is_duration() => {
                Cell::new(Kind::Text, duration_text(time.as_f64()))
            }
            Shown::Date | Shown::Other => Cell::new(Kind::Text, date_text(time.as_f64(), is_1904)),
        },
    }
}

fn number(value: f64) -> Cell<'static> {
    if !value.is_finite() {
        Cell::new(Kind::Text, value.to_string())
    } else if value.abs() >= FIRST_INEXACT {
        let text = format!("{value:e}");
        Cell::new(Kind::Rounded, if text.contains('.') { text } else { text.replace('e', ".0e") })
    } else if value.fract() == 0.0 {
        Cell::new(Kind::Number, itoa::Buffer::new().format(value as i64).to_owned())
    } else {
        // Excel shows 15 digits, so that `=0.29*100` is 29.
        let shown: f64 = format!("{value:.14e}").parse().expect("a float reads back");
        Cell::new(Kind::Number, shown.to_string())
    }
}

fn duration_text(days: f64) -> String {
    let milliseconds = (days.abs() * 86_400_000.0).round() as u64;
    let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, milliseconds / 1000);
    let clock = format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    match milliseconds % 1000 {
        0 => clock,
        fraction => format!("{clock}.{fraction:03}"),
    }
}

fn date_text(days: f64, is_1904: bool) -> String {
    // calamine knows no day before the first, so such a date is moved by whole cycles and back.
    let (added_days, added_years) = if days < 1.0 { (CYCLE_DAYS, CYCLE_YEARS) } else { (0.0, 0) };
    let time = ExcelDateTime::new(days + added_days, ExcelDateTimeType::DateTime, is_1904);
    let (year, month, day, hour, minute, second, millisecond) = time.to_ymd_hms_milli();
    let date = format!("{:04}-{month:02}-{day:02}", i32::from(year) - added_years);
    match millisecond {
        _ if days.fract() == 0.0 => date,
        0 => format!("{date} {hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{millisecond:03}"),
    }
}
