//! The list of formats, and how one is found by its name or by that of a file.

use std::str::FromStr;

use super::format::Format;
use crate::error::{Error, Remedy, Result};
use crate::io::Endpoint;
use crate::rows::{ReadOptions, alternatives};

/// Formats that this build may lack: what messages call each, and its extensions.
const FOREIGN: [(&str, &[&str]); 10] = [
    ("Parquet", &["parquet", "pq"]),
    ("Excel (xlsx)", &["xlsx", "xlsm"]),
    ("Binary Excel (xls, xlsb)", &["xlsb", "xls"]),
    ("OpenDocument", &["ods"]),
    ("Arrow", &["arrow", "arrows", "feather"]),
    ("JSON other than JSON Lines", &["json"]),
    ("npz", &["npz"]),
    ("zip", &["zip"]),
    ("bzip2", &["bz2"]),
    ("xz", &["xz"]),
];

/// The extensions of pictures, which no output of rows may have.
const PICTURES: [&str; 6] = ["png", "jpg", "jpeg", "gif", "svg", "pdf"];

impl Format {
    /// Every format of this build.
    pub const ALL: &[Self] = &[
        Self::CSV,
        Self::TSV,
        Self::JUDGE,
        Self::JSONL,
        Self::BIN32,
        Self::BIN64,
        Self::NPY,
        #[cfg(feature = "columnar")]
        Self::PARQUET,
        #[cfg(feature = "columnar")]
        Self::ARROW,
        #[cfg(feature = "columnar")]
        Self::FEATHER,
        #[cfg(feature = "columnar")]
        Self::ARROW_STREAM,
        #[cfg(feature = "xlsx")]
        Self::XLSX,
    ];

    /// The format that the extension of a file stands for, if any.
    pub fn from_extension(endpoint: &Endpoint) -> Result<Option<Self>> {
        let Some(extension) = endpoint.extension() else { return Ok(None) };
        let has_it = |format: &Self| format.extensions.contains(&extension.as_str());
        if let Some(format) = Self::ALL.iter().copied().find(has_it) {
            return Ok(Some(format));
        }
        match foreign_name(&extension) {
            Some(name) => Err(Error::data(endpoint.name("-"), unsupported(name))),
            None if extension == "hst" => Err(holds_tables(&endpoint.name("-"))),
            None => Ok(None),
        }
    }

    /// Fails if `options` has a setting that means nothing for `file`, which is in this format.
    pub(super) fn check_settings(self, options: &ReadOptions, file: &str) -> Result<()> {
        if options.appends() && !self.holds_text() {
            let problem =
                format!("{self} is no table to append to; choose the fields n,k,steps,ways");
            return Err(Error::data(file, problem));
        }
        let Some(unfit) = options.given_settings().find(|given| !self.settings.contains(given))
        else {
            return Ok(());
        };
        let takers = Self::ALL.iter().filter(|format| format.settings.contains(&unfit));
        Err(Error::naming(
            "",
            unfit,
            format_args!(" is for {}, and {file} is {self}", list(takers)),
        ))
    }

    /// `chosen`, or else what the name of the output stands for, or else CSV.
    pub fn for_output(chosen: Option<Self>, endpoint: &Endpoint) -> Result<Self> {
        Ok(Self::named_for_output(chosen, endpoint)?.unwrap_or(Self::CSV))
    }

    /// `chosen`, or else what the name of the output stands for, if any. It must be one that is written.
    pub fn named_for_output(chosen: Option<Self>, endpoint: &Endpoint) -> Result<Option<Self>> {
        let extension = endpoint.extension().unwrap_or_default();
        let format = if chosen.is_some() { chosen } else { Self::from_extension(endpoint)? };
        let name = match format {
            // Its next reader would expect one document.
            _ if chosen.is_none() && extension == "json" => "a JSON document",
            Some(format) if !format.is_written() => format.name(),
            None if PICTURES.contains(&extension.as_str()) => &extension,
            _ => return Ok(format),
        };
        let formats = list(Self::ALL.iter().filter(|format| format.is_written()));
        Err(Error::data(
            endpoint.name("stdout"),
            format!("{name} cannot be written; use {formats}"),
        ))
    }
}

/// The error for an `.hst` file in the place of queries or answers.
pub(super) fn holds_tables(file: &str) -> Error {
    Error::data_with(file, "an .hst file holds lookup tables", Remedy::OpenAsTables)
}

fn foreign_name(word: &str) -> Option<&'static str> {
    FOREIGN.iter().find(|(_, words)| words.contains(&word)).map(|(name, _)| *name)
}

/// The message for `what`, which needs a Cargo `feature` that is off.
pub fn lacks_feature(what: &str, feature: &str) -> String {
    format!(
        "{what} is not in this build of hideseek, which lacks the feature `{feature}`; build it with \
         the default features"
    )
}

/// The message for a format of this `name` that this build lacks.
pub(super) fn unsupported(name: &str) -> String {
    if !cfg!(feature = "columnar") && matches!(name, "Parquet" | "Arrow") {
        return lacks_feature(name, "columnar");
    }
    if !cfg!(feature = "xlsx") && name.contains("(xlsx") {
        return lacks_feature("Excel (xlsx)", "xlsx");
    }
    format!("{name} is not supported; use {}, plain or as .gz or .zst", list(Format::ALL.iter()))
}

fn list<'a>(formats: impl Iterator<Item = &'a Format>) -> String {
    let names: Vec<_> = formats.map(|format| format.name()).collect();
    if names.is_empty() { "no format of this build".into() } else { alternatives(&names) }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = name.to_ascii_lowercase();
        let format = Self::ALL.iter().copied().find(|format| format.name() == name);
        format.ok_or_else(|| unsupported(foreign_name(&name).unwrap_or(&name)))
    }
}
