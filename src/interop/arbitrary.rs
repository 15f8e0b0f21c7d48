use alloc::vec::Vec as StdVec;
use core::fmt;

use arbitrary::{Arbitrary, Result, Unstructured};

use super::generate::{self, Shape};
use crate::allocator::ConstAllocator;
use crate::policy::{Go1_22, Growth, Named};
use crate::{GoSlice, GoVec, GrowthPolicy};

/// One byte picks the capacity, and the rest is decoded as for `Vec`. Below 192 the byte gives 0 to
/// 31 spare slots. From there it gives a capacity at or next to one of Go's thresholds, up to 1 MiB.
/// A second byte then says whether to fill the vector, or nearly so, as three in four do up to 50,000
/// elements. It is filled with what an empty input decodes to.
///
/// A vector prints without its capacity. With the feature `check`, `check::Input` prints with it.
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
        let shape = shape::<T>(input)?;
        Ok(generate::vector(input.arbitrary()?, shape, blank))
    }

    fn arbitrary_take_rest(mut input: Unstructured<'a>) -> Result<Self> {
        let shape = shape::<T>(&mut input)?;
        Ok(generate::vector(Arbitrary::arbitrary_take_rest(input)?, shape, blank))
    }

    fn size_hint(_depth: usize) -> (usize, Option<usize>) {
        (0, None)
    }
}

fn shape<T>(input: &mut Unstructured) -> Result<Shape> {
    Ok(Shape::choose::<T>(input.arbitrary()?, || input.arbitrary().unwrap_or(0)))
}

fn blank<'a, T: Arbitrary<'a>>() -> Option<T> {
    T::arbitrary(&mut Unstructured::new(&[])).ok()
}

/// A question that a vector can ask: a push or a bulk append, of any size up to the largest block.
impl<'a> Arbitrary<'a> for Growth {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let is_bulk = input.arbitrary()?;
        Ok(generate::growth(input.arbitrary()?, is_bulk))
    }
}

/// Any policy of the catalogue.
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

/// `N` slices as one fuzz input. Most share an array, and overlap in any way; some are nil or have
/// an array of their own. Slices that are decoded one by one never alias.
///
/// ```
/// use arbitrary::Unstructured;
/// use govec::slice::Aliases;
///
/// let Aliases::<u8>([first, second]) = Unstructured::new(&[1, 5, 1, 6, 0, 2, 0, 1, 2]).arbitrary()?;
/// assert!(first.shares_array(&second));
/// # Ok::<(), arbitrary::Error>(())
/// ```
pub struct Aliases<T, const N: usize = 2, P: GrowthPolicy = Go1_22>(pub [GoSlice<T, P>; N]);

impl<T: fmt::Debug, const N: usize, P: GrowthPolicy> fmt::Debug for Aliases<T, N, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Aliases").field(&self.0).finish()
    }
}

impl<'a, T: Arbitrary<'a>, const N: usize, P: GrowthPolicy> Arbitrary<'a> for Aliases<T, N, P> {
    fn arbitrary(input: &mut Unstructured<'a>) -> Result<Self> {
        let mut array = GoSlice::from(input.arbitrary::<StdVec<T>>()?);
        let mut slices = [const { GoSlice::nil() }; N];
        for slice in &mut slices {
            match input.int_in_range(0..=7u8)? {
                6 => continue,
                7 => array = input.arbitrary::<StdVec<T>>()?.into(),
                _ => {}
            }
            let mut bound = || input.int_in_range(0..=array.len());
            let mut bounds = [bound()?, bound()?, bound()?];
            bounds.sort_unstable();
            *slice = array.slice3(bounds[0]..bounds[1], bounds[2]);
        }
        Ok(Self(slices))
    }
}
