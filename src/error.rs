//! Why a vector could not get the memory it asked for.

use core::alloc::Layout;
use core::fmt;

/// The error of [`try_reserve`](crate::GoVec::try_reserve) and
/// [`try_reserve_exact`](crate::GoVec::try_reserve_exact).
///
/// It is not `std::collections::TryReserveError`, which only std can make, so a signature that names
/// that type must name this one instead.
///
/// ```
/// use govec::{TryReserveError, vec};
///
/// assert_eq!(vec![1].try_reserve(usize::MAX), Err(TryReserveError::CapacityOverflow));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TryReserveError {
    /// The elements would take more than `isize::MAX` bytes, or number more than `usize::MAX`.
    CapacityOverflow,
    /// The allocator refused the request.
    AllocError {
        /// The block that was asked for.
        layout: Layout,
    },
}

impl TryReserveError {
    /// Fails as `Vec`'s infallible methods do.
    #[cold]
    #[inline(never)]
    pub(crate) fn raise(self) -> ! {
        match self {
            Self::CapacityOverflow => panic!("capacity overflow"),
            Self::AllocError { layout } => alloc::alloc::handle_alloc_error(layout),
        }
    }
}

impl fmt::Display for TryReserveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("memory allocation failed: ")?;
        match self {
            Self::CapacityOverflow => f.write_str("capacity overflow"),
            Self::AllocError { layout } => {
                let unit = if layout.size() == 1 { "byte" } else { "bytes" };
                write!(f, "the allocator refused {} {unit}", layout.size())
            }
        }
    }
}

impl core::error::Error for TryReserveError {}

#[cfg(feature = "std")]
impl From<TryReserveError> for std::io::Error {
    /// Gives `OutOfMemory` with no inner error, because attaching one would allocate.
    fn from(_: TryReserveError) -> Self {
        std::io::ErrorKind::OutOfMemory.into()
    }
}
