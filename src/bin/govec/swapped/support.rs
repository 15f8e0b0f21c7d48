//! The types that a copy made by `govec swap` uses in place of std's `Vec`, and the conversions for
//! places where swapped code meets code that still uses std's.
//!
//! Every conversion of a vector keeps the capacity, and accepts either kind of vector.

#![no_std]

extern crate alloc;

use alloc::collections::TryReserveError;
use alloc::vec::Vec as StdVec;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ops::{Deref, DerefMut};

use govec::GoVec;
use govec::allocator::Global;
use govec::policy::Runtime;
pub use govec::std_vec;

/// The allocator of the swapped vectors, as `--allocator` chose it.
type Heap = govec::allocator::Global;

pub type Vec<T> = GoVec<T, Runtime, Heap>;
pub type IntoIter<T> = govec::IntoIter<T, Heap>;
pub type Drain<'a, T> = govec::Drain<'a, T, Heap>;
pub type Splice<'a, I> = govec::Splice<'a, I, Runtime, Heap>;
pub type ExtractIf<'a, T, F> = govec::ExtractIf<'a, T, F, Heap>;

#[macro_export]
macro_rules! vec {
    () => { $crate::Vec::new() };
    ($element:expr; $count:expr) => { $crate::Vec::repeater()($element, $count) };
    ($($element:expr),+ $(,)?) => { $crate::Vec::from_literal($crate::std_vec![$($element),+]) };
}

/// std's vector or the swapped one.
pub trait Vector: Default + Into<StdVec<Self::Element>> + From<StdVec<Self::Element>> {
    type Element;

    fn into_go(self) -> Vec<Self::Element>;

    /// Converts either kind of vector. A `GoVec` that stays a `GoVec` must not pass through std's
    /// `Vec`, because the counters would record that as the end of the vector.
    fn from_vector(other: impl Vector<Element = Self::Element>) -> Self;

    /// Converts to std's `Vec` for one call, which the counters do not record as the end of the
    /// vector. Also returns the greatest length so far, which std's `Vec` cannot store.
    fn into_loan(self) -> (StdVec<Self::Element>, usize);

    /// Reverses `into_loan`.
    fn from_loan(lent: StdVec<Self::Element>, peak_len: usize) -> Self;
}

impl<T> Vector for StdVec<T> {
    type Element = T;

    fn into_go(self) -> Vec<T> {
        self.into()
    }

    fn from_vector(other: impl Vector<Element = T>) -> Self {
        other.into()
    }

    fn into_loan(self) -> (Self, usize) {
        (self, 0)
    }

    fn from_loan(lent: Self, _: usize) -> Self {
        lent
    }
}

impl<T> Vector for Vec<T> {
    type Element = T;

    fn into_go(self) -> Self {
        self
    }

    fn from_vector(other: impl Vector<Element = T>) -> Self {
        other.into_go()
    }

    fn into_loan(self) -> (StdVec<T>, usize) {
        GoVec::into_loan(self)
    }

    fn from_loan(lent: StdVec<T>, peak_len: usize) -> Self {
        GoVec::from_loan(lent, peak_len)
    }
}

pub fn convert<A: Vector, B: Vector<Element = A::Element>>(vector: A) -> B {
    B::from_vector(vector)
}

pub fn to_go<A: Vector>(vector: A) -> Vec<A::Element> {
    vector.into_go()
}

pub fn to_std<A: Vector>(vector: A) -> StdVec<A::Element> {
    vector.into()
}

/// Converts a vector and each of its elements.
pub fn each<A: Vector, B: Vector>(vector: A, convert: impl FnMut(A::Element) -> B::Element) -> B {
    let old = to_std(vector);
    let capacity = if size_of::<A::Element>() == 0 { 0 } else { old.capacity() };
    let mut new = StdVec::with_capacity(capacity);
    new.extend(old.into_iter().map(convert));
    new.into()
}

/// Converts each value of a map.
pub fn each_value<K, A, B, Map: FromIterator<(K, B)>>(
    map: impl IntoIterator<Item = (K, A)>,
    mut convert: impl FnMut(A) -> B,
) -> Map {
    map.into_iter().map(|(key, value)| (key, convert(value))).collect()
}

pub fn ok<A, B, E>(result: Result<A, E>, convert: impl FnOnce(A) -> B) -> Result<B, E> {
    result.map(convert)
}

pub fn err<T, A, B>(result: Result<T, A>, convert: impl FnOnce(A) -> B) -> Result<T, B> {
    result.map_err(convert)
}

/// The error of either vector's `try_reserve`.
pub trait ReserveError {
    fn into_std(self) -> TryReserveError;
}

impl ReserveError for TryReserveError {
    fn into_std(self) -> Self {
        self
    }
}

