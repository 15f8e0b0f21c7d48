//! Calls the policy in a user's policy file. If the policy panics, this ends the process with a
//! message that names the file and line.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use core::cell::Cell;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;
use std::panic::{self, PanicHookInfo};
use std::path::Path;
use std::sync::{Once, OnceLock};
use std::{env, fs, process, thread};

use crate::policy::{Growth, GrowthPolicy};
use crate::system::environment;

/// The environment variable with the path of a file, to which the message of a policy's panic is
/// written. The command reads the file after each run.
pub const PANIC_VARIABLE: &str = "GOVEC_PANIC";

/// The source file of a user's policy.
#[derive(Debug)]
pub struct Origin {
    /// The path of the user's file.
    pub name: &'static str,
    /// The path of the copy that was compiled, which has the same line numbers.
    pub copy: &'static str,
}

std::thread_local! {
    /// The policy file that this thread is running, if any.
    static RUNNING: Cell<Option<&'static Origin>> = const { Cell::new(None) };
}

/// Whether to leave [`RUNNING`] unset. In a shared library a thread-local costs a function call,
/// which would make the policy look slower than it is. A timed run on the patched std does not need
/// it: no events are recorded, and the library has its own std, whose panics always unwind.
pub(crate) static SKIPS_MARK: AtomicBool = AtomicBool::new(false);

/// Whether this thread is running the policy of a user's file. The vectors that such a policy uses
/// are not part of the program.
#[cfg(feature = "stats")]
#[inline(always)]
pub(crate) fn is_running() -> bool {
    RUNNING.get().is_some()
}

impl Origin {
    /// Returns the capacity that the policy `P` chooses. If `P` panics, the process ends, since the
    /// program could otherwise catch the panic and go on.
    #[inline(always)]
    pub fn ask<P: GrowthPolicy>(&'static self, growth: Growth) -> usize {
        if cfg!(feature = "internal-std-runtime") && SKIPS_MARK.load(Relaxed) {
            return self.ask_unmarked::<P>(growth);
        }
        self.ask_marked::<P>(growth)
    }

    /// Asks the policy with [`RUNNING`] set, so that the panic hook and the counters know that a
    /// policy file is running.
    #[cfg_attr(feature = "internal-std-runtime", inline(never))]
    #[cfg_attr(not(feature = "internal-std-runtime"), inline(always))]
    fn ask_marked<P: GrowthPolicy>(&'static self, growth: Growth) -> usize {
        // The policy has made one of the program's vectors grow, as it can by calling the global
        // allocator. Asking the policy again could recurse for ever, so that vector just doubles.
        if RUNNING.get().is_some() {
            return growth.capacity.saturating_mul(2);
        }
        RUNNING.set(Some(self));
        let answer = self.ask_unmarked::<P>(growth);
        RUNNING.set(None);
        answer
    }

    /// Asks the policy without setting [`RUNNING`], and ends the process if the policy unwinds.
    #[inline(always)]
    fn ask_unmarked<P: GrowthPolicy>(&'static self, growth: Growth) -> usize {
        let guard = FailOnUnwind(self);
        let answer = P::next_capacity(growth);
        core::mem::forget(guard);
        answer
    }

    /// Reports the policy's panic, and exits with the status that a panic gives.
    #[cold]
    fn fail(&self, detail: &str) -> ! {
        self.report(detail);
        process::exit(101)
    }

    /// Writes the message of the policy's panic to standard error, and to the file that
    /// [`PANIC_VARIABLE`] names. Only the first call writes, because it has the most detail.
    fn report(&self, detail: &str) {
        static REPORT: Once = Once::new();
        REPORT.call_once(|| {
            let message = format!("the policy {} panicked{detail}", self.name);
            if let Some(path) = env::var_os(PANIC_VARIABLE) {
                let _ = fs::write(path, &message);
            }
            let _ = environment::write_to_stderr(format!("error: {message}\n").as_bytes());
        });
    }
}

/// Reports a policy's panic at exit. This is needed if the program's own panic hook exits before
/// any other code here has seen the panic.
extern "C" fn report_unseen_panic() {
    if let Some(origin) = RUNNING.get().filter(|_| thread::panicking()) {
        origin.report("");
    }
}

/// Ends the process if a policy's panic unwinds. That happens only if our panic hook did not run,
/// as when the program has replaced it.
struct FailOnUnwind(&'static Origin);

impl Drop for FailOnUnwind {
    fn drop(&mut self) {
        self.0.fail("")
    }
}

/// Installs a panic hook that reports a policy's panic. Only a hook learns the line of a panic, and
/// only a hook runs under `panic = "abort"`.
pub(super) fn install_panic_hook() {
    type Hook = Box<dyn Fn(&PanicHookInfo<'_>) + Send + Sync>;
    // The previous hook is kept in a static, because boxing a closure that captured it would call
    // the global allocator.
    static PREVIOUS: OnceLock<Hook> = OnceLock::new();

    fn hook(info: &PanicHookInfo<'_>) {
        let Some(origin) = RUNNING.get() else { return PREVIOUS.wait()(info) };
        let place = info.location().map(|at| {
            // Some releases of Rust make the path absolute when another crate inlines the code.
            let is_copy = Path::new(at.file()).ends_with(origin.copy);
            let file = if is_copy { origin.name } else { at.file() };
            format!(" at {file}:{}", at.line())
        });
        let message = (info.payload().downcast_ref::<&str>().copied())
            .or(info.payload().downcast_ref::<String>().map(String::as_str));
        origin.fail(&format!("{}: {}", place.unwrap_or_default(), message.unwrap_or("no message")))
    }
    if !thread::panicking() {
        PREVIOUS.get_or_init(|| {
            let previous = panic::take_hook();
            panic::set_hook(Box::new(hook));
            environment::at_exit(report_unseen_panic);
            previous
        });
    }
}
