//! A sequence of operations, as an input for a fuzz target or a property test.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use arbitrary::Unstructured;
use proptest::strategy::{BoxedStrategy, Strategy};

use super::catch::catch;
use super::decode::{self, ELEMENT_TYPES};
use super::model::elements::{self, Aligned, Counted, Tracked, Wide};
use super::model::{self, Forwarded, Rig, faults};
use super::paste::{self, name_of};
use super::refusals::Unwinding;
use super::steps::{ElementType, Op};
use super::violation::{Evidence, Violation};
use crate::GrowthPolicy;
use crate::allocator::Allocator;
use crate::policy::Growth;

/// Operations on a vector, to run on a [`GoVec`](crate::GoVec) and on std's `Vec` side by side.
///
/// arbitrary and proptest both generate it, and its `Debug` form is a Rust expression. It uses only a few
/// element sizes, and does not judge how fast a policy grows, so run [`policy`](super::policy()) too.
///
/// ```
/// use govec::allocator::Global;
/// use govec::check::Program;
/// use govec::policy::Factor;
/// use proptest::{prelude::*, test_runner::Config};
///
/// let config = Config { cases: 20, failure_persistence: None, ..Config::default() };
/// proptest!(config, |(program: Program)| program.run::<Factor<3, 2>, Global>());
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Program {
    element_type: ElementType,
    ops: Vec<Op>,
}

impl Program {
    /// The program that applies `ops` to an empty vector. [`op`](super::op) has an example.
    pub fn new(element_type: ElementType, ops: impl IntoIterator<Item = Op>) -> Self {
        Self { element_type, ops: Vec::from_iter(ops) }
    }

    /// Runs it with the policy `P` and the allocator `A`.
    ///
    /// Some operations have a bad index on purpose, so the build must let panics unwind. The allocator
    /// may refuse any request. That operation then fails without an abort, and must leave the vector
    /// valid.
    ///
    /// # Panics
    /// At the first operation whose results, elements, drops or panics differ from `Vec`'s. Also if the
    /// capacity is not the one that the policy returned, or the policy returned less than was required.
    /// The message ends in a test that fails in the same way.
    ///
    /// If `P` is [`Runtime`](crate::policy::Runtime), no other thread may change it meanwhile, and that
    /// test needs the same choice.
    #[track_caller]
    pub fn run<P: GrowthPolicy, A: Allocator + Clone + Default>(&self) {
        let call = || format!("run::<{}, {}>()", name_of::<P>(), name_of::<A>());
        self.run_forwarded::<P>(A::default(), call);
    }

    /// [`run`](Self::run), with the allocator passed as a value. A reference to any allocator will do.
    ///
    /// # Panics
    /// As `run` does. The test in the message needs a variable `allocator`.
    ///
    /// ```
    /// use govec::check::op::*;
    ///
    /// let arena = bumpalo::Bump::new();
    /// Program::new(OneByte, [Resize(100, 7), Cloned]).run_in::<govec::policy::Go1_22>(&arena);
    /// assert!(arena.allocated_bytes() >= 200);
    /// ```
    #[track_caller]
    pub fn run_in<P: GrowthPolicy>(&self, allocator: impl Allocator + Clone) {
        let call = || format!("run_in::<{}>(allocator)", name_of::<P>());
        self.run_forwarded::<P>(allocator, call);
    }

    /// Runs it with `P` behind [`Forwarded`], so that all policies share one copy of the model. `call` is
    /// how a test would run it again.
    #[track_caller]
    fn run_forwarded<P: GrowthPolicy>(
        &self,
        allocator: impl Allocator + Clone,
        call: impl FnOnce() -> String,
    ) {
        Forwarded::to::<P>();
        let run = match self.element_type {
            ElementType::OneByte => model::run::<u8, _>,
            ElementType::ThreeBytes => model::run::<[u8; 3], _>,
            ElementType::EightBytes => model::run::<Tracked, _>,
            ElementType::TwentyFourBytes => model::run::<Wide, _>,
            ElementType::OverAligned => model::run::<Aligned, _>,
            ElementType::ZeroSized => model::run::<Counted, _>,
        };
        let rig = Unwinding(allocator);
        let mut begun = 0;
        let mut steps = self.ops.iter().inspect(|_| begun += 1).map(|&op| (op, None));
        let result = catch(|| run(&rig, &mut steps));
        elements::reset();
        faults::reset();
        if let Err(panic) = result {
            let shortened = Self::new(self.element_type, self.ops[..begun].iter().copied());
            paste::fail(&format!("in step {begun}, {}", panic.message), &shortened, &call());
        }
    }
}

/// A user's policy and allocator, of which nothing is known but their traits.
impl<A: Allocator + Clone> Rig for Unwinding<A> {
    type Policy = Forwarded;
    type Allocator = Self;

    fn allocator(&self) -> Self {
        self.clone()
    }

    /// Asks the policy directly, because a vector would silently raise an answer that is too little.
    fn expected(&self, growth: Growth) -> usize {
        let answer = Forwarded::next_capacity(growth);
        let evidence = Evidence::TooLittle { answer };
        assert!(answer >= growth.required, "{}", Violation { growth, evidence });
        answer
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        paste::write_steps(f, format_args!("Program::new({:?}, ", self.element_type), &self.ops)
    }
}

/// It takes the rest of the input, up to 64 operations, so in a tuple it should come last.
impl<'a> arbitrary::Arbitrary<'a> for Program {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(Self { element_type: *input.choose(ELEMENT_TYPES)?, ops: decode::steps(input)? })
    }
}

/// It shrinks towards fewer and simpler operations, with smaller arguments.
impl proptest::arbitrary::Arbitrary for Program {
    type Parameters = ();
    type Strategy = BoxedStrategy<Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        (
            decode::step_strategy(0..=40, |input| input.arbitrary()),
            proptest::sample::select(ELEMENT_TYPES),
        )
            .prop_map(|(ops, element_type)| Self { element_type, ops })
            .boxed()
    }
}
