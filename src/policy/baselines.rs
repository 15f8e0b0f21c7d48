//! Policies to compare Go's with.

use core::marker::PhantomData;

use super::{Era, Growth, GrowthPolicy};

/// The growth of std's `Vec` in Rust 1.95: doubling, from at least 8 bytes, 4 elements of up to
/// 1 KiB, or 1 larger one.
///
/// ```
/// let mut numbers = govec::GoVec::<u64, govec::policy::RustStd>::new();
/// numbers.push(1);
/// assert_eq!(numbers.capacity(), 4);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RustStd;

impl GrowthPolicy for RustStd {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        if growth.fits() {
            return growth.capacity;
        }
        let smallest = match growth.element_size {
            1 => 8,
            ..=1024 => 4,
            _ => 1,
        };
        growth.capacity.saturating_mul(2).max(growth.required).max(smallest)
    }
}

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
        if growth.fits() {
            return growth.capacity;
        }
        let scaled = (growth.capacity as u128 * NUM as u128).checked_div(DEN as u128).unwrap_or(0);
        usize::try_from(scaled).unwrap_or(usize::MAX).max(growth.required)
    }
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
        Era::Go1_22.fit(P::next_capacity(growth).max(growth.required), growth).1
    }
}
