//! The history of a run, sampled at a fixed number of evenly spaced *moments*: the total capacity
//! and length of the live vectors, and the heap's size.

const MOMENTS: usize = 512;

/// Moment `i` is the tick `i << shift`. When the run goes past the last moment, neighbouring
/// moments are merged in pairs and `shift` rises by one.
#[derive(Clone)]
pub(crate) struct Timeline {
    shift: u32,
    /// For each moment, how the vectors' total capacity and total length have changed since the
    /// moment before.
    changes: [[i64; 2]; MOMENTS + 1],
    /// For each moment, the greatest size of the heap since the moment before.
    highest: [u64; MOMENTS + 1],
}

impl Timeline {
    pub(super) const fn new() -> Self {
        Self { shift: 0, changes: [[0; 2]; MOMENTS + 1], highest: [0; MOMENTS + 1] }
    }

    /// The first moment at or after `tick`.
    #[inline]
    fn moment(&self, tick: u64) -> usize {
        ((tick + (1 << self.shift) - 1) >> self.shift) as usize
    }

    /// Records that a vector had the capacity and the length in `bytes` from the tick `from` until
    /// just before the tick `until`.
    #[inline]
    pub(super) fn add(&mut self, from: u64, until: u64, bytes: [u64; 2]) {
        if self.moment(from) == self.moment(until) {
            return;
        }
        self.make_room_for(until);
        let (from, until) = (self.moment(from), self.moment(until));
        for (side, bytes) in bytes.into_iter().enumerate() {
            self.changes[from][side] = self.changes[from][side].wrapping_add(bytes as i64);
            self.changes[until][side] = self.changes[until][side].wrapping_sub(bytes as i64);
        }
    }

    /// Records the heap's size at `tick`.
    #[inline(always)]
    pub(super) fn note_heap(&mut self, tick: u64, bytes: u64) {
        self.make_room_for(tick);
        let highest = &mut self.highest[self.moment(tick)];
        *highest = bytes.max(*highest);
    }

    /// The greatest size that the heap is known to have had before the tick `from` or after `until`.
    pub(crate) fn highest_outside(&self, from: u64, until: u64) -> u64 {
        let inside = self.moment(from)..=self.moment(until);
        let outside = self.highest.iter().enumerate().filter(|(at, _)| !inside.contains(at));
        outside.map(|(_, &bytes)| bytes).max().unwrap_or(0)
    }

    #[inline]
    fn make_room_for(&mut self, tick: u64) {
        while tick > (MOMENTS as u64) << self.shift {
            self.halve_resolution();
        }
    }

    /// Merges the moments in pairs, so that the timeline covers twice as many ticks.
    #[cold]
    fn halve_resolution(&mut self) {
        for moment in 1..=MOMENTS {
            let moved = core::mem::take(&mut self.changes[moment]);
            let kept = &mut self.changes[moment.div_ceil(2)];
            *kept = [0, 1].map(|side| kept[side].wrapping_add(moved[side]));
            let moved = core::mem::take(&mut self.highest[moment]);
            let kept = &mut self.highest[moment.div_ceil(2)];
            *kept = moved.max(*kept);
        }
        self.shift += 1;
    }

    /// The total capacity and total length of the live vectors at each moment up to the tick `end`.
    pub(crate) fn levels(&self, end: u64) -> impl Iterator<Item = [u64; 2]> {
        let mut level = [0i64; 2];
        self.changes.iter().take((end >> self.shift) as usize + 1).map(move |change| {
            level = [0, 1].map(|side| level[side].wrapping_add(change[side]));
            level.map(|bytes| bytes.max(0) as u64)
        })
    }
}
