//! `check::policy` passes sound policies, and reports the smallest growth at which a faulty one
//! fails. Each expected growth is worked out from the policy's rule.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{panic, thread};

use govec::check::{self, MaxFactor, ViolationKind, ViolationKind::*};
use govec::policy::*;
use govec_testkit::process::is_alone;

use crate::{declare_policies, failure};

/// The kind of violation that the check finds in `P`, and the growth that shows it, as
/// `[len, capacity, required, element_size]`.
fn verdict<P: GrowthPolicy>() -> (ViolationKind, [usize; 4]) {
    let violation = check::policy::<P>().unwrap_err();
    let Growth { len, capacity, required, element_size, .. } = violation.growth();
    (violation.kind(), [len, capacity, required, element_size])
}

fn push(capacity: usize) -> [usize; 4] {
    [capacity, capacity, capacity + 1, 1]
}

fn doubled(growth: Growth) -> usize {
    (growth.capacity * 2).max(growth.required)
}

thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });

fn count_call() -> usize {
    CALLS.replace(CALLS.get() + 1)
}

#[test]
fn the_catalogue_passes() {
    let extremes = Named::parse_list(
        "1.001x 1.001x-classed 4x-classed 8x 1.27-late-pointers 1.17-threshold-1 rust-from-4096",
    )
    .unwrap();
    for policy in Named::all().chain(extremes.into_iter().map(|(_, policy)| policy)) {
        Runtime::set(policy);
        assert_eq!(check::policy::<Runtime>(), Ok(()), "{policy}");
        let on_one = |growth: &Growth| check::growth::<Runtime>(*growth).unwrap();
        assert_eq!(failure(100, on_one), None, "{policy}");
    }
    Runtime::set("64x".parse().unwrap());
    assert_eq!(MaxFactor(64).policy::<Runtime>(), Ok(()));
}

#[test]
fn the_adapters_pass() -> Result<(), check::Violation> {
    check::policy::<WithPointers<ElementSize<16, Go1_22>>>()?;
    check::policy::<Arch32<WithPointers<Go1_15>>>()?;
    check::policy::<OnStack<Arch32<Go1_25>>>()?;
    check::policy::<SizeClassed<EscapesLate<Go1_26>>>()
}

#[test]
fn a_threshold_passes_unless_it_is_beyond_any_real_block() -> Result<(), check::Violation> {
    fn in_each_formula<const N: usize>() -> Result<(), check::Violation> {
        check::policy::<Threshold<N, Go1_15>>()?;
        check::policy::<Threshold<N, WithPointers<Go1_22>>>()
    }
    in_each_formula::<0>()?;
    in_each_formula::<1>()?;
    in_each_formula::<4096>()?;
    in_each_formula::<1_000_000>()?;
    in_each_formula::<{ 1 << 28 }>()?;
    // Out there, a capacity that falls at a threshold cannot be told from an overflow.
    let fall = in_each_formula::<{ isize::MAX as usize / 2 }>().unwrap_err();
    assert!(fall.to_string().contains("its answer falls"), "{fall}");
    in_each_formula::<{ usize::MAX }>()
}

#[test]
fn a_floor_passes_unless_it_is_too_much_for_a_first_capacity() -> Result<(), check::Violation> {
    check::policy::<AtLeast<0, RustStd>>()?;
    check::policy::<AtLeast<16, Factor<3, 2>>>()?;
    check::policy::<AtLeast<4096, Threshold<1024, Go1_22>>>()?;
    assert_eq!(verdict::<AtLeast<100_000, RustStd>>().0, TooMuch);
    MaxFactor(100_000).policy::<AtLeast<100_000, RustStd>>()
}

#[test]
fn the_rules_that_people_write_pass() -> Result<(), check::Violation> {
    declare_policies! {
        Doubles = doubled;
        AddsHalf = |g| (g.capacity + g.capacity / 2).max(g.required);
        Saturates = |g| (g.capacity.saturating_mul(13) / 8).max(g.required);
        PowerOfTwo = |g| g.required.next_power_of_two();
        Floats = |g| ((g.capacity as f64 * 1.618) as usize).max(g.required);
        SlowsDown = |g| if g.capacity < 1 << 20 { doubled(g) } else { g.required + g.capacity / 4 };
        WrapsGo = |g| Go1_22::next_capacity(g).max(64);
    }
    check::policy::<Doubles>()?;
    check::policy::<AddsHalf>()?;
    check::policy::<Saturates>()?;
    check::policy::<PowerOfTwo>()?;
    check::policy::<Floats>()?;
    check::policy::<SlowsDown>()?;
    check::policy::<WrapsGo>()
}

