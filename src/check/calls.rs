//! Checks the `Allocator` contract with sequences of raw calls, including layouts that no vector would
//! use.

use alloc::format;
use alloc::vec::Vec;
use core::fmt;

use arbitrary::Unstructured;
use proptest::strategy::{BoxedStrategy, Strategy, Union};

use super::blocks::Slots;
use super::catch::catch;
use super::decode::{self, Scale};
use super::paste;
use super::steps::Call;
use crate::allocator::Allocator;

/// A sequence of calls of an allocator's methods, which checks the allocator without a vector.
///
/// arbitrary and proptest both generate it, with alignments up to 16 KiB. Most sequences work on four
/// blocks. Some have blocks of up to 64 MiB, and some have up to 14,000 blocks. Each of those kinds is
/// one in 8 under proptest, and one in 64 under arbitrary, so a flaw that needs a certain pair of large
/// sizes may take more than proptest's 256 cases. Its `Debug` form is a Rust expression.
///
/// ```
/// use govec::check::Calls;
/// use proptest::{prelude::*, test_runner::Config};
///
/// let config = Config { cases: 20, failure_persistence: None, ..Config::default() };
/// proptest!(config, |(calls: Calls)| calls.run(&bumpalo::Bump::new()));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Calls(Vec<Call>);

impl Calls {
    /// A sequence of these calls. When it runs, any block that is left at the end is freed.
    ///
    /// ```
    /// use govec::check::op::*;
    ///
    /// let request = |size| Request { slot: 0, size, align: 64, zeroed: true };
    /// Calls::new([request(10), request(5000), request(0)]).run(govec::allocator::System);
    /// ```
    pub fn new(calls: impl IntoIterator<Item = Call>) -> Self {
        Self(Vec::from_iter(calls))
    }

    /// Makes the calls. The allocator may refuse any of them, if it leaves the old block as it was.
    ///
    /// # Panics
    /// If a block is too short, is misaligned, overlaps another, loses its contents, or is not zeroed as
    /// asked. The message ends in a test that fails in the same way, given a variable `allocator`.
    #[track_caller]
    pub fn run(&self, allocator: impl Allocator) {
        self.run_and_count_refusals(&allocator);
    }

    /// [`run`](Self::run), returning how many calls the allocator refused. This crate's tests expect
    /// none.
    #[doc(hidden)]
    #[track_caller]
    pub fn run_and_count_refusals(&self, allocator: &dyn Allocator) -> usize {
        let (mut slots, mut begun) = (Slots::new(allocator), 0);
        let result = catch(|| {
            for &call in &self.0 {
                begun += 1;
                slots.call(call);
            }
            slots.free_all();
        });
        match result {
            Ok(()) => slots.refusals,
            Err(panic) => {
                let cause = format!("after step {begun}, {}", panic.message);
                paste::fail(&cause, &Self(self.0[..begun].into()), "run(allocator)")
            }
        }
    }
}

impl fmt::Debug for Calls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        paste::write_steps(f, format_args!("Calls::new("), &self.0)
    }
}

/// It has up to 64 calls, and depends on all the rest of the input, so in a tuple it should come last.
impl<'a> arbitrary::Arbitrary<'a> for Calls {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(Self(decode::calls(input)))
    }
}

impl proptest::arbitrary::Arbitrary for Calls {
    type Parameters = ();
    type Strategy = BoxedStrategy<Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        let at =
            |scale: Scale, count| decode::step_strategy(count, move |input| Ok(scale.call(input)));
        let full = |scale: Scale| at(scale, scale.max_calls()..=scale.max_calls());
        let scales = alloc::vec![
            (6, at(Scale::Mixed, 0..=40)),
            (1, full(Scale::Large)),
            (1, full(Scale::Crowd))
        ];
        Union::new_weighted(scales).prop_map(Self).boxed()
    }
}
