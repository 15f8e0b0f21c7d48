//! Uses the heap as its argument says, and writes down what its own global allocator has counted.

// The test copies it from the folder `faults`.
mod meter;

use std::collections::{BTreeMap, HashMap, LinkedList};
use std::hint::black_box;
use std::rc::Rc;
use std::sync::Arc;
use std::{env, fs, thread};

fn keep<T>(count: usize, make: impl Fn(usize) -> T) -> Vec<T> {
    black_box((0..count).map(make).collect())
}

fn pushed<V: Default + Extend<usize>>(len: usize) -> V {
    let mut all = V::default();
    (0..len).for_each(|number| all.extend([number]));
    all
}

fn main() {
    match &*env::args().nth(1).unwrap() {
        "boxed" => drop(keep(10_000, |_| vec![1u8; 1000].into_boxed_slice())),
        "bytes" => (0..1000).for_each(|_| {
            drop(keep(9, |_| bytes::Bytes::from(Vec::with_capacity(64 << 10)).clone()));
        }),
        "arrays" => drop(keep(100_000, |n| Vec::from([n, n, n]))),
        "maps" => drop(keep(100, |_| {
            let mut all = (HashMap::new(), BTreeMap::new(), LinkedList::new());
            for n in 0..500 {
                all.0.insert(n, Rc::new(n));
                all.1.insert(n, Arc::<str>::from(n.to_string()));
                all.2.push_back(Box::new(n));
            }
            all
        })),
        "others" => drop(keep(2000, |n| {
            (pushed::<govec::Vec<usize>>(n), pushed::<smallvec::SmallVec<[usize; 4]>>(n))
        })),
        // Each thread keeps all that it makes, so the peak does not depend on their order.
        "threads" => {
            let start = |_| thread::spawn(|| keep(5000, |n| pushed::<Vec<usize>>(n % 40)));
            black_box(Vec::from_iter(keep(32, start).into_iter().map(|one| one.join().unwrap())));
        }
        other => panic!("there is no case {other}"),
    }
    let [calls, _, peak] = *meter::SEEN.lock().unwrap();
    fs::write("../counted", format!("{calls} {peak}")).unwrap();
}
