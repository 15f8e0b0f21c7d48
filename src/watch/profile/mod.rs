//! Finds the source lines that cause a program's allocator calls and its peak memory, and suggests
//! cures.
//!
//! `govec profile` does all of this on an unmodified project. After a swap by hand, turn on the
//! feature `profile`, keep line tables in the build, and set `GOVEC_PROFILE`:
//!
//! ```sh
//! CARGO_PROFILE_RELEASE_DEBUG=1 GOVEC_PROFILE=1 cargo run --release --features govec/profile
//! ```
//!
//! With the value `1` or `-`, the costliest lines and the findings are printed on standard error
//! when the process ends. Any other value names a file that gets the full report: CSV if the name
//! ends in `.csv`, and otherwise text. `%p` in the name stands for the process's id. While the
//! variable is unset, nothing is recorded.

mod account;
mod births;
mod caveat;
mod cures;
mod finder;
mod finding;
mod foreign_macros;
mod frame;
mod lengths;
mod listener;
mod names;
mod operation;
mod places;
mod ranking;
mod recording;
mod report;
mod sites;
mod sources;
mod symbols;
mod text;
mod traced;

use alloc::string::ToString;
use alloc::vec::Vec;
use std::ffi::OsStr;
use std::io;
use std::path::Path;

pub use self::account::LineCost;
#[doc(hidden)]
pub use self::births::{Birth, Brood, Filling};
pub use self::finding::{Finding, FindingKind};
pub use self::report::Report;
pub use self::sites::Site;
#[doc(hidden)]
pub use self::sources::{Owner, Package, Source};
pub(crate) use self::symbols::Code;
#[doc(hidden)]
pub use self::{listener::Listener, recording::Recording, symbols::has_line_tables};
#[doc(hidden)]
pub use crate::watch::events::sender::{GOVEC_VARIABLE, STD_VARIABLE};
#[doc(hidden)]
pub use crate::watch::recorder::sums::Counters;

/// The environment variable that turns the profiler on and says where its report goes.
pub const VARIABLE: &str = "GOVEC_PROFILE";

/// Renders the report of a process that profiles itself. `destination` is the value of
/// [`VARIABLE`], which chooses between CSV, the full text and the short text.
pub(crate) fn of_this_process(recording: Recording, destination: &OsStr) -> io::Result<Vec<u8>> {
    let own_source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let locate = |file: &Path| Source::guess(file).filter(|_| !file.starts_with(&own_source));
    let mut report = Report::of(&recording, &locate, None);
    report.notes.push(caveat::Caveat::OnlyGoVec.to_string());
    if Path::new(destination).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv")) {
        return report.to_csv().map(Vec::from);
    }
    let top = if destination == "1" || destination == "-" { Report::TOP } else { usize::MAX };
    Ok(report.to_text(top).into())
}
