//! Slices that Go's compiler starts in a buffer on the stack.

use core::marker::PhantomData;

use super::{Era, Growth, GrowthPolicy, baselines};

const BUFFER_BYTES: usize = 32;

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

/// `P` for a slice that Go 1.26 and later build in the stack buffer and move to the heap when the function
/// returns it. Up to 32 bytes, each growth takes the size class of what is needed, and never doubles.
///
/// Go's compiler does this for a slice that starts as nil or a literal, is appended to in a loop or
/// several times, and leaves by one `return`. If an append adds several elements, the function must
/// also read `cap(s)`. A slice from `make`, or with two `return`s, follows `P` itself. So from Go 1.27
/// does one that the function ranges over, or of whose elements it takes a field's address.
///
/// ```
/// use govec::policy::{EscapesLate, Go1_26};
///
/// let mut returned = govec::GoVec::<i64, EscapesLate<Go1_26>>::new();
/// (0..3).for_each(|number| returned.push(number));
/// assert_eq!(returned.capacity(), 3);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct EscapesLate<P>(PhantomData<P>);

/// How many elements the buffer holds, if this growth ends inside it.
#[inline]
fn slots(growth: Growth) -> Option<usize> {
    BUFFER_BYTES
        .checked_div(growth.element_size)
        .filter(|&slots| !growth.fits() && growth.required <= slots)
}

/// The capacity that [`OnStack`] gives, or `None` if the growth goes to the heap.
#[inline]
pub(super) fn on_stack(growth: Growth) -> Option<usize> {
    if growth.len == 0 { slots(growth) } else { None }
}

/// The capacity that [`EscapesLate`] gives, or `None` if the growth goes to the heap.
#[inline]
pub(super) fn escapes_late(growth: Growth) -> Option<usize> {
    slots(growth).map(|_| baselines::classed(growth.required, growth))
}

macro_rules! impl_adapters {
    ($($adapter:ident: $rule:ident;)+) => {$(
        impl<P: GrowthPolicy> GrowthPolicy for $adapter<P> {
            #[cfg_attr(not(unoptimised), inline(always))]
            fn next_capacity(growth: Growth) -> usize {
                $rule(P::restate(growth)).unwrap_or_else(|| P::next_capacity(growth))
            }

            #[inline]
            fn restate(growth: Growth) -> Growth {
                P::restate(growth)
            }

            #[inline]
            fn go_era() -> Option<Era> {
                P::go_era()
            }
        }
    )+};
}

impl_adapters! {
    OnStack: on_stack;
    EscapesLate: escapes_late;
}
