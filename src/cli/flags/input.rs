//! The flags that say how to read the queries.

use encoding_rs::Encoding;
use hideseek::formats::{Format, QueryReader};
use hideseek::internals::Pair;
use hideseek::io::{Endpoint, Parts};
use hideseek::job::for_each_query;
use hideseek::rows::{Column, FixedEnd, ReadOptions, TextOptions};
use hideseek::units::parse_position;
use hideseek::{Error, Result, Rule};

use super::run::RunFlags;
use crate::cli::help::UNUSUAL_INPUT;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    /// The format of the queries: csv, tsv, judge, jsonl, bin32, bin64, npy, parquet, arrow or xlsx
    /// [default: by extension, then content]
    #[arg(long, value_name = "FORMAT")]
    from: Option<Format>,

    /// The columns of N and K, by name or by number from 1; with --source or --target, one column
    #[arg(long, value_name = "A,B", value_parser = parse_columns)]
    columns: Option<ColumnList>,

    /// Start every query at N; the input holds only the targets
    #[arg(long, value_name = "N", value_parser = parse_position, allow_negative_numbers = true)]
    #[arg(conflicts_with = "target")]
    source: Option<u64>,

    /// End every query at K; the input holds only the sources
    #[arg(long, value_name = "K", value_parser = parse_position, allow_negative_numbers = true)]
    target: Option<u64>,

    /// The sheet of an xlsx workbook [default: the first with queries]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,

    /// The separator: one character, `tab` or `space` [default: detected]
    #[arg(long, value_name = "C", value_parser = TextOptions::parse_delimiter)]
    #[arg(help_heading = UNUSUAL_INPUT)]
    delimiter: Option<u8>,

    /// The decimal mark; the other one separates thousands
    #[arg(long, value_name = "C", value_parser = [".", ","])]
    #[arg(help_heading = UNUSUAL_INPUT)]
    decimal: Option<String>,

    /// Whether the input has a header [default: detected]
    #[arg(long, value_parser = ["yes", "no"], value_name = "yes|no", hide_possible_values = true)]
    #[arg(help_heading = UNUSUAL_INPUT)]
    header: Option<String>,

    /// The encoding of text, such as windows-1252, shift_jis or euc-kr [default: UTF-8 or UTF-16]
    #[arg(long, value_name = "LABEL", value_parser = TextOptions::parse_encoding)]
    #[arg(help_heading = UNUSUAL_INPUT)]
    encoding: Option<&'static Encoding>,

    /// The character that escapes a quote in a quoted cell, such as Spark's backslash
    #[arg(long, value_name = "C", value_parser = TextOptions::parse_escape)]
    #[arg(help_heading = UNUSUAL_INPUT)]
    escape: Option<u8>,

    /// The first line is the number of queries: of the input with --source or --target, and of
    /// what `convert --to judge` writes
    #[arg(long, help_heading = UNUSUAL_INPUT)]
    pub count_line: bool,

    /// Read the input instead of mapping it
    #[arg(long, help_heading = UNUSUAL_INPUT)]
    no_mmap: bool,
}

impl InputFlags {
    /// As if `--from` were the only flag given.
    pub fn of_format(format: Format) -> Self {
        Self { from: Some(format), ..Self::default() }
    }

    pub fn fixed_end(&self) -> Option<FixedEnd> {
        self.source.map(FixedEnd::Source).or(self.target.map(FixedEnd::Target))
    }

    /// For a run that reads no queries. It has no use for these flags, except perhaps for a fixed end.
    pub fn expect_none(&self, uses_fixed_end: bool, run: &RunFlags) -> Result<()> {
        const PROBLEM: &str = "is for a file of queries, and none is read";
        if self.encoding.is_some() || self.escape.is_some() {
            let flag = if self.encoding.is_some() { "--encoding" } else { "--escape" };
            return Err(Error::Usage(format!("{flag} {PROBLEM}")));
        }
        // Scripts may rely on these being accepted.
        for (flag, is_given) in [
            ("--from", self.from.is_some()),
            ("--columns", self.columns.is_some()),
            ("--source", self.source.is_some() && !uses_fixed_end),
            ("--target", self.target.is_some() && !uses_fixed_end),
            ("--count-line", self.count_line),
            ("--delimiter", self.delimiter.is_some()),
            ("--decimal", self.decimal.is_some()),
            ("--header", self.header.is_some()),
            ("--sheet", self.sheet.is_some()),
            ("--no-mmap", self.no_mmap),
        ] {
            if is_given {
                run.warn(format_args!("{flag} {PROBLEM}, so it is ignored"));
            }
        }
        Ok(())
    }

    fn columns(&self) -> Result<Option<[Column; 2]>> {
        let Some(ColumnList(columns)) = &self.columns else { return Ok(None) };
        let problem = match (&columns[..], self.fixed_end()) {
            ([n, k], None) => return Ok(Some([n.clone(), k.clone()])),
            ([only], Some(_)) => return Ok(Some([only.clone(), only.clone()])),
            (_, None) => "give two columns, such as from,to or 2,3",
            (_, Some(_)) => "with --source or --target, give one column",
        };
        Err(Error::Usage(format!("bad --columns: {problem}")))
    }

    pub fn options(&self, run: &RunFlags) -> Result<ReadOptions> {
        let text = TextOptions {
            columns: self.columns()?,
            delimiter: self.delimiter,
            decimal: self.decimal.as_ref().and_then(|mark| mark.bytes().next()),
            header: self.header.as_ref().map(|answer| answer == "yes"),
            encoding: self.encoding,
            escape: self.escape.filter(|&escape| escape != b'"'),
        };
        Ok(ReadOptions {
            text,
            fixed: self.fixed_end(),
            has_count_line: self.count_line,
            sheet: self.sheet.clone(),
            memory: run.memory,
            no_mmap: self.no_mmap,
            ..ReadOptions::default()
        })
    }

    /// Opens the queries, and warns of what was left out or had to be assumed.
    pub fn open(
        &self,
        parts: &Parts,
        options: &ReadOptions,
        rule: &Rule,
        run: &RunFlags,
    ) -> Result<QueryReader> {
        parts.warnings.iter().for_each(|warning| run.warn(warning));
        let reader = QueryReader::open(parts, self.from, options, rule.board().min()..=rule.max())?;
        run.warn_of_input(&reader.schema.warnings);
        Ok(reader)
    }

    /// Reads all the queries of `input` into memory.
    pub fn load(&self, input: &Endpoint, rule: &Rule, run: &RunFlags) -> Result<Vec<Pair<u64>>> {
        let parts = Parts::list(std::slice::from_ref(input))?;
        let reader = self.open(&parts, &self.options(run)?, rule, run)?;
        let mut queries = vec![];
        let report = for_each_query(reader, rule, &run.resources(), |query| queries.push(query))?;
        run.warn_of_input(&report.warnings);
        Ok(queries)
    }
}

/// The value of `--columns`. With a bare `Vec`, clap would let the flag be repeated.
#[derive(Clone)]
struct ColumnList(Vec<Column>);

fn parse_columns(text: &str) -> Result<ColumnList, String> {
    text.split(',').map(str::parse).collect::<Result<_, _>>().map(ColumnList)
}
