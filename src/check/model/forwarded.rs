//! One policy type that stands for any other, so that code which is generic over the policy is compiled
//! only once.

use core::cell::Cell;

use crate::GrowthPolicy;
use crate::policy::{Era, Growth};

/// The methods of a policy, as function pointers.
#[derive(Clone, Copy)]
struct Methods {
    next_capacity: fn(Growth) -> usize,
    restate: fn(Growth) -> Growth,
    go_era: fn() -> Option<Era>,
}

std::thread_local!(static TARGET: Cell<Option<Methods>> = const { Cell::new(None) });

fn target() -> Methods {
    TARGET.get().expect("this thread has named a policy")
}

/// Passes each call on to the policy that this thread last gave to [`to`](Self::to).
#[derive(Debug)]
pub struct Forwarded;

impl Forwarded {
    pub fn to<P: GrowthPolicy>() {
        let (next_capacity, restate, go_era) = (P::next_capacity, P::restate, P::go_era);
        TARGET.set(Some(Methods { next_capacity, restate, go_era }));
    }
}

impl GrowthPolicy for Forwarded {
    fn next_capacity(growth: Growth) -> usize {
        (target().next_capacity)(growth)
    }

    fn restate(growth: Growth) -> Growth {
        (target().restate)(growth)
    }

    fn go_era() -> Option<Era> {
        (target().go_era)()
    }
}
