//! Which call stacks have grown which vectors.
//!
//! A *caller* is one call stack that grows vectors. A vector's *path* is the list of the different
//! callers that have grown it, in order. Many vectors have the same path, so each path is stored once,
//! and a live vector keeps only its number.

use core::num::NonZeroU32;
use std::alloc::System;

use super::company::{Alive, CallerSet};
use super::stacks::StackId;
use super::sums::Growths;
use super::tables::{Ids, entry};
use crate::system::SystemVec;
use crate::watch::events::{Kind, PackedCause, fingerprint};

/// Once this many paths are stored, a vector keeps the path that it has, and its later callers are
/// not recorded.
const MAX_PATHS: usize = 1 << 17;

/// A path's index in `Callers::paths`, plus 1, so that an `Option` of it is no larger.
pub(crate) type PathId = NonZeroU32;

/// One call stack that grows vectors. One stack makes several callers if the element type or the
/// cause differs, because the compiler may have merged two functions into one.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) stack: StackId,
    pub(crate) element_type: SystemVec<u8>,
    pub(crate) element_size: u64,
    pub(crate) cause: PackedCause,
    pub(crate) growths: Growths,
    /// How many of the vectors that began with this caller are alive.
    live: u64,
    /// The callers that had a vector alive when this caller made one on the same thread.
    pub(crate) company: CallerSet,
}

impl Caller {
    #[inline]
    fn is_of(&self, kind: Kind<'_>) -> bool {
        // Comparing two empty names would still cost a call.
        (self.element_size, self.cause, self.element_type.len())
            == (kind.element_size, kind.cause, kind.element_type.len())
            && (kind.element_type.is_empty() || *self.element_type == *kind.element_type)
    }
}

/// A path is stored as a shorter path, its `parent`, and the one caller that follows that.
#[derive(Clone)]
struct Step {
    parent: Option<PathId>,
    caller: u32,
    first_caller: u32,
}

/// Every caller and every path, each stored once.
#[derive(Clone)]
pub(crate) struct Callers {
    pub(crate) list: SystemVec<Caller>,
    caller_ids: Ids,
    /// For each stack, the caller that it was the last time. Nearly every stack has only one.
    last_of_stack: SystemVec<Option<u32>>,
    paths: SystemVec<Step>,
    path_ids: Ids,
    /// The live vectors of each thread, by its number.
    alive: SystemVec<Alive>,
}

impl Callers {
    pub(super) const fn new() -> Self {
        Self {
            list: SystemVec::new_in(System),
            caller_ids: Ids::new(),
            last_of_stack: SystemVec::new_in(System),
            paths: SystemVec::new_in(System),
            path_ids: Ids::new(),
            alive: SystemVec::new_in(System),
        }
    }

    #[inline]
    fn path(&self, id: PathId) -> &Step {
        &self.paths[id.get() as usize - 1]
    }

    /// Whether [`MAX_PATHS`] was reached, so that some paths lack callers.
    pub(crate) fn is_coarse(&self) -> bool {
        self.paths.len() >= MAX_PATHS
    }

    /// The positions in [`list`](Self::list) of the path's callers, from the latest to the first.
    pub(crate) fn along(&self, path: PathId) -> impl Iterator<Item = usize> {
        core::iter::successors(Some(path), |&step| self.path(step).parent)
            .map(|step| self.path(step).caller as usize)
    }

    /// Counts one growth for its caller, and returns the vector's path with that caller added. `path` is
    /// `None` for a vector's first growth.
    #[inline(always)]
    pub(super) fn count_growth(
        &mut self,
        stack: StackId,
        kind: Kind<'_>,
        path: Option<PathId>,
        copied: u64,
        is_reallocation: bool,
    ) -> PathId {
        let id = self.caller_id(stack, kind);
        let reallocations = is_reallocation.into();
        let growth = Growths { count: 1, reallocations, copied, ..Growths::ZERO };
        self.list[id as usize].growths.add(&growth);
        self.extended(path, id)
    }

    /// Notes that `thread` has made a vector with this path.
    #[inline(always)]
    pub(super) fn count_start(&mut self, path: PathId, thread: u16) {
        let (first, thread) = (self.first_of(path) as usize, usize::from(thread));
        let (caller, alive) =
            (&mut self.list[first], entry(&mut self.alive, thread, || Alive::NONE));
        caller.live += 1;
        caller.growths.most_live = caller.growths.most_live.max(caller.live);
        caller.company.add_all(&alive.callers);
        alive.add(first);
    }

    /// Notes that a vector with this path, which `thread` made, has ended.
    #[inline(always)]
    pub(super) fn count_end(&mut self, path: PathId, thread: u16) {
        let first = self.first_of(path) as usize;
        self.list[first].live -= 1;
        self.alive[usize::from(thread)].remove(first);
    }

    /// Notes that a `collect` has taken over the block of a vector with this path.
    pub(super) fn count_collected(&mut self, path: PathId) {
        let first = self.first_of(path) as usize;
        self.list[first].growths.collected += 1;
    }

    /// The position in [`list`](Self::list) of the caller with which the path begins.
    pub(crate) fn first_of(&self, path: PathId) -> u32 {
        self.path(path).first_caller
    }

    /// Returns the caller's position in [`list`](Self::list), and adds the caller if it is new.
    #[inline]
    fn caller_id(&mut self, stack: StackId, kind: Kind<'_>) -> u32 {
        let last = *entry(&mut self.last_of_stack, stack as usize, || None);
        last.filter(|&id| self.list[id as usize].is_of(kind)).unwrap_or_else(|| {
            let id = self.look_up(stack, kind);
            *self.last_of_stack[stack as usize].insert(id)
        })
    }

    #[cold]
    fn look_up(&mut self, stack: StackId, kind: Kind<'_>) -> u32 {
        let Kind { element_type, element_size, cause } = kind;
        let name = element_type
            .chunks(8)
            .map(|bytes| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        let numbers = [stack.into(), element_size, cause.0];
        self.caller_ids.get_or_add(fingerprint(numbers.into_iter().chain(name)), || {
            let mut name = SystemVec::new_in(System);
            name.extend_from_slice(element_type);
            self.list.push(Caller {
                stack,
                element_type: name,
                // The profile divides by this, and a program may have overwritten the ring.
                element_size: element_size.max(1),
                cause,
                growths: Growths::ZERO,
                live: 0,
                company: CallerSet::default(),
            });
        })
    }

    /// The path `parent` followed by `caller`. A caller that is already on the path is not added again.
    #[inline]
    fn extended(&mut self, parent: Option<PathId>, caller: u32) -> PathId {
        let mut first_caller = caller;
        if let Some(path) = parent {
            if self.paths.len() >= MAX_PATHS || self.along(path).any(|step| step == caller as usize)
            {
                return path;
            }
            first_caller = self.path(path).first_caller;
        }
        let key = u64::from(parent.map_or(0, PathId::get)) << 32 | u64::from(caller);
        let index = self
            .path_ids
            .get_or_add(key, || self.paths.push(Step { parent, caller, first_caller }));
        PathId::MIN.saturating_add(index)
    }
}
