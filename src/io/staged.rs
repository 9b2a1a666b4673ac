//! A file that is written under a temporary name, and takes the place of its target when complete.
//!
//! Renaming does that in one step, so it is used wherever the result is the same file to everyone
//! else. Where it is not, or is not allowed, the finished content is copied into the old file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek};
use std::path::{Path, PathBuf};

use super::{Temporary, sys};

/// Dropping it without [`StagedFile::commit`] leaves the target as it was.
pub(super) struct StagedFile {
    file: File,
    temporary: Temporary,
    target: PathBuf,
    method: Method,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Rename,
    Overwrite,
}

impl StagedFile {
    /// Fails if `target`, a path with its links resolved, could not be written in the end.
    pub fn create(target: PathBuf) -> io::Result<Self> {
        let directory = directory_of(&target);
        if !target.exists() {
            let (file, temporary) = Temporary::create_in(directory)?;
            return Ok(Self { file, temporary, target, method: Method::Rename });
        }
        // Renaming would succeed even over a write-protected file.
        let old = open_for_overwriting(&target)?;
        let is_shared = sys::has_hard_links(&old.metadata()?) || sys::is_mount_point(&old);
        match Temporary::create_private_in(directory) {
            Ok((file, temporary)) => {
                // Whoever may give a file the old one's owner may also rename in a sticky directory.
                let can_rename = !is_shared && sys::copy_attributes(&old, &file).is_ok();
                let method = if can_rename { Method::Rename } else { Method::Overwrite };
                Ok(Self { file, temporary, target, method })
            }
            Err(error) if is_write_protection(&error) => {
                let (file, temporary) =
                    Temporary::create_private_in(&std::env::temp_dir()).map_err(|_| error)?;
                Ok(Self { file, temporary, target, method: Method::Overwrite })
            }
            Err(error) => Err(error),
        }
    }

    /// Where the content is to be written.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// How large the content may be, if that is known.
    pub fn free_space(&self) -> Option<u64> {
        let in_target = match self.method {
            Method::Rename => None,
            Method::Overwrite => space_for_overwriting(&self.target),
        };
        [free_space(self.temporary.path()), in_target].into_iter().flatten().min()
    }

    /// Does everything that a full disk can still stop, and leaves the target's content as it is.
    pub fn prepare(&self) -> io::Result<()> {
        // Only an older file is worth waiting for the disk: a power cut must not take both.
        if self.target.exists() {
            self.file.sync_all()?;
        }
        match self.method {
            Method::Rename => Ok(()),
            Method::Overwrite => self.reserve_space_in_target(),
        }
    }

    fn reserve_space_in_target(&self) -> io::Result<()> {
        let size = self.file.metadata()?.len();
        // A reservation that fails may keep the blocks that it got, so ask first.
        if space_for_overwriting(&self.target).is_some_and(|space| size > space) {
            return Err(io::Error::new(ErrorKind::StorageFull, "No space left on device"));
        }
        sys::reserve_space(&open_for_overwriting(&self.target)?, size)
    }

    /// Puts the content in place, after [`Self::prepare`].
    pub fn commit(mut self) -> io::Result<()> {
        if self.method == Method::Overwrite {
            return self.overwrite();
        }
        let is_replacing = self.target.exists();
        match self.temporary.rename(&self.target) {
            Ok(()) if is_replacing => sync_directory_of(&self.target),
            Ok(()) => {}
            // A mount point that the system did not report as one.
            Err(error) if error.kind() == ErrorKind::ResourceBusy => {
                self.reserve_space_in_target()?;
                self.overwrite()?;
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn overwrite(mut self) -> io::Result<()> {
        let mut target = open_for_overwriting(&self.target)?;
        // Until the copy has ended, the temporary file is the only whole version.
        let whole = self.temporary.keep();
        sync_directory_of(&whole);
        if let Err(error) = copy_content(&mut self.file, &mut target) {
            let whole = whole.display();
            let problem = format!("{error}, so it is incomplete; copy the result from {whole}");
            return Err(io::Error::new(error.kind(), problem));
        }
        // The output is in place, so a leftover is no reason to fail.
        let _ = fs::remove_file(whole);
        Ok(())
    }
}

/// Opens as a shell's `>` does, but without truncating. Asking to create the file lets Linux refuse
/// one that another user has planted in a shared directory (`fs.protected_regular`).
fn open_for_overwriting(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).open(path)
}

/// Truncates last, so that the space reserved in `to` is not given up.
fn copy_content(from: &mut File, to: &mut File) -> io::Result<()> {
    from.rewind()?;
    let size = io::copy(from, to)?;
    to.set_len(size)?;
    to.sync_all()
}

fn is_write_protection(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
}

fn directory_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

/// Makes the name durable. Not every system can open or sync a directory.
fn sync_directory_of(path: &Path) {
    let _ = File::open(directory_of(path)).and_then(|directory| directory.sync_all());
}

/// `None` if the file system keeps no count: ramfs reports no blocks at all, free or used.
fn free_space(path: &Path) -> Option<u64> {
    let statistics = fs4::statvfs(path).ok()?;
    (statistics.total_space() > 0).then(|| statistics.available_space())
}

fn space_for_overwriting(path: &Path) -> Option<u64> {
    let block_size = fs4::allocation_granularity(path).ok()?;
    let in_use = fs::metadata(path).ok()?.len().checked_next_multiple_of(block_size)?;
    Some(free_space(path)?.saturating_add(in_use))
}
