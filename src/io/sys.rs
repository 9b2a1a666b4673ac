//! What differs between operating systems. Every Unix call has a fallback that does without it.

#![allow(unsafe_code)]

pub use imp::*;

#[cfg(unix)]
mod imp {
    use std::ffi::{CString, c_char};
    use std::fs::{File, Metadata};
    use std::os::fd::{AsFd, AsRawFd};
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;
    use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};
    use std::{io, ptr};

    /// A handle of its own on a standard stream, which bypasses the standard library's buffer.
    pub fn duplicate(stream: impl AsFd) -> io::Result<File> {
        stream.as_fd().try_clone_to_owned().map(File::from)
    }

    /// What all the names of one file have in common.
    pub fn file_id(metadata: &Metadata) -> Option<(u64, u64)> {
        Some((metadata.dev(), metadata.ino()))
    }

    /// Waits a moment for input, and says whether a read would now return at once.
    pub fn becomes_readable(file: &File) -> bool {
        let mut request = libc::pollfd { fd: file.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: `request` is one valid `pollfd` that outlives the call.
        unsafe { libc::poll(&mut request, 1, 50) != 0 }
    }

    /// The paths of temporary files, where a signal handler can reach them without a lock.
    static UNFINISHED: [AtomicPtr<c_char>; 8] = [const { AtomicPtr::new(ptr::null_mut()) }; 8];

    /// Lists a path for [`remove_unfinished_outputs`] for as long as it lives.
    pub struct Unfinished(Option<&'static AtomicPtr<c_char>>);

    impl Unfinished {
        /// No command has more than three at once, so in the binary there is always a free slot.
        pub fn new(path: &Path) -> Self {
            // The string is never freed, since a handler on another thread may be reading it.
            let path = CString::new(path.as_os_str().as_bytes()).unwrap_or_default().into_raw();
            let claim = |slot: &&AtomicPtr<_>| {
                slot.compare_exchange(ptr::null_mut(), path, SeqCst, SeqCst).is_ok()
            };
            Self(UNFINISHED.iter().find(claim))
        }
    }

    impl Drop for Unfinished {
        fn drop(&mut self) {
            self.0.inspect(|slot| slot.store(ptr::null_mut(), SeqCst));
        }
    }

    /// Deletes the temporary files of outputs not yet committed. Safe to call in a signal handler.
    pub fn remove_unfinished_outputs() {
        for path in UNFINISHED.iter().map(|slot| slot.load(SeqCst)).filter(|path| !path.is_null()) {
            // SAFETY: the pointer came from `CString::into_raw` and is never freed.
            unsafe { libc::unlink(path) };
        }
    }
}

#[cfg(not(unix))]
mod imp {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;

    /// A handle of its own on a standard stream, which bypasses the standard library's buffer.
    pub fn duplicate(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
        stream.as_handle().try_clone_to_owned().map(File::from)
    }

    /// Unknown here, so files are told apart by their resolved paths.
    pub fn file_id(_: &Metadata) -> Option<(u64, u64)> {
        None
    }

    /// Reads simply block.
    pub fn becomes_readable(_: &File) -> bool {
        true
    }

    /// There are no signal handlers to list a path for.
    pub struct Unfinished;

    impl Unfinished {
        /// Does nothing.
        pub fn new(_: &Path) -> Self {
            Self
        }
    }

    /// Does nothing.
    pub fn remove_unfinished_outputs() {}
}
