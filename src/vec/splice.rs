//! Replacing a range with the items of an iterator.

use alloc::vec::Vec as StdVec;
use core::fmt;
use core::marker::PhantomData;
use core::ops::RangeBounds;

use allocator_api2::alloc::{Allocator, Global};

use super::gap::Gap;
use super::vacant::Vacant;
use super::{Drain, GoVec};
use crate::TryReserveError;
use crate::policy::Exact;
use crate::policy::{Go1_22, GrowthPolicy};

/// The iterator of [`GoVec::splice`].
// Naming `I::Item` makes it invariant in the element, as a handle that writes elements must be.
pub struct Splice<'a, I: Iterator, P: GrowthPolicy = Go1_22, A: Allocator = Global> {
    drain: Drain<'a, I::Item, A>,
    replace_with: I,
    policy: PhantomData<fn() -> P>,
}

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// Yields the elements in `range`, and puts `replace_with` in their place when the iterator is
    /// dropped: Go's `slices.Replace`.
    ///
    /// The vector grows once for the lower bound of the size hint, and at most once more, when it is
    /// full, for the items beyond it. Those wait in a temporary buffer on the global allocator.
    ///
    /// # Panics
    /// If the range is reversed or passes the end.
    ///
    /// ```
    /// let mut numbers = govec::vec![1, 2, 3];
    /// assert!(numbers.splice(1..2, [8, 9]).eq([2]));
    /// assert_eq!(numbers, [1, 8, 9, 3]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn splice<R, I>(&mut self, range: R, replace_with: I) -> Splice<'_, I::IntoIter, P, A>
    where
        R: RangeBounds<usize>,
        I: IntoIterator<Item = T>,
    {
        Splice {
            drain: self.drain(range),
            replace_with: replace_with.into_iter(),
            policy: PhantomData,
        }
    }
}

impl<I: Iterator, P: GrowthPolicy, A: Allocator> Drop for Splice<'_, I, P, A> {
    fn drop(&mut self) {
        self.drain.unyielded.clear();
        let items = &mut self.replace_with;
        let mut hole = Hole(&mut self.drain.gap);

        // First the hole is filled, and the vector grows once for what the hint promised beyond it.
        let beyond_hole = items.size_hint().0.saturating_sub(hole.len());
        if !hole.fill(items) {
            return;
        }
        // Without a tail this is an `extend`, for which a false hint is no failure yet.
        let reserved = hole.try_reserve::<P>(beyond_hole);
        if let Err(error) = &reserved
            && !hole.0.tail.is_empty()
        {
            error.clone().raise();
        }

        // Then the tail moves up for the items that the hint still promises, as far as the capacity
        // allows.
        //
        // If the iterator panics, the vector must keep the same items as `Vec` would. `Vec` writes the
        // promised items straight into the vector, or all items if there is no tail. `keep_on_panic`
        // counts those of them that find no room here, and wait in `surplus`.
        let direct = if hole.0.tail.is_empty() { usize::MAX } else { items.size_hint().0 };
        let keep_on_panic = direct - hole.widen(direct);
        if hole.fill(items) {
            hole.insert_rest::<P>(items, keep_on_panic, reserved);
        }
    }
}

/// A gap whose hole holds no element, and into whose block nothing else points. So the hole can be
/// refilled, and the block can move.
struct Hole<'g, 'a, T, A: Allocator>(&'g mut Gap<'a, T, A>);

impl<T, A: Allocator> Hole<'_, '_, T, A> {
    fn len(&self) -> usize {
        self.0.tail.start - self.0.head
    }

    /// Moves items into the hole. Returns whether it is full.
    fn fill(&mut self, items: &mut impl Iterator<Item = T>) -> bool {
        let count = self.len();
        // SAFETY: by the gap invariant the hole follows the head, and nothing else refers to it.
        unsafe { Vacant::new(self.0.start, &mut self.0.head, count) }.fill_one_by_one(items)
    }

