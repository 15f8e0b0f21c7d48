//! `GoVec` and std's `Vec` side by side, compared after every step.

mod inputs;
mod ops;
mod policies;

use std::alloc::Layout;
use std::any::TypeId;

use arbitrary::Arbitrary;
use govec::GoVec;
use govec::allocator::{ConstAllocator, Global};

use self::inputs::Ending;
pub use self::inputs::{Count, Feed, Hint};
pub use self::ops::Op;
use self::ops::{Shape, Side};
pub use self::policies::{Chosen, Policy};
use crate::elements::{self, Aligned, Counted, Element, Owning, Tracked, Wide, keys, live};
use crate::faults::{Fault, Panic, Site, assert_no_violation, catch_with};
use crate::ledger::{Habits, Ledger};

/// The element type. Those on the global allocator are lent to std, and the rest run under the ledger.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Kind {
    ZeroSized,
    OneByte,
    ThreeBytes,
    EightBytes,
    TwentyFourBytes,
    OverAligned,
    HeapOwning,
    OneByteOnGlobal,
    HeapOwningOnGlobal,
    ZeroSizedOnGlobal,
    ThreeBytesOnGlobal,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Setup {
    pub kind: Kind,
    pub policy: Policy,
    pub habits: Habits,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub op: Op,
    pub fault: Option<Fault>,
}

impl From<Op> for Step {
    fn from(op: Op) -> Self {
        Self { op, fault: None }
    }
}

impl Arbitrary<'_> for Step {
    fn arbitrary(input: &mut arbitrary::Unstructured) -> arbitrary::Result<Self> {
        let (op, fault): (Op, Option<(Site, u8)>) = input.arbitrary()?;
        Ok(Self { op, fault: fault.map(|(site, n)| (site, usize::from((n % 16) >> (n / 64)))) })
    }
}

/// Longer vectors are cut back, to keep a step quick.
const MOST_ELEMENTS: usize = 5000;

impl Setup {
    /// Runs the steps and panics at the first difference. Returns whether the last one's fault fired.
    pub fn run(self, steps: &[Step]) -> bool {
        self.policy.choose();
        Ledger::reset(self.habits);
        let fired = match self.kind {
            Kind::ZeroSized => run::<Counted, Ledger>(steps),
            Kind::OneByte => run::<u8, Ledger>(steps),
            Kind::ThreeBytes => run::<[u8; 3], Ledger>(steps),
            Kind::EightBytes => run::<Tracked, Ledger>(steps),
            Kind::TwentyFourBytes => run::<Wide, Ledger>(steps),
            Kind::OverAligned => run::<Aligned, Ledger>(steps),
            Kind::HeapOwning => run::<Owning, Ledger>(steps),
            Kind::OneByteOnGlobal => run::<u8, Global>(steps),
            Kind::HeapOwningOnGlobal => run::<Owning, Global>(steps),
            Kind::ZeroSizedOnGlobal => run::<Counted, Global>(steps),
            Kind::ThreeBytesOnGlobal => run::<[u8; 3], Global>(steps),
        };
        assert_no_violation();
        assert_eq!(Ledger::live_blocks(), 0, "a block leaked");
        elements::reset();
        fired
    }
}

fn run<T: Element, A: ConstAllocator + Clone + 'static>(steps: &[Step]) -> bool {
    let mut pair = Pair::<T, A> { ours: GoVec::new(), theirs: Vec::new() };
    let fired = steps.iter().fold(false, |_, &step| pair.step(step));
    let (before, held) = (live(), counted::<T>(pair.ours.len() + pair.theirs.len()));
    drop(pair);
    assert_eq!(before - live(), held, "the vectors did not drop exactly their elements");
    fired
}

fn counted<T>(elements: usize) -> usize {
    if std::mem::needs_drop::<T>() { elements } else { 0 }
}

/// All that one side showed in one step.
#[derive(Debug)]
struct Outcome {
    results: Vec<usize>,
    panic: Option<Panic>,
    fault_fired: bool,
    contents: Vec<u8>,
    /// Elements that this step left alive but not in the vector. Negative means dropped too often.
    leaked: isize,
}

