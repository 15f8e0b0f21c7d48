//! The record of every live block during a counted run, and the [`Counts`] that are summed from it.

use alloc::collections::BTreeMap;
use core::time::Duration;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What the vectors of one run of a workload did with their own blocks.
///
/// What the elements allocate, such as a `String`'s text, is not included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// How often a vector allocated or resized its block. Frees are not counted.
    pub calls: usize,
    /// The bytes of the elements that the vector held at each growth, summed. Go copies them all,
    /// whereas `realloc` can often grow a block in place.
    pub copied_bytes: usize,
    /// The most capacity that all vectors had at once, in bytes.
    pub peak_bytes: usize,
    /// The sum over all vectors of their final capacity minus their greatest length, in bytes.
    pub unused_bytes: usize,
    /// Whether `collect` took items from another vector's `into_iter()`. std's `Vec` may then reuse
    /// that vector's block. The reuse cannot be seen from outside, so it is counted as a new block.
    pub collects_from_vector: bool,
}

/// A vector's block. `used` is the most bytes of it that have held elements at once.
pub(super) struct Block {
    pub(super) address: usize,
    pub(super) bytes: usize,
    pub(super) used: usize,
}

struct Ledger {
    counts: Counts,
    longest_growth: Option<Duration>,
    /// The figures as they stood when the timed part ended.
    timed: Option<(Counts, Option<Duration>)>,
    live_bytes: usize,
    /// The live blocks, by address. A block is taken out while its vector works on it, because the
    /// vector may free it, and another thread may then get the same address.
    blocks: BTreeMap<usize, Block>,
}

const EMPTY: Ledger = Ledger {
    counts: Counts {
        calls: 0,
        copied_bytes: 0,
        peak_bytes: 0,
        unused_bytes: 0,
        collects_from_vector: false,
    },
    longest_growth: None,
    timed: None,
    live_bytes: 0,
    blocks: BTreeMap::new(),
};

fn ledger() -> MutexGuard<'static, Ledger> {
    static LEDGER: Mutex<Ledger> = Mutex::new(EMPTY);
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Counts what the counted vectors do during `run`.
pub(super) fn count(run: impl FnOnce()) -> (Counts, Option<Duration>) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    *ledger() = EMPTY;
    run();
    let Ledger { mut counts, longest_growth, timed, blocks, .. } =
        core::mem::replace(&mut *ledger(), EMPTY);
    counts.unused_bytes += blocks.values().map(|block| block.bytes - block.used).sum::<usize>();
    let (timed, longest_growth) = timed.unwrap_or((counts, longest_growth));
    (Counts { unused_bytes: counts.unused_bytes, ..timed }, longest_growth)
}

/// Forgets the growths so far. The vectors that are alive still count towards the peak.
#[allow(dead_code)]
pub(super) fn set_up_ends() {
    let ledger = &mut *ledger();
    ledger.counts = Counts { peak_bytes: ledger.live_bytes, ..EMPTY.counts };
    ledger.longest_growth = None;
}

/// Leaves all later growths out.
#[allow(dead_code)]
pub(super) fn timed_part_ends() {
    let ledger = &mut *ledger();
    ledger.timed = Some((ledger.counts, ledger.longest_growth));
}

pub(super) fn note_growth(pause: Duration) {
    let ledger = &mut *ledger();
    ledger.longest_growth = ledger.longest_growth.max(Some(pause));
}

/// Takes a block's record out of the ledger before an operation. [`check_in`] puts it back.
pub(super) fn check_out(block: Option<Block>) -> Option<Block> {
    ledger().blocks.remove(&block?.address)
}

/// Records how an operation changed a vector's block. The vector began it with `filled_bytes` of
/// elements.
pub(super) fn check_in(before: Option<Block>, after: Option<Block>, filled_bytes: usize) {
    let (old_bytes, old_used) = before.map_or((0, 0), |block| (block.bytes, block.used));
    let ledger = &mut *ledger();
    ledger.live_bytes = ledger.live_bytes.saturating_sub(old_bytes);
    let Some(mut block) = after else { return };
    ledger.live_bytes += block.bytes;

    let counts = &mut ledger.counts;
    counts.calls += usize::from(block.bytes != old_bytes);
    counts.copied_bytes += if block.bytes > old_bytes { filled_bytes } else { 0 };
    counts.peak_bytes = counts.peak_bytes.max(ledger.live_bytes);
    block.used = block.used.max(old_used).min(block.bytes);
    ledger.blocks.insert(block.address, block);
}

/// The block of a vector that was dropped or turned into an iterator. It counts as live until this
/// value is dropped.
pub(super) struct Retired {
    bytes: usize,
}

pub(super) fn retire(block: Option<Block>) -> Retired {
    let (bytes, used) = check_out(block).map_or((0, 0), |block| (block.bytes, block.used));
    ledger().counts.unused_bytes += bytes - used;
    Retired { bytes }
}

impl Drop for Retired {
    fn drop(&mut self) {
        let mut ledger = ledger();
        // A vector from an earlier run may be dropped in this one.
        ledger.live_bytes = ledger.live_bytes.saturating_sub(self.bytes);
    }
}

pub(super) fn note_collect_from_vector() {
    ledger().counts.collects_from_vector = true;
}
