//! `check::policy` passes sound policies, and reports the smallest growth at which a faulty one
//! fails. Each expected growth is worked out from the policy's rule.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{panic, thread};

use govec::check::{self, ViolationKind, ViolationKind::*};
use govec::policy::*;
use govec_testkit::process::is_alone;

use crate::declare_policies;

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
    let extremes = Named::parse_list("1.001x 1.001x-classed 64x 1.27-late-pointers").unwrap();
    for policy in Named::all().chain(extremes.into_iter().map(|(_, policy)| policy)) {
        Runtime::set(policy);
        assert_eq!(check::policy::<Runtime>(), Ok(()), "{policy}");
    }
}

#[test]
fn the_adapters_pass() -> Result<(), check::Violation> {
    check::policy::<WithPointers<ElementSize<16, Go1_22>>>()?;
    check::policy::<Arch32<WithPointers<Go1_15>>>()?;
    check::policy::<OnStack<Arch32<Go1_25>>>()?;
    check::policy::<SizeClassed<EscapesLate<Go1_26>>>()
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
