//! The heap blocks that are alive. This is the recorder's only table whose size has no bound, so
//! its entries are kept small.

use core::ops::{Index, IndexMut};
use std::alloc::System;

use hashbrown::HashTable;

use super::life::Life;
use super::live_bytes::Holding;
use super::stacks::StackId;
use crate::system::SystemVec;
use crate::watch::events::mix;

/// One live block of the watched program's heap.
#[derive(Default)]
pub(super) struct LiveBlock {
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

impl LiveBlock {
    /// The block's size, with its stack as the owner.
    pub(super) fn holding(&self) -> Holding {
        Holding { owner: self.stack, bytes: self.bytes }
    }
}

// This keeps the memory for each live block under 200 bytes. Beside the `LiveBlock` itself,
// `by_address` takes up to 17 bytes for each, and `vacant` takes 4.
const _: () = assert!(size_of::<LiveBlock>() <= 176);

/// A block's place in [`Blocks`]. A block is large, so it stays there, and is changed in place.
#[derive(Clone, Copy)]
pub(super) struct Slot(u32);

/// The recorder could not get the memory to follow one more block.
pub(super) struct OutOfMemory;

/// A map from addresses to live blocks.
pub(super) struct Blocks {
    /// The blocks are in this array, and the hash table has only their slots. That saves memory:
    /// an array's unused capacity is never touched, but a hash table's is.
    slots: SystemVec<LiveBlock>,
    /// The slots that are free for reuse.
    vacant: SystemVec<Slot>,
    by_address: HashTable<Slot, System>,
    /// The block that was allocated last, with its address. Many blocks are freed before the next is
    /// allocated, so a block enters `by_address` only then.
    newest: Option<(u64, Slot)>,
    /// The blocks that are being resized, each with the thread that resizes it. They are out of
    /// `by_address`, because the allocator may give the old address to another thread meanwhile.
    aside: SystemVec<(u64, Slot)>,
}

impl Index<Slot> for Blocks {
    type Output = LiveBlock;

    #[inline]
    fn index(&self, slot: Slot) -> &LiveBlock {
        &self.slots[slot.0 as usize]
    }
}

impl IndexMut<Slot> for Blocks {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut LiveBlock {
        &mut self.slots[slot.0 as usize]
    }
}

impl Blocks {
    pub(super) const fn new() -> Self {
        Self {
            slots: SystemVec::new_in(System),
            vacant: SystemVec::new_in(System),
            by_address: HashTable::new_in(System),
            newest: None,
            aside: SystemVec::new_in(System),
        }
    }

    #[inline(always)]
    pub(super) fn at(&mut self, address: u64) -> Option<&mut LiveBlock> {
        let slot = match self.newest {
            Some((newest, slot)) if newest == address => slot,
            _ => *self.by_address.find(mix(address), |&slot| self[slot].address == address)?,
        };
        Some(&mut self[slot])
    }

    #[inline]
    pub(super) fn vector_at(&mut self, address: u64) -> Option<&mut Life> {
        self.at(address)?.vector.as_mut()
    }

    /// Every live vector, including those whose block is being resized.
    pub(super) fn vectors(&self) -> impl Iterator<Item = &Life> {
        self.slots.iter().filter_map(|block| block.vector.as_ref())
    }

    /// Takes a slot for a new block, which has no size and no vector.
    #[inline]
    pub(super) fn vacant(&mut self) -> Slot {
        self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(LiveBlock::default());
            Slot(self.slots.len() as u32 - 1)
        })
    }

    /// Gives back the slot of a block that has no address and no vector.
    #[inline]
    pub(super) fn vacate(&mut self, slot: Slot) {
        self[slot].bytes = 0;
        self.vacant.push(slot);
    }

    /// Gives the block in `slot` its address, and returns the block that had that address before, if
    /// any. It fails unless there is room for the next new block too, so that [`Self::vacant`] need
    /// not fail.
    #[inline(always)]
    pub(super) fn insert(&mut self, slot: Slot, address: u64) -> Result<Option<Slot>, OutOfMemory> {
        self[slot].address = address;
        let has_slot = !self.vacant.is_empty()
            || self.slots.len() < u32::MAX as usize && self.slots.try_reserve(1).is_ok();
        if !has_slot {
            return Err(OutOfMemory);
        }
        if let Some((address, slot)) = self.newest {
            let hash = |slot: &Slot| mix(self.slots[slot.0 as usize].address);
            self.by_address.try_reserve(1, hash).map_err(|_| OutOfMemory)?;
            self.by_address.insert_unique(mix(address), slot, hash);
        }
        self.newest = Some((address, slot));
        Ok(self.remove_from_table(address))
    }

    /// Takes the address from its block.
    #[inline(always)]
    pub(super) fn remove(&mut self, address: u64) -> Option<Slot> {
        let newest = self.newest.take_if(|(newest, _)| *newest == address);
        newest.map(|(_, slot)| slot).or_else(|| self.remove_from_table(address))
    }

    #[inline(always)]
    fn remove_from_table(&mut self, address: u64) -> Option<Slot> {
        let is_match = |slot: &Slot| self.slots[slot.0 as usize].address == address;
        Some(self.by_address.find_entry(mix(address), is_match).ok()?.remove().0)
    }

    /// Takes a block out of the table while this thread resizes it. An unknown block is set aside as an
    /// empty one, so that the resizing is still known to be under way.
    pub(super) fn set_aside(&mut self, thread: u64, address: u64) {
        let slot = self.remove(address).unwrap_or_else(|| self.vacant());
        self[slot].address = address;
        self.aside.push((thread, slot));
    }

    /// Returns the block that `thread` has set aside from `address`. `None` if there is no such
    /// block, or if it was unknown or empty.
    #[inline(always)]
    pub(super) fn take_back(&mut self, thread: u64, address: u64) -> Option<Slot> {
        let is_match =
            |&(owner, slot): &(u64, Slot)| owner == thread && self[slot].address == address;
        let (_, slot) = self.aside.swap_remove(self.aside.iter().rposition(is_match)?);
        if self[slot].bytes == 0 {
            self.vacate(slot);
            return None;
        }
        Some(slot)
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
            let slot = blocks.vacant();
            assert!(matches!(blocks.insert(slot, address), Ok(None)));
            let old = blocks.remove(address.wrapping_sub(10));
            assert_eq!(old.map(|old| blocks.vacate(old)).is_some(), address > 10);
        }
        assert!(blocks.slots.len() == 11 && blocks.by_address.capacity() < 64);
    }
}
