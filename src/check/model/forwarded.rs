//! One policy type that stands for any other, so that code which is generic over the policy is compiled
//! only once.

use core::cell::Cell;

use crate::GrowthPolicy;
use crate::policy::{Era, Go1_22, Growth};

std::thread_local! {
    static NEXT_CAPACITY: Cell<fn(Growth) -> usize> = const { Cell::new(Go1_22::next_capacity) };
    static RESTATE: Cell<fn(Growth) -> Growth> = const { Cell::new(Go1_22::restate) };
    static GO_ERA: Cell<fn() -> Option<Era>> = const { Cell::new(Go1_22::go_era) };
}

/// Passes each call on to the policy that this thread last gave to [`to`](Self::to), or else to `Go1_22`.
#[derive(Debug)]
pub struct Forwarded;

impl Forwarded {
    pub fn to<P: GrowthPolicy>() {
        NEXT_CAPACITY.set(P::next_capacity);
        RESTATE.set(P::restate);
        GO_ERA.set(P::go_era);
    }
}

impl GrowthPolicy for Forwarded {
    fn next_capacity(growth: Growth) -> usize {
        NEXT_CAPACITY.get()(growth)
    }

    fn restate(growth: Growth) -> Growth {
        RESTATE.get()(growth)
    }

    fn go_era() -> Option<Era> {
        GO_ERA.get()()
    }
}
