//! The guard behind every operation that leaves a hole in a vector while user code runs.

use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;

use allocator_api2::alloc::Allocator;

use super::GoVec;
use crate::policy::GrowthPolicy;
use crate::raw::{Buffer, IS_WATCHED, Notice};

/// A borrowed vector cut into a head, a hole and a tail. Dropping it joins the tail to the head.
///
/// **Gap invariant.** `head <= tail.start <= tail.end <= capacity`. The slots `..head` and `tail`
/// hold elements; the gap owns none between them. Until the drop, the vector's own length is at most
/// `head`, so forgetting the gap only leaks.
///
/// It is covariant in `T`, as `Drain` must be. A type that writes new values through a gap must make
/// itself invariant.
pub(super) struct Gap<'a, T, A: Allocator> {
    pub(super) buffer: NonNull<Buffer<T, A>>,
    /// The buffer's start, copied so that loops need not reload it.
    pub(super) start: NonNull<T>,
    vec_len: NonNull<usize>,
    pub(super) head: usize,
    pub(super) tail: Range<usize>,
    borrow: PhantomData<&'a Buffer<T, A>>,
}

// SAFETY: a gap stands for a `&mut GoVec<T, _, A>`, which has these bounds.
unsafe impl<T: Send, A: Allocator + Send> Send for Gap<'_, T, A> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync, A: Allocator + Sync> Sync for Gap<'_, T, A> {}

impl<'a, T, A: Allocator> Gap<'a, T, A> {
    /// Opens a gap over `hole`. The caller becomes the owner of the elements in the hole.
    ///
    /// # Safety
    /// `hole.start <= hole.end <= vec.len()`.
    #[inline]
    pub(super) unsafe fn open<P: GrowthPolicy>(
        vec: &'a mut GoVec<T, P, A>,
        hole: Range<usize>,
    ) -> Self {
        let len = vec.len;
        debug_assert!(hole.start <= hole.end && hole.end <= len);
        vec.shorten(hole.start);
        Self {
            start: vec.buffer.start(),
            buffer: NonNull::from(&mut vec.buffer),
            vec_len: NonNull::from(&mut vec.len),
            head: hole.start,
            tail: hole.end..len,
            borrow: PhantomData,
        }
    }

    /// The first slot of the tail, which holds an element unless the tail is empty.
    #[inline(always)]
    pub(super) fn next_slot(&self) -> NonNull<T> {
        // SAFETY: by the gap invariant the offset is within the block or just past it.
        unsafe { self.start.add(self.tail.start) }
    }

    /// Moves the first element of the tail to the end of the head.
    ///
    /// # Safety
    /// The tail is not empty.
    #[inline]
    pub(super) unsafe fn keep_next(&mut self) {
        debug_assert!(self.head <= self.tail.start && self.tail.start < self.tail.end);
        // SAFETY: by the gap invariant slot `head` is vacant, or is the source itself.
        unsafe { self.next_slot().copy_to(self.start.add(self.head), 1) };
        self.head += 1;
        self.tail.start += 1;
    }

    /// Moves the first slot of the tail into the hole, and returns it. The caller now owns its element.
    ///
    /// # Safety
    /// The tail is not empty.
    #[inline]
    pub(super) unsafe fn release_next(&mut self) -> NonNull<T> {
        debug_assert!(self.tail.start < self.tail.end);
        let slot = self.next_slot();
        self.tail.start += 1;
        slot
    }
}

impl<T, A: Allocator> Drop for Gap<'_, T, A> {
    #[inline]
    fn drop(&mut self) {
        debug_assert!(self.head <= self.tail.start && self.tail.start <= self.tail.end);
        // SAFETY: the gap borrows the buffer.
        debug_assert!(self.tail.end <= unsafe { self.buffer.as_ref() }.capacity());
        let tail_len = self.tail.end - self.tail.start;
        // SAFETY: by the gap invariant both ranges are in the block, and after the move the first
        // `head + tail_len` slots hold elements. The vector is still borrowed.
        unsafe {
            if tail_len != 0 && self.head != self.tail.start {
                self.next_slot().copy_to(self.start.add(self.head), tail_len);
            }
            self.vec_len.write(self.head + tail_len);
            if IS_WATCHED {
                let (buffer, edited) = (self.buffer.as_ref(), self.tail.start - self.head);
                buffer.tell(Notice::Shifted { index: self.head, edited, tail: tail_len });
                buffer.tell(Notice::Cut);
            }
        }
    }
}
