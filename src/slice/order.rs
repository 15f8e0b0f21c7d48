//! The functions of Go's package `slices` that reorder or search.

use alloc::vec::Vec as StdVec;
use core::cmp::Ordering;
use core::mem;

use super::GoSlice;
use crate::policy::GrowthPolicy;

/// Go's `cmp.Compare`. A value that has no order even with itself is a NaN, which equals any other NaN
/// and is less than all else.
fn go_order<T: PartialOrd>(left: &T, right: &T) -> Ordering {
    let is_number = |value: &T| value.partial_cmp(value).is_some();
    left.partial_cmp(right).unwrap_or_else(|| is_number(left).cmp(&is_number(right)))
}

/// A closure that is passed to these methods may read any alias, and sees the elements in their old
/// order. It panics if it writes to the array. After any panic the elements are as they were.
impl<T, P: GrowthPolicy> GoSlice<T, P> {
    /// `slices.Reverse`.
    pub fn reverse(&self) {
        self.with_slice_mut(<[T]>::reverse);
    }

    /// `s[i], s[j] = s[j], s[i]`.
    ///
    /// # Panics
    /// If either index is not below the length.
    ///
    /// ```
    /// let s = govec::GoSlice::<u8>::from([1, 2, 3]);
    /// s.slice(1..).swap(0, 1);
    /// assert_eq!(s, [1, 3, 2]);
    /// ```
    #[track_caller]
    pub fn swap(&self, i: usize, j: usize) {
        // These panic with Go's message.
        self.checked_array(i);
        self.checked_array(j);
        self.with_slice_mut(|elements| elements.swap(i, j));
    }

    /// `slices.Sort`. NaN comes before every number.
    ///
    /// ```
    /// let s = govec::GoSlice::<u8>::from([3, 2, 1, 0]);
    /// s.slice(..3).sort();
    /// assert_eq!(s, [1, 2, 3, 0]);
    /// ```
    pub fn sort(&self)
    where
        T: PartialOrd,
    {
        self.sort_stable_by(go_order);
    }

    /// `slices.SortFunc`. Go does not specify the order of equal elements. Here they keep their order.
    pub fn sort_by(&self, compare: impl FnMut(&T, &T) -> Ordering) {
        self.sort_stable_by(compare);
    }

    /// [`sort_stable_by`](Self::sort_stable_by), comparing what `key` returns.
    pub fn sort_by_key<K: Ord>(&self, mut key: impl FnMut(&T) -> K) {
        self.sort_stable_by(|left, right| key(left).cmp(&key(right)));
    }

    /// `slices.SortStableFunc`: equal elements keep their order.
    ///
    /// # Panics
    /// It may panic if `compare` is not a total order, as std's sort may.
    ///
    /// ```
    /// let words = govec::GoSlice::<&str>::from(["go", "a", "by"]);
    /// words.sort_stable_by(|left, right| left.len().cmp(&right.len()));
    /// assert_eq!(words, ["a", "go", "by"]);
    /// ```
    pub fn sort_stable_by(&self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        // Sorting indices leaves the array readable while the user's code runs.
        let mut sources: StdVec<usize> = (0..self.len).collect();
        self.with_slice(|elements| {
            sources.sort_by(|&left, &right| compare(&elements[left], &elements[right]))
        });
        // `sources[i]` is the old index of the element that belongs at `i`. Each cycle of that
        // permutation is applied by swaps, and a finished slot is marked as its own source.
        self.with_slice_mut(|elements| {
            for first in 0..sources.len() {
                let mut to = first;
                while sources[to] != first {
                    elements.swap(to, sources[to]);
                    to = mem::replace(&mut sources[to], to);
                }
                sources[to] = to;
            }
        });
    }

    /// `slices.BinarySearch`: the first place where `target` is or belongs, and whether it is there.
    ///
    /// ```
    /// let sorted = govec::GoSlice::<u8>::from([1, 3, 3, 5]);
    /// assert_eq!([sorted.binary_search(&3), sorted.binary_search(&4)], [(1, true), (3, false)]);
    /// ```
    pub fn binary_search(&self, target: &T) -> (usize, bool)
    where
        T: PartialOrd,
    {
        self.binary_search_by(|element| go_order(element, target))
    }

    /// `slices.BinarySearchFunc`, where `compare` orders an element relative to the target. It visits
    /// the same elements as Go does, so the result is Go's even on a slice that is not sorted.
    pub fn binary_search_by(&self, mut compare: impl FnMut(&T) -> Ordering) -> (usize, bool) {
        self.with_slice(|elements| {
            let mut open = 0..elements.len();
            while !open.is_empty() {
                let middle = open.start.midpoint(open.end);
                open = if compare(&elements[middle]).is_lt() {
                    middle + 1..open.end
                } else {
                    open.start..middle
                };
            }
            (open.start, elements.get(open.start).is_some_and(|found| compare(found).is_eq()))
        })
    }

    /// `slices.Compare`. Unlike `partial_cmp`, it orders NaN too, as [`sort`](Self::sort) does.
    pub fn compare(&self, other: &Self) -> Ordering
    where
        T: PartialOrd,
    {
        self.with_slice(|ours| {
            other.with_slice(|theirs| {
                let mut orders = ours.iter().zip(theirs).map(|(left, right)| go_order(left, right));
                orders.find(|order| order.is_ne()).unwrap_or(ours.len().cmp(&theirs.len()))
            })
        })
    }

    /// `slices.IndexFunc`, with `None` for Go's -1.
    pub fn position(&self, predicate: impl FnMut(&T) -> bool) -> Option<usize> {
        self.with_slice(|elements| elements.iter().position(predicate))
    }

    /// `slices.Index`, with `None` for Go's -1.
    ///
    /// ```
    /// let s = govec::GoSlice::<u8>::from([7, 8, 8]);
    /// assert_eq!((s.index_of(&8), s.contains(&8), s.contains(&9)), (Some(1), true, false));
    /// ```
    pub fn index_of(&self, value: &T) -> Option<usize>
    where
        T: PartialEq,
    {
        self.position(|element| element == value)
    }

    /// `slices.Contains`.
    pub fn contains(&self, value: &T) -> bool
    where
        T: PartialEq,
    {
        self.index_of(value).is_some()
    }
}
