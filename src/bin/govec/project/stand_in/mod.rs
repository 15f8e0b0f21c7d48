//! Cargo starts this same executable in the place of two other programs: the runner and the
//! compiler's wrapper. Each role has a link to the executable, and the link's name selects the role.

mod line_flags;
mod runner;
mod wrapper;

use std::env;
use std::path::Path;
use std::process::ExitCode;

pub use self::line_flags::{LineFlags, remove_remapping};
pub use self::runner::{Launch, configured_runner};
pub use self::wrapper::Wrapper;

/// Acts as the runner or the wrapper if this process was started under that name. Otherwise returns
/// `None`.
pub fn run() -> Option<ExitCode> {
    let mut words = env::args_os();
    let done = match Path::new(&words.next()?).file_stem()?.to_str()? {
        runner::NAME => runner::print_launch(words),
        wrapper::NAME => wrapper::compile(words.collect()),
        _ => return None,
    };
    Some(done.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    }))
}
