//! `GoVec` against `Vec` on everything but growth: each vector is sized in advance.

mod common;

use std::cell::Cell;
use std::hint::black_box;
use std::mem::{replace, take};

use common::grid::Element;
use common::summary::Summary;
use criterion::Criterion;
use govec::bench::{Comparison, Timer};

const LEN: usize = 4096;

/// Both sides work on blocks made in this one way, since a copy's speed depends on its addresses.
struct Blocks<T> {
    items: Vec<T>,
    full: Cell<Vec<T>>,
    scratch: Cell<Vec<T>>,
}

/// Defines, from one text, a function for each vector type that times the named operation.
macro_rules! operations {
    ($($function:ident: $library:ident;)+) => {$(
        #[allow(clippy::useless_conversion, reason = "only for std's side")]
        fn $function<T>(name: &str, blocks: &Blocks<T>, timer: Timer)
        where
            T: Element + PartialEq + Default,
        {
            use $library::{vec, vec::Vec};

            let (items, one) = (&blocks.items[..], T::nth(1));
            let (mut full, mut scratch) = (Vec::<T>::new(), Vec::<T>::new());
            macro_rules! job {
                ($body:expr) => {
                    timer.iter(move || {
                        let _ = (replace(&mut full, blocks.full.take().into()), replace(&mut scratch, blocks.scratch.take().into()));
                        scratch.clear();
                        black_box((&mut scratch, &full));
                        black_box(&$body);
                        blocks.full.set(take(&mut full).into());
                        blocks.scratch.set(take(&mut scratch).into());
                    })
                };
            }
            // Those that remove start from a refilled vector; the refill is part of both sides' time.
            macro_rules! refilled {
                ($body:expr) => {
                    job!({
                        scratch.extend_from_slice(items);
                        black_box(&mut scratch);
                        $body
                    })
                };
            }
            let eat = |seen: usize, item: T| seen + usize::from(item == T::default());
            match name {
                "clone" => job!(full.clone()),
                "extend (map)" => job!(scratch.extend((0..black_box(LEN)).map(T::nth))),
                "extend (refs)" => job!(scratch.extend(items)),
                "extend (chain)" => job!(scratch.extend(items.iter().chain(items).copied())),
                "extend (zip)" => job!(scratch.extend(items.iter().zip(0..black_box(LEN)).map(|(_, index)| T::nth(index)))),
                "extend (enumerate)" => job!(scratch.extend(items.iter().enumerate().map(|(index, _)| T::nth(index)))),
                "extend (filter)" => job!(scratch.extend(items.iter().copied().filter(|item| *item != one))),
                "extend (by value)" => job!(scratch.extend(full.clone())),
                "extend_from_slice" => job!(scratch.extend_from_slice(items)),
                "collect" => job!((0..black_box(LEN)).map(T::nth).collect::<Vec<T>>()),
                "resize" => job!(scratch.resize(black_box(LEN), black_box(one))),
                "vec![x; n]" => job!(vec![black_box(one); black_box(LEN)]),
                "insert" => job!((0..256).for_each(|index| scratch.insert(index / 2, one))),
                "remove" => refilled!({
                    scratch.truncate(256);
                    (0..256).rev().fold(0, |seen, index| eat(seen, scratch.remove(index / 2)))
                }),
                "retain" => refilled!(scratch.retain(|item| *item != one)),
                "dedup" => refilled!(scratch.dedup()),
                "drain" => refilled!(scratch.drain(LEN / 8..LEN / 2).fold(0, eat)),
                "into_iter" => job!(full.clone().into_iter().fold(0, eat)),
                "vec![0; 8M]" => job!(vec![T::default(); black_box(8 << 20)]),
                "vec![[0; 2]; 4M]" => job!(vec![[T::default(); 2]; black_box(4 << 20)]),
                "vec![(0, 0); 4M]" => job!(vec![(T::default(), 0u8); black_box(4 << 20)]),
                "vec![None; 8M]" => job!(vec![None::<&T>; black_box(8 << 20)]),
                "collect in place" => job!(full.clone().into_iter().map(|item| if item == one { T::default() } else { item }).collect::<Vec<T>>()),
                _ => unreachable!("no operation {name}"),
            }
        }
    )+};
}

operations! {
    on_std: std;
    on_govec: govec;
}

const PLAIN: &[&str] = &[
    "clone",
    "extend (map)",
    "extend (refs)",
    "extend (chain)",
    "extend (zip)",
    "extend (enumerate)",
    "extend (filter)",
    "extend (by value)",
    "extend_from_slice",
    "collect",
    "resize",
    "vec![x; n]",
    "insert",
    "remove",
    "retain",
    "dedup",
    "drain",
    "into_iter",
];

/// Where std has a specialised path.
const SPECIALISED: &[&str] =
    &["vec![0; 8M]", "vec![[0; 2]; 4M]", "vec![(0, 0); 4M]", "vec![None; 8M]", "collect in place"];

fn time<T>(criterion: &mut Criterion, summary: &mut Summary, names: &[&str])
where
    T: Element + PartialEq + Default,
{
    let blocks = || {
        let items: Vec<T> = (0..LEN).map(|index| T::nth(index / 2)).collect();
        Blocks { full: items.clone().into(), scratch: Vec::with_capacity(2 * LEN).into(), items }
    };
    for name in names {
        let row = Comparison::of_jobs(common::name_of(&format!("{name} {}", T::NAME)), blocks)
            .job("Vec", |blocks, timer| on_std(name, blocks, timer))
            .job("GoVec", |blocks, timer| on_govec(name, blocks, timer));
        summary.add(row.time(criterion));
    }
}

fn main() {
    let criterion = &mut common::criterion(120);
    let (mut plain, mut specialised) = (Summary::default(), Summary::default());
    time::<u8>(criterion, &mut plain, PLAIN);
    time::<u64>(criterion, &mut plain, PLAIN);
    time::<[u64; 8]>(criterion, &mut plain, PLAIN);
    time::<u64>(criterion, &mut specialised, SPECIALISED);
    criterion.final_summary();
    plain.print("Operations without growth");
    specialised.print("Where std specialises");
}
