//! Stores each different call stack once, and gives it a number.

use core::ops::Range;
use std::alloc::System;

use super::tables::Ids;
use crate::system::SystemVec;
use crate::watch::events::known_stacks::MAX_NUMBER;
use crate::watch::events::{MAX_FRAMES, Stack, fingerprint};

/// A recursive program can have any number of stacks. To bound the memory, each time that this many
/// more have been stored, new stacks are cut to the next of the [`DEPTHS`].
const STACKS_PER_DEPTH: usize = 1 << 15;
/// How many of its innermost frames a new stack keeps. After the last depth is used up, new stacks
/// keep no frames.
const DEPTHS: [usize; 4] = [MAX_FRAMES, 24, 12, 6];
/// The number of entries in the cache `Stacks::recent`.
const CACHE_ENTRIES: usize = 1 << 12;

/// A stack's number, counting from 0 in the order in which the stacks were first seen.
pub(crate) type StackId = u32;

/// Every different call stack that has allocated, or shifted a vector's elements.
#[derive(Clone)]
pub(crate) struct Stacks {
    /// The return addresses of all stacks, one stack after another, each with its innermost frame
    /// first.
    frames: SystemVec<u64>,
    /// Where each stack lies in `frames`, indexed by [`StackId`].
    ranges: SystemVec<Range<usize>>,
    by_fingerprint: Ids,
    /// A cache from the fingerprint of a stack, as it was captured, to the stack's number. A hit
    /// saves the slower `look_up`.
    recent: [(u64, StackId); CACHE_ENTRIES],
    /// The id for each [`Stack::number`] that the program has given out.
    by_number: SystemVec<Option<StackId>>,
}

impl Stacks {
    pub(super) const fn new() -> Self {
        Self {
            frames: SystemVec::new_in(System),
            ranges: SystemVec::new_in(System),
            by_fingerprint: Ids::new(),
            recent: [(0, 0); CACHE_ENTRIES],
            by_number: SystemVec::new_in(System),
        }
    }

    /// The frames of each stack, in the order of the stacks' numbers.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u64]> {
        self.ranges.iter().map(|range| &self.frames[range.clone()])
    }

    /// Whether so many stacks were stored that some have been cut short.
    pub(crate) fn is_coarse(&self) -> bool {
        self.ranges.len() > STACKS_PER_DEPTH
    }

    /// Returns the id of a captured stack, and stores the stack if it is new.
    #[inline]
    pub(super) fn id_of(&mut self, stack: Stack<'_>) -> StackId {
        match self.by_number.get(stack.number as usize) {
            Some(&Some(id)) => id,
            _ => self.id_of_frames(stack),
        }
    }

    fn id_of_frames(&mut self, Stack { frames, number }: Stack<'_>) -> StackId {
        let key = fingerprint(frames.iter().copied());
        let slot = key as usize % CACHE_ENTRIES;
        if self.recent[slot].0 != key {
            self.recent[slot] = (key, self.look_up(frames));
        }
        if let number @ 1..=MAX_NUMBER = number as usize {
            self.by_number.resize(MAX_NUMBER + 1, None);
            self.by_number[number] = Some(self.recent[slot].1);
        }
        self.recent[slot].1
    }

    /// Does the work of [`id_of`](Self::id_of) for a stack that is not in the cache.
    fn look_up(&mut self, captured: &[u64]) -> StackId {
        // A repeated address is left out, so that every depth of a recursion gives the same stack.
        let (mut folded, mut len) = ([0; MAX_FRAMES], 0);
        for &frame in captured.iter().take(MAX_FRAMES) {
            if !folded[..len].contains(&frame) {
                folded[len] = frame;
                len += 1;
            }
        }
        let innermost = |depth: usize| &folded[..len.min(depth)];
        let key = |depth| fingerprint(innermost(depth).iter().copied());
        let depth = DEPTHS.get(self.ranges.len() / STACKS_PER_DEPTH).copied().unwrap_or(0);
        // The stack may have been stored earlier, when stacks kept more frames than they do now.
        let mut deeper = DEPTHS.into_iter().filter(|&deeper| deeper > depth);
        deeper.find_map(|deeper| self.by_fingerprint.get(key(deeper))).unwrap_or_else(|| {
            self.by_fingerprint.get_or_add(key(depth), || {
                let start = self.frames.len();
                self.frames.extend_from_slice(innermost(depth));
                self.ranges.push(start..self.frames.len());
            })
        })
    }
}
