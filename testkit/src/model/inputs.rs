//! The arguments of operations. Each is a byte or so that mostly decodes to something valid.

use std::marker::PhantomData;
use std::ops::{Bound, Range};

use arbitrary::Arbitrary;

use crate::elements::Element;
use crate::faults::{Site, require};

/// A number of elements: mostly a few, sometimes enough to reach Go's thresholds.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Count(u8);

impl Count {
    /// 1023 and 1024, either side of the length that Go 1.15 tests.
    pub const AT_OLD_THRESHOLD: [Self; 2] = [Self(253), Self(254)];

    pub fn get(self) -> usize {
        match usize::from(self.0) {
            n if n < 220 || cfg!(miri) => n % 12,
            n @ ..250 => (n - 218) * 5,
            n => [255, 256, 513, 1023, 1024, 2100][n - 250],
        }
    }
}

/// A number of slots to reserve.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Room {
    Usual(Count),
    Ample(u8),
    NearUsizeMax(u8),
}

impl Room {
    pub fn get(self) -> usize {
        match self {
            Self::Usual(count) => count.get(),
            Self::Ample(n) => usize::from(n) << (n % 9),
            Self::NearUsizeMax(n) => usize::MAX - usize::from(n),
        }
    }
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Index(u8);

impl Index {
    pub fn within(self, len: usize) -> usize {
        match usize::from(self.0) {
            255 => usize::MAX,
            248.. => len + 1,
            224.. => len,
            n => n * len / 224,
        }
    }
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Span {
    ends: [Index; 2],
    form: u8,
}

impl Span {
    pub fn within(self, len: usize) -> (Bound<usize>, Bound<usize>) {
        let [a, b] = self.ends.map(|index| index.within(len));
        let (low, high) = (a.min(b), a.max(b));
        match self.form % 12 {
            0 => (Bound::Unbounded, Bound::Unbounded),
            1 => (Bound::Unbounded, Bound::Excluded(high)),
            2 => (Bound::Included(low), Bound::Unbounded),
            3 => (Bound::Included(low), Bound::Included(high)),
            4 => (Bound::Excluded(low), Bound::Excluded(high)),
            5 => (Bound::Included(high), Bound::Excluded(low)),
            6 | 7 => (Bound::Included(a), Bound::Excluded(a)),
            _ => (Bound::Included(low), Bound::Excluded(high)),
        }
    }

    /// The length of the range, which is valid.
    pub fn len_within(self, len: usize) -> usize {
        vec![(); len][self.within(len)].len()
    }
}

/// A predicate on keys.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Mask(u8);

impl Mask {
    pub fn accepts(self, element: &impl Element) -> bool {
        Site::Closure.pass();
        self.0 >> (element.key() % 8) & 1 == 1
    }
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Hint {
    Exact,
    Silent,
    Half,
    /// Claims exactly this many, whatever is left.
    Stubborn(Count),
    /// Claims at least this many. A lower bound above the upper is left to the hazard tests, since
    /// a debug build of std panics on it.
    Boastful(Count),
}

/// The items of an iterator, and what it says about them.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Items {
    pub count: Count,
    first_key: u8,
    hint: Hint,
}

impl Items {
    pub fn iter<T: Element>(self) -> Feed<T> {
        Feed::new(self.first_key.into()..usize::from(self.first_key) + self.count.get(), self.hint)
    }

    /// Whether to pass the iterator as `&mut dyn`. An iterator's size picks the loop that takes it.
    pub fn is_erased(self) -> bool {
        self.first_key % 2 == 1
    }

    pub fn promised(self) -> usize {
        self.iter::<u8>().size_hint().0
    }
}

/// An iterator that may lie and may panic. It owns no memory, so forgetting it leaks none.
pub struct Feed<T> {
    keys: Range<usize>,
    hint: Hint,
    has_ended: bool,
    element: PhantomData<T>,
}

impl<T> Feed<T> {
    pub fn new(keys: Range<usize>, hint: Hint) -> Self {
        Self { keys, hint, has_ended: false, element: PhantomData }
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
            Hint::Stubborn(count) => (count.get(), Some(count.get())),
            Hint::Boastful(count) => (count.get(), None),
        }
    }
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Pull {
    Nothing,
    Next,
    NextBack,
    Nth(Count),
    NthBack(Count),
}

#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Drop,
    Forget,
    Exhaust,
    Count,
    Last,
}

/// How one of the vector's iterators is used.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Usage {
    pulls: [Pull; 3],
    pub ending: Ending,
}

impl Usage {
    pub fn both_ways<T: Element>(
        self,
        mut items: impl DoubleEndedIterator<Item = T>,
        seen: &mut Vec<usize>,
    ) {
        for pull in self.pulls {
            let item = match pull {
                Pull::Nothing => None,
                Pull::Next => items.next(),
                Pull::NextBack => items.next_back(),
                Pull::Nth(count) => items.nth(count.get()),
                Pull::NthBack(count) => items.nth_back(count.get()),
            };
            note(seen, item);
        }
        self.end(items, seen);
    }

    pub fn forwards<T: Element>(self, mut items: impl Iterator<Item = T>, seen: &mut Vec<usize>) {
        for _ in self.pulls.iter().filter(|pull| matches!(pull, Pull::Next | Pull::NextBack)) {
            note(seen, items.next());
        }
        self.end(items, seen);
    }

    fn end<T: Element>(self, items: impl Iterator<Item = T>, seen: &mut Vec<usize>) {
        let (at_least, at_most) = items.size_hint();
        seen.extend([at_least].into_iter().chain(at_most));
        match self.ending {
            Ending::Drop => drop(items),
            Ending::Forget => std::mem::forget(items),
            Ending::Exhaust => items.for_each(|item| note(seen, Some(item))),
            Ending::Count => seen.push(items.count()),
            Ending::Last => note(seen, items.last()),
        }
    }
}

/// Records a result, and drops it.
pub fn note(seen: &mut Vec<usize>, item: Option<impl Element>) {
    seen.push(item.as_ref().map_or(usize::MAX, |item| item.key().into()));
}