/// Only std can construct its error type, so this makes a std `Vec` fail in the same way.
impl ReserveError for govec::TryReserveError {
    fn into_std(self) -> TryReserveError {
        let refusal =
            |bytes| core::hint::black_box(&mut StdVec::<u8>::new()).try_reserve_exact(bytes).err();
        let is_overflow = self == Self::CapacityOverflow;
        let alike = if is_overflow { None } else { refusal(isize::MAX as usize) };
        alike.or_else(|| refusal(usize::MAX)).expect("no vector holds `usize::MAX` bytes")
    }
}

/// Gives the result of either vector's `try_reserve` the error type of std.
pub fn reserved(result: Result<(), impl ReserveError>) -> Result<(), TryReserveError> {
    result.map_err(ReserveError::into_std)
}

/// Either vector's by-value iterator.
pub trait Elements: Iterator {
    fn of(elements: StdVec<Self::Item>) -> Self;
}

impl<T> Elements for alloc::vec::IntoIter<T> {
    fn of(elements: StdVec<T>) -> Self {
        elements.into_iter()
    }
}

impl<T> Elements for IntoIter<T> {
    fn of(elements: StdVec<T>) -> Self {
        to_go(elements).into_iter()
    }
}

pub fn convert_iter<A: Elements, B: Elements<Item = A::Item>>(elements: A) -> B {
    B::of(elements.collect())
}

/// A mutable borrow of a vector as the other kind. It takes the vector from its owner, and puts it
/// back when it is dropped at the end of the statement.
pub struct Loan<'a, A: Vector, B: Vector<Element = A::Element>> {
    owner: &'a mut A,
    lent: B,
    peak_len: usize,
}

pub fn lend<A: Vector, B: Vector<Element = A::Element>>(owner: &mut A) -> Loan<'_, A, B> {
    let (lent, peak_len) = mem::take(owner).into_loan();
    Loan { lent: B::from_loan(lent, peak_len), owner, peak_len }
}

impl<A: Vector, B: Vector<Element = A::Element>> Deref for Loan<'_, A, B> {
    type Target = B;

    fn deref(&self) -> &B {
        &self.lent
    }
}

impl<A: Vector, B: Vector<Element = A::Element>> DerefMut for Loan<'_, A, B> {
    fn deref_mut(&mut self) -> &mut B {
        &mut self.lent
    }
}

impl<A: Vector, B: Vector<Element = A::Element>> Drop for Loan<'_, A, B> {
    fn drop(&mut self) {
        let (lent, peak_len) = mem::take(&mut self.lent).into_loan();
        *self.owner = A::from_loan(lent, peak_len.max(self.peak_len));
    }
}

/// A vector on the global allocator, whose block the other kind of vector can point to as well.
///
/// # Safety
///
/// `parts` must return a pointer, length and capacity that are valid for `Vec::from_raw_parts`.
/// Converting from std's `Vec` and back must neither move nor free the block.
pub unsafe trait OnGlobal<T>: From<StdVec<T>> + Into<StdVec<T>> {
    fn parts(&self) -> (*const T, usize, usize);

    /// Discards this vector without freeing its block, which another vector owns.
    fn forget(self);
}

// SAFETY: a `Vec`'s own pointer, length and capacity are valid for `Vec::from_raw_parts`, and
// converting a `Vec` to itself does nothing.
unsafe impl<T> OnGlobal<T> for StdVec<T> {
    fn parts(&self) -> (*const T, usize, usize) {
        (self.as_ptr(), self.len(), self.capacity())
    }

    fn forget(self) {
        mem::forget(self);
    }
}

// SAFETY: on `Global`, a `GoVec` has the invariants of `Vec` and converts without a copy.
unsafe impl<T> OnGlobal<T> for GoVec<T, Runtime, Global> {
    fn parts(&self) -> (*const T, usize, usize) {
        (self.as_ptr(), self.len(), self.capacity())
    }

    fn forget(self) {
        mem::forget(self.into_loan());
    }
}

/// A shared borrow of a vector as the other kind.
pub struct View<'a, T, B: OnGlobal<T>> {
    alias: ManuallyDrop<B>,
    owner: PhantomData<&'a [T]>,
}

pub fn view<T, B: OnGlobal<T>>(owner: &impl OnGlobal<T>) -> View<'_, T, B> {
    let (start, len, capacity) = owner.parts();
    // SAFETY: `OnGlobal` guarantees that the parts are valid for `from_raw_parts`. `View` gives
    // only shared access to the alias, for no longer than the owner is borrowed, and never drops
    // it.
    let alias = unsafe { StdVec::from_raw_parts(start.cast_mut(), len, capacity) };
    View { alias: ManuallyDrop::new(alias.into()), owner: PhantomData }
}

impl<T, B: OnGlobal<T>> Deref for View<'_, T, B> {
    type Target = B;

    fn deref(&self) -> &B {
        &self.alias
    }
}

impl<T, B: OnGlobal<T>> Drop for View<'_, T, B> {
    fn drop(&mut self) {
        // SAFETY: the view is being dropped, so nothing uses `self.alias` after it is taken.
        unsafe { ManuallyDrop::take(&mut self.alias) }.forget();
    }
}
