//! Property tests that run the same models as the fuzz targets do.

use arbitrary::{Arbitrary, Unstructured};
use govec::allocator::{AlwaysMove, AppendHeap, Global};
use govec::check::Calls;
use govec::check::op::Op;
use govec_testkit::arithmetic::Question;
use govec_testkit::faults::Site;
use govec_testkit::model::{Policy, Setup, Step};
use govec_testkit::slices;
use proptest::collection::vec;
use proptest::prelude::{ProptestConfig, Strategy, any, proptest};
use proptest::test_runner::{RngAlgorithm, RngSeed};

/// A strategy that decodes each value from 64 random bytes of its own. proptest can then shrink a
/// list of steps by dropping whole steps.
fn decoded<T: for<'a> Arbitrary<'a> + std::fmt::Debug>() -> impl Strategy<Value = T> {
    any::<[u64; 8]>().prop_filter_map("undecodable", |words| {
        T::arbitrary(&mut Unstructured::new(words.map(u64::to_le_bytes).as_flattened())).ok()
    })
}

fn seeded(cases: u32) -> ProptestConfig {
    let cases = if cfg!(miri) { 2 } else { cases };
    ProptestConfig {
        cases,
        // Unoptimised, the default generator takes longer than many of the cases do.
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(22),
        failure_persistence: None,
        max_shrink_time: 2000,
        ..Default::default()
    }
}

fn probe_the_watching() {
    #[cfg(feature = "stats")]
    govec::set_probe(Some(govec_testkit::faults::watching_probe));
}

fn without_faults(ops: Vec<Op>) -> Vec<Step> {
    ops.into_iter().map(Step::from).collect()
}

/// Under Miri, proptest's own work takes most of the time and leaves room for only a few cases. So
/// this test makes its random programs without proptest.
#[test]
#[cfg(miri)]
fn many_short_programs_under_random_faults() {
    let mut random = fastrand::Rng::with_seed(22);
    for _ in 0..40 {
        let mut bytes = [0; 512];
        random.fill(&mut bytes);
        let (setup, steps): (Setup, [Step; 10]) = Unstructured::new(&bytes).arbitrary().unwrap();
        setup.run(&steps);
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn operations_match_vec(setup in decoded::<Setup>(), ops in vec(decoded::<Op>(), 1..40)) {
        setup.run(&without_faults(ops));
    }

    /// Go 1.15 stops doubling at a length of 1024, whatever the capacity. So a vector with 1023
    /// elements in 1024 slots shows which length an operation reports to the policy, as no other
    /// test here does.
    #[test]
    fn operations_grow_rightly_one_slot_short_of_the_old_threshold(setup in decoded::<Setup>(), ops in vec(decoded::<Op>(), 8)) {
        for op in ops {
            let ops = vec![Op::WithCapacity(1024), Op::Resize(1023, 0), op];
            Setup { policy: Policy::Go1_15, ..setup }.run(&without_faults(ops));
        }
    }

    #[test]
    fn slices_alias_as_in_a_flat_heap(policy in decoded::<Policy>(), program in vec(decoded(), 1..40)) {
        slices::run(policy, &program);
    }

    #[test]
    fn operations_match_vec_under_random_faults(setup in decoded::<Setup>(), steps in vec(decoded::<Step>(), 1..40)) {
        probe_the_watching();
        setup.run(&steps);
    }

    #[test]
    fn an_operation_survives_a_fault_at_every_call(
        setup in decoded::<Setup>(),
        keys in vec(any::<u8>(), 0..9),
        op in decoded::<Op>(),
    ) {
        probe_the_watching();
        let mut steps = without_faults(keys.into_iter().map(Op::Push).chain([op]).collect());
        for site in Site::ALL {
            for successes in 0..32 {
                steps.last_mut().unwrap().fault = Some((site, successes));
                if !setup.run(&steps) {
                    break;
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn arithmetic_matches_the_reference(question in decoded::<Question>()) {
        question.check();
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn append_heap_keeps_the_allocator_contract(calls: Calls) {
        assert_eq!(calls.run_and_count_refusals(&AppendHeap), 0);
    }

    #[test]
    fn always_move_keeps_the_allocator_contract(calls: Calls) {
        assert_eq!(calls.run_and_count_refusals(&AlwaysMove(Global)), 0);
    }
}
