//! The uses on each kind of vector, which compiles a copy of their source.

use std::fmt::Debug;
use std::hint::black_box;

use govec::allocator::{AppendHeap, Global};

/// Every use runs on inputs of each of these lengths.
pub const LENGTHS: [usize; 2] = [5, 4096];

/// Runs the use with this index in `names` once, and shows its result to a function.
pub type Run = Box<dyn Fn(usize, &mut dyn FnMut(&dyn Debug))>;

/// One kind of vector. `prepare` makes the input of a length.
pub struct Subject {
    pub name: &'static str,
    pub prepare: fn(usize) -> Run,
}

mod on_std {
    include!("cases.rs");
}

macro_rules! on_govec {
    ($module:ident, $allocator:ident) => {
        mod $module {
            type Vec<T> = govec::GoVec<T, govec::policy::RustStd, super::$allocator>;

            macro_rules! vec {
                ($contents:expr; $count:expr) => { std::convert::identity::<Vec<_>>(govec::govec![$contents; $count]) };
                ($first:expr, $second:expr) => { std::convert::identity::<Vec<_>>(govec::govec![$first, $second]) };
            }

            include!("cases.rs");
        }
    };
}

on_govec!(on_global, Global);
on_govec!(on_append_heap, AppendHeap);

pub const SUBJECTS: [Subject; 3] = [
    Subject { name: "Vec", prepare: on_std::prepare },
    Subject { name: "GoVec", prepare: on_global::prepare },
    Subject { name: "AppendHeap", prepare: on_append_heap::prepare },
];

/// One use at one length. The two numbers are indices into `names` and [`LENGTHS`].
pub struct Row {
    pub name: String,
    pub case: usize,
    pub length: usize,
}

impl Row {
    /// The rows of every use but the first, which does nothing.
    pub fn all() -> impl Iterator<Item = Self> {
        on_std::names().enumerate().skip(1).flat_map(|(case, name)| {
            let row = move |(length, len)| Self { name: format!("{name} x{len}"), case, length };
            LENGTHS.iter().enumerate().map(row)
        })
    }

    pub fn run(&self, prepared: &Run) {
        prepared(self.case, black_box(&mut |_| ()));
    }
}

/// Panics unless every subject gets `Vec`'s results, which shows that all do the same work.
pub fn check(rows: &[Row]) {
    let subjects = SUBJECTS.map(|subject| LENGTHS.map(subject.prepare));
    for row in rows {
        let [expected, others @ ..] = subjects.each_ref().map(|prepared| {
            let mut printed = String::new();
            prepared[row.length](row.case, &mut |result| printed = format!("{result:?}"));
            printed
        });
        assert!(others.iter().all(|result| *result == expected), "{} differs", row.name);
    }
}
