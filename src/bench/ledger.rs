//! The record of every live block during a counted run, and the [`Counts`] that are summed from it.

use alloc::collections::BTreeMap;
use core::cell::Cell;
use core::mem;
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
    /// Whether a `collect` of this family can take over the block that its items came from. It is
    /// counted as if it made a new one, so these counts are then not exact.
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
    /// The two figures above, as they stood when the timed part ended.
    timed_part: Option<(Counts, Option<Duration>)>,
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
    timed_part: None,
    live_bytes: 0,
    blocks: BTreeMap::new(),
};

std::thread_local! {
    /// Whether this thread started the counted run. Another may be timing a workload meanwhile.
    static IS_COUNTING: Cell<bool> = const { Cell::new(false) };
    /// The most live bytes that this thread has seen since its latest [`Unseen`] began.
    static LOCAL_PEAK: Cell<usize> = const { Cell::new(0) };
}

fn ledger() -> MutexGuard<'static, Ledger> {
    static LEDGER: Mutex<Ledger> = Mutex::new(EMPTY);
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Ledger {
    fn reach(&mut self, live_bytes: usize) {
        self.counts.peak_bytes = self.counts.peak_bytes.max(live_bytes);
        LOCAL_PEAK.set(LOCAL_PEAK.get().max(live_bytes));
    }
}

/// The one counted run that may be under way.
struct Turn {
    _lock: MutexGuard<'static, ()>,
}

impl Turn {
    fn take() -> Self {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _lock = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        IS_COUNTING.set(true);
        Self { _lock }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        IS_COUNTING.set(false);
    }
}

/// Counts what the counted vectors do during `run`, and finds their longest growth.
pub(super) fn count(run: impl FnOnce()) -> (Counts, Option<Duration>) {
    let _turn = Turn::take();
    *ledger() = EMPTY;
    run();
    let ended = mem::replace(&mut *ledger(), EMPTY);
    let unused_by_live: usize = ended.blocks.values().map(|block| block.bytes - block.used).sum();
    let unused_bytes = ended.counts.unused_bytes + unused_by_live;
    let (counts, longest_growth) = ended.timed_part.unwrap_or((ended.counts, ended.longest_growth));
    (Counts { unused_bytes, ..counts }, longest_growth)
}

/// Forgets the growths so far. The vectors that are alive still count towards the peak.
pub(super) fn set_up_ends() {
    if IS_COUNTING.get() {
        let ledger = &mut *ledger();
        // A prepared vector's capacity is in doubt if `collect` made it.
        let Counts { collects_from_vector, .. } = ledger.counts;
        ledger.counts =
            Counts { peak_bytes: ledger.live_bytes, collects_from_vector, ..EMPTY.counts };
        ledger.longest_growth = None;
    }
}

/// Leaves all later growths out.
pub(super) fn timed_part_ends() {
    if IS_COUNTING.get() {
        let ledger = &mut *ledger();
        ledger.timed_part = Some((ledger.counts, ledger.longest_growth));
    }
}

/// Takes a block's record out of the ledger before an operation. [`check_in`] puts it back.
pub(super) fn check_out(block: Option<Block>) -> Option<Block> {
    let block = block?;
    let recorded = ledger().blocks.remove(&block.address)?;
    Some(Block { used: recorded.used.max(block.used), ..recorded })
}

/// Records how an operation changed a vector's block. The vector began it with `filled_bytes` of
/// elements.
pub(super) fn check_in(before: Option<Block>, after: Option<Block>, filled_bytes: usize) {
    let (old_bytes, old_used) = before.map_or((0, 0), |block| (block.bytes, block.used));
    let ledger = &mut *ledger();
    ledger.live_bytes = ledger.live_bytes.saturating_sub(old_bytes);
    let Some(mut block) = after else { return };
    ledger.live_bytes += block.bytes;
    ledger.reach(ledger.live_bytes);

    ledger.counts.calls += usize::from(block.bytes != old_bytes);
    ledger.counts.copied_bytes += if block.bytes > old_bytes { filled_bytes } else { 0 };
    block.used = block.used.max(old_used).min(block.bytes);
    ledger.blocks.insert(block.address, block);
}

/// A time during which a new block is live, but cannot be seen yet, because its vector is still being
/// filled. Other vectors may come and go meanwhile.
pub(super) struct Unseen {
    outer_peak: usize,
}

impl Unseen {
    pub(super) fn begin() -> Self {
        Self { outer_peak: LOCAL_PEAK.replace(ledger().live_bytes) }
    }

    /// Records the block, as live since `begin`.
    pub(super) fn end(self, block: Option<Block>) {
        let peak = LOCAL_PEAK.replace(self.outer_peak);
        ledger().reach(peak + block.as_ref().map_or(0, |block| block.bytes));
        check_in(None, block, 0);
    }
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

pub(super) fn note_growth(pause: Duration) {
    let ledger = &mut *ledger();
    ledger.longest_growth = ledger.longest_growth.max(Some(pause));
}

pub(super) fn note_collect_from_vector() {
    ledger().counts.collects_from_vector = true;
}
