//! The files that make up one input: several names, or a directory of parts.

use std::fs;
use std::path::{Path, PathBuf};

use super::endpoint::Endpoint;
use crate::error::{Error, IoContext, Result};

/// What Spark, Hadoop and Dask leave beside the parts.
const MARKER_NAMES: [&str; 3] = ["_SUCCESS", "_metadata", "_common_metadata"];
const MARKER_PREFIXES: [&str; 2] = ["_started_", "_committed_"];

/// The files of one input, in the order in which they are read.
#[derive(Clone, Debug, Default)]
pub struct Parts {
    /// The files, of which there is at least one.
    pub files: Vec<Endpoint>,
    /// Whether a directory or several files were named, so that messages must say which file.
    pub are_several: bool,
    /// Whether a directory was named.
    pub has_directory: bool,
    /// The hidden files of directories, which are left out.
    pub hidden: Vec<PathBuf>,
}

impl Parts {
    /// Replaces each directory by its files, and leaves out markers such as `_SUCCESS`.
    pub fn list(inputs: &[Endpoint]) -> Result<Self> {
        if inputs.iter().filter(|input| input.path().is_none()).count() > 1 {
            return Err(Error::Usage("stdin can be read only once".into()));
        }
        let mut parts = Self { are_several: inputs.len() > 1, ..Self::default() };
        for input in inputs {
            match input.path() {
                Some(path) if path.is_dir() => parts.add_directory(path)?,
                // A shell has expanded `directory/*`.
                Some(path) if inputs.len() > 1 && is_marker(path) => {}
                _ => parts.files.push(input.clone()),
            }
        }
        if parts.files.is_empty() {
            let name = inputs.first().map_or_else(String::new, |input| input.name("stdin"));
            return Err(Error::data(name, "there are no parts to read here; check the path"));
        }
        Ok(parts)
    }

    /// Takes out the files of stored tables, unless there are no others.
    pub fn take_stored_tables(&mut self) -> Vec<PathBuf> {
        let is_tables = |file: &Endpoint| file.extension().is_some_and(|name| name == "hst");
        if self.files.iter().all(is_tables) {
            return vec![];
        }
        let tables = self.files.extract_if(.., |file| is_tables(file));
        let tables = tables.filter_map(|file| file.path().map(Path::to_owned)).collect();
        self.are_several = self.has_directory || self.files.len() > 1;
        tables
    }

    /// The size of all the files, if they are regular ones. Fails if one is absent, so that this is
    /// known before the others are read.
    pub fn total_size(&self) -> Result<Option<u64>> {
        let (mut total, mut is_known) = (0, true);
        for file in &self.files {
            let metadata =
                file.path().map(fs::metadata).transpose().cannot("read", file.name(""))?;
            match metadata.filter(fs::Metadata::is_file) {
                Some(metadata) => total += metadata.len(),
                None => is_known = false,
            }
        }
        Ok(is_known.then_some(total))
    }

    fn add_directory(&mut self, directory: &Path) -> Result<()> {
        (self.are_several, self.has_directory) = (true, true);
        let mut paths = vec![];
        for entry in fs::read_dir(directory).cannot("read", directory.display())? {
            paths.push(entry.cannot("read", directory.display())?.path());
        }
        paths.sort_by_cached_key(|path| (natural_key(&file_name(path)), path.clone()));
        for path in paths.into_iter().filter(|path| !is_marker(path)) {
            let name = file_name(&path);
            if name == "_temporary" {
                let problem = "the job that writes these parts has not finished; wait for it, or \
                               name the parts to read";
                return Err(Error::data(path.display().to_string(), problem));
            } else if name.starts_with('.') {
                self.hidden.push(path);
            } else if path.is_dir() {
                self.add_directory(&path)?;
            } else {
                self.files.push(path.into());
            }
        }
        Ok(())
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn is_marker(path: &Path) -> bool {
    let name = file_name(path);
    let is_checksum = name.starts_with('.') && name.ends_with(".crc");
    is_checksum
        || MARKER_NAMES.contains(&name.as_str())
        || MARKER_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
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
