//! The blocks that are alive. This is the one table that grows with the program, so it is kept small.

use std::alloc::System;

use hashbrown::HashTable;

use super::ledger::Holding;
use super::life::Life;
use super::stacks::StackId;
use crate::events::mix;
use crate::system::SystemVec;

#[derive(Default)]
pub(super) struct Block {
    pub(super) address: u64,
    pub(super) bytes: u64,
    /// The stack and the thread of the last allocator call for it.
    pub(super) stack: StackId,
    pub(super) thread: u16,
    /// Whether that call allocated the block for something other than a vector. `vec![a, b]` allocates a
    /// box and then turns it into a vector, and the call is then counted for that vector.
    pub(super) is_call_unclaimed: bool,
    pub(super) vector: Option<Life>,
}

impl Block {
    pub(super) fn holding(&self) -> Holding {
        Holding { owner: self.stack, bytes: self.bytes }
    }
}

// The manual promises 200 bytes for each live block. The index takes up to 17, and `vacant` 4.
const _: () = assert!(size_of::<Block>() <= 176);

pub(super) struct Blocks {
    /// The blocks are in an array, and the hash table has only their positions. An array's unused capacity
    /// is never touched and so takes no memory, but a hash table's is.
    slots: SystemVec<Block>,
    vacant: SystemVec<u32>,
    by_address: HashTable<u32, System>,
    /// Blocks that are being resized, by their thread. Another thread may get their address meanwhile.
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
        let is_it = |&slot: &u32| self.slots[slot as usize].address == address;
        let slot = *self.by_address.find(mix(address), is_it)?;
        Some(&mut self.slots[slot as usize])
    }

    #[inline]
    pub(super) fn vector_at(&mut self, address: u64) -> Option<&mut Life> {
        self.at(address)?.vector.as_mut()
    }

    pub(super) fn vectors(&self) -> impl Iterator<Item = &Life> {
        let aside = self.aside.iter().map(|(_, block)| block);
        self.slots.iter().chain(aside).filter_map(|block| block.vector.as_ref())
    }

    /// Returns the block that had this address before, if any. If there is no memory to store the new
    /// block, the error gives it back.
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
        let is_it = |&slot: &u32| self.slots[slot as usize].address == address;
        let (slot, _) = self.by_address.find_entry(mix(address), is_it).ok()?.remove();
        self.vacant.push(slot);
        Some(core::mem::take(&mut self.slots[slot as usize]))
    }

    /// Takes a block out of the table while this thread resizes it. An unknown block is set aside as an
    /// empty one, so that the resizing is still known to be under way.
    pub(super) fn set_aside(&mut self, thread: u64, address: u64) {
        let block = self.remove(address).unwrap_or(Block { address, ..Block::default() });
        self.aside.push((thread, block));
    }

    /// The block that this thread has set aside. `None` if that was unknown or empty.
    #[inline]
    pub(super) fn take_back(&mut self, thread: u64, address: u64) -> Option<Block> {
        let is_it = |(owner, block): &(u64, Block)| *owner == thread && block.address == address;
        let (_, block) = self.aside.swap_remove(self.aside.iter().rposition(is_it)?);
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
