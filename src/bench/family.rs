//! The vectors under test, behind one interface.

use core::marker::PhantomData;
use core::ops::DerefMut;
use std::io::Write;
use std::vec::Vec;

use self::bound::Names;
use crate::allocator::{ConstAllocator, Global};
use crate::policy::Go1_22;
use crate::{GoVec, GrowthPolicy};

/// One kind of vector, for every type of element: [`Std`], [`Go`], or another crate's through
/// [`family!`](super::family).
///
/// `F::Vec<u8>` also implements [`io::Write`](Write).
pub trait Family: 'static + Names<<Self as Family>::Vec<u8>, Same: Write> {
    /// The vector of `T`s.
    type Vec<T>: Vector<T>;

    /// The same vector, for a workload that sends it to another thread.
    type SendVec<T: Send>: Vector<T> + Send;
}

/// A way for `Family` to promise `Write` for `Vec<u8>` alone.
///
/// Generic code cannot rely on a trait's `where` clause, but it can rely on the bounds of a
/// supertrait's associated types. `Names<T>` is such a supertrait, whose associated type `Same` is
/// always `T`.
mod bound {
    pub trait Names<T>: HasSame<T, Same = T> {}

    pub trait HasSame<T> {
        type Same;
    }

    impl<T, Any: ?Sized> Names<T> for Any {}

    impl<T, Any: ?Sized> HasSame<T> for Any {
        type Same = T;
    }
}

/// What append-heavy code needs of a vector. Each method is the vector's own, as in std's `Vec`.
///
/// The supertraits add `extend`, `collect`, iteration by value, and all that a slice can do. A vector
/// may hold other vectors: `F::Vec<F::Vec<u32>>`.
pub trait Vector<T>:
    Default
    + DerefMut<Target = [T]>
    + Extend<T>
    + FromIterator<T>
    + IntoIterator<Item = T, IntoIter: DoubleEndedIterator + ExactSizeIterator>
{
    /// An empty vector.
    #[inline(always)]
    fn new() -> Self {
        Self::default()
    }

    /// An empty vector with room for `capacity` elements.
    fn with_capacity(capacity: usize) -> Self;

    /// How many elements fit without a growth.
    fn capacity(&self) -> usize;

    /// Makes room for `additional` more elements.
    fn reserve(&mut self, additional: usize);

    /// Adds an element at the end.
    fn push(&mut self, value: T);

    /// Removes the last element.
    fn pop(&mut self) -> Option<T>;

    /// Appends a copy of each element. Not every vector can clone a slice, so for other elements use
    /// `extend(values.iter().cloned())`.
    fn extend_from_slice(&mut self, values: &[T])
    where
        T: Copy;

    /// Adds an element at `index`, and shifts the rest.
    fn insert(&mut self, index: usize, value: T);

    /// Removes the elements for which `keep` is false.
    fn retain(&mut self, keep: impl FnMut(&T) -> bool);

    /// Removes all elements after the first `len`.
    fn truncate(&mut self, len: usize);

    /// Removes all elements, and keeps the capacity.
    fn clear(&mut self);
}

/// Implements the methods of `Vector<$element>` by calling those of `$vector`. `$vector` is `Self`,
/// unless `Self` is a wrapper: then `$wrap` is its constructor, and `$field` holds the vector.
#[doc(hidden)]
#[macro_export]
macro_rules! __bench_methods {
    ($element:ident, $vector:ty $(, $wrap:path, $field:tt)?) => {
        #[inline(always)]
        fn with_capacity(capacity: usize) -> Self {
            $($wrap)?(<$vector>::with_capacity(capacity))
        }

        #[inline(always)]
        fn capacity(&self) -> usize {
            self$(.$field)?.capacity()
        }

        #[inline(always)]
        fn reserve(&mut self, additional: usize) {
            self$(.$field)?.reserve(additional);
        }

        #[inline(always)]
        fn push(&mut self, value: $element) {
            self$(.$field)?.push(value);
        }

        #[inline(always)]
        fn pop(&mut self) -> Option<$element> {
            self$(.$field)?.pop()
        }

        #[inline(always)]
        fn extend_from_slice(&mut self, values: &[$element])
        where
            $element: Copy,
        {
            self$(.$field)?.extend_from_slice(values);
        }

        #[inline(always)]
        fn insert(&mut self, index: usize, value: $element) {
            self$(.$field)?.insert(index, value);
        }

        #[inline(always)]
        fn retain(&mut self, mut keep: impl FnMut(&$element) -> bool) {
            // The closure also suits a vector that passes `&mut`, as smallvec does.
            self$(.$field)?.retain(|element| keep(&*element));
        }

        #[inline(always)]
        fn truncate(&mut self, len: usize) {
            self$(.$field)?.truncate(len);
        }

        #[inline(always)]
        fn clear(&mut self) {
            self$(.$field)?.clear();
        }
    };
}

