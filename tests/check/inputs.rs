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

/// The bytes of a vector's block, and of what its elements own.
fn held<T>(vec: &govec::Vec<T>, owned: impl Fn(&T) -> usize) -> usize {
    vec.capacity() * size_of::<T>() + vec.iter().map(owned).sum::<usize>()
}

#[test]
fn nested_vectors_take_memory_in_proportion_to_the_input() {
    type Bytes = govec::Vec<u8>;
    fn size<T: for<'a> arbitrary::Arbitrary<'a>>(
        input: &[u8],
        size: impl Fn(&T) -> usize,
    ) -> usize {
        let rest = T::arbitrary_take_rest(Unstructured::new(input)).unwrap();
        size(&rest).max(size(&Unstructured::new(input).arbitrary().unwrap()))
    }
    let bytes = |vec: &Bytes| held(vec, |_| 0);
    let mut random = fastrand::Rng::with_seed(1);
    // Each of the first three asks for 1 MiB again and again, at a depth of its own.
    let patterns: [&[u8]; 5] =
        [&[1, 254, 0, 0], &[255, 255, 255, 0], &[255], &[1, 31, 0], &[219, 101]];
    let repeated = patterns.map(|pattern| pattern.repeat(4096 / pattern.len()));
    let noise = (0..20).map(|_| Vec::from_iter((0..4096).map(|_| random.u8(..))));
    for input in repeated.into_iter().chain(noise) {
        let sizes = [
            size(&input, |vec| held(vec, bytes)),
            size(&input, |vec| held(vec, |inner| held(inner, bytes))),
            size(&input, |vec: &Vec<Bytes>| vec.iter().map(bytes).sum()),
            size(&input, |fields: &[(u8, Bytes); 100]| fields.iter().map(|f| bytes(&f.1)).sum()),
            size(&input, |vec: &Vec<govec::Vec<[u64; 512]>>| {
                vec.iter().map(|inner| held(inner, |_| 0)).sum()
            }),
            size(&input, |vec| held::<Box<[u64; 512]>>(vec, |_| 4096)),
            size(&input, |vec| {
                held::<Result<Box<[u64; 512]>, ()>>(vec, |it| it.iter().len() * 4096)
            }),
            size(&input, |vec| {
                held::<Result<(), Box<[u64; 512]>>>(vec, |it| usize::from(it.is_err()) * 4096)
            }),
        ];
        assert!(sizes.iter().all(|&size| size <= 1024 * 4096 + (2 << 20)), "{sizes:?}");
    }
}

#[test]
fn proptest_fills_no_vector_with_clones_of_a_large_element() {
    let mut runner = TestRunner::deterministic();
    let strategy = proptest::prelude::any::<Input<govec::Vec<u64>>>();
    let mut longest = 0;
    for _ in 0..200 {
        let Input(vec) = strategy.new_tree(&mut runner).unwrap().current();
        assert!(held(&vec, |inner| held(inner, |_| 0)) < 2 << 20, "{} elements", vec.len());
        longest = longest.max(vec.len());
    }
    assert!(longest >= 256, "{longest}");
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
