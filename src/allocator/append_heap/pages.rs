//! Owned pages, and the system calls on them.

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

/// It reads into the stack, because the caller may be inside the global allocator.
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
/// that this value alone owns. Dropping it leaks them, so its owner cuts it to nothing first.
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
    /// `None` if the kernel declines. Like every length here, `len` is whole pages.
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

    /// Lengthens to `len`, moving the pages if need be. On ENOMEM or EAGAIN (a limit), or EFAULT
    /// (the program has split the mapping, as `mlock` does), nothing changes and it returns `false`.
    pub(super) fn extend_to(&mut self, len: usize) -> bool {
        debug_assert!(0 < self.len && self.len < len && len.is_multiple_of(page_size()));
        // SAFETY: by the pages invariant they are ours to move.
        let moved = unsafe {
            libc::mremap(self.start.as_ptr().cast(), self.len, len, libc::MREMAP_MAYMOVE)
        };
        mapped_at(moved).map(|start| (self.start, self.len) = (start, len)).is_some()
    }

    /// Gives back all but the first `len` bytes, whose contents the caller no longer needs.
    ///
    /// A cut inside one of the kernel's mappings fails with ENOMEM at `vm.max_map_count`. The memory
    /// is then freed all the same, and the addresses stay ours for a later try.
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

    /// The advice stays with the pages when they move or grow. A kernel without huge pages says
    /// EINVAL, and one that cannot split a mapping EAGAIN or ENOMEM; the pages are then as they were.
    pub(super) fn advise_huge(&mut self, is_wanted: bool) {
        if core::mem::replace(&mut self.is_huge, is_wanted) != is_wanted {
            let advice = if is_wanted { libc::MADV_HUGEPAGE } else { libc::MADV_NOHUGEPAGE };
            // SAFETY: this advice changes no contents.
            unsafe { libc::madvise(self.start.as_ptr().cast(), self.len, advice) };
        }
    }
}
