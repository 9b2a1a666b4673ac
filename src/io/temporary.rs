//! Names for temporary files, listed so that a signal does not leave them behind.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::TempPath;

use crate::sync::lock;

/// The path of every [`TemporaryPath`] that lives.
static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(vec![]);

/// A path whose file is deleted on drop, and by [`remove_temporary_files`].
pub struct TemporaryPath(TempPath);

impl TemporaryPath {
    /// Calls `create` with a hidden name in `directory`, and with another if that one exists.
    pub fn create_in<T>(
        directory: &Path,
        create: impl FnMut(&Path) -> io::Result<T>,
    ) -> io::Result<(T, Self)> {
        // Locking first leaves no moment at which a signal would miss the file.
        let mut paths = lock(&PATHS);
        let mut names = tempfile::Builder::new();
        let file = names.prefix(".hideseek-").suffix(".tmp").make_in(directory, create)?;
        let (created, path) = file.into_parts();
        paths.push(path.to_path_buf());
        Ok((created, Self(path)))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Leaves the file in place for good, and returns where it is.
    pub(super) fn keep(mut self) -> PathBuf {
        self.0.disable_cleanup(true);
        self.0.to_path_buf()
    }
}

impl Drop for TemporaryPath {
    fn drop(&mut self) {
        lock(&PATHS).retain(|path| path != self.path());
    }
}

/// Deletes every temporary file that has a name, and lets no more be made. The caller must then
/// end the process.
pub fn remove_temporary_files() {
    let paths = lock(&PATHS);
    for path in paths.iter() {
        std::fs::remove_file(path).ok();
    }
    std::mem::forget(paths);
}
