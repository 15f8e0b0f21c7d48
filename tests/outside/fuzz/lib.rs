//! A user's crate, as docs/fuzzing.md makes it.

use govec::policy::{Growth, GrowthPolicy};

pub struct Capped;

impl GrowthPolicy for Capped {
    fn next_capacity(growth: Growth) -> usize {
        (growth.capacity * 2).max(growth.required).min(4096)
    }
}

pub struct ExactInBulk;

impl GrowthPolicy for ExactInBulk {
    fn next_capacity(growth: Growth) -> usize {
        let is_bulk = growth.required - growth.len > 16;
        if is_bulk { growth.required } else { Mine::next_capacity(growth) }
    }
}

pub struct Mine;

impl GrowthPolicy for Mine {
    fn next_capacity(growth: Growth) -> usize {
        (growth.capacity + growth.capacity / 2).max(growth.required)
    }
}

/// The operator wraps in a release build, and panics in a debug build.
#[test]
fn an_overflow_is_named_in_either_build() {
    struct Overflows;

    impl GrowthPolicy for Overflows {
        fn next_capacity(growth: Growth) -> usize {
            (growth.capacity * 3 / 2).max(growth.required)
        }
    }

    let violation = govec::check::policy::<Overflows>().unwrap_err();
    assert_eq!(violation.kind(), govec::check::ViolationKind::Overflow);
    assert_eq!(violation.growth().capacity, usize::MAX / 3 + 1);
}
