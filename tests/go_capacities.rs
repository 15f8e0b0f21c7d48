//! Real `GoVec`s against capacities recorded from real Go. tests/go/capacities.go gives the format.

#![cfg(not(miri))]

use std::mem::MaybeUninit;

use govec::policy::{Era, Go1_15, Go1_16, Go1_18, Go1_22, Go1_25, Growth, OnStack, WithPointers};
use govec::{GoVec, GrowthPolicy};

fn number(text: &str) -> usize {
    text.parse().unwrap()
}

/// Only the capacity matters, so the elements are never written and the pages never touched.
fn made<T, P: GrowthPolicy>(len: usize, capacity: usize) -> GoVec<MaybeUninit<T>, P> {
    let mut vec = GoVec::with_capacity(capacity);
    // SAFETY: `len` is within the capacity, and a `MaybeUninit` needs no value.
    unsafe { vec.set_len(len) };
    vec
}

fn check<T: Copy, P: GrowthPolicy>(head: &[&str], results: &[&str], line: &str) {
    match *head {
        ["push", _] => {
            let mut vec = made::<T, P>(0, 0);
            for &expected in results {
                vec.push(MaybeUninit::uninit());
                assert_eq!(vec.capacity(), number(expected), "{line}");
                // SAFETY: as in `made`.
                unsafe { vec.set_len(vec.capacity()) };
            }
        }
        ["local", _, capacity, by] => {
            let mut vec = made::<T, P>(0, number(capacity));
            let mut capacities: Vec<String> = (0..40)
                .map(|_| {
                    vec.extend_from_slice(&made::<T, P>(number(by), number(by)));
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
                    let mut vec = made::<T, P>(len, capacity);
                    vec.extend_from_slice(&made::<T, P>(added, added));
                    assert_eq!(vec.capacity(), expected, "adding {added}: {line}");
                }
                for added in first..=last {
                    let growth = Growth::new(len, capacity, len + added, size_of::<T>());
                    assert_eq!(P::next_capacity(growth), expected, "adding {added}: {line}");
                }
                first = last + 1;
            }
        }
        _ => panic!("unknown line: {line}"),
    }
}

fn recording(name: &str) -> String {
    let path =
        format!("{}/tests/go/recordings/{name}-{}.txt", env!("CARGO_MANIFEST_DIR"), usize::BITS);
    std::fs::read_to_string(path).unwrap()
}

fn check_recording<P: GrowthPolicy>(name: &str) {
    let recording = recording(name);
    assert!(recording.lines().count() > 40, "{name} is cut short");
    for line in recording.lines().skip(1) {
        let (head, results) = line.split_once(": ").unwrap();
        let (head, results): (Vec<_>, Vec<_>) =
            (head.split(' ').collect(), results.split(' ').collect());
        macro_rules! by_element {
            (bytes: $($bytes:literal)+; pointers: $($words:literal)+) => {
                match head[1] {
                    $(concat!("b", $bytes) => check::<[u8; $bytes], P>(&head, &results, line),)+
                    $(concat!("p", $words) => check::<[usize; $words], WithPointers<P>>(&head, &results, line),)+
                    "b0" => {} // `GoVec` follows `Vec` here; see the test below.
                    other => panic!("unknown element {other}"),
                }
            };
        }
        by_element!(bytes: 1 2 3 4 5 7 8 12 16 24 32 33 100 1000 4097 32768 40000 100003;
            pointers: 1 2 3 5 9 65 4095 4096 5000);
    }
}

#[test]
fn go_1_15() {
    check_recording::<Go1_15>("heap-go1_15");
}

#[test]
fn go_1_16() {
    check_recording::<Go1_16>("heap-go1_16");
}

#[test]
fn go_1_18() {
    check_recording::<Go1_18>("heap-go1_18");
}

#[test]
fn go_1_22() {
    check_recording::<Go1_22>("heap-go1_22");
}

#[test]
fn stack_buffer() {
    check_recording::<OnStack<Go1_25>>("stack");
}

#[test]
fn the_arithmetic_gives_zero_sized_elements_what_go_does() {
    for era in Era::ALL {
        let recording = recording(&format!("heap-{era:?}").to_lowercase());
        let runs = recording.lines().find_map(|line| line.strip_prefix("grow b0 3 5: ")).unwrap();
        for (added, expected) in runs.split(' ').map(|run| run.split_once('=').unwrap()) {
            assert_eq!(
                era.next_capacity(Growth::new(3, 5, 3 + number(added), 0)),
                number(expected)
            );
        }
    }
}
