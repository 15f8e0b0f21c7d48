//! The sizes that tell where a block can live.

/// Only a block up to this size is recycled, and only a larger one is mapped.
pub(super) const LARGEST_SMALL: usize = 2048;

/// Every mapping starts at a multiple of this, so a mapping satisfies any alignment up to this.
pub(super) const SMALLEST_PAGE: usize = 4096;
