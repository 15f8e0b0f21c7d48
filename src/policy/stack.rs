//! Slices that Go's compiler starts in a buffer on the stack.

use core::marker::PhantomData;

use super::{Era, Growth, GrowthPolicy, baselines};

const BUFFER_BYTES: usize = 32;

/// `P` for a slice that never escapes its function, which Go 1.25 and later start in a 32-byte
/// stack buffer.
///
/// Go's compiler uses the buffer only for a variable's first `append(s, a, b, ...)`: not for
/// `append(s, t...)`, and never under `-race` or `-gcflags=-N`. A policy cannot see call sites, so
/// here every growth from length 0 that fits the buffer takes its capacity. The elements still live
/// in the vector's allocator.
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
/// Go's compiler chooses from how the function is written, so this table lists cases and is not a rule.
/// It has the capacity that the caller sees, for elements of 8 bytes, as recorded from real Go.
///
/// | The function builds the slice | Length | Go 1.26.3 | Go 1.27.3 |
/// |---|--:|--:|--:|
/// | from nil, by single appends in a loop | 3 | 3 | 3 |
/// | from nil, by three single appends without a loop | 3 | 3 | 3 |
/// | from `[]T{}`, in a loop | 3 | 3 | 3 |
/// | from a literal of two, by one append in a loop | 3 | 3 | 3 |
/// | from a literal of two, by one append without a loop | 3 | 4 | 4 |
/// | from `make([]T, 0)`, in a loop | 3 | 4 | 4 |
/// | as in the first row, and has two `return`s | 3 | 4 | 4 |
/// | as in the first row, and takes `&s[0].field` | 3 | 3 | 4 |
/// | from nil, by `append(s, t...)` in a loop | 3 | 4 | 4 |
/// | as in the first row, and ranges over it | 3 | 3 | 4 |
/// | from nil, by `append(s, a, b, c)` in a loop | 6 | 8 | 8 |
/// | the same, and reads `cap(s)` | 6 | 6 | 6 |
///
/// This policy gives each 3 and the 6. Each 4 is the answer of `P` itself, and the 8 that of [`OnStack`].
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
