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

/// **Loan invariant.** `lent` owns the block and the elements. The owner's pointer and length are
/// stale until the drop, and a loan is never forgotten.
struct Loan<'a, T, P: GrowthPolicy, A: Allocator> {
    owner: &'a mut GoVec<T, P, A>,
    lent: ManuallyDrop<StdVec<T>>,
}

impl<T, P: GrowthPolicy, A: Allocator> Drop for Loan<'_, T, P, A> {
    #[inline]
    fn drop(&mut self) {
        if self.lent.capacity() == self.owner.capacity() {
            self.owner.len = self.lent.len();
        } else {
            self.owner.regrow_by_policy(mem::take(&mut *self.lent));
        }
    }
}

/// A loan in which std cannot reallocate, and so only the length comes back.
struct RoomyLoan<'a, T> {
    len: &'a mut usize,
    lent: ManuallyDrop<StdVec<T>>,
}

impl<T> Drop for RoomyLoan<'_, T> {
    #[inline]
    fn drop(&mut self) {
        *self.len = self.lent.len();
    }
}

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// # Safety
    /// `A` is the global allocator, and there is room for `elements`.
    #[inline(always)]
    pub(super) unsafe fn clone_through_std(&mut self, elements: &[T])
    where
        T: Clone,
    {
        let mut loan = RoomyLoan {
            // SAFETY: on the global allocator, the block and length invariants are what `Vec` asks.
            // It does not reallocate while its capacity suffices. A transmute makes no copies in an
            // unoptimised build, and `ManuallyDrop` is transparent.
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

    /// The iterator goes to std whole: behind any adapter that limits it, std no longer knows it.
    ///
    /// # Safety
    /// `A` is the global allocator, and the observer is not following addresses.
    #[inline]
    pub(super) unsafe fn extend_through_std(&mut self, items: impl Iterator<Item = T>) {
        // SAFETY: on the global allocator, the block and length invariants are what `Vec` asks.
        let lent = unsafe { StdVec::from_raw_parts(self.as_mut_ptr(), self.len, self.capacity()) };
        Loan { lent: ManuallyDrop::new(lent), owner: self }.lent.extend(items);
    }

    /// An iterator has overrun its size hint, and std has grown the block by its own rule. Pushing
    /// the elements again asks the policy just what it would have been asked.
    #[cold]
    #[inline(never)]
    fn regrow_by_policy(&mut self, elements: StdVec<T>) {
        self.len = 0;
        self.buffer.replace_lost_block();
        elements.into_iter().for_each(|element| self.push(element));
    }
}

impl<T: Clone, P: GrowthPolicy, A: ConstAllocator> GoVec<T, P, A> {
    /// std knows which values are all zero bytes, and has the system supply their pages unwritten.
    ///
    /// # Safety
    /// `A` is the global allocator.
    #[inline]
    pub(super) unsafe fn repeat_through_std(element: T, count: usize) -> Self {
        let mut made = ManuallyDrop::new(alloc::vec![element; count]);
        // SAFETY: `Vec` guarantees the block and length invariants on the global allocator, and this
        // one is never dropped. It also guarantees to have asked for exactly `count` slots.
        let buffer = unsafe {
            Buffer::made_by_std(NonNull::new_unchecked(made.as_mut_ptr()), count, A::NEW)
        };
        Self { buffer, len: count, policy: PhantomData }
    }
}
