//! Keeps a panic or a recursive call in the watching code from harming the vector that it watches.

#[cfg(feature = "std")]
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[cfg(feature = "std")]
static HAS_LOST_EVENTS: AtomicBool = AtomicBool::new(false);

/// Whether any event was lost, which makes the reports incomplete.
#[cfg(feature = "std")]
pub(super) fn has_lost_events() -> bool {
    HAS_LOST_EVENTS.load(Relaxed)
}

/// Runs the handler of an event, and returns its result.
///
/// If the handler panics, or this thread is already inside a handler, the event counts as lost and
/// the result is `None`. The result is also `None` while a policy file runs, because the vectors
/// that a policy uses are not part of the program.
#[cfg(feature = "std")]
#[inline(always)]
pub(super) fn run<R>(event: impl FnOnce() -> R) -> Option<R> {
    std::thread_local!(static IS_INSIDE: core::cell::Cell<bool> = const { core::cell::Cell::new(false) });
    if crate::policy::own::is_running() {
        return None;
    }
    let mut result = None;
    if !IS_INSIDE.replace(true) {
        let probed = || {
            #[cfg(feature = "internal-tests")]
            PROBE.get().inspect(|probe| probe());
            event()
        };
        result = std::panic::catch_unwind(core::panic::AssertUnwindSafe(probed)).ok();
        IS_INSIDE.set(false);
    }
    if result.is_none() {
        HAS_LOST_EVENTS.store(true, Relaxed);
    }
    result
}

/// Runs the handler of an event. Without `std` it needs no guard, because a handler then only
/// updates a few atomic counters, which cannot fail.
#[cfg(not(feature = "std"))]
#[inline(always)]
pub(super) fn run<R>(event: impl FnOnce() -> R) -> Option<R> {
    Some(event())
}

#[cfg(feature = "internal-tests")]
std::thread_local!(static PROBE: core::cell::Cell<Option<fn()>> = const { core::cell::Cell::new(None) });

/// Has each event on this thread call `probe` first, so that a test can make the watching code fail.
#[cfg(feature = "internal-tests")]
pub fn set_probe(probe: Option<fn()>) {
    PROBE.set(probe);
}
