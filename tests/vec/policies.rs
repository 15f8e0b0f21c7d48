//! The parts of the policies that neither the recordings of real Go nor the reference cover: names,
//! parsing, baselines and limits.

use std::any::TypeId;

use govec::GoVec;
use govec::policy::*;

#[test]
fn every_release_names_its_era() {
    macro_rules! releases {
        ($($era:ident: $($alias:ident)+;)+) => {$($(
            assert_eq!(TypeId::of::<$alias>(), TypeId::of::<$era>());
            assert_eq!(stringify!($alias).parse(), Ok(Era::$era));
        )+)+};
    }
    releases! {
        Go1_15: Go1_8 Go1_9 Go1_10 Go1_11 Go1_12 Go1_13 Go1_14 Go1_15;
        Go1_16: Go1_16 Go1_17;
        Go1_18: Go1_18 Go1_19 Go1_20 Go1_21;
        Go1_22: Go1_22 Go1_23 Go1_24 Go1_25 Go1_26 Go1_27;
    }
    assert_eq!(format!("{:>13}", Era::Go1_18), " Go 1.18-1.21");
}

#[test]
fn each_release_has_the_limit_and_the_message_of_gos_runtime() {
    for (minor, largest, word) in [
        (10, 0x7f_ffff_ffff, "cap"),
        (11, 0x1_0000_0000_0000, "cap"),
        (19, 0x1_0000_0000_0000, "cap"),
        (20, 0x1_0000_0000_0000, "len"),
    ] {
        let release = Release::new(minor).unwrap();
        assert_eq!(release.largest_block(Word::Bits64), largest);
        assert_eq!(release.largest_block(Word::Bits32), u64::from(u32::MAX));
        assert_eq!(release.overflow_message(), format!("growslice: {word} out of range"));
    }
}

