//! The `Allocator` contract, on sequences of raw calls with layouts that no vector would use.

use std::alloc::Layout;
use std::ptr::NonNull;

use arbitrary::Arbitrary;
use govec::allocator::Allocator;

/// A size next to a power of two up to 16 MiB, or a quarter of the way between two.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Shape {
    size_log: u8,
    quarters: u8,
    nudge: i8,
    align_log: u8,
}

impl Shape {
    fn layout(self) -> Layout {
        let most_log = if cfg!(miri) { 12 } else { 24 };
        let size = ((4 + usize::from(self.quarters % 4)) << (self.size_log % most_log)) / 4;
        let align_log = if self.align_log < 160 { 3 } else { self.align_log % 15 };
        Layout::from_size_align(size.saturating_add_signed((self.nudge % 3).into()), 1 << align_log)
            .unwrap()
    }
}

/// Resizes the block in a slot, allocating it if there is none, or frees it if `shape` is `None`.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Call {
    slot: u8,
    zeroed: bool,
    shape: Option<Shape>,
}

struct Block {
    start: NonNull<u8>,
    layout: Layout,
    mark: u8,
}

impl Block {
    /// Both ends and a spread between: every byte would take too long.
    fn probes(size: usize) -> impl Iterator<Item = usize> {
        (0..size.min(16))
            .chain((0..size).step_by(size / 8 + 1))
            .chain(size.saturating_sub(16)..size)
    }

    fn byte(&self, offset: usize) -> u8 {
        // SAFETY: callers stay within the block, on bytes that were written or promised zero.
        unsafe { self.start.add(offset).read() }
    }

    fn paint(&self) {
        // SAFETY: the offsets are within the block.
        Self::probes(self.layout.size())
            .for_each(|offset| unsafe { self.start.add(offset).write(self.mark) });
    }

    fn assert_painted_as(&self, painted: &Self) {
        let mut kept =
            Self::probes(painted.layout.size()).filter(|&offset| offset < self.layout.size());
        assert!(kept.all(|offset| self.byte(offset) == painted.mark), "contents were lost");
    }

    fn overlaps(&self, other: &Self) -> bool {
        let end = |block: &Self| block.start.addr().get() + block.layout.size();
        self.start.max(other.start).addr().get() < end(self).min(end(other))
    }
}

pub fn run(allocator: &impl Allocator, calls: &[Call]) {
    let mut slots: [Option<Block>; 4] = Default::default();
    let free_all = (0..4).map(|slot| Call { slot, zeroed: false, shape: None });
    for (index, call) in calls.iter().copied().chain(free_all).enumerate() {
        let slot = usize::from(call.slot % 4);
        let old = slots[slot].take();
        old.iter().for_each(|old| old.assert_painted_as(old));
        let Some(layout) = call.shape.map(Shape::layout) else {
            // SAFETY: the block is live and has this layout.
            old.inspect(|old| unsafe { allocator.deallocate(old.start, old.layout) });
            continue;
        };

        // SAFETY: the block is live and has this layout, and the method suits the direction.
        let block = unsafe {
            match &old {
                None if call.zeroed => allocator.allocate_zeroed(layout),
                None => allocator.allocate(layout),
                Some(old) if layout.size() < old.layout.size() => {
                    allocator.shrink(old.start, old.layout, layout)
                }
                Some(old) if call.zeroed => allocator.grow_zeroed(old.start, old.layout, layout),
                Some(old) => allocator.grow(old.start, old.layout, layout),
            }
        };
        let block = block.expect("there is enough memory");
        let new = Block { start: block.cast(), layout, mark: index as u8 | 1 };
        assert!(block.len() >= layout.size());
        assert_eq!(new.start.addr().get() % layout.align(), 0);
        assert!(!slots.iter().flatten().any(|other| new.overlaps(other)));
        old.iter().for_each(|old| new.assert_painted_as(old));
        if call.zeroed {
            let from = old.map_or(0, |old| old.layout.size());
            let mut added = Block::probes(layout.size().saturating_sub(from));
            assert!(added.all(|offset| new.byte(from + offset) == 0), "a zeroed block is not zero");
        }
        new.paint();
        slots[slot] = Some(new);
    }
}
