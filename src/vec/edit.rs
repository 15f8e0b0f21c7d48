//! Inserting and removing by position.

use core::ptr;

use allocator_api2::alloc::Allocator;

use super::{GoVec, bounds};
use crate::policy::GrowthPolicy;
use crate::raw::Notice;

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// Puts `element` at `index`, shifting the later ones up: Go's `slices.Insert`. O(len - index).
    ///
    /// # Panics
    /// If `index > len`.
    ///
    /// ```
    /// let mut letters = govec::vec!['a', 'c'];
    /// letters.insert(1, 'b');
    /// assert_eq!(letters, ['a', 'b', 'c']);
    /// ```
    #[inline]
    #[track_caller]
    pub fn insert(&mut self, index: usize, element: T) {
        let _ = self.insert_mut(index, element);
    }

    /// [`insert`](Self::insert), returning the element in its new place.
    ///
    /// # Panics
    /// If `index > len`.
    ///
    /// ```
    /// let mut numbers = govec::vec![2];
    /// *numbers.insert_mut(0, 0) += 1;
    /// assert_eq!(numbers, [1, 2]);
    /// ```
    #[inline]
    #[track_caller]
    #[must_use = "use `insert` if the reference is not needed"]
    pub fn insert_mut(&mut self, index: usize, element: T) -> &mut T {
        let len = self.len;
        bounds::check_position("insertion", index, len);
        if len == self.capacity() {
            self.buffer.grow_full::<P>();
        }
        // SAFETY: `index <= len < capacity`, so the shift stays in the block. The write fills the
        // slot that it vacates, which restores the length invariant.
        unsafe {
            let slot = self.as_mut_ptr().add(index);
            if index != len {
                slot.copy_to(slot.add(1), len - index);
            }
            slot.write(element);
            self.len = len + 1;
            self.buffer.tell(Notice::Shifted { index, edited: 1, tail: len - index });
            &mut *slot
        }
    }

    /// Takes the element at `index`, shifting the later ones down. O(len - index).
    ///
    /// # Panics
    /// If `index >= len`.
    ///
    /// ```
    /// let mut letters = govec::vec!['a', 'b', 'c'];
    /// assert_eq!(letters.remove(0), 'a');
    /// assert_eq!(letters, ['b', 'c']);
    /// ```
    #[inline]
    #[track_caller]
    pub fn remove(&mut self, index: usize) -> T {
        bounds::check_element("removal", index, self.len);
        let last = self.len - 1;
        // SAFETY: `index <= last`, so both hold elements. The shift covers the one read out, which
        // restores the length invariant for one element fewer.
        unsafe {
            let slot = self.as_mut_ptr().add(index);
            let removed = slot.read();
            slot.copy_from(slot.add(1), last - index);
            self.shorten(last);
            self.buffer.tell(Notice::Shifted { index, edited: 1, tail: last - index });
            removed
        }
    }

    /// [`remove`](Self::remove), with `None` in place of a panic.
    ///
    /// ```
    /// let mut letters = govec::vec!['a', 'b'];
    /// assert_eq!((letters.try_remove(0), letters.try_remove(1)), (Some('a'), None));
    /// assert_eq!(letters, ['b']);
    /// ```
    #[inline]
    pub fn try_remove(&mut self, index: usize) -> Option<T> {
        if index < self.len { Some(self.remove(index)) } else { None }
    }

    /// Takes the element at `index` and moves the last one into its place. O(1).
    ///
    /// # Panics
    /// If `index >= len`.
    ///
    /// ```
    /// let mut letters = govec::vec!['a', 'b', 'c'];
    /// assert_eq!(letters.swap_remove(0), 'a');
    /// assert_eq!(letters, ['c', 'b']);
    /// ```
    #[inline]
    #[track_caller]
    pub fn swap_remove(&mut self, index: usize) -> T {
        bounds::check_element("swap_remove", index, self.len);
        let last = self.len - 1;
        // SAFETY: `index <= last`, so both hold elements. The last one is copied as bytes: reading
        // it as a `T` would reborrow a `&mut` element that may be the very one being returned.
        unsafe {
            let start = self.as_mut_ptr();
            let removed = start.add(index).read();
            start.add(index).copy_from(start.add(last), 1);
            self.shorten(last);
            removed
        }
    }

    /// Takes the last element, if there is one. The capacity stays.
    ///
    /// ```
    /// let mut stack = govec::vec![1];
    /// assert_eq!((stack.pop(), stack.pop()), (Some(1), None));
    /// ```
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        if self.len == 0 {
            return None;
        }
        self.shorten(self.len - 1);
        // SAFETY: by the length invariant this slot holds an element, which the length no longer
        // counts. The hint lets a push that follows skip its capacity check.
        unsafe {
            core::hint::assert_unchecked(self.len < self.capacity());
            Some(self.as_ptr().add(self.len).read())
        }
    }

    /// Takes the last element if `predicate` accepts it.
    ///
    /// ```
    /// let mut stack = govec::vec![1, 2];
    /// assert_eq!(stack.pop_if(|top| *top == 2), Some(2));
    /// assert_eq!(stack.pop_if(|top| *top == 2), None);
    /// ```
    #[inline]
    pub fn pop_if(&mut self, predicate: impl FnOnce(&mut T) -> bool) -> Option<T> {
        if self.last_mut().is_some_and(predicate) { self.pop() } else { None }
    }

    /// Drops all but the first `len` elements. The capacity stays.
    ///
    /// ```
    /// let mut numbers = govec::vec![1, 2, 3];
    /// numbers.truncate(1);
    /// assert_eq!((&numbers[..], numbers.capacity()), (&[1][..], 3));
    /// ```
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        if len > self.len {
            return;
        }
        let excess = self.len - len;
        self.shorten(len);
        if excess != 0 {
            self.buffer.tell(Notice::Cut);
        }
        // SAFETY: these elements were ours, and the length stopped counting them before any of
        // their drops can panic.
        unsafe { ptr::slice_from_raw_parts_mut(self.as_mut_ptr().add(len), excess).drop_in_place() }
    }

    /// Drops every element. The capacity stays, as with Go's `s = s[:0]`.
    #[inline]
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Moves the elements from `at` on into a new vector of exactly that capacity.
    ///
    /// # Panics
    /// If `at > len`.
    ///
    /// ```
    /// let mut head = govec::vec![1, 2, 3];
    /// assert_eq!(head.split_off(1), [2, 3]);
    /// assert_eq!(head, [1]);
    /// ```
    #[track_caller]
    #[must_use = "use `truncate` if the tail is not needed"]
    pub fn split_off(&mut self, at: usize) -> Self
    where
        A: Clone,
    {
        self.split_off_in(at, self.allocator().clone())
    }

    /// [`split_off`](Self::split_off), with the allocator of the tail.
    #[track_caller]
    #[inline(always)]
    pub(crate) fn split_off_in(&mut self, at: usize, allocator: A) -> Self {
        bounds::check_position("`at` split", at, self.len);
        let count = self.len - at;
        let mut tail = Self::with_capacity_in(count, allocator);
        // SAFETY: `at..len` hold elements, the new block has room for them, and each length changes
        // with the ownership.
        unsafe { tail.as_mut_ptr().copy_from_nonoverlapping(self.as_ptr().add(at), count) };
        self.shorten(at);
        self.buffer.tell(Notice::Cut);
        tail.len = count;
        tail
    }
}
