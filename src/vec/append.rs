//! Adding elements at the end.

use core::mem::MaybeUninit;
use core::ops::{ControlFlow, RangeBounds};
use core::slice;

use allocator_api2::alloc::Allocator;

use super::{GoVec, bounds};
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
        let _ = self.push_mut(value);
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
        let len = self.len;
        if len == self.capacity() {
            self.buffer.grow_full::<P>();
        }
        // SAFETY: slot `len` is spare now, and the length counts it once it is written.
        unsafe {
            let slot = self.as_mut_ptr().add(len);
            slot.write(value);
            self.len = len + 1;
            &mut *slot
        }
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
        self.reserve(other.len);
        // SAFETY: room is reserved, two vectors never share a block, and each length changes with
        // the ownership.
        unsafe {
            self.as_mut_ptr().add(self.len).copy_from_nonoverlapping(other.as_ptr(), other.len)
        };
        self.len += other.len;
        other.len = 0;
    }

    /// Truncates to `new_len`, or grows to it once and fills with what `f` returns.
    ///
    /// ```
    /// let mut rows = govec::Vec::new();
    /// rows.resize_with(2, String::new);
    /// assert_eq!(rows, ["", ""]);
    /// ```
    pub fn resize_with<F: FnMut() -> T>(&mut self, new_len: usize, mut f: F) {
        match new_len.checked_sub(self.len) {
            Some(missing) => self.append_with(missing, |_| f()),
            None => self.truncate(new_len),
        }
    }

    /// Grows once for `count` elements, and appends `make(0)`, `make(1)` and so on.
    #[inline]
    fn append_with(&mut self, count: usize, make: impl FnMut(usize) -> T) {
        self.reserve(count);
        // SAFETY: `count` spare slots were reserved right after the last element.
        unsafe {
            let slots = slice::from_raw_parts_mut(self.as_mut_ptr().add(self.len).cast(), count);
            fill_with(slots, &mut self.len, make);
        }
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
        self.append_with(other.len(), |index| other[index].clone());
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
        self.reserve(missing);
        self.append_with(missing - 1, |_| value.clone());
        self.push(value);
    }
}

impl<T, P: GrowthPolicy, A: Allocator> Extend<T> for GoVec<T, P, A> {
    /// Grows once for the lower bound of the size hint, then as pushes do.
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        let mut items = items.into_iter();
        let (promised, _) = items.size_hint();
        self.reserve(promised);
        // SAFETY: `promised` spare slots were reserved right after the last element.
        let filled_all = unsafe {
            let slots = slice::from_raw_parts_mut(self.as_mut_ptr().add(self.len).cast(), promised);
            fill_from(slots, &mut self.len, &mut items)
        };
        if filled_all {
            items.for_each(|item| self.push(item));
        }
    }
}

impl<'a, T: Copy + 'a, P: GrowthPolicy, A: Allocator> Extend<&'a T> for GoVec<T, P, A> {
    #[inline]
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, items: I) {
        self.extend(items.into_iter().copied());
    }
}

/// Adds its count to a length when dropped, by unwinding too. Counting in a local keeps the store
/// out of the loop.
struct Tally<'a> {
    len: &'a mut usize,
    written: usize,
}

impl Drop for Tally<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.len += self.written;
    }
}

// The two functions below take the slots as a `&mut` argument so that the compiler knows that
// nothing else refers to them. That is what turns a loop over plain data into `memcpy` or `memset`.

/// Writes `make(index)` to each slot in order, and adds the number written to `len`.
#[inline]
fn fill_with<T>(slots: &mut [MaybeUninit<T>], len: &mut usize, mut make: impl FnMut(usize) -> T) {
    let mut tally = Tally { len, written: 0 };
    while tally.written < slots.len() {
        slots[tally.written].write(make(tally.written));
        tally.written += 1;
    }
}

/// Moves items to the slots in order, and adds the number written to `len`. Returns whether the
/// slots ran out before the items did.
#[inline]
pub(super) fn fill_from<T>(
    slots: &mut [MaybeUninit<T>],
    len: &mut usize,
    items: &mut impl Iterator<Item = T>,
) -> bool {
    let mut tally = Tally { len, written: 0 };
    // Internal iteration lets adapters such as `Chain` run one tight loop for each part.
    slots.is_empty()
        || items
            .try_for_each(|item| {
                slots[tally.written].write(item);
                tally.written += 1;
                if tally.written < slots.len() {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            })
            .is_break()
}
