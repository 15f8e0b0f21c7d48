//! Every built-in policy as a value with a name.

mod explain;
mod named;
mod parse;

pub(crate) use self::named::Knobs;
pub use self::named::{Named, Start};
pub use self::parse::ParsePolicyError;
