//! Adding elements at the end.

use core::ops::RangeBounds;
use core::slice;

use allocator_api2::alloc::Allocator;

use super::vacant::{self, Vacant};
use super::{GoVec, bounds, specialize};
use crate::allocator::is_global;
use crate::policy::GrowthPolicy;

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
        if len == self.buffer.capacity() {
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
        other.buffer.cut();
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
    unsafe fn append_bytes_of(&mut self, elements: &[T]) {
        self.reserve(elements.len());
        // SAFETY: room is reserved, and a borrowed slice cannot lie in a block borrowed uniquely.
        unsafe {
            self.as_mut_ptr()
                .add(self.len)
                .copy_from_nonoverlapping(elements.as_ptr(), elements.len())
        };
        self.len += elements.len();
    }

    /// The body of `extend`.
    #[inline]
    pub(super) fn append_items<I: Iterator<Item = T>>(&mut self, mut items: I) {
        if let Some(run) = specialize::movable_slice::<_, A>(&items) {
            // SAFETY: the originals are not used again. The iterator is only dropped after this, and
            // the elements have no destructor.
            return unsafe { self.append_bytes_of(run) };
        }
        let promised = items.size_hint().0;
        // Filling the slots that the size hint promised in a loop of their own is faster only if the
        // optimiser vectorises that loop. An unoptimised build just reserves them.
        if cfg!(debug_assertions) {
            self.reserve(promised);
        } else if !self.reserve_vacant(promised).fill_from(&mut items) {
            return;
        }
        if const { is_large::<I>() } { self.push_each(&mut items) } else { self.push_each(items) }
    }

    /// Pushes every item. It reads the block's address and capacity only after a growth, because in an
    /// unoptimised build each such read is several calls.
    #[inline]
    fn push_each(&mut self, items: impl Iterator<Item = T>) {
        let (mut start, mut capacity) = (self.as_mut_ptr(), self.capacity());
        items.fold((), move |(), item| {
            let len = self.len;
            if len == capacity {
                self.buffer.grow_full::<P>();
                (start, capacity) = (self.as_mut_ptr(), self.capacity());
            }
            // SAFETY: `start` is the current block, whose slot `len` is spare. The length counts it
            // once it is written.
            unsafe { start.add(len).write(item) };
            self.len = len + 1;
        });
    }

    /// Reserves `count` slots after the last element, growing at most once, and returns them to be
    /// filled.
    #[inline]
    fn reserve_vacant(&mut self, count: usize) -> Vacant<'_, T> {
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
        self.reserve(other.len());
        // SAFETY: every branch needs room for `other`, which is reserved. The first also needs the
        // global allocator and the second a `Copy` type, which their conditions test.
        unsafe {
            // An optimised build turns the clone loop into a plain copy by itself. In an unoptimised
            // build, only std's specialisation can do that for every `Copy` type.
            if cfg!(debug_assertions) && is_global::<A>() {
                self.clone_through_std(other);
            } else if const { specialize::may_be_primitive::<T>() }
                && specialize::is_primitive::<T>()
            {
                self.append_bytes_of(other);
            } else {
                vacant::clone_after(self.buffer.start(), &mut self.len, other);
            }
        }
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
    #[track_caller]
    pub fn extend_from_within<R: RangeBounds<usize>>(&mut self, src: R) {
        let range = bounds::checked_range(src, self.len);
        self.reserve(range.len());
        // SAFETY: the range is within the length. With room reserved, appending neither moves the
        // block nor touches the slots below the length.
        let originals =
            unsafe { slice::from_raw_parts(self.as_ptr().add(range.start), range.len()) };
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
        if let Some(byte) = specialize::repeated_byte(&value) {
            // SAFETY: `value` is a primitive whose every byte is this one.
            return unsafe { self.reserve_vacant(missing).fill_with_byte(byte) };
        }
        self.reserve(missing);
        self.reserve_vacant(missing - 1).fill_with(|| value.clone());
        self.push(value);
    }
}

impl<T, P: GrowthPolicy, A: Allocator> Extend<T> for GoVec<T, P, A> {
    /// Grows once for the lower bound of the size hint, then as pushes do.
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        self.append_items(items.into_iter());
    }
}

impl<'a, T: Copy + 'a, P: GrowthPolicy, A: Allocator> Extend<&'a T> for GoVec<T, P, A> {
    #[inline]
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, items: I) {
        let items = items.into_iter();
        match specialize::borrowed_slice(&items) {
            // SAFETY: `T` is `Copy`.
            Some(run) => unsafe { self.append_bytes_of(run) },
            None => self.extend(items.copied()),
        }
    }
}

/// Whether an iterator is so large, as an array's can be, that it must be passed on by reference. An
/// unoptimised build copies it on the stack each time that it is passed by value.
#[inline(always)]
pub(super) const fn is_large<I>() -> bool {
    size_of::<I>() > 1024
}
