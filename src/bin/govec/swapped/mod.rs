//! Makes a copy of the project in which `Vec` is `GoVec`.
//!
//! `govec swap` exports such a copy, and `compare` and `profile` build one through [`Swapped`].
//! `copy` lays out the files and manifests, `rewrite` changes the Rust source, and `swapping` runs
//! Cargo between the rewriter's rounds. `changes` finds what compiles but would do something else.

mod builder;
mod calls;
mod changes;
mod contents;
mod copy;
mod export;
mod history;
mod manifest;
mod mirror;
mod reachable;
mod rewrite;
mod sources;
mod support_package;
mod swapping;
mod sync;

pub use self::builder::Swapped;
pub use self::copy::ProjectCopy;
pub use self::mirror::GOVEC_DIR;
pub use self::rewrite::Remark;
pub use self::swapping::{Check, LeftOut, Summary};
