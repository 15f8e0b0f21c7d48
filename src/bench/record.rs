//! The record of every live block during a counted run, and the [`Counts`] that are summed from it.

use alloc::collections::BTreeMap;
use core::cell::Cell;
use core::mem;
use core::time::Duration;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use super::Vector;

/// What the vectors of one run of a workload did with their own blocks.
///
/// What the elements allocate, such as a `String`'s text, is not included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// How often a vector got its first block or a larger one.
    pub growths: usize,
    /// The growths, and also each change to a smaller block. Frees are not counted.
    pub calls: usize,
    /// The bytes of the elements that the vector held at each growth, summed. Go copies them all,
    /// whereas `realloc` can often grow a block in place.
    pub copied_bytes: usize,
    /// The most capacity that all vectors had at once, in bytes.
    pub peak_bytes: usize,
    /// The capacity that was never used: each vector's last capacity minus its greatest length, summed,
    /// in bytes. What a vector gave back by shrinking is not included.
    pub unused_bytes: usize,
    /// Whether a `collect` of this family can take over the block that its items came from. It is
    /// counted as if it made a new one, so these counts are then not exact.
    pub collects_from_vector: bool,
}

/// A vector's heap block, and how full it has been. `used` is the most bytes that have held elements
/// at once.
pub(super) struct Occupancy {
    pub(super) address: usize,
    bytes: usize,
    used: usize,
}

impl Occupancy {
    /// `None` if the vector's block has no bytes, or its elements lie inside the vector itself, as
    /// smallvec's can.
    pub(super) fn of<T, V: Vector<T>>(vector: &V) -> Option<Self> {
        let address = vector.as_ptr().addr();
        let is_inline = address.wrapping_sub((&raw const *vector).addr()) < size_of::<V>();
        let bytes = vector.capacity().saturating_mul(size_of::<T>());
        (bytes != 0 && !is_inline).then(|| Self { address, bytes, used: size_of_val(&**vector) })
    }
}

/// The counts of one run, and its longest growth, if any was timed.
pub(super) type CountedRun = (Counts, Option<Duration>);

#[derive(Default)]
struct RunRecord {
    counts: Counts,
    longest_growth: Option<Duration>,
    /// The two figures above, as they stood when the timed part ended.
    timed_part: Option<CountedRun>,
    live_bytes: usize,
    /// The live blocks, by address. A block is taken out while its vector works on it, because the
    /// vector may free it, and another thread may then get the same address.
    blocks: BTreeMap<usize, Occupancy>,
}

std::thread_local! {
    /// Whether this thread started the counted run. Another may be timing a workload meanwhile.
    static IS_COUNTING: Cell<bool> = const { Cell::new(false) };
    /// The most live bytes that this thread has seen since its latest [`Unseen`] began.
    static LOCAL_PEAK: Cell<usize> = const { Cell::new(0) };
}

fn record() -> MutexGuard<'static, RunRecord> {
    static RECORD: LazyLock<Mutex<RunRecord>> = LazyLock::new(Mutex::default);
    RECORD.lock().unwrap_or_else(PoisonError::into_inner)
}

impl RunRecord {
    fn reach(&mut self, live_bytes: usize) {
        self.counts.peak_bytes = self.counts.peak_bytes.max(live_bytes);
        LOCAL_PEAK.set(LOCAL_PEAK.get().max(live_bytes));
    }
}

/// Clears [`IS_COUNTING`], even if the workload panics.
struct StopCountingOnDrop;

impl Drop for StopCountingOnDrop {
    fn drop(&mut self) {
        IS_COUNTING.set(false);
    }
}

/// Counts what the counted vectors do during `run`, and finds their longest growth.
pub(super) fn count(run: &dyn Fn()) -> CountedRun {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = (ONE_AT_A_TIME.lock(), StopCountingOnDrop);
    IS_COUNTING.set(true);
    *record() = RunRecord::default();
    run();
    let ended = mem::take(&mut *record());
    let never_used: usize = ended.blocks.values().map(|block| block.bytes - block.used).sum();
    let unused_bytes = ended.counts.unused_bytes + never_used;
    let (counts, longest_growth) = ended.timed_part.unwrap_or((ended.counts, ended.longest_growth));
    (Counts { unused_bytes, ..counts }, longest_growth)
}

/// Forgets the growths so far. The vectors that are alive still count towards the peak.
pub(super) fn set_up_ends() {
    if IS_COUNTING.get() {
        let record = &mut *record();
        // `collects_from_vector` stays, because it puts a prepared vector's capacity in doubt.
        let Counts { collects_from_vector, .. } = record.counts;
        record.counts =
            Counts { peak_bytes: record.live_bytes, collects_from_vector, ..Counts::default() };
        record.longest_growth = None;
    }
}

/// Leaves all later growths out.
pub(super) fn timed_part_ends() {
    if IS_COUNTING.get() {
        let record = &mut *record();
        record.timed_part = Some((record.counts, record.longest_growth));
    }
}

/// Takes a block out of the record before an operation. [`check_in`] puts it back.
pub(super) fn check_out(block: Option<Occupancy>) -> Option<Occupancy> {
    let block = block?;
    let recorded = record().blocks.remove(&block.address)?;
    Some(Occupancy { used: recorded.used.max(block.used), ..recorded })
}

/// Records how an operation changed a vector's block. The vector began it with `filled_bytes` of
/// elements.
pub(super) fn check_in(before: Option<Occupancy>, after: Option<Occupancy>, filled_bytes: usize) {
    let (old_bytes, old_used) = before.map_or((0, 0), |block| (block.bytes, block.used));
    let record = &mut *record();
    record.live_bytes = record.live_bytes.saturating_sub(old_bytes);
    let Some(mut block) = after else { return };
    record.live_bytes += block.bytes;
    record.reach(record.live_bytes);

    record.counts.calls += usize::from(block.bytes != old_bytes);
    if block.bytes > old_bytes {
        record.counts.growths += 1;
        record.counts.copied_bytes += filled_bytes;
    }
    block.used = block.used.max(old_used).min(block.bytes);
    record.blocks.insert(block.address, block);
}

/// A time during which a new block is live, but cannot be seen yet, because its vector is still being
/// filled. Other vectors may come and go meanwhile.
pub(super) struct Unseen {
    outer_peak: usize,
}

impl Unseen {
    pub(super) fn begin() -> Self {
        Self { outer_peak: LOCAL_PEAK.replace(record().live_bytes) }
    }

    /// Records the block, as live since `begin`.
    pub(super) fn end(self, block: Option<Occupancy>) {
        let peak = LOCAL_PEAK.replace(self.outer_peak);
        record().reach(peak + block.as_ref().map_or(0, |block| block.bytes));
        check_in(None, block, 0);
    }
}

/// The block of a vector that was dropped or turned into an iterator. It counts as live until this
/// value is dropped.
pub(super) struct Retired {
    bytes: usize,
}

pub(super) fn retire(block: Option<Occupancy>) -> Retired {
    let (bytes, used) = check_out(block).map_or((0, 0), |block| (block.bytes, block.used));
    record().counts.unused_bytes += bytes - used;
    Retired { bytes }
}

impl Drop for Retired {
    fn drop(&mut self) {
        let mut record = record();
        // A vector from an earlier run may be dropped in this one.
        record.live_bytes = record.live_bytes.saturating_sub(self.bytes);
    }
}

pub(super) fn note_growth(pause: Duration) {
    let record = &mut *record();
    record.longest_growth = record.longest_growth.max(Some(pause));
}

pub(super) fn note_collect_from_vector() {
    record().counts.collects_from_vector = true;
}
