//! `AtLeast` and `Threshold`, against std's `Vec` and Go's formula as its source writes it.

use govec::policy::*;
use govec::simulate::{Element, Rule};
use govec::{GoSlice, GoVec};

/// Go's `nextslicecap` for a full slice, in numbers that cannot overflow.
fn next_slice_cap(old: u128, required: u128, threshold: u128, is_smooth: bool) -> u128 {
    if required > 2 * old {
        return required;
    }
    if old < threshold {
        return 2 * old;
    }
    let mut new = old;
    while new < required {
        new += (if is_smooth { (new + 3 * threshold) >> 2 } else { new / 4 }).max(1);
    }
    new
}

fn check_threshold<const N: usize>() {
    // Elements of one page are never rounded, so the capacity is the formula's own result.
    const PAGE: usize = 8192;
    let near = N.min(1 << 16).saturating_sub(3);
    for old in (5..40).chain(near.max(5)..near + 8) {
        for required in [old + 1, old + old / 2, 2 * old, 2 * old + 1] {
            let growth = Growth::new(old, old, required, PAGE);
            let go =
                |is_smooth| next_slice_cap(old as _, required as _, N as _, is_smooth) as usize;
            assert_eq!(Threshold::<N, Go1_17>::next_capacity(growth), go(false), "{N}: {growth:?}");
            assert_eq!(Threshold::<N, Go1_22>::next_capacity(growth), go(true), "{N}: {growth:?}");
        }
    }
}

#[test]
fn a_threshold_takes_the_place_of_gos_in_the_test_and_in_the_step() {
    check_threshold::<0>();
    check_threshold::<1>();
    check_threshold::<7>();
    check_threshold::<1024>();
    check_threshold::<4097>();
    check_threshold::<{ usize::MAX }>();
}

#[test]
fn a_step_adds_one_element_where_a_quarter_is_nothing() {
    let huge = Element { size: 1 << 16, has_pointers: false };
    for rule in [Rule::of::<Threshold<1, Go1_17>>(), Rule::of::<Threshold<0, Go1_22>>()] {
        let capacities = rule.trace(huge, 10).unwrap().map(|step| step.new_capacity);
        assert!(capacities.eq([1, 2, 3, 4, 5, 6, 7, 8, 10]));
    }
}

#[test]
fn the_largest_threshold_that_a_slice_can_reach_does_not_overflow() {
    const HALF: usize = isize::MAX as usize / 2;
    let growth = Growth::new(HALF, HALF, HALF + 1, 1);
    // Twice `HALF` is 2 less than a power of two, to which it is rounded.
    assert_eq!(Threshold::<HALF, Go1_22>::next_capacity(growth), 2 * HALF + 2);
    assert_eq!(Threshold::<{ usize::MAX }, Go1_22>::next_capacity(growth), 2 * HALF + 2);
}

#[test]
fn a_floor_under_stds_rule_is_with_capacity() {
    let (mut ours, mut std) = (GoVec::<u32, AtLeast<20, RustStd>>::new(), Vec::with_capacity(20));
    assert_eq!(ours.capacity(), 0);
    for number in 0..1000 {
        ours.push(number);
        std.push(number);
        assert_eq!(ours.capacity(), std.capacity());
    }
}

#[test]
fn a_floor_holds_at_every_growth_and_only_then() {
    let mut numbers = GoVec::<u64, AtLeast<20, Go1_22>>::with_capacity(2);
    numbers.extend([1, 2]);
    assert_eq!(numbers.capacity(), 2);
    numbers.push(3);
    assert_eq!(numbers.capacity(), 20);
    assert_eq!(AtLeast::<20, Go1_22>::next_capacity(Growth::new(1, 2, 2, 8)), 2);
}

#[test]
fn the_knobs_combine_with_the_adapters_in_any_order() {
    fn after_512<P: GrowthPolicy>() -> usize {
        P::next_capacity(Growth::new(512, 512, 513, 1))
    }
    // 1024 pointers and a header need the class of 9472 bytes.
    type Pointer<P> = WithPointers<ElementSize<8, P>>;
    assert_eq!(after_512::<Pointer<AtLeast<9, Threshold<1024, Go1_22>>>>(), (9472 - 8) / 8);
    assert_eq!(
        after_512::<Threshold<1024, AtLeast<9, OnStack<Pointer<Go1_25>>>>>(),
        (9472 - 8) / 8
    );
    // The stack buffer sees the element's size through a floor.
    let first = Growth::new(0, 0, 1, 1);
    assert_eq!(OnStack::<AtLeast<2, Pointer<Go1_25>>>::next_capacity(first), 32 / 8);
}

#[test]
fn a_go_slice_follows_the_knobs() {
    let mut slice = GoSlice::<i64, AtLeast<512, Threshold<1024, Go1_22>>>::default();
    let mut capacities = Vec::new();
    for number in 0..600 {
        slice = slice.append(&[number]);
        capacities.push(slice.capacity());
    }
    capacities.dedup();
    assert_eq!(capacities, [512, 1024]);
}

#[test]
fn a_simulated_target_follows_the_threshold() {
    let int64 = Element { size: 8, has_pointers: false };
    for rule in [Rule::of::<Threshold<1024, Go1_22>>(), "1.22-threshold-1024".parse().unwrap()] {
        let step = rule.step(int64, 2048).unwrap();
        assert_eq!((step.target, step.new_capacity), ((2048 + 3072) / 4 + 2048, 27264 / 8));
    }
}
