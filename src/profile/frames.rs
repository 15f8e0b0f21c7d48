//! From a call stack to the line that is answerable for it.

use alloc::string::String;
use alloc::vec::Vec;
use core::ptr;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;
use std::collections::HashMap;
use std::path::Path;

/// Unoptimised code has a frame for every adapter between the user's line and a growth.
const MOST_FRAMES: usize = if cfg!(debug_assertions) { 64 } else { 32 };

/// Some of the addresses that are known to be the user's, for walks to read without a lock.
fn known_user_slot(address: usize) -> &'static AtomicUsize {
    static SLOTS: [AtomicUsize; 4093] = [const { AtomicUsize::new(0) }; 4093];
    &SLOTS[address % SLOTS.len()]
}

/// Return addresses, innermost first.
pub(super) struct Stack {
    addresses: [usize; MOST_FRAMES],
    len: usize,
}

impl Stack {
    #[inline]
    pub(super) fn capture() -> Self {
        let mut stack = Self { addresses: [0; MOST_FRAMES], len: 0 };
        let visit = |frame: &backtrace::Frame| {
            let address = frame.ip().addr();
            stack.addresses[stack.len] = address;
            stack.len += 1;
            stack.len < MOST_FRAMES && known_user_slot(address).load(Relaxed) != address
        };
        // The synchronised form would make every thread wait for one lock.
        #[cfg(unix)]
        #[allow(unsafe_code)]
        // SAFETY: on Unix this is `_Unwind_Backtrace`, which threads may call at once, as they do
        // when several panic. The lock is there for Windows' dbghelp.
        unsafe {
            backtrace::trace_unsynchronized(visit);
        }
        #[cfg(not(unix))]
        backtrace::trace(visit);
        stack
    }

    pub(super) fn addresses(&self) -> &[usize] {
        &self.addresses[..self.len]
    }
}

/// A source line. The file is empty if the build has no line tables.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Line {
    pub(super) file: String,
    pub(super) number: u32,
}

/// Whose code a line is, the most answerable first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    User,
    /// A package that Cargo downloaded, such as serde. It is charged only if no user's line is near.
    Dependency,
}

/// Each address that has been looked up, with the most answerable of the lines inlined there.
#[derive(Default)]
pub(super) struct Symbols(HashMap<usize, Option<(Owner, Line)>>);

impl Symbols {
    /// `stack` without the callers of the first address that is known to be the user's.
    pub(super) fn trim<'a>(&self, stack: &'a [usize]) -> &'a [usize] {
        let is_users = |address| matches!(self.0.get(address), Some(Some((Owner::User, _))));
        stack.iter().position(is_users).map_or(stack, |last| &stack[..=last])
    }

    pub(super) fn line(&mut self, stack: &[usize]) -> Line {
        let mut fallback = None;
        for &address in stack {
            match self.0.entry(address).or_insert_with(|| look_up(address)) {
                Some((Owner::User, line)) => {
                    known_user_slot(address).store(address, Relaxed);
                    return line.clone();
                }
                Some((Owner::Dependency, line)) => _ = fallback.get_or_insert_with(|| line.clone()),
                None => {}
            }
        }
        fallback.unwrap_or_default()
    }
}

fn look_up(address: usize) -> Option<(Owner, Line)> {
    let mut inlined = Vec::new();
    backtrace::resolve(ptr::without_provenance_mut(address), |symbol| {
        inlined.extend(symbol.filename().and_then(|file| {
            let number = symbol.lineno().unwrap_or(0);
            Some((owner(file)?, Line { file: file.to_string_lossy().into(), number }))
        }));
    });
    inlined.into_iter().min_by_key(|&(owner, _)| owner)
}

/// `None` for std, the C library and this crate.
fn owner(file: &Path) -> Option<Owner> {
    let names: Vec<_> = file.iter().map(|name| name.to_str().unwrap_or_default()).collect();
    let has = |run: [&str; 2]| names.windows(2).any(|window| window == run);
    let is_std =
        file.starts_with("/rustc") || file.starts_with("/rust/deps") || has(["rustlib", "src"]);
    let is_ours = file.starts_with(Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let is_c = file
        .extension()
        .is_some_and(|extension| extension == "c" || extension == "h" || extension == "S");
    if is_std || is_ours || is_c {
        None
    } else if has(["registry", "src"]) || has(["git", "checkouts"]) {
        // The unwinder's own frames are on top of every stack.
        let is_unwinder = names.iter().any(|name| name.starts_with("backtrace-0."));
        (!is_unwinder).then_some(Owner::Dependency)
    } else {
        (!has(["backtrace", "src"])).then_some(Owner::User)
    }
}
