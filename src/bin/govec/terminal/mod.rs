//! What the user types and sees.

pub mod arguments;
pub mod family;
pub mod interrupt;
pub mod output;
pub mod progress;
