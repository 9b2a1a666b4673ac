//! The file formats, by name and by extension.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::io::Place;

/// A format of queries or answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Comma-separated text; as input, text with any separator.
    Csv,
    /// Tab-separated text.
    Tsv,
    /// Bare numbers, as online judges write them.
    Judge,
    /// Little-endian 32-bit integers.
    Bin32,
    /// Little-endian 64-bit integers.
    Bin64,
    /// A NumPy array.
    Npy,
}

/// Formats that we lack, by the words that name them.
const FOREIGN: [(&str, &[&str]); 9] = [
    ("Parquet", &["parquet", "pq"]),
    ("Excel (xlsx)", &["xlsx", "xlsm", "xlsb", "xls"]),
    ("OpenDocument", &["ods"]),
    ("Arrow", &["arrow", "feather"]),
    ("JSON", &["json", "jsonl", "ndjson"]),
    ("npz", &["npz"]),
    ("zip", &["zip"]),
    ("bzip2", &["bz2"]),
    ("xz", &["xz"]),
];

impl Format {
    /// Every format.
    pub const ALL: [Self; 6] =
        [Self::Csv, Self::Tsv, Self::Judge, Self::Bin32, Self::Bin64, Self::Npy];

    /// The name that `--from` and `--to` take.
    pub fn name(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Tsv => "tsv",
            Self::Judge => "judge",
            Self::Bin32 => "bin32",
            Self::Bin64 => "bin64",
            Self::Npy => "npy",
        }
    }

    /// The format that the name of a file stands for, if any.
    pub fn from_extension(place: &Place) -> Result<Option<Self>> {
        let Some(extension) = place.extension() else { return Ok(None) };
        let refuse = |problem| Err(Error::data(place.name("-"), problem));
        match extension.as_str() {
            "csv" | "txt" => Ok(Some(Self::Csv)),
            "tsv" | "tab" => Ok(Some(Self::Tsv)),
            "bin" | "bin32" => Ok(Some(Self::Bin32)),
            "bin64" => Ok(Some(Self::Bin64)),
            "npy" => Ok(Some(Self::Npy)),
            "hst" => refuse(TABLE_FILE.into()),
            other => foreign_name(other).map_or(Ok(None), |name| refuse(unsupported(name))),
        }
    }

    /// `chosen`, or else what the name of the output stands for, or else CSV.
    pub fn for_output(chosen: Option<Self>, place: &Place) -> Result<Self> {
        chosen.map_or_else(|| Ok(Self::from_extension(place)?.unwrap_or(Self::Csv)), Ok)
    }

    /// Whether this is text with a header and named columns.
    pub fn is_table(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv)
    }
}

pub(super) const TABLE_FILE: &str =
    "an .hst file holds lookup tables; it is for `precompute -o`, `--tables` and `inspect`";

fn foreign_name(word: &str) -> Option<&'static str> {
    FOREIGN.iter().find(|(_, words)| words.contains(&word)).map(|(name, _)| *name)
}

pub(super) fn unsupported(name: &str) -> String {
    format!(
        "{name} is not supported; use csv, tsv, judge, bin32, bin64 or npy, plain or as .gz or .zst"
    )
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = name.to_ascii_lowercase();
        let format = Self::ALL.into_iter().find(|format| format.name() == name);
        format.ok_or_else(|| unsupported(foreign_name(&name).unwrap_or(&name)))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
