//! Runs and measures a built program. This module knows the builders only through [`Builder`].

mod benchmark;
mod built;
mod capture;
mod input;
pub mod noise;
mod output;
mod run;
pub mod stopwatch;
mod task;
mod test_harness;
pub mod valgrind;

pub use self::built::{Builder, BuilderKind, Built, Coverage, Sight, Sources, Variant};
pub use self::input::Input;
pub use self::run::{Conditions, Run, Runner};
pub use self::task::{Measure, Part};
pub use self::test_harness::TestsRun;
