//! Writes the reports that `GOVEC_STATS` and `GOVEC_PROFILE` ask for when the process ends.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::{Acquire, Release};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io, panic, process, thread};

use super::guard;
use crate::system::environment::{self, Text};
use crate::system::lock::static_lock;
use crate::system::variables::{self, Reentered};
use crate::watch::stats;

/// Makes the contents of a report. The argument is the value of the report's variable.
type Reporter = fn(&OsStr) -> io::Result<Vec<u8>>;

/// Each report, with the environment variable that asks for it.
const REPORTS: &[(&str, Reporter)] = &[
    (stats::VARIABLE, |_| Ok(counters())),
    #[cfg(feature = "profile")]
    (crate::profile::VARIABLE, |destination| {
        crate::profile::of_this_process(super::in_process::recording_so_far(), destination)
    }),
];

/// The reports that the environment asked for when the first vector grew.
struct Requests {
    /// The value of the variable for each of [`REPORTS`]. `None` if it is unset, empty or `0`.
    destinations: [Option<Text>; REPORTS.len()],
    /// The folder that a relative destination starts from, even if the program changes its working
    /// directory later.
    working_directory: Option<Text>,
}

/// The reports to write at exit. This is set only while [`REGISTERING`] is held, so that no thread
/// blocks on the `OnceLock` and no child of `fork` finds it half initialised.
static REQUESTS: OnceLock<Requests> = OnceLock::new();
static_lock!(REGISTERING: () = ());

/// Arranges for the reports to be written on a return from `main`, on `process::exit`, and on a
/// panic that ends the process.
#[inline]
pub(super) fn register_reports() {
    static IS_REGISTERED: AtomicBool = AtomicBool::new(false);
    // If the variables cannot be read just now, the next growth tries again.
    if !IS_REGISTERED.load(Acquire) && read_requests().is_ok() {
        IS_REGISTERED.store(true, Release);
    }
}

/// Reads the variables of [`REPORTS`], and arranges for the reports that they ask for.
#[cold]
fn read_requests() -> Result<(), Reentered> {
    let is_on = |value: &Text| !value.as_os_str().is_empty() && value.as_os_str() != "0";
    let mut destinations = [const { None }; REPORTS.len()];
    for (destination, (variable, _)) in destinations.iter_mut().zip(REPORTS) {
        *destination = variables::get(variable)?.filter(is_on);
    }
    if destinations.iter().any(Option::is_some) {
        report_at_exit(destinations);
    }
    Ok(())
}

fn report_at_exit(destinations: [Option<Text>; REPORTS.len()]) {
    #[cfg(feature = "profile")]
    if let [_stats, Some(_profile)] = &destinations {
        super::in_process::start();
    }
    let requests = Requests { destinations, working_directory: environment::working_directory() };
    let is_first = {
        let _guard = REGISTERING.lock();
        REQUESTS.set(requests).is_ok()
    };
    if !is_first {
        return;
    }
    environment::at_exit(write_reports);
    // An abort runs no exit handlers, so with `panic = "abort"` a panic hook writes the reports.
    if cfg!(panic = "abort") && !thread::panicking() {
        type Hook = Box<dyn Fn(&panic::PanicHookInfo<'_>) + Send + Sync>;
        // The previous hook is kept in a static, because boxing a closure that captured it would
        // call the global allocator.
        static PREVIOUS: OnceLock<Hook> = OnceLock::new();
        let _ = PREVIOUS.set(panic::take_hook());
        panic::set_hook(Box::new(|info| {
            PREVIOUS.get().inspect(|previous| previous(info));
            write_reports();
        }));
    }
}

/// The text of the report for `GOVEC_STATS`.
fn counters() -> Vec<u8> {
    let caveat = if guard::has_lost_events() { "incomplete: some events were lost\n" } else { "" };
    format!("{}\n{caveat}", stats::snapshot()).into()
}

extern "C" fn write_reports() {
    let Some(requests) = REQUESTS.get() else { return };
    for ((variable, report), destination) in REPORTS.iter().zip(&requests.destinations) {
        let Some(destination) = destination.as_ref().map(Text::as_os_str) else { continue };
        let write = || match requests.path(destination) {
            Some(path) => fs::write(path, report(destination)?),
            None => environment::write_to_stderr(&report(destination)?),
        };
        let written = panic::catch_unwind(write).unwrap_or(Err(io::Error::other("a panic")));
        if let Err(error) = written {
            let message = format!("{variable}: cannot write {}: {error}\n", destination.display());
            let _ = environment::write_to_stderr(message.as_bytes());
        }
    }
}

impl Requests {
    /// The file that a variable's value names, or `None` for standard error.
    fn path(&self, destination: &OsStr) -> Option<PathBuf> {
        let folder = self.working_directory.as_ref().map_or(OsStr::new(""), Text::as_os_str);
        match destination.to_str() {
            Some("1" | "-") => None,
            Some(path) => {
                Some(Path::new(folder).join(path.replace("%p", &process::id().to_string())))
            }
            None => Some(Path::new(folder).join(destination)),
        }
    }
}
