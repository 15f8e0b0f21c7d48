//! The methods of `Vector`, against std's `Vec`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use govec::bench::{Counts, Family, Go, Std, VecOf, Vector, Workload};
use proptest::prelude::*;

use crate::families::*;
use crate::script::{self, Step};

fn trace<V: Vector<u64>>(steps: &[Step]) -> Vec<u64> {
    let mut seen = Vec::new();
    script::run::<u64, V>(steps, &mut |&number| seen.push(number));
    seen
}

struct SameAsStd<'a>(&'a [Step]);

impl Workload for SameAsStd<'_> {
    fn run<F: Family>(&self) {
        let name = std::any::type_name::<F>();
        assert_eq!(trace::<F::Vec<u64>>(self.0), trace::<Vec<u64>>(self.0), "{name}");
    }
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn every_family_holds_what_std_holds(steps in script::steps(script::actions(), false)) {
        let workload = SameAsStd(&steps);
        workload.run::<Go>();
        workload.run::<SmallVec1>();
        workload.run::<SmallVec2>();
        workload.run::<ThinVec>();
        workload.run::<Api2Vec>();
        workload.run::<Minimal>();
        workload.run::<Odd>();
        workload.run::<HandWritten>();
        workload.run::<WrappedByHand>();
        assert_eq!(trace::<VecOf<Go, u64>>(&steps), trace::<Vec<u64>>(&steps));
    }

    #[test]
    fn defaults_and_counted_vectors_survive_a_panic_as_std_does(
        steps in script::steps(script::actions(), true),
    ) {
        let workload = SameAsStd(&steps);
        workload.run::<Minimal>();
        Counts::of::<Std>(&workload);
    }

    #[test]
    fn counted_go_vectors_hold_what_std_holds(steps in script::steps(script::actions(), false)) {
        Counts::of::<Go>(&SameAsStd(&steps));
    }
}

#[test]
fn a_vectors_own_method_wins_over_the_default() {
    let mut vector = Odd::from_array([1, 2, 3]);
    assert_eq!(vector.swap_remove(0), 1);
    assert_eq!(vector.drain(1..).next(), Some(2));
    assert_eq!(vector.clone_vec()[..], [3]);
    assert_eq!(OWN_CALLS.get(), 3);
}

/// Each of these defaults would give another capacity.
#[test]
fn other_crates_keep_their_own_capacities() {
    let own = smallvec::SmallVec::<[u8; 4]>::from(&[0; 5][..]);
    assert_eq!(SmallVec1::from_slice(&own).capacity(), own.capacity());
    assert_eq!(SmallVec1::from_slice(&own).clone_vec().capacity(), own.clone().capacity());

    fn reserved<V: Vector<u8>>() -> usize {
        let mut vector = V::from_elem(0, 10);
        vector.reserve_exact(1);
        vector.capacity()
    }
    assert_eq!([reserved::<SmallVec1<u8>>(), reserved::<SmallVec2<u8>>()], [11; 2]);
    assert_eq!([reserved::<ThinVec<u8>>(), reserved::<Api2Vec<u8>>()], [11; 2]);
}

#[test]
fn defaults_refuse_what_is_out_of_bounds() {
    let misuses: [fn(&mut Minimal<u8>); 6] = [
        |vector| _ = vector.remove(2),
        |vector| _ = vector.swap_remove(2),
        |vector| _ = vector.split_off(3),
        |vector| _ = vector.drain(1..3),
        |vector| _ = vector.splice(3.., [0]),
        |vector| vector.extend_from_within(..=2),
    ];
    for misuse in misuses {
        let mut vector = Minimal::from_array([1, 2]);
        assert!(catch_unwind(AssertUnwindSafe(|| misuse(&mut vector))).is_err());
        assert_eq!(vector[..], [1, 2]);
    }
}
