//! The counts, against what the global allocator sees of the same workload.

use std::any::type_name;
use std::cell::Cell;
use std::hint::black_box;
use std::io::{IoSlice, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::thread;

use govec::bench::{Counts, Family, Go, Std, Vector, Workload};
use govec::check::model::Forwarded;
use govec::policy::{Go1_15, GrowthPolicy, Java};
use proptest::prelude::*;

use crate::families::{Api2Vec, SmallVec1, SmallVec2, ThinVec, WrappedVec};
use crate::meter::{self, Seen};
use crate::script::{self, Action, Hint, Nested, Step};

/// `GoVec` can grow a block up to this size by copying it to a new one, and holds both for a moment.
const GO_SLACK: usize = 1024;
const THIN_VEC_HEADER: usize = 2 * size_of::<usize>();

/// Checks a workload that allocates nothing but its vectors. The allocator's peak may be higher by
/// `slack` bytes.
fn check<F: Family>(workload: &impl Workload, header: usize, slack: usize) {
    let seen = meter::measure(header, &|| workload.run::<F>());
    assert_agree(type_name::<F>(), Counts::of::<F>(workload), seen, slack);
}

/// [`check`] for `GoVec` with the policy `P`, without one more copy of the workload.
fn check_policy<P: GrowthPolicy>(workload: &impl Workload) {
    Forwarded::to::<P>();
    let seen = meter::measure(0, &|| workload.run::<Go<Forwarded>>());
    assert_agree(type_name::<P>(), Counts::of::<Go<Forwarded>>(workload), seen, GO_SLACK);
}

fn assert_agree(name: &str, counts: Counts, seen: Seen, slack: usize) {
    let context = format!("{name}: {counts:?}, {seen:?}");
    assert!(!counts.collects_from_vector, "{context}");
    assert_eq!(counts.calls, seen.calls, "{context}");
    assert!(
        (counts.peak_bytes..=counts.peak_bytes + slack).contains(&seen.peak_bytes),
        "{context}"
    );
}

fn check_std_and_go(workload: &impl Workload) {
    check::<Std>(workload, 0, 0);
    check::<Go>(workload, 0, GO_SLACK);
}

/// Checks all families but smallvec 2 and thin-vec, which some workloads must leave out.
fn check_most(workload: &impl Workload) {
    check_std_and_go(workload);
    check_policy::<Go1_15>(workload);
    check_policy::<Java>(workload);
    check::<WrappedVec>(workload, 0, 0);
    check::<SmallVec1>(workload, 0, 0);
    check::<Api2Vec>(workload, 0, 0);
}

struct OnNumbers(Vec<Step>);

impl Workload for OnNumbers {
    fn run<F: Family>(&self) {
        script::run::<u64, F::Vec<_>>(&self.0, &mut |_| ());
    }
}

struct OnVectors(Vec<Step>);

impl Workload for OnVectors {
    fn run<F: Family>(&self) {
        script::run::<Nested<F>, F::Vec<_>>(&self.0, &mut |_| ());
    }
}

fn actions_except(is_left_out: fn(&Action) -> bool) -> Vec<Action> {
    script::actions().into_iter().filter(|action| !is_left_out(action)).collect()
}

/// With these, the bytes that were ever written are the length.
fn appending_actions() -> Vec<Action> {
    use Action::*;

    actions_except(|action| {
        !matches!(action, Push | Insert | Extend(_) | Collect(_) | ExtendFromWithin | Reserve)
    })
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn calls_and_peak_are_what_the_allocator_sees(steps in script::steps(script::actions(), true)) {
        let workload = OnNumbers(steps);
        check_most(&workload);
        check::<SmallVec2>(&workload, 0, 0);
    }

    #[test]
    fn so_they_are_if_items_and_clones_make_vectors(mut steps in script::steps(script::actions(), true)) {
        check_most(&OnVectors(steps.clone()));
        // smallvec 2 makes the first clones before it grows, and is counted as if it grew first.
        steps.retain(|step| !matches!(step.action, Action::Resize | Action::Clone));
        check::<SmallVec2>(&OnVectors(steps), 0, 0);
    }

    #[test]
    fn so_they_are_for_thin_vec_without_its_headers(
        // It gathers the items that a splice's hint did not promise in another kind of vector.
        steps in script::steps(actions_except(|action| {
            matches!(action, Action::Splice(Hint::Nothing | Hint::Short | Hint::Changing))
        }), true),
    ) {
        check::<ThinVec>(&OnNumbers(steps.clone()), THIN_VEC_HEADER, 0);
        check::<ThinVec>(&OnVectors(steps), THIN_VEC_HEADER, 0);
    }

    #[test]
    fn growths_are_the_calls_that_do_not_shrink(steps in script::steps(script::actions(), true)) {
        let workload = OnNumbers(steps);
        let seen = meter::measure(0, &|| workload.run::<Std>());
        assert_eq!(Counts::of::<Std>(&workload).growths, seen.calls - seen.shrinks);
    }

    #[test]
    fn copied_bytes_are_those_written_before_each_growth(
        steps in script::steps(appending_actions(), true),
    ) {
        let workload = OnNumbers(steps);
        let seen = meter::measure(0, &|| workload.run::<Std>());
        assert_eq!(Counts::of::<Std>(&workload).copied_bytes, seen.written_at_growth);
    }

    #[test]
    fn unused_bytes_are_those_never_written(
        // Shrinking an empty vector frees its block, and leaves it no capacity to count.
        steps in script::steps(actions_except(|action| *action == Action::ShrinkToFit), false),
    ) {
        let workload = OnNumbers(steps);
        let seen = meter::measure(0, &|| workload.run::<Std>());
        assert_eq!(Counts::of::<Std>(&workload).unused_bytes, seen.never_written);
    }
}

/// Long runs of each way in which a vector can grow.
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

fn without_hint(end: u32) -> impl Iterator<Item = u32> {
    (0..end).filter(|n| n % 3 != 0)
}

fn with_short_hint(len: u32) -> impl Iterator<Item = u32> {
    (0..len).chain((0..40 * len).filter(|_| true))
}

fn in_parts(count: u32, len_of: fn(u32) -> u32) -> impl Iterator<Item = u32> {
    (0..count).flat_map(move |part| 0..len_of(part))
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
                    numbers.extend_copied(&[n; 2]);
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
                numbers = without_hint(900).collect();
                numbers.extend(without_hint(9000));
            }
            Self::ShortHint => {
                numbers = with_short_hint(10).collect();
                numbers.extend(with_short_hint(300));
            }
            Self::ChangingHint => {
                numbers = in_parts(50, |len| len * len).collect();
                numbers.extend(in_parts(9, |len| len * 5000));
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

#[test]
fn long_runs_are_what_the_allocator_sees() {
    use Growing::*;

    for workload in
        [Pushes, Edits, ExactHints, NoHint, ShortHint, ChangingHint, Nested, ByValue, Written]
    {
        check_most(&workload);
        check::<SmallVec2>(&workload, 0, 0);
        check::<ThinVec>(&workload, THIN_VEC_HEADER, 0);
    }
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
fn copies_and_never_used_bytes_follow_gos_capacities() {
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
fn a_collect_is_flagged_only_for_a_family_that_keeps_the_block() {
    fn flags(workload: &impl Workload) -> [bool; 4] {
        let counts = [
            Counts::of::<Std>(workload),
            Counts::of::<WrappedVec>(workload),
            Counts::of::<Go>(workload),
            Counts::of::<SmallVec1>(workload),
        ];
        counts.map(|counts| counts.collects_from_vector)
    }
    fn source<F: Family>() -> <F::Vec<u32> as IntoIterator>::IntoIter {
        black_box(F::Vec::from_iter(0..900)).into_iter()
    }

    let plain = workload!(F => F::Vec::from_iter(source::<F>()));
    assert_eq!(flags(&plain), [true, true, true, false]);
    let filtered = workload!(F => F::Vec::from_iter(source::<F>().filter(|n| n % 2 == 0)));
    assert_eq!(flags(&filtered), [true, true, false, false]);
    let from_std = workload!(F => F::Vec::from_iter(Vec::from([1, 2]).into_iter().map(|n| n + 1)));
    assert_eq!(flags(&from_std), [true, true, false, false]);

    check::<Go>(&filtered, 0, GO_SLACK);
    check_std_and_go(&workload!(F => black_box(F::Vec::from_iter(source::<F>().map(u64::from)))));
    check_std_and_go(&workload!(F => black_box(F::Vec::from_iter(source::<F>().chain(0..9)))));
}

#[test]
fn a_block_counts_although_a_clone_or_an_index_panics() {
    struct Fragile(#[allow(dead_code)] u64);

    impl Clone for Fragile {
        fn clone(&self) -> Self {
            meter::panic_unseen()
        }
    }

    check_std_and_go(&workload!(F => {
        let mut vector = F::Vec::from_iter((0..900).map(Fragile));
        assert!(catch_unwind(AssertUnwindSafe(|| black_box(vector.clone_vec()))).is_err());
        assert!(catch_unwind(AssertUnwindSafe(|| vector.resize(1000, Fragile(0)))).is_err());
    }));

    let counts = Counts::of::<Std>(&workload!(F => {
        let mut bytes = F::Vec::<u8>::with_capacity(100);
        assert!(catch_unwind(AssertUnwindSafe(|| bytes.remove(0))).is_err());
        bytes.clear();
    }));
    assert_eq!((counts.calls, counts.peak_bytes), (1, 100));
}
