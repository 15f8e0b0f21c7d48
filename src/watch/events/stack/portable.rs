//! On systems other than Linux, the crate `backtrace` finds the frames, and also their source lines.

use alloc::collections::BTreeSet;
use alloc::format;
use core::cell::RefCell;
use std::path::Path;

use crate::watch::events::{Event, MAX_FRAMES};

/// Writes the current stack's return addresses into `frames`, innermost first, and returns the
/// filled part.
pub(crate) fn capture(frames: &mut [u64; MAX_FRAMES], _: bool) -> &[u64] {
    let mut len = 0;
    let visit = |frame: &backtrace::Frame| {
        frames[len] = frame.ip().addr() as u64;
        len += 1;
        len < MAX_FRAMES
    };
    #[cfg(unix)]
    // SAFETY: on Unix this is `_Unwind_Backtrace`, which threads may call at once. `backtrace`
    // needs its lock only for Windows' dbghelp.
    unsafe {
        backtrace::trace_unsynchronized(visit);
    }
    #[cfg(not(unix))]
    backtrace::trace(visit);
    &frames[..len]
}

/// Does nothing. Modules are not needed here, because [`describe_frames`] finds the source lines.
pub(crate) fn describe_modules(_: &Path, _: &mut dyn FnMut(Event<'_>)) {}

/// Passes an [`Event::Line`] to `tell` for each source line at each address, the innermost inlined
/// call first. It skips addresses that this thread has described before.
pub(crate) fn describe_frames(frames: &[u64], tell: &mut dyn FnMut(Event<'_>)) {
    // The set is never dropped, since the report of `GOVEC_PROFILE` is made after the threads'
    // destructors have run.
    std::thread_local! {
        static DESCRIBED: core::mem::ManuallyDrop<RefCell<BTreeSet<u64>>> = Default::default();
    }
    DESCRIBED.with(|described| {
        // The set and `backtrace` call the global allocator, which may grow a vector and so come
        // back here.
        let Ok(mut described) = described.try_borrow_mut() else { return };
        for &address in frames.iter().filter(|&&address| described.insert(address)) {
            backtrace::resolve(core::ptr::without_provenance_mut(address as usize), |symbol| {
                if let (Some(file), Some(line)) = (symbol.filename(), symbol.lineno()) {
                    let function = symbol.name().map(|name| format!("{name:#}"));
                    let names = format!("{}\n{}", function.unwrap_or_default(), file.display());
                    tell(Event::Line { address, line: line.into(), names: names.as_bytes() });
                }
            });
        }
    });
}
