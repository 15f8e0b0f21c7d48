use core::time::Duration;
use std::thread::{self, sleep};

use super::count;
use crate::bench::record::{set_up_ends, timed_part_ends};
use crate::bench::{Family, Go, Std, Vector, Workload};
use crate::policy::{Growth, GrowthPolicy};

/// Far longer than any growth of a few elements, even on a busy machine.
const PAUSE: Duration = Duration::from_millis(200);

struct SlowElements;

impl Workload for SlowElements {
    fn run<F: Family>(&self) {
        struct Slow(u8);

        impl Clone for Slow {
            fn clone(&self) -> Self {
                sleep(PAUSE);
                Self(self.0)
            }
        }

        let mut vector = F::Vec::from_array([Slow(0)]);
        vector.shrink_to_fit();
        vector.extend_from_within(..);
        vector.shrink_to_fit();
        vector.extend([Slow(1)].iter().cloned());
        vector.shrink_to_fit();
        drop(vector.splice(..0, [Slow(2)].iter().cloned()));
    }
}

#[test]
fn a_growths_time_leaves_out_the_workloads_code() {
    assert!(count::<Std>(&SlowElements).1.unwrap() < PAUSE);
    assert!(count::<Go>(&SlowElements).1.unwrap() < PAUSE);
}

/// Pauses when it is asked for room for 100 elements.
struct SlowAt100;

impl GrowthPolicy for SlowAt100 {
    fn next_capacity(growth: Growth) -> usize {
        if growth.required == 100 {
            sleep(PAUSE);
        }
        growth.required
    }
}

#[derive(Debug)]
enum To100 {
    Push,
    Insert,
    Extend,
    Resize,
    Append,
    Splice,
    InSetUp,
}

impl Workload for To100 {
    fn run<F: Family>(&self) {
        let mut bytes = F::Vec::from_elem(0_u8, 99);
        match self {
            Self::Push => bytes.push(1),
            Self::Insert => bytes.insert(0, 1),
            Self::Extend => bytes.extend((0..9).filter(|_| true)),
            Self::Resize => bytes.resize(100, 1),
            Self::Append => bytes.append(&mut Vector::from_array([1])),
            Self::Splice => drop(bytes.splice(..1, [1, 2])),
            Self::InSetUp => {
                bytes.push(1);
                set_up_ends();
            }
        }
    }
}

#[test]
fn every_way_to_grow_is_timed_except_in_the_set_up() {
    use To100::*;

    for workload in [Push, Insert, Extend, Resize, Append, Splice] {
        assert!(count::<Go<SlowAt100>>(&workload).1 >= Some(PAUSE), "{workload:?}");
    }
    assert_eq!(count::<Go<SlowAt100>>(&InSetUp).1, None);
}

struct InThreeParts;

impl Workload for InThreeParts {
    fn run<F: Family>(&self) {
        drop(F::Vec::<u8>::with_capacity(9000));
        let mut prepared = F::Vec::from_elem(0_u8, 100);
        set_up_ends();
        prepared.reserve_exact(50);
        // Another thread's workload is not the counted one.
        thread::spawn(set_up_ends).join().unwrap();
        timed_part_ends();
        prepared.resize(9000, 0);
    }
}

#[test]
fn only_the_timed_part_counts_with_the_prepared_vectors_in_its_peak() {
    let (counts, _) = count::<Std>(&InThreeParts);
    assert_eq!((counts.growths, counts.copied_bytes, counts.peak_bytes), (1, 100, 150));
}
