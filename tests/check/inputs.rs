//! What arbitrary and proptest generate: vectors, growths and named policies.

use std::fmt::Debug;

use arbitrary::Unstructured;
use govec::check::Input;
use govec::policy::{Growth, Named};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::failure;

/// `count` values that arbitrary generates, and `count` values that proptest generates.
fn samples<T>(count: usize) -> [Vec<T>; 2]
where
    T: for<'a> arbitrary::Arbitrary<'a> + proptest::arbitrary::Arbitrary + Debug,
{
    let (mut random, mut runner) = (fastrand::Rng::with_seed(1), TestRunner::deterministic());
    let decode = |_| Unstructured::new(&[(); 64].map(|()| random.u8(..))).arbitrary().unwrap();
    let draw = |_| proptest::prelude::any::<T>().new_tree(&mut runner).unwrap().current();
    [(0..count).map(decode).collect(), (0..count).map(draw).collect()]
}

#[test]
fn vectors_at_gos_thresholds_are_often_full_or_nearly_so() {
    for inputs in samples::<Input<u64>>(1000) {
        let large = inputs.iter().map(|input| &input.0).filter(|vec| vec.capacity() >= 62);
        let spares = Vec::from_iter(large.map(|vec| vec.capacity() - vec.len()));
        let percent = |wanted: std::ops::RangeInclusive<usize>| {
            100 * spares.iter().filter(|spare| wanted.contains(spare)).count() / spares.len()
        };
        let shares = [percent(0..=0), percent(1..=3), percent(32..=usize::MAX)];
        assert!(
            spares.len() > 150 && shares[0] > 30 && shares[1] > 10 && shares[2] > 10,
            "{shares:?}"
        );
    }
}

#[test]
fn a_failure_that_the_capacity_causes_shows_it() {
    let (input, _) = failure(256, |input: &Input<u8>| assert!(input.0.capacity() < 100)).unwrap();
    let capacity = input.0.capacity();
    assert_eq!(
        format!("{input:?}"),
        format!("Input {{ len: 0, capacity: {capacity}, elements: [] }}")
    );
}

#[test]
fn growths_are_those_that_a_vector_can_ask_and_of_every_size() {
    for growths in samples::<Growth>(2000) {
        for &Growth { len, capacity, required, element_size, .. } in &growths {
            assert!(len <= capacity && capacity < required && element_size != 0);
            assert!(required <= isize::MAX as usize / element_size);
        }
        let kinds: [fn(&Growth) -> bool; 5] = [
            |growth| growth.capacity == 0,
            |growth| growth.required == growth.len + 1 && (256..4096).contains(&growth.len),
            |growth| growth.len < growth.capacity && growth.required / 2 > growth.capacity,
            |growth| growth.element_size > 32_768,
            |growth| growth.element_size == 1 && growth.capacity > isize::MAX as usize / 2,
        ];
        assert_eq!(kinds.map(|kind| growths.iter().any(kind)), [true; 5]);
    }
}

#[test]
fn named_policies_cover_the_catalogue() {
    for policies in samples::<Named>(500) {
        assert!(Named::all().all(|policy| policies.contains(&policy)));
        for suffix in ["1.8", "-stack-pointers", "-late-pointers", "x-classed"] {
            assert!(policies.iter().any(|policy| policy.to_string().ends_with(suffix)), "{suffix}");
        }
    }
}
