//! The `hideseek` command: parse, run, report one error.

mod cli;

use std::process::ExitCode;

use clap::Parser;
use hideseek::Error;

fn main() -> ExitCode {
    let command = cli::Command::parse();
    cli::signals::install();
    match command.run() {
        Ok(code) => code,
        Err(error) if cli::is_closed_stdout(&error) => ExitCode::SUCCESS,
        Err(error) => {
            cli::say(format_args!("error: {error}"));
            ExitCode::from(if matches!(error, Error::Usage(_)) { 2 } else { 1 })
        }
    }
}
