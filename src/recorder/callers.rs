//! The call stacks that grow vectors, and the paths that vectors take through them.

use core::ops::Range;
use std::alloc::System;

use hashbrown::HashTable;

use super::sums::Growths;
use super::{Growth, mix};
use crate::policy::Cause;
use crate::system::OwnVec;

pub(super) const MOST_FRAMES: usize = 64;
/// A recursive program can have any number of stacks. With each so many, new ones keep fewer frames.
const STACKS_PER_DEPTH: usize = 1 << 14;
const DEPTHS: [usize; 4] = [MOST_FRAMES, 24, 12, 6];
const MOST_PATHS: usize = 1 << 17;
const RECENT: usize = 1 << 12;

pub(super) type PathId = u32;

/// What tells growths apart beside their stack, since the compiler merges equal functions.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub(crate) name: fn() -> &'static str,
    pub(crate) size: usize,
    pub(crate) cause: Cause,
}

impl Kind {
    /// Stands for the kind and the stack. At these counts 64 bits do not collide.
    fn fingerprint(&self, stack: &[usize]) -> u64 {
        let cause = match self.cause {
            Cause::Exact => 0,
            Cause::Policy(policy) => policy.map_or(u32::MAX, crate::policy::Named::to_bits),
        };
        let words = [self.name as usize, self.size, cause as usize];
        words.iter().chain(stack).fold(1, |hash, &word| mix(hash ^ word as u64))
    }
}

pub(super) struct Caller {
    /// Of [`Callers::addresses`]: return addresses, innermost first.
    pub(super) stack: Range<usize>,
    pub(super) kind: Kind,
    pub(super) growths: Growths,
    live: u64,
}

/// The different callers that have grown a vector: those of `parent`, and then one more.
pub(super) struct Path {
    pub(super) parent: Option<PathId>,
    pub(super) caller: u32,
    first_caller: u32,
}

pub(super) struct Callers {
    pub(super) list: OwnVec<Caller>,
    pub(super) addresses: OwnVec<usize>,
    pub(super) paths: OwnVec<Path>,
    by_fingerprint: HashTable<(u64, u32), System>,
    path_ids: HashTable<(u64, PathId), System>,
    /// The same by the stack as it was captured.
    recent: [(u64, u32); RECENT],
}

fn id_of(table: &mut HashTable<(u64, u32), System>, key: u64, new: impl FnOnce() -> u32) -> u32 {
    let entry = table.entry(mix(key), |entry| entry.0 == key, |entry| mix(entry.0));
    entry.or_insert_with(|| (key, new())).get().1
}

/// Leaves each address once, which folds recursion. Returns how many there are.
fn fold_repeats(stack: &mut [usize]) -> usize {
    let mut len = 0;
    for index in 0..stack.len() {
        if !stack[..len].contains(&stack[index]) {
            stack[len] = stack[index];
            len += 1;
        }
    }
    len
}

impl Callers {
    pub(super) const fn new() -> Self {
        Self {
            list: OwnVec::new_in(System),
            addresses: OwnVec::new_in(System),
            paths: OwnVec::new_in(System),
            by_fingerprint: HashTable::new_in(System),
            path_ids: HashTable::new_in(System),
            recent: [(0, 0); RECENT],
        }
    }

    /// Whether a limit has cost detail.
    pub(super) fn is_coarse(&self) -> bool {
        self.list.len() >= STACKS_PER_DEPTH || self.paths.len() >= MOST_PATHS
    }

    /// Counts a growth, and returns the vector's path with it.
    pub(super) fn grown(
        &mut self,
        stack: &mut [usize],
        path: Option<PathId>,
        growth: &Growth,
    ) -> PathId {
        let id = self.caller(stack, growth.kind);
        let caller = &mut self.list[id as usize];
        caller.live += u64::from(path.is_none());
        caller.growths.add(&Growths {
            count: 1,
            reallocations: (growth.old_bytes != 0).into(),
            copied: growth.copied as u64,
            most_live: caller.live.saturating_sub(caller.growths.most_live),
        });
        self.extended(path, id)
    }

    pub(super) fn ended(&mut self, path: PathId) {
        self.list[self.paths[path as usize].first_caller as usize].live -= 1;
    }

    fn caller(&mut self, stack: &mut [usize], kind: Kind) -> u32 {
        let captured = kind.fingerprint(stack);
        let recent = &mut self.recent[captured as usize % RECENT];
        if recent.0 != captured {
            let len = fold_repeats(stack);
            let depth = DEPTHS.get(self.list.len() / STACKS_PER_DEPTH).copied().unwrap_or(0);
            let known = DEPTHS.iter().filter(|&&deeper| deeper > depth).find_map(|&deeper| {
                let key = kind.fingerprint(&stack[..len.min(deeper)]);
                self.by_fingerprint.find(mix(key), |entry| entry.0 == key).map(|entry| entry.1)
            });
            let stack = &stack[..len.min(depth)];
            let new = || {
                let start = self.addresses.len();
                self.addresses.extend_from_slice(stack);
                let stack = start..self.addresses.len();
                self.list.push(Caller { stack, kind, growths: Growths::default(), live: 0 });
                self.list.len() as u32 - 1
            };
            let id = known
                .unwrap_or_else(|| id_of(&mut self.by_fingerprint, kind.fingerprint(stack), new));
            *recent = (captured, id);
        }
        recent.1
    }

    fn extended(&mut self, path: Option<PathId>, caller: u32) -> PathId {
        let paths = &mut self.paths;
        let mut first_caller = caller;
        if let Some(path) = path {
            let mut steps = core::iter::successors(Some(path), |&step| paths[step as usize].parent);
            if paths.len() >= MOST_PATHS || steps.any(|step| paths[step as usize].caller == caller)
            {
                return path;
            }
            first_caller = paths[path as usize].first_caller;
        }
        let key = u64::from(path.unwrap_or(u32::MAX)) << 32 | u64::from(caller);
        id_of(&mut self.path_ids, key, || {
            paths.push(Path { parent: path, caller, first_caller });
            paths.len() as u32 - 1
        })
    }
}
