//! Three tries at a policy that grows by half but wastes little, and what `govec::check` says of each.
//!
//! `cargo run --features check --example check_policy`

use govec::allocator::Global;
use govec::check::{self, Program};
use govec::policy::{Growth, GrowthPolicy};
use proptest::prelude::{ProptestConfig, proptest};

/// It forgets that a vector starts empty, and that one append can bring many elements.
struct Naive;

impl GrowthPolicy for Naive {
    fn next_capacity(growth: Growth) -> usize {
        growth.capacity + growth.capacity / 2
    }
}

/// It never leaves more than 4096 spare slots, and so copies a long vector over and over.
struct Thrifty;

impl GrowthPolicy for Thrifty {
    fn next_capacity(growth: Growth) -> usize {
        (growth.capacity + (growth.capacity / 2).min(4096)).max(growth.required)
    }
}

/// It slows down to an eighth, which is still a share of the capacity.
struct Tapering;

impl GrowthPolicy for Tapering {
    fn next_capacity(growth: Growth) -> usize {
        let step = (growth.capacity / 2).min(4096).max(growth.capacity / 8);
        (growth.capacity + step).max(growth.required)
    }
}

fn verdicts() -> [(&'static str, Result<(), check::Violation>); 3] {
    [
        ("Naive", check::policy::<Naive>()),
        ("Thrifty", check::policy::<Thrifty>()),
        ("Tapering", check::policy::<Tapering>()),
    ]
}

fn main() {
    for (name, verdict) in verdicts() {
        match verdict {
            Ok(()) => println!("{name}: sound"),
            Err(violation) => println!("{name}: {violation}"),
        }
    }
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    proptest!(config, |(program: Program)| program.run::<Tapering, Global>());
    println!("Tapering: random programs do what they do with std's Vec");
}

#[test]
fn only_the_last_try_is_sound() {
    use check::ViolationKind::{Quadratic, TooLittle};

    let kinds = verdicts().map(|(_, verdict)| verdict.err().map(|violation| violation.kind()));
    assert_eq!(kinds, [Some(TooLittle), Some(Quadratic), None]);
}
