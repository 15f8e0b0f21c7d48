//! Growth worked out without allocating. The `govec` command's `explain`, `trace` and `plot` print what
//! this module computes.

mod element;
mod error;
mod rule;
mod table;
mod trace;

pub use self::element::{Element, Slice, explain};
pub use self::error::Error;
pub use self::rule::{Rule, Step};
pub use self::trace::{Appends, Summary, Trace};
