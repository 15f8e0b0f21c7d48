//! Printing as Go's `%v` does.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec as StdVec;
use core::cell::{Cell, RefCell};
use core::error::Error;
use core::fmt::{Display, Formatter, LowerExp, Result};
use core::num::Wrapping;
use core::str::FromStr;

use allocator_api2::alloc::Allocator;

use super::{GoSlice, Nilable};
use crate::GoVec;
use crate::policy::GrowthPolicy;

/// A value that can print as Go's `%v` and `fmt.Println` print it. A [`GoSlice`] of such elements
/// has `Display`. [`go_type!`](crate::go_type) implements it for a type of your own.
///
/// | Element | Prints as |
/// |---|---|
/// | a float | `0.5`, `1e+06`, `+Inf` |
/// | a `u8` or a `char` | its number |
/// | a tuple, or a type whose `go_type!` names its fields | `{7 Ada}` |
/// | a type whose `go_type!` lists only types | its `Display`, which stands for Go's method `String` |
/// | a map | `map[a:1 b:2]`, in the order of the keys |
/// | `None` | `<nil>`, or `map[]` for a map. A nil map in an `Rc` prints as `<nil>`, unlike Go's. |
/// | an `Rc`, `Arc` or `Box` | its target. Go prints a true pointer as an address, unless the target has a method `String` or `Error`. |
/// | `dyn Error`, `dyn Display` | its `Display`. For a trait of your own that extends one of these, write `go_type!(dyn Shape {});`. |
///
/// A slice of functions, channels, times or durations has no `Display`. A tuple that stands for a
/// complex number prints as a struct.
///
/// ```
/// use govec::{GoSlice, slice::GoDisplay};
///
/// assert_eq!(GoSlice::<_>::from([("a", 0.5), ("b", 1e6)]).to_string(), "[{a 0.5} {b 1e+06}]");
/// assert_eq!(format!("{} {}", 'a'.go_display(), [1e-7].go_display()), "97 [1e-07]");
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be printed as Go's `%v` prints it",
    note = "name the fields of a struct: `govec::go_type!({Self} {{ name: String, id: i64 }});`",
    note = "or leave out the names there, and implement `Display`"
)]
pub trait GoDisplay {
    /// Writes the value. Width and precision are ignored.
    fn fmt_go(&self, f: &mut Formatter<'_>) -> Result;

    /// The value in a form that `{}` prints as `%v`.
    fn go_display(&self) -> impl Display
    where
        Self: Sized,
    {
        AsGo(self)
    }
}

struct AsGo<'a, T>(&'a T);

impl<T: GoDisplay> Display for AsGo<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.0.fmt_go(f)
    }
}

/// Go's `%v`, as in `[1 2 3]`. Nil is `[]`.
impl<T: GoDisplay, P: GrowthPolicy> Display for GoSlice<T, P> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.fmt_go(f)
    }
}

/// Each row is `[generics] type => how to write it`.
macro_rules! printed {
    ($value:ident, $f:ident; $([$($generics:tt)*] $type:ty => $write:expr;)+) => {$(
        impl<$($generics)*> GoDisplay for $type {
            fn fmt_go(&self, $f: &mut Formatter<'_>) -> Result {
                let $value = self;
                $write
            }
        }
    )+};
}

macro_rules! as_in_rust {
    ($($type:ty),+) => {
        printed! { value, f; $([] $type => write!(f, "{value}");)+ }
    };
}

