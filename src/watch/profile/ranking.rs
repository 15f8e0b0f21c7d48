//! Ranks keys by the sum of their counts.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

/// Adds up the counts of each key, and returns the keys with their sums, the greatest first. Keys
/// whose sum is 0 are left out.
pub(super) fn ranked<K: Ord>(counts: impl IntoIterator<Item = (K, u64)>) -> Vec<(K, u64)> {
    let mut totals = BTreeMap::<K, u64>::new();
    counts.into_iter().for_each(|(key, count)| *totals.entry(key).or_default() += count);
    let mut totals = Vec::from_iter(totals.into_iter().filter(|&(_, count)| count != 0));
    totals.sort_by_key(|&(_, count)| core::cmp::Reverse(count));
    totals
}

/// Returns up to `most` keys with the greatest sums, in the order of [`ranked`].
pub(super) fn commonest<K: Ord>(counts: impl IntoIterator<Item = (K, u64)>, most: usize) -> Vec<K> {
    ranked(counts).into_iter().take(most).map(|(key, _)| key).collect()
}
