//! Support for the user's own policies, which the command's `--policy FILE.rs` takes. The command
//! writes a package with those files, and that package uses this module.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use core::cell::Cell;
use core::marker::PhantomData;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicUsize};
use std::panic::{self, PanicHookInfo};
use std::path::Path;
use std::sync::{Once, OnceLock};
use std::{env, fs, process, thread};

use super::{Growth, GrowthPolicy, PerPolicy, Runtime, variable};
use crate::system::environment;

/// The environment variable with the path of a file, to which the message of a policy's panic is
/// written. The command reads the file after each run.
pub const PANIC_VARIABLE: &str = "GOVEC_PANIC";

/// The policy files of one build.
pub trait Files {
    /// Their paths, as the user typed them.
    const NAMES: &[&str];
    /// What an unset `GOVEC_POLICY` stands for.
    const DEFAULT: &str;

    /// `F`'s item for the file at this index of [`NAMES`](Self::NAMES), if there is one.
    fn by_index<F: PerPolicy>(index: usize) -> Option<F::Item>;
}

/// As [`Runtime`], but `GOVEC_POLICY` may also name one of the files `L`.
#[derive(Debug)]
pub struct Chosen<L>(PhantomData<L>);

/// The index of the chosen file, or one of the two values below.
static CHOICE: AtomicUsize = AtomicUsize::new(UNDECIDED);
const UNDECIDED: usize = usize::MAX;
const IN_CATALOGUE: usize = usize::MAX - 1;

impl<L: Files> Chosen<L> {
    /// Reads `GOVEC_POLICY`, unless that has been done.
    #[cold]
    pub fn decide() {
        if CHOICE.load(Acquire) != UNDECIDED {
            return;
        }
        let (policy, index) = variable::read(L::NAMES, L::DEFAULT);
        // `Runtime` must not read the variable for itself, as it would reject the name of a file.
        Runtime::set(policy);
        if index.is_some() {
            install_panic_hook();
        }
        CHOICE.store(index.unwrap_or(IN_CATALOGUE), Release);
    }
}

impl<L: Files> GrowthPolicy for Chosen<L> {
    fn next_capacity(growth: Growth) -> usize {
        struct NextCapacity;

        impl PerPolicy for NextCapacity {
            type Item = fn(Growth) -> usize;

            fn of<P: GrowthPolicy>() -> Self::Item {
                P::next_capacity
            }
        }
        Self::decide();
        Self::specialized::<NextCapacity>()(growth)
    }

    #[inline(always)]
    fn specialized<F: PerPolicy>() -> F::Item {
        match CHOICE.load(Acquire) {
            IN_CATALOGUE => Runtime::specialized::<F>(),
            index => L::by_index::<F>(index).unwrap_or(F::of::<Self>()),
        }
    }
}

/// Where a policy comes from.
#[derive(Debug)]
pub struct Origin {
    /// The user's file.
    pub name: &'static str,
    /// The copy of it that was compiled, which has the same lines.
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

/// Whether this thread is running a file's policy, whose own vectors are no part of the program.
#[cfg(feature = "stats")]
#[inline(always)]
pub(crate) fn is_running() -> bool {
    RUNNING.get().is_some()
}

impl Origin {
    /// `P`'s answer. A panic ends the process, since the program could otherwise catch it and go on.
    #[inline(always)]
    pub fn ask<P: GrowthPolicy>(&'static self, growth: Growth) -> usize {
        if cfg!(feature = "internal-std-runtime") && SKIPS_MARK.load(Relaxed) {
            return self.ask_unmarked::<P>(growth);
        }
        self.ask_marked::<P>(growth)
    }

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

    #[inline(always)]
    fn ask_unmarked<P: GrowthPolicy>(&'static self, growth: Growth) -> usize {
        let guard = FailOnUnwind(self);
        let answer = P::next_capacity(growth);
        core::mem::forget(guard);
        answer
    }

    #[cold]
    fn fail(&self, detail: &str) -> ! {
        self.report(detail);
        process::exit(101)
    }

    /// Writes the message of the policy's panic. Only the first call does so, as it has the most
    /// detail.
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

/// Runs at exit. The program's own panic hook may exit before any other code here has seen the
/// policy's panic.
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

/// Reports a policy's panic from a panic hook, because only a hook learns the line of the panic,
/// and only a hook runs under `panic = "abort"`.
fn install_panic_hook() {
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
