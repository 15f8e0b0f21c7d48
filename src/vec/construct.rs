//! Creating vectors: the constructors, `Clone`, and what the `vec!` macro calls.

use alloc::vec::Vec as StdVec;
use core::marker::PhantomData;

use allocator_api2::alloc::Allocator;

use super::{GoVec, specialize};
use crate::allocator::{ConstAllocator, is_global};
use crate::policy::GrowthPolicy;
use crate::raw::Buffer;

impl<T, P: GrowthPolicy, A: ConstAllocator> GoVec<T, P, A> {
    /// An empty vector. It allocates nothing.
    ///
    /// ```
    /// static NONE: govec::Vec<u8> = govec::Vec::new();
    /// assert_eq!(NONE.capacity(), 0);
    /// ```
    #[inline]
    #[must_use]
    pub const fn new() -> Self {
        Self::new_in(A::NEW)
    }

    /// An empty vector with room for exactly `capacity` elements: Go's `make([]T, 0, capacity)`.
    ///
    /// ```
    /// assert_eq!(govec::Vec::<u8>::with_capacity(13).capacity(), 13);
    /// ```
    #[inline]
    #[must_use]
    pub fn with_capacity(capacity: usize) -> Self {
        Self::with_capacity_in(capacity, A::NEW)
    }

    /// A vector of `length` elements, each made by calling `f` with its index, in rising order. The
    /// capacity is exactly the length, as for Go's `make` and a loop.
    ///
    /// ```
    /// let squares = govec::Vec::from_fn(5, |index| index * index);
    /// assert_eq!((&squares[..], squares.capacity()), (&[0, 1, 4, 9, 16][..], 5));
    /// ```
    #[inline]
    pub fn from_fn<F: FnMut(usize) -> T>(length: usize, f: F) -> Self {
        let mut vec = Self::with_capacity(length);
        vec.extend((0..length).map(f));
        vec
    }

    /// What `vec![a, b]` calls on the result of std's `vec!`. Only std's macro can write the elements
    /// to the heap without first copying all of them on the stack.
    #[doc(hidden)]
    #[inline]
    pub fn from_literal(mut elements: StdVec<T>) -> Self {
        if is_global::<A>() {
            // SAFETY: the test above shows that `A` is the global allocator.
            return unsafe { Self::made_by_std(elements) };
        }
        let mut vec = Self::with_capacity(elements.len());
        // SAFETY: std's vector forgets the originals next.
        unsafe {
            vec.append_bytes_of(&elements);
            elements.set_len(0);
        }
        vec
    }

    /// The function that `vec![element; count]` calls. Choosing it before the element is passed spares
    /// an unoptimised build a copy of the element on the stack.
    #[doc(hidden)]
    #[inline(always)]
    pub fn repeater() -> fn(T, usize) -> Self
    where
        T: Clone,
    {
        if is_global::<A>() { Self::repeat_through_std } else { Self::repeat_by_cloning }
    }

    /// Uses std's `vec!`, which recognises values that are all zero bytes and gets zeroed pages for
    /// them from the system, without writing to those pages.
    #[inline]
    fn repeat_through_std(element: T, count: usize) -> Self
    where
        T: Clone,
    {
        Self::from_literal(alloc::vec![element; count])
    }

    #[inline]
    fn repeat_by_cloning(element: T, count: usize) -> Self
    where
        T: Clone,
    {
        if specialize::repeated_byte(&element) == Some(0) {
            // Zeroed memory is already full of `element`, and the system can supply its pages
            // without writing to them.
            return Self {
                buffer: Buffer::zeroed_in(count, A::NEW),
                len: count,
                policy: PhantomData,
            };
        }
        let mut vec = Self::with_capacity(count);
        vec.resize(count, element);
        vec
    }
}

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// An empty vector that will allocate from `allocator`.
    ///
    /// Rust does not infer a default type parameter, so the policy must be spelled out.
    ///
    /// ```
    /// let arena = bumpalo::Bump::new();
    /// let mut bytes = govec::GoVec::<u8, govec::policy::Go1_22, _>::new_in(&arena);
    /// bytes.push(1);
    /// assert_eq!(bytes.capacity(), 8);
    /// ```
    #[inline]
    #[must_use]
    pub const fn new_in(allocator: A) -> Self {
        Self { buffer: Buffer::new_in(allocator), len: 0, policy: PhantomData }
    }

    /// An empty vector with room for exactly `capacity` elements from `allocator`.
    ///
    /// ```
    /// let arena = bumpalo::Bump::new();
    /// let bytes = govec::GoVec::<u8, govec::policy::Go1_22, _>::with_capacity_in(13, &arena);
    /// assert_eq!(bytes.capacity(), 13);
    /// ```
    #[inline]
    #[must_use]
    pub fn with_capacity_in(capacity: usize, allocator: A) -> Self {
        Self { buffer: Buffer::with_capacity_in(capacity, allocator), len: 0, policy: PhantomData }
    }

    #[inline]
    pub(super) fn from_slice_in(elements: &[T], allocator: A) -> Self
    where
        T: Clone,
    {
        let mut vec = Self::with_capacity_in(elements.len(), allocator);
        vec.extend_from_slice(elements);
        vec
    }
}

impl<T, P: GrowthPolicy, A: ConstAllocator> Default for GoVec<T, P, A> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Clone, P: GrowthPolicy, A: Allocator + Clone> Clone for GoVec<T, P, A> {
    #[inline]
    fn clone(&self) -> Self {
        Self::from_slice_in(self, self.allocator().clone())
    }

    /// Reuses the block and the elements' own resources where it can.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.assign_clones(source);
    }
}

impl<T: Clone, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// `clone_from`, for any allocator.
    #[inline(always)]
    pub(crate) fn assign_clones(&mut self, source: &[T]) {
        self.truncate(source.len());
        let (overwriting, extra) = source.split_at(self.len);
        self.clone_from_slice(overwriting);
        self.reserve_exact(extra.len());
        self.extend_from_slice(extra);
    }
}
