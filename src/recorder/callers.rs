//! Which call stacks have grown which vectors.
//!
//! A *caller* is one call stack that grows vectors. A vector's *path* is the list of the different
//! callers that have grown it, in order. Many vectors have the same path, so each path is stored once,
//! and a live vector keeps only its number.

use std::alloc::System;

use super::stacks::{Ids, StackId, fingerprint};
use super::sums::Growths;
use crate::events::Kind;
use crate::policy::Cause;
use crate::system::SystemVec;

/// Once this many paths are stored, a vector keeps the path that it has, and its later callers are
/// not recorded.
const MAX_PATHS: usize = 1 << 17;

/// A path's index in `Callers::paths`.
pub(crate) type PathId = u32;

/// One call stack that grows vectors. One stack makes several callers if the element type or the
/// cause differs, because the compiler may have merged two functions into one.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) stack: StackId,
    pub(crate) element_type: SystemVec<u8>,
    pub(crate) element_size: u64,
    pub(crate) cause: Cause,
    pub(crate) growths: Growths,
    /// How many of the vectors that began with this caller are alive.
    live: u64,
}

/// A path is stored as a shorter path, its `parent`, and the one caller that follows that.
#[derive(Clone)]
struct Path {
    parent: Option<PathId>,
    caller: u32,
    first_caller: u32,
}

/// Every caller and every path, each stored once.
#[derive(Clone)]
pub(crate) struct Callers {
    pub(crate) list: SystemVec<Caller>,
    caller_ids: Ids,
    paths: SystemVec<Path>,
    path_ids: Ids,
}

impl Callers {
    pub(super) const fn new() -> Self {
        Self {
            list: SystemVec::new_in(System),
            caller_ids: Ids::new(),
            paths: SystemVec::new_in(System),
            path_ids: Ids::new(),
        }
    }

    /// Whether [`MAX_PATHS`] was reached, so that some paths lack callers.
    pub(crate) fn is_coarse(&self) -> bool {
        self.paths.len() >= MAX_PATHS
    }

    /// The positions in [`list`](Self::list) of the path's callers, from the latest to the first.
    pub(crate) fn along(&self, path: PathId) -> impl Iterator<Item = usize> {
        core::iter::successors(Some(path), |&step| self.paths[step as usize].parent)
            .map(|step| self.paths[step as usize].caller as usize)
    }

    /// Counts one growth for its caller, and returns the vector's path with that caller added. `path` is
    /// `None` for a vector's first growth.
    #[inline]
    pub(super) fn count_growth(
        &mut self,
        stack: StackId,
        kind: Kind<'_>,
        path: Option<PathId>,
        copied: u64,
        is_reallocation: bool,
    ) -> PathId {
        let id = self.caller_id(stack, kind);
        let caller = &mut self.list[id as usize];
        caller.live += u64::from(path.is_none());
        caller.growths.add(&Growths {
            count: 1,
            reallocations: is_reallocation.into(),
            copied,
            // `add` sums every field. To keep this one a maximum, it gets only the amount by which
            // `live` now exceeds it.
            most_live: caller.live.saturating_sub(caller.growths.most_live),
        });
        self.extended(path, id)
    }

    /// Notes that a vector with this path has ended.
    pub(super) fn count_end(&mut self, path: PathId) {
        let first = self.first_of(path);
        self.list[first as usize].live -= 1;
    }

    /// The position in [`list`](Self::list) of the caller with which the path begins.
    pub(super) fn first_of(&self, path: PathId) -> u32 {
        self.paths[path as usize].first_caller
    }

    /// Returns the caller's position in [`list`](Self::list), and adds the caller if it is new.
    #[inline]
    fn caller_id(&mut self, stack: StackId, kind: Kind<'_>) -> u32 {
        let Kind { element_type, element_size, cause } = kind;
        let name = element_type
            .chunks(8)
            .map(|bytes| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        let numbers = [stack.into(), element_size, kind.cause_as_number()];
        self.caller_ids.get_or_add(fingerprint(numbers.into_iter().chain(name)), || {
            let mut name = SystemVec::new_in(System);
            name.extend_from_slice(element_type);
            let growths = Growths::ZERO;
            self.list.push(Caller {
                stack,
                element_type: name,
                element_size,
                cause,
                growths,
                live: 0,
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
            first_caller = self.paths[path as usize].first_caller;
        }
        let key = u64::from(parent.unwrap_or(u32::MAX)) << 32 | u64::from(caller);
        self.path_ids.get_or_add(key, || self.paths.push(Path { parent, caller, first_caller }))
    }
}
