//! Stable stand-ins for std's specialisation, by type identity. Each test folds to a constant.
//!
//! The identities ignore lifetimes. That is harmless here: an iterator's `Item` fixes the element
//! type exactly, and all that is taken from it is a borrow of the elements that it holds.

use core::any::TypeId;
use core::mem::needs_drop;
use core::{ptr, slice};

use allocator_api2::alloc::Allocator;

use super::{Drain, IntoIter};

/// # Safety
/// The caller relies on no lifetime in `To` that `From` may lack.
#[inline(always)]
unsafe fn downcast<From, To>(value: &From) -> Option<&To> {
    // SAFETY: the types differ in lifetimes at most, and those are the caller's promise.
    (typeid::of::<From>() == typeid::of::<To>()).then(|| unsafe { &*ptr::from_ref(value).cast() })
}

/// All that `items` would yield, if it is known to hold them in a slice and not to drop them. The
/// caller may then copy their bytes in place of iterating.
#[inline(always)]
pub(super) fn movable_run<'a, I: Iterator, A: Allocator + 'a>(
    items: &'a I,
) -> Option<&'a [I::Item]> {
    if needs_drop::<I::Item>() {
        return None;
    }
    // SAFETY: see the module's note on lifetimes.
    unsafe {
        (downcast(items).map(IntoIter::<_, A>::as_slice))
            .or_else(|| downcast(items).map(Drain::<_, A>::as_slice))
            .or_else(|| downcast(items).map(alloc::vec::IntoIter::<_>::as_slice))
    }
}

/// All that `items` would refer to, if it is a slice's iterator.
#[inline(always)]
pub(super) fn borrowed_run<'a, T: 'a, I: Iterator<Item = &'a T>>(items: &I) -> Option<&'a [T]> {
    // SAFETY: `Item` fixes both the lifetime and the element type.
    unsafe { downcast(items) }.map(slice::Iter::as_slice)
}

/// Whether `T` is a number, `bool` or `char`: `Copy`, with every byte initialised.
///
/// An optimised build turns a loop of such clones into `memcpy` by itself. This is for the others.
#[inline(always)]
pub(super) fn is_primitive<T>() -> bool {
    may_be_primitive::<T>() && names_a_primitive(typeid::of::<T>())
}

/// In a `const` block, this keeps the path for primitives from being compiled for other types.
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

/// The byte that `value` is made of, if it is a primitive whose bytes are all alike, so that memory
/// set to that byte is full of its clones. A pointer never is: a null one can still carry provenance.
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
