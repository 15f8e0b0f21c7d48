//! The capacity to start with, and its price.

use super::lengths::Lengths;
use crate::observer::Policy;
use crate::policy::Growth;

/// What starting a site's vectors at `capacity` would change, in elements.
#[derive(Clone, Copy)]
pub(super) struct Advice {
    pub(super) capacity: usize,
    pub(super) saved: i128,
    /// In the vectors' final capacities, all added up. Negative if they end smaller.
    pub(super) added: i128,
}

/// The starting capacity whose saving most exceeds the memory that it adds. `None` if none halves
/// the copying for less memory than it saves.
pub(super) fn best(lengths: &Lengths, policy: Policy, element_size: usize) -> Option<Advice> {
    let copied = i128::from(lengths.total(|group| group.copied));
    [50, 75, 90, 95, 99, 100]
        .map(|percent| price(lengths.percentile(percent), lengths, policy, element_size))
        .into_iter()
        .filter(|advice| 2 * advice.saved >= copied && advice.added <= advice.saved)
        .max_by_key(|advice| advice.saved - advice.added.max(0))
}

/// Replays each vector as single pushes from `start`.
fn price(start: usize, lengths: &Lengths, policy: Policy, element_size: usize) -> Advice {
    let mut advice = Advice { capacity: start, saved: 0, added: 0 };
    let (mut capacity, mut copied) = (start, 0);
    for group in lengths.groups() {
        while capacity < group.len {
            copied += capacity as i128;
            let growth = Growth::new(capacity, capacity, capacity + 1, element_size);
            capacity = policy(growth).max(growth.required);
        }
        let vectors = i128::from(group.vectors);
        advice.saved += i128::from(group.copied) - vectors * copied;
        advice.added += vectors * capacity as i128 - i128::from(group.capacity);
    }
    advice
}
