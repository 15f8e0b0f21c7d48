//! Panics on the n-th call of user code, and errors that must not be mistaken for them.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use arbitrary::Arbitrary;

/// Where code that the crate does not control runs.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
pub enum Site {
    Clone,
    Drop,
    Closure,
    Next,
    Policy,
    Allocator,
    /// Only in a build with an observer, once [`observer_probe`] is its probe.
    Observer,
}

impl Site {
    pub const ALL: [Self; 7] = [
        Self::Clone,
        Self::Drop,
        Self::Closure,
        Self::Next,
        Self::Policy,
        Self::Allocator,
        Self::Observer,
    ];

    /// Counts a call, and returns whether it is the one to fail.
    pub fn is_due(self) -> bool {
        match ARMED.get() {
            // A second panic during unwinding would abort, with `Vec` too.
            Some((site, calls_left)) if site == self && !std::thread::panicking() => {
                ARMED.set(calls_left.checked_sub(1).map(|left| (site, left)));
                calls_left == 0
            }
            _ => false,
        }
    }

    /// Counts a call, and panics if it is the one to fail.
    pub fn pass(self) {
        if self.is_due() {
            fail();
        }
    }
}

pub fn observer_probe() {
    Site::Observer.pass();
}

pub fn fail() -> ! {
    panic::resume_unwind(Box::new("injected"))
}

/// A site, and how many calls succeed there before one fails.
pub type Fault = (Site, usize);

/// A panic that was caught.
#[derive(Debug, PartialEq)]
pub struct Panic {
    pub message: String,
    pub file: String,
    pub line: u32,
}

thread_local! {
    static ARMED: Cell<Option<Fault>> = const { Cell::new(None) };
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Option<Panic>> = const { RefCell::new(None) };
    static VIOLATION: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// Runs `f` and catches its panic silently. Any other panic still reaches the usual hook, which
/// under libFuzzer aborts.
pub fn catch<R>(f: impl FnOnce() -> R) -> Result<R, Panic> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| match info.location() {
            Some(place) if CATCHING.get() => CAUGHT.set(Some(Panic {
                message: info.payload_as_str().unwrap_or_default().into(),
                file: place.file().into(),
                line: place.line(),
            })),
            _ => usual(info),
        }));
    });
    let was_catching = CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(f));
    CATCHING.set(was_catching);
    result.map_err(|_| {
        CAUGHT.take().unwrap_or(Panic { message: "injected".into(), file: String::new(), line: 0 })
    })
}

/// [`catch`] with `fault` armed. Also returns whether it fired.
pub fn catch_with<R>(fault: Option<Fault>, f: impl FnOnce() -> R) -> (Result<R, Panic>, bool) {
    ARMED.set(fault);
    let result = catch(f);
    (result, ARMED.take().is_none() && fault.is_some())
}

/// Runs `f`, which must unwind from the call at `site` that follows `successes` good ones.
#[track_caller]
pub fn inject<R>(site: Site, successes: usize, f: impl FnOnce() -> R) {
    let (result, fired) = catch_with(Some((site, successes)), f);
    assert!(fired, "the call that should fail never came");
    assert_eq!(result.err().map(|panic| panic.message).as_deref(), Some("injected"));
    assert_no_violation();
}

/// Notes a broken rule for [`assert_no_violation`]. A panic here could be caught as an expected one.
pub fn require(holds: bool, rule: &'static str) -> bool {
    if !holds {
        VIOLATION.set(VIOLATION.get().or(Some(rule)));
    }
    holds
}

#[track_caller]
pub fn assert_no_violation() {
    assert_eq!(VIOLATION.take(), None, "a rule was broken");
}
