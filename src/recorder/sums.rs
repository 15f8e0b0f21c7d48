//! The sums that the recorder writes and the profile reads.

/// How a vector ended, the least doubtful first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fate {
    Dropped,
    /// It was still there at the end, and is taken as full.
    Unfinished,
    /// It went on as one of std's types.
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
        /// The greatest length of any of them.
        len: u64::max,
        growths: u64::saturating_add,
        /// The reallocations that asked for an exact capacity.
        exact_growths: u64::saturating_add,
        shrinks: u64::saturating_add,
        copied: u64::saturating_add,
        /// The greatest capacity of each.
        capacity: u64::saturating_add,
        never_used: u64::saturating_add,
        /// Those that began with an exact capacity and became longer, and by how much.
        outgrown: u64::saturating_add,
        least_excess: least,
        most_excess: u64::max,
        /// The same as thousandths of that capacity.
        least_ratio: least,
        most_ratio: u64::max,
    }
}

sums! {
    /// What vectors held when the program's live bytes were at their peak.
    pub(crate) AtPeak {
        vectors: u64::saturating_add,
        capacity: u64::saturating_add,
        /// Reserved, and never reached.
        unfilled: u64::saturating_add,
        /// Left over by the last growth.
        slack: u64::saturating_add,
        /// The part of that in vectors that had long stopped growing.
        settled_slack: u64::saturating_add,
        /// Empty since the vector was cut short, unless that happens again and again.
        cut_off: u64::saturating_add,
    }
}
