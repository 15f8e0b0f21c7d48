//! Real `GoVec`s against capacities recorded from real Go and other languages.
//! tests/go/capacities.go gives the format.

#![cfg(not(miri))]

use std::mem::MaybeUninit;

use govec::GoVec;
use govec::check::model::Forwarded;
use govec::policy::*;

fn number(text: &str) -> usize {
    text.parse().unwrap()
}

/// A `GoVec` of any element and policy. Only the capacity matters to the tests, so the elements are
/// never written and their pages never touched.
trait AnyVec {
    fn capacity(&self) -> usize;
    /// Pushes one element, and then fills the capacity.
    fn push_and_fill(&mut self);
    fn extend_by(&mut self, count: usize);
}

impl<T: Copy, P: GrowthPolicy> AnyVec for GoVec<MaybeUninit<T>, P> {
    fn capacity(&self) -> usize {
        self.capacity()
    }

    fn push_and_fill(&mut self) {
        self.push(MaybeUninit::uninit());
        // SAFETY: the length equals the capacity, and a `MaybeUninit` needs no value.
        unsafe { self.set_len(Self::capacity(self)) };
    }

    fn extend_by(&mut self, count: usize) {
        self.extend_from_slice(&made::<T, P>(count, count));
    }
}

fn made<T, P: GrowthPolicy>(len: usize, capacity: usize) -> GoVec<MaybeUninit<T>, P> {
    let mut vec = GoVec::with_capacity(capacity);
    // SAFETY: `len` is within the capacity, and a `MaybeUninit` needs no value.
    unsafe { vec.set_len(len) };
    vec
}

/// An element type and a policy, as values, so that `check` is compiled once.
struct Subject {
    element_size: usize,
    next_capacity: fn(Growth) -> usize,
    made: fn(usize, usize) -> Box<dyn AnyVec>,
}

fn subject<T: Copy + 'static, P: GrowthPolicy + 'static>() -> Subject {
    let made = |len, capacity| Box::new(made::<T, P>(len, capacity)) as _;
    Subject { element_size: size_of::<T>(), next_capacity: P::next_capacity, made }
}

fn check(
    Subject { element_size, next_capacity, made }: Subject,
    head: &[&str],
    results: &[&str],
    line: &str,
) {
    match *head {
        ["push", _] => {
            let mut vec = made(0, 0);
            for &expected in results {
                vec.push_and_fill();
                assert_eq!(vec.capacity(), number(expected), "{line}");
            }
        }
        ["local", _, capacity, by] => {
            let mut vec = made(0, number(capacity));
            let mut capacities: Vec<String> = (0..40)
                .map(|_| {
                    vec.extend_by(number(by));
                    vec.capacity().to_string()
                })
                .collect();
            capacities.dedup();
            assert_eq!(capacities, results, "{line}");
        }
        ["grow", _, len, capacity] => {
            let (len, capacity, mut first) = (number(len), number(capacity), 1);
            for run in results {
                let (last, expected) = run.split_once('=').unwrap();
                let (last, expected) = (number(last), number(expected));
                for added in [first, last] {
                    let mut vec = made(len, capacity);
                    vec.extend_by(added);
                    assert_eq!(vec.capacity(), expected, "adding {added}: {line}");
                }
                for added in first..last + 1 {
                    let growth = Growth::new(len, capacity, len + added, element_size);
                    assert_eq!(next_capacity(growth), expected, "adding {added}: {line}");
                }
                first = last + 1;
            }
        }
        _ => panic!("unknown line: {line}"),
    }
}

fn recording(path: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/{path}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn of_go(name: &str, bits: u32) -> String {
    recording(&format!("go/recordings/{name}-{bits}"))
}

/// Checks `P` against Go's recording for this target's word size, and `Arch32<P>` against the
/// 32-bit recording, whatever the target.
fn check_go<P: GrowthPolicy + 'static>(name: &str) {
    check_recording::<P, usize>(&of_go(name, usize::BITS));
    check_recording::<Arch32<P>, u32>(&of_go(name, 32));
}

/// [`check_go`] on vectors that all such policies share. The default policy and `Runtime`, which has
/// its own way into a growth, get vectors of their own.
fn check_forwarded<P: GrowthPolicy>(name: &str) {
    Forwarded::to::<P>();
    check_go::<Forwarded>(name);
}

