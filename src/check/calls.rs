//! Checks the `Allocator` contract with sequences of raw calls, including layouts that no vector would
//! use.

use alloc::format;
use alloc::vec::Vec;
use core::alloc::Layout;
use core::fmt;
use core::ops::Range;
use core::ptr::NonNull;

use arbitrary::Unstructured;
use proptest::strategy::{BoxedStrategy, Strategy};

use super::catch::catch;
use super::op::Call;
use super::{decode, paste};
use crate::allocator::{Allocated, Allocator};

/// A sequence of calls of an allocator's methods, which checks the allocator without a vector.
///
/// arbitrary and proptest both generate it, with sizes from 0 to 16 MiB and alignments up to 16 KiB.
/// Its `Debug` form is a Rust expression.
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
        let (mut slots, mut begun) = (Slots::default(), 0);
        let free_all = (0..4).map(|slot| Call::Free { slot });
        let calls = self.0.iter().copied().inspect(|_| begun += 1).chain(free_all);
        let marked = calls.zip((1..=u8::MAX).cycle());
        match catch(|| marked.filter(|&(call, mark)| !slots.call(allocator, call, mark)).count()) {
            Ok(refusals) => refusals,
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

/// It takes the rest of the input, up to 64 calls, so in a tuple it should come last.
impl<'a> arbitrary::Arbitrary<'a> for Calls {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        decode::steps(input).map(Self)
    }
}

impl proptest::arbitrary::Arbitrary for Calls {
    type Parameters = ();
    type Strategy = BoxedStrategy<Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        decode::step_strategy().prop_map(Self).boxed()
    }
}

/// The blocks that the calls work on.
///
/// **Slot invariant.** Each block is a live block of the allocator under test, and is stored with the
/// layout that it was requested with. [`Block::paint`] has written its pattern into it.
#[derive(Default)]
struct Slots([Option<Block>; 4]);

impl Slots {
    /// Makes one call, and paints the resulting block with the pattern `mark`. Returns `false` if the
    /// allocator refused.
    fn call(&mut self, allocator: &dyn Allocator, call: Call, mark: u8) -> bool {
        let (Call::Request { slot, .. } | Call::Free { slot }) = call;
        let slot = usize::from(slot % 4);
        let old = self.0[slot].take();
        old.inspect(|old| assert!(old.is_painted_as(old), "a live block was overwritten"));
        let Call::Request { size, align, zeroed, .. } = call else {
            // SAFETY: by the slot invariant `old` is a live block of `allocator`, with its layout.
            old.inspect(|old| unsafe { allocator.deallocate(old.granted.cast(), old.layout) });
            return true;
        };
        let layout = Layout::from_size_align(size, align).expect("the call has a valid layout");
        // SAFETY: by the slot invariant `old` is a live block of `allocator`, with its layout.
        let Ok(granted) = (unsafe { request(allocator, old, layout, zeroed) }) else {
            self.0[slot] = old;
            return false;
        };

        let new = Block { granted, layout, mark };
        assert!(granted.len() >= size, "the block is too short");
        assert!(granted.addr().get().is_multiple_of(align), "the block is misaligned");
        assert!(!self.0.iter().flatten().any(|other| new.overlaps(other)), "two blocks overlap");
        old.inspect(|old| assert!(new.is_painted_as(old), "the block lost its contents"));
        if zeroed {
            // If the old block was longer than requested, the allocator may keep those extra bytes and
            // not zero them.
            let added = old.map_or(0, |old| old.granted.len()).min(size)..size;
            assert!(samples(added).all(|offset| new.byte(offset) == 0), "the block is not zeroed");
        }
        new.paint();
        self.0[slot] = Some(new);
        true
    }
}

/// Allocates a block, or grows or shrinks `old`, to the layout `new`.
///
/// # Safety
/// `old` is a live block of `allocator`, with its layout.
unsafe fn request(
    allocator: &dyn Allocator,
    old: Option<Block>,
    new: Layout,
    zeroed: bool,
) -> Allocated {
    // SAFETY: the caller promises that `old` is live. `shrink` gets only a smaller size, and `grow`
    // never does.
    unsafe {
        match old.map(|old| (old.granted.cast(), old.layout)) {
            None if zeroed => allocator.allocate_zeroed(new),
            None => allocator.allocate(new),
            Some((start, old)) if new.size() < old.size() => allocator.shrink(start, old, new),
            Some((start, old)) if zeroed => allocator.grow_zeroed(start, old, new),
            Some((start, old)) => allocator.grow(start, old, new),
        }
    }
}

/// The offsets to write and check in a range: both ends, and about 64 spread between them. That covers
/// all of a short range. Every byte of a long range would take too long.
fn samples(Range { start, end }: Range<usize>) -> impl Iterator<Item = usize> {
    let edge = (end - start).min(16);
    let spread = (start..end).step_by((end - start) / 64 + 1);
    (start..start + edge).chain(spread).chain(end - edge..end)
}

#[derive(Clone, Copy)]
struct Block {
    granted: NonNull<[u8]>,
    layout: Layout,
    mark: u8,
}

impl Block {
    fn byte(&self, offset: usize) -> u8 {
        // SAFETY: callers stay within the block, on bytes that were written or promised zero.
        unsafe { self.granted.cast::<u8>().add(offset).read() }
    }

    /// The pattern's byte at `offset`. It varies along the block, so that a copy to the wrong offset is
    /// noticed, and it is never zero.
    fn pattern_at(&self, offset: usize) -> u8 {
        ((usize::from(self.mark) + offset % 251) % 255 + 1) as u8
    }

    fn paint(&self) {
        for offset in samples(0..self.layout.size()) {
            // SAFETY: the offset is within the block.
            unsafe { self.granted.cast::<u8>().add(offset).write(self.pattern_at(offset)) };
        }
    }

    /// Whether this block holds the pattern of `painted`, as far as both reach.
    fn is_painted_as(&self, painted: &Self) -> bool {
        samples(0..painted.layout.size())
            .filter(|&offset| offset < self.layout.size())
            .all(|offset| self.byte(offset) == painted.pattern_at(offset))
    }

    fn overlaps(&self, other: &Self) -> bool {
        let start = |block: &Self| block.granted.addr().get();
        let end = |block: &Self| start(block) + block.granted.len();
        start(self).max(start(other)) < end(self).min(end(other))
    }
}
