//! Lending a block to std's `Vec` for one call, which has specialisations that stable Rust lacks.

use alloc::vec::Vec as StdVec;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ptr::NonNull;

use allocator_api2::alloc::Allocator;

use super::GoVec;
use crate::allocator::ConstAllocator;
use crate::policy::GrowthPolicy;
use crate::raw::Buffer;

/// A std `Vec` that borrows a vector's block, and writes its length back to the vector on drop.
///
/// **Loan invariant.** The `Vec` has room for all that it will append, so it never moves the block.
/// Meanwhile the vector stays valid, with its old length.
struct LoanGuard<'a, T> {
    len: &'a mut usize,
    lent: ManuallyDrop<StdVec<T>>,
}

impl<T> Drop for LoanGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        *self.len = self.lent.len();
    }
}

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// Appends clones of `elements` with std's `extend_from_slice`, which copies `Copy` types in bulk.
    ///
    /// # Safety
    /// `A` is the global allocator, and there is room for `elements`.
    #[inline(always)]
    pub(super) unsafe fn clone_through_std(&mut self, elements: &[T])
    where
        T: Clone,
    {
        let mut loan = LoanGuard {
            // SAFETY: on the global allocator, the block and length invariants are what
            // `from_raw_parts` requires. By the loan invariant the `Vec` never reallocates.
            // `ManuallyDrop` is transparent, and a transmute to it makes no copies in an unoptimised
            // build.
            lent: unsafe {
                mem::transmute::<StdVec<T>, ManuallyDrop<StdVec<T>>>(StdVec::from_raw_parts(
                    self.as_mut_ptr(),
                    self.len,
                    self.buffer.capacity(),
                ))
            },
            len: &mut self.len,
        };
        loan.lent.extend_from_slice(elements);
    }
}

impl<T, P: GrowthPolicy, A: ConstAllocator> GoVec<T, P, A> {
    /// Takes over the block that std's `vec!` has made for this vector. The observer counts a growth.
    ///
    /// # Safety
    /// `A` is the global allocator.
    #[inline]
    pub(super) unsafe fn made_by_std(made: StdVec<T>) -> Self {
        let mut made = ManuallyDrop::new(made);
        // SAFETY: `Vec` guarantees the block and length invariants on the global allocator, and `made`
        // is never dropped.
        let buffer = unsafe {
            Buffer::made_by_std(NonNull::new_unchecked(made.as_mut_ptr()), made.capacity(), A::NEW)
        };
        Self { buffer, len: made.len(), policy: PhantomData }
    }
}
