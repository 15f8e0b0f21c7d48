//! Handing a block from one owner to the next, without copying it where the allocator allows.

use alloc::boxed::Box;
use alloc::vec::Vec as StdVec;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ptr::{self, NonNull};
use core::slice;

use allocator_api2::alloc::Allocator;

use super::GoVec;
use crate::allocator::{ConstAllocator, is_global};
use crate::policy::GrowthPolicy;
use crate::raw::{Buffer, Ending, Notice};

/// These methods exist only for the global allocator. The raw parts carry no allocator, so whoever gets
/// them frees the block through the global one.
impl<T, P: GrowthPolicy> GoVec<T, P> {
    /// Takes over a block of the global allocator, such as a `Vec`'s.
    ///
    /// # Safety
    /// As for [`from_raw_parts_in`](Self::from_raw_parts_in), with the global allocator.
    ///
    /// ```
    /// let (start, len, capacity) = govec::vec![1, 2].into_raw_parts();
    /// // SAFETY: the parts come from a vector of the same type, and are used once.
    /// let again = unsafe { govec::Vec::from_raw_parts(start, len, capacity) };
    /// assert_eq!(again, [1, 2]);
    /// ```
    #[inline]
    pub unsafe fn from_raw_parts(ptr: *mut T, length: usize, capacity: usize) -> Self {
        // SAFETY: the caller upholds the contract of `from_raw_parts_in`, for the global allocator.
        unsafe { Self::from_raw_parts_in(ptr, length, capacity, allocator_api2::alloc::Global) }
    }

    /// The pointer, length and capacity. The caller now owns the block and the elements, and can
    /// pass them to [`from_raw_parts`](Self::from_raw_parts) here or on std's `Vec`.
    #[inline]
    #[must_use = "dropping the pointer leaks the block"]
    pub fn into_raw_parts(self) -> (*mut T, usize, usize) {
        let (start, len, capacity, _) = self.into_raw_parts_with_allocator();
        (start, len, capacity)
    }

    /// [`from_raw_parts`](Self::from_raw_parts), for a `NonNull`.
    ///
    /// # Safety
    /// As for [`from_raw_parts_in`](Self::from_raw_parts_in), with the global allocator.
    ///
    /// ```
    /// let (start, len, capacity) = govec::vec![1, 2].into_parts();
    /// // SAFETY: the parts come from a vector of the same type, and are used once.
    /// let again = unsafe { govec::Vec::from_parts(start, len, capacity) };
    /// assert_eq!(again, [1, 2]);
    /// ```
    #[inline]
    pub unsafe fn from_parts(ptr: NonNull<T>, length: usize, capacity: usize) -> Self {
        // SAFETY: the caller upholds the same contract as that of `from_raw_parts`.
        unsafe { Self::from_raw_parts(ptr.as_ptr(), length, capacity) }
    }

