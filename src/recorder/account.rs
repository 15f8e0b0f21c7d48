//! What each call stack has done to the heap, for blocks of every kind.

use std::alloc::System;

use super::ledger::Ledger;
use super::stacks::{Ids, StackId, Stacks};
use super::sums::Work;
use crate::system::SystemVec;

#[derive(Clone)]
pub(crate) struct Account {
    pub(crate) stacks: Stacks,
    /// By the stack's number.
    work: SystemVec<Work>,
    /// A block belongs to the stack of the last call that allocated or resized it.
    pub(crate) heap: Ledger,
    threads: Ids,
}

impl Account {
    pub(super) const fn new() -> Self {
        Self {
            stacks: Stacks::new(),
            work: SystemVec::new_in(System),
            heap: Ledger::new(),
            threads: Ids::new(),
        }
    }

    /// Adds to the stack's work, and returns the stack's number.
    #[inline]
    pub(super) fn charge(&mut self, frames: &[u64], work: &Work) -> StackId {
        let id = self.stacks.id_of(frames);
        if self.work.len() == id as usize {
            self.work.push(Work::ZERO);
        }
        self.work[id as usize].add(work);
        id
    }

    pub(crate) fn work_of(&self, stack: StackId) -> Work {
        self.work[stack as usize]
    }

    /// A short number for the thread, which is counted if it is new.
    #[inline]
    pub(super) fn number_of(&mut self, thread: u64) -> u16 {
        self.threads.get_or_add(thread, || ()) as u16
    }

    /// How many threads have allocated or freed. One that starts after another has ended may get its
    /// number, so this can be lower than how many were started.
    pub(crate) fn threads(&self) -> u64 {
        self.threads.len() as u64
    }
}
