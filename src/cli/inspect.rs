//! `hideseek inspect`

use std::path::PathBuf;

use hideseek::io::IoContext;
use hideseek::units::Bytes;
use hideseek::{Positions, Result, TableFile};

use super::flags::RunFlags;
use super::print::to_stdout;
use super::progress::Goal;

/// A longer list of sources is cut short, unless `--all-sources`.
const MAX_LIST: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    /// The table file
    #[arg(value_name = "FILE.hst")]
    file: PathBuf,

    /// Check the checksum of every part, not only those of the header and the directory
    #[arg(long)]
    verify: bool,

    /// List the sources in full, however long that is
    #[arg(long)]
    all_sources: bool,

    #[command(flatten)]
    run: RunFlags,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let file = TableFile::open(&self.file)?;
        let (version, rule, tables) = (file.version(), file.rule(), file.sources().len());
        if self.verify {
            let resources = self.run.resources();
            let verify = || resources.in_pool(|| file.verify_observed(&resources.progress));
            self.run.with_bar(&resources, Goal::Count(tables as u64, "sources"), None, verify)?;
        }
        let size = self.file.metadata().cannot("read", self.file.display())?.len();
        let mut sources = file.sources().collect::<Positions>().to_string();
        if sources.len() > MAX_LIST && !self.all_sources {
            sources.truncate(sources[..MAX_LIST].rfind(',').unwrap_or(0));
            sources += ",... (--all-sources lists them)";
        }
        let widths = file.cell_sizes();
        let widths = match (widths.clone().min().unwrap_or(0), widths.max().unwrap_or(0)) {
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least} to {most}"),
        };
        let checked = match (self.verify, file.is_index()) {
            (true, _) => "all match",
            (false, true) => "header and directory match (--verify checks the index)",
            (false, false) => "header and index match (--verify checks the tables)",
        };
        to_stdout(|out| {
            writeln!(out, "format version: {version}")?;
            writeln!(out, "rule: {rule}")?;
            if file.is_index() {
                writeln!(out, "content: an index of all pairs")?;
            } else {
                writeln!(out, "tables: {tables}")?;
            }
            writeln!(out, "sources: {sources}")?;
            writeln!(
                out,
                "bytes {}: {widths}",
                if file.is_index() { "an entry" } else { "a cell" }
            )?;
            writeln!(out, "size: {}", Bytes(size))?;
            writeln!(out, "checksums: {checked}")
        })
    }
}
