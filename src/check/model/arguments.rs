//! What the arguments of operations stand for: indices, ranges, predicates and iterators.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::{Bound, Range};

use super::elements::Element;
use super::faults::{Site, require};
use crate::check::steps::{Ending, Hint, Index, Items, Mask, Pull, Span, Usage};

impl Index {
    pub(super) fn within(self, len: usize) -> usize {
        match self {
            Self::Percent(percent) => usize::from(percent) * len / 100,
            Self::PastEnd => len + 1,
            Self::UsizeMax => usize::MAX,
        }
    }
}

pub(super) fn bounds((start, end): Span, len: usize) -> (Bound<usize>, Bound<usize>) {
    (start.map(|index| index.within(len)), end.map(|index| index.within(len)))
}

impl Mask {
    pub(super) fn accepts(self, element: &impl Element) -> bool {
        Site::Closure.pass();
        self.0 >> (element.key() % 8) & 1 == 1
    }
}

impl Items {
    pub(super) fn iter<T: Element>(self) -> Feed<T> {
        Feed::new(self.first_key.into()..usize::from(self.first_key) + self.count, self.hint)
    }

    /// The type of iterator that these items come in. `GoVec` picks its loop by that type.
    pub(super) fn carrier(self) -> Carrier {
        match (self.first_key % 8, self.hint, self.count) {
            (0, Hint::Exact, 0 | 1) => Carrier::Option,
            (0..=2, Hint::Exact, _) => Carrier::Trusted,
            (3, Hint::Exact, _) => Carrier::IntoIter,
            (0 | 4, ..) => Carrier::AsLargeAsIntoIter,
            (1 | 5, ..) => Carrier::Owning,
            _ => Carrier::Plain,
        }
    }

    /// The lower bound of the iterator's size hint.
    pub(super) fn promised(self) -> usize {
        self.iter::<u8>().size_hint().0
    }
}

pub(super) enum Carrier {
    /// A [`Feed`].
    Plain,
    /// An [`OwningFeed`].
    Owning,
    /// An [`OwningFeed`] with the size of a vector's `IntoIter`.
    AsLargeAsIntoIter,
    /// An iterator whose length std trusts.
    Trusted,
    Option,
    /// A vector's own, from which one item is gone.
    IntoIter,
}

/// Passes on a feed's items. It has a destructor, and `PADDING` more words.
pub(super) struct OwningFeed<'a, T, const PADDING: usize>(
    pub(super) &'a mut Feed<T>,
    pub(super) [usize; PADDING],
);

impl<T, const PADDING: usize> Drop for OwningFeed<'_, T, PADDING> {
    fn drop(&mut self) {}
}

impl<T: Element, const PADDING: usize> Iterator for OwningFeed<'_, T, PADDING> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

/// An iterator over new elements, whose size hint may be wrong and which may panic. It owns no memory,
/// so forgetting it leaks none.
#[derive(Debug)]
pub struct Feed<T> {
    keys: Range<usize>,
    hint: Hint,
    has_ended: bool,
    element: PhantomData<T>,
}

impl<T: Element> Feed<T> {
    pub fn new(keys: Range<usize>, hint: Hint) -> Self {
        Self { keys, hint, has_ended: false, element: PhantomData }
    }

    /// The next `count` items, in an iterator whose length std trusts.
    pub(super) fn trusted(&mut self, count: usize) -> impl Iterator<Item = T> {
        (0..count).map(|_| self.next().expect("it has that many"))
    }
}

impl<T: Element> Iterator for Feed<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        require(!self.has_ended, "an iterator was used after its end");
        Site::Next.pass();
        self.has_ended = self.keys.is_empty();
        self.keys.next().map(|key| T::new(key as u8))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self.hint {
            Hint::Exact => self.keys.size_hint(),
            Hint::Silent => (0, None),
            Hint::Half => (self.keys.len() / 2, None),
            Hint::Stubborn(count) => (count, Some(count)),
            Hint::Boastful(count) => (count, None),
        }
    }
}

impl Usage {
    /// Uses a double-ended iterator in this way, and records each result in `seen`.
    pub(super) fn consume<T: Element>(
        self,
        mut items: impl DoubleEndedIterator<Item = T>,
        seen: &mut Vec<usize>,
    ) {
        for pull in self.pulls {
            let item = match pull {
                Pull::Nothing => None,
                Pull::Next => items.next(),
                Pull::NextBack => items.next_back(),
                Pull::Nth(count) => items.nth(count),
                Pull::NthBack(count) => items.nth_back(count),
            };
            record(seen, item);
        }
        self.end(items, seen);
    }

    /// Uses a forward-only iterator. `Next` and `NextBack` both call `next`, and other pulls are
    /// skipped.
    pub(super) fn consume_forward<T: Element>(
        self,
        mut items: impl Iterator<Item = T>,
        seen: &mut Vec<usize>,
    ) {
        for _ in self.pulls.iter().filter(|pull| matches!(pull, Pull::Next | Pull::NextBack)) {
            record(seen, items.next());
        }
        self.end(items, seen);
    }

    fn end<T: Element>(self, items: impl Iterator<Item = T>, seen: &mut Vec<usize>) {
        let (at_least, at_most) = items.size_hint();
        seen.extend([at_least].into_iter().chain(at_most));
        match self.ending {
            Ending::Dropped => drop(items),
            Ending::Forgotten => core::mem::forget(items),
            Ending::Exhausted => items.for_each(|item| record(seen, Some(item))),
            Ending::Counted => seen.push(items.count()),
            Ending::Last => record(seen, items.last()),
        }
    }
}

/// Records an item's key, or `usize::MAX` for `None`, and drops the item.
pub(super) fn record(seen: &mut Vec<usize>, item: Option<impl Element>) {
    seen.push(item.as_ref().map_or(usize::MAX, |item| item.key().into()));
}
