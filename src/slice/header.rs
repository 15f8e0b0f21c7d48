//! The header that a slice is, and the ways to make one.

use alloc::rc::Rc;
use alloc::vec::Vec as StdVec;
use core::cell::RefCell;
use core::marker::PhantomData;

use crate::policy::{Go1_22, GrowthPolicy, max_capacity};

/// The array that slices share. As in Go, every slot up to the capacity holds a value.
pub(super) type Array<T> = Rc<RefCell<StdVec<T>>>;

/// A Go slice: a header that points into an array which other slices may share.
///
/// Cloning copies the header, as assigning or passing a slice does in Go. An
/// [`append`](Self::append) that fits writes into the shared array, and one that does not moves to
/// an array that the policy `P` sizes for the element's [`GoType`](super::GoType).
///
/// ```
/// use govec::GoSlice;
///
/// let whole = GoSlice::<i64>::from([1, 2, 3]);
/// let front = whole.slice(..2);
///
/// let shared = front.append(&[9]);
/// assert_eq!(whole, [1, 2, 9]);
///
/// let moved = shared.append(&[4]);
/// moved.set(0, 7);
/// assert_eq!((whole.at(0), moved.capacity()), (1, 6));
/// ```
///
/// Any alias may write at any time, so elements are reached by cloning or through a closure, and never
/// by reference. A slice is neither `Send` nor `Sync`. Arrays are reference-counted, so an array that
/// holds a slice of itself leaks. If an element's `Clone`, `PartialEq` or `Debug` writes to the array
/// that is being read, it panics.
///
/// A bad index or bound panics with Go's own message, and changes nothing. A slice that grows too
/// large panics with `cap out of range` under the policies up to Go 1.17, and with `len out of range`
/// under later ones. Real Go changed that message in 1.20, but 1.18 to 1.21 share one policy.
///
/// With zero-sized elements in an unoptimised build, `make` still takes time for each element. So
/// does an append, unless the elements are `Copy`.
pub struct GoSlice<T, P: GrowthPolicy = Go1_22> {
    /// `None` for nil.
    pub(super) array: Option<Array<T>>,
    pub(super) offset: usize,
    pub(super) len: usize,
    pub(super) capacity: usize,
    pub(super) policy: PhantomData<fn() -> P>,
}

macro_rules! runtime_error {
    ($($message:tt)+) => {
        panic!("runtime error: {}", format_args!($($message)+))
    };
}
pub(super) use runtime_error;

impl<T, P: GrowthPolicy> GoSlice<T, P> {
    /// `var s []T`. It has no array, and differs from an empty slice only in [`is_nil`](Self::is_nil).
    ///
    /// ```
    /// use govec::GoSlice;
    ///
    /// assert!(GoSlice::<u8>::nil().is_nil());
    /// assert!(!GoSlice::<u8>::make(0, 0).is_nil());
    /// ```
    #[must_use]
    pub const fn nil() -> Self {
        Self { array: None, offset: 0, len: 0, capacity: 0, policy: PhantomData }
    }

    /// `make([]T, len, capacity)`: every slot is `T::default()`. All slots are written at once, so a
    /// large capacity takes resident memory before it is used, which it does not in Go.
    ///
    /// # Panics
    /// If `len > capacity`, or either takes more than `isize::MAX` bytes.
    ///
    /// ```
    /// let zeroes = govec::GoSlice::<u8>::make(2, 5);
    /// assert_eq!((zeroes.to_vec(), zeroes.capacity()), (vec![0, 0], 5));
    /// ```
    #[must_use]
    #[track_caller]
    pub fn make(len: usize, capacity: usize) -> Self
    where
        T: Default,
    {
        Self::check_make(len, capacity);
        Self {
            len,
            ..core::iter::repeat_with(T::default).take(capacity).collect::<StdVec<T>>().into()
        }
    }

    /// A slice that starts where `array` does.
    pub(super) fn over(array: Array<T>, len: usize, capacity: usize) -> Self {
        Self { array: Some(array), offset: 0, len, capacity, policy: PhantomData }
    }

    #[track_caller]
    pub(super) fn check_make(len: usize, capacity: usize) {
        if len > Self::MAX_LEN {
            runtime_error!("makeslice: len out of range");
        }
        if capacity < len || capacity > Self::MAX_LEN {
            runtime_error!("makeslice: cap out of range");
        }
    }

    /// Whether all elements are alike and own nothing, so that copying one over another does nothing.
    pub(super) const IS_TRIVIAL_ZST: bool = size_of::<T>() == 0 && !core::mem::needs_drop::<T>();

    /// The largest length. It must fit Go's `int`, and the elements must fit in `isize::MAX` bytes.
    pub(super) const MAX_LEN: usize =
        max_capacity(if size_of::<T>() == 0 { 1 } else { size_of::<T>() });

    /// `len(s)`.
    pub const fn len(&self) -> usize {
        self.len
    }

    /// `len(s) == 0`. It is true for nil too.
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// `cap(s)`.
    pub const fn capacity(&self) -> usize {
        self.capacity
    }

    /// `s == nil`.
    pub const fn is_nil(&self) -> bool {
        self.array.is_none()
    }

    /// Whether both slices point into one array, even if they do not overlap. It is false if either is
    /// nil.
    ///
    /// ```
    /// let full = govec::GoSlice::<u8>::from([1, 2]);
    /// assert!(full.shares_array(&full.slice(1..)));
    /// assert!(!full.shares_array(&full.append(&[3])));
    /// ```
    pub fn shares_array(&self, other: &Self) -> bool {
        matches!((&self.array, &other.array), (Some(ours), Some(theirs)) if Rc::ptr_eq(ours, theirs))
    }
}

/// Takes over the elements without copying. The capacity is the length, as for a Go literal.
impl<T, P: GrowthPolicy> From<StdVec<T>> for GoSlice<T, P> {
    fn from(elements: StdVec<T>) -> Self {
        let len = elements.len();
        Self::over(Rc::new(RefCell::new(elements)), len, len)
    }
}

/// Copies the header and shares the array. [`GoSlice::shallow_copy`] copies the elements.
impl<T, P: GrowthPolicy> Clone for GoSlice<T, P> {
    fn clone(&self) -> Self {
        Self { array: self.array.clone(), ..*self }
    }
}
