//! Bulk copies and fills of 1 MiB in every spelling. It is meant for `--profile dev`, where nothing
//! turns a loop into `memcpy`.

mod harness;

use std::hint::black_box;
use std::io::Write;
use std::iter::{repeat, repeat_n};

use harness::{Bench, Row};

const BYTES: usize = 1 << 20;

/// A user's own `Copy` type, which stable Rust cannot tell from one that is only `Clone`.
#[derive(Clone, Copy)]
struct Own(#[expect(dead_code)] u8);

/// Adds a row for each spelling. `$empty` has room for the items, and `$full` holds them.
macro_rules! spellings {
    ($bench:ident, $element:ty = $one:expr, |$items:ident, $empty:ident, $full:ident| { $($name:literal => $body:expr,)+ }) => {$({
        macro_rules! side {
            ($library:ident) => {
                || {
                    #[allow(unused_imports)]
                    use $library::{vec, vec::Vec};

                    let items = std::vec![$one; BYTES / size_of::<$element>()];
                    let (mut empty, mut full) = (Vec::<$element>::with_capacity(2 * items.len()), Vec::new());
                    move || {
                        empty.clear();
                        full.extend_from_slice(&items[full.len()..]);
                        #[allow(unused_variables)]
                        let ($items, $empty, $full) = (&items[..], &mut empty, &mut full);
                        black_box(&$body);
                    }
                }
            };
        }
        let mut row = Row::default();
        row.add_with("Vec", side!(std));
        row.add_with("GoVec", side!(govec));
        $bench.time_row(concat!($name, " ", stringify!($element)), row);
    })+};
}

macro_rules! every_spelling {
    ($bench:ident, $element:ty = $one:expr) => {
        spellings!($bench, $element = $one, |items, empty, full| {
            "extend_from_slice" => empty.extend_from_slice(items),
            "extend(&slice)" => empty.extend(items),
            "extend(&vec)" => empty.extend(&*full),
            "extend(vec)" => empty.extend(full.clone()),
            "extend(std's vec)" => empty.extend(items.to_vec()),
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
    let mut bench = Bench::new(60);
    every_spelling!(bench, u8 = 7u8);
    every_spelling!(bench, f64 = 1.5f64);
    spellings!(bench, u8 = 7u8, |items, empty, full| { "write_all" => empty.write_all(items), });
    let primitives = std::mem::take(&mut bench.report);
    spellings!(bench, Own = Own(7), |items, empty, full| {
        "extend_from_slice" => empty.extend_from_slice(items),
        "extend(&slice)" => empty.extend(items),
        "clone" => full.clone(),
        "from(&slice)" => Vec::from(items),
    });
    spellings!(bench, [u32; 3] = [7u32; 3], |items, empty, full| { "clone" => full.clone(), });
    let own = bench.finish();
    primitives.print_ratios("Primitive elements");
    own.print_ratios("A Copy type of the user's");
}
