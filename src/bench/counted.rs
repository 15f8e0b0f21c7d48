//! A family that wraps another, and reports each change of a vector's block to the ledger. It is never
//! timed.

use core::cell::Cell;
use core::marker::PhantomData;
use core::mem;
use core::ops::{Deref, DerefMut};
use core::time::Duration;
use std::io::Write;
use std::time::Instant;

use super::ledger::{self, Block};
use super::{Counts, Family, Vector, Workload};

impl Counts {
    /// Runs the workload once on the family `F`, in this process, and returns what its vectors did.
    pub fn of<F: Family>(workload: &impl Workload) -> Self {
        observe::<F>(workload).0
    }
}

/// One counted run, and its longest growth, if any was timed.
pub(super) fn observe<F: Family>(workload: &impl Workload) -> (Counts, Option<Duration>) {
    ledger::count(|| workload.run::<Counting<F>>())
}

struct Counting<F>(PhantomData<F>);

impl<F: Family> Family for Counting<F> {
    type Vec<T> = Counted<T, F::Vec<T>>;
    type SendVec<T: Send> = Counted<T, F::SendVec<T>>;
}

/// A vector that reports to the ledger. It has no state of its own, because a larger vector would be a
/// larger element in nested vectors, and change how those grow.
#[repr(transparent)]
struct Counted<T, V: Vector<T>>(V, PhantomData<fn() -> T>);

impl<T, V: Vector<T>> Counted<T, V> {
    /// Wraps a new vector, and records its block.
    fn wrap(vector: V) -> Self {
        let made = Self(vector, PhantomData);
        ledger::check_in(None, made.block(), 0);
        made
    }

    /// The vector's heap block. `None` if it has no bytes, or the elements lie inside the vector
    /// itself, as smallvec's can.
    fn block(&self) -> Option<Block> {
        let address = self.0.as_ptr().addr();
        let is_inline = address.wrapping_sub((&raw const self.0).addr()) < size_of::<V>();
        let bytes = self.0.capacity().saturating_mul(size_of::<T>());
        (bytes != 0 && !is_inline).then(|| Block { address, bytes, used: size_of_val(&*self.0) })
    }

    /// Runs an operation, and records how it changed the block. The operation must grow the vector once
    /// at most, or growths would be missed.
    fn watch<R>(&mut self, operation: impl FnOnce(&mut V) -> R) -> R {
        let (before, filled_bytes) = (ledger::check_out(self.block()), size_of_val(&*self.0));
        let result = operation(&mut self.0);
        ledger::check_in(before, self.block(), filled_bytes);
        result
    }

    fn extend_by_pieces(&mut self, mut pieces: Pieces<impl Iterator<Item = T>>) {
        while !pieces.has_ended {
            self.watch(|vector| vector.extend(&mut pieces));
            pieces.start_next();
        }
    }
}

impl<T, V: Vector<T>> Drop for Counted<T, V> {
    fn drop(&mut self) {
        drop(ledger::retire(self.block()));
    }
}

/// Defines methods that call the wrapped vector's own under [`Counted::watch`].
macro_rules! watched {
    ($($method:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $(where T: $bound:path)?;)+) => {$(
        fn $method(&mut self, $($argument: $type),*) $(-> $result)? $(where T: $bound)? {
            self.watch(|vector| vector.$method($($argument),*))
        }
    )+};
}

impl<T, V: Vector<T>> Vector<T> for Counted<T, V> {
    fn with_capacity(capacity: usize) -> Self {
        Self::wrap(V::with_capacity(capacity))
    }

    fn capacity(&self) -> usize {
        self.0.capacity()
    }

    fn push(&mut self, value: T) {
        self.watch(|vector| {
            let start = (vector.len() == vector.capacity()).then(Instant::now);
            vector.push(value);
            if let Some(start) = start {
                ledger::note_growth(start.elapsed());
            }
        });
    }

