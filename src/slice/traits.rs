//! Iteration, comparison and conversion.

use alloc::vec::Vec as StdVec;
use core::cmp::Ordering;
use core::fmt;
use core::iter::FusedIterator;
use core::ops::Range;

use allocator_api2::alloc::Allocator;

use super::GoSlice;
use crate::GoVec;
use crate::allocator::ConstAllocator;
use crate::policy::{Go1_22, GrowthPolicy};

/// The iterator of [`GoSlice::iter`].
pub struct Iter<T, P: GrowthPolicy = Go1_22> {
    slice: GoSlice<T, P>,
    indices: Range<usize>,
}

impl<T: Clone, P: GrowthPolicy> GoSlice<T, P> {
    /// `for _, v := range s`: the length is fixed at the start, and each element is cloned when its
    /// turn comes, so the loop sees its own writes.
    ///
    /// ```
    /// let sums = govec::GoSlice::<u8>::from([1, 2, 3]);
    /// for (index, value) in sums.iter().enumerate().take(2) {
    ///     sums.set(index + 1, sums.at(index + 1) + value);
    /// }
    /// assert_eq!(sums, [1, 3, 6]);
    /// ```
    pub fn iter(&self) -> Iter<T, P> {
        self.clone().into_iter()
    }
}

impl<T: Clone, P: GrowthPolicy> IntoIterator for GoSlice<T, P> {
    type Item = T;
    type IntoIter = Iter<T, P>;

    fn into_iter(self) -> Iter<T, P> {
        Iter { indices: 0..self.len, slice: self }
    }
}

impl<T: Clone, P: GrowthPolicy> IntoIterator for &GoSlice<T, P> {
    type Item = T;
    type IntoIter = Iter<T, P>;

    fn into_iter(self) -> Iter<T, P> {
        self.iter()
    }
}

impl<T: Clone, P: GrowthPolicy> Iterator for Iter<T, P> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.nth(0)
    }

    fn nth(&mut self, n: usize) -> Option<T> {
        self.indices.nth(n).map(|index| self.slice.at(index))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<T: Clone, P: GrowthPolicy> DoubleEndedIterator for Iter<T, P> {
    fn next_back(&mut self) -> Option<T> {
        self.indices.next_back().map(|index| self.slice.at(index))
    }
}

impl<T: Clone, P: GrowthPolicy> ExactSizeIterator for Iter<T, P> {}

impl<T: Clone, P: GrowthPolicy> FusedIterator for Iter<T, P> {}

impl<T, P: GrowthPolicy> Clone for Iter<T, P> {
    fn clone(&self) -> Self {
        Self { slice: self.slice.clone(), indices: self.indices.clone() }
    }
}

impl<T: fmt::Debug, P: GrowthPolicy> fmt::Debug for Iter<T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Iter").field(&self.slice.slice(self.indices.clone())).finish()
    }
}

impl<T: fmt::Debug, P: GrowthPolicy> fmt::Debug for GoSlice<T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_slice(|elements| elements.fmt(f))
    }
}

/// Nil, Go's zero value.
impl<T, P: GrowthPolicy> Default for GoSlice<T, P> {
    fn default() -> Self {
        Self::nil()
    }
}

/// `slices.Equal`: only the contents count, so nil equals empty.
impl<T: PartialEq<U>, U, P: GrowthPolicy, Q: GrowthPolicy> PartialEq<GoSlice<U, Q>>
    for GoSlice<T, P>
{
    fn eq(&self, other: &GoSlice<U, Q>) -> bool {
        other.with_slice(|theirs| self == theirs)
    }
}

impl<T: Eq, P: GrowthPolicy> Eq for GoSlice<T, P> {}

macro_rules! equal_to_slices {
    ($([$($generics:tt)*] $other:ty;)+) => {$(
        impl<T: PartialEq<U>, U, P: GrowthPolicy, $($generics)*> PartialEq<$other> for GoSlice<T, P> {
            fn eq(&self, other: &$other) -> bool {
                self.with_slice(|ours| *ours == other[..])
            }
        }
    )+};
}

equal_to_slices! {
    [] [U];
    [] &[U];
    [const N: usize] [U; N];
    [const N: usize] &[U; N];
    [] StdVec<U>;
    [Q: GrowthPolicy, A: Allocator] GoVec<U, Q, A>;
}

impl<T: PartialOrd, P: GrowthPolicy> PartialOrd for GoSlice<T, P> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.with_slice(|ours| other.with_slice(|theirs| ours.partial_cmp(theirs)))
    }
}

/// `slices.Compare`.
impl<T: Ord, P: GrowthPolicy> Ord for GoSlice<T, P> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.with_slice(|ours| other.with_slice(|theirs| ours.cmp(theirs)))
    }
}

/// A Go literal: the capacity is the length.
impl<T, P: GrowthPolicy, const N: usize> From<[T; N]> for GoSlice<T, P> {
    fn from(elements: [T; N]) -> Self {
        StdVec::from(elements).into()
    }
}

/// The capacity is the length.
impl<T: Clone, P: GrowthPolicy> From<&[T]> for GoSlice<T, P> {
    fn from(elements: &[T]) -> Self {
        elements.to_vec().into()
    }
}

/// Moves the elements. The capacity is the length.
impl<T, P: GrowthPolicy, Q: GrowthPolicy, A: Allocator> From<GoVec<T, Q, A>> for GoSlice<T, P> {
    fn from(elements: GoVec<T, Q, A>) -> Self {
        StdVec::from_iter(elements).into()
    }
}

/// Clones the elements, since other slices may still use them.
impl<T: Clone, P: GrowthPolicy> From<GoSlice<T, P>> for StdVec<T> {
    fn from(slice: GoSlice<T, P>) -> Self {
        slice.to_vec()
    }
}

/// Clones the elements, since other slices may still use them.
impl<T: Clone, P: GrowthPolicy, Q: GrowthPolicy, A: ConstAllocator> From<GoSlice<T, P>>
    for GoVec<T, Q, A>
{
    fn from(slice: GoSlice<T, P>) -> Self {
        slice.with_slice(|elements| elements.into())
    }
}

/// Clones the elements, or gives the slice back unless its length is `N`, as `Vec` does. Go's
/// conversion also takes a longer slice: that is [`GoSlice::to_array`].
impl<T: Clone, P: GrowthPolicy, const N: usize> TryFrom<GoSlice<T, P>> for [T; N] {
    type Error = GoSlice<T, P>;

    fn try_from(slice: GoSlice<T, P>) -> Result<Self, Self::Error> {
        if slice.len == N { Ok(slice.to_array()) } else { Err(slice) }
    }
}
