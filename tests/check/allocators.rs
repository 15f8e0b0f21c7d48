//! `check::Calls` and `check::Program` pass sound allocators, and catch flawed ones.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::NonNull;

use bumpalo::Bump;
use govec::allocator::{Allocator, System};
use govec::allocator_api2::alloc::AllocError;
use govec::check::{Calls, Program};
use govec::policy::Go1_22;
use govec_testkit::ledger::{Habits, Ledger};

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

/// An arena with a chosen flaw, which refuses blocks above 8 MiB. Whatever the flaw, each block
/// lies in memory that the arena owns.
struct Arena {
    flaw: Flaw,
    memory: Bump,
    last: Cell<Option<NonNull<[u8]>>>,
}

impl Arena {
    fn new(flaw: Flaw) -> Self {
        Self { flaw, memory: Bump::new(), last: Cell::new(None) }
    }
}

// SAFETY: without a flaw, each block is a new allocation of the `Bump`. With a flaw, the arena
// breaks the contract on purpose. It is then given only to checks that treat a block as plain
// bytes.
unsafe impl Allocator for Arena {
    fn allocate(&self, layout: Layout) -> Allocated {
        if layout.size() > 1 << 23 {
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

#[test]
fn a_vector_shows_a_lost_byte_too() {
    let run = |program: &Program| program.run_in::<Go1_22>(&Arena::new(Flaw::LosesTheLastByte));
    let (program, message) = failure(256, run).unwrap();
    assert!(message.contains("element"), "{message}");
    assert!(steps_of(&program).len() <= 3, "{program:?}");
}
