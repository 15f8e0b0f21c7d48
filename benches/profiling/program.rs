//! Takes three numbers: how many vectors to make and drop, how many to keep, and on how many threads.

use std::hint::black_box;
use std::{env, thread};

fn vector(number: usize) -> Vec<usize> {
    let mut vector = Vec::new();
    vector.extend([number]);
    black_box(vector)
}

fn main() {
    let numbers = Vec::from_iter(env::args().skip(1).map(|word| word.parse::<usize>().unwrap()));
    let [dropped, kept, threads] = numbers[..] else { panic!("three numbers are needed") };
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                (0..dropped / threads).for_each(|number| drop(vector(number)));
                black_box(Vec::from_iter((0..kept / threads).map(vector)));
            });
        }
    });
}
