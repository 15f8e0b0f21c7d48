//! Every way to write a bulk copy or fill, on 1 MiB. Run it with `--profile dev`, where no optimiser
//! turns a loop into `memcpy`.

mod common;

use std::hint::black_box;
use std::io::Write;
use std::iter::{repeat, repeat_n};

use common::summary::Summary;
use govec::bench::Comparison;

const BYTES: usize = 1 << 20;

/// A user's own `Copy` type, which stable Rust cannot tell from one that is only `Clone`.
#[derive(Clone, Copy)]
struct Own(#[expect(dead_code)] u8);

/// Adds a row for each expression, timed on `Vec` and on `GoVec`. `$empty` is a vector with room for
/// the slice `$items`, and `$full` is a vector that holds those items.
macro_rules! spellings {
    ($criterion:ident, $summary:ident, $element:ty = $one:expr, |$items:ident, $empty:ident, $full:ident| { $($name:literal => $body:expr,)+ }) => {$({
        macro_rules! side {
            ($library:ident) => {
                |(), timer| {
                    #[allow(unused_imports)]
                    use $library::{vec, vec::Vec};

                    let items = std::vec![$one; BYTES / size_of::<$element>()];
                    let (mut empty, mut full) = (Vec::<$element>::with_capacity(2 * items.len()), Vec::new());
                    timer.iter(|| {
                        empty.clear();
                        full.extend_from_slice(&items[full.len()..]);
                        #[allow(unused_variables)]
                        let ($items, $empty, $full) = (&items[..], &mut empty, &mut full);
                        black_box(&$body);
                    });
                }
            };
        }
        let row = Comparison::of_jobs(common::name_of(concat!($name, " ", stringify!($element))), || ());
        $summary.add(row.job("Vec", side!(std)).job("GoVec", side!(govec)).time($criterion));
    })+};
}

macro_rules! every_spelling {
    ($criterion:ident, $summary:ident, $element:ty = $one:expr) => {
        spellings!($criterion, $summary, $element = $one, |items, empty, full| {
            "extend_from_slice" => empty.extend_from_slice(items),
            "extend(&slice)" => empty.extend(items),
            "extend(&vec)" => empty.extend(&*full),
            // `black_box` makes both sides read the new vector, and not the one that it was copied from.
            "extend(vec)" => empty.extend(black_box(full.clone())),
            "extend(std's vec)" => empty.extend(black_box(items.to_vec())),
            "extend(array)" => (0..items.len() / 4096).for_each(|_| empty.extend([$one; 4096])),
            "extend(copied)" => empty.extend(items.iter().copied()),
            "extend(cloned)" => empty.extend(items.iter().cloned()),
            "extend(drain)" => empty.extend(full.drain(..)),
            "extend(repeat_n)" => empty.extend(repeat_n($one, items.len())),
            "extend(repeat.take)" => empty.extend(repeat($one).take(items.len())),
            "collect(copied)" => items.iter().copied().collect::<Vec<_>>(),
            "extend_from_within" => { full.extend_from_within(..); full.truncate(items.len()) },
            "append" => empty.append(full),
            "splice" => drop(full.splice(.., items.iter().copied())),
            "clone" => full.clone(),
            "clone_from" => empty.clone_from(full),
            "from(&slice)" => Vec::from(items),
            "resize" => empty.resize(items.len(), $one),
            "resize_with" => empty.resize_with(items.len(), || $one),
            "vec![x; n]" => vec![$one; items.len()],
        });
    };
}

fn main() {
    let criterion = &mut common::criterion(60);
    let (mut primitives, mut own) = (Summary::default(), Summary::default());
    every_spelling!(criterion, primitives, u8 = 7u8);
    every_spelling!(criterion, primitives, f64 = 1.5f64);
    spellings!(criterion, primitives, u8 = 7u8, |items, empty, full| { "write_all" => empty.write_all(items), });
    spellings!(criterion, own, Own = Own(7), |items, empty, full| {
        "extend_from_slice" => empty.extend_from_slice(items),
        "extend(&slice)" => empty.extend(items),
        "clone" => full.clone(),
        "from(&slice)" => Vec::from(items),
    });
    spellings!(criterion, own, [u32; 3] = [7u32; 3], |items, empty, full| { "clone" => full.clone(), });
    criterion.final_summary();
    primitives.print("Primitive elements");
    own.print("A Copy type of the user's");
}
