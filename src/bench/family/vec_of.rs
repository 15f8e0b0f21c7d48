//! A family's vector with the traits of std's `Vec`.

use core::borrow::Borrow;
use core::cmp::Ordering;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::{fmt, slice};
use std::io::{self, IoSlice, Write};
use std::vec::Vec;

use super::kinds::bound::HasSame;
use super::{Family, Vector};

/// `F::Vec<T>` with the traits that std's `Vec` has if its elements do: `Clone`, `Debug`, `Eq`, `Ord`,
/// `Hash`, `From`, and `Extend` and iteration by reference.
///
/// Rust cannot promise such traits for an associated type. This wrapper adds no instructions.
///
/// | With `Vec` | With `VecOf<F, T>` | With `F::Vec<T>` |
/// |---|---|---|
/// | `v.clone()`, `v.clone_from(&w)` | the same | `v.clone_vec()`, `v.clone_vec_from(&w)` |
/// | `v == w`, `v < w`, `{v:?}`, a map's key | the same | use `v[..]`, if the elements are not vectors |
/// | `for x in &v` | the same | `for x in v.iter()` |
/// | `v.extend(&w)` | the same | `v.extend_copied(w.iter())` |
/// | `vec![a, b]` | `[a, b].into()` | `F::Vec::from_array([a, b])` |
/// | `vec![x; n]` | `VecOf::from_elem(x, n)` | `F::Vec::from_elem(x, n)` |
/// | `slice.to_vec()` | `slice.into()` | `F::Vec::from_slice(slice)` |
/// | `v.drain(..n);` | `drop(v.drain(..n));`, and so for `splice` | likewise |
///
/// On a `&F::Vec<T>`, `clone` copies only the reference. Neither type has `pop_if`, `shrink_to`,
/// `into_boxed_slice`, a conversion to std's `Vec`, or an `into_iter()` that can be cloned.
///
/// ```
/// use govec::bench::{Family, VecOf, Vector};
///
/// fn rows<F: Family>() {
///     let mut rows: VecOf<F, VecOf<F, u32>> = VecOf::from_elem([1, 2].into(), 2);
///     let before = rows.clone();
///     for row in &mut rows {
///         row.extend(&[3]);
///     }
///     assert_ne!(rows, before);
///     assert_eq!(format!("{rows:?}"), "[[1, 2, 3], [1, 2, 3]]");
/// }
/// # rows::<govec::bench::Go>();
/// ```
#[repr(transparent)]
pub struct VecOf<F: Family, T>(F::Vec<T>);

/// The family `F`, with every trait that can be derived.
///
/// `#[derive(Clone)]` on a type with a parameter `F` asks for `F: Clone`, which a workload's `F` does
/// not promise. So pass this on in its place.
///
/// ```
/// use govec::bench::{Derivable, Family, VecOf, Workload};
///
/// #[derive(Clone, Debug, PartialEq)]
/// struct Tree<F: Family>(VecOf<F, Tree<F>>);
///
/// struct Cloning;
///
/// impl Workload for Cloning {
///     fn run<F: Family>(&self) {
///         let tree = Tree::<Derivable<F>>([Tree([].into())].into());
///         assert_eq!(tree.clone(), tree);
///     }
/// }
/// # Cloning.run::<govec::bench::Go>();
/// ```
pub type Derivable<F> = PhantomData<F>;

impl<F: Family> Family for Derivable<F> {
    type Vec<T> = F::Vec<T>;
    type SendVec<T: Send> = F::SendVec<T>;
}

/// `V`, which as a `Vector` has the methods of `StdTraits` itself.
type Itself<V, Source> = <Source as HasSame<V>>::Same;

impl<F: Family, T> Vector<T> for VecOf<F, T> {
    crate::__bench_methods!(required, T, F::Vec<T>, Itself, [.0], Self);
    crate::__bench_cloning_methods!(required, T, F::Vec<T>, Itself, [.0], Self);

    #[inline(always)]
    fn from_elem(value: T, len: usize) -> Self
    where
        T: Clone,
    {
        Self(Vector::from_elem(value, len))
    }
}

crate::__bench_supertraits!([F: Family, T] VecOf<F, T>, T, F::Vec<T>);

impl<F: Family, T: Clone> Clone for VecOf<F, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        self.clone_vec()
    }

    #[inline(always)]
    fn clone_from(&mut self, source: &Self) {
        self.clone_vec_from(source);
    }
}

impl<F: Family, T, const N: usize> From<[T; N]> for VecOf<F, T> {
    #[inline(always)]
    fn from(values: [T; N]) -> Self {
        Self::from_array(values)
    }
}

impl<F: Family, T: Clone> From<&[T]> for VecOf<F, T> {
    #[inline(always)]
    fn from(values: &[T]) -> Self {
        Self::from_slice(values)
    }
}

impl<'a, F: Family, T: Copy> Extend<&'a T> for VecOf<F, T> {
    #[inline(always)]
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, values: I) {
        self.extend_copied(values);
    }
}

impl<'a, F: Family, T> IntoIterator for &'a VecOf<F, T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, F: Family, T> IntoIterator for &'a mut VecOf<F, T> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<F: Family> Write for VecOf<F, u8> {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    #[inline(always)]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    #[inline(always)]
    fn write_vectored(&mut self, parts: &[IoSlice<'_>]) -> io::Result<usize> {
        self.0.write_vectored(parts)
    }

    #[inline(always)]
    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl<F: Family, T> AsRef<[T]> for VecOf<F, T> {
    #[inline(always)]
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<F: Family, T> Borrow<[T]> for VecOf<F, T> {
    #[inline(always)]
    fn borrow(&self) -> &[T] {
        self
    }
}

impl<F: Family, T: fmt::Debug> fmt::Debug for VecOf<F, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}

macro_rules! impl_partial_eq {
    ($($other:ty $(where const $len:ident)?;)+) => {$(
        impl<F: Family, T: PartialEq<U>, U $(, const $len: usize)?> PartialEq<$other> for VecOf<F, T> {
            #[inline(always)]
            fn eq(&self, other: &$other) -> bool {
                self[..] == other[..]
            }
        }
    )+};
}

impl_partial_eq! {
    VecOf<F, U>;
    Vec<U>;
    [U];
    &[U];
    [U; N] where const N;
    &[U; N] where const N;
}

impl<F: Family, T: Eq> Eq for VecOf<F, T> {}

impl<F: Family, T: PartialOrd> PartialOrd for VecOf<F, T> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self[..].partial_cmp(other)
    }
}

impl<F: Family, T: Ord> Ord for VecOf<F, T> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        self[..].cmp(other)
    }
}

impl<F: Family, T: Hash> Hash for VecOf<F, T> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self[..].hash(state);
    }
}
