//! A temporary file that takes the place of its destination when it is complete.
//!
//! Renaming does that in one step, so it is used wherever the result is the same file to everyone
//! else. Where it is not, or is not allowed, the finished content is copied into the old file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek};
use std::path::{Path, PathBuf};

use super::sys::{self, linux};
use super::temporary::TemporaryPath;

/// The permissions of any new file, before the umask, and of one that only its owner can open.
const ORDINARY_MODE: u32 = 0o666;
const PRIVATE_MODE: u32 = 0o600;

/// The state of a file that is being written. Dropping it leaves the destination as it was.
pub struct Staging {
    /// Where the temporary file is.
    directory: PathBuf,
    /// `None` while the file is nameless, so that not even `kill -9` can leave it behind.
    name: Option<TemporaryPath>,
    destination: PathBuf,
    /// Whether the content is copied into the old file, in place of a rename.
    overwrites: bool,
}

impl Staging {
    /// Creates the temporary file, which the other methods must be given. Fails if `destination`,
    /// a path with its links resolved, could not be written in the end.
    pub fn create(destination: &Path) -> io::Result<(File, Self)> {
        let directory = directory_of(destination);
        if !destination.exists() {
            return Self::create_in(directory, ORDINARY_MODE, destination);
        }
        // Renaming would succeed even over a write-protected file.
        let old = open_for_overwriting(destination)?;
        let is_shared = sys::has_hard_links(&old.metadata()?) || linux::is_mount_point(&old);
        match Self::create_in(directory, PRIVATE_MODE, destination) {
            // Whoever may give a file the old one's owner may also rename in a sticky directory.
            Ok((file, staging)) if !is_shared && sys::copy_attributes(&old, &file).is_ok() => {
                Ok((file, staging))
            }
            Err(error) if !is_write_protection(&error) => Err(error),
            beside => {
                let elsewhere =
                    || Self::create_in(&std::env::temp_dir(), PRIVATE_MODE, destination);
                let (file, staging) = beside.or_else(|error| elsewhere().map_err(|_| error))?;
                Ok((file, Self { overwrites: true, ..staging }))
            }
        }
    }

    fn create_in(directory: &Path, mode: u32, destination: &Path) -> io::Result<(File, Self)> {
        let mut options = sys::options_with_mode(mode);
        options.read(true).write(true);
        let (file, name) = match linux::create_nameless(options.clone(), directory) {
            Some(file) => (file, None),
            None => {
                let create = |path: &Path| options.create_new(true).open(path);
                let (file, name) = TemporaryPath::create_in(directory, create)?;
                (file, Some(name))
            }
        };
        let (directory, destination) = (directory.into(), destination.into());
        Ok((file, Self { directory, name, destination, overwrites: false }))
    }

    /// How large the content may be, if that is known.
    pub fn free_space(&self) -> Option<u64> {
        let in_destination =
            if self.overwrites { space_for_overwriting(&self.destination) } else { None };
        [free_space(&self.directory), in_destination].into_iter().flatten().min()
    }

    /// Does the steps that a full disk can stop, and leaves the destination's content as it is.
    pub fn prepare(&self, file: &File) -> io::Result<()> {
        // Only an older file is worth waiting for the disk: a power cut must not take both.
        if self.destination.exists() {
            file.sync_all()?;
        }
        if self.overwrites { reserve_space(&self.destination, file) } else { Ok(()) }
    }

    /// Puts the content in place, after [`Self::prepare`].
    pub fn commit(self, file: File) -> io::Result<()> {
        let Self { directory, name, destination, overwrites } = self;
        let name = match name {
            Some(name) => name,
            None => TemporaryPath::create_in(&directory, |path| linux::link(&file, path))?.1,
        };
        if overwrites {
            return overwrite(&destination, file, name);
        }
        let is_replacing = destination.exists();
        match fs::rename(name.path(), &destination) {
            // A mount point that the system did not report as one.
            Err(error) if error.kind() == ErrorKind::ResourceBusy => {
                reserve_space(&destination, &file)?;
                return overwrite(&destination, file, name);
            }
            renamed => renamed?,
        }
        name.keep();
        if is_replacing {
            sync_directory_of(&destination);
        }
        Ok(())
    }
}

/// Makes room in `destination` for a copy of `content`.
fn reserve_space(destination: &Path, content: &File) -> io::Result<()> {
    let size = content.metadata()?.len();
    // A reservation that fails may keep the blocks that it got, so ask first.
    if space_for_overwriting(destination).is_some_and(|space| size > space) {
        return Err(io::Error::new(ErrorKind::StorageFull, "No space left on device"));
    }
    linux::reserve_space(&open_for_overwriting(destination)?, size)
}

fn overwrite(destination: &Path, mut content: File, name: TemporaryPath) -> io::Result<()> {
    let mut old = open_for_overwriting(destination)?;
    // Until the copy has ended, the temporary file is the only whole version.
    let whole = name.keep();
    sync_directory_of(&whole);
    if let Err(error) = copy_content(&mut content, &mut old) {
        let whole = whole.display();
        let problem = format!("{error}, so it is incomplete; copy the result from {whole}");
        return Err(io::Error::new(error.kind(), problem));
    }
    // The output is in place, so a leftover is no reason to fail.
    let _ = fs::remove_file(whole);
    Ok(())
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

/// Makes the name at `path` durable. Not every system can open or sync a directory.
fn sync_directory_of(path: &Path) {
    let _ = File::open(directory_of(path)).and_then(|directory| directory.sync_all());
}

/// `None` if the file system keeps no count: ramfs reports no blocks at all, free or used.
fn free_space(path: &Path) -> Option<u64> {
    let statistics = fs4::statvfs(path).ok()?;
    (statistics.total_space() > 0).then(|| statistics.available_space())
}

/// The free space, and that which the file at `path` already takes.
fn space_for_overwriting(path: &Path) -> Option<u64> {
    let block_size = fs4::allocation_granularity(path).ok()?;
    let in_use = fs::metadata(path).ok()?.len().checked_next_multiple_of(block_size)?;
    Some(free_space(path)?.saturating_add(in_use))
}
