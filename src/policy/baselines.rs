//! Growth by a plain factor, to compare Go's with.

use core::marker::PhantomData;

use super::{Era, Growth, GrowthPolicy};

/// Multiplies the capacity by `NUM / DEN`, rounding down, or gives the required length if that is
/// more.
///
/// A factor of 1 or less, or a `DEN` of 0, therefore grows by exactly what is required.
///
/// ```
/// let mut numbers: govec::GoVec<u8, govec::policy::Factor<3, 2>> = govec::govec![0; 101];
/// numbers.push(0);
/// assert_eq!(numbers.capacity(), 151);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Factor<const NUM: usize, const DEN: usize>;

impl<const NUM: usize, const DEN: usize> GrowthPolicy for Factor<NUM, DEN> {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        scaled(growth, NUM, DEN)
    }
}

#[inline]
pub(super) fn scaled(growth: Growth, numerator: usize, denominator: usize) -> usize {
    if growth.fits() {
        return growth.capacity;
    }
    let scaled = match growth.capacity.checked_mul(numerator) {
        Some(product) => product.checked_div(denominator),
        None => scaled_widely(growth.capacity, numerator, denominator),
    };
    scaled.unwrap_or(0).max(growth.required)
}

/// Dividing 128 bits costs as much as a small allocation, so it is kept for a product that needs it.
#[cold]
fn scaled_widely(capacity: usize, numerator: usize, denominator: usize) -> Option<usize> {
    let scaled = (capacity as u128 * numerator as u128).checked_div(denominator as u128)?;
    Some(usize::try_from(scaled).unwrap_or(usize::MAX))
}

/// `P`'s answer, rounded up to a block as Go 1.22 rounds its own formula.
///
/// ```
/// use govec::policy::{Factor, SizeClassed};
///
/// let mut numbers: govec::GoVec<u8, SizeClassed<Factor<3, 2>>> = govec::govec![0; 101];
/// numbers.push(0);
/// assert_eq!(numbers.capacity(), 160);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SizeClassed<P>(PhantomData<P>);

impl<P: GrowthPolicy> GrowthPolicy for SizeClassed<P> {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        classed(P::next_capacity(growth), P::restate(growth))
    }

    #[inline]
    fn restate(growth: Growth) -> Growth {
        P::restate(growth)
    }
}

/// `target`, or the required length if that is more, rounded up to fill one of Go 1.22's blocks.
#[inline]
pub(super) fn classed(target: usize, growth: Growth) -> usize {
    Era::Go1_22.fit(target.max(growth.required), growth).1
}
