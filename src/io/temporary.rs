//! Named temporary files that even a signal does not leave behind.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::interrupt::Unfinished;
use super::sys;

/// A path whose file is deleted on drop, and by `remove_unfinished_outputs`.
pub struct Temporary {
    path: TempPath,
    listed: Option<Unfinished>,
}

impl Temporary {
    /// Creates a hidden file in `directory`, with the permissions of any new file.
    pub fn create_in(directory: &Path) -> io::Result<(File, Self)> {
        Self::create_with(File::options(), directory)
    }

    /// Creates a hidden file in `directory` that only its owner can open.
    pub(super) fn create_private_in(directory: &Path) -> io::Result<(File, Self)> {
        let mut options = File::options();
        sys::make_private(&mut options);
        Self::create_with(options, directory)
    }

    fn create_with(mut options: OpenOptions, directory: &Path) -> io::Result<(File, Self)> {
        options.read(true).write(true).create_new(true);
        let mut listed = None;
        let created = tempfile::Builder::new().prefix(".hideseek-").suffix(".tmp").make_in(
            directory,
            |path| {
                // Listing it first leaves no moment at which a signal would miss it.
                listed = Some(Unfinished::new(path));
                options.open(path)
            },
        );
        let (file, path) = created?.into_parts();
        Ok((file, Self { path, listed }))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Moves it to `target`, replacing any file there in one step. If that fails, it stays temporary.
    pub(super) fn rename(&mut self, target: &Path) -> io::Result<()> {
        fs::rename(&self.path, target)?;
        self.keep();
        Ok(())
    }

    /// Stops it from being deleted, and returns where it is.
    pub(super) fn keep(&mut self) -> PathBuf {
        self.path.disable_cleanup(true);
        self.listed = None;
        self.path.to_path_buf()
    }
}
