//! What a copy that `govec swap` has made needs from the library. It lends a vector to code that takes
//! std's `Vec` for one call, which the counters must not take for the end of the vector.

use alloc::vec::Vec as StdVec;

use crate::allocator::ConstAllocator;
use crate::raw::Ending;
use crate::{GoVec, GrowthPolicy};

#[doc(hidden)]
impl<T, P: GrowthPolicy, A: ConstAllocator> GoVec<T, P, A> {
    /// Converts to std's `Vec`. Also returns the peak length, which `Vec` has no place for.
    pub fn into_loan(self) -> (StdVec<T>, usize) {
        let (capacity, peak_len) = (self.capacity(), self.buffer.peak_len().max(self.len()));
        (self.into_std(capacity, Ending::Lent), peak_len)
    }

    /// Takes back what [`into_loan`](Self::into_loan) returned.
    pub fn from_loan(lent: StdVec<T>, peak_len: usize) -> Self {
        let mut vec = Self::from(lent);
        vec.buffer.note_peak_len(peak_len.min(vec.capacity()));
        vec
    }
}
