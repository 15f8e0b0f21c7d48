//! Operations that may move to a new array.

use alloc::rc::Rc;
use alloc::vec::Vec as StdVec;
use core::cell::RefCell;
use core::mem;

use super::GoType;
use super::header::{Array, GoSlice, runtime_error};
use crate::policy::{Growth, GrowthPolicy, Release};

// `GoType` is a bound of each method, because only there does the compiler show the trait's advice.
impl<T: Clone + Default, P: GrowthPolicy> GoSlice<T, P> {
    /// `append(s, items...)`. Amortised O(1) for each item.
    ///
    /// Items that fit are written into the shared array. Otherwise the result has a new array, the
    /// old one is untouched, and the spare slots are `T::default()`.
    ///
    /// # Panics
    /// If the result would take more than `isize::MAX` bytes.
    ///
    /// ```
    /// let base = govec::GoSlice::<u8>::nil().append(&[1]);
    /// let (first, second) = (base.append(&[2]), base.append(&[3]));
    /// assert_eq!((first.at(1), second.at(1)), (3, 3));
    /// ```
    #[must_use = "as in Go, the longer slice is the result"]
    #[inline]
    #[track_caller]
    pub fn append(&self, items: &[T]) -> Self
    where
        T: GoType,
    {
        // Taken apart, the header stays in registers. Whole, it is stored field by field and then
        // loaded in wider pieces, which stalls the processor for longer than the append takes.
        let Self { array, offset, len, capacity, policy } = self.lengthened(items.len());
        if let Some(array) = array.as_ref().filter(|_| !Self::IS_TRIVIAL_ZST) {
            for (item, index) in items.iter().zip(offset + self.len..) {
                drop(overwrite(array, index, item.clone()));
            }
        }
        Self { array, offset, len, capacity, policy }
    }

    /// `s = append(s, value)`. It is quicker than [`append`](Self::append), because an array that
    /// no other slice can see grows without a copy.
    ///
    /// # Panics
    /// If the result would take more than `isize::MAX` bytes.
    ///
    /// ```
    /// let mut s = govec::GoSlice::<u64>::nil();
    /// (1..=3).for_each(|number| s.push(number));
    /// assert_eq!((s.to_vec(), s.capacity()), (vec![1, 2, 3], 4));
    /// ```
    #[inline]
    #[track_caller]
    pub fn push(&mut self, value: T)
    where
        T: GoType,
    {
        if self.len == self.capacity {
            self.grow_full();
        }
        let len = self.len;
        let array = self.array.as_ref().expect("a slice with a capacity has an array");
        let old = overwrite(array, self.offset + len, value);
        self.len = len + 1;
        drop(old);
    }

    /// Grows a full slice for one more element: in place if it covers the whole array and has no alias.
    #[cold]
    #[track_caller]
    fn grow_full(&mut self)
    where
        T: GoType,
    {
        let (len, capacity) = (self.len, self.capacity_for(1));
        match self.array.as_mut().and_then(Rc::get_mut).map(|array| array.get_mut()) {
            Some(elements) if elements.len() == len => {
                elements.reserve_exact(capacity - len);
                elements.resize_with(capacity, T::default);
                self.capacity = capacity;
            }
            _ => *self = Self::over(self.copy_to_new_array(capacity), len, capacity),
        }
    }

    /// [`append`](Self::append) from a slice, which may overlap this one or its spare capacity.
    ///
    /// ```
    /// // Go's way to delete an element: append(s[:1], s[2:]...)
    /// let s = govec::GoSlice::<u8>::from([1, 2, 3, 4]);
    /// assert_eq!(s.slice(..1).append_slice(&s.slice(2..)), [1, 3, 4]);
    /// assert_eq!(s, [1, 3, 4, 4]);
    /// ```
    #[must_use = "as in Go, the longer slice is the result"]
    #[track_caller]
    pub fn append_slice(&self, items: &Self) -> Self
    where
        T: GoType,
    {
        let longer = self.lengthened(items.len);
        longer.slice(self.len..).copy_from(items);
        longer
    }

    /// `slices.Grow(s, additional)`: the same elements with room for `additional` more. Unlike an
    /// append, it also copies the values in the spare capacity when it moves to a new array.
    ///
    /// # Panics
    /// If the result would take more than `isize::MAX` bytes.
    ///
    /// ```
    /// let roomy = govec::GoSlice::<u8>::from([1, 2]).slice(..1).grow(4);
    /// assert_eq!(roomy.slice(..roomy.capacity()), [1, 2, 0, 0, 0, 0, 0, 0]);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn grow(&self, additional: usize) -> Self
    where
        T: GoType,
    {
        let missing = additional.saturating_sub(self.capacity - self.len);
        self.slice(..self.capacity).lengthened(missing).slice(..self.len)
    }

