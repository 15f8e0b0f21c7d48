//! What each call stack has done to the heap, for blocks of every kind.

use std::alloc::System;

use super::live_bytes::LiveBytes;
use super::stacks::{StackId, Stacks};
use super::sums::Work;
use super::tables::{Ids, entry};
use crate::system::SystemVec;
use crate::watch::events::Stack;

/// The allocator calls and the live bytes of each call stack.
#[derive(Clone)]
pub(crate) struct Account {
    pub(crate) stacks: Stacks,
    /// What each stack has allocated and shifted, indexed by [`StackId`].
    pub(crate) work: SystemVec<Work>,
    /// The live bytes of each stack. A block belongs to the stack of the last call that allocated
    /// or resized it.
    pub(crate) heap: LiveBytes,
    threads: Ids,
}

impl Account {
    pub(super) const fn new() -> Self {
        Self {
            stacks: Stacks::new(),
            work: SystemVec::new_in(System),
            heap: LiveBytes::new(),
            threads: Ids::new(),
        }
    }

    /// Adds `work` to the figures of the stack, and returns the stack's id.
    #[inline(always)]
    pub(super) fn charge(&mut self, stack: Stack<'_>, work: &Work) -> StackId {
        let id = self.stacks.id_of(stack);
        entry(&mut self.work, id as usize, Work::default).add(work);
        id
    }

    /// Notes that the stack `by` has shrunk a vector to nothing, whose block belonged to `owner`.
    pub(super) fn count_emptying(&mut self, owner: StackId, by: StackId) {
        self.work[owner as usize].add(&Work { emptied: 1, emptied_by: by.into(), ..Work::ZERO });
    }

    /// Returns a short number for the thread, and counts the thread if it is new.
    ///
    /// Every live block stores this number, so it has only 16 bits, and repeats after 65,536
    /// threads. A vector that passes between two threads with the same number is not seen as handed
    /// over.
    #[inline]
    pub(super) fn thread_number(&mut self, thread: u64) -> u16 {
        self.threads.get_or_add(thread, || ()) as u16
    }

    /// How many threads have allocated or freed. A thread that starts after another has ended may
    /// get the same id, so this can be lower than the number of threads that were started.
    pub(crate) fn threads(&self) -> u64 {
        self.threads.len() as u64
    }
}