    /// Collects the items that the hint did not promise, so that the vector grows only once more.
    /// `reserved` is the result of growing for the hint.
    #[inline]
    fn insert_rest<P: GrowthPolicy>(
        self,
        items: &mut impl Iterator<Item = T>,
        keep_on_panic: usize,
        reserved: Result<(), TryReserveError>,
    ) {
        let Some(first) = items.next() else { return };
        reserved.unwrap_or_else(|error| error.raise());
        let mut surplus = Surplus { hole: self, items: StdVec::new(), keep_on_panic };
        surplus.items.push(first);
        items.for_each(|item| surplus.items.push(item));
        surplus.keep_on_panic = 0;
        surplus.insert::<P>();
    }

    /// Grows the block, if it must, to have `additional` spare slots after the tail.
    fn try_reserve<P: GrowthPolicy>(&mut self, additional: usize) -> Result<(), TryReserveError> {
        // SAFETY: the gap borrows the buffer uniquely, the tail ends within the capacity, and the
        // only pointer into the old block is replaced here.
        unsafe {
            let buffer = self.0.buffer.as_mut();
            buffer.try_reserve::<P>(self.0.tail.end, additional)?;
            self.0.start = buffer.start();
        }
        Ok(())
    }

    /// Shifts the tail up by `wanted` slots, or by as many as are spare. Returns by how many.
    fn widen(&mut self, wanted: usize) -> usize {
        let gap = &mut *self.0;
        // SAFETY: the gap borrows the buffer, so the pointer to it is valid.
        let shift = wanted.min(unsafe { gap.buffer.as_ref() }.capacity() - gap.tail.end);
        if shift != 0 {
            // SAFETY: the shifted tail ends within the capacity, which keeps the gap invariant.
            unsafe { gap.next_slot().copy_to(gap.next_slot().add(shift), gap.tail.len()) };
            gap.tail = gap.tail.start + shift..gap.tail.end + shift;
        }
        shift
    }
}

/// The items that found no room in the vector. They wait here until their number is known.
struct Surplus<'g, 'a, T, A: Allocator> {
    hole: Hole<'g, 'a, T, A>,
    items: StdVec<T>,
    /// How many of `items` still go into the vector if the user's iterator panics.
    keep_on_panic: usize,
}

impl<T, A: Allocator> Surplus<'_, '_, T, A> {
    fn insert<P: GrowthPolicy>(&mut self) {
        let mut items = self.items.drain(..);
        // Go 1.15's growth depends on the length. Filling the spare slots first makes the length equal
        // to the capacity when the vector grows, as it is for a push, wherever the range lies.
        self.hole.widen(items.len());
        self.hole.fill(&mut items);
        self.hole.try_reserve::<P>(items.len()).unwrap_or_else(|error| error.raise());
        self.hole.widen(items.len());
        self.hole.fill(&mut items);
        debug_assert_eq!(items.len(), 0);
    }
}

impl<T, A: Allocator> Drop for Surplus<'_, '_, T, A> {
    fn drop(&mut self) {
        self.items.truncate(self.keep_on_panic);
        // This grows exactly and does not ask the policy, because a panic in the policy while unwinding
        // would abort.
        self.insert::<Exact>();
    }
}

impl<I: Iterator, P: GrowthPolicy, A: Allocator> Iterator for Splice<'_, I, P, A> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        self.drain.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.drain.size_hint()
    }
}

impl<I: Iterator, P: GrowthPolicy, A: Allocator> DoubleEndedIterator for Splice<'_, I, P, A> {
    #[inline]
    fn next_back(&mut self) -> Option<I::Item> {
        self.drain.next_back()
    }
}

impl<I: Iterator, P: GrowthPolicy, A: Allocator> ExactSizeIterator for Splice<'_, I, P, A> {}

impl<I, P: GrowthPolicy, A: Allocator> fmt::Debug for Splice<'_, I, P, A>
where
    I: Iterator<Item: fmt::Debug> + fmt::Debug,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Splice")
            .field("drain", &self.drain)
            .field("replace_with", &self.replace_with)
            .finish()
    }
}
