//! Reports that the environment asks for, written when the process ends.

use alloc::boxed::Box;
use alloc::string::ToString;
use core::ffi::c_int;
use std::ffi::OsStr;
use std::io::{self, Write};
use std::sync::Once;
use std::{env, fs, panic, process, thread};

use crate::stats;

/// Makes a report for its destination.
type Reporter = fn(&OsStr) -> io::Result<alloc::vec::Vec<u8>>;

/// Each by its variable.
const REPORTS: &[(&str, Reporter)] = &[
    (stats::VARIABLE, |_| Ok(alloc::format!("{}\n", stats::snapshot()).into())),
    #[cfg(feature = "profile")]
    (crate::profile::VARIABLE, crate::profile::recorder::report),
];

/// Where the variable sends its report, unless it is unset, empty or `0`.
pub(crate) fn destination(variable: &str) -> Option<std::ffi::OsString> {
    env::var_os(variable).filter(|value| !value.is_empty() && value != "0")
}

/// Arranges for the reports to be written on a return from `main`, on `process::exit`, and on a
/// panic that ends the process.
pub(crate) fn arm() {
    #[allow(unsafe_code)]
    // SAFETY: this is the C library's signature, and the function has no preconditions.
    unsafe extern "C" {
        safe fn atexit(function: extern "C" fn()) -> c_int;
    }

    static ARMED: Once = Once::new();
    ARMED.call_once(|| {
        // Targets without an environment, such as bare WebAssembly, have no C library either.
        if !cfg!(any(unix, windows)) || REPORTS.iter().all(|(name, _)| destination(name).is_none())
        {
            return;
        }
        atexit(write_reports);
        // An abort runs no exit handlers.
        if cfg!(panic = "abort") && !thread::panicking() {
            let earlier = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                earlier(info);
                write_reports();
            }));
        }
    });
}

extern "C" fn write_reports() {
    for (variable, report) in REPORTS {
        let Some(place) = destination(variable) else { continue };
        let written = report(&place).and_then(|report| match place.to_str() {
            Some("1" | "-") => io::stderr().write_all(&report),
            Some(path) => fs::write(path.replace("%p", &process::id().to_string()), report),
            None => fs::write(&place, report),
        });
        if let Err(error) = written {
            let _ = writeln!(io::stderr(), "{variable}: cannot write {}: {error}", place.display());
        }
    }
}