fn observe<T: Element>(vec: &mut (impl Side<T> + AsRef<[T]>), step: Step) -> Outcome {
    let outside = |vec: &[T]| live() as isize - counted::<T>(vec.len()) as isize;
    let outside_before = outside(vec.as_ref());
    let mut results = Vec::new();
    let (result, fault_fired) = catch_with(step.fault, || vec.apply(step.op, &mut results));
    let contents = keys(vec.as_ref());
    assert_no_violation();
    Outcome {
        results,
        panic: result.err(),
        fault_fired,
        contents,
        leaked: outside(vec.as_ref()) - outside_before,
    }
}

struct Pair<T, A: ConstAllocator> {
    ours: GoVec<T, Chosen, A>,
    theirs: Vec<T>,
}

impl<T: Element, A: ConstAllocator + Clone + 'static> Pair<T, A> {
    fn step(&mut self, step: Step) -> bool {
        self.ours.truncate(MOST_ELEMENTS);
        self.theirs.truncate(MOST_ELEMENTS);
        let (policy, start) = (policies::CHOSEN.get(), self.ours.as_ptr());
        let before = Shape {
            policy,
            element_size: size_of::<T>(),
            len: self.ours.len(),
            capacity: self.ours.capacity(),
        };
        Ledger::refuse_on_fault(step.op.can_return_an_error());

        let ours = observe(&mut self.ours, step);
        let is_unmoved = (self.ours.as_ptr(), self.ours.capacity()) == (start, before.capacity);
        let failed = ours.panic.is_some() || (step.op.can_return_an_error() && ours.results == [0]);
        self.check_block();

        if ours.fault_fired && matches!(step.fault, Some((Site::Policy | Site::Allocator, _))) {
            // `Vec` cannot be made to fail like this, so the rules are spelled out.
            assert!(failed, "{step:?}: the failure did not surface");
            // Rust leaks a return value when a local's drop panics, as a splice's does after `last`.
            let in_flight =
                matches!(step.op, Op::Splice(_, _, usage) if usage.ending == Ending::Last);
            assert!((0..=in_flight.into()).contains(&ours.leaked), "{step:?}: {ours:?}");
            if !step.op.may_stop_halfway() {
                assert!(is_unmoved, "{step:?}");
                assert_eq!(ours.contents, keys(&self.theirs), "{step:?}");
            }
            self.theirs = ours.contents.iter().copied().map(T::new).collect();
            return true;
        }

        let theirs = observe(&mut self.theirs, step);
        assert_eq!(
            ours.panic.is_some(),
            theirs.panic.is_some(),
            "{step:?}: {:?} against {:?}",
            ours.panic,
            theirs.panic
        );
        assert_eq!(ours.results, theirs.results, "{step:?}");
        assert_eq!(ours.contents, theirs.contents, "{step:?}");
        assert!(
            (0..=theirs.leaked).contains(&ours.leaked),
            "{step:?}: {ours:?} against {theirs:?}"
        );
        if size_of::<T>() == 0 {
            assert_eq!(self.ours.capacity(), usize::MAX);
        } else if !failed {
            assert_eq!(self.ours.capacity(), before.capacity_after(step.op), "{step:?}");
        } else if !ours.fault_fired {
            assert!(is_unmoved, "{step:?}: bad input changed the vector");
        }
        ours.fault_fired
    }

    fn check_block(&self) {
        let (start, capacity) = (self.ours.as_ptr(), self.ours.capacity());
        assert!(start.is_aligned() && self.ours.len() <= capacity);
        if TypeId::of::<A>() == TypeId::of::<Ledger>() {
            let layout = Layout::array::<T>(capacity).ok().filter(|layout| layout.size() != 0);
            assert_eq!(Ledger::layout_at(start), layout, "the capacity misstates the block");
            assert_eq!(Ledger::live_blocks(), usize::from(layout.is_some()), "a block leaked");
        }
    }
}
