//! Process-wide counters of what growth did, with no change at any call site.
//!
//! They cover every [`GoVec`](crate::GoVec) on every thread, whatever its policy or allocator, and
//! are in bytes of the Rust element. They stop at their limits instead of wrapping.
//!
//! ```
//! let before = govec::stats::snapshot();
//! let mut numbers = govec::Vec::new();
//! for number in 0..5u64 {
//!     numbers.push(number);
//! }
//! let pushes = govec::stats::snapshot() - before;
//! assert_eq!(pushes.growths, 4);
//! assert_eq!(pushes.go_copied_bytes, (1 + 2 + 4) * 8);
//! println!("{pushes}");
//! ```

use core::fmt;
use core::ops::Sub;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

/// The counters at one time. Subtracting an earlier snapshot gives how far each has risen, or 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// How often a vector got a larger block. A first allocation counts, `with_capacity` included.
    pub growths: u64,
    /// The elements present at each growth, all of which Go would have copied.
    pub go_copied_bytes: u64,
    /// The old blocks of those growths that changed the address. An allocator may have remapped a
    /// large one instead of copying it.
    pub moved_bytes: u64,
    /// The capacity that vectors and their by-value iterators hold now. A block handed to or taken
    /// from std's types leaves or joins it; a forgotten or leaked vector stays in it.
    pub live_bytes: u64,
    /// The highest that `live_bytes` has been.
    pub peak_bytes: u64,
    /// The unused capacity of each vector when it was dropped or gave up its elements by value.
    pub spare_bytes_at_drop: u64,
}

struct Counter(AtomicU64);

impl Counter {
    const fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    /// Returns the new value.
    fn change(&self, operation: fn(u64, u64) -> u64, amount: usize) -> u64 {
        let next = |value| operation(value, amount as u64);
        let (Ok(old) | Err(old)) = self.0.fetch_update(Relaxed, Relaxed, |value| Some(next(value)));
        next(old)
    }

    fn add(&self, amount: usize) -> u64 {
        self.change(u64::saturating_add, amount)
    }
}

static GROWTHS: Counter = Counter::new();
static GO_COPIED: Counter = Counter::new();
static MOVED: Counter = Counter::new();
static LIVE: Counter = Counter::new();
static PEAK: Counter = Counter::new();
static SPARE_AT_DROP: Counter = Counter::new();

/// The counters now. They are read one by one, so other threads may change them in between.
pub fn snapshot() -> Snapshot {
    let live_bytes = LIVE.get();
    Snapshot {
        growths: GROWTHS.get(),
        go_copied_bytes: GO_COPIED.get(),
        moved_bytes: MOVED.get(),
        live_bytes,
        peak_bytes: PEAK.get().max(live_bytes),
        spare_bytes_at_drop: SPARE_AT_DROP.get(),
    }
}

/// Zeroes the counters, except that `live_bytes` stays and the peak is set to it.
///
/// ```
/// let _kept = govec::vec![1u8; 100];
/// drop(govec::vec![1u8; 1000]);
/// govec::stats::reset();
/// let now = govec::stats::snapshot();
/// assert_eq!((now.growths, now.live_bytes, now.peak_bytes), (0, 100, 100));
/// ```
pub fn reset() {
    for counter in [&GROWTHS, &GO_COPIED, &MOVED, &SPARE_AT_DROP, &PEAK] {
        counter.0.store(0, Relaxed);
    }
    PEAK.0.fetch_max(LIVE.get(), Relaxed);
}

pub(crate) fn record_growth(
    element_bytes: usize,
    old_bytes: usize,
    new_bytes: usize,
    has_moved: bool,
) {
    GROWTHS.add(1);
    GO_COPIED.add(element_bytes);
    if has_moved {
        MOVED.add(old_bytes);
    }
    record_acquired(new_bytes - old_bytes);
}

pub(crate) fn record_acquired(bytes: usize) {
    PEAK.0.fetch_max(LIVE.add(bytes), Relaxed);
}

pub(crate) fn record_released(bytes: usize) {
    LIVE.change(u64::saturating_sub, bytes);
}

pub(crate) fn record_spare<T>(slots: usize) {
    // Full and empty vectors are common, and need not contend for the counter.
    if slots != 0 {
        SPARE_AT_DROP.add(slots * size_of::<T>());
    }
}

impl Sub for Snapshot {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            growths: self.growths.saturating_sub(earlier.growths),
            go_copied_bytes: self.go_copied_bytes.saturating_sub(earlier.go_copied_bytes),
            moved_bytes: self.moved_bytes.saturating_sub(earlier.moved_bytes),
            live_bytes: self.live_bytes.saturating_sub(earlier.live_bytes),
            peak_bytes: self.peak_bytes.saturating_sub(earlier.peak_bytes),
            spare_bytes_at_drop: self
                .spare_bytes_at_drop
                .saturating_sub(earlier.spare_bytes_at_drop),
        }
    }
}

/// A table, with a line for each counter.
impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<26} {:>14}", "growths", self.growths)?;
        for (name, bytes) in [
            ("bytes Go would have copied", self.go_copied_bytes),
            ("bytes in moved blocks", self.moved_bytes),
            ("live bytes", self.live_bytes),
            ("peak bytes", self.peak_bytes),
            ("spare bytes at drop", self.spare_bytes_at_drop),
        ] {
            write!(f, "\n{name:<26} {bytes:>14}")?;
        }
        Ok(())
    }
}
