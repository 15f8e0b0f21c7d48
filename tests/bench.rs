//! The counts of `govec::bench`, against what the global allocator sees of the same workload.

#![cfg(not(miri))]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::io::{IoSlice, Write};
use std::rc::Rc;
use std::thread;

use govec::bench::{Counts, Family, Go, Std, Vector, Workload, family};
use govec::policy::{Java, RustStd};

family!(SmallVec<T> = smallvec::SmallVec<[T; 4]>);
family!(Api2Vec<T> = allocator_api2::vec::Vec<T>);

#[derive(Clone, Copy, Default)]
struct Seen {
    calls: usize,
    live_bytes: usize,
    peak_bytes: usize,
}

thread_local!(static SEEN: Cell<Seen> = const { Cell::new(Seen { calls: 0, live_bytes: 0, peak_bytes: 0 }) });

fn note(calls: usize, old_bytes: usize, new_bytes: usize) {
    let seen = SEEN.get();
    let live_bytes = seen.live_bytes.wrapping_add(new_bytes).wrapping_sub(old_bytes);
    let peak_bytes = seen.peak_bytes.max(live_bytes);
    SEEN.set(Seen { calls: seen.calls + calls, live_bytes, peak_bytes });
}

struct Watching;

// SAFETY: every block is allocated and freed by `System`, with the caller's layout.
unsafe impl GlobalAlloc for Watching {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(1, 0, layout.size());
        // SAFETY: the caller promises that the layout's size is not zero.
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        note(1, layout.size(), new_size);
        // SAFETY: the caller passes a live block of `System` with its layout, and a valid new size.
        unsafe { System.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note(0, layout.size(), 0);
        // SAFETY: the caller passes a live block of `System` with its layout.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static WATCHING: Watching = Watching;

/// A workload for each way in which a vector can grow. The workloads allocate nothing but their
/// vectors.
#[derive(Clone, Copy, Debug)]
enum Growing {
    Pushes,
    Edits,
    ExactHints,
    NoHint,
    ShortHint,
    ChangingHint,
    Nested,
    ByValue,
    Written,
}

impl Workload for Growing {
    fn run<F: Family>(&self) {
        let mut numbers = F::Vec::<u32>::new();
        match self {
            Self::Pushes => (0..5000).for_each(|n| numbers.push(n)),
            Self::Edits => {
                numbers = F::Vec::with_capacity(7);
                for n in 0..400 {
                    numbers.insert(0, n);
                    numbers.extend_from_slice(&[n; 3]);
                    numbers.retain(|n| n % 7 != 0);
                    numbers.pop();
                }
                numbers.truncate(3);
                numbers.reserve(3000);
                numbers.clear();
            }
            Self::ExactHints => {
                numbers = (0..3).collect();
                (1..60).for_each(|len| numbers.extend(0..len));
            }
            Self::NoHint => {
                numbers = (0..900).filter(|n| n % 3 != 0).collect();
                numbers.extend((0..9000).filter(|n| n % 3 != 0));
            }
            Self::ShortHint => {
                let items = |len| (0..len).chain((0..40 * len).filter(|_| true));
                numbers = items(10).collect();
                numbers.extend(items(300));
            }
            Self::ChangingHint => {
                numbers = (0..50).flat_map(|len| 0..len * len).collect();
                numbers.extend((0..9).flat_map(|len| 0..len * 5000));
            }
            Self::Nested => {
                let mut lists = F::Vec::<F::Vec<u8>>::new();
                for len in 0..700 {
                    lists.push(F::Vec::new());
                    (0..len % 20).for_each(|n| lists[len / 2].push(n as u8));
                }
                black_box(&lists[..]);
            }
            Self::ByValue => {
                for wide in black_box(F::Vec::<u64>::from_iter(0..3000)).into_iter().rev() {
                    numbers.push(wide as u32);
                }
            }
            Self::Written => {
                let mut text = F::Vec::<u8>::new();
                (0..900).for_each(|n| writeln!(text, "{n}: {}", n * n).unwrap());
                assert_eq!(text.write_vectored(&[IoSlice::new(&[0; 9000]); 4]).unwrap(), 36_000);
                black_box(&text[..]);
            }
        }
        black_box(&numbers[..]);
    }
}

/// Checks each workload's counts against what the global allocator sees. The allocator's peak may
/// be higher by `slack` bytes, because `GoVec` can grow a small block by copying it to a new one,
/// and then holds both for a moment.
fn check_against_the_allocator<F: Family>(slack: usize) {
    use Growing::*;

    for workload in
        [Pushes, Edits, ExactHints, NoHint, ShortHint, ChangingHint, Nested, ByValue, Written]
    {
        SEEN.set(Seen::default());
        workload.run::<F>();
        let (seen, counts) = (SEEN.get(), Counts::of::<F>(&workload));
        let context = format!("{workload:?} on {}", std::any::type_name::<F>());
        assert_eq!(counts.calls, seen.calls, "{context}");
        assert!(
            (counts.peak_bytes..=counts.peak_bytes + slack).contains(&seen.peak_bytes),
            "{context}"
        );
        assert!(!counts.collects_from_vector, "{context}");
    }
}

#[test]
fn calls_and_peak_are_what_the_allocator_sees() {
    check_against_the_allocator::<Std>(0);
    check_against_the_allocator::<SmallVec>(0);
    check_against_the_allocator::<Api2Vec>(0);
    check_against_the_allocator::<Go>(1024);
    check_against_the_allocator::<Go<RustStd>>(1024);
    check_against_the_allocator::<Go<Java>>(1024);
}

macro_rules! workload {
    ($family:ident => $body:expr) => {{
        struct Once;
        impl Workload for Once {
            fn run<$family: Family>(&self) {
                $body;
            }
        }
        Once
    }};
}

#[test]
fn copies_and_unused_room_follow_gos_capacities() {
    let workload = workload!(F => {
        let mut numbers = F::Vec::<u64>::new();
        (0..513).for_each(|n| numbers.push(n));
        numbers.clear();
    });
    // Real Go's capacities are 1, 2, 4 and so on to 512, and then 848.
    let counts = Counts::of::<Go>(&workload);
    assert_eq!((counts.calls, counts.copied_bytes), (11, 1023 * 8));
    assert_eq!((counts.peak_bytes, counts.unused_bytes), (848 * 8, (848 - 513) * 8));
}

#[test]
fn vectors_count_on_any_thread_and_however_they_end() {
    let workload = workload!(F => {
        static KEPT: std::sync::Mutex<Vec<Box<dyn Send>>> = std::sync::Mutex::new(Vec::new());
        let make = || {
            let mut bytes = F::SendVec::<u8>::with_capacity(100);
            bytes.extend_from_slice(&[0; 70]);
            bytes
        };
        let [kept, consumed, dropped] = [(); 3].map(|()| thread::spawn(make).join().unwrap());
        KEPT.lock().unwrap().push(Box::new(kept));
        drop((consumed.into_iter().next(), dropped));
    });
    let counts = Counts::of::<Std>(&workload);
    assert_eq!((counts.calls, counts.peak_bytes, counts.unused_bytes), (3, 300, 90));
}

#[test]
fn elements_may_be_borrowed_recursive_unsendable_or_of_no_size() {
    struct Tree<'a, F: Family>(Rc<Cell<&'a str>>, F::Vec<Tree<'a, F>>);

    let workload = workload!(F => {
        let name = String::from("leaf");
        let leaf = || Tree::<F>(Rc::new(Cell::new(&name)), F::Vec::new());
        let mut root = leaf();
        root.1.push(leaf());
        assert_eq!(root.1[0].0.get(), "leaf");
        F::Vec::<()>::from_iter([(); 100]).push(());
    });
    assert_eq!(Counts::of::<Std>(&workload).calls, 1);
}

#[test]
fn a_collect_that_std_may_do_in_place_is_flagged() {
    let workload = workload!(F => {
        F::Vec::<u8>::from_iter(F::Vec::<u8>::from_iter(0..9).into_iter().map(|n| n + 1))
    });
    assert!(Counts::of::<Std>(&workload).collects_from_vector);
}
