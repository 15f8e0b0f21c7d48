//! A queue of messages from the threads of one process to a reader in another.
//!
//! A writer waits for room, reserves words by raising a counter, fills them, and writes the message's
//! first word, the header, last. It takes no lock, so a signal handler may write too, and a writer
//! that dies spoils only its own message.
//!
//! A *position* counts words from the start of the run, and does not go back to 0 when the ring
//! wraps around. A header includes its own position, so a header from an earlier lap is not
//! mistaken for a new one, and the reader never has to clear what it has read.

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::time::Duration;
use std::thread;

use super::prefetch::prefetch;

/// The ring's capacity in 64-bit words, which is 2 MiB.
const WORDS: u64 = 1 << 18;
const MAX_TEXT_BYTES: usize = 4096;
/// The most numbers that a message has.
#[cfg(feature = "profile")]
const MAX_NUMBERS: usize = 9;
/// No header can claim more words than this for its message.
const MAX_MESSAGE_WORDS: usize = 1 + 15 + 127 + (1 << 13) / 8;

/// How many words ahead of a message the next cache lines are fetched.
const AHEAD: usize = 128;

/// A writer gives up when the reader has not moved for this long.
const PATIENCE: Duration = Duration::from_secs(20);
/// A writer that finds no room sleeps this long for each writer that waits. Together they then look
/// equally often, however many they are, and leave the processor to the reader.
const PAUSE: Duration = Duration::from_micros(20);

/// One entry of the ring, as the reader gets it.
#[cfg(feature = "profile")]
#[derive(Clone, Copy)]
pub(crate) struct Message<'a> {
    /// The event's tag and its numeric fields: up to nine numbers.
    pub(crate) numbers: &'a [u64],
    /// Up to `MAX_FRAMES` return addresses.
    pub(crate) stack: &'a [u64],
    /// A name or a path. Bytes beyond [`MAX_TEXT_BYTES`] are cut off.
    pub(crate) text: &'a [u8],
}

/// The layout of the shared file. It has only atomic 64-bit words, so any bytes are a valid ring,
/// and a 32-bit program agrees with a 64-bit command. A file of zeroes is an empty ring.
#[repr(C)]
pub(crate) struct Ring {
    /// How many words the writers have reserved since the start.
    reserved: CacheLine,
    /// How many words the reader has finished with, so that writers may overwrite them.
    read: CacheLine,
    pub(crate) status: Status,
    /// A message that starts near the end runs on into the extra words, so it is always in one piece.
    words: [AtomicU64; WORDS as usize + MAX_MESSAGE_WORDS],
}

/// A counter on a cache line of its own, so that the writers and the reader do not slow each other.
#[repr(C, align(128))]
struct CacheLine(AtomicU64);

/// What the program and the command tell each other apart from the messages. A flag is set unless
/// it is 0.
#[repr(C, align(128))]
pub(crate) struct Status {
    /// Set if the command wants events to carry their call stacks.
    pub(crate) wants_stacks: AtomicU64,
    /// While this is set, the program reports no new block. A benchmark clears it for one iteration.
    pub(crate) is_paused: AtomicU64,
    /// Set once the reader has stopped, or a writer has given up waiting for room.
    pub(crate) is_closed: AtomicU64,
    /// Each process that opens or inherits the ring takes a ticket by adding to this. The first
    /// ticket is 1, so a greater value means that there was more than one process.
    pub(crate) tickets: AtomicU64,
    /// The ticket of the one process that may write, or 0 before the first event.
    pub(crate) writer: AtomicU64,
    /// How many threads are waiting for room.
    waiting: AtomicU64,
    /// Set if a message was dropped, because the ring was both full and closed.
    has_dropped: AtomicU64,
}

/// The sizes of a message's parts, which its first word holds.
#[derive(Clone, Copy)]
struct Header {
    numbers: usize,
    frames: usize,
    text_bytes: usize,
}

impl Header {
    /// How many low bits of the header hold the sizes.
    const BITS: u32 = 24;