#[test]
fn a_sensible_smallest_capacity_passes() -> Result<(), check::Violation> {
    declare_policies! {
        StartsAt16 = |g| if g.capacity == 0 { g.required.max(16) } else { doubled(g) };
        AtLeast4096 = |g| doubled(g).max(4096);
        SecondIs256 = |g| if g.capacity == 0 { g.required } else { doubled(g).max(256) };
        Adds1000 = |g| (g.required + g.capacity / 2).saturating_add(1000);
        StartsAt64KiB = |g| doubled(g).max((64 << 10) / g.element_size);
        ExactWhenShort = |g| if g.required < 100 { g.required } else { doubled(g) };
    }
    check::policy::<StartsAt16>()?;
    check::policy::<SizeClassed<AtLeast4096>>()?;
    check::policy::<SecondIs256>()?;
    check::policy::<SizeClassed<Adds1000>>()?;
    check::policy::<StartsAt64KiB>()?;
    check::policy::<ExactWhenShort>()?;
    check::policy::<SizeClassed<Factor<4, 1>>>()
}

#[test]
fn it_asks_only_what_a_vector_can() {
    declare_policies! {
        Picky = |g| {
            assert!(g.len <= g.capacity && g.capacity < g.required && g.element_size != 0);
            assert!(g.required <= isize::MAX as usize / g.element_size);
            assert!(!g.has_pointers && g.word == Word::NATIVE);
            doubled(g)
        };
    }
    assert_eq!(check::policy::<Picky>(), Ok(()));
}

#[test]
fn too_little() {
    declare_policies! {
        ForgetsEmpty = |g| g.capacity * 2;
        ForgetsBulk = |g| (g.capacity * 2).max(4);
        Capped = |g| doubled(g).min(4096);
        CappedOddly = |g| doubled(g).min(123_456_789);
        StartsWithPage = |g| if g.capacity == 0 && g.required == 1 { 5000 / g.element_size } else { doubled(g) };
    }
    assert_eq!(verdict::<ForgetsEmpty>(), (TooLittle, push(0)));
    assert_eq!(verdict::<ForgetsBulk>(), (TooLittle, [0, 0, 5, 1]));
    assert_eq!(verdict::<Capped>(), (TooLittle, [0, 0, 4097, 1]));
    assert_eq!(verdict::<CappedOddly>(), (TooLittle, [0, 0, 123_456_790, 1]));
    assert_eq!(verdict::<StartsWithPage>(), (TooLittle, [0, 0, 1, 5001]));
    assert_eq!(
        format!("{:?}", check::policy::<Capped>()),
        "Err(the policy answers too little: 4096 to { len: 0, capacity: 0, required: 4097, element_size: 1 })"
    );
}

#[test]
fn panics() {
    declare_policies! {
        DividesByLen = |g| doubled(g) + g.capacity / g.len;
        // This policy panics at only one capacity, which is no round number and lies above the
        // range that is tried in full. A vector that grows by pushes reaches it: 1, 4, 13, ... 9841.
        OnItsOwnPath = |g| if g.capacity == 9841 { panic!("no luck") } else { (g.capacity.saturating_mul(3).saturating_add(1)).max(g.required) };
    }
    assert_eq!(verdict::<DividesByLen>(), (Panic, push(0)));
    assert_eq!(verdict::<OnItsOwnPath>(), (Panic, [0, 9841, 9842, 1]));
    let message = check::policy::<OnItsOwnPath>().unwrap_err().to_string();
    assert!(message.contains(file!()) && message.ends_with("no luck"), "{message}");
}

/// The policies with `wrapping_mul` behave in every build as `*` does in a release build, which
/// does not check for overflow.
#[test]
fn overflows_whether_or_not_the_build_checks() {
    declare_policies! {
        ThreeHalves = |g| (g.capacity * 3 / 2).max(g.required);
        Wrapping = |g| (g.capacity.wrapping_mul(3) / 2).max(g.required);
        WhereGoStops = |g| g.capacity.wrapping_mul(4).max(g.required);
        Unguarded = |g| g.required.wrapping_mul(3).div_ceil(2);
        Percent = |g| (g.capacity + g.capacity.wrapping_mul(3) / 25).max(g.required);
    }
    let third = usize::MAX / 3;
    assert_eq!(verdict::<Wrapping>(), (Overflow, push(third + 1)));
    assert_eq!(verdict::<Percent>(), (Overflow, push(third + 1)));
    assert_eq!(verdict::<WhereGoStops>(), (Overflow, push(usize::MAX / 4 + 1)));
    assert_eq!(verdict::<Unguarded>(), (Overflow, [0, 0, third + 1, 1]));
    let (kind, [_, capacity, ..]) = verdict::<ThreeHalves>();
    assert_eq!((kind, capacity), (Overflow, third + 1));
}

