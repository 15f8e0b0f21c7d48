//! The model's faults, and the ways in which only our own tests raise them.

pub use govec::check::model::faults::*;

pub fn observer_probe() {
    Site::Observer.pass();
}

/// Runs `f`, which must unwind from the call at `site` that follows `successes` good ones.
#[track_caller]
pub fn inject<R>(site: Site, successes: usize, f: impl FnOnce() -> R) {
    let (result, fired) = catch_with(Some((site, successes)), f);
    assert!(fired, "the call that should fail never came");
    assert_eq!(result.err().map(|panic| panic.message).as_deref(), Some("injected"));
    assert_no_violation();
}
