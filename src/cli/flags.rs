//! The groups of flags that mean the same on every command that has them.

use std::fmt::Display;
use std::io::IsTerminal;
use std::num::NonZero;

use clap::builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser};
use hideseek::formats::{Format, QueryReader};
use hideseek::internals::Pair;
use hideseek::io::{Endpoint, Output, Parts};
use hideseek::job::{Resources, for_each_query};
use hideseek::lab::{Generator, Workload};
use hideseek::rows::{Column, FixedEnd, ReadOptions, TextOptions, Warning, WriteOptions};
use hideseek::units::{parse_count, parse_size};
use hideseek::{Board, Error, Result, Rule};

use super::print::say;
use super::progress::{self, Goal};
use super::remedies::describe;

/// More threads than this are taken for a typing error.
const MAX_THREADS: u64 = 1024;

/// A thread that compresses takes about 2 MiB, and together they must be a small part of the budget.
const MEMORY_PER_COMPRESSING_THREAD: u64 = 32 << 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Resources")]
pub struct RunFlags {
    /// Threads to work on [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub threads: Option<NonZero<usize>>,

    /// The memory to stay within, such as 64M, 512MB or 2GiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size, default_value = "512MiB")]
    pub memory: u64,

    /// No progress bar and no warnings
    #[arg(long, short)]
    pub quiet: bool,
}

impl RunFlags {
    pub fn resources(&self) -> Resources {
        Resources::new(self.threads, self.memory)
    }

    /// Opens the main output, which is compressed on as many threads as the memory allows.
    pub fn create_output(&self, endpoint: &Endpoint) -> Result<Output> {
        let affordable = (self.memory / MEMORY_PER_COMPRESSING_THREAD).max(1);
        let threads = affordable.min(self.resources().threads() as u64);
        Output::with_threads(endpoint, threads as usize)
    }

    pub fn warn(&self, warning: impl Display) {
        if !self.quiet {
            say(format_args!("warning: {warning}"));
        }
    }

    /// Prints what a reader had to assume about the input.
    pub fn warn_of_input(&self, warnings: &[Warning]) {
        for warning in warnings {
            self.warn(describe(&warning.diagnostic()));
        }
    }

    /// Warns if some count of ways `overflowed`.
    pub fn warn_of_ways(&self, overflowed: bool) {
        if overflowed {
            self.warn("some counts of ways are 2^63 or more, and are written as -1");
        }
    }

    /// Runs `work` under a progress bar, unless that would mix with what it writes to `output`.
    pub fn with_bar<T>(
        &self,
        resources: &Resources,
        goal: Goal,
        output: Option<&Endpoint>,
        work: impl FnOnce() -> T,
    ) -> T {
        let shares_terminal = output
            .is_some_and(|endpoint| endpoint.path().is_none() && std::io::stdout().is_terminal());
        resources.progress.reset();
        progress::with_bar(self.quiet || shares_terminal, &resources.progress, goal, work)
    }
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    /// The format of the queries: csv, tsv, judge, bin32, bin64, npy, parquet, arrow or xlsx
    /// [default: by extension, then content]
    #[arg(long, value_name = "FORMAT")]
    from: Option<Format>,

    /// The columns of N and K, by name or by number from 1; with --source or --target, one column
    #[arg(long, value_name = "A,B", value_parser = parse_columns)]
    columns: Option<ColumnList>,

    /// Start every query at N; the input holds only the targets
    #[arg(long, value_name = "N", value_parser = parse_count, conflicts_with = "target")]
    source: Option<u64>,

    /// End every query at K; the input holds only the sources
    #[arg(long, value_name = "K", value_parser = parse_count)]
    target: Option<u64>,

    /// The first line is the number of queries: of the input with --source or --target, and of
    /// what `convert --to judge` writes
    #[arg(long)]
    pub count_line: bool,

