//! Makes the n-th call of user code panic, and records real errors apart from those injected panics.

use alloc::boxed::Box;
use core::cell::Cell;
use std::panic;

use allocator_api2::alloc::AllocError;

pub use crate::check::catch::{Panic, catch};

/// A kind of call from the vector into code that this crate does not control.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Site {
    Clone,
    Drop,
    Closure,
    Next,
    Policy,
    Allocator,
    /// Reached only with the feature `stats`, if the test has set a probe that calls [`Site::pass`].
    Watching,
}

impl Site {
    pub const ALL: [Self; 7] = [
        Self::Clone,
        Self::Drop,
        Self::Closure,
        Self::Next,
        Self::Policy,
        Self::Allocator,
        Self::Watching,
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

/// Unwinds with the message "injected", without calling the panic hook.
pub fn fail() -> ! {
    panic::resume_unwind(Box::new("injected"))
}

/// Refuses a request of the vector's. Where the error would abort the process, this [`fail`]s instead.
pub fn refuse() -> AllocError {
    WAS_REFUSED.set(true);
    if REFUSALS_ARE_RETURNED.get() { AllocError } else { fail() }
}

/// Says whether the operations that follow return a refusal as an error, as `try_reserve` does.
pub fn set_refusals_are_returned(are_returned: bool) {
    REFUSALS_ARE_RETURNED.set(are_returned);
}

/// A site, and how many calls succeed there before one fails.
pub type Fault = (Site, usize);

std::thread_local! {
    static ARMED: Cell<Option<Fault>> = const { Cell::new(None) };
    static REFUSALS_ARE_RETURNED: Cell<bool> = const { Cell::new(false) };
    pub(super) static WAS_REFUSED: Cell<bool> = const { Cell::new(false) };
    static VIOLATION: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// [`catch`], with `fault` set to happen during `f`. Also returns whether it did happen.
pub fn catch_with<R>(fault: Option<Fault>, f: impl FnOnce() -> R) -> (Result<R, Panic>, bool) {
    ARMED.set(fault);
    let result = catch(f);
    (result, ARMED.take().is_none() && fault.is_some())
}

/// Records `rule` as broken unless it `holds`, for [`assert_no_violation`] to report. A panic here
/// could be caught and mistaken for an expected one.
pub fn require(holds: bool, rule: &'static str) -> bool {
    if !holds {
        VIOLATION.set(VIOLATION.get().or(Some(rule)));
    }
    holds
}

#[track_caller]
pub fn assert_no_violation() {
    if let Some(rule) = VIOLATION.take() {
        panic!("{rule}");
    }
}

/// Forgets a broken rule that a failed run has left behind.
pub fn reset() {
    VIOLATION.take();
}
