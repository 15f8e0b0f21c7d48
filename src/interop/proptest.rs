//! Strategies for [`GoVec`] that vary the spare capacity as well as the contents.
//!
//! `any::<govec::Vec<T>>()` works too, with the parameters of std's `Vec`. As with `Vec`, a vector of
//! strategies is a strategy, `prop_shuffle` applies, and a vector of `bool` is a bit set.

use alloc::vec::Vec as StdVec;
use core::fmt::Debug;
use core::ops::RangeInclusive;

use proptest::arbitrary::functor::ArbitraryF1;
use proptest::arbitrary::{Arbitrary, any, any_with};
use proptest::bits::BitSetLike;
use proptest::collection::{SizeRange, VecStrategy, VecValueTree};
use proptest::strategy::{BoxedStrategy, Map, NewTree, Shuffleable, Strategy};
use proptest::test_runner::TestRunner;

use super::generate::{self, Fullness};
use crate::allocator::{Allocator, ConstAllocator};
use crate::policy::{Go1_22, Growth, Named};
use crate::{GoVec, GrowthPolicy, IntoIter};

type Parts<T> = (StdVec<T>, isize);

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
    (proptest::collection::vec(element, len), -15..=32).prop_map(|(elements, spare)| {
        generate::vector(elements, Fullness::Spare(spare.max(0).unsigned_abs()), || None)
    })
}

impl<T: Arbitrary + Debug, P: GrowthPolicy, A: ConstAllocator> Arbitrary for GoVec<T, P, A> {
    type Parameters = (SizeRange, T::Parameters);
    type Strategy = GoVecStrategy<T::Strategy, P, A>;

    fn arbitrary_with((len, element): Self::Parameters) -> Self::Strategy {
        vec(any_with::<T>(element), len)
    }
}

impl<T: Arbitrary + Debug, A: ConstAllocator> Arbitrary for IntoIter<T, A> {
    type Parameters = (SizeRange, T::Parameters);
    type Strategy = Map<GoVecStrategy<T::Strategy, Go1_22, A>, fn(GoVec<T, Go1_22, A>) -> Self>;

    fn arbitrary_with(parameters: Self::Parameters) -> Self::Strategy {
        any_with::<GoVec<T, Go1_22, A>>(parameters).prop_map(GoVec::into_iter)
    }
}

impl<T: Debug + 'static, P: GrowthPolicy + 'static, A: ConstAllocator + 'static> ArbitraryF1<T>
    for GoVec<T, P, A>
{
    type Parameters = SizeRange;

    fn lift1_with<S: Strategy<Value = T> + 'static>(
        element: S,
        len: SizeRange,
    ) -> BoxedStrategy<Self> {
        vec(element, len).boxed()
    }
}

impl<T: Debug + 'static, A: ConstAllocator + 'static> ArbitraryF1<T> for IntoIter<T, A> {
    type Parameters = SizeRange;

    fn lift1_with<S: Strategy<Value = T> + 'static>(
        element: S,
        len: SizeRange,
    ) -> BoxedStrategy<Self> {
        vec::<S, Go1_22, A>(element, len).prop_map(GoVec::into_iter).boxed()
    }
}

/// A growth that a real vector could ask its policy about: a push or a bulk append, of any size up to
/// the largest block.
impl Arbitrary for Growth {
    type Parameters = ();
    type Strategy = BoxedStrategy<Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        any::<(bool, [generate::Magnitude; 4])>()
            .prop_map(|(is_bulk, numbers)| generate::growth(numbers, is_bulk))
            .boxed()
    }
}

/// Any policy that [`Named`] can name.
impl Arbitrary for Named {
    type Parameters = ();
    type Strategy = BoxedStrategy<Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        any::<(u8, u8, u16)>()
            .prop_map(|(family, variant, number)| generate::named(family, variant, number))
            .boxed()
    }
}

/// Gives one value of each strategy, in order.
impl<S: Strategy, P: GrowthPolicy, A: ConstAllocator> Strategy for GoVec<S, P, A> {
    type Tree = Map<VecValueTree<S::Tree>, fn(StdVec<S::Value>) -> Self::Value>;
    type Value = GoVec<S::Value, P, A>;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let convert: fn(_) -> _ = GoVec::from;
        StdVec::from_iter(self).prop_map(convert).new_tree(runner)
    }
}

impl<T, P: GrowthPolicy, A: Allocator> Shuffleable for GoVec<T, P, A> {
    fn shuffle_len(&self) -> usize {
        self.len()
    }

    fn shuffle_swap(&mut self, first: usize, second: usize) {
        self.swap(first, second);
    }
}

/// The bits beyond the length count as clear.
impl<P: GrowthPolicy, A: ConstAllocator + Clone> BitSetLike for GoVec<bool, P, A> {
    fn new_bitset(bits: usize) -> Self {
        crate::govec![false; bits]
    }

    fn len(&self) -> usize {
        GoVec::len(self)
    }

    fn test(&self, bit: usize) -> bool {
        self.get(bit) == Some(&true)
    }

    fn set(&mut self, bit: usize) {
        self.resize(GoVec::len(self).max(bit + 1), false);
        self[bit] = true;
    }

    fn clear(&mut self, bit: usize) {
        if let Some(slot) = self.get_mut(bit) {
            *slot = false;
        }
    }
}
