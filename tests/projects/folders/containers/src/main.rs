use std::collections::{BinaryHeap, VecDeque};
use std::hint::black_box;

#[global_allocator]
static OWN: std::alloc::System = std::alloc::System;

/// The capacity after one append to a vector, and for bytes to a string, which must agree.
fn append<const SIZE: usize>(len: usize, capacity: usize, added: usize) -> usize {
    let mut vector = Vec::with_capacity(capacity);
    vector.resize(len, [0u8; SIZE]);
    vector.reserve(added);
    if SIZE == 1 {
        let mut text = String::with_capacity(capacity);
        text.push_str(&"x".repeat(len));
        text.push_str(&"x".repeat(added));
        assert_eq!(text.capacity(), vector.capacity());
    }
    vector.capacity()
}

fn main() {
    let mode = std::env::args().nth(1).unwrap_or_default();
    if mode == "appends" {
        for line in std::io::stdin().lines() {
            let numbers = Vec::from_iter(line.unwrap().split(' ').map(|number| number.parse::<usize>().unwrap()));
            let [size, len, capacity, added, expected] = numbers[..] else { panic!() };
            let append = match size { 1 => append::<1>, 3 => append::<3>, 8 => append::<8>, _ => append::<24> };
            assert_eq!(append(len, capacity, added), expected, "{numbers:?}");
        }
        return;
    }
    let (mut queue, mut heap) = (VecDeque::new(), BinaryHeap::new());
    for number in 0..black_box(600u64) {
        queue.push_back(number); // queue
        heap.push(number); // heap
    }
    let text = std::thread::spawn(|| {
        let mut text = String::new();
        (0..black_box(4097)).for_each(|_| text.push('x')); // text
        text
    });
    black_box(regex_lite::Regex::new(&"a|".repeat(99)).unwrap()); // dependency
    let capacities = [queue.capacity(), heap.capacity(), text.join().unwrap().capacity(), macros::capacity!()];
    std::fs::write("../capacities", format!("{capacities:?}")).unwrap();
    println!("{capacities:?}");
    assert_ne!(mode, "panic");
}
