//! `check::Calls` and `check::Program` pass sound allocators, and catch flawed ones.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::NonNull;

use bumpalo::Bump;
use govec::allocator::{Allocator, System};
use govec::allocator_api2::alloc::AllocError;
use govec::check::op::*;
use govec::policy::Go1_22;
use govec_testkit::faults::catch;
use govec_testkit::ledger::{Habits, Ledger};
use proptest::prelude::{Strategy, any};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::at_scale::{FLAWS, Pool};
use crate::failure;
use crate::programs::steps_of;

type Allocated = Result<NonNull<[u8]>, AllocError>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Flaw {
    None,
    LosesTheLastByte,
    Misaligns,
    Overlaps,
    DoesNotZero,
    TooShort,
}

/// An arena with a chosen flaw, which refuses blocks above `limit`, and one request in `period`.
/// Whatever the flaw, each block lies in memory that the arena owns.
struct Arena {
    flaw: Flaw,
    limit: usize,
    period: usize,
    requests: Cell<usize>,
    memory: Bump,
    last: Cell<Option<NonNull<[u8]>>>,
}

impl Arena {
    fn new(flaw: Flaw) -> Self {
        let (requests, memory, last) = Default::default();
        Self { flaw, limit: 1 << 23, period: usize::MAX, requests, memory, last }
    }
}

// SAFETY: without a flaw, each block is a new allocation of the `Bump`. With a flaw, the arena
// breaks the contract on purpose. It is then given only to checks that treat a block as plain
// bytes.
unsafe impl Allocator for Arena {
    fn allocate(&self, layout: Layout) -> Allocated {
        self.requests.set(self.requests.get() + 1);
        if layout.size() > self.limit || self.requests.get().is_multiple_of(self.period) {
            return Err(AllocError);
        }
        let fits = |last: &NonNull<[u8]>| {
            last.len() >= layout.size() && last.addr().get().is_multiple_of(layout.align())
        };
        if let Some(last) = self.last.get().filter(|last| self.flaw == Flaw::Overlaps && fits(last))
        {
            return Ok(last);
        }
        let padded = Layout::from_size_align(layout.size() + 1, layout.align()).unwrap();
        let start = self.memory.alloc_layout(padded);
        // SAFETY: the block has `padded.size()` bytes. That is one more than `layout` needs, so the
        // start may move by one.
        let start = unsafe {
            start.write_bytes(0xAA, padded.size());
            start.add(usize::from(self.flaw == Flaw::Misaligns))
        };
        let len = layout.size().saturating_sub(usize::from(self.flaw == Flaw::TooShort));
        self.last.set(Some(NonNull::slice_from_raw_parts(start, len)));
        self.last.get().ok_or(AllocError)
    }

    fn allocate_zeroed(&self, layout: Layout) -> Allocated {
        let count = if self.flaw == Flaw::DoesNotZero { 0 } else { layout.size() };
        // SAFETY: the block has `layout.size()` bytes, and `count` is no larger.
        self.allocate(layout).inspect(|block| unsafe { block.cast::<u8>().write_bytes(0, count) })
    }

    unsafe fn deallocate(&self, _: NonNull<u8>, _: Layout) {}

    unsafe fn grow(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        let count = old.size().saturating_sub(usize::from(self.flaw == Flaw::LosesTheLastByte));
        // SAFETY: both blocks have at least `old.size()` bytes, and `count` is no larger.
        self.allocate(new).inspect(|grown| unsafe { block.copy_to(grown.cast(), count) })
    }

    unsafe fn grow_zeroed(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        self.last.take();
        // SAFETY: both blocks have at least `old.size()` bytes.
        self.allocate_zeroed(new)
            .inspect(|grown| unsafe { block.copy_to(grown.cast(), old.size()) })
    }

    unsafe fn shrink(&self, block: NonNull<u8>, _: Layout, new: Layout) -> Allocated {
        // SAFETY: both blocks have at least `new.size()` bytes.
        self.allocate(new).inspect(|shrunk| unsafe { block.copy_to(shrunk.cast(), new.size()) })
    }
}

