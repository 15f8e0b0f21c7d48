//! Removing elements by predicate, in one pass.

use allocator_api2::alloc::Allocator;

use super::GoVec;
use super::gap::Gap;
use crate::policy::GrowthPolicy;

impl<T, P: GrowthPolicy, A: Allocator> GoVec<T, P, A> {
    /// Keeps the elements that `f` accepts, visiting each once and in order. O(len).
    ///
    /// ```
    /// let mut numbers = govec::vec![1, 2, 3, 4];
    /// numbers.retain(|n| n % 2 == 0);
    /// assert_eq!(numbers, [2, 4]);
    /// ```
    #[inline]
    pub fn retain<F: FnMut(&T) -> bool>(&mut self, mut f: F) {
        self.retain_mut(|element| f(element));
    }

    /// [`retain`](Self::retain), with a predicate that may change the elements.
    ///
    /// ```
    /// let mut lives = govec::vec![1, 3];
    /// lives.retain_mut(|left| {
    ///     *left -= 1;
    ///     *left > 0
    /// });
    /// assert_eq!(lives, [2]);
    /// ```
    pub fn retain_mut<F: FnMut(&mut T) -> bool>(&mut self, mut f: F) {
        // No element moves before the first removal, so the search for it needs no guard and no writes.
        let Some(first) = self.iter_mut().position(|element| !f(element)) else { return };
        // SAFETY: `first` is the index of an element.
        unsafe { self.compact_from(first, |gap| f(gap.next_slot().as_mut())) }
    }

    /// Drops each element for which `same_bucket(element, previous)` is true, where `previous` is the
    /// last element that was kept.
    ///
    /// ```
    /// let mut words = govec::vec!["go", "GO", "rust", "Go"];
    /// words.dedup_by(|word, previous| word.eq_ignore_ascii_case(previous));
    /// assert_eq!(words, ["go", "rust", "Go"]);
    /// ```
    pub fn dedup_by<F: FnMut(&mut T, &mut T) -> bool>(&mut self, mut same_bucket: F) {
        let start = self.buffer.start();
        // SAFETY: `kept < next`, so the two references do not alias. Both calls below pass slots that
        // hold elements: first neighbours below the length, then the last of the gap's head and the
        // first of its tail.
        let mut repeats = |kept: usize, next: usize| unsafe {
            same_bucket(start.add(next).as_mut(), start.add(kept).as_mut())
        };
        let Some(first) = (1..self.len).find(|&next| repeats(next - 1, next)) else { return };
        // SAFETY: `first` is the index of an element. It is at least 1, so the head is never empty.
        unsafe { self.compact_from(first, |gap| !repeats(gap.head - 1, gap.tail.start)) }
    }

    /// Drops each element whose key equals that of the last one kept.
    ///
    /// ```
    /// let mut years = govec::vec![1991, 1995, 2009, 2001];
    /// years.dedup_by_key(|year| *year / 10);
    /// assert_eq!(years, [1991, 2009]);
    /// ```
    #[inline]
    pub fn dedup_by_key<F: FnMut(&mut T) -> K, K: PartialEq>(&mut self, mut key: F) {
        self.dedup_by(|element, previous| key(element) == key(previous));
    }

    /// Drops each element that equals the last one kept: Go's `slices.Compact`.
    ///
    /// ```
    /// let mut numbers = govec::vec![1, 1, 2, 1];
    /// numbers.dedup();
    /// assert_eq!(numbers, [1, 2, 1]);
    /// ```
    #[inline]
    pub fn dedup(&mut self)
    where
        T: PartialEq,
    {
        self.dedup_by(|element, previous| element == previous);
    }

    /// Drops the element at `first`, and then each later element that `keep` rejects. `keep` finds the
    /// element to judge at the start of the gap's tail.
    ///
    /// # Safety
    /// `first` is below the length.
    #[inline]
    unsafe fn compact_from(&mut self, first: usize, mut keep: impl FnMut(&Gap<'_, T, A>) -> bool) {
        // SAFETY: the tail is not empty at any use: it starts with element `first`, and the loop tests
        // it afterwards. An element leaves the tail before its drop can panic, which keeps the gap
        // invariant.
        unsafe {
            let mut gap = Gap::open(self, first..first);
            gap.release_next().drop_in_place();
            while gap.tail.start != gap.tail.end {
                if keep(&gap) {
                    gap.keep_next();
                } else {
                    gap.release_next().drop_in_place();
                }
            }
        }
    }
}
