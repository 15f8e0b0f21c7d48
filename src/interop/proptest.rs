//! Strategies for [`GoVec`] that vary the spare capacity as well as the contents.
//!
//! `any::<govec::Vec<T>>()` works too, with the parameters of std's `Vec`.

use core::fmt::Debug;
use core::ops::RangeInclusive;

use proptest::arbitrary::{Arbitrary, any_with};
use proptest::collection::{SizeRange, VecStrategy};
use proptest::strategy::{Map, Strategy};

use super::with_spare;
use crate::allocator::ConstAllocator;
use crate::{GoVec, GrowthPolicy};

type Parts<T> = (alloc::vec::Vec<T>, isize);

/// The strategy that [`vec()`] returns.
pub type GoVecStrategy<S, P, A> = Map<
    (VecStrategy<S>, RangeInclusive<isize>),
    fn(Parts<<S as Strategy>::Value>) -> GoVec<<S as Strategy>::Value, P, A>,
>;

/// Vectors of `len` elements with up to 32 spare slots. A third are full, so that the next push
/// grows. They shrink towards short and full.
///
/// ```
/// use proptest::{prelude::*, test_runner::TestRunner};
///
/// let digits = govec::proptest::vec(0..10u8, 1..20);
/// TestRunner::new(ProptestConfig { failure_persistence: None, ..Default::default() })
///     .run(&digits, |mut digits: govec::Vec<u8>| {
///         digits.push(10);
///         prop_assert_eq!(digits.iter().max(), Some(&10));
///         Ok(())
///     })
///     .unwrap();
/// ```
pub fn vec<S: Strategy, P: GrowthPolicy, A: ConstAllocator>(
    element: S,
    len: impl Into<SizeRange>,
) -> GoVecStrategy<S, P, A> {
    (proptest::collection::vec(element, len), -15..=32)
        .prop_map(|(elements, spare)| with_spare(elements, spare.max(0).unsigned_abs()))
}

impl<T: Arbitrary + Debug, P: GrowthPolicy, A: ConstAllocator> Arbitrary for GoVec<T, P, A> {
    type Parameters = (SizeRange, T::Parameters);
    type Strategy = GoVecStrategy<T::Strategy, P, A>;

    fn arbitrary_with((len, element): Self::Parameters) -> Self::Strategy {
        vec(any_with::<T>(element), len)
    }
}
