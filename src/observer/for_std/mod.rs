//! The policy and the observer, for a std that the command has patched to call them.
//!
//! This is built as a shared library on the ordinary std, so its own vectors are not seen. std keeps
//! nothing beside a vector, so the recorder's table says which blocks are known.

mod hooks;

use core::sync::atomic::Ordering::Relaxed;

use self::hooks::{Event, Hooks, Slot};
use super::{Element, Ending, Usage, Watch, shield};
use crate::policy::{Cause, Growth, GrowthPolicy, PerPolicy, Runtime, RustStd, own};
use crate::recorder;

const _: () =
    assert!(size_of::<Watch>() <= size_of::<Slot>() && align_of::<Watch>() <= align_of::<Slot>());

type Ask = extern "C" fn(usize, usize, usize, usize, usize) -> usize;

struct Answer;

impl PerPolicy for Answer {
    type Item = Ask;

    fn of<P: GrowthPolicy>() -> Ask {
        extern "C" fn ask<P: GrowthPolicy>(
            len: usize,
            capacity: usize,
            required: usize,
            size: usize,
            _: usize,
        ) -> usize {
            // std itself refuses what no block can hold.
            Growth::new(len, capacity, required, size).resolve::<P>().unwrap_or(required)
        }
        extern "C" fn stds_own(_: usize, _: usize, _: usize, _: usize, own: usize) -> usize {
            own
        }
        if typeid::of::<P>() == typeid::of::<RustStd>() { stds_own } else { ask::<P> }
    }
}

impl Runtime {
    /// What the shared library's `govec_hooks` returns when std calls it, once and before `main`.
    /// `P` is this policy or one that extends it, and `decide` has it read its choice.
    #[doc(hidden)]
    pub fn hooks_for_std<P: GrowthPolicy, R>(is_watched: bool, decide: fn() -> R) -> impl Copy {
        crate::system::variables::ignore_changes();
        if is_watched {
            recorder::start(true);
        }
        own::SKIPS_MARK.store(!is_watched, Relaxed);
        decide();
        Hooks { ask: P::specialized::<Answer>(), resizing, resized: resized::<P>, event }
    }
}

/// The capacity and the greatest length of the block, in bytes, if it is known.
fn known(address: usize) -> Option<(usize, usize)> {
    shield::run(|| recorder::block(address))?
}

fn release(address: usize, capacity: usize) {
    super::released(&Element::of_size(1), Usage { address, capacity, len: 0, reached: 0 });
}

/// A block can leave unseen, as raw parts, and its address then comes round again.
fn forget(address: usize) {
    if let Some((capacity, _)) = known(address) {
        super::falling(
            &Element::of_size(1),
            Usage { address, capacity, len: capacity, reached: 0 },
        );
        shield::run(|| recorder::handed_over(address));
        release(address, capacity);
    }
}

/// A block that is new here came from a `Box` or from raw parts.
fn usage(address: usize, capacity: usize, len: usize, size: usize) -> Usage {
    let mut usage = Usage { address, capacity, len, reached: len };
    match (capacity != 0).then(|| known(address)) {
        None => {}
        Some(Some((bytes, reached))) if bytes == capacity * size => {
            usage.reached = len.max(reached / size).min(capacity)
        }
        Some(_) => {
            forget(address);
            super::adopted(&Element::of_size(size), usage);
        }
    }
    usage
}

extern "C" fn resizing(slot: &mut Slot, address: usize, capacity: usize, len: usize, size: usize) {
    // SAFETY: the slot has room and alignment for a watch, as asserted above.
    unsafe {
        slot.as_mut_ptr().cast::<Watch>().write(Watch::new(usage(address, capacity, len, size)))
    };
}

/// # Safety
/// `resizing` has filled the slot, and this is its one use.
unsafe extern "C" fn resized<P>(
    slot: &mut Slot,
    address: usize,
    capacity: usize,
    size: usize,
    is_exact: bool,
) {
    // SAFETY: the caller's promise.
    let watch = unsafe { slot.as_ptr().cast::<Watch>().read() };
    let (old, element) = (watch.old(), Element::of_size(size));
    let new = Usage { address, capacity, ..old };
    if capacity != 0 && capacity != old.capacity {
        forget(address);
    }
    if capacity > old.capacity {
        watch.grown(&element, new, if is_exact { Cause::Exact } else { Cause::of::<P>() });
    } else if capacity < old.capacity {
        watch.shrunk(&element, new);
    }
}

extern "C" fn event(event: Event, address: usize, capacity: usize, len: usize, size: usize) {
    let (element, as_given) =
        (Element::of_size(size), Usage { address, capacity, len, reached: len });
    match event {
        Event::Falling => super::falling(&element, as_given),
        Event::Cut => super::cut(address),
        // Whoever rebuilds an empty vector only to free its block has had the elements out of sight.
        Event::Rebuilt => super::falling(
            &element,
            Usage {
                len: if len == 0 { capacity } else { len },
                ..usage(address, capacity, len, size)
            },
        ),
        Event::Ended => {
            super::retired(&element, usage(address, capacity, len, size), Ending::Dropped)
        }
        Event::Boxed => {
            super::retired(&element, usage(address, capacity, len, size), Ending::HandedOver);
            release(address, capacity * size);
        }
        Event::Freed => known(address).into_iter().for_each(|(bytes, _)| release(address, bytes)),
    }
}
