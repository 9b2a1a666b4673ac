//! Grades one run of a program.

use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use super::program::{Finished, MAX_OUTPUT_BYTES, Termination};
use crate::error::Result;
use crate::formats::AnswerReader;
use crate::game::{Pair, Rule};
use crate::job::{Attempt, Verdict, reveal_invisible};
use crate::rows::{Field, Row, Value, printable, quote};

/// The most that is shown of a crashed program's last line on stderr.
const MAX_SHOWN_BYTES: usize = 200;

/// How a program did on one query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The answer is right.
    Right,
    /// The answer is right, apart from a count of 2^63 or more that cannot be compared.
    Unverified,
    /// The program printed something else, or too little, or too much.
    Wrong,
    /// The program exited with a code other than 0, or died of a signal.
    Crashed,
    /// The program was still running when its time was up.
    TimedOut,
}

impl Outcome {
    /// Whether the program is at fault.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Right | Self::Unverified)
    }
}

/// One graded run.
#[derive(Clone, Debug)]
pub struct Graded {
    /// N and K.
    pub query: Pair<u64>,
    /// How the run went.
    pub outcome: Outcome,
    /// The right answer.
    pub expected: String,
    /// The program's answer, or what it did in place of one.
    pub got: String,
    /// Whether it printed just one number.
    pub printed_one_number: bool,
}

/// What a run is graded by.
pub struct Question<'a> {
    pub rule: &'a Rule,
    pub fields: &'a [Field],
    pub ours: Row,
    pub timeout: Duration,
}

impl Question<'_> {
    pub fn grade(&self, run: Finished) -> Graded {
        let printed_one_number = is_integer(run.stdout.trim_ascii());
        let (outcome, got) = match run.termination {
            Termination::Exited(status) if status.success() => self.grade_output(run.stdout),
            Termination::Exited(status) => {
                let cause = match status.signal() {
                    Some(signal) => format!("signal {signal}"),
                    None => format!("exit code {}", status.code().unwrap_or(-1)),
                };
                (Outcome::Crashed, format!("a crash with {cause}{}", last_error_line(&run.stderr)))
            }
            Termination::TimedOut | Termination::Interrupted => {
                (Outcome::TimedOut, format!("no exit within {:?}", self.timeout))
            }
            Termination::TooMuchOutput => {
                let (limit, start) = (MAX_OUTPUT_BYTES >> 20, quote(&run.stdout));
                (Outcome::Wrong, format!("over {limit} MiB of output: {start}"))
            }
        };
        let expected = self.attempt(&[]).expected();
        let got = reveal_invisible(&got);
        Graded { query: self.ours.query, outcome, expected, got, printed_one_number }
    }

    fn attempt<'a>(&'a self, values: &'a [Value]) -> Attempt<'a> {
        Attempt { rule: self.rule, fields: self.fields, values, ours: &self.ours }
    }

    fn grade_output(&self, output: Vec<u8>) -> (Outcome, String) {
        let shown = quote(output.trim_ascii());
        // Answer files may have comments, headers and `4.0`. A judge accepts none of them.
        let mut words = output.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        if let Some(word) = words.find(|word| !is_integer(word)) {
            let mut got = format!("{shown}, which has more than integers");
            // Of a long output only the start is shown.
            if !shown.contains(&printable(word)) {
                got += &format!(": {}", quote(word));
            }
            return (Outcome::Wrong, got);
        }
        let Ok(Some(values)) = self.read_answer(output) else {
            return (Outcome::Wrong, format!("{shown}, which is not one answer"));
        };
        let attempt = self.attempt(&values);
        let got = match attempt.route_fault() {
            Some(fault) => format!("{}: {fault}", attempt.got()),
            None => attempt.got(),
        };
        match attempt.verdict() {
            Verdict::Right => (Outcome::Right, got),
            Verdict::Unverified => (Outcome::Unverified, got),
            Verdict::Wrong => (Outcome::Wrong, got),
            Verdict::Missing => (Outcome::Wrong, "nothing".into()),
        }
    }

    /// Reads one answer. Returns `None` if more follows it.
    fn read_answer(&self, output: Vec<u8>) -> Result<Option<Vec<Value>>> {
        let mut reader = AnswerReader::from_text(output, self.fields)?;
        let (mut values, mut surplus) = (vec![], vec![]);
        reader.read(Some(&self.ours), &mut values)?;
        reader.read(None, &mut surplus)?;
        Ok(surplus.is_empty().then_some(values))
    }
}

fn is_integer(word: &[u8]) -> bool {
    let digits = word.strip_prefix(b"-").unwrap_or(word);
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}

/// The last line of `stderr`, to follow the cause of a crash.
fn last_error_line(stderr: &[u8]) -> String {
    match stderr.trim_ascii().rsplit(|&byte| byte == b'\n').next() {
        Some(line) if !line.is_empty() => {
            format!(": {}", printable(&line[..line.len().min(MAX_SHOWN_BYTES)]))
        }
        _ => String::new(),
    }
}
