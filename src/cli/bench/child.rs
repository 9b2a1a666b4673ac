//! Runs `solve` in a process of its own, so that the time and the memory are a whole process's.
//!
//! The child is this program with the same arguments, so it has the user's flags. An environment
//! variable gives it an [`Assignment`] in JSON, and it prints its [`Footprint`] in JSON.

use std::ffi::OsString;
use std::num::NonZero;
use std::process::{Command, Stdio};
use std::{env, io};

use hideseek::io::IoContext;
use hideseek::lab::{EndToEnd, Footprint, Stage, peak_memory};
use hideseek::{Error, Result, Rule};

use super::args::Args;
use crate::cli::flags::{InputFlags, OutputFlags, RunFlags};
use crate::cli::job::JobFlags;
use crate::cli::print::to_stdout;
use crate::cli::solve;

const VARIABLE: &str = "HIDESEEK_BENCH_ASSIGNMENT";

/// What sets one run apart from the user's flags.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Assignment {
    input: OsString,
    output: OsString,
    /// Whether the user's input flags apply. If not, the input is in `format` too.
    is_users_file: bool,
    format: String,
    other_moves: Option<String>,
    engine: String,
    threads: usize,
}

/// Makes `run` in a child process. `users_rule` is the rule that the flags give.
pub fn run(run: &EndToEnd<'_>, users_rule: &Rule) -> Result<Footprint> {
    let assignment = Assignment {
        input: run.input.into(),
        output: run.output.into(),
        is_users_file: run.stage == Stage::File,
        format: run.format.to_string(),
        other_moves: (run.rule != users_rule).then(|| run.rule.move_list()),
        engine: run.engine.to_string(),
        threads: run.threads,
    };
    assignment.run_in_child().cannot("run", "hideseek solve")
}

impl Assignment {
    fn run_in_child(&self) -> io::Result<Footprint> {
        let mut command = Command::new(env::current_exe()?);
        command.args(env::args_os().skip(1)).env(VARIABLE, serde_json::to_string(self)?);
        let finished = command.stdin(Stdio::null()).output()?;
        if !finished.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&finished.stderr).trim()));
        }
        Ok(serde_json::from_slice(&finished.stdout)?)
    }

    /// `None` unless this process is such a child.
    pub fn of_this_process() -> Result<Option<Self>> {
        let Ok(json) = env::var(VARIABLE) else { return Ok(None) };
        serde_json::from_str(&json).map_err(io::Error::from).cannot("read", VARIABLE)
    }

    /// Does the child's work, by the same path as `hideseek solve`.
    pub fn carry_out(self, args: Args) -> Result<()> {
        let format = self.format.parse().map_err(Error::Usage)?;
        let from = if self.is_users_file { args.from } else { InputFlags::of_format(format) };
        let run = RunFlags { threads: NonZero::new(self.threads), quiet: true, ..args.run };
        let to = OutputFlags { output: self.output.into(), to: Some(format), omit_header: false };
        let mut solving = args.solving;
        solving.engine = Some(self.engine.parse()?);
        if let Some(moves) = self.other_moves {
            solving.rule.moves = Some(moves);
        }
        let job = JobFlags::plain(self.input.into(), from, run);
        let work = solve::Args::plain(job, to, solving).run()?;
        let footprint = Footprint::new(&work, peak_memory());
        to_stdout(|out| Ok(serde_json::to_writer(out, &footprint)?))
    }
}
