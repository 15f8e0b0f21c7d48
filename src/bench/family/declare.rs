//! `family!`, and the traits of the wrapper that it declares.

/// Declares the [`Family`] of another crate's vector, which must have the required methods of
/// [`Vector`].
///
/// ```
/// use govec::bench::{Comparison, Family, Workload};
///
/// govec::bench::family!(SmallVec4<T> = smallvec::SmallVec<[T; 4]>);
/// // In smallvec 2 the type is written differently.
/// govec::bench::family!(NewSmallVec4<T> = smallvec2::SmallVec<T, 4>);
///
/// fn compare(workload: impl Workload, criterion: &mut criterion::Criterion) {
///     Comparison::new("mine", workload).family::<SmallVec4>("smallvec").run(criterion);
/// }
/// ```
///
/// Each provided method of [`Vector`] calls the vector's inherent method of that name and signature,
/// or its `Clone`, `From` or `Extend`. Where there is none, it is the default. A method that asks
/// more of the element than std's does, such as `Copy`, is a compile error.
///
/// The orphan rule lets your crate implement [`Vector`] only for a type of its own. So the macro
/// defines `SmallVec4<T>` as a zero-cost wrapper of the vector, and `SmallVec4` without a parameter is
/// the family.
///
/// [`Family`]: crate::bench::Family
/// [`Vector`]: crate::bench::Vector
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

        const _: () = {
            #[allow(unused_imports)]
            use $crate::bench::__private::{NotVector as _, StdTraits as __StdTraits};

            type __Wrapped<$element> = $vector;
            const __IS_VECTOR: bool = __StdTraits::<__Wrapped<u8>, u8>::IS_VECTOR;

            // smallvec 2 has deprecated `extend_from_slice`.
            #[allow(deprecated)]
            impl<$element> $crate::bench::Vector<$element> for $name<$element> {
                $crate::__bench_methods!(optional, $element, $vector, __StdTraits, [.0], Self);
                $crate::__bench_cloning_methods!(optional, $element, $vector, __StdTraits, [.0], Self);

                #[inline(always)]
                fn from_elem(value: $element, len: usize) -> Self
                where
                    $element: Clone,
                {
                    Self($crate::__bench_call!(
                        optional, $vector, from_elem(value, len) as (value, len) -> $vector, Self [.0]
                    ))
                }
            }
        };

        $crate::__bench_supertraits!([$element] $name<$element>, $element, $vector);

        impl ::std::io::Write for $name<u8> {
            $crate::__bench_writer!();
        }
    };
}

/// Implements the supertraits of `Vector` for a tuple struct around `$vector`.
#[doc(hidden)]
#[macro_export]
macro_rules! __bench_supertraits {
    ([$($generics:tt)*] $wrapper:ty, $element:ident, $vector:ty) => {
        impl<$($generics)*> Default for $wrapper {
            #[inline(always)]
            fn default() -> Self {
                Self(Default::default())
            }
        }

        impl<$($generics)*> ::std::ops::Deref for $wrapper {
            type Target = [$element];

            #[inline(always)]
            fn deref(&self) -> &[$element] {
                &self.0
            }
        }

        impl<$($generics)*> ::std::ops::DerefMut for $wrapper {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut [$element] {
                &mut self.0
            }
        }

        impl<$($generics)*> Extend<$element> for $wrapper {
            #[inline(always)]
            fn extend<Items: IntoIterator<Item = $element>>(&mut self, items: Items) {
                self.0.extend(items);
            }
        }

        impl<$($generics)*> FromIterator<$element> for $wrapper {
            #[inline(always)]
            fn from_iter<Items: IntoIterator<Item = $element>>(items: Items) -> Self {
                Self(FromIterator::from_iter(items))
            }
        }

        impl<$($generics)*> IntoIterator for $wrapper {
            type Item = $element;
            type IntoIter = <$vector as IntoIterator>::IntoIter;

            #[inline(always)]
            fn into_iter(self) -> Self::IntoIter {
                self.0.into_iter()
            }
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
