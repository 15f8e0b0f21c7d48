//! Rewrites source so that `Vec` is `GoVec`.
//!
//! A *site* is a mention of std's vector. Every site is swapped at first, and then the copy is
//! compiled in *rounds*. After a round, each error gets the next of its [remedies]: a conversion if
//! one fits, or else some sites are *kept*, which means that they go back to std's `Vec`. The last
//! remedy undoes the whole swap, so the rounds always end. If an error was only cured by keeping
//! many sites, [narrowing] then swaps as many of them again as it can.
//!
//! Files, sites and problems are identified by their indices in the lists of [`Rewrite`].

mod aliases;
mod conversions;
mod diagnosis;
mod edits;
mod foreign;
mod guard_file;
mod guards;
mod hazards;
mod modules;
mod names;
mod narrowing;
mod original_paths;
mod problem;
mod quoting;
mod remedies;
mod repair;
mod sites;
mod solution;
mod spelling;
mod state;
mod suspects;
#[cfg(test)]
mod tests;

pub use self::conversions::SUPPORT;
pub use self::hazards::Hazard;
pub use self::modules::{Originals, Root};
pub use self::state::{Remark, Rewrite};
