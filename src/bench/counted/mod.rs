//! A family that wraps another, and reports each change of a vector's block to the record. Only its
//! growths are timed.
//!
//! A block that is replaced counts once in the peak, even if the allocator holds both for a moment. A
//! growth's time is that of the vector's own `push` or `reserve`, or of its `extend` with one item, so
//! it leaves out the workload's iterators, closures and clones. For another crate's `splice` it
//! includes moving the tail.

mod iterators;
mod quirks;
#[cfg(all(test, not(miri)))]
mod tests;

use core::marker::PhantomData;
use core::mem;
use core::ops::{Deref, DerefMut, RangeBounds};
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use self::quirks::{Kin, Quirks};
use super::family::defaults::{self, Removal};
use super::record::{self, CountedRun, Occupancy, Unseen};
use super::{Counts, Family, Vector, Workload};

impl Counts {
    /// Runs the workload once on the family `F`, in this process, and returns what its vectors did.
    pub fn of<F: Family>(workload: &impl Workload) -> Self {
        count::<F>(workload).0
    }
}

pub(super) fn count<F: Family>(workload: &impl Workload) -> CountedRun {
    record::count(&|| {
        Quirks::make_current::<F>();
        workload.run::<Counting<F>>();
    })
}

struct Counting<F>(PhantomData<F>);

impl<F: Family> Family for Counting<F> {
    type Vec<T> = CountedVec<T, F::Vec<T>>;
    type SendVec<T: Send> = CountedVec<T, F::SendVec<T>>;
}

/// A vector that reports to the record. It has no state of its own, because a larger vector would be a
/// larger element in nested vectors, and change how those grow.
#[repr(transparent)]
struct CountedVec<T, V: Vector<T>>(V, PhantomData<fn() -> T>);

impl<T, V: Vector<T>> CountedVec<T, V> {
    /// Wraps a new vector, and records its block.
    fn wrap(vector: V) -> Self {
        record::check_in(None, Occupancy::of(&vector), 0);
        Self(vector, PhantomData)
    }

    /// Wraps the vector of `len` clones that `make` returns. Each clone may make vectors too.
    fn of_clones(len: usize, make: impl FnOnce() -> V) -> Self {
        let unseen = Unseen::begin();
        match panic::catch_unwind(AssertUnwindSafe(make)) {
            Ok(vector) => {
                unseen.end(Occupancy::of(&vector));
                Self(vector, PhantomData)
            }
            Err(panic) => {
                // The block is gone, so one for the same length takes its place. If the length was
                // what failed, this fails alike.
                let stand_in = V::with_capacity(len);
                unseen.end(Occupancy::of(&stand_in));
                drop(Self(stand_in, PhantomData));
                panic::resume_unwind(panic)
            }
        }
    }

    fn block(&self) -> Option<Occupancy> {
        Occupancy::of(&self.0)
    }

    fn spare(&self) -> usize {
        self.0.capacity() - self.0.len()
    }

    /// The vector, for one operation. It must grow the vector once at most, or growths would be missed.
    ///
    /// Whatever can shorten the vector must be tracked, so that the record learns its greatest length.
    fn track(&mut self) -> Tracking<'_, T, V> {
        let (before, filled_bytes) = (record::check_out(self.block()), size_of_val(&*self.0));
        Tracking { vector: &mut self.0, before, filled_bytes, clock: None, element: PhantomData }
    }

    /// Tracks an operation that runs none of the workload's code, and times it if it is a growth.
    fn grow(&mut self) -> Tracking<'_, T, V> {
        let mut tracking = self.track();
        tracking.clock = Some((tracking.vector.capacity(), Instant::now()));
        tracking
    }

    /// Tracks an operation that appends `count` elements. It grows the vector beforehand, so that the
    /// growth is timed without the copying or cloning.
    fn track_append(&mut self, count: usize) -> Tracking<'_, T, V> {
        if count > self.spare() && Quirks::current().appends_by_reserve {
            self.reserve(count);
        }
        self.track()
    }
}

/// Lends out the wrapped vector. Its drop records how the block has changed, even after a panic.
struct Tracking<'a, T, V: Vector<T>> {
    vector: &'a mut V,
    before: Option<Occupancy>,
    filled_bytes: usize,
    /// The capacity and the time at the start of an operation that is timed.
    clock: Option<(usize, Instant)>,
    element: PhantomData<T>,
}

impl<T, V: Vector<T>> Drop for Tracking<'_, T, V> {
    fn drop(&mut self) {
        if let Some((old_capacity, start)) = self.clock {
            let pause = start.elapsed();
            if self.vector.capacity() > old_capacity {
                record::note_growth(pause);
            }
        }
        record::check_in(self.before.take(), Occupancy::of(self.vector), self.filled_bytes);
    }
}

