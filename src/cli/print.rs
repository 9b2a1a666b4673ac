//! Printing that never panics: a closed stdout is an error value, and a closed stderr is ignored.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use hideseek::internals::IoContext;
use hideseek::{Error, Result};

/// Runs `write` on a buffered stdout, and flushes it.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    write(&mut out).and_then(|()| out.flush()).cannot("write", "stdout")
}

/// Prints a line on stderr.
pub fn say(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Whether `error` only means that the reader of our output has seen enough, as `head` does.
pub fn is_closed_stdout(error: &Error) -> bool {
    matches!(error, Error::Io { file, source, .. }
        if source.kind() == io::ErrorKind::BrokenPipe && (file == "stdout" || file == "/dev/stdout"))
}

/// The columns of the terminal on stdout, if it is one.
pub fn terminal_width() -> Option<usize> {
    console::Term::stdout().size_checked().map(|(_, columns)| columns.into())
}

/// `1 row`, `2 rows`.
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
