//! Finds a constant first capacity for a site's vectors, and works out the copying that it saves.

use super::lengths::Lengths;
use crate::policy::{Growth, Named};

/// What starting a site's vectors at `capacity` would change, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Advice {
    pub(super) capacity: u64,
    pub(super) saved: i128,
    /// The change in the sum of the vectors' greatest capacities. It is negative if they stay smaller.
    pub(super) added: i128,
}

/// The first capacity whose saved copying most exceeds the memory that it adds. A candidate must save
/// half of the copying, and more bytes than it adds.
///
/// Only a policy of the catalogue is replayed. One of the program's own could panic or wait, so without
/// a name the only candidate is the capacity that no vector outgrows.
pub(super) fn best(lengths: &Lengths, policy: Option<Named>, element_size: u64) -> Option<Advice> {
    let copied = i128::from(lengths.lives.copied);
    [50, 75, 90, 95, 99, 100]
        .into_iter()
        .filter_map(|percent| price(lengths.percentile(percent), lengths, policy, element_size))
        .filter(|advice| 2 * advice.saved >= copied && advice.added <= advice.saved)
        .max_by_key(|advice| advice.saved - advice.added.max(0))
}

/// Replays each vector as single pushes from `start`.
fn price(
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

/// The capacity after a full vector has grown.
pub(super) fn grown(policy: Named, capacity: u64, required: u64, element_size: u64) -> u64 {
    let growth =
        Growth::new(capacity as usize, capacity as usize, required as usize, element_size as usize);
    (policy.next_capacity(growth) as u64).max(required)
}
