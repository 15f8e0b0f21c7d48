//! Growth on paper: the commands that need no project.

mod element;
pub mod explain;
mod go_type;
pub mod plot;
pub mod trace;
