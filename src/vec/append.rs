//! Adding elements at the end.

use core::ops::{Range, RangeBounds};
use core::ptr;

use allocator_api2::alloc::Allocator;

use super::vacant::Vacant;
use super::{GoVec, bounds, specialize};
use crate::policy::GrowthPolicy;
use crate::raw::Notice;

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// Adds an element at the end: Go's `append(s, value)`. Amortised O(1).
    ///
    /// ```
    /// let mut numbers = govec::vec![1u64, 2, 3];
    /// numbers.push(4);
    /// assert_eq!((numbers.len(), numbers.capacity()), (4, 6));
    /// ```
    #[inline]
    pub fn push(&mut self, value: T) {
        let len = self.len;
        // With `==`, the compiler would take the capacity for the length in the code that frees the block
        // after a panic, and keep one more counter for that in a loop of pushes.
        if len >= self.buffer.capacity() {
            self.buffer.grow_full::<P>();
        }
        // SAFETY: slot `len` is spare now, and the length counts it once it is written.
        unsafe { self.as_mut_ptr().add(len).write(value) };
        self.len = len + 1;
    }

    /// [`push`](Self::push), returning the element in its new place.
    ///
    /// ```
    /// let mut numbers = govec::vec![1];
    /// *numbers.push_mut(2) *= 10;
    /// assert_eq!(numbers, [1, 20]);
    /// ```
    #[inline]
    #[must_use = "use `push` if the reference is not needed"]
    pub fn push_mut(&mut self, value: T) -> &mut T {
        let index = self.len;
        self.push(value);
        // SAFETY: `push` has just written the element at `index`, which is below the length.
        unsafe { &mut *self.as_mut_ptr().add(index) }
    }

    /// Moves all of `other`'s elements to the end. `other` keeps its capacity.
    ///
    /// ```
    /// let (mut front, mut back) = (govec::vec![1], govec::vec![2, 3]);
    /// front.append(&mut back);
    /// assert_eq!((&front[..], &back[..]), (&[1, 2, 3][..], &[][..]));
    /// ```
    #[inline]
    pub fn append(&mut self, other: &mut Self) {
        // SAFETY: `shorten` makes `other` give up the elements next, so each has one owner.
        unsafe { self.append_bytes_of(other) };
        other.shorten(0);
        other.buffer.tell(Notice::Cut);
    }

    /// Truncates to `new_len`, or grows to it once and fills with what `f` returns.
    ///
    /// ```
    /// let mut rows = govec::Vec::new();
    /// rows.resize_with(2, String::new);
    /// assert_eq!(rows, ["", ""]);
    /// ```
    pub fn resize_with<F: FnMut() -> T>(&mut self, new_len: usize, f: F) {
        match new_len.checked_sub(self.len) {
            Some(missing) => self.reserve_vacant(missing).fill_with(f),
            None => self.truncate(new_len),
        }
    }

    /// Appends a bitwise copy of `elements`, growing at most once.
    ///
    /// # Safety
    /// `T` is `Copy`, or the originals are not used as values again.
    #[inline]
    pub(super) unsafe fn append_bytes_of(&mut self, elements: &[T]) {
        let count = elements.len();
        // `memcpy` is slow at copying nothing on some processors.
        if count == 0 {
            return;
        }
        self.reserve(count);
        let from = elements as *const [T] as *const T;
        // SAFETY: room is reserved, and a borrowed slice cannot lie in a block borrowed uniquely.
        unsafe { ptr::copy_nonoverlapping(from, self.as_mut_ptr().add(self.len), count) };
        self.len += count;
    }

    /// Reserves `count` slots after the last element, growing at most once, and returns them to be
    /// filled.
    #[inline]
    pub(super) fn reserve_vacant(&mut self, count: usize) -> Vacant<'_, T> {
        self.reserve(count);
        debug_assert!(count <= self.capacity() - self.len);
        // SAFETY: `count` spare slots were reserved right after the last element.
        unsafe { Vacant::new(self.buffer.start(), &mut self.len, count) }
    }
}

impl<T: Clone, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// Appends a clone of each element, growing at most once: Go's `append(s, other...)`.
    ///
    /// ```
    /// let mut numbers = govec::vec![1u64, 2];
    /// numbers.extend_from_slice(&[3, 4, 5]);
    /// assert_eq!((numbers.len(), numbers.capacity()), (5, 6));
    /// ```
    #[inline]
    pub fn extend_from_slice(&mut self, other: &[T]) {
        if const { specialize::may_be_primitive::<T>() } && specialize::is_primitive::<T>() {
            // SAFETY: a primitive is `Copy`.
            return unsafe { self.append_bytes_of(other) };
        }
        self.reserve(other.len());
        // Only std can tell that any other type is `Copy`.
        if self.buffer.is_worth_lending(other.len()) {
            // SAFETY: room is reserved, and the test above is the other condition.
            return unsafe { self.lend(other.len(), |vec| vec.extend_from_slice(other)) };
        }
        self.reserve_vacant(other.len()).clone_from_slice(other);
    }

    /// Appends a clone of each of the vector's own elements in `src`, growing at most once.
    ///
    /// # Panics
    /// If the range is reversed or passes the end.
    ///
    /// ```
    /// let mut letters = govec::vec!['a', 'b', 'c'];
    /// letters.extend_from_within(..2);
    /// assert_eq!(letters, ['a', 'b', 'c', 'a', 'b']);
    /// ```
    #[inline]
    #[track_caller]
    pub fn extend_from_within<R: RangeBounds<usize>>(&mut self, src: R) {
        let Range { start, end } = bounds::checked_range(src, self.len);
        self.reserve(end - start);
        // SAFETY: the range is within the length. With room reserved, appending neither moves the
        // block nor touches the slots below the length.
        let originals =
            unsafe { &*ptr::slice_from_raw_parts(self.as_ptr().add(start), end - start) };
        self.extend_from_slice(originals);
    }

    /// Truncates to `new_len`, or grows to it once and fills with clones of `value`.
    ///
    /// ```
    /// let mut numbers = govec::vec![1];
    /// numbers.resize(3, 0);
    /// assert_eq!(numbers, [1, 0, 0]);
    /// ```
    #[inline]
    pub fn resize(&mut self, new_len: usize, value: T) {
        if new_len <= self.len {
            return self.truncate(new_len);
        }
        let missing = new_len - self.len;
        // Below this, the call of `memset` costs more than it saves.
        if missing > 16
            && let Some(byte) = specialize::repeated_byte(&value)
        {
            // SAFETY: `value` is a primitive whose every byte is this one.
            return unsafe { self.reserve_vacant(missing).fill_with_byte(byte) };
        }
        if missing > 1 {
            self.reserve(missing);
            self.reserve_vacant(missing - 1).fill_with(|| value.clone());
        }
        self.push(value);
    }
}
