//! Catching a panic that is expected, without a message on standard error.

use alloc::boxed::Box;
use alloc::string::String;
use core::cell::{Cell, RefCell};
use core::fmt;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

/// A panic that was caught. One that skips the hook, as `resume_unwind` does, has no place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panic {
    /// What it said, if that was text.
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
    static PLACE: RefCell<(String, u32)> = const { RefCell::new((String::new(), 0)) };
}

static IS_HOOKED: AtomicBool = AtomicBool::new(false);

/// It lives in our hook, and so notices when the program puts another hook in its place.
struct Hooked;

impl Drop for Hooked {
    fn drop(&mut self) {
        IS_HOOKED.store(false, Relaxed);
    }
}

/// Puts a hook in front of the program's, which goes on getting every panic but those under [`catch`].
#[cold]
fn hook() {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    // A thread that is panicking may not change the hook. Where a panic aborts, it must be heard.
    if IS_HOOKED.load(Relaxed) || std::thread::panicking() || cfg!(panic = "abort") {
        return;
    }
    let (usual, hooked) = (panic::take_hook(), Hooked);
    panic::set_hook(Box::new(move |info| {
        let _owned_by_the_hook = &hooked;
        match info.location() {
            Some(place) if IS_CATCHING.get() => PLACE.set((place.file().into(), place.line())),
            _ => usual(info),
        }
    }));
    IS_HOOKED.store(true, Relaxed);
}

/// Runs `f` and catches its panic silently. Any other panic still reaches the usual hook, which
/// under libFuzzer aborts.
pub fn catch<R>(f: impl FnOnce() -> R) -> Result<R, Panic> {
    if !IS_HOOKED.load(Relaxed) {
        hook();
    }
    let was_catching = IS_CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(f));
    IS_CATCHING.set(was_catching);
    result.map_err(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref().copied()).unwrap_or_default().into();
        let (file, line) = PLACE.take();
        Panic { message, file, line }
    })
}
