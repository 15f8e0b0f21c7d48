//! What AddressSanitizer sees of `AppendHeap`. The input names a case and a number of elements.

#![no_main]

use std::hint::black_box;
use std::sync::OnceLock;

use govec::{GoVec, allocator::AppendHeap, policy::Go1_22};

type OnHeap<T> = GoVec<T, Go1_22, AppendHeap>;

static STRINGS: OnceLock<OnHeap<String>> = OnceLock::new();

/// Only a block that grows step by step would get a mapping.
fn pushed<T>(count: usize, element: impl Fn(usize) -> T) -> OnHeap<T> {
    let mut vec = OnHeap::new();
    (0..count).for_each(|index| vec.push(element(index)));
    black_box(vec)
}

fn strings(count: usize) -> OnHeap<String> {
    pushed(count, |index| index.to_string())
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (case, count) = input.trim().split_once(' ').unwrap();
    let count = count.parse().unwrap();
    match case {
        // libFuzzer repeats an input with the leak detector off. The first run's strings must stay.
        "static-strings" => _ = black_box(STRINGS.get_or_init(|| strings(count))),
        "leaked-strings" => strings(count).into_iter().for_each(std::mem::forget),
        _ => misread(case, count),
    }
});

fn misread(case: &str, count: usize) {
    let mut numbers = pushed(count, |index| index as u64);
    let mut slot = numbers.as_ptr();
    match case {
        "read-after-drop" => drop(numbers),
        "read-after-growth" => numbers.reserve(numbers.capacity() - count + 1),
        "read-past-the-end" => slot = slot.wrapping_add(numbers.capacity()),
        _ => panic!("there is no case {case}"),
    }
    // SAFETY: none. This is the fault that the sanitizer must report.
    black_box(unsafe { slot.read_volatile() });
}