    /// The upper bits of a header at this position. Their top byte is 0xff, which no size, address
    /// or UTF-8 text has, so a word in a message's body is not mistaken for a header.
    #[inline]
    fn mark(position: u64) -> u64 {
        0xff << 32 | u64::from(position as u32)
    }

    #[inline]
    fn to_word(self, position: u64) -> u64 {
        let sizes = self.text_bytes << 11 | self.frames << 4 | self.numbers;
        Self::mark(position) << Self::BITS | sizes as u64
    }

    /// Decodes the header at `position`. `None` unless a finished message starts there.
    #[cfg(feature = "profile")]
    #[inline]
    fn from_word(word: u64, position: u64) -> Option<Self> {
        let sizes = (word % (1 << Self::BITS)) as usize;
        let header =
            Self { numbers: sizes & 15, frames: sizes >> 4 & 127, text_bytes: sizes >> 11 };
        (word >> Self::BITS == Self::mark(position)).then_some(header)
    }

    /// The length of the message in words, including the header.
    #[inline]
    fn words(self) -> u64 {
        (1 + self.numbers + self.frames + self.text_bytes.div_ceil(8)) as u64
    }
}

impl Ring {
    /// The words of the message at `position`, and those after it.
    #[inline(always)]
    fn words_at(&self, position: u64) -> &[AtomicU64] {
        &self.words[(position % WORDS) as usize..][..MAX_MESSAGE_WORDS]
    }

    /// Writes a message, and waits for room if the ring is full. The message is dropped if the ring
    /// is both full and closed.
    #[inline(always)]
    pub(super) fn write(&self, numbers: &[u64], stack: &[u64], text: &[u8]) {
        let text = &text[..text.len().min(MAX_TEXT_BYTES)];
        let header = Header { numbers: numbers.len(), frames: stack.len(), text_bytes: text.len() };
        let Some(start) =
            self.reserve(header.words()).or_else(|| self.wait_to_reserve(header.words()))
        else {
            return;
        };
        let words = self.words_at(start);
        // The next reservation waits for all stores before it, so those must not miss the cache.
        [AHEAD, AHEAD + 8].into_iter().for_each(|at| prefetch(&words[at], true));
        let (first, body) = words.split_at(1);
        let (for_numbers, rest) = body.split_at(numbers.len());
        for_numbers.iter().zip(numbers).for_each(|(word, &number)| word.store(number, Relaxed));
        if !stack.is_empty() || !text.is_empty() {
            let packed = text
                .chunks(8)
                .map(|bytes| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
            rest.iter()
                .zip(stack.iter().copied().chain(packed))
                .for_each(|(word, value)| word.store(value, Relaxed));
        }
        first[0].store(header.to_word(start), Release);
    }

    /// Reserves `words` if there is room for them, and returns the position of the first. A writer
    /// never sleeps on a reservation, since the reader could not get past it.
    #[inline(always)]
    fn reserve(&self, words: u64) -> Option<u64> {
        let limit = self.read.0.load(Acquire).wrapping_add(WORDS);
        let raised = |start: u64| Some(start.wrapping_add(words)).filter(|&end| end <= limit);
        self.reserved.0.fetch_update(Relaxed, Relaxed, raised).ok()
    }

    /// Waits until `words` can be reserved. Returns `None` if the ring is closed first.
    #[cold]
    fn wait_to_reserve(&self, words: u64) -> Option<u64> {
        let Status { is_closed, waiting, has_dropped, .. } = &self.status;
        let (mut start, mut read, mut waited) = (None, 0, Duration::ZERO);
        waiting.fetch_add(1, Relaxed);
        while start.is_none() && is_closed.load(Relaxed) == 0 {
            // Time is added up, and not read from a clock, which would also count while both
            // processes are suspended.
            let pause = PAUSE * (waiting.load(Relaxed).min(1 << 13) as u32 + 4);
            thread::sleep(pause);
            let before = core::mem::replace(&mut read, self.read.0.load(Relaxed));
            waited = if read == before { waited + pause } else { Duration::ZERO };
            if waited >= PATIENCE {
                is_closed.store(1, Relaxed);
            }
            start = self.reserve(words);
        }
        has_dropped.fetch_or(start.is_none().into(), Relaxed);
        waiting.fetch_sub(1, Relaxed);
        start
    }
}

#[cfg(feature = "profile")]
pub(crate) use self::reader::Reader;

#[cfg(feature = "profile")]
mod reader {
    use alloc::vec::Vec;

