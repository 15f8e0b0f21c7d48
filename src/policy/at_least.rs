//! A floor under another policy's answers.

use core::marker::PhantomData;

use super::{Era, Growth, GrowthPolicy};

/// `P`'s answer, and never less than `N` elements. So `N` is the first capacity, unless `P` gives
/// more.
///
/// `N` is not rounded to a size class. Requests for an exact capacity, such as `with_capacity`, do
/// not ask the policy, and so may get less.
///
/// ```
/// use govec::policy::{AtLeast, RustStd};
///
/// let mut numbers = govec::GoVec::<u64, AtLeast<16, RustStd>>::new();
/// numbers.push(1);
/// assert_eq!(numbers.capacity(), 16);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AtLeast<const N: usize, P>(PhantomData<P>);

impl<const N: usize, P: GrowthPolicy> GrowthPolicy for AtLeast<N, P> {
    #[inline(always)]
    fn next_capacity(growth: Growth) -> usize {
        raised(P::next_capacity(growth), N, growth)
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

/// `answer`, or `floor` if that is more and the vector has to grow.
#[inline(always)]
pub(super) fn raised(answer: usize, floor: usize, growth: Growth) -> usize {
    if answer < floor && !growth.fits() { floor } else { answer }
}