/// The family of std's `Vec`.
#[derive(Clone, Copy, Debug)]
pub struct Std;

impl Family for Std {
    type Vec<T> = Vec<T>;
    type SendVec<T: Send> = Vec<T>;
}

impl<T> Vector<T> for Vec<T> {
    crate::__bench_methods!(T, Self);
}

/// The family of [`GoVec`] with this policy and allocator.
#[derive(Clone, Copy, Debug)]
pub struct Go<P = Go1_22, A = Global>(PhantomData<(P, A)>);

impl<P: GrowthPolicy + 'static, A: ConstAllocator + Send + 'static> Family for Go<P, A> {
    type Vec<T> = GoVec<T, P, A>;
    type SendVec<T: Send> = GoVec<T, P, A>;
}

impl<T, P: GrowthPolicy, A: ConstAllocator> Vector<T> for GoVec<T, P, A> {
    crate::__bench_methods!(T, Self);
}

/// Declares the [`Family`] of another crate's vector, which must have the methods of [`Vector`].
///
/// ```
/// use govec::bench::{Comparison, Family, Workload};
///
/// govec::bench::family!(SmallVec4<T> = smallvec::SmallVec<[T; 4]>);
///
/// fn compare(workload: impl Workload, criterion: &mut criterion::Criterion) {
///     Comparison::new("mine", workload).family::<SmallVec4>("smallvec").run(criterion);
/// }
/// ```
///
/// The orphan rule lets your crate implement [`Vector`] only for a type of its own. So the macro
/// defines `SmallVec4<T>` as a zero-cost wrapper of the vector, and `SmallVec4` without a parameter is
/// the family.
#[doc(hidden)]
#[macro_export]
macro_rules! __bench_family {
    ($(#[$attribute:meta])* $visibility:vis $name:ident<$element:ident> = $vector:ty) => {
        $(#[$attribute])*
        $visibility struct $name<$element = ()>($vector);

        impl $crate::bench::Family for $name {
            type Vec<$element> = $name<$element>;
            type SendVec<$element: Send> = $name<$element>;
        }

        impl<$element> $crate::bench::Vector<$element> for $name<$element> {
            $crate::__bench_methods!($element, $vector, Self, 0);
        }

        impl<$element> Default for $name<$element> {
            #[inline(always)]
            fn default() -> Self {
                Self(Default::default())
            }
        }

        impl<$element> ::std::ops::Deref for $name<$element> {
            type Target = [$element];

            #[inline(always)]
            fn deref(&self) -> &[$element] {
                &self.0
            }
        }

        impl<$element> ::std::ops::DerefMut for $name<$element> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut [$element] {
                &mut self.0
            }
        }

        impl<$element> Extend<$element> for $name<$element> {
            #[inline(always)]
            fn extend<Items: IntoIterator<Item = $element>>(&mut self, items: Items) {
                self.0.extend(items);
            }
        }

        impl<$element> FromIterator<$element> for $name<$element> {
            #[inline(always)]
            fn from_iter<Items: IntoIterator<Item = $element>>(items: Items) -> Self {
                Self(FromIterator::from_iter(items))
            }
        }

        impl<$element> IntoIterator for $name<$element> {
            type Item = $element;
            type IntoIter = <$vector as IntoIterator>::IntoIter;

            #[inline(always)]
            fn into_iter(self) -> Self::IntoIter {
                self.0.into_iter()
            }
        }

        impl ::std::io::Write for $name<u8> {
            $crate::__bench_writer!();
        }
    };
}

/// The methods of `io::Write`, for a `Vector<u8>`.
#[doc(hidden)]
#[macro_export]
macro_rules! __bench_writer {
    () => {
        #[inline(always)]
        fn write(&mut self, bytes: &[u8]) -> ::std::io::Result<usize> {
            self.write_all(bytes).map(|()| bytes.len())
        }

        #[inline(always)]
        fn write_all(&mut self, bytes: &[u8]) -> ::std::io::Result<()> {
            $crate::bench::Vector::extend_from_slice(self, bytes);
            Ok(())
        }

        #[inline]
        fn write_vectored(&mut self, parts: &[::std::io::IoSlice<'_>]) -> ::std::io::Result<usize> {
            let total = parts.iter().map(|part| part.len()).sum();
            $crate::bench::Vector::reserve(self, total);
            parts.iter().try_for_each(|part| self.write_all(part)).map(|()| total)
        }

        #[inline(always)]
        fn flush(&mut self) -> ::std::io::Result<()> {
            Ok(())
        }
    };
}
