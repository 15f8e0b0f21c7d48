//! Vectors in new blocks.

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

    /// What `vec![a, b]` expands to. Unlike `From`, it lets the elements coerce to an unsized type.
    #[doc(hidden)]
    #[inline]
    pub fn from_array<const N: usize>(elements: [T; N]) -> Self {
        let mut vec = Self::with_capacity(N);
        // SAFETY: there is room for `N`, and the write moves that many elements in.
        unsafe {
            vec.as_mut_ptr().cast::<[T; N]>().write(elements);
            vec.set_len(N);
        }
        vec
    }

    /// What `vec![element; count]` expands to.
    #[doc(hidden)]
    #[inline]
    pub fn from_elem(element: T, count: usize) -> Self
    where
        T: Clone,
    {
        if is_global::<A>() {
            // SAFETY: that is its condition.
            return unsafe { Self::repeat_through_std(element, count) };
        }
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
    fn clone_from(&mut self, source: &Self) {
        self.truncate(source.len);
        let (overwriting, extra) = source.split_at(self.len);
        self.clone_from_slice(overwriting);
        self.reserve_exact(extra.len());
        self.extend_from_slice(extra);
    }
}

impl<T, P: GrowthPolicy, A: ConstAllocator> FromIterator<T> for GoVec<T, P, A> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = items.into_iter();
        let buffer = Buffer::for_append_in::<P>(items.size_hint().0, A::NEW);
        let mut vec = Self { buffer, len: 0, policy: PhantomData };
        vec.extend(items);
        vec.buffer.collected::<I::IntoIter>();
        vec
    }
}
