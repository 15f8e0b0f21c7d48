//! An element type, for code that is not generic over it.

use core::alloc::Layout;

/// The layout of an element type, and its name if a report can show that.
pub(crate) struct Element {
    pub(crate) size: usize,
    align: usize,
    #[cfg(feature = "internal-events")]
    pub(crate) name: fn() -> &'static str,
}

impl Element {
    pub(super) const fn of<T>() -> Self {
        Self {
            size: size_of::<T>(),
            align: align_of::<T>(),
            #[cfg(feature = "internal-events")]
            name: core::any::type_name::<T>,
        }
    }

    /// `Layout::array`, without its checks.
    ///
    /// # Safety
    /// That many elements [fit a block](crate::policy::fits_a_block).
    #[inline(always)]
    pub(super) unsafe fn array(&self, capacity: usize) -> Layout {
        // SAFETY: the alignment is a type's. That type's size is a multiple of it, so the size needs no
        // rounding that could take it past the limit.
        unsafe { Layout::from_size_align_unchecked(capacity.unchecked_mul(self.size), self.align) }
    }
}
