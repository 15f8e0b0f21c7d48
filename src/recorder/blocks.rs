//! The heap blocks that are alive. This is the recorder's only table whose size has no bound, so
//! its entries are kept small.

use std::alloc::System;

use hashbrown::HashTable;

use super::ledger::Holding;
use super::life::Life;
use super::stacks::StackId;
use crate::events::mix;
use crate::system::SystemVec;

/// One live block of the watched program's heap.
#[derive(Default)]
pub(super) struct Block {
    pub(super) address: u64,
    pub(super) bytes: u64,
    /// The stack of the last allocator call for this block.
    pub(super) stack: StackId,
    /// The number of the thread that made the last allocator call for this block.
    pub(super) thread: u16,
    /// Whether the last call allocated a new block for something other than a vector. `vec![a, b]`
    /// allocates a box and then turns it into a vector, which then claims the call as its first
    /// growth.
    pub(super) is_call_unclaimed: bool,
    /// The vector that owns the block, if any.
    pub(super) vector: Option<Life>,
}

impl Block {
    /// The block's size, with its stack as the owner in the heap's ledger.
    pub(super) fn holding(&self) -> Holding {
        Holding { owner: self.stack, bytes: self.bytes }
    }
}

// The manual promises at most 200 bytes of memory for each live block. Beside the `Block` itself,
// `by_address` takes up to 17 bytes for each, and `vacant` takes 4.
const _: () = assert!(size_of::<Block>() <= 176);

/// A map from addresses to live blocks.
pub(super) struct Blocks {
    /// The blocks are in this array, and the hash table has only their indices. That saves memory:
    /// an array's unused capacity is never touched, but a hash table's is.
    slots: SystemVec<Block>,
    /// The indices in `slots` that are free for reuse.
    vacant: SystemVec<u32>,
    by_address: HashTable<u32, System>,
    /// The blocks that are being resized, each with the thread that resizes it. They are out of
    /// `by_address`, because the allocator may give the old address to another thread meanwhile.
    aside: SystemVec<(u64, Block)>,
}

impl Blocks {
    pub(super) const fn new() -> Self {
        Self {
            slots: SystemVec::new_in(System),
            vacant: SystemVec::new_in(System),
            by_address: HashTable::new_in(System),
            aside: SystemVec::new_in(System),
        }
    }

    #[inline]
    pub(super) fn at(&mut self, address: u64) -> Option<&mut Block> {
        let is_match = |&slot: &u32| self.slots[slot as usize].address == address;
        let slot = *self.by_address.find(mix(address), is_match)?;
        Some(&mut self.slots[slot as usize])
    }

    #[inline]
    pub(super) fn vector_at(&mut self, address: u64) -> Option<&mut Life> {
        self.at(address)?.vector.as_mut()
    }

    /// Every live vector, including those whose block is being resized.
    pub(super) fn vectors(&self) -> impl Iterator<Item = &Life> {
        let aside = self.aside.iter().map(|(_, block)| block);
        self.slots.iter().chain(aside).filter_map(|block| block.vector.as_ref())
    }

    /// Stores a block, and returns the block that had its address before, if any. If there is no
    /// memory to store the new block, the error gives it back.
    #[expect(clippy::result_large_err, reason = "both variants hold a block")]
    #[inline]
    pub(super) fn insert(&mut self, block: Block) -> Result<Option<Block>, Block> {
        let address = block.address;
        if let Some(known) = self.at(address) {
            return Ok(Some(core::mem::replace(known, block)));
        }
        let Self { slots, vacant, by_address, .. } = self;
        let has_room = slots.len() < u32::MAX as usize
            && slots.try_reserve(1).is_ok()
            && by_address.try_reserve(1, |&slot| mix(slots[slot as usize].address)).is_ok();
        if !has_room {
            return Err(block);
        }
        let slot = vacant.pop().unwrap_or(slots.len() as u32);
        match slots.get_mut(slot as usize) {
            Some(empty) => *empty = block,
            None => slots.push(block),
        }
        by_address.insert_unique(mix(address), slot, |&slot| mix(slots[slot as usize].address));
        Ok(None)
    }

    #[inline]
    pub(super) fn remove(&mut self, address: u64) -> Option<Block> {
        let is_match = |&slot: &u32| self.slots[slot as usize].address == address;
        let (slot, _) = self.by_address.find_entry(mix(address), is_match).ok()?.remove();
        self.vacant.push(slot);
        Some(core::mem::take(&mut self.slots[slot as usize]))
    }

    /// Takes a block out of the table while this thread resizes it. An unknown block is set aside as an
    /// empty one, so that the resizing is still known to be under way.
    pub(super) fn set_aside(&mut self, thread: u64, address: u64) {
        let block = self.remove(address).unwrap_or(Block { address, ..Block::default() });
        self.aside.push((thread, block));
    }

    /// Removes and returns the block that `thread` has set aside from `address`. `None` if there is
    /// no such block, or if it was unknown or empty.
    #[inline]
    pub(super) fn take_back(&mut self, thread: u64, address: u64) -> Option<Block> {
        let is_match = |(owner, block): &(u64, Block)| *owner == thread && block.address == address;
        let (_, block) = self.aside.swap_remove(self.aside.iter().rposition(is_match)?);
        (block.bytes != 0).then_some(block)
    }

    pub(super) fn has_any_set_aside(&self) -> bool {
        !self.aside.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_that_are_gone_take_no_memory() {
        let mut blocks = Blocks::new();
        for address in 1..2000 {
            assert!(matches!(blocks.insert(Block { address, ..Block::default() }), Ok(None)));
            assert_eq!(blocks.remove(address.wrapping_sub(10)).is_some(), address > 10);
        }
        assert!(blocks.slots.len() == 11 && blocks.by_address.capacity() < 64);
    }
}
