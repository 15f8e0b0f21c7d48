//! Several slices that may share an array, as one fuzz input.

use alloc::vec::Vec as StdVec;
use core::fmt;

use arbitrary::{Arbitrary, Result, Unstructured};

use super::GoSlice;
use crate::policy::{Go1_22, GrowthPolicy};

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
