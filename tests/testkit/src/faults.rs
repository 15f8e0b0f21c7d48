//! The model's injected faults, and two ways of raising them that only our own tests use.

pub use govec::check::model::faults::*;

/// For `govec::set_probe`, so that a fault can happen while a vector is being watched.
pub fn watching_probe() {
    Site::Watching.pass();
}

/// Runs `f` with a panic injected at `site` after `successes` good calls, and checks that `f` unwinds
/// from it.
#[track_caller]
pub fn inject<R>(site: Site, successes: usize, f: impl FnOnce() -> R) {
    let (result, fired) = catch_with(Some((site, successes)), f);
    assert!(fired, "the call that should fail never came");
    assert_eq!(result.err().map(|panic| panic.message).as_deref(), Some("injected"));
    assert_no_violation();
}
