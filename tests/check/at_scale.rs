//! An allocator whose flaw shows only with many blocks or with large ones. tests/outside/fuzz.sh gives
//! it to cargo-fuzz too.

use std::alloc::Layout;
use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use bumpalo::Bump;
use govec::allocator::Allocator;
use govec::allocator_api2::alloc::AllocError;

type Allocated = Result<NonNull<[u8]>, AllocError>;

const MIB: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    /// From 4096 live blocks on, it hands out the last one again.
    TableOverflows,
    /// A free list that has reached 1000 blocks stops removing those that it hands out.
    FreeListSticks,
    /// Growing a block copies no more than 40 MiB.
    CopiesTooLittle,
    /// Growing a block from 8 MiB or more to between 32 and 40 MiB does not zero the new part.
    LeavesDirt,
}

/// Each flaw, with what `Calls` says of it.
pub const FLAWS: [(Flaw, &str); 4] = [
    (Flaw::TableOverflows, "two blocks overlap"),
    (Flaw::FreeListSticks, "two blocks overlap"),
    (Flaw::CopiesTooLittle, "the block lost its contents"),
    (Flaw::LeavesDirt, "the block is not zeroed"),
];

pub struct Pool {
    flaw: Flaw,
    memory: Bump,
    live: Cell<usize>,
    last: Cell<Option<(NonNull<u8>, Layout)>>,
    freed: RefCell<Vec<(NonNull<u8>, Layout)>>,
}

impl Pool {
    pub fn new(flaw: Flaw) -> Self {
        let (memory, live, last, freed) = Default::default();
        Self { flaw, memory, live, last, freed }
    }
}

// SAFETY: each block lies in the `Bump`, and has the layout asked for. The flaws break the rest of the
// contract on purpose, so the pool is given only to `Calls`, which treats a block as plain bytes.
unsafe impl Allocator for Pool {
    fn allocate(&self, layout: Layout) -> Allocated {
        let mut freed = self.freed.borrow_mut();
        let reused = match self.flaw {
            Flaw::TableOverflows if self.live.get() >= 4096 => self.last.get(),
            Flaw::FreeListSticks if freed.len() >= 1000 => freed.last().copied(),
            _ => freed.pop(),
        };
        let reused = reused.filter(|block| block.1 == layout).map(|block| block.0);
        let start = reused.unwrap_or_else(|| self.memory.alloc_layout(layout));
        self.live.set(self.live.get() + 1);
        self.last.set(Some((start, layout)));
        Ok(NonNull::slice_from_raw_parts(start, layout.size()))
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        self.live.set(self.live.get() - 1);
        self.freed.borrow_mut().push((block, layout));
    }

    unsafe fn grow(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        let limit = if self.flaw == Flaw::CopiesTooLittle { 40 * MIB } else { usize::MAX };
        let (start, copied) = (self.memory.alloc_layout(new), old.size().min(limit));
        // SAFETY: both blocks have at least `old.size()` bytes, and the new one overlaps no other.
        unsafe {
            block.copy_to_nonoverlapping(start, copied);
            start.add(copied).write_bytes(0, old.size() - copied);
        }
        Ok(NonNull::slice_from_raw_parts(start, new.size()))
    }

    unsafe fn grow_zeroed(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
        let is_dirty = self.flaw == Flaw::LeavesDirt
            && old.size() >= 8 * MIB
            && (32 * MIB..=40 * MIB).contains(&new.size());
        // SAFETY: the caller's promises are those of `grow`, whose block has `new.size()` bytes.
        unsafe {
            let grown = self.grow(block, old, new)?;
            let added = grown.cast::<u8>().add(old.size());
            added.write_bytes(is_dirty.into(), new.size() - old.size());
            Ok(grown)
        }
    }
}
