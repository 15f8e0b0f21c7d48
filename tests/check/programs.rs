//! `check::Program` passes sound policies, and catches faulty ones.

use std::collections::HashSet;

use arbitrary::Unstructured;
use govec::allocator::{AlwaysMove, AppendHeap, Global};
use govec::check::op::*;
use govec::policy::{Factor, Go1_22, SizeClassed};
use govec_testkit::faults::catch;

use crate::{declare_policies, failure};

declare_policies! {
    Capped = |g| (g.capacity * 2).max(g.required).min(4096);
    ForgetsBulk = |g| (g.capacity * 2).max(4);
    Panics = |g| if g.len > 3 { panic!("too long") } else { g.required };
}

/// The lines of a printed program that hold its steps.
pub fn steps_of(input: &impl std::fmt::Debug) -> Vec<String> {
    let printed = format!("{input:?}");
    printed.lines().filter_map(|line| line.strip_prefix("        ")).map(String::from).collect()
}

#[test]
fn sound_policies_pass() {
    assert_eq!(failure(100, Program::run::<Go1_22, Global>), None);
    assert_eq!(
        failure(100, Program::run::<SizeClassed<Factor<3, 2>>, AlwaysMove<AppendHeap>>),
        None
    );
}

#[test]
fn an_answer_that_the_vector_would_correct_is_caught_and_shrunk() {
    for run in [Program::run::<Capped, Global>, Program::run::<ForgetsBulk, Global>] {
        let (program, message) = failure(256, run).unwrap();
        assert!(message.contains("the policy answers too little"), "{message}");
        assert_eq!(steps_of(&program).len(), 1, "{program:?}");
    }
}

#[test]
fn a_policys_panic_is_not_taken_for_a_bad_index() {
    let (program, message) = failure(256, Program::run::<Panics, Global>).unwrap();
    assert!(message.contains(file!()) && message.contains("too long"), "{message}");
    assert!(steps_of(&program).len() <= 2, "{program:?}");
}

#[test]
fn a_failure_ends_in_a_test_with_the_steps_up_to_it() {
    let program = Program::new(EightBytes, [Push(1), ExtendFromSlice(9), Pop]);
    let panic = catch(|| program.run::<ForgetsBulk, AlwaysMove<AppendHeap>>()).unwrap_err();
    assert_eq!((&*panic.file, panic.line), (file!(), line!() - 1));
    assert_eq!(
        panic.message,
        "\
in step 2, the policy answers too little: 8 to { len: 1, capacity: 4, required: 10, element_size: 8 }

#[test]
fn reproduces_the_failure() {
    let input = {
        use govec::check::op::*;
        Program::new(EightBytes, [
            Push(1),
            ExtendFromSlice(9),
        ])
    };
    input.run::<ForgetsBulk, govec::allocator::AlwaysMove<govec::allocator::AppendHeap>>();
}
"
    );
}

#[test]
fn any_bytes_decode_and_reach_every_operation() {
    let (mut random, mut names) = (fastrand::Rng::with_seed(1), HashSet::new());
    for len in 0..200 {
        let bytes = Vec::from_iter((0..len).map(|_| random.u8(..)));
        let program: Program = Unstructured::new(&bytes).arbitrary().unwrap();
        names.extend(
            steps_of(&program).iter().map(|step| step.split(['(', ',']).next().map(String::from)),
        );
    }
    let source = include_str!("../../src/check/steps.rs");
    let variants = source.split_once("pub enum Op {").unwrap().1.split_once('}').unwrap().0;
    assert_eq!(
        names.len(),
        variants.lines().filter(|line| line.ends_with(',') && !line.contains("///")).count()
    );
}
