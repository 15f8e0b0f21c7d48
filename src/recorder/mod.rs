//! Folds events into sums of bounded size. It does nothing else, so a test can feed it any life of a block.
//!
//! Every block is counted, and a vector is a note on its block. With `GOVEC_PROFILE` the recorder runs
//! inside the user's process, perhaps within its global allocator, so its memory is the system's.

mod blocks;
pub(crate) mod callers;
mod life;
mod stacks;
pub(crate) mod sums;
#[cfg(test)]
mod tests;
mod timeline;
pub(crate) mod totals;

use self::blocks::{Block, Blocks};
use self::callers::Callers;
use self::life::Life;
use self::stacks::StackId;
use self::sums::Fate;
use self::totals::Totals;
use crate::events::{Event, Kind, Vector};
use crate::observer::Ending;
use crate::policy::Cause;

pub(crate) struct Recorder {
    blocks: Blocks,
    sums: Sums,
}

/// All that is known of the blocks and vectors that have ended.
#[derive(Clone)]
pub(crate) struct Sums {
    pub(crate) callers: Callers,
    pub(crate) totals: Totals,
}

impl Recorder {
    pub(crate) const fn new() -> Self {
        Self {
            blocks: Blocks::new(),
            sums: Sums { callers: Callers::new(), totals: Totals::new() },
        }
    }

    /// An event about a block that is not known changes nothing. Such a block is another allocator's.
    pub(crate) fn fold(&mut self, event: Event<'_>) {
        let Self { blocks, sums } = self;
        match event {
            Event::Resizing { thread, address } => blocks.set_aside(thread, address),
            Event::Refused { thread, address } => {
                if let Some(block) = blocks.take_back(thread, address) {
                    self.keep(block);
                }
            }
            Event::Granted { thread, old_address, address, bytes, vector, stack } => {
                let mut block = blocks.take_back(thread, old_address).unwrap_or_default();
                sums.totals.heap_calls += u64::from(bytes != 0);
                let stack = sums.callers.stacks.id_of(stack);
                sums.resize(&mut block, bytes, vector, stack);
                if bytes != 0 {
                    self.keep(Block { address, ..block });
                }
            }
            Event::Freed { address } => {
                if let Some(block) = blocks.remove(address) {
                    sums.release(block);
                }
            }
            Event::Adopted { address, bytes } => {
                let vector = Some(Life::new(bytes, &mut sums.totals));
                sums.totals.resize_heap(0, bytes);
                self.keep(Block { address, bytes, uncounted_call: None, vector });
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
                blocks.vector_at(address).into_iter().for_each(|life| life.cut(&mut sums.totals));
            }
            Event::UnlikeStd { address } => {
                blocks.vector_at(address).into_iter().for_each(|life| life.mark(Fate::UnlikeStd));
            }
            Event::Ended { address, len, greatest_len, ending } => {
                let Some(block) = blocks.at(address) else { return };
                block.vector.iter_mut().for_each(|life| life.end(len, greatest_len, ending));
                // A dropped vector holds its block until its elements are gone.
                if ending != Ending::Dropped {
                    sums.end_vector(block);
                }
            }
            Event::Module { .. } | Event::Line { .. } => {}
        }
    }

    fn keep(&mut self, block: Block) {
        // A block that was forgotten in an arena is never freed, and its address comes round again.
        // One for which there is no memory left cannot be followed either.
        match self.blocks.insert(block) {
            Ok(forgotten) => forgotten.into_iter().for_each(|block| self.sums.release(block)),
            Err(block) => {
                self.sums.totals.is_coarse = true;
                self.sums.release(block);
            }
        }
    }

    /// Whether some thread is asking the policy or the allocator for a resized block.
    pub(crate) fn is_resizing(&self) -> bool {
        self.blocks.has_any_set_aside()
    }

    /// The sums as they would be if the program ended now. The recorder goes on.
    pub(crate) fn sums(&self) -> Sums {
        let mut sums = self.sums.clone();
        let last_tick = sums.totals.tick;
        for mut life in self.blocks.vectors().cloned() {
            life.take_as_full(Fate::Unfinished);
            life.finish(&mut sums.totals);
        }
        sums.totals.tick = last_tick;
        sums
    }
}

impl Sums {
    /// The allocator has given the block this size, in a call for this vector or for something else.
    fn resize(
        &mut self,
        block: &mut Block,
        bytes: u64,
        vector: Option<Vector<'_>>,
        stack: StackId,
    ) {
        let old_bytes = core::mem::replace(&mut block.bytes, bytes);
        self.totals.resize_heap(old_bytes, bytes);
        let Some(Vector { len, kind }) = vector else {
            self.end_vector(block);
            // A block that something else resizes is another container's, and so are its calls.
            block.uncounted_call = (old_bytes == 0).then_some(stack);
            return;
        };
        block.uncounted_call = None;
        let life = block.vector.get_or_insert_with(|| Life::new(old_bytes, &mut self.totals));
        if bytes > old_bytes {
            self.grow(life, bytes, len, kind, stack);
        } else {
            life.shrink(len, bytes, &mut self.totals);
        }
        if bytes == 0 {
            self.end_vector(block);
        }
    }

    fn grow(&mut self, life: &mut Life, bytes: u64, len: u64, kind: Kind<'_>, stack: StackId) {
        let is_reallocation = life.capacity() != 0;
        life.path = Some(self.callers.count_growth(stack, kind, life.path, len, is_reallocation));
        life.grow(len, bytes, kind, &mut self.totals);
    }

    /// std has made a vector of the block.
    fn rebuild(&mut self, block: &mut Block, len: u64, element_size: u64) {
        let life = match (&mut block.vector, block.uncounted_call.take()) {
            (Some(life), _) => {
                life.resume(len, &mut self.totals);
                life
            }
            // `vec![a, b]` and every other box is full. This block is another container's, such as a
            // `SmallVec`'s, which becomes a vector only to be dropped.
            (None, _) if len != block.bytes => return,
            (none, Some(stack)) => {
                let life = none.insert(Life::new(0, &mut self.totals));
                let kind = Kind { element_type: &[], element_size, cause: Cause::Exact };
                self.grow(life, block.bytes, 0, kind, stack);
                life
            }
            (none, None) => none.insert(Life::new(block.bytes, &mut self.totals)),
        };
        life.see(len);
    }

    /// The block is no vector's any more.
    fn end_vector(&mut self, block: &mut Block) {
        let Some(mut life) = block.vector.take() else { return };
        // If its end was not seen, it left as raw parts.
        life.take_as_full(Fate::HandedOver);
        life.path.inspect(|&path| self.callers.count_end(path));
        life.finish(&mut self.totals);
    }

    fn release(&mut self, mut block: Block) {
        self.end_vector(&mut block);
        self.totals.resize_heap(block.bytes, 0);
    }
}
