//! Finds the files in a folder, and tells data from what other programs leave beside it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, IoContext, Result};

/// What Spark, Hadoop and Dask leave beside the parts.
const MARKER_NAMES: [&str; 3] = ["_SUCCESS", "_metadata", "_common_metadata"];
const STARTED: &str = "_started_";
const COMMITTED: &str = "_committed_";

/// Excel and LibreOffice keep such a file beside one that is open.
const LOCK_PREFIXES: [&str; 2] = ["~$", ".~lock."];

/// Beside one of these, only the log knows which files belong to the table.
const TRANSACTION_LOGS: [&str; 3] = ["_delta_log", "_spark_metadata", ".hoodie"];

/// What is in a folder and its subfolders.
#[derive(Default)]
pub struct Listing {
    /// In the order of their names.
    pub files: Vec<FoundFile>,
    pub hidden: Vec<PathBuf>,
    /// The real paths of the folders that are being listed. A link to one of them, or above,
    /// is not followed.
    open_folders: Vec<PathBuf>,
}

pub struct FoundFile {
    pub path: PathBuf,
    /// Whether it, or a folder on the way to it, is a symbolic link.
    pub is_linked: bool,
}

impl Listing {
    pub fn of(folder: &Path) -> Result<Self> {
        let mut listing = Self::default();
        listing.add_folder(folder, folder.is_symlink())?;
        Ok(listing)
    }

    fn add_folder(&mut self, folder: &Path, is_linked: bool) -> Result<()> {
        let real_path = folder.canonicalize().cannot("read", folder.display())?;
        if self.open_folders.iter().any(|open| open.starts_with(&real_path)) {
            return Ok(());
        }
        self.open_folders.push(real_path);
        let mut paths = vec![];
        for entry in fs::read_dir(folder).cannot("read", folder.display())? {
            let path = entry.cannot("read", folder.display())?.path();
            paths.push((natural_key(&file_name(&path)), path));
        }
        paths.sort_unstable();
        // A table with a log may have unfinished parts too, and waiting for those would not help.
        paths.iter().try_for_each(|(_, path)| refuse_transaction_log(path))?;
        for (_, path) in paths {
            let is_linked = is_linked || path.is_symlink();
            if !may_be_data(&path)? {
                continue;
            } else if file_name(&path).starts_with('.') {
                self.hidden.push(path);
            } else if path.is_dir() {
                self.add_folder(&path, is_linked)?;
            } else {
                self.files.push(FoundFile { path, is_linked });
            }
        }
        self.open_folders.pop();
        Ok(())
    }
}

/// False for a marker, a checksum or a lock file. Fails if `path` shows that the files beside it are
/// not the whole table, or more than that.
pub fn may_be_data(path: &Path) -> Result<bool> {
    refuse_transaction_log(path)?;
    let name = file_name(path);
    let is_uncommitted = |job| !path.with_file_name(format!("{COMMITTED}{job}")).exists();
    if name == "_temporary"
        || name.starts_with("_tmp.")
        || name.ends_with("._COPYING_")
        || name.strip_prefix(STARTED).is_some_and(is_uncommitted)
    {
        let problem = "the job that writes these parts has not finished; wait for it, or name the \
                       parts to read";
        return Err(Error::data(path.display(), problem));
    }
    let is_checksum = name.starts_with('.') && name.ends_with(".crc");
    let mut prefixes = [STARTED, COMMITTED].into_iter().chain(LOCK_PREFIXES);
    Ok(!(is_checksum
        || MARKER_NAMES.contains(&name.as_str())
        || prefixes.any(|prefix| name.starts_with(prefix))))
}

fn refuse_transaction_log(path: &Path) -> Result<()> {
    if !TRANSACTION_LOGS.contains(&file_name(path).as_str()) {
        return Ok(());
    }
    let problem = "this is a transaction log, and only it says which of the files beside it hold \
                   the table; read the table with its own engine, and save that as Parquet";
    Err(Error::data(path.display(), problem))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Pads the numbers in `name`, so that `part-2` sorts before `part-10`.
fn natural_key(name: &str) -> Vec<u8> {
    const DIGITS: usize = 20;
    let mut key = vec![];
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + DIGITS.saturating_sub(run.len()), b'0');
        }
        key.extend_from_slice(run);
    }
    key
}
