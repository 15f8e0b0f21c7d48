//! Follows each vector through its life, and folds what it sees into sums of bounded size.
//!
//! It runs inside the user's process, on memory of the system's allocator, and keeps return addresses
//! as they are. All that is slow, or runs other code, is left to whoever reads its [`dump`].

mod callers;
mod dump;
mod known_lengths;
mod life;
#[cfg_attr(not(all(target_os = "linux", not(target_arch = "arm"))), path = "stack_portable.rs")]
#[allow(unsafe_code)]
mod stack;
pub(crate) mod sums;
mod timeline;

use core::sync::atomic::AtomicU8;
use core::sync::atomic::Ordering::Relaxed;
use std::alloc::System;
use std::sync::MutexGuard;

use hashbrown::HashTable;

use self::callers::Callers;
pub(crate) use self::callers::Kind;
pub(crate) use self::life::Life;
use self::life::Totals;
use self::sums::Fate;
use crate::system::OwnVec;
use crate::system::lock::static_lock;

/// The command names a file for the dump by this variable. Its builds have frame pointers.
pub(crate) const VARIABLE: &str = "GOVEC_RECORDING";

/// One growth. Like every amount here, these are in bytes.
pub(crate) struct Growth {
    pub(crate) kind: Kind,
    pub(crate) copied: usize,
    pub(crate) old_bytes: usize,
    pub(crate) new_bytes: usize,
}

struct Recorder {
    callers: Callers,
    /// By the address of the block.
    live: HashTable<(usize, Life), System>,
    totals: Totals,
}

static_lock!(RECORDER: Recorder = Recorder {
    callers: Callers::new(),
    live: HashTable::new_in(System),
    totals: Totals::new(),
});

const OFF: u8 = 0;
const UNWINDING: u8 = 1;
const FRAME_POINTERS: u8 = 2;
static MODE: AtomicU8 = AtomicU8::new(OFF);

pub(crate) fn start(has_frame_pointers: bool) {
    MODE.fetch_max(if has_frame_pointers { FRAME_POINTERS } else { UNWINDING }, Relaxed);
}

#[inline]
pub(crate) fn is_on() -> bool {
    MODE.load(Relaxed) != OFF
}

/// Spreads a word over all 64 bits, as the tables need.
#[inline]
fn mix(word: u64) -> u64 {
    let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

impl Recorder {
    fn life_at(&mut self, address: usize) -> Option<&mut Life> {
        self.live
            .find_mut(mix(address as u64), |entry| entry.0 == address)
            .map(|entry| &mut entry.1)
    }

    fn detach(&mut self, address: usize) -> Option<Life> {
        let entry = self.live.find_entry(mix(address as u64), |entry| entry.0 == address).ok()?;
        known_lengths::forget(address);
        Some(entry.remove().0.1)
    }

    fn attach(&mut self, address: usize, life: Life) {
        // A vector that was forgotten in an arena never ends, and its address comes round again.
        if let Some(forgotten) = self.detach(address) {
            self.finish(forgotten.unfinished());
        }
        let hash = |entry: &(usize, Life)| mix(entry.0 as u64);
        // With millions of live vectors this is the one table that can outgrow the memory.
        if self.live.try_reserve(1, hash).is_ok() {
            self.live.insert_unique(mix(address as u64), (address, life), hash);
        } else {
            self.totals.is_coarse = true;
            self.finish(life.unfinished());
        }
    }

    fn finish(&mut self, life: Life) {
        life.path.inspect(|&path| self.callers.ended(path));
        life.finish(&mut self.totals);
    }
}

#[inline]
fn recorder() -> MutexGuard<'static, Recorder> {
    RECORDER.lock_patiently()
}

/// The capacity and the greatest length of a live block.
#[cfg(feature = "std-runtime")]
pub(crate) fn block(address: usize) -> Option<(usize, usize)> {
    recorder().life_at(address).map(|life| (life.capacity, life.greatest_len))
}

/// Takes a block's life out of the table while the block is resized.
pub(crate) fn detach(address: usize) -> Option<Life> {
    recorder().detach(address)
}

pub(crate) fn attach(address: usize, life: Life) {
    recorder().attach(address, life);
}

pub(crate) fn grown(life: Option<Life>, address: usize, growth: Growth) {
    let mut frames = [0; callers::MOST_FRAMES];
    let depth = stack::capture(&mut frames, MODE.load(Relaxed) == FRAME_POINTERS);
    let recorder = &mut *recorder();
    let mut life = life.unwrap_or_else(|| Life::new(growth.old_bytes, &mut recorder.totals));
    life.path = Some(recorder.callers.grown(&mut frames[..depth], life.path, &growth));
    life.grown(&growth, &mut recorder.totals);
    recorder.attach(address, life);
}

pub(crate) fn shrunk(life: Option<Life>, address: usize, len: usize, capacity: usize) {
    let Some(mut life) = life else { return };
    let recorder = &mut *recorder();
    life.shrunk(len, capacity, &mut recorder.totals);
    if capacity == 0 { recorder.finish(life) } else { recorder.attach(address, life) }
}

pub(crate) fn adopted(address: usize, capacity: usize) {
    let recorder = &mut *recorder();
    let life = Life::new(capacity, &mut recorder.totals);
    recorder.attach(address, life);
}

/// The vector has this length now.
#[inline]
pub(crate) fn seen(address: usize, len: usize) {
    if len != 0
        && !known_lengths::covers(address, len)
        && let Some(life) = recorder().life_at(address)
    {
        life.see(len);
        known_lengths::note(address, len);
    }
}

pub(crate) fn cut(address: usize) {
    let Recorder { live, totals, .. } = &mut *recorder();
    if let Some((_, life)) = live.find_mut(mix(address as u64), |entry| entry.0 == address) {
        known_lengths::forget(address);
        life.cut(totals);
    }
}

pub(crate) fn handed_over(address: usize) {
    mark(address, Fate::HandedOver);
}

/// With std's `Vec` this vector would have had another life, so nothing is advised from it.
pub(crate) fn unlike_std(address: usize) {
    mark(address, Fate::UnlikeStd);
}

fn mark(address: usize, fate: Fate) {
    if let Some(life) = recorder().life_at(address) {
        life.fate = life.fate.max(fate);
    }
}

pub(crate) fn released(address: usize) {
    let mut recorder = recorder();
    if let Some(life) = recorder.detach(address) {
        recorder.finish(life);
    }
}

/// All that is known so far, as text. The recorder goes on.
pub(crate) fn dump(has_missed_events: bool) -> OwnVec<u8> {
    let mut text = OwnVec::new_in(System);
    let addresses = {
        let recorder = recorder();
        let mut totals = recorder.totals.clone();
        recorder.live.iter().for_each(|(_, life)| life.clone().unfinished().finish(&mut totals));
        let _ = dump::write(
            &mut text,
            &recorder.callers,
            &totals,
            recorder.totals.tick,
            has_missed_events,
        );
        recorder.callers.addresses.clone()
    };
    // This takes the loader's lock, and so comes after ours.
    let _ = stack::describe_code(&mut text, &addresses);
    text
}
