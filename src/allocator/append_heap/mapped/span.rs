//! Owned pages, and the system calls on them.

use core::mem::{self, ManuallyDrop};
use core::ptr::{self, NonNull};

pub(super) fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// A run of pages, unmapped on drop.
///
/// **Span invariant.** Unless `len` is zero, `start..start + len` is whole pages of private,
/// writable, anonymous memory that this value alone owns.
pub(super) struct Span {
    start: NonNull<u8>,
    len: usize,
}

fn mapped_at(address: *mut libc::c_void) -> Option<NonNull<u8>> {
    NonNull::new(address.cast()).filter(|_| address != libc::MAP_FAILED)
}

impl Span {
    pub(super) const EMPTY: Self = Self { start: NonNull::dangling(), len: 0 };

    /// Fresh pages, which read as zero. Like every length here, `len` is whole pages.
    pub(super) fn map(len: usize) -> Option<Self> {
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: without `MAP_FIXED`, no existing memory is affected.
        let start = mapped_at(unsafe { libc::mmap(ptr::null_mut(), len, access, kind, -1, 0) })?;
        Some(Self { start, len })
    }

    /// # Safety
    /// The arguments meet the span invariant.
    pub(super) unsafe fn from_raw(start: NonNull<u8>, len: usize) -> Self {
        Self { start, len }
    }

    pub(super) fn into_raw(self) -> NonNull<u8> {
        ManuallyDrop::new(self).start
    }

    pub(super) fn start(&self) -> NonNull<u8> {
        self.start
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn is_followed_by(&self, next: &Self) -> bool {
        self.start.addr().get() + self.len == next.start.addr().get()
    }

    /// Keeps the first `len` bytes, or all if there are fewer, and returns the rest.
    pub(super) fn split_off(&mut self, len: usize) -> Self {
        let len = len.min(self.len);
        let rest = mem::replace(&mut self.len, len) - len;
        Self { start: self.start.map_addr(|start| start.saturating_add(len)), len: rest }
    }

    /// Takes up to `wanted` bytes from the front of `next`, if that is where this span ends.
    pub(super) fn absorb(&mut self, next: &mut Self, wanted: usize) {
        if self.is_followed_by(next) {
            let rest = next.split_off(wanted);
            self.len += ManuallyDrop::new(mem::replace(next, rest)).len;
        }
    }

    /// Makes the span at least `len` long, moving its pages if need be. If the kernel declines,
    /// nothing changes and the result is `false`.
    pub(super) fn extend_to(&mut self, len: usize) -> bool {
        if len <= self.len {
            return true;
        }
        // SAFETY: by the span invariant the pages are ours to move.
        let moved = unsafe {
            libc::mremap(self.start.as_ptr().cast(), self.len, len, libc::MREMAP_MAYMOVE)
        };
        mapped_at(moved).map(|start| (self.start, self.len) = (start, len)).is_some()
    }

    pub(super) fn prefer_huge_pages(&self) {
        // SAFETY: this advice changes no contents. A kernel that declines it uses small pages.
        unsafe { libc::madvise(self.start.as_ptr().cast(), self.len, libc::MADV_HUGEPAGE) };
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        if self.len != 0 {
            // SAFETY: by the span invariant the pages are ours. Failure only leaks them.
            unsafe { libc::munmap(self.start.as_ptr().cast(), self.len) };
        }
    }
}
