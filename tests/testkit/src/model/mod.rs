//! Runs the library's model on the built-in policies. It adds a reference for their capacities, a
//! ledger of blocks, and injected faults.

mod policies;

use std::alloc::Layout;
use std::any::TypeId;

use arbitrary::Arbitrary;
use govec::allocator::{AppendHeap, ConstAllocator, Global};
use govec::check::model::{self, Ours, Rig};
use govec::check::op::Op;
use govec::govec;
use govec::policy::Growth;

pub use self::policies::{Chosen, Policy};
use crate::elements::{self, Aligned, Counted, Element, Owning, Tracked, Wide};
use crate::faults::{Fault, Site};
use crate::ledger::{Habits, Ledger};

/// The element type and the allocator. The kinds that name an allocator test the paths that lend the
/// block to std's `Vec`, and the others run on the [`Ledger`].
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
    TwentyFourBytesOnAppendHeap,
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
        let (op, fault): (Op, Option<[u8; 2]>) = input.arbitrary()?;
        let fault = fault.map(|[site, n]| {
            (Site::ALL[usize::from(site) % Site::ALL.len()], usize::from((n % 16) >> (n / 64)))
        });
        Ok(Self { op, fault })
    }
}

impl Setup {
    /// Runs the steps and panics at the first difference. Returns whether the last step's fault
    /// happened.
    pub fn run(self, steps: &[Step]) -> bool {
        self.policy.choose();
        Ledger::reset(self.habits);
        let (ledger, global) = (&Checked(self.policy, Ledger), &Checked(self.policy, Global));
        let steps = &mut steps.iter().map(|step| (step.op, step.fault));
        let fired = match self.kind {
            Kind::ZeroSized => model::run::<Counted, _>(ledger, steps),
            Kind::OneByte => model::run::<u8, _>(ledger, steps),
            Kind::ThreeBytes => model::run::<[u8; 3], _>(ledger, steps),
            Kind::EightBytes => model::run::<Tracked, _>(ledger, steps),
            Kind::TwentyFourBytes => model::run::<Wide, _>(ledger, steps),
            Kind::OverAligned => model::run::<Aligned, _>(ledger, steps),
            Kind::HeapOwning => model::run::<Owning, _>(ledger, steps),
            Kind::OneByteOnGlobal => model::run::<u8, _>(global, steps),
            Kind::HeapOwningOnGlobal => model::run::<Owning, _>(global, steps),
            Kind::ZeroSizedOnGlobal => model::run::<Counted, _>(global, steps),
            Kind::ThreeBytesOnGlobal => model::run::<[u8; 3], _>(global, steps),
            // AppendHeap exposes provenance, which would keep the model out of Miri's strict mode.
            Kind::TwentyFourBytesOnAppendHeap if cfg!(miri) => false,
            Kind::TwentyFourBytesOnAppendHeap => {
                model::run::<Wide, _>(&Checked(self.policy, AppendHeap), steps)
            }
        };
        assert_eq!(Ledger::live_blocks(), 0, "a block leaked");
        elements::reset();
        fired
    }
}

/// A rig whose capacities are checked against the reference, and whose blocks against the ledger.
struct Checked<A>(Policy, A);

impl<A: ConstAllocator + Clone + 'static> Rig for Checked<A> {
    type Policy = Chosen;
    type Allocator = A;

    fn allocator(&self) -> A {
        self.1.clone()
    }

    fn expected(&self, growth: Growth) -> usize {
        self.0.expected(growth.len, growth.capacity, growth.required, growth.element_size)
    }

    fn repeat<T: Clone>(&self, element: T, count: usize) -> Ours<T, Self> {
        govec![element; count]
    }

    fn collect<T: Element>(&self, items: impl Iterator<Item = T>) -> Ours<T, Self> {
        items.collect()
    }

    fn check_block(&self, start: *const u8, layout: Layout) {
        if TypeId::of::<A>() == TypeId::of::<Ledger>() {
            let layout = Some(layout).filter(|layout| layout.size() != 0);
            assert_eq!(Ledger::layout_at(start), layout, "the capacity misstates the block");
            assert_eq!(Ledger::live_blocks(), usize::from(layout.is_some()), "a block leaked");
        }
    }
}
