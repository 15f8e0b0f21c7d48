//! Passes each event on to the counters and the recorder.

use super::{Element, Ending, Usage, shield};
use crate::policy::Cause;
#[cfg(feature = "recorder")]
use crate::recorder;
use crate::stats::{self, Change, Sum};

/// A block that the allocator is about to resize. If that fails, the watch is just dropped.
pub(crate) struct Watch {
    old: Usage,
    /// Taken beforehand: once the block has moved, another thread may get its address.
    #[cfg(feature = "recorder")]
    life: Option<recorder::Life>,
}

impl Watch {
    #[inline]
    pub(crate) fn new(old: Usage) -> Self {
        Self {
            old,
            #[cfg(feature = "recorder")]
            life: record(|| (old.capacity != 0).then(|| recorder::detach(old.address))?).flatten(),
        }
    }

    #[cfg(feature = "std-runtime")]
    pub(super) fn old(&self) -> Usage {
        self.old
    }

    /// The vector has a larger block, or its first.
    #[cfg_attr(not(feature = "recorder"), expect(unused_variables, unused_mut))]
    #[inline]
    pub(crate) fn grown(mut self, element: &Element, new: Usage, cause: Cause) {
        arm();
        let [copied, old_bytes, new_bytes] =
            [self.old.len, self.old.capacity, new.capacity].map(|slots| slots * element.size());
        let moved = if new.address == self.old.address { 0 } else { old_bytes };
        count(Change {
            sums: [
                (Sum::Growths, 1),
                (Sum::GoCopied, copied),
                (Sum::Moved, moved),
                (Sum::Allocated, new_bytes),
            ],
            live: (new_bytes - old_bytes) as i64,
            copied_from: old_bytes as i64,
        });
        #[cfg(feature = "recorder")]
        record(|| {
            let kind = recorder::Kind { name: element.name, size: element.size(), cause };
            let growth = recorder::Growth { kind, copied, old_bytes, new_bytes };
            recorder::grown(self.life.take(), new.address, growth);
        });
    }

    /// The vector has a smaller block, or none.
    #[cfg_attr(not(feature = "recorder"), expect(unused_mut))]
    pub(crate) fn shrunk(mut self, element: &Element, new: Usage) {
        let never_used = self.old.capacity - self.old.reached.max(new.capacity);
        count(Change {
            sums: [(Sum::NeverUsed, never_used * element.size())],
            live: -(((self.old.capacity - new.capacity) * element.size()) as i64),
            copied_from: 0,
        });
        #[cfg(feature = "recorder")]
        record(|| {
            let [len, capacity] = [self.old.len, new.capacity].map(|slots| slots * element.size());
            recorder::shrunk(self.life.take(), new.address, len, capacity);
        });
    }
}

#[cfg(feature = "recorder")]
impl Drop for Watch {
    #[inline]
    fn drop(&mut self) {
        if let Some(life) = self.life.take() {
            record(|| recorder::attach(self.old.address, life));
        }
    }
}

/// A vector has taken over a block from std's types, or from raw parts.
pub(crate) fn adopted(element: &Element, usage: Usage) {
    arm();
    let bytes = usage.capacity * element.size();
    count(Change { sums: [], live: bytes as i64, copied_from: 0 });
    #[cfg(feature = "recorder")]
    record(|| recorder::adopted(usage.address, bytes));
}

/// The length is about to fall.
#[cfg_attr(not(feature = "recorder"), expect(unused_variables))]
#[inline]
pub(crate) fn falling(element: &Element, usage: Usage) {
    #[cfg(feature = "recorder")]
    record(|| recorder::seen(usage.address, usage.len * element.size()));
}

/// The length has fallen in one go, as by `truncate` or `retain`, and not by single removals.
#[cfg_attr(not(feature = "recorder"), expect(unused_variables))]
#[inline]
pub(crate) fn cut(address: usize) {
    #[cfg(feature = "recorder")]
    record(|| recorder::cut(address));
}

/// The vector was collected from an iterator of this type.
#[cfg_attr(not(feature = "recorder"), expect(unused_variables))]
#[inline]
pub(crate) fn collected(address: usize, iterator: &str) {
    // std can collect a vector's own elements into their old block.
    #[cfg(feature = "recorder")]
    record(|| iterator.contains("vec::into_iter::").then(|| recorder::unlike_std(address)));
}

/// A vector that has a block has ended. The block is [`released`] then or later.
pub(crate) fn retired(element: &Element, usage: Usage, ending: Ending) {
    let never_used = usage.capacity - usage.reached;
    let sums = match ending {
        Ending::Dropped => {
            [(Sum::SpareAtDrop, usage.capacity - usage.len), (Sum::NeverUsed, never_used)]
        }
        Ending::HandedOver => [(Sum::HandedOver, usage.capacity), (Sum::NeverUsed, never_used)],
        Ending::Lent => [(Sum::HandedOver, 0); 2],
    };
    let sums = sums.map(|(sum, slots)| (sum, slots * element.size()));
    count(Change { sums, live: 0, copied_from: 0 });
    falling(element, usage);
    #[cfg(feature = "recorder")]
    record(|| match ending {
        Ending::Dropped => {}
        Ending::HandedOver => recorder::handed_over(usage.address),
        Ending::Lent => recorder::unlike_std(usage.address),
    });
}

/// A block is about to be freed, or has another owner.
pub(crate) fn released(element: &Element, usage: Usage) {
    count(Change { sums: [], live: -((usage.capacity * element.size()) as i64), copied_from: 0 });
    #[cfg(feature = "recorder")]
    record(|| recorder::released(usage.address));
}

#[inline(always)]
fn arm() {
    #[cfg(feature = "std")]
    shield::run(super::exit::arm);
}

#[inline(always)]
fn count<const N: usize>(change: Change<N>) {
    shield::run(|| stats::record(change));
}

#[cfg(feature = "recorder")]
#[inline(always)]
fn record<R>(event: impl FnOnce() -> R) -> Option<R> {
    recorder::is_on().then(|| shield::run(event))?
}
