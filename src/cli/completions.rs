//! `hideseek completions`

use clap::CommandFactory;
use hideseek::Result;

use super::print::to_stdout;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self) -> Result<()> {
        // The generator panics on a failed write, so it writes to memory.
        let mut script = vec![];
        clap_complete::generate(
            self.shell,
            &mut super::Command::command(),
            "hideseek",
            &mut script,
        );
        to_stdout(|out| out.write_all(&script))
    }
}
