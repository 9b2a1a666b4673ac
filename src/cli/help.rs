//! The order of the headings in `--help`, which is the same for every command.

use clap::error::ErrorKind;
use clap::{Command, Parser};

/// The heading of the input flags that most files do not need.
pub const UNUSUAL_INPUT: &str = "Unusual input";

/// The most used come first. A command's own flags stand above them all.
const HEADINGS: [&str; 7] =
    ["Workload", "Output", "Rule", "Engine", "Input", "Resources", UNUSUAL_INPUT];

/// Parses the command line. The headings are sorted only when help is asked for, so that other runs
/// start sooner.
pub fn parse_arguments<P: Parser>() -> Result<P, clap::Error> {
    P::try_parse().map_err(|message| {
        if message.kind() != ErrorKind::DisplayHelp {
            return message;
        }
        P::command().mut_subcommands(sort_headings).try_get_matches().err().unwrap_or(message)
    })
}

/// clap prints the headings in the order of their first flags, and `mut_arg` moves a flag to the end.
fn sort_headings(mut command: Command) -> Command {
    for heading in HEADINGS {
        let flags = command.get_arguments().filter(|flag| flag.get_help_heading() == Some(heading));
        let ids: Vec<_> = flags.map(|flag| flag.get_id().clone()).collect();
        for id in ids {
            command = command.mut_arg(id, |flag| flag);
        }
    }
    command
}
