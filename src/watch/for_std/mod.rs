//! The hooks that the command's patched std calls, to ask the policy and to report events.
//!
//! This code is built as a shared library on the ordinary std, so its own allocations are not
//! reported.

mod hooks;

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use self::hooks::{Announcement, Hooks, Note};
use crate::policy::{
    Cause, Growth, GrowthPolicy, PerPolicy, Runtime, RustStd, Tuned, fits_a_block, own,
};
use crate::raw::Ending;
use crate::system::this_thread;
use crate::watch::events::{Event, Kind, PackedCause, Vector, sender};

type Ask = extern "C" fn(usize, usize, usize, usize, usize) -> usize;

/// Makes the hook [`Hooks::ask`] for a policy. For `RustStd`, the hook keeps the capacity that std
/// has chosen, and for `rust-from-N` it raises that capacity.
struct AskHook;

impl PerPolicy for AskHook {
    type Item = Ask;

    fn of<P: GrowthPolicy>() -> Ask {
        ask::<P>
    }
}

extern "C" fn ask<P: GrowthPolicy>(
    len: usize,
    capacity: usize,
    required: usize,
    size: usize,
    own: usize,
) -> usize {
    let growth = || Growth::new(len, capacity, required, size);
    // The optimiser decides these comparisons, so each policy's hook has only its own branch.
    if typeid::of::<P>() == typeid::of::<RustStd>() {
        own
    } else if typeid::of::<P>() == typeid::of::<Tuned<RustStd>>() {
        let raised = Runtime::knobs().raise(own, growth());
        if fits_a_block(raised, size) { raised } else { own }
    } else {
        // If no block can hold `required`, std reports the overflow itself.
        growth().resolve::<P>().unwrap_or(required)
    }
}

impl Runtime {
    /// Returns the hooks for one copy of the patched std. Each copy that is loaded calls this
    /// through the shared library's `govec_hooks`.
    ///
    /// `P` is `Runtime` or `own::Chosen`, and `decide` makes `P` read `GOVEC_POLICY`. `is_watched`
    /// says whether the calling std reports events.
    #[doc(hidden)]
    pub fn hooks_for_std<P: GrowthPolicy, R>(is_watched: bool, decide: fn() -> R) -> impl Copy {
        crate::system::variables::ignore_changes();
        if is_watched {
            // If the ring is open already, this call comes from the std of a library that was
            // loaded later. The command must learn where that library's code is.
            sender::get().inspect(|sender| sender.send_modules());
            sender::open(sender::STD_VARIABLE);
        }
        own::SKIPS_MARK.store(!is_watched, Relaxed);
        decide();
        POLICY.store(PackedCause::new(Cause::of::<P>()).0, Relaxed);
        let ask = P::specialized::<AskHook>();
        Hooks { ask, resizing, granted, freeing, shifting, note }
    }
}

/// The policy that this process has chosen, as a [`PackedCause`].
static POLICY: AtomicU64 = AtomicU64::new(0);

impl Announcement {
    #[inline]
    fn as_vector(&self) -> Vector<'static> {
        let cause =
            if self.is_exact { PackedCause::EXACT } else { PackedCause(POLICY.load(Relaxed)) };
        let kind = Kind { element_type: &[], element_size: self.size as u64, cause };
        Vector { len: self.len.wrapping_mul(self.size) as u64, kind }
    }
}

#[inline(always)]
fn send(event: Event<'_>) {
    if let Some(sender) = sender::get() {
        sender.send(event);
    }
}

extern "C" fn resizing(address: usize) {
    send(Event::Resizing { thread: this_thread(), address: address as u64 });
}

extern "C" fn granted(
    old_address: usize,
    address: usize,
    bytes: usize,
    vector: Option<&Announcement>,
) {
    if address != 0 {
        send_granted(old_address, address, bytes, vector.map(Announcement::as_vector));
    } else if old_address != 0 {
        send(Event::Refused { thread: this_thread(), address: old_address as u64 });
    }
}

extern "C" fn freeing(address: usize, vector: Option<&Announcement>) {
    match vector {
        None => send(Event::Freed { thread: this_thread(), address: address as u64 }),
        Some(emptied) => {
            resizing(address);
            send_granted(address, 0, 0, Some(emptied.as_vector()));
        }
    }
}

#[inline(always)]
fn send_granted(old_address: usize, address: usize, bytes: usize, vector: Option<Vector<'static>>) {
    let Some(sender) = sender::get() else { return };
    let [old_address, address, bytes] = [old_address, address, bytes].map(|word| word as u64);
    sender.send_with_stack(|stack| Event::Granted {
        thread: this_thread(),
        old_address,
        address,
        bytes,
        vector,
        stack,
    });
}

extern "C" fn shifting(index: usize, edited: usize, tail: usize, size: usize) {
    let Some(sender) = sender::get() else { return };
    let [edited, bytes] = [edited, tail].map(|count| count.wrapping_mul(size) as u64);
    sender.send_with_stack(|stack| Event::Shifted {
        bytes,
        edited,
        is_at_front: index == 0,
        stack,
    });
}

extern "C" fn note(note: Note, address: usize, capacity: usize, len: usize, size: usize) {
    let [address, bytes, len, element_size] =
        [address, capacity.wrapping_mul(size), len.wrapping_mul(size), size]
            .map(|word| word as u64);
    let ended = |ending| Event::Ended { address, len, greatest_len: len, ending };
    match note {
        Note::Falling => send(Event::Seen { address, len }),
        Note::Cut => send(Event::Cut { address }),
        Note::SpareLent => send(Event::SpareLent { address, len }),
        Note::Rebuilt => send(Event::Rebuilt { address, bytes, len, element_size }),
        Note::Ended => send(ended(Ending::Dropped)),
        Note::Boxed => send(ended(Ending::HandedOver)),
    }
}