as_in_rust!(bool, u8, i8, u16, i16, u32, i32, u64, i64, u128, i128, usize, isize, str, String);
as_in_rust!(dyn Display + '_, dyn Error + '_, dyn Error + Send + Sync + '_);

printed! { value, f;
    [] char => u32::from(*value).fmt_go(f);
    [] f32 => fmt_float(*value, f);
    [] f64 => fmt_float(*value, f);
    [T: GoDisplay + ?Sized] &T => (**value).fmt_go(f);
    [T: GoDisplay + Copy] Cell<T> => value.get().fmt_go(f);
    [T: GoDisplay] RefCell<T> => value.borrow().fmt_go(f);
    [T: GoDisplay] Wrapping<T> => value.0.fmt_go(f);
    [T: GoDisplay + Nilable] Option<T> => match value {
        Some(present) => present.fmt_go(f),
        None => f.write_str(T::NIL),
    };
    // These stand for strings, maps and interfaces too. Go prints most true pointers as addresses.
    [T: GoDisplay + ?Sized] Box<T> => (**value).fmt_go(f);
    [T: GoDisplay + ?Sized] Rc<T> => (**value).fmt_go(f);
    [T: GoDisplay] [T] => fmt_list("[", value.iter().map(AsGo), "]", f);
    [T: GoDisplay, const N: usize] [T; N] => value[..].fmt_go(f);
    [T: GoDisplay] StdVec<T> => value[..].fmt_go(f);
    [T: GoDisplay, P: GrowthPolicy, A: Allocator] GoVec<T, P, A> => value[..].fmt_go(f);
    [T: GoDisplay, P: GrowthPolicy] GoSlice<T, P> => value.with_slice(|all| all.fmt_go(f));
    [K: GoDisplay + Ord, V: GoDisplay] BTreeMap<K, V> => fmt_map(value.iter(), f);
    [K: GoDisplay + Ord] BTreeSet<K> => fmt_map(value.iter().map(|key| (key, &())), f);
}

#[cfg(target_has_atomic = "ptr")]
printed! { value, f;
    [T: GoDisplay + ?Sized] alloc::sync::Arc<T> => (**value).fmt_go(f);
}

#[cfg(feature = "std")]
printed! { value, f;
    [K: GoDisplay + Ord, V: GoDisplay, S] std::collections::HashMap<K, V, S> => fmt_map(value.iter(), f);
    [K: GoDisplay + Ord, S] std::collections::HashSet<K, S> => fmt_map(value.iter().map(|key| (key, &())), f);
}

macro_rules! tuples {
    ($($first:ident $($rest:ident)*)?) => {
        printed! { value, f;
            [$($first: GoDisplay, $($rest: GoDisplay),*)?] ($($first, $($rest),*)?) => {
                #[allow(non_snake_case)]
                let ($($first, $($rest),*)?) = value;
                fmt_struct(&[$($first, $($rest),*)?], f)
            };
        }
        $(tuples!($($rest)*);)?
    };
}

tuples!(A B C D E F G H I J K L);

fn fmt_list(
    opening: &str,
    items: impl Iterator<Item = impl Display>,
    closing: &str,
    f: &mut Formatter<'_>,
) -> Result {
    f.write_str(opening)?;
    for (index, item) in items.enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { " " })?;
    }
    f.write_str(closing)
}

#[doc(hidden)]
pub fn fmt_struct(fields: &[&dyn GoDisplay], f: &mut Formatter<'_>) -> Result {
    fmt_list("{", fields.iter().map(AsGo), "}", f)
}

/// Go prints a map in the order of its keys.
fn fmt_map<'a, K: GoDisplay + Ord + 'a, V: GoDisplay + 'a>(
    entries: impl Iterator<Item = (&'a K, &'a V)>,
    f: &mut Formatter<'_>,
) -> Result {
    let sorted = BTreeMap::from_iter(entries).into_iter();
    fmt_list("map[", sorted.map(|(key, value)| format!("{}:{}", AsGo(key), AsGo(value))), "]", f)
}

/// The fewest digits that identify the number, with an exponent unless that is from -4 to 5.
fn fmt_float<F: LowerExp + FromStr + PartialEq>(number: F, f: &mut Formatter<'_>) -> Result {
    let shortest = format!("{number:e}");
    let Some((digits, exponent)) = shortest.split_once('e') else {
        return f.write_str(match &*shortest {
            "inf" => "+Inf",
            "-inf" => "-Inf",
            _ => "NaN",
        });
    };
    // Of two last digits that are equally near, Go takes the even one. Rust does so only when it is
    // given a precision.
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let nearest = format!("{number:.decimals$e}");
    let text = if nearest.parse().ok() == Some(number) { &nearest } else { &shortest };
    match exponent.parse::<i32>().expect("Rust wrote the exponent") {
        exponent @ -4..=5 => {
            let decimals = (decimals as i32 - exponent).max(0) as usize;
            write!(f, "{:.decimals$}", text.parse::<f64>().expect("Rust wrote the number"))
        }
        exponent => write!(f, "{}e{exponent:+03}", &text[..digits.len()]),
    }
}
