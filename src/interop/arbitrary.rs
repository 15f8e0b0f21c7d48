use arbitrary::{Arbitrary, Result, Unstructured};

use super::generate::{self, Fullness};
use crate::allocator::ConstAllocator;
use crate::policy::{Growth, Named};
use crate::slice::Aliases;
use crate::{GoSlice, GoVec, GrowthPolicy};

/// The first byte picks the capacity, and the elements are decoded as for `Vec`.
///
/// A first byte below 192 gives 0 to 31 spare slots. A higher byte gives a capacity of up to 1 MiB, at
/// or next to a size where Go's growth changes. A second byte then says whether to fill the vector:
/// three in four are full or nearly full, unless the capacity is above 50,000 elements. The added
/// elements are the value that an empty input decodes to.
///
/// For each KiB that those bytes add to the vector, one more byte of input is skipped, as far as there is
/// any. So however many vectors a value holds, and however they are nested, they add at most 1 KiB for
/// each byte of input, and 2 MiB for the vector at which the input ends. What an added element owns on
/// the heap is judged by its `size_hint`.
///
/// A vector's `Debug` form does not show its capacity. That of `check::Input` does, with the feature
/// `check`.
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
        let fullness = fullness::<T>(input)?;
        Ok(generate::vector(input.arbitrary()?, fullness, blank))
    }

    fn arbitrary_take_rest(mut input: Unstructured<'a>) -> Result<Self> {
        let fullness = fullness::<T>(&mut input)?;
        Ok(generate::vector(Arbitrary::arbitrary_take_rest(input)?, fullness, blank))
    }

    fn size_hint(_depth: usize) -> (usize, Option<usize>) {
        (0, None)
    }
}

fn fullness<'a, T: Arbitrary<'a>>(input: &mut Unstructured) -> Result<Fullness> {
    // A boxed value takes about as much memory as it would take input, and a block has a least cost.
    let (least, most) = T::size_hint(0);
    let owned_bytes = if core::mem::needs_drop::<T>() { most.unwrap_or(least).max(64) } else { 0 };
    let fullness =
        Fullness::choose::<T>(input.arbitrary()?, || input.arbitrary().unwrap_or(0), owned_bytes);
    // The input is all that the vectors of one value share, so it is what bounds their total.
    input.bytes((fullness.bytes::<T>(owned_bytes) / 1024).min(input.len()))?;
    Ok(fullness)
}

/// The value that an empty input decodes to, if there is one.
fn blank<'a, T: Arbitrary<'a>>() -> Option<T> {
    T::arbitrary(&mut Unstructured::new(&[])).ok()
}

/// A growth that a real vector could ask its policy about: a push or a bulk append, of any size up to
/// the largest block.
impl<'a> Arbitrary<'a> for Growth {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let is_bulk = input.arbitrary()?;
        Ok(generate::growth(input.arbitrary()?, is_bulk))
    }
}

/// Any policy that [`Named`] can name.
impl<'a> Arbitrary<'a> for Named {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        Ok(generate::named(input.arbitrary()?, input.arbitrary()?, input.arbitrary()?))
    }
}

/// Nil, or a part of an array, which may have elements before it and in its spare capacity.
impl<'a, T: Arbitrary<'a>, P: GrowthPolicy> Arbitrary<'a> for GoSlice<T, P> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let Aliases([slice]) = input.arbitrary()?;
        Ok(slice)
    }
}
