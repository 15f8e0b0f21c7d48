//! [`GoSlice`]: Go's shared slices, with their aliasing.

mod append;
mod reslice;
mod traits;

use alloc::rc::Rc;
use alloc::vec::Vec as StdVec;
use core::cell::RefCell;
use core::marker::PhantomData;
use core::ops::Range;

pub use self::traits::Iter;
use crate::policy::{Go1_22, GrowthPolicy, max_capacity};

/// Every slot up to the capacity holds a value, as in Go.
type Array<T> = Rc<RefCell<StdVec<T>>>;

/// A Go slice: a header that points into an array which other slices may share.
///
/// Cloning copies the header, as assigning or passing a slice does in Go. An
/// [`append`](Self::append) that fits writes into the shared array, and one that does not moves to
/// an array sized by the policy `P`.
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
/// Since any alias may write at any time, elements are read by cloning and never by reference. It
/// is single-threaded. Arrays are reference-counted, so one that holds a slice of itself leaks. An
/// element's `Clone`, `PartialEq` or `Debug` that writes to the array being read panics.
///
/// A bad index or bound panics with Go's own message, and changes nothing.
pub struct GoSlice<T, P: GrowthPolicy = Go1_22> {
    /// `None` for nil.
    array: Option<Array<T>>,
    offset: usize,
    len: usize,
    capacity: usize,
    policy: PhantomData<fn() -> P>,
}

macro_rules! runtime_error {
    ($($message:tt)+) => {
        panic!("runtime error: {}", format_args!($($message)+))
    };
}
use runtime_error;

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

    /// `make([]T, len, capacity)`: every slot is `T::default()`.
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
        if len > Self::MOST {
            runtime_error!("makeslice: len out of range");
        }
        if capacity < len || capacity > Self::MOST {
            runtime_error!("makeslice: cap out of range");
        }
        Self {
            len,
            ..core::iter::repeat_with(T::default).take(capacity).collect::<StdVec<T>>().into()
        }
    }

    /// The largest length: it must fit Go's `int`, and its elements a block.
    const MOST: usize = max_capacity(if size_of::<T>() == 0 { 1 } else { size_of::<T>() });

    /// `len(s)`.
    pub const fn len(&self) -> usize {
        self.len
    }

    /// `len(s) == 0`, which nil is too.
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

    /// Whether both point into one array, even if to parts that do not overlap. Nil shares with none.
    ///
    /// ```
    /// let full = govec::GoSlice::<u8>::from([1, 2]);
    /// assert!(full.shares_array(&full.slice(1..)));
    /// assert!(!full.shares_array(&full.append(&[3])));
    /// ```
    pub fn shares_array(&self, other: &Self) -> bool {
        matches!((&self.array, &other.array), (Some(ours), Some(theirs)) if Rc::ptr_eq(ours, theirs))
    }

    /// `s[index]`.
    ///
    /// # Panics
    /// If `index >= len`.
    ///
    /// ```
    /// assert_eq!(govec::GoSlice::<char>::from(['a', 'b']).at(1), 'b');
    /// ```
    #[track_caller]
    pub fn at(&self, index: usize) -> T
    where
        T: Clone,
    {
        self.array_with(index).borrow()[self.offset + index].clone()
    }

    /// [`at`](Self::at), or `None` if `index >= len`.
    pub fn get(&self, index: usize) -> Option<T>
    where
        T: Clone,
    {
        (index < self.len).then(|| self.at(index))
    }

    /// `s[index] = value`, which every alias sees.
    ///
    /// # Panics
    /// If `index >= len`.
    ///
    /// ```
    /// let original = govec::GoSlice::<u8>::from([1, 2]);
    /// original.clone().set(0, 9);
    /// assert_eq!(original, [9, 2]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn set(&self, index: usize, value: T) {
        // Bound to a name, the old value drops after the borrow ends, so its `Drop` may use the array.
        let _old = core::mem::replace(
            &mut self.array_with(index).borrow_mut()[self.offset + index],
            value,
        );
    }

    /// `copy(self, source)`: copies as many elements as both have, and returns that count. If the
    /// two overlap, the result is as if `source` were read first.
    ///
    /// ```
    /// let digits = govec::GoSlice::<u8>::from([0, 1, 2, 3, 4, 5]);
    /// assert_eq!(digits.slice(2..).copy_from(&digits), 4);
    /// assert_eq!(digits, [0, 1, 0, 1, 2, 3]);
    /// ```
    pub fn copy_from(&self, source: &Self) -> usize
    where
        T: Clone,
    {
        let count = self.len.min(source.len);
        let copy = |index| self.set(index, source.at(index));
        // Going away from the overlap reads each element before it is overwritten.
        if self.offset > source.offset {
            (0..count).rev().for_each(copy);
        } else {
            (0..count).for_each(copy);
        }
        count
    }

    /// A clone of the elements, in std's `Vec`.
    ///
    /// ```
    /// assert_eq!(govec::GoSlice::<u8>::from([1, 2, 3]).slice(1..).to_vec(), vec![2, 3]);
    /// ```
    pub fn to_vec(&self) -> StdVec<T>
    where
        T: Clone,
    {
        self.read(<[T]>::to_vec)
    }

    #[inline]
    #[track_caller]
    fn array_with(&self, index: usize) -> &Array<T> {
        match &self.array {
            Some(array) if index < self.len => array,
            _ => runtime_error!("index out of range [{index}] with length {}", self.len),
        }
    }

    fn window(&self) -> Range<usize> {
        self.offset..self.offset + self.len
    }

    fn read<R>(&self, reader: impl FnOnce(&[T]) -> R) -> R {
        match &self.array {
            Some(array) => reader(&array.borrow()[self.window()]),
            None => reader(&[]),
        }
    }
}

/// Takes over the elements without copying. The capacity is the length, as for a Go literal.
impl<T, P: GrowthPolicy> From<StdVec<T>> for GoSlice<T, P> {
    fn from(elements: StdVec<T>) -> Self {
        let len = elements.len();
        Self { array: Some(Rc::new(RefCell::new(elements))), len, capacity: len, ..Self::nil() }
    }
}

/// Copies the header and shares the array. [`GoSlice::deep_copy`] copies the elements.
impl<T, P: GrowthPolicy> Clone for GoSlice<T, P> {
    fn clone(&self) -> Self {
        Self { array: self.array.clone(), ..*self }
    }
}
