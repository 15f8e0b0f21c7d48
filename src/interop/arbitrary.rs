use arbitrary::{Arbitrary, Result, Unstructured};

use super::with_spare;
use crate::allocator::ConstAllocator;
use crate::{GoVec, GrowthPolicy};

/// One byte picks the spare capacity, from 0 to 31, and the rest is decoded as for `Vec`.
///
/// ```
/// use arbitrary::{Arbitrary, Unstructured};
///
/// let bytes = govec::Vec::<u8>::arbitrary(&mut Unstructured::new(&[5, 1, 7]))?;
/// assert_eq!((&bytes[..], bytes.capacity()), (&[7][..], 6));
/// # Ok::<(), arbitrary::Error>(())
/// ```
impl<'a, T: Arbitrary<'a>, P: GrowthPolicy, A: ConstAllocator> Arbitrary<'a> for GoVec<T, P, A> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let spare = spare(input)?;
        Ok(with_spare(input.arbitrary()?, spare))
    }

    fn arbitrary_take_rest(mut input: Unstructured<'a>) -> Result<Self> {
        let spare = spare(&mut input)?;
        Ok(with_spare(Arbitrary::arbitrary_take_rest(input)?, spare))
    }

    fn size_hint(_depth: usize) -> (usize, Option<usize>) {
        (0, None)
    }
}

fn spare(input: &mut Unstructured<'_>) -> Result<usize> {
    input.int_in_range(0..=31u8).map(usize::from)
}
