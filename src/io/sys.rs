//! What differs between operating systems. Every Unix call has a fallback that does without it.

pub use platform::*;

#[cfg(unix)]
mod platform {
    use std::ffi::OsString;
    use std::fs::{File, Metadata, OpenOptions};
    use std::io;
    pub use std::os::fd::AsFd as AsDescriptor;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::io::retry_on_intr;
    use xattr::FileExt;

    /// Extended attributes that certify a file's content, and so must not pass to new content.
    const CONTENT_ATTRIBUTES: [&str; 3] = ["security.capability", "security.evm", "security.ima"];

    /// A second handle on a standard stream, which bypasses the standard library's buffer.
    pub fn duplicate(stream: impl AsDescriptor) -> io::Result<File> {
        stream.as_fd().try_clone_to_owned().map(File::from)
    }

    /// The device and inode, which all the names of one file share.
    pub fn file_id(metadata: &Metadata) -> Option<(u64, u64)> {
        Some((metadata.dev(), metadata.ino()))
    }

    /// Whether the file has more than one name.
    pub fn has_hard_links(metadata: &Metadata) -> bool {
        metadata.nlink() > 1
    }

    /// Waits a moment for input, and says whether a read would now return at once.
    pub fn becomes_readable(file: &File) -> bool {
        const MOMENT: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
        poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&MOMENT)) != Ok(0)
    }

    /// Waits until a write would make progress or fail for good.
    pub fn wait_until_writable(stream: impl AsDescriptor) -> io::Result<()> {
        retry_on_intr(|| poll(&mut [PollFd::new(&stream, PollFlags::OUT)], None))?;
        Ok(())
    }

    /// Options that create a file with these permissions, less the umask.
    pub fn options_with_mode(mode: u32) -> OpenOptions {
        File::options().mode(mode).clone()
    }

    /// Closes `file`. Dropping it would ignore the result, and NFS may report a full quota only there.
    pub fn close(file: File) -> io::Result<()> {
        close_err::Closable::close(file)
    }

    /// Gives `new` the owner, group, mode and extended attributes of `old`. On Linux the ACL is one
    /// of those attributes. After a failure `new` is still ours to delete.
    pub fn copy_attributes(old: &File, new: &File) -> io::Result<()> {
        let (wanted, created) = (old.metadata()?, new.metadata()?);
        let same_owner = (wanted.uid(), wanted.gid()) == (created.uid(), created.gid());
        if !same_owner {
            fchown(new, Some(wanted.uid()), Some(wanted.gid()))?;
        }
        // The mode comes last: without the ACL, its group bits would grant the group the ACL's mask.
        let copied = copy_extended_attributes(old, new).and_then(|()| {
            // Some file systems refuse even a change to the same mode.
            if same_owner && new.metadata()?.mode() == wanted.mode() {
                return Ok(());
            }
            new.set_permissions(wanted.permissions())
        });
        if copied.is_err() && !same_owner {
            fchown(new, Some(created.uid()), Some(created.gid()))?;
        }
        copied
    }

    fn copy_extended_attributes(old: &File, new: &File) -> io::Result<()> {
        let wanted = attribute_names(old)?;
        // A new file inherits the default ACL of its directory.
        for name in attribute_names(new)?.iter().filter(|name| !wanted.contains(name)) {
            new.remove_xattr(name)?;
        }
        for name in &wanted {
            let Some(value) = old.get_xattr(name)? else { continue };
            if new.get_xattr(name)?.as_ref() != Some(&value) {
                new.set_xattr(name, &value)?;
            }
        }
        Ok(())
    }

    fn attribute_names(file: &File) -> io::Result<Vec<OsString>> {
        let is_copied = |name: &OsString| CONTENT_ATTRIBUTES.iter().all(|other| name != other);
        match file.list_xattr() {
            Ok(names) => Ok(names.filter(is_copied).collect()),
            Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(vec![]),
            Err(error) => Err(error),
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use std::fs::{File, Metadata, OpenOptions};
    use std::io;
    pub use std::os::windows::io::AsHandle as AsDescriptor;

    /// A second handle on a standard stream, which bypasses the standard library's buffer.
    pub fn duplicate(stream: impl AsDescriptor) -> io::Result<File> {
        stream.as_handle().try_clone_to_owned().map(File::from)
    }

    /// Unknown here, so files are told apart by their resolved paths.
    pub fn file_id(_: &Metadata) -> Option<(u64, u64)> {
        None
    }

    /// Unknown here.
    pub fn has_hard_links(_: &Metadata) -> bool {
        false
    }

    /// Reads simply block.
    pub fn becomes_readable(_: &File) -> bool {
        true
    }

    /// There is no way to wait here.
    pub fn wait_until_writable(_: impl AsDescriptor) -> io::Result<()> {
        Err(io::ErrorKind::WouldBlock.into())
    }

    /// A new file has the rights of its directory.
    pub fn options_with_mode(_: u32) -> OpenOptions {
        File::options()
    }

    /// Closes `file`.
    pub fn close(file: File) -> io::Result<()> {
        drop(file);
        Ok(())
    }

    /// Copies the permissions alone.
    pub fn copy_attributes(old: &File, new: &File) -> io::Result<()> {
        new.set_permissions(old.metadata()?.permissions())
    }
}

#[cfg(target_os = "linux")]
pub mod linux {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, FallocateFlags, OFlags, StatxAttributes, StatxFlags};
    use rustix::fs::{fallocate, linkat, statx};
    use rustix::io::Errno;

    /// Creates a file in `directory` that has no name until [`link`] gives it one. That needs
    /// `/proc`, and some file systems, such as NFS, cannot do it.
    pub fn create_nameless(mut options: OpenOptions, directory: &Path) -> Option<File> {
        let file = options.custom_flags(OFlags::TMPFILE.bits() as i32).open(directory).ok()?;
        path_in_proc(&file).exists().then_some(file)
    }

    /// Gives a nameless `file` the name `path`, which must be free.
    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(linkat(CWD, path_in_proc(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn path_in_proc(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    /// Whether `file` is known to be bind-mounted. Kernels before 5.8 do not say.
    pub fn is_mount_point(file: &File) -> bool {
        statx(file, "", AtFlags::EMPTY_PATH, StatxFlags::empty())
            .is_ok_and(|status| status.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
    }

    /// Reserves disk space for `size` bytes where the file system can, leaving the content as it is.
    pub fn reserve_space(file: &File, size: u64) -> io::Result<()> {
        match fallocate(file, FallocateFlags::KEEP_SIZE, 0, size) {
            Err(error @ (Errno::NOSPC | Errno::DQUOT | Errno::FBIG)) => Err(error.into()),
            _ => Ok(()),
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub mod linux {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::path::Path;

    /// Not possible here.
    pub fn create_nameless(_: OpenOptions, _: &Path) -> Option<File> {
        None
    }

    /// Not possible here.
    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Unknown here.
    pub fn is_mount_point(_: &File) -> bool {
        false
    }

    /// Not possible here.
    pub fn reserve_space(_: &File, _: u64) -> io::Result<()> {
        Ok(())
    }
}
