//! Named temporary files that even a signal does not leave behind.

use std::fs::File;
use std::io;
use std::path::Path;

use tempfile::TempPath;

use super::sys::Unfinished;

/// A path whose file is deleted on drop, and by `remove_unfinished_outputs`.
pub struct Temporary {
    path: TempPath,
    _listed: Option<Unfinished>,
}

impl Temporary {
    /// Creates a hidden file in `directory`, with the permissions of any new file.
    pub fn create_in(directory: &Path) -> io::Result<(File, Self)> {
        let mut listed = None;
        let created = tempfile::Builder::new().prefix(".hideseek-").suffix(".tmp").make_in(
            directory,
            |path| {
                // Listing it first leaves no moment at which a signal would miss it.
                listed = Some(Unfinished::new(path));
                File::create_new(path)
            },
        );
        let (file, path) = created?.into_parts();
        Ok((file, Self { path, _listed: listed }))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Keeps it as `target`, replacing any file there in one step.
    pub fn rename(self, target: &Path) -> io::Result<()> {
        self.path.persist(target).map_err(|failure| failure.error)
    }
}
