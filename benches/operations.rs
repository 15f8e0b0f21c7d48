//! `GoVec` against `Vec` on everything but growth: each vector has its capacity in advance.

mod common;

use std::cell::Cell;
use std::hint::black_box;
use std::mem::{replace, take};

use common::grid::Element;
use common::summary::Summary;
use criterion::Criterion;
use govec::bench::Comparison;

const LEN: usize = 4096;

/// The memory that an operation works on. Both vector types take over blocks that are allocated in this
/// same way, because the speed of a copy depends on its addresses.
struct Blocks<T> {
    items: Vec<T>,
    full: Cell<Vec<T>>,
    scratch: Cell<Vec<T>>,
}

impl<T: Element> Blocks<T> {
    fn new() -> Self {
        let items: Vec<T> = (0..LEN).map(|index| T::nth(index / 2)).collect();
        Self { full: items.clone().into(), scratch: Vec::with_capacity(2 * LEN).into(), items }
    }
}

/// Adds a row for each expression, timed on `Vec` and on `GoVec` of the caller's type `T`. `$one` is an
/// element, `$full` is a vector that holds the slice `$items`, and `$scratch` is an empty vector with room.
macro_rules! operations {
    ($criterion:ident, $summary:ident, |$items:ident, $one:ident, $full:ident, $scratch:ident| { $($name:literal => $body:expr,)+ }) => {$({
        macro_rules! side {
            ($library:ident) => {
                |blocks, timer| {
                    use $library::{vec, vec::Vec};

                    let ($items, $one) = (&blocks.items[..], T::nth(1));
                    let (mut $full, mut $scratch) = (Vec::<T>::new(), Vec::<T>::new());
                    timer.iter(move || {
                        let _ = (replace(&mut $full, blocks.full.take().into()), replace(&mut $scratch, blocks.scratch.take().into()));
                        $scratch.clear();
                        black_box((&mut $scratch, &$full));
                        black_box(&$body);
                        blocks.full.set(take(&mut $full).into());
                        blocks.scratch.set(take(&mut $scratch).into());
                    })
                }
            };
        }
        let row = Comparison::of_jobs(common::name_of(&format!("{} {}", $name, T::NAME)), Blocks::<T>::new);
        #[allow(unused_imports, unused_variables, reason = "each operation uses only some")]
        #[allow(clippy::useless_conversion, reason = "only for std's side")]
        let row = row.job("Vec", side!(std)).job("GoVec", side!(govec));
        $summary.add(row.time($criterion));
    })+};
}

/// Refills `$vector` before an operation that removes elements. The refill is part of both sides' time.
macro_rules! refilled {
    ($vector:ident, $items:ident, $body:expr) => {{
        $vector.extend_from_slice($items);
        black_box(&mut $vector);
        $body
    }};
}

fn plain_operations<T: Element + PartialEq + Default>(
    criterion: &mut Criterion,
    summary: &mut Summary,
) {
    // Uses each removed element, so that its removal is not optimised away.
    let count_zero = |seen: usize, item: T| seen + usize::from(item == T::default());
    operations!(criterion, summary, |items, one, full, scratch| {
        "clone" => full.clone(),
        "extend (map)" => scratch.extend((0..black_box(LEN)).map(T::nth)),
        "extend (refs)" => scratch.extend(items),
        "extend (chain)" => scratch.extend(items.iter().chain(items).copied()),
        "extend (zip)" => scratch.extend(items.iter().zip(0..black_box(LEN)).map(|(_, index)| T::nth(index))),
        "extend (enumerate)" => scratch.extend(items.iter().enumerate().map(|(index, _)| T::nth(index))),
        "extend (filter)" => scratch.extend(items.iter().copied().filter(|item| *item != one)),
        // Without `black_box` around a clone, the optimiser may read the original in its place on one
        // side only. The two sides would then copy between different addresses.
        "extend (by value)" => scratch.extend(black_box(full.clone())),
        "extend_from_slice" => scratch.extend_from_slice(items),
        "collect" => (0..black_box(LEN)).map(T::nth).collect::<Vec<T>>(),
        "resize" => scratch.resize(black_box(LEN), black_box(one)),
        "vec![x; n]" => vec![black_box(one); black_box(LEN)],
        "insert" => (0..256).for_each(|index| scratch.insert(index / 2, one)),
        "remove" => refilled!(scratch, items, {
            scratch.truncate(256);
            (0..256).rev().fold(0, |seen, index| count_zero(seen, scratch.remove(index / 2)))
        }),
        "retain" => refilled!(scratch, items, scratch.retain(|item| *item != one)),
        "dedup" => refilled!(scratch, items, scratch.dedup()),
        "drain" => refilled!(scratch, items, scratch.drain(LEN / 8..LEN / 2).fold(0, count_zero)),
        "into_iter" => black_box(full.clone()).into_iter().fold(0, count_zero),
    });
}

/// The operations for which std has a specialised path.
fn specialised_operations<T: Element + PartialEq + Default>(
    criterion: &mut Criterion,
    summary: &mut Summary,
) {
    operations!(criterion, summary, |items, one, full, scratch| {
        "vec![0; 8M]" => vec![T::default(); black_box(8 << 20)],
        "vec![[0; 2]; 4M]" => vec![[T::default(); 2]; black_box(4 << 20)],
        "vec![(0, 0); 4M]" => vec![(T::default(), 0u8); black_box(4 << 20)],
        "vec![None; 8M]" => vec![None::<&T>; black_box(8 << 20)],
        "collect in place" => black_box(full.clone()).into_iter().map(|item| if item == one { T::default() } else { item }).collect::<Vec<T>>(),
    });
}

fn main() {
    let criterion = &mut common::criterion(120);
    let (mut plain, mut specialised) = (Summary::default(), Summary::default());
    plain_operations::<u8>(criterion, &mut plain);
    plain_operations::<u64>(criterion, &mut plain);
    plain_operations::<[u64; 8]>(criterion, &mut plain);
    specialised_operations::<u64>(criterion, &mut specialised);
    criterion.final_summary();
    plain.print("Operations without growth");
    specialised.print("Where std specialises");
}
