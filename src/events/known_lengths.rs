//! Lengths that have already been told, so that a run of `pop`s makes one event and not one for each.

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use super::{Event, mix};

/// A slot has a length in its low bits. The rest tell apart the blocks that share the slot.
const LEN_BITS: u32 = 32;
const LEN_MASK: u64 = (1 << LEN_BITS) - 1;

/// Returns false for a length that changes nothing. Only a block's owner sends events about it, so
/// another thread can at worst take its slot, which costs one more event.
#[inline(always)]
pub(crate) fn is_news(event: &Event<'_>) -> bool {
    match *event {
        Event::Seen { len: 0, .. } => false,
        Event::Seen { address, len } => {
            let (slot, owner) = slot_of(address);
            let known = slot.load(Relaxed);
            let is_news = known & !LEN_MASK != owner || known & LEN_MASK < len;
            if is_news {
                slot.store(owner | len.min(LEN_MASK), Relaxed);
            }
            is_news
        }
        Event::Resizing { address, .. }
        | Event::Freed { address }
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
    fn a_length_is_news_if_it_is_the_greatest_since_the_block_changed() {
        let address = 0x1230;
        let seen = |len| is_news(&Event::Seen { address, len });
        assert_eq!([0, 5, 5, 4, 6].map(seen), [false, true, false, false, true]);
        for change in [
            Event::Cut { address },
            Event::Freed { address },
            Event::Resizing { thread: 1, address },
            Event::Rebuilt { address, bytes: 8, len: 1, element_size: 1 },
        ] {
            assert!(is_news(&change));
            assert_eq!([2, 1].map(seen), [true, false]);
        }
        // More blocks than slots, each with a shorter length than those before it.
        assert!((1..1000).all(|n| is_news(&Event::Seen { address: n << 16, len: 1000 - n })));
    }
}
