//! The commands on a project: their flags and their reports.

pub mod compare;
pub mod profile;
mod subject;
pub mod swap;
