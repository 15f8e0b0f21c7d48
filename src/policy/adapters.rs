//! Facts about the Go program that Rust's types do not carry.

use core::marker::PhantomData;

use super::{Growth, GrowthPolicy};

/// `P` for a Go element that holds a pointer: a string, slice, map, interface, channel, function
/// or pointer, or a struct or array with one inside.
///
/// From Go 1.22 such blocks give 8 bytes to a header when they are larger than 512 bytes (128 on
/// 32-bit targets) and smaller than 32 KiB.
///
/// ```
/// use govec::policy::{Go1_22, WithPointers};
///
/// let mut handles: govec::GoVec<u64, WithPointers<Go1_22>> = govec::govec![0; 64];
/// handles.push(0);
/// assert_eq!(handles.capacity(), 143);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct WithPointers<P>(PhantomData<P>);

impl<P: GrowthPolicy> GrowthPolicy for WithPointers<P> {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        P::next_capacity(growth.with_pointers(true))
    }
}

/// `P` for a Go element of `BYTES` bytes, whatever the size of the Rust element.
///
/// ```
/// use govec::policy::{ElementSize, Go1_22};
///
/// // Rust's `Option<i32>` stands in for a Go `int32` with a sentinel.
/// let mut slots = govec::GoVec::<Option<i32>, ElementSize<4, Go1_22>>::new();
/// slots.push(None);
/// assert_eq!(slots.capacity(), 2);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ElementSize<const BYTES: usize, P>(PhantomData<P>);

impl<const BYTES: usize, P: GrowthPolicy> GrowthPolicy for ElementSize<BYTES, P> {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        P::next_capacity(Growth { element_size: BYTES, ..growth })
    }
}

/// `P` for a slice that never escapes its function, which Go 1.25 and later start in a 32-byte
/// stack buffer.
///
/// Go's compiler uses the buffer only for a variable's first `append(s, a, b, ...)`. A policy cannot
/// see call sites, so here every growth from length 0 that fits the buffer takes its capacity. The
/// elements still live in the vector's allocator.
///
/// ```
/// use govec::policy::{Go1_25, OnStack};
///
/// let mut local = govec::GoVec::<u64, OnStack<Go1_25>>::new();
/// local.push(1);
/// assert_eq!(local.capacity(), 4);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct OnStack<P>(PhantomData<P>);

const STACK_BUFFER_BYTES: usize = 32;

impl<P: GrowthPolicy> GrowthPolicy for OnStack<P> {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        match STACK_BUFFER_BYTES.checked_div(growth.element_size) {
            Some(slots) if growth.len == 0 && !growth.fits() && growth.required <= slots => slots,
            _ => P::next_capacity(growth),
        }
    }
}
