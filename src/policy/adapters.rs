//! Facts about the Go program that Rust's types do not carry.

use core::marker::PhantomData;

use super::{Era, Growth, GrowthPolicy, Word};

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

/// `P` for a Go element of `BYTES` bytes, whatever the size of the Rust element.
///
/// On a 64-bit target, a Go pointer, function, map or channel has 8 bytes, a string or an interface
/// 16, and a slice or a `time.Time` 24. All of these also need [`WithPointers`].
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

/// `P` on one of Go's 32-bit targets, whatever this one is. There the header of Go 1.22 starts above
/// 128 bytes instead of 512.
///
/// ```
/// use govec::policy::{Arch32, Go1_22, WithPointers};
///
/// let mut names: govec::GoVec<u64, Arch32<WithPointers<Go1_22>>> = govec::govec![0; 16];
/// names.push(0);
/// assert_eq!(names.capacity(), 35);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arch32<P>(PhantomData<P>);

/// The Go release `P`, but doubling stops at `N` elements instead of at its own
/// [threshold](Era::threshold).
///
/// From Go 1.18 each later step adds `(capacity + 3 * N) / 4`, so the factor still falls smoothly
/// from 2. Before 1.18 it adds a quarter. A step adds at least one element, however small `N` is.
///
/// `P` may be wrapped in other adapters. A policy that does not use Go's formula is not affected.
///
/// ```
/// use govec::policy::{Go1_22, Threshold};
///
/// let mut numbers: govec::GoVec<u64, Threshold<1024, Go1_22>> = govec::govec![0; 512];
/// numbers.push(0);
/// assert_eq!(numbers.capacity(), 1024); // Go itself gives 848.
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Threshold<const N: usize, P>(PhantomData<P>);

macro_rules! impl_adapters {
    ($([$($generics:tt)*] $adapter:ty: $field:ident = $value:expr;)+) => {$(
        impl<$($generics)* P: GrowthPolicy> GrowthPolicy for $adapter {
            #[inline(always)]
            fn next_capacity(growth: Growth) -> usize {
                P::next_capacity(Growth { $field: $value, ..growth })
            }

            #[inline]
            fn restate(growth: Growth) -> Growth {
                P::restate(Growth { $field: $value, ..growth })
            }

            #[inline]
            fn go_era() -> Option<Era> {
                P::go_era()
            }
        }
    )+};
}

impl_adapters! {
    [] WithPointers<P>: has_pointers = true;
    [const BYTES: usize,] ElementSize<BYTES, P>: element_size = BYTES;
    [] Arch32<P>: word = Word::Bits32;
    [const N: usize,] Threshold<N, P>: threshold = Some(N);
}