#[test]
fn differs_between_calls() {
    declare_policies! {
        Alternates = |g| doubled(g) + count_call() % 2;
        Drifts = |g| doubled(g) + usize::from(count_call() > 5000);
    }
    assert_eq!(verdict::<Alternates>(), (Inconsistent, push(0)));
    CALLS.set(0);
    assert_eq!(verdict::<Drifts>(), (Inconsistent, push(0)));
}

/// The check calls a policy quadratic if four growths in a row each add less than
/// `capacity / 1024`.
#[test]
fn quadratic() {
    declare_policies! {
        Exact = |g| g.required;
        Steps = |g| g.required + 99;
        Capped = |g| doubled(g).min(4096).max(g.required);
        StepsWhenLarge = |g| (g.capacity + g.capacity.min(1 << 16)).max(g.required);
        CappedWhenLarge = |g| doubled(g).min(1 << 28).max(g.required);
        ExactInBulk = |g| if g.required - g.len > 1 { g.required } else { doubled(g) };
    }
    assert_eq!(verdict::<Exact>(), (Quadratic, push(2 * 1024)));
    assert_eq!(verdict::<Factor<1, 1>>(), (Quadratic, push(2 * 1024)));
    assert_eq!(verdict::<Steps>(), (Quadratic, push(101 * 1024)));
    assert_eq!(verdict::<Capped>(), (Quadratic, push(4094)));
    assert_eq!(verdict::<StepsWhenLarge>(), (Quadratic, push((1 << 26) + 1024)));
    let (kind, [len, ..]) = verdict::<CappedWhenLarge>();
    assert_eq!((kind, len.next_multiple_of(1 << 20)), (Quadratic, 1 << 28));
    let (kind, [len, _, required, _]) = verdict::<ExactInBulk>();
    assert_eq!((kind, required - len), (Quadratic, 2));
}

fn added(growth: Growth) -> usize {
    growth.required - growth.len
}

fn exact_if(is_exact: bool, growth: Growth) -> usize {
    if is_exact { growth.required } else { doubled(growth) }
}

#[test]
fn quadratic_for_some_appends_elements_or_capacities() {
    declare_policies! {
        Above16 = |g| exact_if(added(g) > 16, g);
        AboveAMillion = |g| exact_if(added(g) > 1_000_000, g);
        Between = |g| exact_if((300..400).contains(&added(g)), g);
        FromAPage = |g| exact_if(added(g) * g.element_size >= 4096 && g.element_size < 64, g);
        OneSize = |g| exact_if(g.element_size == 56, g);
        OneSizeInBulk = |g| exact_if(g.element_size == 512 && added(g) > 1, g);
        InARange = |g| exact_if(added(g) > 16 && (5000..10_000).contains(&g.capacity), g);
        StepsInARange = |g| if (4096..65_536).contains(&g.capacity) { g.required + 63 } else { doubled(g) };
        UnlessFull = |g| exact_if(g.len < g.capacity, g);
        RoundsInBulk = |g| if added(g) > 100 { g.required.next_multiple_of(256) } else { doubled(g) };
    }
    let shown_by = |(kind, [len, _, required, size]): (_, [usize; 4])| (kind, required - len, size);
    assert_eq!(verdict::<Above16>(), (Quadratic, [18 * 128, 18 * 128, 18 * 128 + 17, 1]));
    assert_eq!(shown_by(verdict::<AboveAMillion>()).0, Quadratic);
    assert!(matches!(shown_by(verdict::<Between>()), (Quadratic, 300..400, 1)));
    assert_eq!(verdict::<FromAPage>().0, Quadratic);
    assert_eq!(shown_by(verdict::<OneSize>()), (Quadratic, 1, 56));
    assert_eq!(shown_by(verdict::<OneSizeInBulk>()), (Quadratic, 2, 512));
    assert_eq!(verdict::<InARange>(), (Quadratic, [5000, 5000, 5017, 1]));
    assert_eq!(verdict::<StepsInARange>(), (Quadratic, push(65 * 128)));
    assert_eq!(verdict::<RoundsInBulk>().0, Quadratic);
    assert_eq!(verdict::<UnlessFull>().0, Quadratic);
}

