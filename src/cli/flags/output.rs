//! The flags that say where to write, and in what format.

use clap::builder::{OsStringValueParser, TypedValueParser};
use hideseek::formats::Format;
use hideseek::io::{Endpoint, Output};
use hideseek::rows::WriteOptions;
use hideseek::{Error, Result, Rule};

use super::run::RunFlags;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Where to write; a name ending in .gz or .zst is compressed
    #[arg(long, short, value_parser = endpoint_parser(), value_hint = clap::ValueHint::FilePath, default_value = "-")]
    pub output: Endpoint,

    /// The format to write: csv, tsv, judge, jsonl, bin32, bin64, npy, parquet, arrow, feather (arrow
    /// with LZ4) or arrows (a stream) [default: by extension, else csv]
    #[arg(long, value_name = "FORMAT")]
    pub to: Option<Format>,

    /// No header line in csv or tsv
    #[arg(long)]
    pub omit_header: bool,
}

impl OutputFlags {
    pub fn format(&self) -> Result<Format> {
        Format::for_output(self.to, &self.output)
    }

    /// Opens the output.
    pub fn create(&self, run: &RunFlags) -> Result<Output> {
        if self.to.is_none() {
            run.warn_of_extension(&self.output, self.format()?.name());
        }
        run.create_output(&self.output)
    }

    /// The options for writing queries, with or without a `count_line`.
    pub fn query_options(&self, rule: &Rule, count_line: bool) -> Result<WriteOptions> {
        let header = match self.format()? {
            format if format == Format::JUDGE => count_line,
            _ if count_line => return Err(Error::Usage("--count-line needs --to judge".into())),
            _ => !self.omit_header,
        };
        Ok(WriteOptions::queries(rule, header))
    }
}

/// Parses a path, or `-` for the standard stream.
pub fn endpoint_parser() -> impl TypedValueParser<Value = Endpoint> {
    OsStringValueParser::new().map(Endpoint::from)
}
