//! `hideseek completions`

use hideseek::Result;

use super::print::to_stdout;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, mut command: clap::Command) -> Result<()> {
        // The generator panics on a failed write, so it writes to memory.
        let mut script = vec![];
        clap_complete::generate(self.shell, &mut command, "hideseek", &mut script);
        to_stdout(|out| out.write_all(&script))
    }
}