fn check_recording<P: GrowthPolicy + 'static, Pointer: Copy + 'static>(recording: &str) {
    assert!(recording.lines().count() > 8, "a recording is cut short");
    for line in recording.lines().skip(1) {
        let (head, results) = line.split_once(": ").unwrap();
        let (head, results): (Vec<_>, Vec<_>) =
            (head.split(' ').collect(), results.split(' ').collect());
        macro_rules! by_element {
            (bytes: $($bytes:literal)+; pointers: $($words:literal)+) => {
                match head[1] {
                    $(concat!("b", $bytes) => subject::<[u8; $bytes], P>(),)+
                    $(concat!("p", $words) => subject::<[Pointer; $words], WithPointers<P>>(),)+
                    // For zero-sized elements `GoVec` follows `Vec`, and not Go. The last test
                    // of this file checks the arithmetic for them.
                    "b0" => continue,
                    other => panic!("unknown element {other}"),
                }
            };
        }
        let subject = by_element!(bytes: 1 2 3 4 5 7 8 12 16 24 32 33 100 1000 1024 1025 4097 32768 40000 100003;
            pointers: 1 2 3 5 9 65 4095 4096 5000);
        check(subject, &head, &results, line);
    }
}

#[test]
fn every_era() {
    for &era in Era::ALL {
        let with_own_threshold = format!("{}-threshold-{}", Named::from(era), era.threshold());
        for policy in [era.into(), with_own_threshold.parse().unwrap()] {
            Runtime::set(policy);
            check_go::<Runtime>(&format!("heap-{era:?}").to_lowercase());
        }
    }
}

#[test]
fn the_default_policy() {
    check_go::<Go1_22>("heap-go1_22");
}

#[test]
fn gos_own_threshold_changes_nothing() {
    check_forwarded::<Threshold<1024, Go1_15>>("heap-go1_15");
    check_forwarded::<Threshold<256, Go1_22>>("heap-go1_22");
}

#[test]
fn stack_buffer() {
    check_forwarded::<OnStack<Go1_25>>("stack");
    check_forwarded::<EscapesLate<Go1_26>>("late");
}

/// `EscapesLate`'s table of returned slices has every way in the recordings, with Go's capacities.
#[test]
fn the_rustdoc_says_which_returned_slices_get_the_buffer() {
    let source = include_str!("../src/policy/stack.rs");
    let [older, newer] =
        [26, 27].map(|minor| recording(&format!("go/recordings/returned-go1_{minor}")));
    let table =
        source.split("| The function builds").nth(1).unwrap().split("\n///\n").next().unwrap();
    assert_eq!(table.lines().count() - 2, older.lines().count() - 1);
    for ((row, older), newer) in
        table.lines().skip(2).zip(older.lines().skip(1)).zip(newer.lines().skip(1))
    {
        let [len, older, newer] = [(older, 1), (older, 0), (newer, 0)]
            .map(|(line, from_end)| line.rsplit(' ').nth(from_end).unwrap());
        assert!(row.ends_with(&format!("| {len} | {older} | {newer} |")), "{row}");
    }
}

#[test]
fn other_languages() {
    fn check<P: GrowthPolicy>(name: &str) {
        Forwarded::to::<P>();
        check_recording::<Forwarded, usize>(&recording(&format!("languages/recordings/{name}")));
    }
    check::<LibStdCpp>("libstdc++");
    check::<Java>("java");
    check::<CPython>("cpython");
    check::<RustStd>("rust");
}

#[test]
fn buffers_and_builders() {
    fn replay<P: GrowthPolicy>(kind: &str) {
        let recording = recording("go/recordings/buffers");
        let lines = Vec::from_iter(
            recording.lines().filter_map(|line| line.strip_prefix(kind)?.split_once(": ")),
        );
        assert_eq!(lines.len(), 40);
        for (steps, capacities) in lines {
            let mut bytes = GoVec::<u8, P>::new();
            for (step, expected) in steps.split(' ').zip(capacities.split(' ')) {
                match step.strip_prefix('-').map(number) {
                    None => bytes.resize(bytes.len() + number(step), 0),
                    // A step of `-count` is Go's `Builder.Grow(count)`, written as in the
                    // rustdoc of `BytesBuffer`.
                    Some(count) if count > bytes.capacity() - bytes.len() => {
                        bytes.reserve_exact(
                            Era::Go1_22.round_up(2 * bytes.capacity() + count, false) - bytes.len(),
                        );
                    }
                    Some(_) => {}
                }
                assert_eq!(bytes.capacity(), number(expected), "{kind}{steps}");
            }
        }
    }
    replay::<BytesBuffer>("buffer ");
    replay::<Go1_26>("builder ");
}

#[test]
fn the_arithmetic_gives_zero_sized_elements_what_go_does() {
    for era in Era::ALL {
        let recording = of_go(&format!("heap-{era:?}").to_lowercase(), usize::BITS);
        let runs = recording.lines().find_map(|line| line.strip_prefix("grow b0 3 5: ")).unwrap();
        for (added, expected) in runs.split(' ').map(|run| run.split_once('=').unwrap()) {
            assert_eq!(
                era.next_capacity(Growth::new(3, 5, 3 + number(added), 0)),
                number(expected)
            );
        }
    }
}
