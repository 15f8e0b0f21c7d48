//! Everyday uses of a vector, from one source, on `Vec` and on `GoVec`. `GoVec` grows by std's rule
//! here, so only the container differs.
//!
//! It times them under criterion. With `--instructions [FILTER]` it counts instructions by valgrind.

#![allow(clippy::duplicate_mod, reason = "each subject compiles the same source")]

#[path = "../common/mod.rs"]
mod common;
mod instructions;

use std::fmt::Debug;
use std::hint::black_box;

use govec::allocator::{AppendHeap, Global};
use govec::bench::Comparison;

/// Every use runs on inputs of each of these lengths.
const LENGTHS: [usize; 2] = [5, 4096];

/// Runs the use with this index in `names` once, and shows its result to a function.
type Run = Box<dyn Fn(usize, &mut dyn FnMut(&dyn Debug))>;

/// One kind of vector. `prepare` makes the input of a length.
struct Subject {
    name: &'static str,
    prepare: fn(usize) -> Run,
}

#[path = "."]
mod on_std {
    use std::vec::Vec;

    pub mod cases;
}

macro_rules! on_govec {
    ($module:ident, $allocator:ident) => {
        #[path = "."]
        mod $module {
            type Vec<T> = govec::GoVec<T, govec::policy::RustStd, super::$allocator>;

            macro_rules! vec {
                ($contents:expr; $count:expr) => { std::convert::identity::<Vec<_>>(govec::govec![$contents; $count]) };
                ($first:expr, $second:expr) => { std::convert::identity::<Vec<_>>(govec::govec![$first, $second]) };
            }

            pub mod cases;
        }
    };
}

on_govec!(on_global, Global);
on_govec!(on_append_heap, AppendHeap);

const SUBJECTS: [Subject; 3] = [
    Subject { name: "Vec", prepare: on_std::cases::prepare },
    Subject { name: "GoVec", prepare: on_global::cases::prepare },
    Subject { name: "AppendHeap", prepare: on_append_heap::cases::prepare },
];

/// One use at one length. The two numbers are indices into `names` and [`LENGTHS`].
struct Row {
    name: String,
    case: usize,
    length: usize,
}

impl Row {
    /// The rows of every use but the first, which does nothing.
    fn all() -> impl Iterator<Item = Self> {
        on_std::cases::names().enumerate().skip(1).flat_map(|(case, name)| {
            let row = move |(length, len)| Self { name: format!("{name} x{len}"), case, length };
            LENGTHS.iter().enumerate().map(row)
        })
    }

    fn run(&self, prepared: &Run) {
        prepared(self.case, black_box(&mut |_| ()));
    }
}

/// Panics unless every subject gets `Vec`'s results, which shows that all do the same work.
fn check(rows: &[Row]) {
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

fn main() {
    if instructions::is_asked_for() {
        return instructions::main();
    }
    let (criterion, mut outcomes) = (&mut common::criterion(30), Vec::new());
    let mut rows = Vec::from_iter(Row::all());
    for row in &rows {
        let mut comparison = Comparison::of_jobs(common::name_of(&row.name), || ());
        for subject in &SUBJECTS {
            comparison = comparison.job(subject.name, |(), timer| {
                let prepared = (subject.prepare)(LENGTHS[row.length]);
                timer.iter(|| row.run(&prepared));
            });
        }
        outcomes.push(comparison.time(criterion));
    }
    let summary = common::summary("Everyday uses", outcomes);
    rows.retain(|row| summary.outcomes.iter().any(|outcome| outcome.name == row.name));
    check(&rows);
    criterion.final_summary();
    print!("{summary}");
}
