//! The elements that a by-value iterator has yet to hand out.

use core::mem;
use core::ptr::{self, NonNull};

/// A run of elements in a block that something else keeps alive.
///
/// **Run invariant.** The `len` slots from `front` hold elements that this value alone owns. A count
/// instead of an end pointer lets zero-sized elements take the same path as all others.
///
/// It has no `Drop`. Its owner must call [`clear`](Self::clear) before the block is freed.
pub(super) struct Unyielded<T> {
    front: NonNull<T>,
    len: usize,
}

// SAFETY: by the run invariant it owns its elements.
unsafe impl<T: Send> Send for Unyielded<T> {}
// SAFETY: as for `Send`; `&Unyielded` gives only `&[T]`.
unsafe impl<T: Sync> Sync for Unyielded<T> {}

impl<T> Unyielded<T> {
    /// # Safety
    /// The arguments meet the run invariant, and the block stays in place until the run is empty.
    #[inline]
    pub(super) unsafe fn new(front: NonNull<T>, len: usize) -> Self {
        debug_assert!(front.is_aligned());
        Self { front, len }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn as_slice(&self) -> &[T] {
        // SAFETY: by the run invariant these slots hold elements.
        unsafe { &*ptr::slice_from_raw_parts(self.front.as_ptr(), self.len) }
    }

    #[inline]
    pub(super) fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: by the run invariant these slots hold elements that only this value owns.
        unsafe { &mut *ptr::slice_from_raw_parts_mut(self.front.as_ptr(), self.len) }
    }

    #[inline]
    pub(super) fn pop_front(&mut self) -> Option<T> {
        if self.len == 0 {
            return None;
        }
        let slot = self.front;
        self.len -= 1;
        // SAFETY: by the run invariant the first slot holds an element; the run now starts after it.
        unsafe {
            self.front = slot.add(1);
            Some(slot.read())
        }
    }

    /// Passes on each element by value. It makes fewer copies on an unoptimised build's stack than a
    /// loop over `pop_front`.
    #[inline]
    pub(super) fn fold<B>(&mut self, mut folded: B, mut f: impl FnMut(B, T) -> B) -> B {
        while self.len != 0 {
            self.len -= 1;
            // SAFETY: by the run invariant the first slot holds an element, and it leaves the run
            // before `f` can panic.
            folded = unsafe {
                let slot = self.front;
                self.front = slot.add(1);
                f(folded, slot.as_ptr().read())
            };
        }
        folded
    }

    #[inline]
    pub(super) fn pop_back(&mut self) -> Option<T> {
        if self.len == 0 {
            return None;
        }
        self.len -= 1;
        // SAFETY: by the run invariant this slot holds an element; the run now ends before it.
        Some(unsafe { self.front.add(self.len).read() })
    }

    /// Drops the first `count` elements, or all if there are fewer.
    #[inline]
    pub(super) fn drop_front(&mut self, count: usize) {
        let count = count.min(self.len);
        self.len -= count;
        // SAFETY: by the run invariant these hold elements, and they leave the run before a drop
        // can panic.
        unsafe {
            let rest = self.front.add(count);
            NonNull::slice_from_raw_parts(mem::replace(&mut self.front, rest), count)
                .drop_in_place();
        }
    }

    /// Drops the last `count` elements, or all if there are fewer.
    #[inline]
    pub(super) fn drop_back(&mut self, count: usize) {
        let count = count.min(self.len);
        self.len -= count;
        // SAFETY: by the run invariant these slots hold elements, and they have left the run before a
        // drop can panic.
        unsafe { NonNull::slice_from_raw_parts(self.front.add(self.len), count).drop_in_place() }
    }

    /// Gives up the remaining elements without dropping them.
    #[inline(always)]
    pub(super) fn forget(&mut self) {
        (self.front, self.len) = (const { NonNull::dangling() }, 0);
    }

    /// Moves the remaining elements to `start`, and gives them up.
    ///
    /// # Safety
    /// `start` is writable for that many elements. It may overlap the run.
    #[inline]
    pub(super) unsafe fn move_to(&mut self, start: NonNull<T>) {
        if self.front != start {
            // SAFETY: the run invariant, and the caller's promise.
            unsafe { self.front.copy_to(start, self.len) };
        }
        self.forget();
    }

    /// Drops the remaining elements and forgets the pointer, so that the block may move afterwards.
    #[inline]
    pub(super) fn clear(&mut self) {
        let rest = ptr::slice_from_raw_parts_mut(self.front.as_ptr(), self.len);
        self.forget();
        // SAFETY: by the run invariant these were its elements, and they have left it before a drop can
        // panic.
        unsafe { ptr::drop_in_place(rest) }
    }
}
