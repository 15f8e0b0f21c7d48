//! Adds events up into sums of bounded size. It does nothing else, so a test can give it any
//! sequence of events.
//!
//! The recorder counts every heap block. A block that belongs to a vector also has a `Life`, which
//! follows the vector's length and capacity. Time is measured in *ticks*, one for each event.
//!
//! With `GOVEC_PROFILE` the recorder runs inside the user's process, perhaps within its global
//! allocator, so it takes its own memory from `System`.

mod account;
mod blocks;
pub(crate) mod callers;
pub(crate) mod company;
mod life;
mod live_bytes;
mod stacks;
pub(crate) mod sums;
mod tables;
#[cfg(test)]
mod tests;
mod timeline;
pub(crate) mod totals;

use self::account::Account;
use self::blocks::{Blocks, LiveBlock, OutOfMemory, Slot};
use self::callers::Callers;
use self::life::Life;
use self::live_bytes::Holding;
use self::stacks::StackId;
use self::sums::{Fate, Work};
use self::totals::Totals;
use crate::raw::Ending;
use crate::watch::events::{Event, Kind, PackedCause, Stack, Vector};

/// The kind of a call that std has made for a vector without saying so.
const fn exact(element_size: u64) -> Kind<'static> {
    Kind { element_type: &[], element_size, cause: PackedCause::EXACT }
}

/// The blocks that are alive now, and the sums of all events so far.
pub(crate) struct Recorder {
    blocks: Blocks,
    sums: Sums,
}

/// Everything that the recorder keeps, apart from the blocks that are still alive.
#[derive(Clone)]
pub(crate) struct Sums {
    pub(crate) account: Account,
    pub(crate) callers: Callers,
    pub(crate) totals: Totals,
}

impl Recorder {
    pub(crate) const fn new() -> Self {
        Self {
            blocks: Blocks::new(),
            sums: Sums { account: Account::new(), callers: Callers::new(), totals: Totals::new() },
        }
    }

    /// Adds one event to the sums. An event about an unknown block, such as a block from another
    /// allocator, changes no figure.
    #[inline(always)]
    pub(crate) fn fold(&mut self, event: Event<'_>) {
        let Self { blocks, sums } = self;
        sums.totals.tick += 1;
        match event {
            Event::Resizing { thread, address } => blocks.set_aside(thread, address),
            Event::Refused { thread, address } => {
                if let Some(slot) = blocks.take_back(thread, address) {
                    self.place_block(slot, address);
                }
            }
            Event::Granted { thread, old_address, address, bytes, vector, stack } => {
                let slot = blocks.take_back(thread, old_address).unwrap_or_else(|| blocks.vacant());
                let work = Work { calls: (bytes != 0).into(), allocated: bytes, ..Work::ZERO };
                let stack = sums.account.charge(stack, &work);
                let block = &mut blocks[slot];
                block.thread = sums.account.thread_number(thread);
                sums.resize(block, bytes, vector, stack);
                if bytes == 0 { blocks.vacate(slot) } else { self.place_block(slot, address) }
            }
            Event::Freed { thread, address } => {
                let thread = sums.account.thread_number(thread);
                let Some(slot) = blocks.remove(address) else { return };
                let block = &mut blocks[slot];
                // If the freeing thread is not the one that last allocated the block, the vector
                // counts as handed over.
                if let Some(life) = block.vector.as_mut().filter(|_| block.thread != thread) {
                    life.mark(Fate::HandedOver);
                }
                self.release(slot);
            }
            Event::Adopted { address, bytes } => {
                let (stack, slot) =
                    (sums.account.charge(Stack::default(), &Work::ZERO), blocks.vacant());
                let vector = Some(sums.begin_life(bytes));
                blocks[slot] = LiveBlock { bytes, stack, vector, ..LiveBlock::default() };
                sums.resize_heap(Holding::default(), blocks[slot].holding());
                self.place_block(slot, address);
            }
            Event::Rebuilt { address, bytes, len, element_size } => {
                if let Some(block) = blocks.at(address).filter(|block| block.bytes == bytes) {
                    sums.rebuild(block, len, element_size);
                }
            }
            Event::Seen { address, len } => {
                blocks.vector_at(address).into_iter().for_each(|life| life.see(len));
            }
            Event::Cut { address } => {
                if let Some(life) = blocks.vector_at(address) {
                    life.cut(sums.account.heap.peak, &mut sums.totals);
                }
            }
            Event::SpareLent { address, len } => {
                blocks.vector_at(address).into_iter().for_each(|life| life.lend_spare(len));
            }
            Event::Shifted { bytes, edited, is_at_front, stack } => {
                let mut work = Work { shifted: bytes, ..Work::ZERO };
                if is_at_front {
                    (work.front_edits, work.front_edited, work.front_shifted) = (1, edited, bytes);
                }
                sums.account.charge(stack, &work);
            }
            Event::UnlikeStd { address } => {
                blocks.vector_at(address).into_iter().for_each(|life| life.mark(Fate::UnlikeStd));
            }
            Event::Ended { address, len, greatest_len, ending } => {
                let Some(block) = blocks.at(address) else { return };
                if let Some(life) = &mut block.vector {
                    life.end(len, greatest_len, ending);
                }
                // A dropped vector holds its block until its elements are gone, so its life ends
                // later, with the `Freed` event.
                if ending != Ending::Dropped {
                    sums.end_vector(block);
                }
            }
            Event::Module { .. } | Event::Line { .. } => {}
        }
    }

