//! Lending a block to std's `Vec` for one call, which has specialisations that stable Rust lacks.

use alloc::vec::Vec as StdVec;
use core::hint;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ptr::NonNull;

use allocator_api2::alloc::Allocator;

use super::GoVec;
use crate::allocator::ConstAllocator;
use crate::policy::GrowthPolicy;
use crate::raw::Buffer;

/// A std `Vec` that borrows a vector's block, and gives it back with the new length on drop.
///
/// **Loan invariant.** It is [a global block](crate::allocator::is_global_block), with room for all that
/// should be appended. The borrower only appends, and meanwhile the vector keeps its old length.
struct Loan<'a, T, A: Allocator> {
    // The `Vec` is a value of its own. If it were a field, a call that takes its address would force
    // the lender into memory too.
    vec: &'a mut StdVec<T>,
    buffer: &'a mut Buffer<T, A>,
    len: &'a mut usize,
}

impl<T, A: Allocator> Drop for Loan<'_, T, A> {
    #[inline(always)]
    fn drop(&mut self) {
        let vec = &mut *self.vec;
        *self.len = vec.len();
        // This happens only if `std_trusts` was wrong about an iterator whose size hint is false.
        if vec.capacity() != self.buffer.capacity() {
            // SAFETY: by the loan invariant std has enlarged a block of the global allocator.
            unsafe { self.buffer.follow(NonNull::new_unchecked(vec.as_mut_ptr()), vec.capacity()) };
        }
    }
}

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// Lends the block to `append`, which adds `count` elements.
    ///
    /// # Safety
    /// There is room for that many, and [`Buffer::is_worth_lending`] is true for them.
    #[inline(always)]
    pub(super) unsafe fn lend(&mut self, count: usize, append: impl FnOnce(&mut StdVec<T>)) {
        let (len, capacity) = (self.len, self.capacity());
        // SAFETY: for a global block, the block and length invariants are what `from_raw_parts` requires.
        let mut vec = unsafe {
            hint::assert_unchecked(count <= capacity.wrapping_sub(len));
            ManuallyDrop::new(StdVec::from_raw_parts(self.as_mut_ptr(), len, capacity))
        };
        let loan = Loan { vec: &mut vec, buffer: &mut self.buffer, len: &mut self.len };
        append(loan.vec);
    }
}

impl<T, P: GrowthPolicy, A: ConstAllocator> GoVec<T, P, A> {
    /// Takes over the block that std's `vec!` has made for this vector, which is a growth.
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_vector_follows_a_block_that_std_has_enlarged() {
        let mut numbers = crate::vec![0, 1];
        // SAFETY: the allocator is the global one, and a count of 0 needs no room.
        unsafe { numbers.lend(0, |vec| vec.extend(2..1000)) };
        numbers.push(1000);
        assert!(numbers.into_iter().eq(0..=1000));
    }
}
