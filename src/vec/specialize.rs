//! Stable substitutes for std's specialisation, which compare type ids. The optimiser folds each
//! comparison to a constant.
//!
//! The type ids ignore lifetimes. That is harmless here: an iterator's `Item` fixes the element type
//! exactly, and these functions only borrow the elements that the iterator holds.

use core::any::TypeId;
use core::mem::needs_drop;
use core::{ptr, slice};

use allocator_api2::alloc::Allocator;

use super::{Drain, IntoIter};

/// `value` as a `To`, if the two types are the same apart from lifetimes.
///
/// # Safety
/// The caller relies on no lifetime in `To` that `From` may lack.
#[inline(always)]
unsafe fn downcast<From, To>(value: &From) -> Option<&To> {
    // SAFETY: equal ids mean that the types differ at most in lifetimes, which the caller answers for.
    (typeid::of::<From>() == typeid::of::<To>()).then(|| unsafe { &*ptr::from_ref(value).cast() })
}

/// The elements that `items` would yield, if it is a vector's `IntoIter` or `Drain` and they have no
/// destructor. The caller may then copy their bytes instead of iterating.
#[inline(always)]
pub(super) fn movable_slice<'a, I: Iterator, A: Allocator + 'a>(
    items: &'a I,
) -> Option<&'a [I::Item]> {
    if needs_drop::<I::Item>() {
        return None;
    }
    // SAFETY: `I::Item` fixes the element type with its lifetimes, and the result only borrows from
    // `items`.
    unsafe {
        (downcast(items).map(IntoIter::<_, A>::as_slice))
            .or_else(|| downcast(items).map(Drain::<_, A>::as_slice))
            .or_else(|| downcast(items).map(alloc::vec::IntoIter::<_>::as_slice))
    }
}

/// The elements that `items` would yield references to, if it is a slice's iterator.
#[inline(always)]
pub(super) fn borrowed_slice<'a, T: 'a, I: Iterator<Item = &'a T>>(items: &I) -> Option<&'a [T]> {
    // SAFETY: `Item` fixes both the lifetime and the element type.
    unsafe { downcast(items) }.map(slice::Iter::as_slice)
}

/// Whether `T` is a number, `bool` or `char`: `Copy`, with every byte initialised.
///
/// An optimised build turns a loop of such clones into `memcpy` by itself. This test is for unoptimised
/// builds.
#[inline(always)]
pub(super) fn is_primitive<T>() -> bool {
    may_be_primitive::<T>() && names_a_primitive(typeid::of::<T>())
}

/// A necessary condition for [`is_primitive`] that works in a `const` block. Testing it first keeps the
/// code for primitives from being compiled for most other types.
pub(super) const fn may_be_primitive<T>() -> bool {
    !needs_drop::<T>() && size_of::<T>().is_power_of_two() && size_of::<T>() <= 16
}

#[inline]
fn names_a_primitive(id: TypeId) -> bool {
    macro_rules! any_of {
        ($($primitive:ty)+) => { $(id == TypeId::of::<$primitive>())||+ };
    }
    any_of!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char)
}

/// The byte that `value` is made of, if it is a primitive whose bytes are all equal. Memory that is set
/// to this byte is then full of clones of `value`. Pointers are left out, because even a null pointer
/// can carry provenance.
#[inline(always)]
pub(super) fn repeated_byte<T>(value: &T) -> Option<u8> {
    if !is_primitive::<T>() {
        return None;
    }
    // SAFETY: every byte of a primitive is initialised.
    only_byte(unsafe { slice::from_raw_parts(ptr::from_ref(value).cast(), size_of::<T>()) })
}

#[inline]
fn only_byte(bytes: &[u8]) -> Option<u8> {
    let (&first, rest) = bytes.split_first()?;
    rest.iter().all(|&byte| byte == first).then_some(first)
}
