//! In place of `stack.rs` on other systems: the crate `backtrace` finds the frames, and their lines too.

use alloc::collections::BTreeSet;
use std::io::Result;

use super::dump::line;
use crate::system::OwnVec;

pub(super) fn capture(frames: &mut [usize], _: bool) -> usize {
    let mut len = 0;
    let visit = |frame: &backtrace::Frame| {
        frames[len] = frame.ip().addr();
        len += 1;
        len < frames.len()
    };
    #[cfg(unix)]
    // SAFETY: on Unix this is `_Unwind_Backtrace`, which threads may call at once. The lock is there
    // for Windows' dbghelp.
    unsafe {
        backtrace::trace_unsynchronized(visit);
    }
    #[cfg(not(unix))]
    backtrace::trace(visit);
    len
}

/// Lists the lines that are inlined at each address, innermost first.
pub(super) fn describe_code(text: &mut OwnVec<u8>, addresses: &[usize]) -> Result<()> {
    for &address in BTreeSet::from_iter(addresses) {
        backtrace::resolve(core::ptr::without_provenance_mut(address), |symbol| {
            if let (Some(file), Some(number)) = (symbol.filename(), symbol.lineno()) {
                let _ = line(
                    text,
                    "line",
                    [address as u64, number.into()],
                    file.as_os_str().as_encoded_bytes(),
                );
            }
        });
    }
    line(text, "end", [], b"")
}
