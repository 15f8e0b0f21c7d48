//! The vectors' live capacity and length over the run, and the heap's size, at a fixed number of moments.

const MOMENTS: usize = 512;

/// Moment `i` is the tick `i << shift`. When the run outlasts the moments, every second one is dropped
/// and `shift` rises by one.
#[derive(Clone)]
pub(crate) struct Timeline {
    shift: u32,
    /// The change of capacity and length since the moment before.
    changes: [[i64; 2]; MOMENTS + 1],
    /// The greatest size of the heap since the moment before.
    highest: [u64; MOMENTS + 1],
}

impl Timeline {
    pub(super) const fn new() -> Self {
        Self { shift: 0, changes: [[0; 2]; MOMENTS + 1], highest: [0; MOMENTS + 1] }
    }

    fn moment(&self, tick: u64) -> usize {
        ((tick + (1 << self.shift) - 1) >> self.shift) as usize
    }

    /// A vector had this capacity and length from one tick until just before another.
    #[inline]
    pub(super) fn add(&mut self, from: u64, until: u64, bytes: [u64; 2]) {
        self.make_room_for(until);
        let (from, until) = (self.moment(from), self.moment(until));
        if from != until {
            for (side, bytes) in bytes.into_iter().enumerate() {
                self.changes[from][side] = self.changes[from][side].wrapping_add(bytes as i64);
                self.changes[until][side] = self.changes[until][side].wrapping_sub(bytes as i64);
            }
        }
    }

    #[inline]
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
            self.drop_every_second();
        }
    }

    #[cold]
    fn drop_every_second(&mut self) {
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

    /// The capacity and the length at each moment up to `end`.
    pub(crate) fn levels(&self, end: u64) -> impl Iterator<Item = [i64; 2]> {
        self.changes.iter().take((end >> self.shift) as usize + 1).scan(
            [0i64; 2],
            |level, change| {
                *level = [0, 1].map(|side| level[side].wrapping_add(change[side]));
                Some(*level)
            },
        )
    }
}
