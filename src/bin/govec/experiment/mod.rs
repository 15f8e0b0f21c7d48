//! Running and measuring a program that is built.

mod input;
pub mod noise;
mod run;
pub mod stopwatch;

pub use self::run::{Run, Runner};