    /// [`into_raw_parts`](Self::into_raw_parts), with a `NonNull`.
    #[inline]
    #[must_use = "dropping the pointer leaks the block"]
    pub fn into_parts(self) -> (NonNull<T>, usize, usize) {
        let (start, len, capacity, _) = self.into_parts_with_allocator();
        (start, len, capacity)
    }
}

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// The elements in a `Box`. The global allocator's block is shrunk to fit and handed over; from
    /// any other allocator the elements move.
    ///
    /// ```
    /// let boxed: Box<[u8]> = govec::vec![1, 2].into_boxed_slice();
    /// assert_eq!(*boxed, [1, 2]);
    /// ```
    pub fn into_boxed_slice(mut self) -> Box<[T]> {
        if is_global::<A>() {
            self.shrink_to_fit();
        }
        let len = self.len;
        self.into_std(len, Ending::HandedOver).into_boxed_slice()
    }

    /// Converts to std's `Vec`. A block of the global allocator is handed over as it is. From any other
    /// allocator the elements move to a new block of `capacity`, which is at least the length.
    #[inline]
    pub(crate) fn into_std(self, capacity: usize, ending: Ending) -> StdVec<T> {
        if is_global::<A>() {
            let (buffer, len) = self.into_buffer();
            let (start, capacity, _) = buffer.into_raw_parts(len, ending);
            // SAFETY: on the global allocator, the block and length invariants are what
            // `from_raw_parts` requires.
            return unsafe { StdVec::from_raw_parts(start.as_ptr(), len, capacity) };
        }
        let (mut moved, len) = (StdVec::<T>::with_capacity(capacity), self.len);
        debug_assert!(len <= capacity);
        // SAFETY: the new block has room for the elements, and counts them once they are there.
        unsafe {
            let source = self.move_to(moved.as_mut_ptr(), ending);
            moved.set_len(len);
            drop(source);
        }
        moved
    }

    /// Takes over a block of `allocator`.
    ///
    /// # Safety
    /// - `ptr` is not null and is aligned for `T`.
    /// - Unless `capacity` or the size of `T` is zero, `ptr` is a live block of `allocator` that the
    ///   layout of `[T; capacity]` fits.
    /// - `length <= capacity`, and the first `length` slots hold elements.
    /// - Nothing else uses the block or the elements afterwards.
    #[inline]
    pub unsafe fn from_raw_parts_in(
        ptr: *mut T,
        length: usize,
        capacity: usize,
        allocator: A,
    ) -> Self {
        // SAFETY: the caller promises that `ptr` is not null, and upholds the rest of the same
        // contract.
        unsafe { Self::from_parts_in(NonNull::new_unchecked(ptr), length, capacity, allocator) }
    }

    /// [`from_raw_parts_in`](Self::from_raw_parts_in), for a `NonNull`.
    ///
    /// # Safety
    /// As for that function.
    #[inline]
    pub unsafe fn from_parts_in(
        ptr: NonNull<T>,
        length: usize,
        capacity: usize,
        allocator: A,
    ) -> Self {
        // SAFETY: the caller promises the block and length invariants.
        let buffer = unsafe { Buffer::from_raw_parts_in(ptr, capacity, allocator) };
        debug_assert!(length <= buffer.capacity());
        Self { buffer, len: length, policy: PhantomData }
    }

    /// The pointer, length, capacity and allocator, which the caller now owns.
    ///
    /// ```
    /// use govec::{GoVec, policy::Go1_22};
    ///
    /// let arena = bumpalo::Bump::new();
    /// let bytes = GoVec::<u8, Go1_22, _>::with_capacity_in(4, &arena);
    /// let (start, len, capacity, arena) = bytes.into_raw_parts_with_allocator();
    /// // SAFETY: the parts come from a vector of the same type, and are used once.
    /// let again = unsafe { GoVec::<u8, Go1_22, _>::from_raw_parts_in(start, len, capacity, arena) };
    /// assert_eq!(again.capacity(), 4);
    /// ```
    #[inline]
    #[must_use = "dropping the pointer leaks the block"]
    pub fn into_raw_parts_with_allocator(self) -> (*mut T, usize, usize, A) {
        let (start, len, capacity, allocator) = self.into_parts_with_allocator();
        (start.as_ptr(), len, capacity, allocator)
    }

    /// [`into_raw_parts_with_allocator`](Self::into_raw_parts_with_allocator), with a `NonNull`.
    #[inline]
    #[must_use = "dropping the pointer leaks the block"]
    pub fn into_parts_with_allocator(self) -> (NonNull<T>, usize, usize, A) {
        let (buffer, len) = self.into_buffer();
        let (start, capacity, allocator) = buffer.into_raw_parts(len, Ending::HandedOver);
        (start, len, capacity, allocator)
    }

    /// Shrinks to fit and gives the block to allocator-api2's `Box`, which takes any allocator.
    ///
    /// ```
    /// let arena = bumpalo::Bump::new();
    /// let mut bytes = govec::GoVec::<u8, govec::policy::Go1_22, _>::new_in(&arena);
    /// bytes.push(1);
    /// assert_eq!(*bytes.into_boxed_slice_in(), [1]);
    /// ```
    pub fn into_boxed_slice_in(mut self) -> allocator_api2::boxed::Box<[T], A> {
        self.shrink_to_fit();
        // This `Box` deallocates even an empty slice, so that needs a real block. It is allocated
        // first, so that `self` is still dropped if the allocator panics.
        let empty = (size_of_val(self.as_slice()) == 0).then(|| self.buffer.allocate_empty());
        let (start, len, _, allocator) = self.into_raw_parts_with_allocator();
        let elements = ptr::slice_from_raw_parts_mut(empty.map_or(start, NonNull::as_ptr), len);
        // SAFETY: after shrinking, the layout of `[T; len]` fits the block, which is `allocator`'s.
        unsafe { allocator_api2::boxed::Box::from_raw_in(elements, allocator) }
    }

    /// Leaks the vector, and returns its elements. The block is never freed and the allocator is never
    /// dropped.
    ///
    /// ```
    /// let table: &'static mut [u8] = govec::vec![1, 2].leak();
    /// assert_eq!(table, [1, 2]);
    /// # // SAFETY: the capacity was the length. This keeps leak detectors quiet.
    /// # drop(unsafe { Box::from_raw(table) });
    /// ```
    #[inline]
    pub fn leak<'a>(self) -> &'a mut [T]
    where
        A: 'a,
    {
        let mut vec = ManuallyDrop::new(self);
        // SAFETY: by the length invariant these slots hold elements. The allocator is never dropped, so
        // its block stays valid for `'a`.
        unsafe { slice::from_raw_parts_mut(vec.as_mut_ptr(), vec.len) }
    }

    /// The same vector under another policy. Nothing is copied and the capacity stays.
    ///
    /// ```
    /// let mut numbers = govec::vec![0u64; 512].with_policy::<govec::policy::Go1_17>();
    /// numbers.push(0);
    /// assert_eq!(numbers.capacity(), 1024);
    /// ```
    #[inline]
    #[must_use]
    pub fn with_policy<Q: GrowthPolicy>(self) -> GoVec<T, Q, A> {
        let (buffer, len) = self.into_buffer();
        GoVec { buffer, len, policy: PhantomData }
    }

    /// The buffer, and how many elements in it the caller now owns.
    #[inline]
    pub(super) fn into_buffer(self) -> (Buffer<T, A>, usize) {
        let vec = ManuallyDrop::new(self);
        // SAFETY: `vec` is never dropped, so the buffer moves out and is not duplicated.
        (unsafe { ptr::read(&vec.buffer) }, vec.len)
    }

    /// Moves every element to `destination`, and returns the emptied buffer. The caller should drop the
    /// buffer only once the elements have a new owner, so that they do not leak if the allocator
    /// panics.
    ///
    /// # Safety
    /// `destination` is writable for `len` elements, and lies outside the block.
    #[inline]
    pub(super) unsafe fn move_to(self, destination: *mut T, ending: Ending) -> Buffer<T, A> {
        let (buffer, len) = self.into_buffer();
        buffer.tell(Notice::Ended { len, ending });
        // SAFETY: by the length invariant the block starts with `len` elements, and the caller promises
        // room for them outside it. A buffer drops no elements, so none is dropped twice.
        unsafe { destination.copy_from_nonoverlapping(buffer.start().as_ptr(), len) };
        buffer
    }
}

