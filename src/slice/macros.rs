//! `go_type!`, which describes a type of the user's own.

/// Implements [`GoType`](crate::slice::GoType) and [`GoDisplay`](crate::slice::GoDisplay) for a type
/// of your own, from the types of the Go struct's fields, in their order.
///
/// With the fields' names, a slice prints each element as Go prints a struct, and a field that is
/// left out or misstated does not compile:
///
/// ```
/// use govec::{GoSlice, go_type};
///
/// #[derive(Clone, Default)]
/// struct User { id: i64, name: String }
/// go_type!(User { id: i64, name: String });
///
/// let users = GoSlice::<User>::nil().append(&[User { id: 7, name: "Ada".into() }]);
/// assert_eq!(users.to_string(), "[{7 Ada}]");
/// ```
///
/// A tuple struct's names are numbers: `go_type!(Point { 0: f64, 1: f64 });`. For another crate's
/// type, put a struct of your own around it.
///
/// Without names it takes any type, such as an enum. The type then prints by its `Display` if it
/// has one, as a Go type does by its method `String`. Generic parameters go in square brackets:
///
/// ```
/// use govec::{go_type, slice::GoType};
///
/// enum Weekday { Monday, Tuesday }
/// go_type!(Weekday { isize });
///
/// struct Pair<K, V>(K, V);
/// go_type!(impl[K: GoType, V: GoType] Pair<K, V> { K, V });
///
/// // An interface needs this only to be printed.
/// trait Shape: std::fmt::Display {}
/// go_type!(dyn Shape {});
/// assert_eq!(govec::GoSlice::<Option<std::rc::Rc<dyn Shape>>>::make(1, 1).to_string(), "[<nil>]");
/// ```
#[macro_export]
macro_rules! go_type {
    (@layout [$($generics:tt)*] $name:ty { $($type:ty),* }) => {
        impl<$($generics)*> $crate::slice::GoType for $name {
            #[inline]
            fn layout(_word: $crate::policy::Word) -> $crate::slice::GoLayout {
                $crate::slice::GoLayout::structure(&[
                    $(<$type as $crate::slice::GoType>::layout(_word)),*
                ])
            }
        }
    };
    (impl[$($generics:tt)*] $name:ty { $($field:tt: $type:ty),* $(,)? }) => {
        $crate::go_type!(@layout [$($generics)*] $name { $($type),* });

        impl<$($generics)*> $crate::slice::GoDisplay for $name {
            fn fmt_go(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                // Never called. It compiles only if these are the struct's fields and their types.
                let _ = || Self { $($field: ::core::iter::empty::<$type>().next().unwrap()),* };
                $crate::slice::fmt_struct(&[$(&self.$field),*], f)
            }
        }
    };
    (impl[$($generics:tt)*] $name:ty { $($type:ty),* $(,)? }) => {
        $crate::go_type!(@layout [$($generics)*] $name { $($type),* });

        // Without the `for`, a type that lacks `Display` would be an error here.
        impl<$($generics)*> $crate::slice::GoDisplay for $name
        where
            for<'unused> Self: ::core::fmt::Display,
        {
            fn fmt_go(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::write!(f, "{}", self)
            }
        }
    };
    // Empty braces alone would be taken for a struct without fields.
    (dyn $interface:path {}) => {
        $crate::go_type!(impl[] dyn $interface { () });
    };
    ($name:ty { $($fields:tt)* }) => {
        $crate::go_type!(impl[] $name { $($fields)* });
    };
}
