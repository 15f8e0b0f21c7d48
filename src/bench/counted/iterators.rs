//! Counted vectors and iterators.
//!
//! A vector cannot be looked at while it runs an iterator, and meanwhile it may grow many times, and
//! the iterator may make and drop other vectors. So we run the iterator, and the vector gets only the
//! item and the hint that make it grow.
//!
//! Running the iterator is not timed, so it is a trait object wherever std need not see its type. That
//! code is then compiled once for each vector, and not again for each of the workload's iterators.

use core::iter::{self, Map};
use core::mem;
use core::ops::Range;
use std::boxed::Box;
use std::panic::{self, AssertUnwindSafe};
use std::vec::Vec;

use super::CountedVec;
use super::quirks::{Kin, Quirks};
use crate::bench::family::defaults::{self, push_next};
use crate::bench::{Vector, record};

/// An iterator of one item at most. Once that is gone, it has the hint of the whole iterator.
struct Fragment<T> {
    item: Option<T>,
    hint: (usize, Option<usize>),
}

impl<T> Iterator for Fragment<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.item.take()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if self.item.is_some() { (0, None) } else { self.hint }
    }
}

/// Whether the vector is std's, and relies on this iterator's length, as it cannot for a [`Fragment`].
fn is_trusted(items: &mut impl Iterator) -> bool {
    // Only then does std collect one byte into a block of one byte.
    Quirks::current().kin == Kin::Std
        && Vec::from_iter(iter::once(0_u8).chain(items.take(0).map(|_| 0))).capacity() == 1
}

impl<T, V: Vector<T>> CountedVec<T, V> {
    fn push_all(&mut self, items: &mut dyn Iterator<Item = T>) {
        while let Some(item) = items.next() {
            if self.spare() == 0 {
                let fragment = Fragment { item: Some(item), hint: items.size_hint() };
                self.grow().vector.extend(fragment);
            } else {
                self.0.push(item);
            }
        }
    }

    /// Appends the items that replace `hole`, with the growths of the vector's own `splice`.
    pub(super) fn refill(&mut self, hole: Range<usize>, mut items: impl Iterator<Item = T>) {
        // Without a tail, std's `splice` is an `extend`.
        if hole.start == self.len() && is_trusted(&mut items) {
            self.reserve(items.size_hint().0);
        }
        self.refill_untrusted(hole, &mut items);
    }

    fn refill_untrusted(&mut self, hole: Range<usize>, items: &mut dyn Iterator<Item = T>) {
        match Quirks::current().kin {
            Kin::Std => defaults::refill(self, hole, items, |this, _, count| this.reserve(count)),
            Kin::GoVec => self.refill_as_go_vec(hole, items),
            // thin-vec's `splice`, for one, takes more room than its `reserve`.
            Kin::Other => defaults::refill(self, hole, items, |this, at, count| {
                let fragment = Fragment { item: None, hint: (count, Some(count)) };
                drop(this.grow().vector.splice(at..at, fragment));
            }),
        }
    }

    fn refill_as_go_vec(&mut self, hole: Range<usize>, mut items: &mut dyn Iterator<Item = T>) {
        let has_tail = hole.start < self.len();
        let beyond_hole = items.size_hint().0.saturating_sub(hole.len());
        if !push_next(self, hole.len(), &mut items) {
            return;
        }
        self.reserve(beyond_hole);
        let promised = if has_tail { items.size_hint().0 } else { usize::MAX };
        let fitting = promised.min(self.spare());
        if !push_next(self, fitting, &mut items) {
            return;
        }
        let mut surplus = CountedVec::<T, Vec<T>>::new();
        let gather = AssertUnwindSafe(|| items.for_each(|item| surplus.push(item)));
        if let Err(panic) = panic::catch_unwind(gather) {
            surplus.truncate(promised - fitting);
            self.reserve_exact(surplus.len());
            self.extend(surplus);
            panic::resume_unwind(panic);
        }
        let mut surplus = surplus.into_iter();
        push_next(self, self.spare(), &mut surplus);
        self.extend(surplus);
    }
}

impl<T, V: Vector<T>> Extend<T> for CountedVec<T, V> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        let mut items = items.into_iter();
        let hint = items.size_hint();
        if hint.0 > self.spare() {
            if is_trusted(&mut items) {
                self.reserve(hint.0);
            } else {
                self.grow().vector.extend(Fragment { item: None, hint });
            }
        }
        self.push_all(&mut items);
    }
}

impl<T, V: Vector<T>> FromIterator<T> for CountedVec<T, V> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut source = CollectSource(Some(items.into_iter()));
        let items = source.0.as_mut().expect("only its drop empties it");
        let hint = items.size_hint();
        let is_plain =
            typeid::of::<I::IntoIter>() == typeid::of::<<Self as IntoIterator>::IntoIter>();
        if is_plain && hint.0 != 0 && Quirks::current().kin == Kin::GoVec {
            record::note_collect_from_vector();
        }
        let mut collected = Self::wrap(if is_trusted(items) {
            V::with_capacity(hint.0)
        } else {
            V::from_iter(Fragment { item: None, hint })
        });
        collected.push_all(items);
        collected
    }
}

/// The iterator of a `collect`. When that ends, even by a panic, this finds out whether std would have
/// collected in place.
struct CollectSource<I: Iterator>(Option<I>);

impl<I: Iterator> Drop for CollectSource<I> {
    fn drop(&mut self) {
        // Collecting nothing gives a block only if it is taken over from the iterator.
        if Quirks::current().kin == Kin::Std
            && size_of::<I::Item>() != 0
            && self.0.take().is_some_and(|items| Vec::from_iter(items.take(0)).capacity() != 0)
        {
            record::note_collect_from_vector();
        }
    }
}

impl<T, V: Vector<T>> IntoIterator for CountedVec<T, V> {
    type Item = T;
    // std treats its own adapter as it would the vector's iterator, which it would not do for ours.
    type IntoIter = Map<V::IntoIter, Box<dyn FnMut(T) -> T>>;

    fn into_iter(mut self) -> Self::IntoIter {
        let block = record::retire(self.block());
        mem::take(&mut self.0).into_iter().map(Box::new(move |item| {
            let _live_as_long_as_the_iterator = &block;
            item
        }))
    }
}
