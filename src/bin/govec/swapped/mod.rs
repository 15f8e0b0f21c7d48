//! A copy of the project in which `Vec` is `GoVec`.

mod cache;
mod copy;
mod library;
mod manifest;
mod mirror;
mod rewrite;
mod swapping;

pub use self::cache::Cache;
pub use self::copy::ProjectCopy;
pub use self::mirror::{OWN, copy_if_changed, is_cache};
pub use self::rewrite::SUPPORT;
pub use self::swapping::{Check, Finding, Summary};