impl<T, P: GrowthPolicy, A: Allocator, const N: usize> GoVec<[T; N], P, A> {
    /// The same block as a vector of the arrays' elements.
    ///
    /// # Panics
    /// If the length overflows `usize`, which can happen only with a zero-sized `T`.
    ///
    /// ```
    /// assert_eq!(govec::vec![[1, 2], [3, 4]].into_flattened(), [1, 2, 3, 4]);
    /// ```
    #[track_caller]
    pub fn into_flattened(self) -> GoVec<T, P, A> {
        let len = self.len.checked_mul(N).expect("vec len overflow");
        GoVec { buffer: self.into_buffer().0.into_flattened(), len, policy: PhantomData }
    }
}

/// The capacity stays. If `A` is the global allocator the block is taken over, and otherwise the
/// elements move.
impl<T, P: GrowthPolicy, A: ConstAllocator> From<StdVec<T>> for GoVec<T, P, A> {
    #[inline]
    fn from(mut vec: StdVec<T>) -> Self {
        let (len, capacity) = (vec.len(), vec.capacity());
        if is_global::<A>() {
            let mut vec = ManuallyDrop::new(vec);
            // SAFETY: `Vec` guarantees the block and length invariants on the global allocator, and
            // `vec` is never dropped.
            return unsafe { Self::from_raw_parts_in(vec.as_mut_ptr(), len, capacity, A::NEW) };
        }
        let buffer = Buffer::replacement_in(capacity, A::NEW);
        // SAFETY: the new block has room for the elements, and the old owner stops counting them.
        unsafe {
            vec.set_len(0);
            vec.as_ptr().copy_to_nonoverlapping(buffer.start().as_ptr(), len);
        }
        Self { buffer, len, policy: PhantomData }
    }
}

/// The capacity stays. If `A` is the global allocator the block is handed over, and otherwise the
/// elements move.
impl<T, P: GrowthPolicy, A: Allocator> From<GoVec<T, P, A>> for StdVec<T> {
    #[inline]
    fn from(vec: GoVec<T, P, A>) -> Self {
        let capacity = vec.capacity();
        vec.into_std(capacity, Ending::HandedOver)
    }
}
