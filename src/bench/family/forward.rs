//! The methods of [`Vector`] as calls of a vector's own, where it has them.

use core::marker::PhantomData;

use super::Vector;

/// Implements most methods of `Vector<$element>` by calling those of `$vector`.
///
/// `$traits<$vector, Source>` has the methods that std's `Vec` gets from traits. `$field` leads from
/// `Self` to the vector, and `$wrap` back. For `$need`, see `__bench_call!`.
#[doc(hidden)]
#[macro_export]
macro_rules! __bench_methods {
    ($need:ident, $element:ident, $vector:ty, $traits:ident, [$($field:tt)*], $wrap:expr) => {
        #[inline(always)]
        fn with_capacity(capacity: usize) -> Self {
            $wrap(<$vector>::with_capacity(capacity))
        }

        #[inline(always)]
        fn capacity(&self) -> usize {
            self $($field)*.capacity()
        }

        #[inline(always)]
        fn retain(&mut self, mut keep: impl FnMut(&$element) -> bool) {
            // The closure also suits a vector that passes `&mut`, as smallvec does.
            self $($field)*.retain(|element| keep(&*element));
        }

        $crate::__bench_plain_methods! { reachable, $vector, [$($field)*];
            reserve(additional: usize);
            push(value: $element);
            pop() -> Option<$element>;
            extend_from_slice(values: &[$element]) where [$element: Copy];
            insert(index: usize, value: $element);
            truncate(len: usize);
            clear();
        }

        $crate::__bench_plain_methods! { $need, $vector, [$($field)*];
            reserve_exact(additional: usize);
            shrink_to_fit();
            extend_from_within(range: impl ::std::ops::RangeBounds<usize>) where [$element: Clone];
            resize(len: usize, value: $element) where [$element: Clone];
            resize_with(len: usize, make: impl FnMut() -> $element);
            remove(index: usize) -> $element;
            swap_remove(index: usize) -> $element;
            retain_mut(keep: impl FnMut(&mut $element) -> bool);
            dedup() where [$element: PartialEq];
            dedup_by(is_same: impl FnMut(&mut $element, &mut $element) -> bool);
            dedup_by_key[__Key: PartialEq](key: impl FnMut(&mut $element) -> __Key);
        }

        #[inline(always)]
        fn drain(
            &mut self,
            range: impl ::std::ops::RangeBounds<usize>,
        ) -> impl DoubleEndedIterator<Item = $element> + ExactSizeIterator {
            let this = self;
            $crate::__bench_call!(
                $need, $vector, drain(this, range) as (&mut (*this) $($field)*, range) -> _
            )
        }

        #[inline(always)]
        fn splice<'a>(
            &'a mut self,
            range: impl ::std::ops::RangeBounds<usize>,
            items: impl IntoIterator<Item = $element, IntoIter: 'a>,
        ) -> impl DoubleEndedIterator<Item = $element> + ExactSizeIterator {
            let this = self;
            $crate::__bench_call!(
                $need, $vector, splice(this, range, items) as (&mut (*this) $($field)*, range, items) -> _
            )
        }

        #[inline(always)]
        fn append(&mut self, other: &mut Self) {
            let this = self;
            $crate::__bench_call!(
                $need, $vector,
                append(this, other) as (&mut (*this) $($field)*, &mut (*other) $($field)*) -> ()
            );
        }

        #[inline(always)]
        fn from_array<const __LEN: usize>(values: [$element; __LEN]) -> Self {
            $wrap($crate::__bench_call!(
                $need, $traits<$vector, [$element; __LEN]>,
                from_array(values) as (values) -> $vector, Self [$($field)*]
            ))
        }

        #[inline(always)]
        fn from_slice(values: &[$element]) -> Self
        where
            $element: Clone,
        {
            $wrap($crate::__bench_call!(
                $need, $traits<$vector, &[$element]>,
                from_slice(values) as (values) -> $vector, Self [$($field)*]
            ))
        }

        #[inline(always)]
        fn extend_copied<'a>(&mut self, values: impl IntoIterator<Item = &'a $element>)
        where
            $element: Copy + 'a,
        {
            let this = self;
            $crate::__bench_call!(
                $need, $traits<$vector, &'a $element>,
                extend_copied(this, values) as (&mut (*this) $($field)*, values) -> ()
            );
        }
    };
}

