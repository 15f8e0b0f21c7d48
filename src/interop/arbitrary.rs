use alloc::vec::Vec as StdVec;
use core::fmt;

use arbitrary::{Arbitrary, Result, Unstructured};

use super::with_spare;
use crate::allocator::ConstAllocator;
use crate::policy::Go1_22;
use crate::{GoSlice, GoVec, GrowthPolicy};

/// One byte picks the capacity, and the rest is decoded as for `Vec`. Below 192 the byte gives 0 to
/// 31 spare slots. From there it gives a capacity at or next to one of Go's thresholds, up to 1 MiB.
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
        let choice = input.arbitrary()?;
        Ok(with_capacity_by(choice, input.arbitrary()?))
    }

    fn arbitrary_take_rest(mut input: Unstructured<'a>) -> Result<Self> {
        let choice = input.arbitrary()?;
        Ok(with_capacity_by(choice, Arbitrary::arbitrary_take_rest(input)?))
    }

    fn size_hint(_depth: usize) -> (usize, Option<usize>) {
        (0, None)
    }
}

const FIRST_EDGE: u8 = 192;
const MOST_BYTES: usize = 1 << 20;
/// In elements: where the formula turns from doubling to steps in each era, and the powers around.
const EDGE_COUNTS: [usize; 8] = [64, 128, 256, 512, 1024, 2048, 4096, 1 << 16];
/// In bytes: where the header starts and ends, where size classes give way to pages, and beyond.
const EDGE_BYTES: [usize; 8] = [128, 512, 1024, 8192, 32760, 32768, 40960, MOST_BYTES];

fn with_capacity_by<T, P: GrowthPolicy, A: ConstAllocator>(
    choice: u8,
    elements: StdVec<T>,
) -> GoVec<T, P, A> {
    let Some(choice) = choice.checked_sub(FIRST_EDGE).map(usize::from) else {
        return with_spare(elements, usize::from(choice % 32));
    };
    let size = size_of::<T>().max(1);
    let edge = [EDGE_COUNTS, EDGE_BYTES.map(|bytes| bytes / size)].as_flattened()[choice / 4];
    let capacity = (edge + choice % 4).saturating_sub(2).min(MOST_BYTES / size);
    let spare = capacity.saturating_sub(elements.len());
    with_spare(elements, spare)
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
