//! Passes each event on to the counters and the profiler.

use super::{Element, Ending, Policy, Usage};
#[cfg(feature = "profile")]
use crate::profile::recorder;
use crate::stats::{self, Change, Sum};

/// A block that the allocator is about to resize. If that fails, the watch is just dropped.
pub(crate) struct Watch {
    old: Usage,
    /// Taken beforehand: once the block has moved, another thread may get its address.
    #[cfg(feature = "profile")]
    history: recorder::Detached,
}

impl Watch {
    #[inline]
    pub(crate) fn new(old: Usage) -> Self {
        Self {
            old,
            #[cfg(feature = "profile")]
            history: recorder::Detached::take(old),
        }
    }

    /// The vector has a larger block, or its first. `policy` is `None` if none was asked.
    #[cfg_attr(not(feature = "profile"), expect(unused_variables))]
    #[inline]
    pub(crate) fn grown(self, element: &'static Element, new: Usage, policy: Option<Policy>) {
        let [copied, old_bytes, new_bytes] =
            [self.old.len, self.old.capacity, new.capacity].map(|slots| slots * element.size());
        let moved = if new.address == self.old.address { 0 } else { old_bytes };
        stats::record(Change {
            sums: [
                (Sum::Growths, 1),
                (Sum::GoCopied, copied),
                (Sum::Moved, moved),
                (Sum::Allocated, new_bytes),
            ],
            live: (new_bytes - old_bytes) as i64,
            copied_from: old_bytes as i64,
        });
        #[cfg(feature = "profile")]
        self.history.grown(element, new, policy);
    }

    /// The vector has a smaller block, or none.
    pub(crate) fn shrunk(self, element: &Element, new: Usage) {
        let never_used = self.old.capacity - self.old.reached.max(new.capacity);
        stats::record(Change {
            sums: [(Sum::NeverUsed, never_used * element.size())],
            live: -(((self.old.capacity - new.capacity) * element.size()) as i64),
            copied_from: 0,
        });
        #[cfg(feature = "profile")]
        self.history.shrunk(self.old, new);
    }
}

/// A vector has taken over a block from std's types, or from raw parts.
pub(crate) fn adopted(element: &Element, capacity: usize) {
    change_live((capacity * element.size()) as i64);
}

/// A vector that has a block has ended. The block is [`released`] then or later.
pub(crate) fn retired(element: &Element, usage: Usage, ending: Ending) {
    let (sum, slots) = match ending {
        Ending::Dropped => (Sum::SpareAtDrop, usage.capacity - usage.len),
        Ending::HandedOver => (Sum::HandedOver, usage.capacity),
    };
    let never_used = usage.capacity - usage.reached;
    let sums = [(sum, slots * element.size()), (Sum::NeverUsed, never_used * element.size())];
    stats::record(Change { sums, live: 0, copied_from: 0 });
    #[cfg(feature = "profile")]
    recorder::retired(usage);
}

/// A block is freed or has another owner.
pub(crate) fn released(element: &Element, capacity: usize) {
    change_live(-((capacity * element.size()) as i64));
}

fn change_live(live: i64) {
    if live != 0 {
        stats::record(Change { sums: [], live, copied_from: 0 });
    }
}
