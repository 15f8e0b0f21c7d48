//! The Go type that each Rust type stands in for.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::rc::{self, Rc};
use alloc::string::String;
use alloc::vec::Vec as StdVec;
use core::cell::{Cell, RefCell};
use core::num::Wrapping;

use allocator_api2::alloc::Allocator;

use super::{GoLayout, GoSlice};
use crate::GoVec;
use crate::policy::{GrowthPolicy, Word};

/// A Rust type that stands in for a Go type. A [`GoSlice`] grows as a slice of that Go type does,
/// whatever the size of the Rust type.
///
/// | Go | Here |
/// |---|---|
/// | `bool`, `int8` to `uint64`, `float32`, `float64` | the same in Rust, also in `Wrapping`; `u128` and `i128` count as two `uint64`s |
/// | `int`, `uint`, `rune` | `isize`, `usize`, `i32` or `char` |
/// | `string` | `String`; or `&str` or `Rc<str>`, whose copies share bytes as Go's do |
/// | `*T` | `Option<Rc<T>>`, or `Option<Rc<RefCell<T>>>` to write through it; also with `Arc`, `Box`, `Weak` or `&` |
/// | `any`, `error`, another interface | `Option<Rc<dyn GoDisplay>>` or `Option<Rc<dyn Any>>`, `Option<Rc<dyn Error>>`, `Option<Rc<dyn Trait>>` |
/// | `func` | `Option<Rc<dyn Fn(A) -> R>>`, `Option<fn(A) -> R>` |
/// | `map` | `HashMap`, `BTreeMap` and their sets; inside `Option<Rc<RefCell<_>>>`, copies share the entries as Go's do |
/// | `chan` | `Option<Sender<T>>`, `Option<SyncSender<T>>` |
/// | `[]T` | `GoSlice<T>`; also `Vec<T>`, `GoVec<T>` or `&[T]` |
/// | `[N]T` | `[T; N]` |
/// | a struct | a tuple of up to 12 fields, or your own type with [`go_type!`](crate::go_type) |
/// | `complex128`, `time.Duration`, `time.Time` | `(f64, f64)`, `Duration`, `Option<SystemTime>` |
///
/// `None` is Go's nil. A type without the `Option` has the same layout, but most then lack a `Default`.
/// `Option<i64>` and its like stand for no Go type, and do not compile.
///
/// A [`WithPointers`](crate::policy::WithPointers) or [`ElementSize`](crate::policy::ElementSize) in the
/// policy overrides what the type says, and [`Arch32`](crate::policy::Arch32) gives the layouts of a
/// 32-bit target.
///
/// ```
/// // []string
/// let words: govec::GoSlice<String> = (0..33).map(|_| String::new()).collect();
/// assert_eq!(words.capacity(), 71);
/// ```
#[diagnostic::on_unimplemented(
    message = "`GoSlice` does not know which Go type `{Self}` stands for",
    label = "Go's capacities depend on the layout of the element",
    note = "state the types of its fields, in Go's order: `govec::go_type!({Self} {{ String, i64 }});`",
    note = "if the type is another crate's, wrap it in a struct of your own"
)]
pub trait GoType {
    /// The layout of the Go type on a target with this word size. A wrong answer gives other
    /// capacities than Go's, and does no other harm.
    fn layout(word: Word) -> GoLayout;
}

/// A [`GoType`] whose `Option` stands for the same Go type, with `None` as the zero value.
#[diagnostic::on_unimplemented(
    message = "`Option<{Self}>` stands for no Go type, because `{Self}` has no nil",
    note = "for Go's `*T`, use `Option<Rc<T>>`; for a value and a flag, use `(T, bool)`"
)]
pub trait Nilable: GoType {
    /// What `%v` prints for `None`.
    const NIL: &str = "<nil>";
}

/// Each row is `[generics] type => layout`. A row that ends in `nil` is also [`Nilable`].
macro_rules! stand_ins {
    ($word:ident; $([$($generics:tt)*] $type:ty => $layout:expr $(, nil $($text:literal)?)?;)+) => {$(
        impl<$($generics)*> GoType for $type {
            #[inline]
            fn layout($word: Word) -> GoLayout {
                $layout
            }
        }
        stand_ins!(@nil [$($generics)*] $type $(, nil $($text)?)?);
    )+};
    (@nil $generics:tt $type:ty) => {};
    (@nil [$($generics:tt)*] $type:ty, nil $($text:literal)?) => {
        impl<$($generics)*> Nilable for $type {
            $(const NIL: &str = $text;)?
        }
    };
}