#[test]
fn sound_allocators_pass_even_if_they_refuse_or_grant_extra() {
    assert_eq!(failure(50, |calls: &Calls| calls.run(System)), None);
    assert_eq!(failure(30, |calls: &Calls| calls.run(Arena::new(Flaw::None))), None);
    assert_eq!(failure(50, |program: &Program| program.run_in::<Go1_22>(&Bump::new())), None);
    Ledger::reset(Habits { grants_extra: true, ..Habits::default() });
    assert_eq!(failure(50, Program::run::<Go1_22, Ledger>), None);
    assert_eq!(Ledger::live_blocks(), 0);
}

#[test]
fn each_flaw_is_caught_by_name_in_a_few_calls() {
    for (flaw, cause, count) in [
        (Flaw::LosesTheLastByte, "the block lost its contents", 2),
        (Flaw::Misaligns, "the block is misaligned", 1),
        (Flaw::Overlaps, "two blocks overlap", 2),
        (Flaw::DoesNotZero, "the block is not zeroed", 1),
        (Flaw::TooShort, "the block is too short", 1),
    ] {
        let (calls, message) = failure(256, |calls: &Calls| calls.run(Arena::new(flaw))).unwrap();
        assert!(message.contains(cause), "{flaw:?}: {message}");
        assert_eq!(steps_of(&calls).len(), count, "{flaw:?}: {calls:?}");
    }
}

/// Nothing is shrunk, which would take seconds with such inputs.
#[test]
fn flaws_that_need_many_blocks_or_large_ones_are_caught() {
    for (flaw, cause) in FLAWS {
        let mut runner = TestRunner::deterministic();
        let panic = (0..2000).find_map(|_| {
            let calls = any::<Calls>().new_tree(&mut runner).unwrap().current();
            catch(|| calls.run(Pool::new(flaw))).err()
        });
        assert!(
            panic.as_ref().is_some_and(|panic| panic.message.contains(cause)),
            "{flaw:?}: {panic:?}"
        );
    }
}

/// A fuzzer keeps the slow inputs for their coverage, and mutates them.
#[test]
fn few_mutants_of_a_slow_input_are_slow() {
    let is_slow = |bytes: &[u8; 40]| {
        let calls: Calls = arbitrary::Unstructured::new(bytes).arbitrary().unwrap();
        format!("{calls:?}").contains("RequestMany")
    };
    let mut random = fastrand::Rng::with_seed(1);
    let slow = (0..10_000).map(|_| [(); 40].map(|()| random.u8(..))).find(is_slow).unwrap();
    let mutants = (0..2000).map(|_| {
        let mut mutant = slow;
        mutant[random.usize(..40)] ^= random.u8(1..);
        mutant
    });
    let count = mutants.filter(is_slow).count();
    assert!((1..100).contains(&count), "{count}");
}

#[test]
fn a_program_lets_the_allocator_refuse_any_operation() {
    let capped = |flaw, limit| Arena { limit, ..Arena::new(flaw) };
    for limit in [0, 40, 1000] {
        let run = |program: &Program| program.run_in::<Go1_22>(&capped(Flaw::None, limit));
        assert_eq!(failure(100, run), None, "{limit}");
    }
    for period in [2, 3, 5] {
        let arena = || Arena { period, ..Arena::new(Flaw::None) };
        assert_eq!(failure(100, |program: &Program| program.run_in::<Go1_22>(&arena())), None);
    }
    // The checks go on after a refusal.
    let refused = [TryReserve(5000), TryReserveExact(5000), Reserve(5000), Resize(2000, 1)];
    let program = Program::new(OneByte, refused.into_iter().chain([Resize(8, 1), Push(2)]));
    program.run_in::<Go1_22>(&capped(Flaw::None, 1000));
    let panic = catch(|| program.run_in::<Go1_22>(&capped(Flaw::LosesTheLastByte, 1000)));
    assert!(panic.unwrap_err().message.starts_with("in step 6, element 7"));
}

#[test]
fn a_vector_shows_a_lost_byte_too() {
    let run = |program: &Program| program.run_in::<Go1_22>(&Arena::new(Flaw::LosesTheLastByte));
    let (program, message) = failure(256, run).unwrap();
    assert!(message.contains("element"), "{message}");
    assert!(steps_of(&program).len() <= 3, "{program:?}");
}
