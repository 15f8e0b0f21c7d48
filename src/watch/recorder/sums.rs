//! The sums that the recorder writes and the profile reads.

/// How a vector ended. The later the variant, the less of the vector's real life is known. If
/// several apply, the latest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fate {
    /// The vector was dropped by the thread that last allocated its block.
    #[default]
    Dropped,
    /// The vector was still alive when the program ended.
    Unfinished,
    /// The vector became another of std's types or raw parts, or another thread freed it.
    HandedOver,
    /// The vector shrank to nothing, and so has no block by which to know it again. If it grows once
    /// more, it is taken for a new vector, so such vectors get no advice.
    Emptied,
    /// Swapping in `GoVec` made the vector allocate or end as std's `Vec` might not have, so it
    /// gets no advice.
    UnlikeStd,
}

impl Fate {
    pub(crate) fn allows_advice(self) -> bool {
        self < Self::Emptied
    }
}

/// Defines a struct of `u64` figures, with a `ZERO` and an `add` that merges two values. The
/// function after each field's name says how `add` merges that field. A count cannot overflow,
/// but a sum of sizes can, since a program may reserve far more than it uses.
macro_rules! sums {
    ($(#[$doc:meta])* $visibility:vis $name:ident { $($(#[$field_doc:meta])* $field:ident: $merge:path,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        $visibility struct $name {
            $($(#[$field_doc])* $visibility $field: u64,)+
        }

        impl $name {
            pub(crate) const ZERO: Self = Self { $($field: 0),+ };

            #[inline(always)]
            pub(crate) fn add(&mut self, more: &Self) {
                $(self.$field = $merge(self.$field, more.$field);)+
            }
        }
    };
}

sums! {
    /// The figures of all vectors that `govec compare` shows. Each means what it does in
    /// [`Snapshot`](crate::stats::Snapshot).
    #[allow(missing_docs)]
    pub Counters {
        growths: u64::wrapping_add,
        go_copied_bytes: u64::saturating_add,
        allocated_bytes: u64::saturating_add,
        peak_bytes: u64::max,
        go_peak_bytes: u64::max,
        never_used_bytes: u64::saturating_add,
        spare_bytes_at_drop: u64::saturating_add,
        /// The capacity of which it was not seen whether it ever held an element, as in a vector that
        /// is alive at exit. It is not in `never_used_bytes`.
        unseen_bytes: u64::saturating_add,
    }
}

/// The smaller of two values, where 0 means that there is no value yet.
#[inline]
fn min_nonzero(left: u64, right: u64) -> u64 {
    left.wrapping_sub(1).min(right.wrapping_sub(1)).wrapping_add(1)
}

sums! {
    /// What one call stack has asked of the allocator, and how many bytes it has moved inside vectors.
    pub(crate) Work {
        /// The number of successful allocations and reallocations.
        calls: u64::wrapping_add,
        /// The sum of the block sizes that those calls asked for.
        allocated: u64::saturating_add,
        /// The bytes that insertions and removals have moved inside vectors.
        shifted: u64::saturating_add,
        /// The number of insertions and removals at index 0.
        front_edits: u64::wrapping_add,
        /// The bytes that were inserted or removed at index 0.
        front_edited: u64::saturating_add,
        /// The part of `shifted` that edits at index 0 caused.
        front_shifted: u64::saturating_add,
        /// How many of the stack's blocks were given up by a vector that shrank to nothing.
        emptied: u64::wrapping_add,
        /// The number of one of the stacks that shrank them.
        emptied_by: u64::max,
    }
}

sums! {
    /// The growths of one call stack.
    pub(crate) Growths {
        count: u64::wrapping_add,
        /// How many of the growths resized an existing block.
        reallocations: u64::wrapping_add,
        /// The sum of the lengths at each growth, which is what Go would have copied.
        copied: u64::saturating_add,
        /// The greatest number of vectors that began at this stack and were alive at the same time.
        most_live: u64::max,
        /// How many of the vectors that began at this stack had their block taken over by a `collect`.
        collected: u64::wrapping_add,
    }
}

sums! {
    /// Figures over the whole lives of a set of vectors. Sizes and lengths are in bytes.
    pub(crate) Lives {
        vectors: u64::wrapping_add,
        /// The greatest length that any of the vectors was seen to have.
        len: u64::max,
        growths: u64::wrapping_add,
        /// How many reallocations asked for an exact capacity only a little above the old capacity.
        exact_small_steps: u64::wrapping_add,
        shrinks: u64::wrapping_add,
        /// How many vectors grew again after they had been shrunk.
        regrown: u64::wrapping_add,
        /// The sum of the lengths at each growth, which is what Go would have copied.
        copied: u64::saturating_add,
        /// The sum of each vector's greatest capacity.
        capacity: u64::saturating_add,
        /// The capacity that never held an element.
        never_used: u64::saturating_add,
        /// How many vectors became longer than their first capacity.
        outgrown: u64::wrapping_add,
        /// The most by which one of them did.
        most_excess: u64::max,
        /// The tick at which the first of the vectors began.
        born: min_nonzero,
        /// The tick at which the last of the vectors ended.
        died: u64::max,
        /// The greatest heap size that one of the vectors needs even with no spare capacity: its
        /// greatest length, plus the rest of the heap at its last growth. The rest excludes the
        /// vectors with the same first caller. This limits how far a cure can lower the peak.
        needed_heap: u64::max,
    }
}

sums! {
    /// What a set of vectors held when the heap was at its peak, in bytes. Capacity counts as spare
    /// only if a known length proves it.
    pub(crate) AtPeak {
        vectors: u64::wrapping_add,
        capacity: u64::saturating_add,
        /// The capacity beyond each vector's greatest length.
        slack: u64::saturating_add,
        /// The slack of the vectors that still had their first capacity.
        unfilled: u64::saturating_add,
        /// The capacity that was empty because its vector had been cut short. Reused buffers do
        /// not count here.
        cut_off: u64::saturating_add,
        /// No cure shrinks a vector before it is cut. So this is the heap's peak up to the last time
        /// that one of the vectors was full, plus that vector's own `cut_off`.
        peak_when_full: u64::max,
    }
}