    /// The separator: one character, `tab` or `space` [default: detected]
    #[arg(long, value_name = "C", value_parser = TextOptions::parse_delimiter)]
    delimiter: Option<u8>,

    /// The decimal mark; the other one separates thousands
    #[arg(long, value_name = "C", value_parser = [".", ","])]
    decimal: Option<String>,

    /// Whether the input has a header [default: detected]
    #[arg(long, value_parser = ["yes", "no"], value_name = "yes|no", hide_possible_values = true)]
    header: Option<String>,

    /// The sheet of an xlsx workbook [default: the first with cells]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,

    /// Read the input instead of mapping it
    #[arg(long)]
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
        for path in &parts.hidden {
            run.warn(format_args!("{} is hidden, so it is not read", path.display()));
        }
        let reader =
            QueryReader::open_parts(parts, self.from, options, rule.board().min()..=rule.max())?;
        run.warn_of_input(&reader.schema.warnings);
        Ok(reader)
    }

    /// Reads all the queries of `parts` into memory.
    pub fn load(&self, parts: &Parts, rule: &Rule, run: &RunFlags) -> Result<Vec<Pair<u64>>> {
        let reader = self.open(parts, &self.options(run)?, rule, run)?;
        let mut queries = vec![];
        let report = for_each_query(reader, rule, &run.resources(), |query| queries.push(query))?;
        run.warn_of_input(&report.warnings());
        Ok(queries)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Where to write; a name ending in .gz or .zst is compressed
    #[arg(long, short, value_parser = endpoint_parser(), value_hint = clap::ValueHint::FilePath, default_value = "-")]
    pub output: Endpoint,

    /// The format to write: csv, tsv, judge, bin32, bin64, npy, parquet, arrow, feather (arrow with
    /// LZ4) or arrows (a stream) [default: by extension, else csv]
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

#[derive(clap::Args)]
#[command(next_help_heading = "Workload")]
pub struct WorkloadFlags {
    /// uniform: N and K anywhere; grouped: few sources, shuffled; skewed: Zipf sources; far: small
    /// N, large K; edge: what wrong solutions miss [default: uniform; for stress, edge]
    #[arg(long, value_parser = workload_parser(), hide_possible_values = true)]
    pub workload: Option<Workload>,

    /// The number of sources in grouped and skewed [default: 1000]
    #[arg(long, value_name = "S", value_parser = parse_count)]
    pub distinct: Option<u64>,

    /// The same seed gives the same bytes on any machine
    #[arg(long, value_name = "X", value_parser = parse_count, default_value = "0")]
    pub seed: u64,
}

impl WorkloadFlags {
    /// `count` queries of the chosen workload, or else of the `default` one.
    pub fn generator(&self, default: Workload, count: u64, board: &Board) -> Result<Generator> {
        Generator::new(self.workload.unwrap_or(default), count, self.distinct, self.seed, board)
    }
}

pub fn endpoint_parser() -> impl TypedValueParser<Value = Endpoint> {
    OsStringValueParser::new().map(Endpoint::from)
}

fn workload_parser() -> impl TypedValueParser<Value = Workload> {
    let named = |name: String| Workload::ALL.into_iter().find(|workload| workload.name() == name);
    PossibleValuesParser::new(Workload::ALL.map(Workload::name))
        .try_map(move |name| named(name).ok_or("unknown"))
}

fn parse_threads(text: &str) -> Result<NonZero<usize>, String> {
    let threads = parse_count(text)?;
    match NonZero::new(threads as usize) {
        Some(count) if threads <= MAX_THREADS => Ok(count),
        _ => Err(format!("give 1 to {MAX_THREADS} threads")),
    }
}

/// The value of `--columns`. With a bare `Vec`, clap would let the flag be repeated.
#[derive(Clone)]
struct ColumnList(Vec<Column>);

fn parse_columns(text: &str) -> Result<ColumnList, String> {
    text.split(',').map(str::parse).collect::<Result<_, _>>().map(ColumnList)
}
