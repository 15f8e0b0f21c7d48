//! Parallel iteration, collection and draining, as rayon has them for `Vec`.
//!
//! A parallel `collect` or `par_extend` is one append of all its items.
//!
//! ```
//! use rayon::prelude::*;
//!
//! let words = govec::vec![String::from("go"), String::from("pher")];
//! let bytes: govec::Vec<Vec<u8>> = words.into_par_iter().map(String::into_bytes).collect();
//! assert_eq!(bytes.concat(), b"gopher");
//! ```

use alloc::vec::Vec as StdVec;
use core::ops::{Range, RangeBounds};

use allocator_api2::alloc::{Allocator, Global};
use rayon::iter::plumbing::{Consumer, ProducerCallback, UnindexedConsumer};
use rayon::prelude::*;

use crate::allocator::ConstAllocator;
use crate::policy::Go1_22;
use crate::{GoVec, GrowthPolicy};

impl<T: Send, P: GrowthPolicy, A: Allocator> IntoParallelIterator for GoVec<T, P, A> {
    type Item = T;
    type Iter = rayon::vec::IntoIter<T>;

    fn into_par_iter(self) -> Self::Iter {
        StdVec::from(self).into_par_iter()
    }
}

impl<'a, T: Sync, P: GrowthPolicy, A: Allocator> IntoParallelIterator for &'a GoVec<T, P, A> {
    type Item = &'a T;
    type Iter = rayon::slice::Iter<'a, T>;

    fn into_par_iter(self) -> Self::Iter {
        self.as_slice().into_par_iter()
    }
}

impl<'a, T: Send, P: GrowthPolicy, A: Allocator> IntoParallelIterator for &'a mut GoVec<T, P, A> {
    type Item = &'a mut T;
    type Iter = rayon::slice::IterMut<'a, T>;

    fn into_par_iter(self) -> Self::Iter {
        self.as_mut_slice().into_par_iter()
    }
}

impl<T: Send, P: GrowthPolicy, A: Allocator> ParallelExtend<T> for GoVec<T, P, A> {
    fn par_extend<I: IntoParallelIterator<Item = T>>(&mut self, items: I) {
        self.extend(StdVec::from_par_iter(items));
    }
}

impl<'a, T, P: GrowthPolicy, A: Allocator> ParallelExtend<&'a T> for GoVec<T, P, A>
where
    T: Copy + Send + Sync + 'a,
{
    fn par_extend<I: IntoParallelIterator<Item = &'a T>>(&mut self, items: I) {
        ParallelExtend::par_extend(self, items.into_par_iter().copied());
    }
}

impl<T: Send, P: GrowthPolicy, A: ConstAllocator> FromParallelIterator<T> for GoVec<T, P, A> {
    fn from_par_iter<I: IntoParallelIterator<Item = T>>(items: I) -> Self {
        StdVec::from_par_iter(items).into_iter().collect()
    }
}

impl<'a, T: Send, P: GrowthPolicy, A: Allocator + Send> ParallelDrainRange<usize>
    for &'a mut GoVec<T, P, A>
{
    type Item = T;
    type Iter = Drain<'a, T, P, A>;

    #[track_caller]
    fn par_drain<R: RangeBounds<usize>>(self, range: R) -> Self::Iter {
        Drain { range: crate::vec::checked_range(range, self.len()), vec: self }
    }
}

/// The iterator of `par_drain`. The range is removed even if the iterator is never run.
#[derive(Debug)]
pub struct Drain<'a, T: Send, P: GrowthPolicy = Go1_22, A: Allocator = Global> {
    vec: &'a mut GoVec<T, P, A>,
    range: Range<usize>,
}

impl<T: Send, P: GrowthPolicy, A: Allocator> Drain<'_, T, P, A> {
    /// Moves the range's elements to a std `Vec`, whose parallel iterator rayon can split.
    fn moved_out(&mut self) -> rayon::vec::IntoIter<T> {
        StdVec::from_iter(self.vec.drain(core::mem::take(&mut self.range))).into_par_iter()
    }
}

impl<T: Send, P: GrowthPolicy, A: Allocator> Drop for Drain<'_, T, P, A> {
    fn drop(&mut self) {
        self.vec.drain(self.range.clone());
    }
}

impl<T: Send, P: GrowthPolicy, A: Allocator + Send> ParallelIterator for Drain<'_, T, P, A> {
    type Item = T;

    fn drive_unindexed<C: UnindexedConsumer<T>>(mut self, consumer: C) -> C::Result {
        self.moved_out().drive_unindexed(consumer)
    }

    fn opt_len(&self) -> Option<usize> {
        Some(self.range.len())
    }
}

impl<T: Send, P: GrowthPolicy, A: Allocator + Send> IndexedParallelIterator for Drain<'_, T, P, A> {
    fn len(&self) -> usize {
        self.range.len()
    }

    fn drive<C: Consumer<T>>(mut self, consumer: C) -> C::Result {
        self.moved_out().drive(consumer)
    }

    fn with_producer<C: ProducerCallback<T>>(mut self, callback: C) -> C::Output {
        self.moved_out().with_producer(callback)
    }
}