    /// Makes the block in `slot` the one at `address`.
    #[inline(always)]
    fn place_block(&mut self, slot: Slot, address: u64) {
        // A block that was forgotten in an arena is never freed, so it ends when its address is
        // used again. If there is no memory to store the new block, the new block has to end at
        // once.
        match self.blocks.insert(slot, address) {
            Ok(None) => {}
            Ok(Some(forgotten)) => self.release(forgotten),
            Err(OutOfMemory) => {
                self.sums.totals.is_coarse = true;
                self.release(slot);
            }
        }
    }

    /// Takes a block off the heap's live bytes, and ends its vector if it has one.
    #[inline(always)]
    fn release(&mut self, slot: Slot) {
        let block = &mut self.blocks[slot];
        self.sums.end_vector(block);
        self.sums.resize_heap(block.holding(), Holding::default());
        self.blocks.vacate(slot);
    }

    /// Whether some thread is asking the policy or the allocator for a resized block.
    pub(crate) fn is_resizing(&self) -> bool {
        self.blocks.has_any_set_aside()
    }

    /// Returns the sums as they would be if the program ended now. The recorder itself is not
    /// changed, and can take more events.
    pub(crate) fn sums(&self) -> Sums {
        let mut sums = self.sums.clone();
        // The live vectors end one tick after the last event, so that they count towards a peak
        // that the last event made.
        sums.totals.tick += 1;
        for life in self.blocks.vectors() {
            life.clone().finish(Fate::Unfinished, &mut sums.totals);
        }
        sums.totals.tick -= 1;
        let Totals { groups, peak_tick, .. } = &mut sums.totals;
        groups.iter_mut().for_each(|group| group.forget_peak_before(*peak_tick));
        sums
    }
}

impl Sums {
    /// Records an allocator call from `stack` that has given `block` the size `bytes`. `vector` is
    /// `None` if the call was not made for a vector.
    #[inline(always)]
    fn resize(
        &mut self,
        block: &mut LiveBlock,
        bytes: u64,
        vector: Option<Vector<'_>>,
        stack: StackId,
    ) {
        let old = block.holding();
        (block.stack, block.bytes) = (stack, bytes);
        self.resize_heap(old, block.holding());
        // A vector can later claim only the call that first allocated the block. If something other
        // than a vector resizes a block, the calls are another container's for good.
        block.is_call_unclaimed = vector.is_none() && old.bytes == 0;
        // A `collect` in place trims its source's block, to fit a whole number of the new elements.
        let is_trimmed = (1..old.bytes).contains(&bytes);
        let collecting = || block.vector.as_ref().filter(|life| is_trimmed && life.is_consumed());
        let vector = vector.or_else(|| collecting().map(|_| Vector { len: 0, kind: exact(1) }));
        let Some(Vector { len, kind }) = vector else { return self.end_vector(block) };
        let life = block.vector.get_or_insert_with(|| self.begin_life(old.bytes));
        if bytes > old.bytes {
            self.grow(life, bytes, len, kind, stack, block.thread);
        } else {
            let old = self.holding_of(life);
            life.shrink(len, bytes, &mut self.totals);
            self.totals.resize_vector(old, Holding { bytes, ..old });
        }
        if bytes == 0 {
            life.mark(Fate::Emptied);
            self.account.count_emptying(old.owner, stack);
            self.end_vector(block);
        }
    }