    /// `slices.Clone(s)`: a clone of each element in an array of its own. Nil stays nil.
    ///
    /// Elements that are themselves slices still share their arrays, as in Go.
    ///
    /// ```
    /// let original = govec::GoSlice::<u64>::from([1, 2, 3, 4, 5]);
    /// let copy = original.shallow_copy();
    /// copy.set(0, 9);
    /// assert_eq!((original.at(0), copy.capacity()), (1, 6));
    /// ```
    #[must_use]
    pub fn shallow_copy(&self) -> Self
    where
        T: GoType,
    {
        if self.is_nil() { Self::nil() } else { Self::make(0, 0).append_slice(self) }
    }

    /// This slice with a length that is greater by `added`. It moves to a new array only if it must.
    #[inline]
    #[track_caller]
    pub(super) fn lengthened(&self, added: usize) -> Self
    where
        T: GoType,
    {
        if added <= self.capacity - self.len {
            self.reslice(0, self.len + added, self.capacity)
        } else {
            let (array, capacity) = self.larger_array(added);
            Self::over(array, self.len + added, capacity)
        }
    }

    /// The array and the capacity for an append that does not fit. Unlike a header, a pair comes
    /// back in registers.
    #[cold]
    #[inline(never)]
    #[track_caller]
    fn larger_array(&self, added: usize) -> (Array<T>, usize)
    where
        T: GoType,
    {
        let capacity = self.capacity_for(added);
        (self.copy_to_new_array(capacity), capacity)
    }

    /// The capacity after an append of `added` elements that do not fit.
    #[track_caller]
    fn capacity_for(&self, added: usize) -> usize
    where
        T: GoType,
    {
        let required = self.len.saturating_add(added);
        let growth = Growth::new(self.len, self.capacity, required, size_of::<T>());
        let layout = T::layout(P::restate(growth).word);
        // The policy's own adapters come after this, so they win.
        let growth = Growth {
            element_size: layout.size().try_into().unwrap_or(usize::MAX),
            has_pointers: layout.has_pointers(),
            ..growth
        };
        let capacity = match P::restate(growth).element_size {
            _ if required > Self::MAX_LEN => None,
            // Go gives zero-sized elements no spare capacity.
            0 => Some(required),
            _ => growth.resolve::<P>(),
        };
        let Some(capacity) = capacity else {
            runtime_error!(
                "{}",
                P::go_era().map_or(Release::NEWEST, Release::last_of).overflow_message()
            );
        };
        capacity.min(Self::MAX_LEN)
    }

    /// Clones the elements to the start of a new array of `capacity` slots.
    fn copy_to_new_array(&self, capacity: usize) -> Array<T> {
        if size_of::<T>() == 0 {
            // In Go, all arrays of zero-sized elements have one address. So the old array is lengthened
            // in place, which keeps an append O(1).
            let array = self.array.clone().unwrap_or_default();
            let missing = capacity.saturating_sub(array.borrow().len());
            let mut extra = StdVec::from_iter((missing != 0).then(T::default));
            double_up_to(&mut extra, missing);
            array.borrow_mut().append(&mut extra);
            return array;
        }
        let mut elements = StdVec::with_capacity(capacity);
        self.with_slice(|old| elements.extend_from_slice(old));
        elements.resize_with(capacity, T::default);
        Rc::new(RefCell::new(elements))
    }
}

/// Repeats `elements` until there are `len`, by doubling them. It must not be empty, unless `len` is 0.
pub(super) fn double_up_to<T: Clone>(elements: &mut StdVec<T>, len: usize) {
    while elements.len() < len {
        elements.extend_from_within(..elements.len().min(len - elements.len()));
    }
}

/// Returns the old value, so that it drops after the borrow ends and its `Drop` may use the array.
#[inline]
fn overwrite<T>(array: &Array<T>, index: usize, value: T) -> T {
    mem::replace(&mut array.borrow_mut()[index], value)
}

/// `slices.AppendSeq`: appends one item at a time.
impl<T: GoType + Clone + Default, P: GrowthPolicy> Extend<T> for GoSlice<T, P> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<'a, T: GoType + Copy + Default + 'a, P: GrowthPolicy> Extend<&'a T> for GoSlice<T, P> {
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, items: I) {
        self.extend(items.into_iter().copied());
    }
}

/// `slices.Collect`: appends one item at a time to nil.
impl<T: GoType + Clone + Default, P: GrowthPolicy> FromIterator<T> for GoSlice<T, P> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut slice = Self::nil();
        slice.extend(items);
        slice
    }
}