#[test]
fn releases_parse_as_people_type_them() {
    for text in [
        "1.22",
        "1.22.3",
        "go1.22.3",
        "Go1.22",
        "v1.22",
        " GO 1.22\n",
        "go1.22rc1",
        "1.22beta2",
        "1.22.x",
    ] {
        assert_eq!(text.parse(), Ok(Era::Go1_22), "{text:?}");
    }
    for text in [
        "", "1", "1.", "1.2", "1.7", "1.28", "2.22", "11.22", "1.22.", "1.22.3.4", "1.22 x", "rust",
    ] {
        let message = text.parse::<Era>().unwrap_err().to_string();
        assert_eq!(message, format!("unknown Go release {text:?}: the known ones are 1.8 to 1.27"));
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn strings_can_follow_a_go_slice_of_strings() {
    let mut strings = GoVec::<String, WithPointers<ElementSize<16, Go1_22>>>::new();
    let mut seen = Vec::new();
    for _ in 0..300 {
        strings.push(String::new());
        seen.push(strings.capacity());
    }
    seen.dedup();
    assert_eq!(seen, [1, 2, 4, 8, 16, 32, 71, 143, 303]);
}

#[test]
fn facts_about_the_element_count_at_any_depth() {
    fn capacities<P: GrowthPolicy>() -> Vec<usize> {
        let mut vec = GoVec::<u64, P>::new();
        let mut seen = Vec::from_iter((0..300).map(|value| (vec.push(value), vec.capacity()).1));
        seen.dedup();
        seen
    }
    // The first capacities are those of real Go for 4-byte elements.
    assert_eq!(capacities::<OnStack<ElementSize<4, Go1_25>>>()[..3], [8, 16, 32]);
    assert_eq!(capacities::<EscapesLate<ElementSize<4, Go1_26>>>()[..5], [2, 4, 6, 8, 16]);
    assert_eq!(
        capacities::<OnStack<WithPointers<Arch32<ElementSize<4, Go1_25>>>>>(),
        capacities::<ElementSize<4, Arch32<WithPointers<OnStack<Go1_25>>>>>()
    );
    assert_eq!(
        capacities::<SizeClassed<WithPointers<ElementSize<16, Factor<3, 2>>>>>(),
        capacities::<WithPointers<ElementSize<16, SizeClassed<Factor<3, 2>>>>>()
    );
    assert_eq!(
        capacities::<OnStack<EscapesLate<SizeClassed<ElementSize<2, RustStd>>>>>()[0],
        32 / 2
    );
}

#[test]
fn a_factor_that_cannot_grow_gives_what_is_required() {
    let growth = Growth::new(10, 10, 11, 8);
    assert_eq!(Factor::<1, 1>::next_capacity(growth), 11);
    assert_eq!(Factor::<0, 1>::next_capacity(growth), 11);
    assert_eq!(Factor::<2, 0>::next_capacity(growth), 11);
    assert_eq!(Factor::<{ usize::MAX }, 1>::next_capacity(growth), usize::MAX);
}

#[test]
fn no_policy_changes_a_capacity_that_is_enough() {
    for policy in Named::all().chain("2x-classed".parse()) {
        assert_eq!(policy.next_capacity(Growth::new(0, 3, 3, 1)), 3, "{policy}");
    }
}

#[test]
fn a_go_element_of_size_zero_grows_by_what_is_required() {
    let mut vec = GoVec::<u64, OnStack<ElementSize<0, Go1_22>>>::new();
    vec.extend(0..5);
    assert_eq!(vec.capacity(), 5);
}

#[test]
#[cfg(not(miri))]
fn every_push_onto_a_small_full_vector_matches_the_reference() {
    // `Era::next_capacity` has a fast path for these pushes, which random sizes seldom reach.
    for era in Era::ALL {
        let reference = govec_testkit::reference::Release(*era.releases().start());
        for (full, size) in (0..=256).flat_map(|full| (1..=130).map(move |size| (full, size))) {
            for has_pointers in [false, true] {
                let growth = Growth::new(full, full, full + 1, size).with_pointers(has_pointers);
                let expected = reference.capacity(full, full, full + 1, size, has_pointers);
                assert_eq!(era.next_capacity(growth), expected, "{era}: {growth:?}");
            }
        }
    }
}

#[test]
fn a_growth_can_name_another_targets_word() {
    let growth = Growth::new(16, 16, 17, 8).with_pointers(true);
    let capacities =
        [Word::Bits32, Word::Bits64].map(|word| Go1_22::next_capacity(growth.with_word(word)));
    assert_eq!(capacities, [35, 32]);
}

#[test]
fn an_explanation_names_the_branch_and_the_block() {
    let explain = |len, capacity, required, size| {
        Era::Go1_22.explain(Growth::new(len, capacity, required, size))
    };
    let half = isize::MAX as usize / 2;
    for (steps, branch) in [
        (explain(1, 4, 4, 8), Branch::Fits),
        (explain(4, 4, 5, 0), Branch::ZeroSized),
        (explain(4, 4, 9, 8), Branch::BeyondDouble),
        (explain(4, 4, 8, 8), Branch::Double),
        (explain(256, 256, 257, 8), Branch::Steps),
        (explain(half, half, half + 1, 1), Branch::Steps),
        (explain(half, half, 2 * half, 1), Branch::Overflow),
        (explain(half + 1, half + 1, half + 2, 1), Branch::Overflow),
    ] {
        assert_eq!(steps.branch, branch, "{steps:?}");
    }
    assert_eq!(explain(1, 4, 4, 8).block, None);
    assert!(matches!(
        explain(0, 0, 32768, 1).block,
        Some(Block::SizeClass { class: 32768, header: 0, .. })
    ));
    assert!(matches!(explain(0, 0, 32769, 1).block, Some(Block::Pages { count: 5, .. })));
    assert!(matches!(Era::Go1_22.block(32761, true), Block::Pages { count: 4, .. }));
    assert!(matches!(
        Era::Go1_22.block(usize::MAX, false),
        Block::Unrounded { bytes: usize::MAX, .. }
    ));
}

#[test]
#[cfg(target_pointer_width = "64")]
fn steps_may_end_on_the_largest_int_but_not_past_it() {
    let target = |start: usize| Era::Go1_18.target(Growth::new(start, start, 2 * start, 1));
    let four_steps_below = 3_777_893_186_295_715_718;
    assert_eq!(target(four_steps_below), isize::MAX as usize);
    assert_eq!(target(four_steps_below + 1), 2 * (four_steps_below + 1));
}

#[test]
fn a_length_above_the_capacity_cannot_stall_the_steps() {
    assert_eq!(Era::Go1_15.target(Growth::new(5000, 2, 3, 8)), 4);
}
