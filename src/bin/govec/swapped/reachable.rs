//! The transitive closure of a set, such as all the packages that one package depends on.

use std::collections::BTreeSet;

/// Starts from the `seeds`, and adds the key of each candidate that `belongs` with the keys found so
/// far, until no candidate is left to add.
pub fn reachable<K: Ord + Copy, V>(
    seeds: impl IntoIterator<Item = K>,
    candidates: &[(K, V)],
    belongs: impl Fn(&V, &BTreeSet<K>) -> bool,
) -> BTreeSet<K> {
    let mut found = BTreeSet::from_iter(seeds);
    while let Some((key, _)) =
        candidates.iter().find(|(key, value)| !found.contains(key) && belongs(value, &found))
    {
        found.insert(*key);
    }
    found
}
