use allocator_api2::alloc::Allocator;
use zeroize::{Zeroize, ZeroizeOnDrop};

use crate::{GoVec, GrowthPolicy};

/// Zeroizes the elements, drops them, and wipes the whole block. As with `Vec`, it cannot wipe blocks
/// that the vector has outgrown, so create the vector with its full capacity.
///
/// ```
/// use zeroize::Zeroize;
///
/// let mut secret = govec::vec![1u8, 2, 3];
/// secret.zeroize();
/// assert_eq!((secret.len(), secret.capacity()), (0, 3));
/// ```
impl<T: Zeroize, P: GrowthPolicy, A: Allocator> Zeroize for GoVec<T, P, A> {
    fn zeroize(&mut self) {
        self.iter_mut().for_each(T::zeroize);
        self.clear();
        // Zero-sized elements have `usize::MAX` spare slots and no block.
        if size_of::<T>() != 0 {
            self.spare_capacity_mut().zeroize();
        }
    }
}

impl<T: ZeroizeOnDrop, P: GrowthPolicy, A: Allocator> ZeroizeOnDrop for GoVec<T, P, A> {}