    /// Changes the heap's live bytes from `old` to `new`, and updates its peak and the timeline.
    #[inline(always)]
    fn resize_heap(&mut self, old: Holding, new: Holding) {
        if self.account.heap.replace(old, new) {
            self.totals.peak_tick = self.totals.tick;
        }
        if new.bytes != 0 {
            self.totals.timeline.note_heap(self.totals.tick, self.account.heap.live);
        }
    }

    /// A vector's capacity, with its owner in [`Totals::capacity`].
    #[inline(always)]
    fn holding_of(&self, life: &Life) -> Holding {
        let owner = life.path.map_or(0, |path| totals::owner_of(self.callers.first_of(path)));
        Holding { owner, bytes: life.interval.capacity }
    }

    /// Starts the life of a vector that takes over an existing block of `bytes`. For a vector that
    /// has no block yet, `bytes` is 0.
    #[inline(always)]
    fn begin_life(&mut self, bytes: u64) -> Life {
        if bytes != 0 {
            self.totals.resize_vector(Holding::default(), Holding { owner: 0, bytes });
        }
        Life::new(bytes, self.totals.tick)
    }

    /// Records that a vector of length `len` has grown to the capacity `bytes`.
    #[inline(always)]
    fn grow(
        &mut self,
        life: &mut Life,
        bytes: u64,
        len: u64,
        kind: Kind<'_>,
        stack: StackId,
        thread: u16,
    ) {
        let old = self.holding_of(life);
        let path = self.callers.count_growth(stack, kind, life.path, len, old.bytes != 0);
        if life.path.replace(path).is_none() {
            life.maker = thread;
            self.callers.count_start(path, thread);
        }
        life.grow(len, bytes, kind, &mut self.totals);
        let new = self.holding_of(life);
        self.totals.resize_vector(old, new);
        life.rest_of_heap =
            self.account.heap.live.saturating_sub(self.totals.capacity.live_of(new.owner));
    }

    /// Records that std has made a vector of length `len` from an existing block.
    fn rebuild(&mut self, block: &mut LiveBlock, len: u64, element_size: u64) {
        let life = match (&mut block.vector, core::mem::take(&mut block.is_call_unclaimed)) {
            (Some(life), _) => {
                // On its way into an `Rc`, a vector is rebuilt too, but empty.
                if let Some(path) = life.path.filter(|_| life.is_consumed() && len != 0) {
                    self.callers.count_collected(path);
                }
                life.resume(self.account.heap.peak, &mut self.totals);
                life
            }
            // A vector that is made from a box is full. This vector is not, so the block belongs to
            // another container, such as a `SmallVec`, which makes a vector only to drop it.
            (None, _) if len != block.bytes => return,
            // As in `vec![a, b]`, the call that allocated the block becomes the vector's first
            // growth.
            (no_vector, true) => {
                let life = no_vector.insert(self.begin_life(0));
                self.grow(life, block.bytes, 0, exact(element_size), block.stack, block.thread);
                life
            }
            (no_vector, false) => no_vector.insert(self.begin_life(block.bytes)),
        };
        life.see(len);
    }

    /// Ends the life of the block's vector, if it has one. The block itself may live on.
    #[inline(always)]
    fn end_vector(&mut self, block: &mut LiveBlock) {
        let Some(life) = &mut block.vector else { return };
        self.totals.resize_vector(self.holding_of(life), Holding::default());
        if let Some(path) = life.path {
            self.callers.count_end(path, life.maker);
        }
        // If no event reported the vector's end, the vector was taken apart into raw parts.
        life.finish(Fate::HandedOver, &mut self.totals);
        block.vector = None;
    }
}
