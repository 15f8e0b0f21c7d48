//! What the user types and sees.

pub mod arguments;
pub mod chart;
pub mod interrupt;
pub mod note;
pub mod output;
pub mod process_tree;
pub mod progress;
