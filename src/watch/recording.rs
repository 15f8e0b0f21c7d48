//! Delivers a `GoVec`'s events: to the command if that is running the program, or else to a
//! recorder in this process if `GOVEC_PROFILE` has started one.

#[cfg(feature = "profile")]
pub(super) use self::in_process::{recording_so_far, start};
use super::{Element, Usage};
use crate::policy::{self, Cause};
use crate::system::this_thread;
use crate::watch::events::{Event, Kind, MAX_FRAMES, PackedCause, Stack, Vector, sender, stack};

impl Usage {
    /// The address of the vector's block, or 0 if the vector has no block.
    #[inline]
    pub(super) fn block(self) -> u64 {
        if self.capacity == 0 { 0 } else { self.address as u64 }
    }
}

impl Element {
    /// The size in bytes of this many elements.
    #[inline]
    pub(super) fn bytes(&self, slots: usize) -> u64 {
        (slots * self.size()) as u64
    }
}

/// Whether events are being recorded now. Recording pauses while a policy file runs, since the
/// policy's own vectors are not part of the program.
#[inline]
pub(super) fn is_on() -> bool {
    (sender::get().is_some() || in_process::is_on()) && !policy::own::is_running()
}

/// Records the event if anything records events now, and returns whether it did.
#[inline(always)]
pub(super) fn record(event: impl FnOnce() -> Event<'static>) -> bool {
    let is_on = is_on();
    if is_on {
        deliver(event());
    }
    is_on
}

/// Captures the current stack, and records the event that `event` makes from it. A stack starts at
/// the caller of the function that captures it, so this function must not be inlined into the
/// user's function.
#[inline(never)]
pub(super) fn record_with_stack(event: impl FnOnce(Stack<'_>) -> Event<'_>) {
    match sender::get() {
        Some(sender) => sender.send_with_stack(event),
        None => {
            let frames = &mut [0; MAX_FRAMES];
            in_process::fold(event(Stack { frames: stack::capture(frames, false), number: 0 }));
        }
    }
}

/// Records the allocator call that has turned `old` into `new`.
#[inline]
pub(super) fn record_call(element: &Element, old: Usage, new: Usage, cause: Cause) {
    if !is_on() {
        return;
    }
    record_with_stack(|stack| {
        let element_type = (element.name)().as_bytes();
        let kind =
            Kind { element_type, element_size: element.bytes(1), cause: PackedCause::new(cause) };
        Event::Granted {
            thread: this_thread(),
            old_address: old.block(),
            address: new.block(),
            bytes: element.bytes(new.capacity),
            vector: Some(Vector { len: element.bytes(old.len), kind }),
            stack,
        }
    });
}

fn deliver(event: Event<'_>) {
    match sender::get() {
        Some(sender) => sender.send(event),
        None => in_process::fold(event),
    }
}

/// The recorder that `GOVEC_PROFILE` runs inside the program.
#[cfg(feature = "profile")]
mod in_process {
    use core::sync::atomic::AtomicBool;
    use core::sync::atomic::Ordering::Relaxed;

    use crate::system::lock::static_lock;
    use crate::watch::event_guard;
    use crate::watch::events::{Event, known_lengths, stack};
    use crate::watch::profile::{Code, Recording};
    use crate::watch::recorder::Recorder;

    static IS_ON: AtomicBool = AtomicBool::new(false);
    static_lock!(RECORDER: Recorder = Recorder::new());

    pub(in crate::watch) fn start() {
        IS_ON.store(true, Relaxed);
    }

    #[inline]
    pub(super) fn is_on() -> bool {
        IS_ON.load(Relaxed)
    }

    pub(super) fn fold(event: Event<'_>) {
        event_guard::run(|| {
            known_lengths::is_worth_sending(&event)
                .then(|| RECORDER.lock_with_backoff().fold(event))
        });
    }

    /// Returns what has been recorded until now, with what is needed to find its source lines.
    pub(in crate::watch) fn recording_so_far() -> Recording {
        // The lock is held only for this statement, because the rest of the function calls the
        // global allocator or takes the loader's lock.
        let sums = RECORDER.lock().sums();
        let mut code = Code::default();
        let learn = &mut |event: Event<'_>| code.learn(event);
        stack::describe_modules(&std::env::current_exe().unwrap_or_default(), learn);
        sums.account.stacks.iter().for_each(|frames| stack::describe_frames(frames, learn));
        Recording::new(&sums, code, event_guard::has_lost_events())
    }
}

#[cfg(not(feature = "profile"))]
mod in_process {
    pub(super) fn is_on() -> bool {
        false
    }

    pub(super) fn fold(_: super::Event<'_>) {}
}
