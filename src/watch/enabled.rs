//! Turns what a `GoVec` does into changes of the counters, and into events if anything records
//! them.

#![cfg_attr(not(feature = "internal-events"), allow(unused_variables))]

#[cfg(feature = "internal-events")]
use super::recording::{self, record};
use super::{Element, Ending, Usage, event_guard};
use crate::policy::Cause;
use crate::watch::stats::{self, Change, Sum};
#[cfg(feature = "internal-events")]
use crate::{system::this_thread, watch::events::Event};

/// Follows one attempt to resize a block. Create it before the allocator is called, and call
/// `grown` or `shrunk` afterwards. If the allocator fails, just drop it.
pub(crate) struct Watch {
    old: Usage,
    /// Whether a `Resizing` event has been recorded, and the `Granted` or `Refused` that must
    /// follow it has not.
    #[cfg(feature = "internal-events")]
    is_pending: bool,
}

impl Watch {
    /// `old` is a closure so that a build without an observer does not evaluate it.
    #[inline]
    pub(crate) fn new(old: impl FnOnce() -> Usage) -> Self {
        let old = old();
        Self {
            old,
            #[cfg(feature = "internal-events")]
            is_pending: record(|| Event::Resizing { thread: this_thread(), address: old.block() }),
        }
    }

    /// Reports that the vector has got a larger block, or its first block.
    #[inline]
    pub(crate) fn grown(self, element: &Element, new: Usage, cause: Cause) {
        register_exit_reports();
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
        #[cfg(feature = "internal-events")]
        self.record_outcome(element, new, cause);
    }

    /// Reports that the vector has got a smaller block, or has given up its block.
    pub(crate) fn shrunk(self, element: &Element, new: Usage) {
        let never_used = self.old.capacity - self.old.peak_len.max(new.capacity);
        count(Change {
            sums: [(Sum::NeverUsed, never_used * element.size())],
            live: -(((self.old.capacity - new.capacity) * element.size()) as i64),
            copied_from: 0,
        });
        #[cfg(feature = "internal-events")]
        self.record_outcome(element, new, Cause::Exact);
    }

    #[cfg(feature = "internal-events")]
    #[inline]
    fn record_outcome(mut self, element: &Element, new: Usage, cause: Cause) {
        self.is_pending = false;
        recording::record_call(element, self.old, new, cause);
    }
}

#[cfg(feature = "internal-events")]
impl Drop for Watch {
    #[inline]
    fn drop(&mut self) {
        if self.is_pending {
            record(|| Event::Refused { thread: this_thread(), address: self.old.block() });
        }
    }
}

/// Reports that a vector has taken over a block from one of std's types, or from raw parts.
pub(crate) fn adopted(element: &Element, usage: Usage) {
    register_exit_reports();
    let bytes = usage.capacity * element.size();
    count(Change { sums: [], live: bytes as i64, copied_from: 0 });
    #[cfg(feature = "internal-events")]
    record(|| Event::Adopted { address: usage.block(), bytes: bytes as u64 });
}

/// Reports a vector's length just before the vector gets shorter.
#[inline]
pub(crate) fn falling(element: &Element, usage: Usage) {
    #[cfg(feature = "internal-events")]
    record(|| Event::Seen { address: usage.block(), len: element.bytes(usage.len) });
}

/// Reports that a vector has lost elements in bulk, as by `truncate` or `retain`, and not by single
/// removals.
#[inline]
pub(crate) fn cut(address: usize) {
    #[cfg(feature = "internal-events")]
    record(|| Event::Cut { address: address as u64 });
}

/// Reports that a vector hands out its spare capacity, which the program may fill without raising
/// the length.
#[inline]
pub(crate) fn spare_lent(element: &Element, usage: Usage) {
    #[cfg(feature = "internal-events")]
    record(|| Event::SpareLent { address: usage.block(), len: element.bytes(usage.len) });
}

/// Reports that inserting or removing `edited` elements at `index` has moved the `tail` elements
/// after them.
#[inline]
pub(crate) fn shifted(element: &Element, index: usize, edited: usize, tail: usize) {
    #[cfg(feature = "internal-events")]
    if element.bytes(tail) != 0 && edited != 0 && recording::is_on() {
        let (bytes, edited, is_at_front) = (element.bytes(tail), element.bytes(edited), index == 0);
        recording::record_with_stack(|stack| Event::Shifted { bytes, edited, is_at_front, stack });
    }
}

/// Reports that a vector was collected from an iterator whose type has the name `iterator`.
#[inline]
pub(crate) fn collected(address: usize, iterator: &str) {
    // When std collects from a vector's by-value iterator, it can reuse that vector's block.
    // `GoVec` has allocated a new block, which the original program may not have done.
    #[cfg(feature = "internal-events")]
    if recording::is_on() && iterator.contains("vec::into_iter::") {
        record(|| Event::UnlikeStd { address: address as u64 });
    }
}

/// Reports that a vector with a block has ended. A call of [`released`] follows for the block, at
/// once or later.
pub(crate) fn retired(element: &Element, usage: Usage, ending: Ending) {
    let never_used = usage.capacity - usage.peak_len;
    let sums = match ending {
        Ending::Dropped => {
            [(Sum::SpareAtDrop, usage.capacity - usage.len), (Sum::NeverUsed, never_used)]
        }
        Ending::HandedOver => [(Sum::HandedOver, usage.capacity), (Sum::NeverUsed, never_used)],
        Ending::Lent => [(Sum::HandedOver, 0); 2],
    };
    let sums = sums.map(|(sum, slots)| (sum, slots * element.size()));
    count(Change { sums, live: 0, copied_from: 0 });
    #[cfg(feature = "internal-events")]
    record(|| Event::Ended {
        address: usage.block(),
        len: element.bytes(usage.len),
        greatest_len: element.bytes(usage.peak_len),
        ending,
    });
}

/// Reports that a block is about to be freed, or has passed to an owner that is not a `GoVec`.
pub(crate) fn released(element: &Element, usage: Usage) {
    count(Change { sums: [], live: -((usage.capacity * element.size()) as i64), copied_from: 0 });
    #[cfg(feature = "internal-events")]
    record(|| Event::Freed { thread: this_thread(), address: usage.block() });
}

/// Whether this process keeps counters. Under the command it does not: the command works them out
/// from the events, and counting here as well would only add locks to the program.
#[inline(always)]
fn counts_in_process() -> bool {
    #[cfg(feature = "internal-events")]
    return crate::watch::events::sender::get().is_none();
    #[cfg(not(feature = "internal-events"))]
    true
}

#[inline(always)]
fn register_exit_reports() {
    #[cfg(feature = "std")]
    if counts_in_process() {
        event_guard::run(super::exit::register_reports);
    }
}

#[inline(always)]
fn count<const N: usize>(change: Change<N>) {
    if counts_in_process() {
        event_guard::run(|| stats::record(change));
    }
}
