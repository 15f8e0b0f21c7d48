//! Stable substitutes for std's specialisation. The optimiser folds each test to a constant. An
//! unoptimised build runs them, so a cheaper test in a `const` block comes first where there is one.

use core::any::TypeId;
use core::mem::needs_drop;
use core::{iter, option, ptr, slice};

use allocator_api2::alloc::Allocator;

use super::unyielded::Unyielded;
use super::{Drain, IntoIter};

/// Whether the two types are the same apart from lifetimes.
#[inline(always)]
fn is_same<T, U>() -> bool {
    (const { size_of::<T>() == size_of::<U>() && needs_drop::<T>() == needs_drop::<U>() })
        && typeid::of::<T>() == typeid::of::<U>()
}

/// Whether std relies on this iterator's size hint, as it does for ranges, slices and most adapters
/// over them. The trait that says so is unstable, so this watches what `Zip` does: it stops without
/// asking for an item only if it trusts both halves to be as short as they claim.
///
/// std does not promise that, so soundness must not rest on the answer. It takes no item.
#[inline(always)]
pub(super) fn std_trusts(items: &mut impl Iterator) -> bool {
    let mut is_trusted = true;
    flag_first_item(&mut is_trusted).zip(items.take(0)).fold((), |(), _| ());
    is_trusted
}

/// An iterator that clears `flag` when it is asked for its item. Its type is the same for all callers.
#[inline(always)]
fn flag_first_item(flag: &mut bool) -> iter::OnceWith<impl FnOnce()> {
    iter::once_with(move || *flag = false)
}

/// Whether `I` is an `Option`'s iterator. `unzip` and `partition` extend a vector by one of these
/// for each item.
#[inline(always)]
pub(super) fn is_option<I: Iterator>() -> bool {
    is_same::<I, option::IntoIter<I::Item>>()
}

/// `items` as what it is, if it is a vector's `IntoIter`.
#[inline(always)]
pub(super) fn as_into_iter<I: Iterator, A: Allocator>(
    items: &mut I,
) -> Option<&mut IntoIter<I::Item, A>> {
    if !is_same::<I, IntoIter<I::Item, A>>() {
        return None;
    }
    // SAFETY: the types differ at most in lifetimes. `I::Item` fixes those of the elements, and a
    // zero-sized allocator holds no reference that could differ.
    (const { size_of::<A>() == 0 }).then(|| unsafe { &mut *ptr::from_mut(items).cast() })
}

/// The elements that `items` would yield, if it is a vector's `IntoIter` or `Drain`. The caller may
/// then move them all at once.
#[inline(always)]
pub(super) fn unyielded<I: Iterator, A: Allocator>(
    items: &mut I,
) -> Option<&mut Unyielded<I::Item>> {
    let items = items as *mut I;
    // SAFETY: the types differ at most in lifetimes. `I::Item` fixes those of the elements, and nothing
    // else is reached through the result.
    unsafe {
        if is_same::<I, IntoIter<I::Item, A>>() {
            Some(&mut (*(items as *mut IntoIter<I::Item, A>)).unyielded)
        } else if is_same::<I, Drain<'_, I::Item, A>>() {
            Some(&mut (*(items as *mut Drain<'_, I::Item, A>)).unyielded)
        } else {
            None
        }
    }
}

/// The elements that `items` would yield references to, if it is a slice's iterator.
#[inline(always)]
pub(super) fn borrowed_slice<'a, T: 'a, I: Iterator<Item = &'a T>>(items: &I) -> Option<&'a [T]> {
    if !is_same::<I, slice::Iter<'a, T>>() {
        return None;
    }
    // SAFETY: the types differ at most in lifetimes, all of which `Item` fixes.
    Some(unsafe { &*(items as *const I as *const slice::Iter<'a, T>) }.as_slice())
}

/// Whether `T` is a number, `bool` or `char`: `Copy`, with every byte initialised.
#[inline(always)]
pub(super) fn is_primitive<T>() -> bool {
    (const { may_be_primitive::<T>() }) && names_a_primitive(typeid::of::<T>(), size_of::<T>())
}

/// A necessary condition for [`is_primitive`] that works in a `const` block. Testing it first keeps the
/// code for primitives from being compiled for most other types.
pub(super) const fn may_be_primitive<T>() -> bool {
    !needs_drop::<T>() && size_of::<T>().is_power_of_two() && size_of::<T>() <= 16
}

#[inline]
fn names_a_primitive(id: TypeId, size: usize) -> bool {
    macro_rules! any_of {
        ($($primitive:ty)+) => {
            $(size == const { size_of::<$primitive>() } && id == TypeId::of::<$primitive>())||+
        };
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
