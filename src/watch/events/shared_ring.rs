//! A ring in a file that two processes have mapped.

use core::ops::Deref;
use core::ptr::NonNull;
use std::fs::File;
use std::io;
use std::path::Path;

use super::ring::Ring;

const BYTES: usize = size_of::<Ring>();

/// A [`Ring`] in a memory-mapped file.
///
/// **Mapping invariant.** `BYTES` bytes are mapped at the pointer, for reading and writing.
pub(crate) struct SharedRing(NonNull<Ring>);

// SAFETY: a `SharedRing` gives out nothing but a shared reference to atomic words.
unsafe impl Send for SharedRing {}
// SAFETY: as for `Send`, all access is through atomics.
unsafe impl Sync for SharedRing {}

impl SharedRing {
    /// Creates the file and maps it. Every byte is written now, so that a full disk is an error
    /// here, and never a SIGBUS in the program.
    #[cfg(feature = "profile")]
    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        std::fs::write(path, alloc::vec![0; BYTES])?;
        Self::open(path)
    }

    /// Maps an existing file. The mapping stays valid after the file is closed, even if the program
    /// loses the right to open it.
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let file = File::options().read(true).write(true).open(path)?;
        if file.metadata()?.len() != BYTES as u64 {
            return Err(io::ErrorKind::InvalidData.into());
        }
        NonNull::new(system::map(&file)).map(Self).ok_or_else(io::Error::last_os_error)
    }
}

impl Deref for SharedRing {
    type Target = Ring;

    #[inline]
    fn deref(&self) -> &Ring {
        // SAFETY: by the mapping invariant a whole ring is mapped here. A mapping starts at a page,
        // so it is aligned, and any bytes are a valid ring.
        unsafe { self.0.as_ref() }
    }
}

#[cfg(unix)]
mod system {
    use core::ptr::null_mut;
    use std::os::fd::AsRawFd;

    use libc::{MAP_FAILED, MAP_SHARED, mmap, munmap};

    use super::{BYTES, File, Ring, SharedRing};

    const READ_AND_WRITE: libc::c_int = libc::PROT_READ | libc::PROT_WRITE;

    /// Maps the file as shared memory. Returns null if that fails.
    pub(super) fn map(file: &File) -> *mut Ring {
        // SAFETY: the system chooses the address, so nothing that is in use changes.
        let start =
            unsafe { mmap(null_mut(), BYTES, READ_AND_WRITE, MAP_SHARED, file.as_raw_fd(), 0) };
        if start == MAP_FAILED { null_mut() } else { start.cast() }
    }

    impl SharedRing {
        /// Replaces the shared mapping by an empty, private ring at the same address.
        #[cfg(not(miri))]
        pub(in crate::watch::events) fn unshare(&self) {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_FIXED;
            // SAFETY: this replaces exactly our own mapping, and zeroes are a valid ring.
            unsafe { mmap(self.0.as_ptr().cast(), BYTES, READ_AND_WRITE, flags, -1, 0) };
        }
    }

    impl Drop for SharedRing {
        fn drop(&mut self) {
            // SAFETY: the mapping invariant, and no reference outlives `self`.
            unsafe { munmap(self.0.as_ptr().cast(), BYTES) };
        }
    }
}

#[cfg(windows)]
mod system {
    use core::ffi::c_void;
    use core::ptr::{null, null_mut};
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle, RawHandle};

    use super::{BYTES, File, Ring, SharedRing};

    const PAGE_READWRITE: u32 = 4;
    const FILE_MAP_WRITE: u32 = 2;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn CreateFileMappingW(
            file: RawHandle,
            attributes: *const c_void,
            protection: u32,
            size_high: u32,
            size_low: u32,
            name: *const u16,
        ) -> HandleOrNull;
        fn MapViewOfFile(
            mapping: RawHandle,
            access: u32,
            offset_high: u32,
            offset_low: u32,
            bytes: usize,
        ) -> *mut Ring;
        fn UnmapViewOfFile(at: *const Ring) -> i32;
    }

    /// Maps the file as shared memory. Returns null if that fails.
    pub(super) fn map(file: &File) -> *mut Ring {
        // SAFETY: both handles are open, and a view keeps its mapping alive.
        unsafe {
            let mapping =
                CreateFileMappingW(file.as_raw_handle(), null(), PAGE_READWRITE, 0, 0, null());
            OwnedHandle::try_from(mapping).map_or(null_mut(), |mapping| {
                MapViewOfFile(mapping.as_raw_handle(), FILE_MAP_WRITE, 0, 0, BYTES)
            })
        }
    }

    impl Drop for SharedRing {
        fn drop(&mut self) {
            // SAFETY: the mapping invariant, and no reference outlives `self`.
            unsafe { UnmapViewOfFile(self.0.as_ptr()) };
        }
    }
}

#[cfg(not(any(unix, windows)))]
mod system {
    /// Always fails, since this platform has no other processes to share memory with.
    pub(super) fn map(_: &super::File) -> *mut super::Ring {
        core::ptr::null_mut()
    }
}
