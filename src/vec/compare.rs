//! Equality, order and hashing, which are all those of the vector's slice.

use alloc::borrow::Cow;
use alloc::collections::VecDeque;
use alloc::vec::Vec as StdVec;
use core::cmp::Ordering;
use core::hash::{Hash, Hasher};

use allocator_api2::alloc::Allocator;

use super::GoVec;
use crate::policy::GrowthPolicy;

macro_rules! equal_as_slices {
    ($([$($generics:tt)*] $left:ty, $right:ty $(where $element:ident: Clone)?;)+) => {$(
        impl<T, U, P: GrowthPolicy, A: Allocator, $($generics)*> PartialEq<$right> for $left
        where
            T: PartialEq<U>,
            $($element: Clone,)?
        {
            #[inline]
            fn eq(&self, other: &$right) -> bool {
                self[..] == other[..]
            }
        }
    )+};
}

equal_as_slices! {
    [Q: GrowthPolicy, B: Allocator] GoVec<T, P, A>, GoVec<U, Q, B>;
    [] GoVec<T, P, A>, StdVec<U>;
    [] GoVec<T, P, A>, [U];
    [] GoVec<T, P, A>, &[U];
    [] GoVec<T, P, A>, &mut [U];
    [const N: usize] GoVec<T, P, A>, [U; N];
    [const N: usize] GoVec<T, P, A>, &[U; N];
    [] GoVec<T, P, A>, Cow<'_, [U]> where U: Clone;
    [] StdVec<T>, GoVec<U, P, A>;
    [] [T], GoVec<U, P, A>;
    [] &[T], GoVec<U, P, A>;
    [] &mut [T], GoVec<U, P, A>;
    [] Cow<'_, [T]>, GoVec<U, P, A> where T: Clone;
}

impl<T: PartialEq<U>, U, P: GrowthPolicy, A: Allocator> PartialEq<GoVec<U, P, A>> for VecDeque<T> {
    fn eq(&self, other: &GoVec<U, P, A>) -> bool {
        *self == other.as_slice()
    }
}

impl<T: Eq, P: GrowthPolicy, A: Allocator> Eq for GoVec<T, P, A> {}

/// Both sides have one type, so that `vec < items.collect()` needs no annotation. To order vectors of
/// two policies or allocators, compare their slices.
impl<T: PartialOrd, P: GrowthPolicy, A: Allocator> PartialOrd for GoVec<T, P, A> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.as_slice().partial_cmp(other.as_slice())
    }
}

impl<T: Ord, P: GrowthPolicy, A: Allocator> Ord for GoVec<T, P, A> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_slice().cmp(other.as_slice())
    }
}

impl<T: Hash, P: GrowthPolicy, A: Allocator> Hash for GoVec<T, P, A> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_slice().hash(state);
    }
}
