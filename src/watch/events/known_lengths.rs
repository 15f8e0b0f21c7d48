//! A cache of the lengths that have already been sent, so that a run of `pop`s makes one event
//! instead of one for each.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU8, AtomicU64};

use super::{Event, mix};

/// If a vector comes back to its greatest length this often, the profile assumes that the program
/// limits the vector to that length. Further returns to that length are not sent.
pub(crate) const RETURNS_TO_A_LIMIT: u8 = 64;
/// A return to the greatest length is not sent if that length is below this, since short stacks and
/// queues make such returns all the time.
const MIN_LIMIT_BYTES: u64 = 4096;

const LEN_BITS: u32 = 32;
const LEN_MASK: u64 = (1 << LEN_BITS) - 1;

/// One entry of the cache, which holds what has been sent about one block.
struct Slot {
    /// The low [`LEN_BITS`] are the greatest length that has been sent. The other bits are from the
    /// hash of the block's address, and tell which block has the slot.
    known: AtomicU64,
    /// How often the length in `known` has been sent again.
    returns: AtomicU8,
}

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
            let (known, returns) = (slot.known.load(Relaxed), slot.returns.load(Relaxed));
            let is_greater = known & !LEN_MASK != owner || known & LEN_MASK < len;
            let is_return =
                known & LEN_MASK == len && len >= MIN_LIMIT_BYTES && returns < RETURNS_TO_A_LIMIT;
            if is_greater {
                slot.known.store(owner | len.min(LEN_MASK), Relaxed);
                slot.returns.store(0, Relaxed);
            } else if is_return {
                slot.returns.store(returns + 1, Relaxed);
            }
            is_greater || is_return
        }
        Event::Resizing { address, .. }
        | Event::Freed { address, .. }
        | Event::Rebuilt { address, .. }
        | Event::Cut { address } => {
            let (slot, owner) = slot_of(address);
            if slot.known.load(Relaxed) & !LEN_MASK == owner {
                slot.known.store(0, Relaxed);
            }
            true
        }
        _ => true,
    }
}

/// The cache slot for a block, and the upper bits that `Slot::known` has while the slot is that
/// block's.
#[inline]
fn slot_of(address: u64) -> (&'static Slot, u64) {
    static SLOTS: [Slot; 256] =
        [const { Slot { known: AtomicU64::new(0), returns: AtomicU8::new(0) } }; 256];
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
        let told = (0..1000).filter(|_| seen(MIN_LIMIT_BYTES)).count();
        assert_eq!(told, 1 + usize::from(RETURNS_TO_A_LIMIT));
        // There are more blocks than slots here, so blocks share slots. Each length is shorter than
        // the last, and must be sent all the same.
        assert!(
            (1..1000).all(|n| is_worth_sending(&Event::Seen { address: n << 16, len: 1000 - n }))
        );
    }
}
