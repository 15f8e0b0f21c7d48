//! Turns a `GoVec`'s notices into events, and delivers them: to the command if that is running the
//! program, or else to a recorder in this process if `GOVEC_PROFILE` has started one.

use super::events::{Event, Kind, PackedCause, Stack, Vector, sender};
#[cfg(feature = "profile")]
use super::in_process;
use crate::policy;
use crate::raw::{Element, Notice, RawBlock};
use crate::system::this_thread;

/// Whether events are being recorded now. Recording pauses while a policy file runs, since the
/// policy's own vectors are not part of the program.
#[inline]
pub(super) fn is_on() -> bool {
    let is_on = sender::get().is_some();
    #[cfg(feature = "profile")]
    let is_on = is_on || in_process::is_on();
    is_on && !policy::own::is_running()
}

/// A stack starts at the caller of the function that captures it, so this function must not be inlined
/// into the user's.
#[inline(never)]
pub(super) fn record(element: &Element, block: RawBlock, notice: Notice) {
    let bytes = |slots: usize| (slots * element.size) as u64;
    let (thread, address) = (this_thread(), address_of(block));
    let event = match notice {
        Notice::Resized { old, len, cause } if old.capacity() != block.capacity() => {
            let (element_type, cause) = ((element.name)().as_bytes(), PackedCause::new(cause));
            let kind = Kind { element_type, element_size: bytes(1), cause };
            return deliver_with_stack(|stack| Event::Granted {
                thread,
                old_address: address_of(old),
                address,
                bytes: bytes(block.capacity()),
                vector: Some(Vector { len: bytes(len), kind }),
                stack,
            });
        }
        // These are sent for a first block too, since they show that a program has died in a growth.
        Notice::Resizing => Event::Resizing { thread, address },
        Notice::Refused => Event::Refused { thread, address },
        _ if address == 0 => return,
        Notice::Shifted { index, edited, tail } if edited != 0 && tail != 0 => {
            let (bytes, edited, is_at_front) = (bytes(tail), bytes(edited), index == 0);
            return deliver_with_stack(|stack| Event::Shifted {
                bytes,
                edited,
                is_at_front,
                stack,
            });
        }
        // When std collects from a vector's by-value iterator, it can reuse that vector's block.
        // `GoVec` has allocated a new block, which the original program may not have done.
        Notice::Collected { iterator } if iterator.contains("vec::into_iter::") => {
            Event::UnlikeStd { address }
        }
        Notice::Resized { .. } | Notice::Shifted { .. } | Notice::Collected { .. } => return,
        Notice::Adopted => Event::Adopted { address, bytes: bytes(block.capacity()) },
        Notice::Falling { len } => Event::Seen { address, len: bytes(len) },
        Notice::Cut => Event::Cut { address },
        Notice::SpareLent { len } => Event::SpareLent { address, len: bytes(len) },
        Notice::Ended { len, ending } => {
            let greatest_len = bytes(block.peak_len().max(len));
            Event::Ended { address, len: bytes(len), greatest_len, ending }
        }
        Notice::Released => Event::Freed { thread, address },
    };
    match sender::get() {
        Some(sender) => sender.send(event),
        #[cfg(feature = "profile")]
        None => in_process::fold(event),
        #[cfg(not(feature = "profile"))]
        None => {}
    }
}

/// The block's address, or 0 if it has no slots.
fn address_of(block: RawBlock) -> u64 {
    if block.capacity() == 0 { 0 } else { block.start.addr().get() as u64 }
}

/// Captures the current stack, and delivers the event that `event` makes from it.
#[inline(always)]
fn deliver_with_stack(event: impl FnOnce(Stack<'_>) -> Event<'_>) {
    match sender::get() {
        Some(sender) => sender.send_with_stack(event),
        #[cfg(feature = "profile")]
        None => in_process::fold_with_stack(event),
        #[cfg(not(feature = "profile"))]
        None => {}
    }
}
