//! Two kinds of table from which the recorder's others are built.

use std::alloc::System;

use hashbrown::HashTable;

use crate::system::SystemVec;
use crate::watch::events::mix;

/// The item at `index` of a table that grows as it is used. `new` makes the items that are missing.
#[inline(always)]
pub(super) fn entry<T>(table: &mut SystemVec<T>, index: usize, new: fn() -> T) -> &mut T {
    #[cold]
    fn lengthen<T>(table: &mut SystemVec<T>, len: usize, new: fn() -> T) {
        table.resize_with(len, new);
    }
    if table.len() <= index {
        lengthen(table, index + 1, new);
    }
    &mut table[index]
}

/// Gives each key a number, counting from 0 in the order in which the keys are first used.
#[derive(Clone)]
pub(super) struct Ids(HashTable<(u64, u32), System>);

impl Ids {
    pub(super) const fn new() -> Self {
        Self(HashTable::new_in(System))
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(super) fn get(&self, key: u64) -> Option<u32> {
        self.0.find(mix(key), |entry| entry.0 == key).map(|entry| entry.1)
    }

    /// Returns the key's number. If the key is new, this calls `on_first_use` and gives the key the
    /// next number.
    #[inline]
    pub(super) fn get_or_add(&mut self, key: u64, on_first_use: impl FnOnce()) -> u32 {
        self.get(key).unwrap_or_else(|| self.add(key, on_first_use))
    }

    #[cold]
    fn add(&mut self, key: u64, on_first_use: impl FnOnce()) -> u32 {
        on_first_use();
        let id = self.0.len() as u32;
        self.0.insert_unique(mix(key), (key, id), |entry| mix(entry.0));
        id
    }
}
