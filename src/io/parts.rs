//! The files that make up one input: several names, or a directory of parts.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf, absolute};

use super::endpoint::Endpoint;
use super::folder::{FoundFile, Listing, may_be_data};
use super::judge_files::{Role, roles};
use super::partition::{self, FolderColumn};
use crate::error::{Error, IoContext, Result};

/// The files of one input, in the order in which they are read.
#[derive(Clone, Debug, Default)]
pub struct Parts {
    /// The files, of which there is at least one.
    pub files: Vec<Endpoint>,
    /// Whether a directory or several files were named, so that messages must say which file.
    pub are_several: bool,
    /// Whether a directory was named.
    pub has_directory: bool,
    /// A warning for each file that is left out, although it might hold queries.
    pub warnings: Vec<String>,
    folder_columns: HashMap<PathBuf, Vec<FolderColumn>>,
}

impl Parts {
    /// Replaces each directory by its files, and leaves out those that hold no queries. A file that
    /// is named alone is read as it is.
    pub fn list(inputs: &[Endpoint]) -> Result<Self> {
        if inputs.iter().filter(|input| input.path().is_none()).count() > 1 {
            return Err(Error::Usage("stdin can be read only once".into()));
        }
        let mut parts = Self { are_several: inputs.len() > 1, ..Self::default() };
        let mut linked = HashSet::new();
        for input in inputs {
            match input.path() {
                // A shell may have expanded `directory/*`.
                Some(path) if inputs.len() > 1 && !may_be_data(path)? => {}
                Some(root) if root.is_dir() => {
                    (parts.are_several, parts.has_directory) = (true, true);
                    let listing = Listing::of(root)?;
                    for path in &listing.hidden {
                        parts
                            .warnings
                            .push(format!("{} is hidden, so it is not read", path.display()));
                    }
                    for FoundFile { path, is_linked } in parts.only_tests_if_any(listing.files) {
                        parts.add_file(&path, root);
                        linked.extend(is_linked.then_some(path));
                    }
                }
                Some(path) if inputs.len() > 1 => {
                    parts.add_file(path, path);
                    linked.extend(path.is_symlink().then(|| path.into()));
                }
                _ => parts.files.push(input.clone()),
            }
        }
        parts.drop_answers();
        parts.drop_second_names(&linked);
        partition::settle_kinds(parts.folder_columns.values_mut().flatten().collect());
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

    /// The columns that the folders of `file` give it.
    pub fn folder_columns(&self, file: &Endpoint) -> &[FolderColumn] {
        file.path().and_then(|path| self.folder_columns.get(path)).map_or(&[], Vec::as_slice)
    }

    /// Adds a `file` that is in the folder `root`.
    fn add_file(&mut self, file: &Path, root: &Path) {
        self.folder_columns.insert(file.into(), partition::columns_of(file, root));
        self.files.push(file.into());
    }

    /// The files of a folder. If it has a judge's answers, its statement and solutions are left out.
    fn only_tests_if_any(&mut self, found: Vec<FoundFile>) -> Vec<FoundFile> {
        let files: Vec<_> = found.iter().map(|file| Endpoint::from(&file.path)).collect();
        let roles = roles(&files);
        if !roles.contains(&Role::Answer) {
            return found;
        }
        let mut inputs = vec![];
        for (file, role) in found.into_iter().zip(roles) {
            match role {
                Role::Input => inputs.push(file),
                Role::Answer => {}
                Role::Other => self.warnings.push(format!(
                    "{} is not named like a test, so it is not read",
                    file.path.display()
                )),
            }
        }
        inputs
    }

    /// Leaves out the answers among files that were named one by one, or are in several folders.
    fn drop_answers(&mut self) {
        let mut roles = roles(&self.files).into_iter();
        self.files.retain(|_| roles.next() != Some(Role::Answer));
    }

    /// Keeps one name of each file, and none of those that are `linked` if it has another. A name
    /// that was given twice stays twice.
    fn drop_second_names(&mut self, linked: &HashSet<PathBuf>) {
        let is_linked = |file: &&Endpoint| file.path().is_some_and(|path| linked.contains(path));
        let (links, others): (Vec<_>, Vec<_>) = self.files.iter().partition(is_linked);
        let (mut first_names, mut second_names) = (HashMap::new(), HashSet::new());
        for file in others.into_iter().chain(links) {
            let (Some(path), Some(identity)) = (file.path(), file.input_identity()) else {
                continue;
            };
            let first: &Path = first_names.entry(identity).or_insert(path);
            if absolute(first).ok() != absolute(path).ok() && second_names.insert(path.to_owned()) {
                let (path, first) = (path.display(), first.display());
                self.warnings
                    .push(format!("{path} is the same file as {first}, so it is not read again"));
            }
        }
        self.files.retain(|file| file.path().is_none_or(|path| !second_names.contains(path)));
    }
}
