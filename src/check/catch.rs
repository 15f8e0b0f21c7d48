//! Catching a panic that is expected, without a message on standard error.

use alloc::boxed::Box;
use alloc::string::String;
use core::cell::{Cell, RefCell};
use core::fmt;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

/// A panic that was caught. If it skipped the hook, as `resume_unwind` does, its file is empty and its
/// line is 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panic {
    /// Its message, or an empty string if the payload was not text.
    pub message: String,
    /// The file where it began.
    pub file: String,
    /// The line where it began.
    pub line: u32,
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)
    }
}

std::thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static LOCATION: RefCell<(String, u32)> = const { RefCell::new((String::new(), 0)) };
}

static IS_HOOKED: AtomicBool = AtomicBool::new(false);

/// Our panic hook owns this value. When the program replaces the hook, its drop tells [`catch`] to
/// install ours again.
struct HookGuard;

impl Drop for HookGuard {
    fn drop(&mut self) {
        IS_HOOKED.store(false, Relaxed);
    }
}

/// Installs a panic hook that silences panics under [`catch`], and passes all others to the program's
/// hook.
#[cold]
fn install_hook() {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    // A thread that is panicking may not change the hook. If panics abort, none can be caught, so each
    // must print its message.
    if IS_HOOKED.load(Relaxed) || std::thread::panicking() || cfg!(panic = "abort") {
        return;
    }
    let (usual, hooked) = (panic::take_hook(), HookGuard);
    panic::set_hook(Box::new(move |info| {
        let _owned_by_the_hook = &hooked;
        match info.location() {
            Some(place) if IS_CATCHING.get() => LOCATION.set((place.file().into(), place.line())),
            _ => usual(info),
        }
    }));
    IS_HOOKED.store(true, Relaxed);
}

/// Runs `f` and catches its panic silently. Any other panic still reaches the usual hook, which
/// under libFuzzer aborts.
pub fn catch<R>(f: impl FnOnce() -> R) -> Result<R, Panic> {
    if !IS_HOOKED.load(Relaxed) {
        install_hook();
    }
    let was_catching = IS_CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(f));
    IS_CATCHING.set(was_catching);
    result.map_err(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref().copied()).unwrap_or_default().into();
        let (file, line) = LOCATION.take();
        Panic { message, file, line }
    })
}