macro_rules! numbers {
    ($($type:ty)+) => {
        stand_ins! { word; $([] $type => GoLayout::number(size_of::<$type>(), word);)+ }
    };
}

numbers!(bool char u8 i8 u16 i16 u32 i32 u64 i64 u128 i128 f32 f64);

stand_ins! { word;
    [] isize => GoLayout::number(word.bytes(), word);
    [] usize => isize::layout(word);
    [] core::time::Duration => i64::layout(word);
    [] String => <&str>::layout(word);
    [T: GoType, const N: usize] [T; N] => T::layout(word).array(N as u64);
    [T: Nilable] Option<T> => T::layout(word);
    [T: GoType] Cell<T> => T::layout(word);
    [T: GoType] RefCell<T> => T::layout(word);
    [T: GoType] Wrapping<T> => T::layout(word);
    [T: ?Sized] &T => pointer_to::<T>(word), nil;
    [T: ?Sized] *const T => pointer_to::<T>(word);
    [T: ?Sized] *mut T => pointer_to::<T>(word);
    [T: ?Sized] Box<T> => pointer_to::<T>(word), nil;
    [T: ?Sized] Rc<T> => pointer_to::<T>(word), nil;
    [T: ?Sized] rc::Weak<T> => pointer_to::<T>(word), nil;
    [T] StdVec<T> => GoLayout::pointers(3, word), nil "[]";
    [T, P: GrowthPolicy, A: Allocator] GoVec<T, P, A> => GoLayout::pointers(3, word), nil "[]";
    [T, P: GrowthPolicy] GoSlice<T, P> => GoLayout::pointers(3, word), nil "[]";
    [K, V] BTreeMap<K, V> => GoLayout::pointers(1, word), nil "map[]";
    [K] BTreeSet<K> => GoLayout::pointers(1, word), nil "map[]";
}

#[cfg(target_has_atomic = "ptr")]
stand_ins! { word;
    [T: ?Sized] alloc::sync::Arc<T> => pointer_to::<T>(word), nil;
    [T: ?Sized] alloc::sync::Weak<T> => pointer_to::<T>(word), nil;
}

#[cfg(feature = "std")]
stand_ins! { word;
    [K, V, S] std::collections::HashMap<K, V, S> => GoLayout::pointers(1, word), nil "map[]";
    [K, S] std::collections::HashSet<K, S> => GoLayout::pointers(1, word), nil "map[]";
    [T] std::sync::mpsc::Sender<T> => GoLayout::pointers(1, word), nil;
    [T] std::sync::mpsc::SyncSender<T> => GoLayout::pointers(1, word), nil;
    [T] std::sync::mpsc::Receiver<T> => GoLayout::pointers(1, word), nil;
    [] std::time::SystemTime => <(u64, i64, &u8)>::layout(word), nil;
    [] std::time::Instant => std::time::SystemTime::layout(word), nil;
}

/// Tuples are structs, and function pointers are `func`s.
macro_rules! tuples_and_functions {
    ($($first:ident $($rest:ident)*)?) => {
        stand_ins! { _word;
            [$($first: GoType, $($rest: GoType),*)?] ($($first, $($rest),*)?) =>
                GoLayout::structure(&[$($first::layout(_word), $($rest::layout(_word)),*)?]);
            [R, $($first, $($rest),*)?] fn($($first, $($rest),*)?) -> R => GoLayout::pointers(1, _word), nil;
        }
        $(tuples_and_functions!($($rest)*);)?
    };
}

tuples_and_functions!(A B C D E F G H I J K L);

/// A pointer to `T` is Go's pointer, unless `T` makes it a function, a slice, a string or an interface.
#[inline]
fn pointer_to<T: ?Sized>(word: Word) -> GoLayout {
    // Any `dyn Trait` must be accepted, so no impl can single out `[T]` or `dyn Fn`. Only the name can.
    let name = core::any::type_name::<T>();
    let is_thin = size_of::<&T>() == size_of::<usize>();
    let words = if is_thin || name.starts_with("dyn core::ops::function::Fn") {
        1
    } else if name.starts_with('[') {
        3
    } else {
        2
    };
    GoLayout::pointers(words, word)
}