/// Like `__bench_methods!`, for the methods that std's `Vec` has only if its allocator is `Clone`.
#[doc(hidden)]
#[macro_export]
macro_rules! __bench_cloning_methods {
    ($need:ident, $element:ident, $vector:ty, $traits:ident, [$($field:tt)*], $wrap:expr) => {
        #[inline(always)]
        fn split_off(&mut self, at: usize) -> Self {
            let this = self;
            $wrap($crate::__bench_call!(
                $need, $vector,
                split_off(this, at) as (&mut (*this) $($field)*, at) -> $vector, Self [$($field)*]
            ))
        }

        #[inline(always)]
        fn clone_vec(&self) -> Self
        where
            $element: Clone,
        {
            let this = self;
            $wrap($crate::__bench_call!(
                $need, $traits<$vector, ()>,
                clone_vec(this) as (&(*this) $($field)*) -> $vector, Self [$($field)*]
            ))
        }

        #[inline(always)]
        fn clone_vec_from(&mut self, source: &Self)
        where
            $element: Clone,
        {
            let this = self;
            $crate::__bench_call!(
                $need, $traits<$vector, ()>,
                clone_vec_from(this, source) as (&mut (*this) $($field)*, &(*source) $($field)*) -> ()
            );
        }
    };
}

/// Implements methods that take `&mut self`, and pass their other arguments on unchanged.
#[doc(hidden)]
#[macro_export]
macro_rules! __bench_plain_methods {
    ($need:ident, $vector:ty, $field:tt;) => {};
    (
        $need:ident, $vector:ty, [$($field:tt)*];
        $method:ident $([$($generics:tt)*])? ($($argument:ident: $type:ty),*) $(-> $output:ty)?
            $(where [$($bound:tt)*])?;
        $($others:tt)*
    ) => {
        #[inline(always)]
        fn $method $(<$($generics)*>)? (&mut self, $($argument: $type),*) $(-> $output)?
        $(where $($bound)*)?
        {
            let this = self;
            $crate::__bench_call!(
                $need, $vector,
                $method(this $(, $argument)*) as (&mut (*this) $($field)* $(, $argument)*) -> ($($output)?)
            )
        }

        $crate::__bench_plain_methods! { $need, $vector, [$($field)*]; $($others)* }
    };
}

/// Calls `$owner::$method` with the arguments after `as`.
///
/// A `reachable` method may also be found through `Deref`, and a `required` one may not. If it is
/// `optional`, and `$owner` has none with this signature, the default is called with the inputs
/// before `as`. A default that makes a `$wrapper` is unwrapped by `$field`.
#[doc(hidden)]
#[macro_export]
macro_rules! __bench_call {
    (
        reachable, $owner:ty, $method:ident $inputs:tt as ($vector:expr $(, $argument:expr)*)
        $($unused:tt)*
    ) => {
        $vector.$method($($argument),*)
    };
    (required, $owner:ty, $method:ident $inputs:tt as ($($argument:expr),*) $($unused:tt)*) => {
        <$owner>::$method($($argument),*)
    };
    (
        optional, $owner:ty, $method:ident($($input:ident),*) as ($($argument:expr),*) -> $output:ty
        $(, $wrapper:ty [$($field:tt)*])?
    ) => {{
        #[allow(unused_imports)]
        use $crate::bench::__private::OrDefault as _;

        // An inherent method wins over this constant, which cannot be called.
        #[allow(dead_code, non_upper_case_globals)]
        trait __Missing {
            const $method: () = ();
        }
        impl<Owner: $crate::bench::__private::MayLackMethods<__IS_VECTOR>> __Missing for Owner {}

        let call = $crate::bench::__private::OwnCall::<_, _, _, $output>::new(
            <$owner>::$method,
            ($($input,)*),
            |($($input,)*)| ($($argument,)*),
        );
        call.or_default(|($($input,)*)| {
            let output $(: $wrapper)? = $crate::bench::__private::$method($($input),*);
            output $($($field)*)?
        })
    }};
}

/// A call of `Own`, which may not be a function with the wanted signature.
///
/// If it is, `or_default` is the inherent method below. If not, it is that of [`OrDefault`].
#[derive(Debug)]
pub struct OwnCall<Own, Inputs, Unwrap, Output> {
    own: Own,
    inputs: Inputs,
    unwrap: Unwrap,
    output: PhantomData<Output>,
}

