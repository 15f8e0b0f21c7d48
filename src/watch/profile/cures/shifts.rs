//! The cure that saves shifting.

use alloc::format;

use super::program::MIN_SHIFTED_BYTES;
use crate::display::{counted, size};
use crate::watch::profile::finding::{Finding, FindingKind};
use crate::watch::recorder::sums::Work;

/// A few edits at the front are no queue, however large the vector.
const MIN_EDITS: u64 = 16;
/// The edits must shift this many times what they insert or remove, since draining most of a buffer
/// is normal use.
const MIN_SHIFTED_PER_EDITED: u64 = 16;

/// Suggests a `VecDeque` for a line that edits the front of a vector.
pub(crate) fn queue(work: &Work) -> Option<Finding> {
    let is_fault = work.front_shifted >= MIN_SHIFTED_BYTES
        && work.front_edits >= MIN_EDITS
        && work.front_shifted / MIN_SHIFTED_PER_EDITED >= work.front_edited;
    let edits = counted(work.front_edits, "edit");
    let each = size(work.front_shifted / work.front_edits.max(1));
    let evidence =
        format!("{edits} at the front of a vector moved all the rest: {each} each on average.");
    let cure = "Use a `VecDeque`, which edits both ends without moving anything, or keep the index of the start.";
    let finding = Finding::new(FindingKind::Queue, evidence, cure);
    is_fault.then_some(Finding { saved_shifted_bytes: work.front_shifted, ..finding })
}
