//! Memory pages that have one owner, and the system calls that map, resize and unmap them.

use core::ptr::{self, NonNull};
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;
use std::fs::File;
use std::io::Read;

pub(super) fn page_size() -> usize {
    static SIZE: AtomicUsize = AtomicUsize::new(0);
    if SIZE.load(Relaxed) == 0 {
        // SAFETY: `sysconf` has no preconditions, and Linux always knows its page size.
        SIZE.store(unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize, Relaxed);
    }
    SIZE.load(Relaxed)
}

/// The size of a transparent huge page, unless the kernel has none or `/sys` is not mounted.
pub(super) fn huge_page_size() -> Option<usize> {
    const UNREAD: usize = usize::MAX;
    static SIZE: AtomicUsize = AtomicUsize::new(UNREAD);
    if SIZE.load(Relaxed) == UNREAD {
        SIZE.store(read_huge_page_size().unwrap_or(0), Relaxed);
    }
    Some(SIZE.load(Relaxed)).filter(|size| size.is_power_of_two())
}

/// This reads into a buffer on the stack, because the caller may be inside the global allocator.
#[cold]
fn read_huge_page_size() -> Option<usize> {
    let mut text = [0; 32];
    let mut file = File::open("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size").ok()?;
    let len = file.read(&mut text).ok()?;
    str::from_utf8(&text[..len]).ok()?.trim().parse().ok()
}

/// Whether the page that holds `byte` is in memory. An error, such as EAGAIN, counts as no.
pub(super) fn is_resident(byte: *mut u8) -> bool {
    let (page, mut flags) = (byte.map_addr(|address| address - address % page_size()), 0);
    // SAFETY: the call only writes one byte, for one page, to `flags`.
    unsafe { libc::mincore(page.cast(), 1, &mut flags) == 0 && flags & 1 != 0 }
}

/// **Pages invariant.** `start..start + len` is whole pages of private, writable, anonymous memory
/// that this value alone owns.
///
/// Dropping the value leaks the pages, so its owner first truncates it to 0.
pub(super) struct Pages {
    start: NonNull<u8>,
    len: usize,
    is_huge: bool,
}

// SAFETY: by the pages invariant nothing else owns them, and they belong to no thread.
unsafe impl Send for Pages {}

fn mapped_at(address: *mut libc::c_void) -> Option<NonNull<u8>> {
    NonNull::new(address.cast()).filter(|_| address != libc::MAP_FAILED)
}

impl Pages {
    /// Maps new pages, or returns `None` if the kernel refuses. Like every length here, `len` is in
    /// bytes and a multiple of the page size.
    pub(super) fn map(len: usize) -> Option<Self> {
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: without `MAP_FIXED`, no existing memory is affected.
        let start = mapped_at(unsafe { libc::mmap(ptr::null_mut(), len, access, kind, -1, 0) })?;
        Some(Self { start, len, is_huge: false })
    }

    pub(super) fn start(&self) -> NonNull<u8> {
        self.start
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Keeps the first `len` bytes, and returns the rest.
    pub(super) fn split_off(&mut self, len: usize) -> Self {
        assert!(len <= self.len && len.is_multiple_of(page_size()));
        // SAFETY: the offset is within the pages, or just past them.
        let start = unsafe { self.start.add(len) };
        Self { start, len: core::mem::replace(&mut self.len, len) - len, ..*self }
    }

    /// Extends the pages to `len` bytes, and moves them if necessary. Returns `false`, with nothing
    /// changed, on ENOMEM or EAGAIN (a limit is reached) and on EFAULT (the program has split the
    /// mapping, as `mlock` does).
    pub(super) fn extend_to(&mut self, len: usize) -> bool {
        debug_assert!(0 < self.len && self.len < len && len.is_multiple_of(page_size()));
        // SAFETY: by the pages invariant they are ours to move.
        let moved = unsafe {
            libc::mremap(self.start.as_ptr().cast(), self.len, len, libc::MREMAP_MAYMOVE)
        };
        mapped_at(moved).map(|start| (self.start, self.len) = (start, len)).is_some()
    }

    /// Unmaps all but the first `len` bytes. The contents of the rest are lost.
    ///
    /// `munmap` fails with ENOMEM if it would split one of the kernel's mappings when the process
    /// already has `vm.max_map_count` of them. The memory is then released with `madvise`, and the
    /// length stays as it was, so that a later call can try again.
    pub(super) fn truncate(&mut self, len: usize) {
        let rest = self.split_off(len);
        // SAFETY: by the pages invariant the rest is ours alone.
        unsafe {
            if rest.len != 0 && libc::munmap(rest.start.as_ptr().cast(), rest.len) != 0 {
                libc::madvise(rest.start.as_ptr().cast(), rest.len, libc::MADV_DONTNEED);
                self.len += rest.len;
            }
        }
    }

    /// Tells the kernel whether to use huge pages here. The advice stays with the pages when they
    /// move or grow. Errors are ignored, since they leave the pages as they were: EINVAL from a
    /// kernel without huge pages, and EAGAIN or ENOMEM from one that cannot split a mapping.
    pub(super) fn advise_huge(&mut self, is_wanted: bool) {
        if core::mem::replace(&mut self.is_huge, is_wanted) != is_wanted {
            let advice = if is_wanted { libc::MADV_HUGEPAGE } else { libc::MADV_NOHUGEPAGE };
            // SAFETY: this advice changes no contents.
            unsafe { libc::madvise(self.start.as_ptr().cast(), self.len, advice) };
        }
    }
}
