//! Printing that never panics: a closed stdout is an error value, and a closed stderr is ignored.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use clap::error::{ContextKind, ContextValue};
use hideseek::io::{BlockingWriter, Endpoint, IoContext, Output};
use hideseek::rows::printable;
use hideseek::{Error, Result};

/// A buffered stdout that waits for a slow reader, even if it is non-blocking.
pub fn stdout() -> impl Write + Send {
    BufWriter::new(BlockingWriter(io::stdout()))
}

/// Runs `write` on a buffered stdout, and flushes it.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = stdout();
    write(&mut out).cannot("write", "stdout")?;
    finish_stdout(out)
}

/// Flushes [`stdout`], and reports the errors that a file system keeps until a file is closed.
pub fn finish_stdout(mut out: impl Write) -> Result<()> {
    out.flush().cannot("write", "stdout")?;
    Output::create(&Endpoint::default())?.commit()
}

/// Prints a line on stderr. Control characters are escaped here, for every message, so that no file
/// name or argument can start a new line or send an escape sequence.
pub fn say(line: impl Display) {
    let line = printable(line.to_string().as_bytes()) + "\n";
    let _ = BlockingWriter(io::stderr()).write_all(line.as_bytes());
}

/// Prints clap's message: the help or the version on stdout, or a usage error on stderr.
pub fn print_clap_message(mut message: clap::Error) {
    let colours = if message.use_stderr() {
        AutoStream::choice(&io::stderr())
    } else {
        AutoStream::choice(&io::stdout())
    };
    // Only clap can print its colours, but it quotes arguments as they are.
    if colours != ColorChoice::Never && arguments_are_printable() {
        let _ = message.print();
    } else if message.use_stderr() {
        escape_quoted_arguments(&mut message);
        message.render().to_string().lines().for_each(say);
    } else {
        let _ = to_stdout(|out| write!(out, "{}", message.render()));
    }
}

fn arguments_are_printable() -> bool {
    std::env::args_os().all(|argument| argument == *printable(argument.as_encoded_bytes()))
}

fn escape_quoted_arguments(message: &mut clap::Error) {
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand]
    {
        let Some(ContextValue::String(argument)) = message.get(kind) else { continue };
        let escaped = printable(argument.as_bytes());
        if escaped != *argument {
            message.insert(kind, ContextValue::String(escaped));
            // A tip would quote it again.
            message.remove(ContextKind::Suggested);
        }
    }
}

/// [`to_stdout`] for a command whose exit code is a verdict. A reader that stops early, as in
/// `stress | head`, must not turn a failure into success.
pub fn print_verdict(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    to_stdout(write).or_else(|error| if is_closed_stdout(&error) { Ok(()) } else { Err(error) })
}

/// Whether `error` only means that the reader of our output has seen enough, as `head` does.
pub fn is_closed_stdout(error: &Error) -> bool {
    matches!(error, Error::Io { file, source, .. }
        if source.kind() == io::ErrorKind::BrokenPipe && (file == "stdout" || file == "/dev/stdout"))
}

/// Makes a closed stdout a failure if it has kept another of the `outputs` from being written.
pub fn require_all<T>(outcome: Result<T>, outputs: &[&Endpoint]) -> Result<T> {
    let is_wanted =
        |name: &String| !["stdout", "/dev/stdout", "/dev/null"].contains(&name.as_str());
    match (&outcome, outputs.iter().map(|output| output.name("stdout")).find(is_wanted)) {
        (Err(error), Some(lost)) if is_closed_stdout(error) => {
            let reason = "stdout was closed before the end of the run; send both outputs to files";
            Err(io::Error::other(reason)).cannot("finish", lost)
        }
        _ => outcome,
    }
}

/// The width of the terminal in characters, if stdout is one.
pub fn terminal_width() -> Option<usize> {
    console::Term::stdout().size_checked().map(|(_, columns)| columns.into())
}

/// A count with its noun: `1 row`, `2 rows`, `2 queries`.
pub fn counted(count: u64, noun: &str) -> String {
    match (count, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{count} {stem}ies"),
        (_, None) => format!("{count} {noun}s"),
    }
}

/// Three significant digits and a metric suffix: `12.3M`.
pub fn metric(value: f64) -> String {
    let scales = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (scale, suffix) =
        scales.into_iter().find(|(scale, _)| value >= scale * 0.9995).unwrap_or((1.0, ""));
    let decimals = [99.95, 9.995].into_iter().filter(|&limit| value / scale < limit).count();
    format!("{:.decimals$}{suffix}", value / scale)
}