    use super::{
        AHEAD, Acquire, AtomicU64, Header, MAX_NUMBERS, Message, Relaxed, Release, Ring, WORDS,
        prefetch,
    };

    /// The reader publishes its position only after this many words, or when it has caught up, so
    /// that writers rarely have to fetch that cache line again.
    const BATCH: u64 = WORDS / 16;

    /// The command's end of the ring. `frames` and `text` are buffers for the current message.
    pub(crate) struct Reader<'a> {
        ring: &'a Ring,
        position: u64,
        frames: Vec<u64>,
        text: Vec<u8>,
    }

    impl<'a> Reader<'a> {
        pub(crate) fn new(ring: &'a Ring) -> Self {
            Self { ring, position: 0, frames: Vec::new(), text: Vec::new() }
        }

        /// Passes up to one batch of finished messages to `receive`. Returns true if the batch was
        /// full, so that more messages may be waiting.
        #[inline]
        pub(crate) fn read_some(&mut self, receive: &mut impl FnMut(Message<'_>)) -> bool {
            let end = self.position + BATCH;
            self.read_up_to(end, receive);
            self.ring.read.0.store(self.position, Release);
            self.position >= end
        }

        /// Passes all remaining messages to `receive`, and returns whether a writer left some
        /// message unfinished or unwritten.
        pub(crate) fn finish(mut self, receive: &mut impl FnMut(Message<'_>)) -> bool {
            // No writer reserves more than a lap ahead, unless the program has overwritten the counter.
            let end = self.ring.reserved.0.load(Relaxed).min(self.position + WORDS);
            let mut has_gap = false;
            while self.position < end {
                self.read_up_to(end, receive);
                has_gap |= self.position < end;
                self.position += 1;
            }
            let status = &self.ring.status;
            has_gap || status.waiting.load(Relaxed) != 0 || status.has_dropped.load(Relaxed) != 0
        }

        /// Passes messages to `receive` until one ends at or after `end`, or is not finished.
        #[inline(never)]
        fn read_up_to(&mut self, end: u64, receive: &mut impl FnMut(Message<'_>)) {
            let mut position = self.position;
            while position < end {
                let words = self.ring.words_at(position);
                [AHEAD, AHEAD + 8].into_iter().for_each(|at| prefetch(&words[at], false));
                let Some(header) = Header::from_word(words[0].load(Acquire), position) else {
                    break;
                };
                // Reading the most that there can be is quicker than a loop.
                let numbers: [u64; MAX_NUMBERS] =
                    core::array::from_fn(|at| words[1 + at].load(Relaxed));
                let (stack, text) = if header.frames == 0 && header.text_bytes == 0 {
                    position += 1 + header.numbers as u64;
                    Default::default()
                } else {
                    position += header.words();
                    self.stack_and_text(header, words)
                };
                receive(Message {
                    numbers: &numbers[..header.numbers.min(MAX_NUMBERS)],
                    stack,
                    text,
                });
            }
            self.position = position;
        }

        fn stack_and_text(&mut self, header: Header, words: &[AtomicU64]) -> (&[u64], &[u8]) {
            let (frames, packed) = words[1 + header.numbers..].split_at(header.frames);
            self.frames.clear();
            self.frames.extend(frames.iter().map(|word| word.load(Relaxed)));
            self.text.clear();
            for word in &packed[..header.text_bytes.div_ceil(8)] {
                self.text.extend(word.load(Relaxed).to_le_bytes());
            }
            (&self.frames, &self.text[..header.text_bytes])
        }
    }
}

#[cfg(all(test, feature = "profile", not(miri)))]
pub(super) mod tests {
    use alloc::alloc::{Layout, alloc_zeroed};
    use alloc::boxed::Box;
    use alloc::vec::Vec;

    use super::*;

    #[allow(unsafe_code)]
    pub(in crate::watch::events) fn new_ring() -> Box<Ring> {
        // SAFETY: a ring has a size, zeroes are a valid ring, and the box gets a block of its layout.
        unsafe {
            let block = core::ptr::NonNull::new(alloc_zeroed(Layout::new::<Ring>())).unwrap();
            Box::from_raw(block.cast().as_ptr())
        }
    }

    #[test]
    fn messages_of_several_threads_arrive_whole_and_in_order_lap_after_lap() {
        const EACH: u64 = 30_000;
        let (ring, frames, text) = (new_ring(), [7; 64], "größer als acht".as_bytes());
        let parts = |count: u64| (&frames[..count as usize % 65], &text[..count as usize % 17]);
        let mut expected = [0; 3];
        thread::scope(|scope| {
            for writer in 0..3 {
                let ring = &ring;
                scope.spawn(move || {
                    for count in 0..EACH {
                        let (stack, text) = parts(count);
                        ring.write(&[writer, count], stack, text);
                    }
                });
            }
            let mut reader = Reader::new(&ring);
            while expected != [EACH; 3] {
                reader.read_some(&mut |Message { numbers, stack, text }| {
                    let count = &mut expected[numbers[0] as usize];
                    assert_eq!((numbers[1], (stack, text)), (*count, parts(*count)));
                    *count += 1;
                });
            }
            assert!(!reader.finish(&mut |_| panic!("there are no more")));
        });
        assert!(ring.reserved.0.load(Relaxed) > 10 * WORDS);
    }

    /// The ring has only atomics, in which ThreadSanitizer sees no race however weak their order.
    /// So here a message also passes a plain word to the reader, and its room passes that back.
    #[test]
    #[allow(unsafe_code)]
    fn a_message_and_its_room_order_what_two_threads_do() {
        let (ring, visits) = (new_ring(), AtomicU64::new(0));
        // SAFETY: the word is the reader's from when the first message is written until that
        // message's room is reused, and otherwise the writer's.
        let visit = || unsafe { *visits.as_ptr() += 1 };
        thread::scope(|scope| {
            scope.spawn(|| {
                visit();
                ring.write(&[1], &[], &[]);
                // This fills the ring, so the next message needs the room of the first.
                ring.reserved.0.fetch_add(WORDS - 2, Relaxed);
                ring.write(&[2], &[], &[]);
                visit();
            });
            let (mut reader, mut has_read) = (Reader::new(&ring), false);
            while !has_read {
                reader.read_some(&mut |_| {
                    visit();
                    has_read = true;
                });
            }
        });
        assert_eq!(visits.into_inner(), 3);
    }

    #[test]
    fn a_writer_that_died_costs_only_its_own_message() {
        let (ring, mut seen) = (new_ring(), Vec::new());
        ring.write(&[1], &[], &[]);
        ring.reserved.0.fetch_add(5, Relaxed);
        ring.write(&[2], &[], &[]);
        let mut reader = Reader::new(&ring);
        assert!(!reader.read_some(&mut |message| seen.push(message.numbers[0])));
        assert_eq!(seen, [1]);
        assert!(reader.finish(&mut |message| seen.push(message.numbers[0])));
        assert_eq!(seen, [1, 2]);
    }

    #[test]
    fn a_closed_ring_holds_no_writer_up_and_keeps_what_it_has() {
        let (ring, mut count) = (new_ring(), 0);
        ring.status.is_closed.store(1, Relaxed);
        (0..WORDS).for_each(|number| ring.write(&[number], &[], &[]));
        let is_cut_short = Reader::new(&ring).finish(&mut |message| {
            assert_eq!(message.numbers, [count]);
            count += 1;
        });
        assert_eq!((is_cut_short, count), (true, WORDS / 2));
    }

    #[test]
    fn a_long_text_is_cut() {
        let (ring, mut lens) = (new_ring(), Vec::new());
        ring.write(&[], &[], &[b'x'; 10_000]);
        Reader::new(&ring).finish(&mut |message| lens.push(message.text.len()));
        assert_eq!(lens, [MAX_TEXT_BYTES]);
    }
}
