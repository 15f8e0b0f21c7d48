//! This process's end of the command's ring.
//!
//! Only the first process that has an event may write. The addresses of another would mean other
//! blocks and other code, so the rest only take a ticket, and the report says that they are left out.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU8, AtomicU64};
use std::env;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::shared_ring::SharedRing;
use super::{Event, MOST_FRAMES, known_lengths, stack};

/// The command names the ring's file by this variable if it wants to hear of `GoVec`s.
pub const GOVEC_VARIABLE: &str = "GOVEC_EVENTS";
/// It uses this one if it wants to hear from its patched std, and not from the program's own `GoVec`s.
#[cfg(any(feature = "internal-std-runtime", feature = "profile"))]
pub const STD_VARIABLE: &str = "GOVEC_STD_EVENTS";

pub(crate) struct Sender {
    ring: SharedRing,
    wants_stacks: bool,
    program: PathBuf,
    ticket: AtomicU64,
    role: AtomicU8,
}

const UNDECIDED: u8 = 0;
const WRITING: u8 = 1;
const LEFT_OUT: u8 = 2;

static SENDER: OnceLock<Sender> = OnceLock::new();

/// `None` unless the command is running this process.
#[inline]
pub(crate) fn get() -> Option<&'static Sender> {
    SENDER.get()
}

/// Opens the ring that the variable names. This comes before `main`, which may give up the rights and
/// the file descriptors that it takes.
#[cfg_attr(any(miri, not(any(unix, windows))), allow(dead_code))]
pub(crate) fn open(variable: &str) {
    let path = env::var_os(variable).filter(|_| get().is_none());
    let Some(ring) = path.and_then(|path| SharedRing::open(path.as_ref()).ok()) else { return };
    let sender = SENDER.get_or_init(|| Sender {
        wants_stacks: ring.status.wants_stacks.load(Relaxed) != 0,
        program: env::current_exe().unwrap_or_default(),
        ticket: AtomicU64::new(0),
        role: AtomicU8::new(UNDECIDED),
        ring,
    });
    sender.take_ticket();
    // The first capture opens a file, to learn where the main thread's stack is.
    sender.capture(&mut [0; MOST_FRAMES]);
    #[cfg(all(unix, not(miri)))]
    #[allow(unsafe_code)]
    // SAFETY: the handlers never outlive their code, because the C library forgets the handlers of a
    // shared library that it unloads.
    unsafe {
        libc::pthread_atfork(None, Some(in_parent), Some(in_child));
    }
}

#[cfg(all(any(unix, windows), not(miri)))]
#[allow(unsafe_code)]
const _: () = {
    extern "C" fn open_for_govec() {
        open(GOVEC_VARIABLE);
    }
    crate::system::at_load!(open_for_govec);
};

/// A daemon's parent may end before its child has run at all, so the parent tells of the child too.
#[cfg(all(unix, not(miri)))]
extern "C" fn in_parent() {
    if let Some(sender) = get() {
        sender.ring.status.tickets.fetch_add(1, Relaxed);
    }
}

/// It takes no lock, since a signal handler may have called `fork`.
#[cfg(all(unix, not(miri)))]
extern "C" fn in_child() {
    let Some(sender) = get() else { return };
    if sender.role.load(Relaxed) != WRITING {
        return sender.take_ticket();
    }
    sender.role.store(LEFT_OUT, Relaxed);
    // That handler may return into the middle of a message, which the parent is writing too.
    sender.ring.unshare();
    sender.ring.status.is_closed.store(1, Relaxed);
}

impl Sender {
    fn take_ticket(&self) {
        self.ticket.store(self.ring.status.tickets.fetch_add(1, Relaxed) + 1, Relaxed);
    }

    /// Returns whether this is the process that writes.
    #[cold]
    fn ask_to_write(&self) -> bool {
        let ticket = self.ticket.load(Relaxed);
        match self.ring.status.writer.compare_exchange(0, ticket, Relaxed, Relaxed) {
            Ok(_) => {
                self.role.store(WRITING, Relaxed);
                self.send_modules();
            }
            // Another thread of this process was quicker.
            Err(writer) if writer == ticket => self.role.store(WRITING, Relaxed),
            Err(_) => self.role.store(LEFT_OUT, Relaxed),
        }
        self.role.load(Relaxed) == WRITING
    }

    #[inline(always)]
    pub(crate) fn send(&self, event: Event<'_>) {
        let role = self.role.load(Relaxed);
        if (role == WRITING || role == UNDECIDED && self.ask_to_write())
            && known_lengths::is_worth_sending(&event)
        {
            event.encode(|message| self.ring.write(message));
        }
    }

    /// Tells the command which files' code is loaded now.
    pub(crate) fn send_modules(&self) {
        if self.wants_stacks {
            stack::describe_modules(&self.program, &mut |module| self.send(module));
        }
    }

    /// The present stack, if the command wants stacks. Then it has built the program with frame pointers.
    #[inline]
    pub(crate) fn capture<'a>(&self, frames: &'a mut [u64; MOST_FRAMES]) -> &'a [u64] {
        if !self.wants_stacks || self.role.load(Relaxed) == LEFT_OUT {
            return &[];
        }
        stack::capture(frames, true)
    }
}
