//! Conversions with arrays, slices and std's collections.
//!
//! The conversions that can hand over the block without a copy go through std's `Vec`.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::collections::{BinaryHeap, VecDeque};
use alloc::ffi::CString;
use alloc::rc::Rc;
use alloc::string::{FromUtf8Error, String};
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use alloc::vec::Vec as StdVec;
use core::mem::needs_drop;
use core::num::NonZero;

use allocator_api2::alloc::Allocator;

use super::GoVec;
use crate::allocator::ConstAllocator;
use crate::policy::GrowthPolicy;
use crate::raw::{Ending, Notice};

macro_rules! by_cloning {
    ($([$($generics:tt)*] $source:ty => $element:ty;)+) => {$(
        impl<P: GrowthPolicy, A: ConstAllocator, $($generics)*> From<$source> for GoVec<$element, P, A> {
            #[inline]
            fn from(source: $source) -> Self {
                Self::from_slice_in(source.as_ref(), A::NEW)
            }
        }
    )+};
}

by_cloning! {
    [T: Clone] &[T] => T;
    [T: Clone] &mut [T] => T;
    [T: Clone, const N: usize] &[T; N] => T;
    [T: Clone, const N: usize] &mut [T; N] => T;
    [] &str => u8;
}

macro_rules! through_std_vec {
    ($([$($generics:tt)*] $source:ty => $target:ty;)+) => {$(
        impl<$($generics)* P: GrowthPolicy> From<$source> for $target {
            #[inline]
            fn from(source: $source) -> Self {
                StdVec::from(source).into()
            }
        }
    )+};
}

through_std_vec! {
    [T, A: ConstAllocator,] Box<[T]> => GoVec<T, P, A>;
    [T, A: ConstAllocator,] VecDeque<T> => GoVec<T, P, A>;
    [T, A: ConstAllocator,] BinaryHeap<T> => GoVec<T, P, A>;
    [A: ConstAllocator,] String => GoVec<u8, P, A>;
    [A: ConstAllocator,] CString => GoVec<u8, P, A>;
    [T, A: Allocator,] GoVec<T, P, A> => VecDeque<T>;
    [T: Ord, A: Allocator,] GoVec<T, P, A> => BinaryHeap<T>;
    ['a, T: Clone, A: Allocator,] GoVec<T, P, A> => Cow<'a, [T]>;
    [A: Allocator,] GoVec<NonZero<u8>, P, A> => CString;
}

macro_rules! into_shared_slice {
    ($pointer:ident) => {
        impl<T, P: GrowthPolicy, A: Allocator> From<GoVec<T, P, A>> for $pointer<[T]> {
            fn from(vec: GoVec<T, P, A>) -> Self {
                let mut shared = $pointer::<[T]>::new_uninit_slice(vec.len());
                let slots = $pointer::get_mut(&mut shared).expect("a new pointer is unique");
                // SAFETY: the new slice has one slot for each element, and all are written.
                unsafe {
                    let source = vec.move_to(slots.as_mut_ptr().cast(), Ending::Dropped);
                    let shared = shared.assume_init();
                    drop(source);
                    shared
                }
            }
        }
    };
}

into_shared_slice!(Rc);
#[cfg(target_has_atomic = "ptr")]
into_shared_slice!(Arc);

impl<T, P: GrowthPolicy, A: ConstAllocator, const N: usize> From<[T; N]> for GoVec<T, P, A> {
    #[inline]
    fn from(elements: [T; N]) -> Self {
        let mut vec = Self::with_capacity(N);
        let slots = vec.as_mut_ptr().cast::<[T; N]>();
        // SAFETY: there is room for `N`, and either branch moves that many elements in. Originals
        // without a destructor need not be forgotten, which spares an unoptimised build a copy of the
        // array on the stack.
        unsafe {
            if const { needs_drop::<T>() } {
                slots.write(elements);
            } else {
                slots.copy_from_nonoverlapping(&raw const elements, 1);
            }
            vec.set_len(N);
        }
        vec
    }
}

impl<T, P: GrowthPolicy, A: ConstAllocator> From<Cow<'_, [T]>> for GoVec<T, P, A>
where
    [T]: ToOwned<Owned = StdVec<T>>,
{
    fn from(elements: Cow<'_, [T]>) -> Self {
        elements.into_owned().into()
    }
}

impl<'a, T: Clone, P: GrowthPolicy, A: Allocator> From<&'a GoVec<T, P, A>> for Cow<'a, [T]> {
    fn from(vec: &'a GoVec<T, P, A>) -> Self {
        Cow::Borrowed(vec)
    }
}

impl<T, P: GrowthPolicy, A: Allocator> From<GoVec<T, P, A>> for Box<[T]> {
    fn from(vec: GoVec<T, P, A>) -> Self {
        vec.into_boxed_slice()
    }
}

/// Gives the vector back unless its length is `N`.
impl<T, P: GrowthPolicy, A: Allocator, const N: usize> TryFrom<GoVec<T, P, A>> for [T; N] {
    type Error = GoVec<T, P, A>;

    fn try_from(vec: GoVec<T, P, A>) -> Result<Self, Self::Error> {
        if vec.len() != N {
            return Err(vec);
        }
        let (buffer, len) = vec.into_buffer();
        buffer.tell(Notice::Ended { len, ending: Ending::Dropped });
        // SAFETY: by the length invariant the block starts with `N` elements. A buffer drops none.
        Ok(unsafe { buffer.start().cast::<Self>().as_ptr().read() })
    }
}

/// Gives the vector back unless its length is `N`.
impl<T, P: GrowthPolicy, A: Allocator, const N: usize> TryFrom<GoVec<T, P, A>> for Box<[T; N]> {
    type Error = GoVec<T, P, A>;

    fn try_from(vec: GoVec<T, P, A>) -> Result<Self, Self::Error> {
        if vec.len() != N {
            return Err(vec);
        }
        Ok(vec.into_boxed_slice().try_into().unwrap_or_else(|_| unreachable!("the length is `N`")))
    }
}

impl<P: GrowthPolicy, A: Allocator> TryFrom<GoVec<u8, P, A>> for String {
    type Error = FromUtf8Error;

    fn try_from(bytes: GoVec<u8, P, A>) -> Result<Self, FromUtf8Error> {
        Self::from_utf8(bytes.into())
    }
}