fn sixteenfold_if(is_generous: bool, growth: Growth) -> usize {
    if is_generous { growth.required.saturating_mul(16) } else { doubled(growth) }
}

#[test]
fn too_much_unless_the_policy_says_so() {
    declare_policies! {
        CountsBytes = |g| doubled(g).saturating_mul(g.element_size);
        FirstCountsBytes = |g| doubled(g).max(16 * g.element_size);
        WhenShort = |g| sixteenfold_if((10..100).contains(&g.capacity), g);
        WhenLong = |g| sixteenfold_if((1 << 24..1 << 25).contains(&g.capacity), g);
        InBulk = |g| sixteenfold_if(added(g) > 1000, g);
        OneSize = |g| sixteenfold_if(g.element_size == 20, g);
        Everything = |_| usize::MAX;
    }
    assert_eq!(verdict::<CountsBytes>().0, TooMuch);
    assert_eq!(verdict::<FirstCountsBytes>(), (TooMuch, [0, 0, 1, 513]));
    assert_eq!(verdict::<WhenShort>().0, TooMuch);
    assert_eq!(verdict::<WhenLong>(), (TooMuch, [0, 1 << 24, (1 << 24) + 1, 1]));
    assert_eq!(verdict::<InBulk>(), (TooMuch, [0, 0, 1001, 1]));
    assert!(matches!(verdict::<OneSize>(), (TooMuch, [.., 17, 20])));
    assert_eq!(verdict::<Everything>(), (TooMuch, push(0)));
    let message = check::policy::<InBulk>().unwrap_err().to_string();
    assert!(message.contains("16016") && message.contains("`check::MaxFactor`"), "{message}");

    assert_eq!(MaxFactor(16).policy::<InBulk>(), Ok(()));
    assert_eq!(MaxFactor(15).policy::<InBulk>().unwrap_err().kind(), TooMuch);
    assert_eq!(MaxFactor(usize::MAX).policy::<Everything>(), Ok(()));
    assert_eq!(MaxFactor(usize::MAX).policy::<Factor<1, 1>>().unwrap_err().kind(), Quadratic);
}

#[test]
fn generated_growths_show_the_same_faults() {
    declare_policies! {
        ExactInBulk = |g| exact_if(added(g) > 16, g);
        CountsBytes = |g| doubled(g).saturating_mul(g.element_size);
    }
    let message = |check: fn(Growth) -> Result<(), check::Violation>| {
        failure(256, |growth| check(*growth).unwrap()).map(|(_, message)| message)
    };
    assert!(message(check::growth::<ExactInBulk>).unwrap().contains("quadratic"));
    assert!(message(check::growth::<CountsBytes>).unwrap().contains("too much"));
    assert_eq!(message(|growth| MaxFactor(usize::MAX).growth::<CountsBytes>(growth)), None);
    let fits = govec_testkit::faults::catch(|| check::growth::<Java>(Growth::new(1, 4, 2, 8)));
    assert!(fits.unwrap_err().message.starts_with("no vector asks"));
}

#[test]
fn the_programs_hook_hears_every_panic_but_the_policys() {
    static HEARD: AtomicUsize = AtomicUsize::new(0);
    declare_policies! {
        Noisy = |g| {
            if count_call() == 0 {
                thread::spawn(|| panic!("another thread's")).join().unwrap_err();
            }
            assert!(g.required < 1000);
            doubled(g)
        };
    }
    if !is_alone("policies::the_programs_hook_hears_every_panic_but_the_policys") {
        return;
    }
    // In the second round, `set_hook` replaces the hook that the first round's check installed, so
    // the check must install its hook again.
    for round in 1..=2 {
        panic::set_hook(Box::new(|_| _ = HEARD.fetch_add(1, Relaxed)));
        CALLS.set(0);
        assert_eq!(verdict::<Noisy>(), (Panic, [0, 0, 1000, 1]));
        panic::catch_unwind(|| panic!("this thread's, afterwards")).unwrap_err();
        assert_eq!(HEARD.load(Relaxed), 2 * round);
    }
}
