//! A vector as an input, which shows its capacity when a test fails.

use alloc::format;
use core::fmt::{self, Debug};
use core::mem::needs_drop;

use arbitrary::Unstructured;
use proptest::prelude::any;
use proptest::strategy::{BoxedStrategy, Strategy};

use crate::allocator::{Allocator, ConstAllocator, Global};
use crate::interop::generate::{self, Fullness};
use crate::policy::Go1_22;
use crate::{GoVec, GrowthPolicy};

/// A vector for your own fuzz target or property test, whose `Debug` form has its length and capacity.
///
/// A quarter of them have a capacity at one of Go's thresholds, and most of those are full or nearly so.
/// It is not `Clone`, since a vector's clone has another capacity.
///
/// ```
/// use govec::check::Input;
///
/// let input: Input<u8> = arbitrary::Unstructured::new(&[5, 1, 7]).arbitrary()?;
/// assert_eq!(format!("{input:?}"), "Input { len: 1, capacity: 6, elements: [7] }");
/// let Input(mut bytes) = input;
/// bytes.push(8);
/// # Ok::<(), arbitrary::Error>(())
/// ```
pub struct Input<T, P: GrowthPolicy = Go1_22, A: Allocator = Global>(pub GoVec<T, P, A>);

impl<T: Debug, P: GrowthPolicy, A: Allocator> Debug for Input<T, P, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input")
            .field("len", &self.0.len())
            .field("capacity", &self.0.capacity())
            // Fuzzers print with `{:#?}`, which would give each of thousands of elements a line.
            .field("elements", &format_args!("{:?}", self.0))
            .finish()
    }
}

/// It is decoded as the vector itself is.
impl<'a, T, P: GrowthPolicy, A: ConstAllocator> arbitrary::Arbitrary<'a> for Input<T, P, A>
where
    T: arbitrary::Arbitrary<'a>,
{
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        input.arbitrary().map(Self)
    }

    fn arbitrary_take_rest(input: Unstructured<'a>) -> arbitrary::Result<Self> {
        GoVec::arbitrary_take_rest(input).map(Self)
    }
}

/// A vector that must be long is filled up with clones of one element, unless those would own more
/// than about 1 MiB. It shrinks towards short and full.
impl<T, P, A> proptest::arbitrary::Arbitrary for Input<T, P, A>
where
    T: proptest::arbitrary::Arbitrary + Clone + 'static,
    P: GrowthPolicy + 'static,
    A: ConstAllocator + 'static,
{
    type Parameters = ();
    type Strategy = BoxedStrategy<Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        let elements = proptest::collection::vec(any::<T>(), 0..32);
        let build = |(elements, choices, filler): (_, [u8; 2], T)| {
            // Its printed form is the only measure of what an element of any type owns.
            let owned_bytes = if needs_drop::<T>() { format!("{filler:?}").len() } else { 0 };
            let fullness = Fullness::choose::<T>(choices[0], || choices[1], owned_bytes);
            Self(generate::vector(elements, fullness, || Some(filler.clone())))
        };
        (elements, any::<[u8; 2]>(), any::<T>()).prop_map(build).boxed()
    }
}
