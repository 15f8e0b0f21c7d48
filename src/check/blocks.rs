//! Makes calls of an allocator, and checks each block that it returns.

use alloc::vec::Vec;
use core::alloc::Layout;
use core::ops::Range;
use core::ptr::NonNull;

use super::steps::Call;
use crate::allocator::Allocator;

/// The blocks that the calls work on.
///
/// **Slot invariant.** Each block is a live block of the allocator under test, and is stored with the
/// layout that it was requested with. [`PaintedBlock::paint`] has written its pattern into it.
pub(super) struct Slots<'a> {
    allocator: &'a dyn Allocator,
    /// The numbered slots, and then those of the crowd.
    blocks: Vec<Option<PaintedBlock>>,
    /// The pattern of the block that was painted last.
    mark: u8,
    pub(super) refusals: usize,
}

const NUMBERED: usize = 4;

impl<'a> Slots<'a> {
    pub(super) fn new(allocator: &'a dyn Allocator) -> Self {
        Self { allocator, blocks: alloc::vec![None; NUMBERED], mark: 0, refusals: 0 }
    }

    pub(super) fn call(&mut self, call: Call) {
        let layout = |size, align| {
            Layout::from_size_align(size, align).expect("the call has a valid layout")
        };
        let crowd = NUMBERED..self.blocks.len();
        match call {
            Call::Request { slot, size, align, zeroed } => {
                self.request(usize::from(slot) % NUMBERED, layout(size, align), zeroed);
            }
            Call::RequestMany { count, size, align, zeroed } => {
                self.blocks.resize(crowd.end.max(NUMBERED + count), None);
                let layout = layout(size, align);
                (NUMBERED..NUMBERED + count).for_each(|slot| self.request(slot, layout, zeroed));
            }
            Call::Recycle { every } => {
                let slots = crowd.step_by(every.max(1));
                let freed = Vec::from_iter(slots.filter_map(|slot| Some((slot, self.free(slot)?))));
                freed.into_iter().for_each(|(slot, layout)| self.request(slot, layout, false));
            }
            Call::Free { slot } => _ = self.free(usize::from(slot) % NUMBERED),
            Call::FreeMany { every } => {
                crowd.step_by(every.max(1)).rev().for_each(|slot| _ = self.free(slot));
            }
        }
        // Only a new block can overlap another.
        if !matches!(call, Call::Free { .. } | Call::FreeMany { .. }) {
            self.assert_apart();
        }
    }

    pub(super) fn free_all(&mut self) {
        (0..self.blocks.len()).for_each(|slot| _ = self.free(slot));
    }

    fn take(&mut self, slot: usize) -> Option<PaintedBlock> {
        let block = self.blocks[slot].take()?;
        assert!(block.is_painted_as(&block), "a live block was overwritten");
        Some(block)
    }

    /// Frees the slot's block, if it has one, and returns its layout.
    fn free(&mut self, slot: usize) -> Option<Layout> {
        let block = self.take(slot)?;
        // SAFETY: by the slot invariant it is a live block of the allocator, with its layout.
        unsafe { self.allocator.deallocate(block.granted.cast(), block.layout) };
        Some(block.layout)
    }

    /// Allocates or resizes the slot's block, and paints it.
    fn request(&mut self, slot: usize, layout: Layout, zeroed: bool) {
        let old = self.take(slot);
        let allocator = self.allocator;
        // SAFETY: by the slot invariant `old` is a live block of the allocator, with its layout.
        // `shrink` gets only a smaller size, and `grow` never does.
        let answer = unsafe {
            match old.map(|old| (old.granted.cast(), old.layout)) {
                None if zeroed => allocator.allocate_zeroed(layout),
                None => allocator.allocate(layout),
                Some((at, old)) if layout.size() < old.size() => allocator.shrink(at, old, layout),
                Some((at, old)) if zeroed => allocator.grow_zeroed(at, old, layout),
                Some((at, old)) => allocator.grow(at, old, layout),
            }
        };
        let Ok(granted) = answer else {
            self.blocks[slot] = old;
            self.refusals += 1;
            return;
        };

        self.mark = self.mark.wrapping_add(1);
        let spread = if slot < NUMBERED { 64 } else { 4 };
        let new = PaintedBlock { granted, layout, mark: self.mark, spread };
        let size = layout.size();
        assert!(granted.len() >= size, "the block is too short");
        assert!(granted.addr().get().is_multiple_of(layout.align()), "the block is misaligned");
        old.inspect(|old| assert!(new.is_painted_as(old), "the block lost its contents"));
        if zeroed {
            // If the old block was longer than requested, the allocator may keep those extra bytes and
            // not zero them.
            let added = old.map_or(0, |old| old.granted.len()).min(size)..size;
            assert!(new.all_samples(added, |at| new.byte(at) == 0), "the block is not zeroed");
        }
        new.paint();
        self.blocks[slot] = Some(new);
    }

    fn assert_apart(&self) {
        let granted = self.blocks.iter().flatten().map(|block| block.granted);
        let mut blocks = Vec::from_iter(granted.map(|block| (block.addr().get(), block.len())));
        blocks.retain(|&(_, len)| len != 0);
        // The stable sort is quick on addresses that mostly rise or fall.
        blocks.sort_by_key(|block| block.0);
        assert!(
            blocks.is_sorted_by(|&(start, len), next| start + len <= next.0),
            "two blocks overlap"
        );
    }
}

/// A block with a pattern in it, by which a change of its contents is noticed.
#[derive(Clone, Copy)]
struct PaintedBlock {
    granted: NonNull<[u8]>,
    layout: Layout,
    mark: u8,
    /// How many bytes are sampled between its ends. Every byte would take too long.
    spread: usize,
}

impl PaintedBlock {
    /// Whether `visit` is true of each offset to write or check in a range: both ends, and some between
    /// them. It is a plain loop, because tests spend much of their unoptimised time here.
    fn all_samples(
        &self,
        Range { start, end }: Range<usize>,
        visit: impl Fn(usize) -> bool,
    ) -> bool {
        let (edge, stride) = ((end - start).min(self.spread / 4), (end - start) / self.spread + 1);
        let run = |mut offset, end, step| {
            while offset < end && visit(offset) {
                offset += step;
            }
            offset >= end
        };
        run(start, start + edge, 1) && run(start, end, stride) && run(end - edge, end, 1)
    }

    fn byte(&self, offset: usize) -> u8 {
        // SAFETY: the block is live, and callers read only bytes that were written or promised zero.
        unsafe { (*self.granted.as_ptr())[offset] }
    }

    /// The pattern's byte at `offset`. It varies along the block, so that a copy to the wrong offset is
    /// noticed, and it is never zero.
    fn pattern_at(&self, offset: usize) -> u8 {
        ((self.mark as usize + offset % 251) % 255 + 1) as u8
    }

    fn paint(&self) {
        self.all_samples(0..self.layout.size(), |offset| {
            // SAFETY: the block is live, and no reference points into it.
            unsafe { (*self.granted.as_ptr())[offset] = self.pattern_at(offset) };
            true
        });
    }

    /// Whether this block holds the pattern of `painted`, as far as both reach.
    fn is_painted_as(&self, painted: &Self) -> bool {
        let size = self.layout.size();
        painted.all_samples(0..painted.layout.size(), |offset| {
            offset >= size || self.byte(offset) == painted.pattern_at(offset)
        })
    }
}
