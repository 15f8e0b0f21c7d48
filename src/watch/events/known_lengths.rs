//! A cache of the lengths that have already been sent, so that a run of `pop`s makes one event
//! instead of one for each.

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use super::{Event, mix};

/// The low half of a slot is the greatest length that has been sent about a block. The high half is
/// from the hash of the block's address, and tells which block has the slot.
const LEN_MASK: u64 = u32::MAX as u64;

/// Returns false for a `Seen` event that would tell the reader nothing new, and updates the cache.
///
/// No lock is needed, because only a block's owner sends events about it. At worst another thread's
/// block takes over the slot, which costs a few more events.
#[inline(always)]
pub(crate) fn is_worth_sending(event: &Event<'_>) -> bool {
    match *event {
        Event::Seen { len: 0, .. } => false,
        Event::Seen { address, len } => {
            let (slot, owner) = slot_of(address);
            let known = slot.load(Relaxed);
            let is_greater = known & !LEN_MASK != owner || known & LEN_MASK < len;
            if is_greater {
                slot.store(owner | len.min(LEN_MASK), Relaxed);
            }
            is_greater
        }
        Event::Resizing { address, .. }
        | Event::Freed { address, .. }
        | Event::Rebuilt { address, .. }
        | Event::Cut { address } => {
            let (slot, owner) = slot_of(address);
            if slot.load(Relaxed) & !LEN_MASK == owner {
                slot.store(0, Relaxed);
            }
            true
        }
        _ => true,
    }
}

/// The cache slot for a block, and the high half that it has while it is that block's.
#[inline]
fn slot_of(address: u64) -> (&'static AtomicU64, u64) {
    static SLOTS: [AtomicU64; 256] = [const { AtomicU64::new(0) }; 256];
    let hash = mix(address);
    (&SLOTS[hash as usize % SLOTS.len()], hash & !LEN_MASK)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_is_sent_if_it_is_the_greatest_since_the_block_changed() {
        let address = 0x1230;
        let seen = |len| is_worth_sending(&Event::Seen { address, len });
        assert_eq!([0, 5, 5, 4, 6].map(seen), [false, true, false, false, true]);
        for change in [
            Event::Cut { address },
            Event::Freed { thread: 1, address },
            Event::Resizing { thread: 1, address },
            Event::Rebuilt { address, bytes: 8, len: 1, element_size: 1 },
        ] {
            assert!(is_worth_sending(&change));
            assert_eq!([2, 1].map(seen), [true, false]);
        }
        // There are more blocks than slots here, so blocks share slots. Each length is shorter than
        // the last, and must be sent all the same.
        assert!(
            (1..1000).all(|n| is_worth_sending(&Event::Seen { address: n << 16, len: 1000 - n }))
        );
    }
}
