//! The sums that the recorder writes and the profile reads.

/// How a vector ended, the least doubtful first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fate {
    Dropped,
    /// It was still there when the program ended.
    Unfinished,
    /// It went on as another of std's types, as raw parts, or in another thread.
    HandedOver,
    /// Only the swap made it live as it did.
    UnlikeStd,
}

macro_rules! sums {
    ($(#[$doc:meta])* $visibility:vis $name:ident { $($(#[$field_doc:meta])* $field:ident: $merge:path,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        $visibility struct $name {
            $($(#[$field_doc])* $visibility $field: u64,)+
        }

        impl $name {
            pub(crate) const ZERO: Self = Self { $($field: 0),+ };

            #[inline]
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
        growths: u64::saturating_add,
        go_copied_bytes: u64::saturating_add,
        allocated_bytes: u64::saturating_add,
        peak_bytes: u64::max,
        go_peak_bytes: u64::max,
        never_used_bytes: u64::saturating_add,
        spare_bytes_at_drop: u64::saturating_add,
    }
}

/// 0 stands for none.
fn least(left: u64, right: u64) -> u64 {
    if left == 0 || right == 0 { left | right } else { left.min(right) }
}

sums! {
    /// What one call stack has asked of the allocator, and how many bytes it has moved inside vectors.
    pub(crate) Work {
        calls: u64::saturating_add,
        /// The size of the block after each call.
        allocated: u64::saturating_add,
        shifted: u64::saturating_add,
        /// The insertions and removals at index 0: how many, their own bytes, and what they shifted.
        front_edits: u64::saturating_add,
        front_edited: u64::saturating_add,
        front_shifted: u64::saturating_add,
    }
}

sums! {
    /// The growths of one call stack.
    pub(crate) Growths {
        count: u64::saturating_add,
        /// Those of a block that existed.
        reallocations: u64::saturating_add,
        copied: u64::saturating_add,
        /// The most vectors that began here and were alive together.
        most_live: u64::saturating_add,
    }
}

sums! {
    /// Whole lives of vectors. Sizes are in bytes.
    pub(crate) Lives {
        vectors: u64::saturating_add,
        /// The greatest length that was seen of any of them.
        len: u64::max,
        growths: u64::saturating_add,
        /// The reallocations that asked for an exact capacity, and only a little more than they had.
        exact_small_steps: u64::saturating_add,
        shrinks: u64::saturating_add,
        /// The vectors that grew again after they had been shrunk.
        regrown: u64::saturating_add,
        copied: u64::saturating_add,
        /// The greatest capacity of each.
        capacity: u64::saturating_add,
        never_used: u64::saturating_add,
        /// Those that came back to their greatest length again and again, as a ring does.
        limited: u64::saturating_add,
        /// A use lasts until a cut or the end. A large one comes near its vector's greatest length.
        uses: u64::saturating_add,
        large_uses: u64::saturating_add,
        /// Those that began with an exact capacity and became longer, and by how much.
        outgrown: u64::saturating_add,
        least_excess: least,
        most_excess: u64::max,
        /// The same as thousandths of that capacity.
        least_ratio: least,
        most_ratio: u64::max,
        /// The ticks at which the first began and the last ended.
        born: least,
        died: u64::max,
        /// The greatest length of one of them, plus what the rest of the heap held at its last growth.
        /// The rest excludes the vectors of the same first caller.
        needed_heap: u64::max,
    }
}

sums! {
    /// What vectors held when the heap was at its peak. Capacity counts as spare only if lengths
    /// that were seen show it to be.
    pub(crate) AtPeak {
        vectors: u64::saturating_add,
        capacity: u64::saturating_add,
        /// Beyond the greatest length.
        slack: u64::saturating_add,
        /// The part of the slack that was reserved at the start, or is more than a doubling leaves.
        unfilled: u64::saturating_add,
        /// The part of the slack in vectors that had long stopped growing.
        settled_slack: u64::saturating_add,
        /// Empty since the vector was cut short once or twice.
        cut_off: u64::saturating_add,
        /// What a buffer in reuse has kept from a rare large use, and the length of its other uses.
        oversize: u64::saturating_add,
        usual_len: u64::max,
    }
}
