//! The watched program's end of the ring, which sends events to the command.
//!
//! Of the processes that inherit the ring, only the first to have an event may write, because
//! another process's addresses would refer to different blocks and code. Every process takes a
//! *ticket*, which is a number from a shared counter, so that the report can say that some
//! processes were left out.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU8, AtomicU64};
use std::env;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::shared_ring::SharedRing;
use super::{Event, MAX_FRAMES, Stack, known_lengths, known_stacks, stack};

/// The environment variable in which the command passes the path of the ring's file, when it wants
/// the events of `GoVec`s.
pub const GOVEC_VARIABLE: &str = "GOVEC_EVENTS";
/// The variable that the command uses instead when it wants the events of its patched std, and not
/// those of the program's own `GoVec`s.
#[cfg(any(feature = "internal-std-runtime", feature = "profile"))]
pub const STD_VARIABLE: &str = "GOVEC_STD_EVENTS";

/// This process's connection to the ring.
pub(crate) struct Sender {
    ring: SharedRing,
    wants_stacks: bool,
    /// The path of this process's executable.
    program: PathBuf,
    ticket: AtomicU64,
    /// Whether this process may write: [`UNDECIDED`] until its first event, and then [`WRITING`] or
    /// [`LEFT_OUT`].
    role: AtomicU8,
}

const UNDECIDED: u8 = 0;
const WRITING: u8 = 1;
const LEFT_OUT: u8 = 2;

static SENDER: OnceLock<Sender> = OnceLock::new();

/// This process's sender. `None` unless the command is watching this process.
#[inline]
pub(crate) fn get() -> Option<&'static Sender> {
    SENDER.get()
}

/// Opens the ring whose path is in `variable`, if that is set. This runs before `main`, because the
/// program may later drop its privileges or use up its file descriptors.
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
    // Capture one stack now, because the first capture opens a file to learn where the main
    // thread's stack is.
    sender.capture(&mut [0; MAX_FRAMES]);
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

/// Runs in the parent after a `fork`, and counts the child by taking a ticket for it. The child may
/// take a ticket too, but a daemon's parent can end before its child has run at all.
#[cfg(all(unix, not(miri)))]
extern "C" fn in_parent() {
    if let Some(sender) = get() {
        sender.ring.status.tickets.fetch_add(1, Relaxed);
    }
}

/// Runs in the child after a `fork`. It takes no lock, since a signal handler may have called
/// `fork`.
#[cfg(all(unix, not(miri)))]
extern "C" fn in_child() {
    let Some(sender) = get() else { return };
    if sender.role.load(Relaxed) != WRITING {
        return sender.take_ticket();
    }
    sender.role.store(LEFT_OUT, Relaxed);
    // If a signal handler forked, the child may resume in the middle of writing a message that the
    // parent is writing too. So the child must stop sharing the ring's memory.
    sender.ring.unshare();
    sender.ring.status.is_closed.store(1, Relaxed);
}

impl Sender {
    fn take_ticket(&self) {
        self.ticket.store(self.ring.status.tickets.fetch_add(1, Relaxed) + 1, Relaxed);
    }

    /// Tries to become the only process that writes to the ring, and returns whether this process
    /// is now the writer.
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

    /// Writes the event to the ring, unless another process is the writer or the event tells
    /// nothing new.
    #[inline(always)]
    pub(crate) fn send(&self, event: Event<'_>) {
        let event = match event {
            // The resized block will not be reported, so the reader must not wait for it.
            Event::Resizing { thread, address } if self.is_paused() => {
                Event::Freed { thread, address }
            }
            Event::Adopted { .. } if self.is_paused() => return,
            other => other,
        };
        let role = self.role.load(Relaxed);
        if (role == WRITING || role == UNDECIDED && self.ask_to_write())
            && known_lengths::is_worth_sending(&event)
        {
            event.write_to(&self.ring);
        }
    }

    /// During a pause, the blocks from before it are still followed to their ends.
    #[inline(always)]
    fn is_paused(&self) -> bool {
        self.ring.status.is_paused.load(Relaxed) != 0
    }

    /// Captures the current stack, and sends the event that `event` makes from it. Nothing is sent
    /// during a pause.
    #[inline(always)]
    pub(crate) fn send_with_stack(&self, event: impl FnOnce(Stack<'_>) -> Event<'_>) {
        if self.is_paused() {
            return;
        }
        let mut frames = [0; MAX_FRAMES];
        let frames = self.capture(&mut frames);
        stack::describe_frames(frames, &mut |line| self.send(line));
        known_stacks::send_shortened(frames, |stack| self.send(event(stack)));
    }

    /// Tells the command which executable and shared libraries are loaded now, and where.
    pub(crate) fn send_modules(&self) {
        if self.wants_stacks {
            stack::describe_modules(&self.program, &mut |module| self.send(module));
        }
    }

    /// Captures the current stack into `frames`. The result is empty if the command wants no stacks
    /// from this process. If the command does want stacks, it has built the program with frame
    /// pointers.
    #[inline]
    fn capture<'a>(&self, frames: &'a mut [u64; MAX_FRAMES]) -> &'a [u64] {
        if !self.wants_stacks || self.role.load(Relaxed) == LEFT_OUT {
            return &[];
        }
        stack::capture(frames, true)
    }
}
