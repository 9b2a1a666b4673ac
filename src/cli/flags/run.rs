//! The flags for threads, memory, warnings and the progress bar.

use std::fmt::Display;
use std::io::IsTerminal;
use std::num::NonZero;

use hideseek::container::default_memory;
use hideseek::formats::Format;
use hideseek::io::{Endpoint, Output};
use hideseek::job::Resources;
use hideseek::units::{parse_count, parse_size};
use hideseek::{Diagnostic, Result};

use crate::cli::print::say;
use crate::cli::progress::{self, Goal};
use crate::cli::remedies::describe;

/// More threads than this are taken for a typing error.
const MAX_THREADS: u64 = 1024;

/// Extensions that say nothing of a file's format.
const NEUTRAL_EXTENSIONS: [&str; 8] = ["a", "ans", "dat", "data", "in", "log", "out", "tmp"];

#[derive(clap::Args)]
#[command(next_help_heading = "Resources")]
pub struct RunFlags {
    /// Threads to work on [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub threads: Option<NonZero<usize>>,

    /// The memory to stay within, such as 64M, 512MB or 2GiB [default: 512MiB, or three quarters of a
    /// container's limit if that is less]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, default_value_t = default_memory())]
    #[arg(hide_default_value = true)]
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
        Output::with_threads(endpoint, self.resources().compressing_threads)
    }

    pub fn warn(&self, warning: impl Display) {
        if !self.quiet {
            say(format_args!("warning: {warning}"));
        }
    }

    /// Prints what a reader had to assume about the input.
    pub fn warn_of_input(&self, warnings: &[Diagnostic]) {
        for warning in warnings {
            self.warn(describe(warning));
        }
    }

    /// Warns if the name of `output` promises something else than the default `format` that it gets.
    pub fn warn_of_extension(&self, output: &Endpoint, format: &str) {
        let Some(extension) = output.extension() else { return };
        let is_known = matches!(Format::from_extension(output), Ok(Some(_))) || extension == format;
        if !is_known && !NEUTRAL_EXTENSIONS.contains(&extension.as_str()) {
            self.warn(format_args!(
                "`.{extension}` is no format of hideseek, so {} is written as {format}; choose one \
                 with --to",
                output.name("stdout")
            ));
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

fn parse_threads(text: &str) -> Result<NonZero<usize>, String> {
    let threads = parse_count(text)?;
    match NonZero::new(threads as usize) {
        Some(count) if threads <= MAX_THREADS => Ok(count),
        _ => Err(format!("give 1 to {MAX_THREADS} threads")),
    }
}
