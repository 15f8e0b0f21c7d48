//! The policy behind `reserve_exact`.

use super::{Growth, GrowthPolicy};

/// Grows to the required capacity, and no further.
pub(crate) struct Exact;

impl GrowthPolicy for Exact {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        growth.required
    }
}
