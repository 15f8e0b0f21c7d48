//! Finds a constant first capacity for a site's vectors, and works out the copying that it saves.

use super::lengths::Lengths;
use crate::policy::{Growth, Named};

/// What would change if a site's vectors started with a given capacity.
#[derive(Clone, Copy)]
pub(super) struct Advice {
    /// The first capacity, in elements.
    pub(super) capacity: u64,
    /// The bytes of copying that this capacity saves.
    pub(super) saved: i128,
    /// The change, in bytes, of the sum of the vectors' greatest capacities. It is negative if they
    /// stay smaller.
    pub(super) added: i128,
}

/// Tries several percentiles of the lengths as the first capacity, and returns the one whose saved
/// copying most exceeds the memory that it adds. A candidate must save half of the copying, and at
/// least as many bytes as it adds.
///
/// Only a policy from the catalogue is replayed, since a policy that the user wrote could panic or
/// block. So if `policy` is `None`, the only candidate is the capacity that no vector outgrows.
pub(super) fn best(lengths: &Lengths, policy: Option<Named>, element_size: u64) -> Option<Advice> {
    let copied = i128::from(lengths.lives.copied);
    [50, 75, 90, 95, 99, 100]
        .into_iter()
        .filter_map(|percent| replay(lengths.percentile(percent), lengths, policy, element_size))
        .filter(|advice| 2 * advice.saved >= copied && advice.added <= advice.saved)
        .max_by_key(|advice| advice.saved - advice.added.max(0))
}

/// Works out what a first capacity of `start` would change, by replaying each vector's growth as
/// single pushes. Returns `None` if a vector outgrows `start` and there is no policy to replay.
fn replay(
    start: u64,
    lengths: &Lengths,
    policy: Option<Named>,
    element_size: u64,
) -> Option<Advice> {
    let mut advice = Advice { capacity: start, saved: 0, added: 0 };
    let (mut capacity, mut copied) = (start, 0);
    for (&len, (lives, _)) in &lengths.by_len {
        while capacity < len {
            copied += i128::from(capacity);
            capacity = grown(policy?, capacity, capacity + 1, element_size);
        }
        let bytes =
            |elements: i128| i128::from(lives.vectors) * elements * i128::from(element_size);
        advice.saved += i128::from(lives.copied) - bytes(copied);
        advice.added += bytes(capacity.into()) - i128::from(lives.capacity);
    }
    Some(advice)
}

/// Returns the capacity that `policy` gives a full vector which needs room for `required` elements
/// in all.
pub(super) fn grown(policy: Named, capacity: u64, required: u64, element_size: u64) -> u64 {
    let growth =
        Growth::new(capacity as usize, capacity as usize, required as usize, element_size as usize);
    (policy.next_capacity(growth) as u64).max(required)
}
