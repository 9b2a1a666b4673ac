//! `hideseek inspect`

use std::path::PathBuf;

use hideseek::internals::{Bytes, Index, IoContext, Sources};
use hideseek::{Result, TableFile};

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

    /// Check the checksum of every table, not only those of the header and the index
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
        let Index { version, rule, entries } = Index::of(&file);
        if self.verify {
            let resources = self.run.resources();
            let (pool, goal) = (resources.pool()?, Goal::Count(entries.len() as u64, "tables"));
            let verify = || Index::verify_tables(&file, || resources.progress.advance());
            self.run.with_bar(&resources, goal, None, || pool.install(verify))?;
        }
        let size = self.file.metadata().cannot("read", self.file.display())?.len();
        let mut sources = file.sources().collect::<Sources>().to_string();
        if sources.len() > MAX_LIST && !self.all_sources {
            sources.truncate(sources[..MAX_LIST].rfind(',').unwrap_or(0));
            sources += ",... (--all-sources lists them)";
        }
        let widths = entries.iter().map(|entry| entry.layout.bytes);
        let widths = match (widths.clone().min().unwrap_or(0), widths.max().unwrap_or(0)) {
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least} to {most}"),
        };
        let checked = if self.verify {
            "all match"
        } else {
            "header and index match (--verify checks the tables)"
        };
        to_stdout(|out| {
            writeln!(out, "format version: {version}")?;
            writeln!(out, "rule: {rule}")?;
            writeln!(out, "tables: {}", entries.len())?;
            writeln!(out, "sources: {sources}")?;
            writeln!(out, "bytes a cell: {widths}")?;
            writeln!(out, "size: {}", Bytes(size))?;
            writeln!(out, "checksums: {checked}")
        })
    }
}
