//! Iteration by value.

use core::fmt;
use core::iter::FusedIterator;
use core::marker::PhantomData;
use core::mem;
use core::panic::UnwindSafe;

use allocator_api2::alloc::{Allocator, Global};

use super::GoVec;
use super::unyielded::Unyielded;
use crate::allocator::ConstAllocator;
use crate::policy::Exact;
use crate::policy::GrowthPolicy;
use crate::raw::{Buffer, Ending, Notice};

/// Moves the elements out of a [`GoVec`], and frees its block when dropped.
///
/// ```
/// let mut letters = govec::vec!['a', 'b', 'c'].into_iter();
/// assert_eq!(letters.next_back(), Some('c'));
/// assert_eq!(letters.as_slice(), ['a', 'b']);
/// ```
pub struct IntoIter<T, A: Allocator = Global> {
    pub(super) unyielded: Unyielded<T>,
    buffer: Buffer<T, A>,
}

impl<T: UnwindSafe, A: Allocator + UnwindSafe> UnwindSafe for IntoIter<T, A> {}

impl<T, P: GrowthPolicy, A: Allocator> IntoIterator for GoVec<T, P, A> {
    type Item = T;
    type IntoIter = IntoIter<T, A>;

    #[inline]
    fn into_iter(self) -> IntoIter<T, A> {
        let (buffer, len) = self.into_buffer();
        buffer.tell(Notice::Ended { len, ending: Ending::Dropped });
        // SAFETY: the length invariant gives the run invariant, and the buffer never grows again.
        IntoIter { unyielded: unsafe { Unyielded::new(buffer.start(), len) }, buffer }
    }
}

impl<T, A: Allocator> IntoIter<T, A> {
    /// The elements not yet yielded.
    #[inline]
    pub fn as_slice(&self) -> &[T] {
        self.unyielded.as_slice()
    }

    /// The elements not yet yielded, for changing.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        self.unyielded.as_mut_slice()
    }

    /// The allocator that owns the block.
    #[inline]
    pub fn allocator(&self) -> &A {
        self.buffer.allocator()
    }
}

impl<T, A: ConstAllocator> IntoIter<T, A> {
    /// Makes a vector of the elements not yet yielded, in the block that they are in.
    #[inline]
    pub(super) fn take_block<P: GrowthPolicy>(&mut self) -> GoVec<T, P, A> {
        let (mut buffer, len) =
            (mem::replace(&mut self.buffer, Buffer::new_in(A::NEW)), self.len());
        // SAFETY: by the run invariant these slots of the block hold elements. They move to its start,
        // and the run forgets them.
        unsafe { self.unyielded.move_to(buffer.start()) };
        buffer.revive();
        GoVec { buffer, len, policy: PhantomData }
    }
}

impl<T, A: Allocator> Iterator for IntoIter<T, A> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.unyielded.pop_front()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.unyielded.len(), Some(self.unyielded.len()))
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<T> {
        self.unyielded.drop_front(n);
        self.next()
    }

    #[inline]
    fn fold<B, F: FnMut(B, T) -> B>(mut self, init: B, f: F) -> B {
        self.unyielded.fold(init, f)
    }

    #[inline]
    fn count(self) -> usize {
        self.len()
    }

    #[inline]
    fn last(mut self) -> Option<T> {
        self.next_back()
    }
}

impl<T, A: Allocator> DoubleEndedIterator for IntoIter<T, A> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        self.unyielded.pop_back()
    }

    #[inline]
    fn nth_back(&mut self, n: usize) -> Option<T> {
        self.unyielded.drop_back(n);
        self.next_back()
    }
}

impl<T, A: Allocator> ExactSizeIterator for IntoIter<T, A> {}

impl<T, A: Allocator> FusedIterator for IntoIter<T, A> {}

impl<T, A: Allocator> Drop for IntoIter<T, A> {
    #[inline]
    fn drop(&mut self) {
        // The buffer frees itself next, even if an element panics.
        self.unyielded.clear();
    }
}

impl<T, A: Allocator + Default> Default for IntoIter<T, A> {
    fn default() -> Self {
        GoVec::<T, Exact, A>::new_in(A::default()).into_iter()
    }
}

impl<T: Clone, A: Allocator + Clone> Clone for IntoIter<T, A> {
    fn clone(&self) -> Self {
        GoVec::<T, Exact, A>::from_slice_in(self.as_slice(), self.allocator().clone()).into_iter()
    }
}

impl<T, A: Allocator> AsRef<[T]> for IntoIter<T, A> {
    fn as_ref(&self) -> &[T] {
        self.as_slice()
    }
}

impl<T: fmt::Debug, A: Allocator> fmt::Debug for IntoIter<T, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("IntoIter").field(&self.as_slice()).finish()
    }
}
