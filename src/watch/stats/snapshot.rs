//! A copy of the counters that can be printed, parsed and subtracted.

use core::fmt;
use core::ops::Sub;

use super::tally::{Sum, Tally};

/// Defines `Snapshot` and its trait implementations from one list of fields, each with its label in
/// the printed table.
macro_rules! counters {
    ($($(#[$doc:meta])* $field:ident: $label:literal,)+) => {
        /// The counters at one time.
        ///
        /// Subtracting an earlier snapshot gives how far each counter has risen, or 0 if it has
        /// fallen. The difference of two peaks is not the peak of the time between them: for that,
        /// use `measure`, or call [`reset`](super::reset) first.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Snapshot {
            $($(#[$doc])* pub $field: u64,)+
        }

        impl Snapshot {
            /// Reads back what `Display` prints, as in the file that `GOVEC_STATS` names. `None` if
            /// a counter is missing.
            ///
            /// ```
            /// use govec::stats::{self, Snapshot};
            ///
            /// let now = stats::snapshot();
            /// assert_eq!(Snapshot::from_table(&now.to_string()), Some(now));
            /// ```
            pub fn from_table(table: &str) -> Option<Self> {
                let counter = |label: &str| {
                    table.lines().find_map(|line| line.strip_prefix(label)?.trim().parse().ok())
                };
                Some(Self { $($field: counter($label)?),+ })
            }
        }

        impl Sub for Snapshot {
            type Output = Self;

            fn sub(self, earlier: Self) -> Self {
                Self { $($field: self.$field.saturating_sub(earlier.$field)),+ }
            }
        }

        /// A table, with a line for each counter.
        impl fmt::Display for Snapshot {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut separator = "";
                for (label, value) in [$(($label, self.$field)),+] {
                    write!(f, "{separator}{label:<26} {value:>14}")?;
                    separator = "\n";
                }
                Ok(())
            }
        }

        /// Serializes as a struct, with the names of the fields.
        #[cfg(feature = "serde")]
        impl serde::Serialize for Snapshot {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;

                let mut fields = serializer.serialize_struct("Snapshot", [$($label),+].len())?;
                $(fields.serialize_field(stringify!($field), &self.$field)?;)+
                fields.end()
            }
        }
    };
}

counters! {
    /// How often a vector got a larger block. A first allocation counts, `with_capacity` included.
    growths: "growths",
    /// The sum of the lengths at each growth. Go would have copied all of these bytes.
    go_copied_bytes: "bytes Go would have copied",
    /// The sum of the old capacities, for the growths that changed the block's address. An
    /// allocator may have remapped a large block instead of copying it.
    moved_bytes: "bytes in moved blocks",
    /// The capacity that vectors and their by-value iterators hold now. A block stops counting when
    /// it is handed to one of std's types, and starts when it is taken from one. A forgotten or
    /// leaked vector goes on counting.
    live_bytes: "live bytes",
    /// The highest that `live_bytes` has been. While several threads raise it at once, or more than
    /// eight threads have vectors, it can be too low by a thousandth for each thread.
    peak_bytes: "peak bytes",
    /// The unused capacity of each vector when it was dropped or gave up its elements by value. A
    /// stack that was filled and emptied counts in full; see `never_used_bytes`.
    spare_bytes_at_drop: "spare bytes at drop",
    /// Like `peak_bytes`, but each growth also counts its old block, which Go holds while it
    /// copies.
    go_peak_bytes: "peak bytes while copying",
    /// The sum of the new capacities of all growths. Go's benchmarks report this as `B/op`.
    allocated_bytes: "bytes allocated",
    /// The capacity that never held an element, counted when a vector is dropped, shrunk or handed
    /// over. A vector with 2^31 slots or more (2^15 on 32-bit targets) does not remember its
    /// greatest length, so its last length is used.
    never_used_bytes: "bytes never used",
    /// The capacity of each vector that became one of std's types, or raw parts.
    handed_over_bytes: "bytes handed over",
}

impl From<Tally> for Snapshot {
    fn from(tally: Tally) -> Self {
        let sum = |sum: Sum| tally.sums[sum as usize];
        let level = |bytes: i64| bytes.max(tally.live).max(0).unsigned_abs();
        Self {
            growths: sum(Sum::Growths),
            go_copied_bytes: sum(Sum::GoCopied),
            moved_bytes: sum(Sum::Moved),
            live_bytes: level(0),
            peak_bytes: level(tally.peak),
            spare_bytes_at_drop: sum(Sum::SpareAtDrop),
            go_peak_bytes: level(tally.go_peak),
            allocated_bytes: sum(Sum::Allocated),
            never_used_bytes: sum(Sum::NeverUsed),
            handed_over_bytes: sum(Sum::HandedOver),
        }
    }
}
