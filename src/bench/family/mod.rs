//! The vectors under test, behind one interface.

mod declare;
mod forward;
mod kinds;
mod vec_of;
mod vector;

pub use self::kinds::{Family, Go, Std};
pub use self::vec_of::{Derivable, VecOf};
pub use self::vector::Vector;
pub(super) use self::vector::defaults;

/// What the expansion of [`family!`](super::family) names.
#[doc(hidden)]
pub mod __private {
    pub use super::forward::{MayLackMethods, NotVector, OrDefault, OwnCall, StdTraits};
    pub use super::vector::defaults::*;
}