    watched! {
        reserve(additional: usize);
        pop() -> Option<T>;
        extend_from_slice(values: &[T]) where T: Copy;
        insert(index: usize, value: T);
        retain(keep: impl FnMut(&T) -> bool);
        truncate(len: usize);
        clear();
    }
}

impl<V: Vector<u8>> Write for Counted<u8, V> {
    crate::__bench_writer!();
}

impl<T, V: Vector<T>> Default for Counted<T, V> {
    fn default() -> Self {
        Self::wrap(V::default())
    }
}

impl<T, V: Vector<T>> Deref for Counted<T, V> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T, V: Vector<T>> DerefMut for Counted<T, V> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T, V: Vector<T>> Extend<T> for Counted<T, V> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        let items = items.into_iter();
        if has_exact_hint(&items) {
            self.watch(|vector| vector.extend(items));
        } else {
            self.extend_by_pieces(Pieces::of(items));
        }
    }
}

impl<T, V: Vector<T>> FromIterator<T> for Counted<T, V> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let (items, uses_before) = (items.into_iter(), INTO_ITER_CALLS.get());
        let collected = if has_exact_hint(&items) {
            Self::wrap(items.collect())
        } else {
            let mut pieces = Pieces::of(items);
            let mut collected = Self::wrap(pieces.by_ref().collect());
            pieces.start_next();
            collected.extend_by_pieces(pieces);
            collected
        };
        if INTO_ITER_CALLS.get() != uses_before {
            ledger::note_collect_from_vector();
        }
        collected
    }
}

/// An iterator with an exact size hint causes one growth at most. It is passed on unwrapped, so that
/// std's `Vec` can still specialise on its type.
fn has_exact_hint(items: &impl Iterator) -> bool {
    let (least, most) = items.size_hint();
    most == Some(least)
}

/// An iterator that ends early and can be resumed, so that each `extend` grows the vector once at most.
///
/// The first piece is as long as the size hint promised, and each later piece is one item. A later
/// piece reports no hint until its item is taken. Otherwise each piece's `extend` would reserve for the
/// hint in advance, which a single `extend` does only once.
struct Pieces<I> {
    items: I,
    left_in_piece: usize,
    hides_hint: bool,
    has_ended: bool,
}

impl<I: Iterator> Pieces<I> {
    fn of(items: I) -> Self {
        let left_in_piece = items.size_hint().0.max(1);
        Self { items, left_in_piece, hides_hint: false, has_ended: false }
    }

    fn start_next(&mut self) {
        (self.left_in_piece, self.hides_hint) = (1, true);
    }
}

impl<I: Iterator> Iterator for Pieces<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.left_in_piece = self.left_in_piece.checked_sub(1)?;
        self.hides_hint = false;
        let item = self.items.next();
        self.has_ended |= item.is_none();
        item
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (if self.hides_hint { 0 } else { self.items.size_hint().0 }, None)
    }
}

// Counts this thread's calls of `next` and `next_back` on our `IntoIter`. If it changes during a
// `collect`, the items came from another vector.
std::thread_local!(static INTO_ITER_CALLS: Cell<usize> = const { Cell::new(0) });

struct IntoIter<I> {
    items: I,
    /// The block counts towards the peak for as long as the iterator lives.
    _block: ledger::Retired,
}

impl<T, V: Vector<T>> IntoIterator for Counted<T, V> {
    type Item = T;
    type IntoIter = IntoIter<V::IntoIter>;

    fn into_iter(mut self) -> Self::IntoIter {
        let _block = ledger::retire(self.block());
        IntoIter { items: mem::take(&mut self.0).into_iter(), _block }
    }
}

impl<I> IntoIter<I> {
    fn items(&mut self) -> &mut I {
        INTO_ITER_CALLS.set(INTO_ITER_CALLS.get().wrapping_add(1));
        &mut self.items
    }
}

impl<I: Iterator> Iterator for IntoIter<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.items().next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for IntoIter<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.items().next_back()
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for IntoIter<I> {}
