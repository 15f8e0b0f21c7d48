//! A policy for each era, and a name for each release.

use super::{Era, Growth, GrowthPolicy};

macro_rules! era_policies {
    ($($(#[$doc:meta])* $era:ident, also $($alias:ident)+;)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $era;

        impl GrowthPolicy for $era {
            #[inline]
            fn next_capacity(growth: Growth) -> usize {
                Era::$era.next_capacity(growth)
            }
        }

        $(
            #[doc = concat!("This release grows slices as [`", stringify!($era), "`] does.")]
            pub type $alias = $era;
        )+
    )+};
}

era_policies! {
    /// `append` in Go 1.8 to 1.15: see [`Era::Go1_15`].
    ///
    /// ```
    /// let three: govec::GoVec<u64, govec::policy::Go1_15> = (0..3).collect();
    /// assert_eq!(three.capacity(), 4);
    /// ```
    Go1_15, also Go1_8 Go1_9 Go1_10 Go1_11 Go1_12 Go1_13 Go1_14;

    /// `append` in Go 1.16 and 1.17: see [`Era::Go1_16`].
    ///
    /// ```
    /// let three: govec::GoVec<u64, govec::policy::Go1_16> = (0..3).collect();
    /// assert_eq!(three.capacity(), 3);
    /// ```
    Go1_16, also Go1_17;

    /// `append` in Go 1.18 to 1.21: see [`Era::Go1_18`].
    ///
    /// ```
    /// let mut bytes: govec::GoVec<u8, govec::policy::Go1_18> = govec::govec![0; 289];
    /// bytes.push(0);
    /// assert_eq!(bytes.capacity(), 576);
    /// ```
    Go1_18, also Go1_19 Go1_20 Go1_21;

    /// `append` in Go 1.22 to 1.26, and the default policy: see [`Era::Go1_22`].
    ///
    /// It differs from [`Go1_18`] only inside [`WithPointers`](super::WithPointers), which has an
    /// example.
    Go1_22, also Go1_23 Go1_24 Go1_25 Go1_26;
}
