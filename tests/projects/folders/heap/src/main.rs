//! Uses the heap as its argument says, and writes down what its own global allocator has counted.

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::{BTreeMap, HashMap, LinkedList};
use std::hint::black_box;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fs, thread};

static CALLS: AtomicUsize = AtomicUsize::new(0);
static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Meter;

#[global_allocator]
static METER: Meter = Meter;

fn count_call(old: usize, new: usize) {
    CALLS.fetch_add(1, Relaxed);
    let change = new.wrapping_sub(old);
    PEAK.fetch_max(LIVE.fetch_add(change, Relaxed).wrapping_add(change), Relaxed);
}

unsafe impl GlobalAlloc for Meter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count_call(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count_call(layout.size(), new_size);
        unsafe { System.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}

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
    fs::write("../counted", format!("{} {}", CALLS.load(Relaxed), PEAK.load(Relaxed))).unwrap();
}
