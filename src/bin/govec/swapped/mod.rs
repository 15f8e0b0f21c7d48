//! One builder: a copy of the project in which `Vec` is `GoVec`.

mod builder;
mod closure;
mod contents;
mod copy;
mod export;
mod history;
mod manifest;
mod mirror;
mod own_govecs;
mod rewrite;
mod support_package;
mod swapping;
mod sync;

pub use self::builder::Swapped;
pub use self::copy::ProjectCopy;
pub use self::mirror::OWN;
pub use self::rewrite::Remark;
pub use self::swapping::{Check, LeftOut, Summary};