impl<T, V: Vector<T>> Drop for CountedVec<T, V> {
    fn drop(&mut self) {
        let _live_while_the_elements_drop = record::retire(self.block());
        drop(mem::take(&mut self.0));
    }
}

/// Defines methods that call the wrapped vector's own under [`CountedVec::track`].
macro_rules! tracked {
    ($($method:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $(where T: $bound:path)?;)+) => {$(
        fn $method(&mut self, $($argument: $type),*) $(-> $result)? $(where T: $bound)? {
            self.track().vector.$method($($argument),*)
        }
    )+};
}

// The methods that are left out keep their defaults, which run the workload's code outside the vector.
impl<T, V: Vector<T>> Vector<T> for CountedVec<T, V> {
    fn with_capacity(capacity: usize) -> Self {
        Self::wrap(V::with_capacity(capacity))
    }

    fn from_array<const N: usize>(values: [T; N]) -> Self {
        Self::wrap(V::from_array(values))
    }

    fn from_slice(values: &[T]) -> Self
    where
        T: Clone,
    {
        Self::of_clones(values.len(), || V::from_slice(values))
    }

    fn from_elem(value: T, len: usize) -> Self
    where
        T: Clone,
    {
        Self::of_clones(len, || V::from_elem(value, len))
    }

    fn clone_vec(&self) -> Self
    where
        T: Clone,
    {
        Self::of_clones(self.len(), || self.0.clone_vec())
    }

    fn clone_vec_from(&mut self, source: &Self)
    where
        T: Clone,
    {
        let quirks = Quirks::current();
        if !quirks.clones_into_old_block {
            *self = source.clone_vec();
            return;
        }
        let extra = defaults::overwrite(self, source);
        if quirks.kin == Kin::GoVec {
            self.reserve_exact(extra.len());
        }
        self.extend(extra.iter().cloned());
    }

    fn capacity(&self) -> usize {
        self.0.capacity()
    }

    fn reserve(&mut self, additional: usize) {
        self.grow().vector.reserve(additional);
    }

    fn reserve_exact(&mut self, additional: usize) {
        self.grow().vector.reserve_exact(additional);
    }

    fn push(&mut self, value: T) {
        if self.spare() == 0 { self.grow().vector.push(value) } else { self.0.push(value) }
    }

    fn insert(&mut self, index: usize, mut value: T) {
        // The growth is timed without the shifting.
        if self.spare() == 0 && index <= self.len() {
            self.push(value);
            value = self.0.pop().expect("it was just pushed");
        }
        self.track().vector.insert(index, value);
    }

    fn extend_from_slice(&mut self, values: &[T])
    where
        T: Copy,
    {
        self.track_append(values.len()).vector.extend_from_slice(values);
    }

    fn extend_from_within(&mut self, range: impl RangeBounds<usize>)
    where
        T: Clone,
    {
        let range = defaults::indices(self, range);
        self.track_append(range.len()).vector.extend_from_within(range);
    }

    fn resize(&mut self, len: usize, value: T)
    where
        T: Clone,
    {
        self.track_append(len.saturating_sub(self.len())).vector.resize(len, value);
    }

    fn append(&mut self, other: &mut Self) {
        let other = other.track();
        self.track_append(other.vector.len()).vector.append(other.vector);
    }

    fn split_off(&mut self, at: usize) -> Self {
        let tail = self.track().vector.split_off(at);
        Self::wrap(tail)
    }

    fn drain(
        &mut self,
        range: impl RangeBounds<usize>,
    ) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
        // The record learns the length before the drain shortens it.
        drop(self.track());
        self.0.drain(range)
    }

    fn splice<'a>(
        &'a mut self,
        range: impl RangeBounds<usize>,
        items: impl IntoIterator<Item = T, IntoIter: 'a>,
    ) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator {
        let items = items.into_iter();
        Removal::new(self, range, |vector, hole| vector.refill(hole, items))
    }

    fn dedup_by_key<K: PartialEq>(&mut self, key: impl FnMut(&mut T) -> K) {
        self.track().vector.dedup_by_key(key);
    }

    tracked! {
        shrink_to_fit();
        pop() -> Option<T>;
        remove(index: usize) -> T;
        swap_remove(index: usize) -> T;
        retain(keep: impl FnMut(&T) -> bool);
        retain_mut(keep: impl FnMut(&mut T) -> bool);
        dedup() where T: PartialEq;
        dedup_by(is_same: impl FnMut(&mut T, &mut T) -> bool);
        truncate(len: usize);
        clear();
    }
}

impl<V: Vector<u8>> Write for CountedVec<u8, V> {
    crate::__bench_writer!();
}

impl<T, V: Vector<T>> Default for CountedVec<T, V> {
    fn default() -> Self {
        Self::wrap(V::default())
    }
}

impl<T, V: Vector<T>> Deref for CountedVec<T, V> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T, V: Vector<T>> DerefMut for CountedVec<T, V> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}
