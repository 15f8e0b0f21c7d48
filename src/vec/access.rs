//! Reading a vector's length, pointer and elements, and the traits that view it as a slice.

use core::borrow::{Borrow, BorrowMut};
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut, Index, IndexMut};
use core::slice::{self, SliceIndex};
use core::{fmt, hint, ptr};

use allocator_api2::alloc::Allocator;

use super::GoVec;
use crate::policy::{GrowthPolicy, max_capacity};
use crate::raw::Notice;

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// The number of elements.
    #[inline]
    pub const fn len(&self) -> usize {
        // SAFETY: by the length invariant the elements fit one block. Saying so spares callers
        // their overflow checks.
        unsafe { hint::assert_unchecked(self.len <= const { max_capacity(size_of::<T>()) }) };
        self.len
    }

    /// Whether there are no elements.
    #[inline]
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The allocator that owns the block.
    #[inline]
    pub const fn allocator(&self) -> &A {
        self.buffer.allocator()
    }

    /// The elements, as `&vec[..]` gives them.
    #[inline(always)]
    pub const fn as_slice(&self) -> &[T] {
        // SAFETY: by the length invariant these slots hold elements.
        unsafe { &*ptr::slice_from_raw_parts(self.as_ptr(), self.len) }
    }

    /// The elements, as `&mut vec[..]` gives them.
    #[inline(always)]
    pub const fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: by the length invariant these slots hold elements that only we own.
        unsafe { &mut *ptr::slice_from_raw_parts_mut(self.as_mut_ptr(), self.len) }
    }

    /// The start of the block, or an aligned dangling pointer if there is none.
    ///
    /// It makes no reference to the elements, so pointers from earlier calls stay valid until the
    /// capacity changes.
    #[inline(always)]
    pub const fn as_ptr(&self) -> *const T {
        self.buffer.start().as_ptr()
    }

    /// [`as_ptr`](Self::as_ptr), for writing.
    #[inline(always)]
    pub const fn as_mut_ptr(&mut self) -> *mut T {
        self.buffer.start().as_ptr()
    }

    /// The slots after the last element. Fill some, then count them with [`set_len`](Self::set_len).
    ///
    /// ```
    /// let mut bytes = govec::Vec::with_capacity(4);
    /// bytes.spare_capacity_mut()[0].write(7u8);
    /// // SAFETY: the first slot was just written.
    /// unsafe { bytes.set_len(1) };
    /// assert_eq!(bytes, [7]);
    /// ```
    #[inline]
    pub fn spare_capacity_mut(&mut self) -> &mut [MaybeUninit<T>] {
        self.buffer.tell(Notice::SpareLent { len: self.len });
        let spare = self.capacity() - self.len;
        // SAFETY: by the length invariant the slots from `len` to the capacity are in the block.
        unsafe { slice::from_raw_parts_mut(self.as_mut_ptr().add(self.len).cast(), spare) }
    }

    /// Sets the length, and neither drops nor makes any element.
    ///
    /// # Safety
    /// `new_len` is at most the capacity, and the slots up to it hold elements that nothing else
    /// owns.
    #[inline]
    pub unsafe fn set_len(&mut self, new_len: usize) {
        debug_assert!(new_len <= self.capacity());
        self.buffer.note_peak_len(self.len);
        self.len = new_len;
    }
}

impl<T, P: GrowthPolicy, A: Allocator> Deref for GoVec<T, P, A> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.as_slice()
    }
}

impl<T, P: GrowthPolicy, A: Allocator> DerefMut for GoVec<T, P, A> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        self.as_mut_slice()
    }
}

impl<T, I: SliceIndex<[T]>, P: GrowthPolicy, A: Allocator> Index<I> for GoVec<T, P, A> {
    type Output = I::Output;

    #[inline]
    #[track_caller]
    fn index(&self, index: I) -> &I::Output {
        &self.as_slice()[index]
    }
}

impl<T, I: SliceIndex<[T]>, P: GrowthPolicy, A: Allocator> IndexMut<I> for GoVec<T, P, A> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        &mut self.as_mut_slice()[index]
    }
}

macro_rules! views {
    ($($view:ident<$target:ty>::$method:ident($($mutable:tt)?);)+) => {$(
        impl<T, P: GrowthPolicy, A: Allocator> $view<$target> for GoVec<T, P, A> {
            #[inline]
            fn $method(&$($mutable)? self) -> &$($mutable)? $target {
                self
            }
        }
    )+};
}

views! {
    AsRef<[T]>::as_ref();
    AsRef<Self>::as_ref();
    Borrow<[T]>::borrow();
    AsMut<[T]>::as_mut(mut);
    AsMut<Self>::as_mut(mut);
    BorrowMut<[T]>::borrow_mut(mut);
}

impl<'a, T, P: GrowthPolicy, A: Allocator> IntoIterator for &'a GoVec<T, P, A> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T, P: GrowthPolicy, A: Allocator> IntoIterator for &'a mut GoVec<T, P, A> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T: fmt::Debug, P: GrowthPolicy, A: Allocator> fmt::Debug for GoVec<T, P, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}
