//! The table of Go's eras. A row gives an [`Era`], its facts, its policy and a name for each release.

use core::ops::RangeInclusive;

use super::{Growth, GrowthPolicy};

/// What Go compares with its threshold to choose between doubling and steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tested {
    /// The length before the append.
    Length,
    /// The capacity before the append.
    Capacity,
}

/// All that differs between eras. No field has a default, so a new row must state each one.
pub(super) struct Facts {
    pub(super) releases: RangeInclusive<u32>,
    pub(super) tested: Tested,
    pub(super) threshold: usize,
    /// Whether the factor falls gradually past the threshold, and not at once.
    pub(super) is_smooth: bool,
    pub(super) has_24_byte_class: bool,
    pub(super) has_header: bool,
}

impl Era {
    /// The `N` of each release Go 1.`N` in this era.
    pub const fn releases(self) -> RangeInclusive<u32> {
        self.facts().releases
    }

    /// The value of the [tested](Self::tested) quantity at which doubling stops.
    #[inline]
    pub const fn threshold(self) -> usize {
        self.facts().threshold
    }

    /// Which of the old length and capacity is compared with the [threshold](Self::threshold).
    #[inline]
    pub const fn tested(self) -> Tested {
        self.facts().tested
    }

    /// What each step past the threshold adds beside a quarter of the capacity.
    #[inline]
    pub const fn step_bonus(self) -> usize {
        if self.facts().is_smooth { 3 * self.threshold() / 4 } else { 0 }
    }

    /// The threshold that applies to this growth.
    #[inline(always)]
    pub(super) const fn threshold_for(self, growth: Growth) -> usize {
        match growth.threshold {
            Some(threshold) => threshold,
            None => self.threshold(),
        }
    }
}

macro_rules! eras {
    ($($(#[$doc:meta])* $era:ident, also $($alias:ident)*: $facts:expr;)+) => {
        /// A run of Go releases whose `append` gives the same capacities.
        ///
        /// ```
        /// use govec::policy::{Era, Growth};
        ///
        /// let era: Era = "go1.21.13".parse()?;
        /// assert_eq!(era, Era::Go1_18);
        ///
        /// let growth = Growth::new(512, 512, 513, 8);
        /// assert_eq!(era.target(growth), 832);
        /// assert_eq!(era.round_up(832 * 8, false), 6784);
        /// assert_eq!(era.next_capacity(growth), 6784 / 8);
        /// # Ok::<(), govec::policy::ParseEraError>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Era {
            $($(#[$doc])* $era,)+
        }

        impl Era {
            /// Every era, oldest first.
            pub const ALL: &[Self] = &[$(Self::$era),+];

            #[inline]
            pub(super) const fn facts(self) -> Facts {
                match self {
                    $(Self::$era => $facts,)+
                }
            }
        }

        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct $era;

            impl GrowthPolicy for $era {
                #[inline(always)]
                fn next_capacity(growth: Growth) -> usize {
                    Era::$era.next_capacity(growth)
                }

                #[inline]
                fn go_era() -> Option<Era> {
                    Some(Era::$era)
                }
            }

            $(
                #[doc = concat!("This release grows slices as [`", stringify!($era), "`] does.")]
                pub type $alias = $era;
            )*
        )+
    };
}

eras! {
    /// Go 1.8 to 1.15: doubles while the *length* is below 1024, then adds a quarter.
    Go1_15, also Go1_8 Go1_9 Go1_10 Go1_11 Go1_12 Go1_13 Go1_14: Facts {
        releases: 8..=15, tested: Tested::Length, threshold: 1024, is_smooth: false,
        has_24_byte_class: false, has_header: false,
    };
    /// Go 1.16 and 1.17: tests the capacity instead, and gains the 24-byte size class.
    Go1_16, also Go1_17: Facts {
        releases: 16..=17, tested: Tested::Capacity, threshold: 1024, is_smooth: false,
        has_24_byte_class: true, has_header: false,
    };
    /// Go 1.18 to 1.21: doubles below 256, then adds a quarter and 192.
    Go1_18, also Go1_19 Go1_20 Go1_21: Facts {
        releases: 18..=21, tested: Tested::Capacity, threshold: 256, is_smooth: true,
        has_24_byte_class: true, has_header: false,
    };
    /// Go 1.22 to 1.27, and the default: as 1.18, less an 8-byte header in mid-sized blocks that
    /// [hold pointers](super::WithPointers).
    Go1_22, also Go1_23 Go1_24 Go1_25 Go1_26 Go1_27: Facts {
        releases: 22..=27, tested: Tested::Capacity, threshold: 256, is_smooth: true,
        has_24_byte_class: true, has_header: true,
    };
}
