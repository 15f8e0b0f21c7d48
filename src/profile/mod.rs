//! Which source lines grow vectors, what that costs, and what would cure it.
//!
//! `govec profile` does all of this on an unmodified project. After a swap by hand, turn on the
//! feature `profile`, keep line tables in the build, and set `GOVEC_PROFILE`:
//!
//! ```sh
//! CARGO_PROFILE_RELEASE_DEBUG=1 GOVEC_PROFILE=1 cargo run --release --features govec/profile
//! ```
//!
//! `1` prints the top rows on standard error when the process ends. Any other value names a file for
//! all rows: CSV if it ends in `.csv`, and otherwise text. `%p` in it stands for the process's id.
//! While the variable is unset, nothing is recorded.

#[cfg(feature = "profile")]
mod advice;
#[cfg(feature = "profile")]
mod frames;
#[cfg(feature = "profile")]
mod lengths;
#[cfg(feature = "profile")]
pub(crate) mod recorder;
mod report;

pub use self::report::{Report, Site};

/// The environment variable that turns the profiler on and says where its report goes.
pub const VARIABLE: &str = "GOVEC_PROFILE";
