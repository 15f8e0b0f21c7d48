//! Turns the notices of a `GoVec` into changes of the counters, and into events if anything records them.

use super::guard;
use super::stats::{self, Change, Sum};
use crate::raw::{Element, Ending, Notice, RawBlock};

/// Takes a notice about this block. Once it is inlined, only the code for that kind of notice is left.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn hear(element: &Element, block: RawBlock, notice: Notice) {
    match notice {
        Notice::Resized { old, len, .. } => resized(element, old, block, len),
        Notice::Adopted => adopted(element, block),
        Notice::Ended { len, ending } => ended(element, block, len, ending),
        Notice::Released => released(element, block),
        _ => {}
    }
    #[cfg(feature = "internal-events")]
    if super::delivery::is_on() {
        super::delivery::record(element, block, notice);
    }
}

#[inline]
fn resized(element: &Element, old: RawBlock, new: RawBlock, len: usize) {
    let [len, peak_len, old_bytes, new_bytes] =
        [len, old.peak_len(), old.capacity(), new.capacity()].map(|slots| slots * element.size);
    let live = new_bytes as i64 - old_bytes as i64;
    if live > 0 {
        register_exit_reports();
        let moved = if new.start == old.start { 0 } else { old_bytes };
        let sums = [
            (Sum::Growths, 1),
            (Sum::GoCopied, len),
            (Sum::Moved, moved),
            (Sum::Allocated, new_bytes),
        ];
        count(Change { sums, live, copied_from: old_bytes as i64 });
    } else if live < 0 {
        let never_used = old_bytes - peak_len.max(new_bytes);
        count(Change { sums: [(Sum::NeverUsed, never_used)], live, copied_from: 0 });
    }
}

fn adopted(element: &Element, block: RawBlock) {
    if block.capacity() != 0 {
        register_exit_reports();
        count(Change { sums: [], live: (block.capacity() * element.size) as i64, copied_from: 0 });
    }
}

/// It is never inlined, so that the vector's `drop` stays small.
#[inline(never)]
fn ended(element: &Element, block: RawBlock, len: usize, ending: Ending) {
    let capacity = block.capacity();
    let last = match ending {
        _ if capacity == 0 => return,
        Ending::Dropped => (Sum::SpareAtDrop, capacity - len),
        Ending::HandedOver => (Sum::HandedOver, capacity),
        Ending::Lent => return,
    };
    let never_used = (Sum::NeverUsed, capacity - block.peak_len().max(len));
    let sums = [last, never_used].map(|(sum, slots)| (sum, slots * element.size));
    count(Change { sums, live: 0, copied_from: 0 });
}

fn released(element: &Element, block: RawBlock) {
    count(Change { sums: [], live: -((block.capacity() * element.size) as i64), copied_from: 0 });
}

/// Whether this process keeps counters. Under the command it does not: the command works them out
/// from the events, and counting here as well would only slow the program.
#[inline(always)]
fn counts_in_process() -> bool {
    #[cfg(feature = "internal-events")]
    return super::events::sender::get().is_none();
    #[cfg(not(feature = "internal-events"))]
    true
}

#[inline(always)]
fn register_exit_reports() {
    #[cfg(feature = "std")]
    if counts_in_process() {
        guard::run(super::exit::register_reports);
    }
}

#[inline(always)]
fn count<const N: usize>(change: Change<N>) {
    if counts_in_process() {
        guard::run(|| stats::record(change));
    }
}