impl<Own, Inputs, Unwrap, Output> OwnCall<Own, Inputs, Unwrap, Output> {
    /// `unwrap` turns the inputs into the arguments of `own`.
    #[inline(always)]
    pub fn new<Arguments>(own: Own, inputs: Inputs, unwrap: Unwrap) -> Self
    where
        Unwrap: FnOnce(Inputs) -> Arguments,
    {
        Self { own, inputs, unwrap, output: PhantomData }
    }
}

impl<Own, Inputs, Unwrap, Arguments, Output> OwnCall<Own, Inputs, Unwrap, Output>
where
    Unwrap: FnOnce(Inputs) -> Arguments,
    Own: Apply<Arguments, Output>,
{
    /// Calls the vector's own method.
    #[inline(always)]
    pub fn or_default<Unused>(self, _default: impl FnOnce(Inputs) -> Unused) -> Output {
        self.own.apply((self.unwrap)(self.inputs))
    }
}

/// What a [`OwnCall`] does where the vector has no such method.
pub trait OrDefault<Inputs, Output> {
    /// Calls `default`.
    fn or_default(self, default: impl FnOnce(Inputs) -> Output) -> Output;
}

impl<Own, Inputs, Unwrap, Output> OrDefault<Inputs, Output>
    for OwnCall<Own, Inputs, Unwrap, Output>
{
    #[inline(always)]
    fn or_default(self, default: impl FnOnce(Inputs) -> Output) -> Output {
        default(self.inputs)
    }
}

/// `FnOnce` with its arguments as a tuple, which stable Rust cannot write.
pub trait Apply<Arguments, Output> {
    fn apply(self, arguments: Arguments) -> Output;
}

macro_rules! impl_apply {
    ($($argument:ident: $type:ident),+) => {
        impl<Own: FnOnce($($type),+) -> Output, $($type,)+ Output> Apply<($($type,)+), Output> for Own {
            #[inline(always)]
            fn apply(self, ($($argument,)+): ($($type,)+)) -> Output {
                self($($argument),+)
            }
        }
    };
}

impl_apply!(a: A);
impl_apply!(a: A, b: B);
impl_apply!(a: A, b: B, c: C);

/// The methods that `V` has from std's traits, under their names in `Vector`. Each exists only if `V`
/// has the trait. `Source` is the trait's parameter.
#[derive(Debug)]
pub struct StdTraits<V, Source>(PhantomData<(V, Source)>);

impl<V: Clone> StdTraits<V, ()> {
    /// `Clone::clone`.
    #[inline(always)]
    pub fn clone_vec(vector: &V) -> V {
        vector.clone()
    }

    /// `Clone::clone_from`.
    #[inline(always)]
    pub fn clone_vec_from(vector: &mut V, source: &V) {
        vector.clone_from(source);
    }
}

impl<V: From<Source>, Source> StdTraits<V, Source> {
    /// `From<[T; N]>`.
    #[inline(always)]
    pub fn from_array(values: Source) -> V {
        V::from(values)
    }

    /// `From<&[T]>`.
    #[inline(always)]
    pub fn from_slice(values: Source) -> V {
        V::from(values)
    }
}

impl<V: Extend<Source>, Source> StdTraits<V, Source> {
    /// `Extend<&T>`.
    #[inline(always)]
    pub fn extend_copied(vector: &mut V, values: impl IntoIterator<Item = Source>) {
        vector.extend(values);
    }
}

impl<V: Vector<T>, T> StdTraits<V, T> {
    /// Wins over [`NotVector::IS_VECTOR`].
    pub const IS_VECTOR: bool = true;
}

/// Answers for a type that does not implement [`Vector`].
pub trait NotVector {
    /// False.
    const IS_VECTOR: bool = false;
}

impl<V, T> NotVector for StdTraits<V, T> {}

/// The types that get a stand-in for a missing method. A [`Vector`], as in `family!(Mine<T> = Vec<T>)`,
/// has every method from that trait, and a second trait would make them ambiguous.
pub trait MayLackMethods<const IS_VECTOR: bool> {}

impl<Owner> MayLackMethods<false> for Owner {}

impl<V, Source> MayLackMethods<true> for StdTraits<V, Source> {}
