//! The recorder that `GOVEC_PROFILE` runs inside the program.

use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

use super::events::{Event, MAX_FRAMES, Stack, known_lengths, stack};
use super::guard;
use super::profile::{Code, Recording};
use super::recorder::Recorder;
use crate::system::lock::static_lock;

static IS_ON: AtomicBool = AtomicBool::new(false);
static_lock!(RECORDER: Recorder = Recorder::new());

pub(super) fn start() {
    IS_ON.store(true, Relaxed);
}

#[inline]
pub(super) fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

pub(super) fn fold(event: Event<'_>) {
    guard::run(|| {
        known_lengths::is_worth_sending(&event).then(|| RECORDER.lock_with_backoff().fold(event))
    });
}

/// Captures the current stack, and folds the event that `event` makes from it.
pub(super) fn fold_with_stack(event: impl FnOnce(Stack<'_>) -> Event<'_>) {
    let frames = &mut [0; MAX_FRAMES];
    fold(event(Stack { frames: stack::capture(frames, false), number: 0 }));
}

/// Returns what has been recorded until now, with what is needed to find its source lines.
pub(super) fn recording_so_far() -> Recording {
    // The lock is held only for this statement, because the rest of the function calls the global
    // allocator or takes the loader's lock.
    let sums = RECORDER.lock().sums();
    let mut code = Code::default();
    let learn = &mut |event: Event<'_>| code.learn(event);
    stack::describe_modules(&std::env::current_exe().unwrap_or_default(), learn);
    sums.account.stacks.iter().for_each(|frames| stack::describe_frames(frames, learn));
    Recording::new(&sums, code, guard::has_lost_events())
}
