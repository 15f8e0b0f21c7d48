//! A queue of messages from the threads of one process to a reader in another.
//!
//! A writer reserves words by adding to a counter, fills them, and writes the message's first word,
//! the header, last. It takes no lock, so a signal handler may write too, and a writer that dies
//! spoils only its own message.
//!
//! A *position* counts words from the start of the run, and does not go back to 0 when the ring
//! wraps around. A header includes its own position, so a header from an earlier lap is not
//! mistaken for a new one, and the reader never has to clear what it has read.

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::time::Duration;
use std::thread;

/// The ring's capacity in 64-bit words, which is 2 MiB.
const WORDS: u64 = 1 << 18;
const MAX_TEXT_BYTES: usize = 4096;

/// A writer gives up when the reader has not moved for this many pauses, which take some 20 seconds.
const MAX_PAUSES: u32 = 100_000;
const PAUSE: Duration = Duration::from_micros(150);

/// One entry of the ring.
#[derive(Clone, Copy)]
pub(crate) struct Message<'a> {
    /// The event's tag and its numeric fields. The header has room to count 15 numbers.
    pub(crate) numbers: &'a [u64],
    /// Up to [`MAX_FRAMES`](super::MAX_FRAMES) return addresses.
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
    words: [AtomicU64; WORDS as usize],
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
    /// Set once the reader has stopped, or a writer has given up waiting for room.
    pub(crate) is_closed: AtomicU64,
    /// Each process that opens or inherits the ring takes a ticket by adding to this. The first
    /// ticket is 1, so a greater value means that there was more than one process.
    pub(crate) tickets: AtomicU64,
    /// The ticket of the one process that may write, or 0 before the first event.
    pub(crate) writer: AtomicU64,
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
    #[inline]
    fn word(&self, position: u64) -> &AtomicU64 {
        &self.words[(position % WORDS) as usize]
    }

    /// Writes a message, and waits for room if the ring is full. The message is dropped if the ring
    /// is both full and closed.
    #[inline]
    pub(super) fn write(&self, Message { numbers, stack, text }: Message<'_>) {
        let text = &text[..text.len().min(MAX_TEXT_BYTES)];
        let header = Header { numbers: numbers.len(), frames: stack.len(), text_bytes: text.len() };
        let start = self.reserved.0.fetch_add(header.words(), Relaxed);
        let end = start.wrapping_add(header.words());
        if !self.has_room_up_to(end) && !self.wait_for_room_up_to(end) {
            return;
        }
        let mut position = start;
        let mut put = |word: u64| {
            position = position.wrapping_add(1);
            self.word(position).store(word, Relaxed);
        };
        numbers.iter().for_each(|&number| put(number));
        stack.iter().for_each(|&frame| put(frame));
        for bytes in text.chunks(8) {
            put(bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
        self.word(start).store(header.to_word(start), Release);
    }

    #[inline]
    fn has_room_up_to(&self, end: u64) -> bool {
        end.wrapping_sub(self.read.0.load(Acquire)) <= WORDS
    }

    /// Waits until the words before the position `end` may be written. Returns false if the ring is
    /// closed first.
    #[cold]
    fn wait_for_room_up_to(&self, end: u64) -> bool {
        let (mut read, mut pauses) = (0, 0);
        while self.status.is_closed.load(Relaxed) == 0 {
            if self.has_room_up_to(end) {
                return true;
            }
            let before = core::mem::replace(&mut read, self.read.0.load(Relaxed));
            pauses = if read == before { pauses + 1 } else { 0 };
            if pauses == MAX_PAUSES {
                self.status.is_closed.store(1, Relaxed);
            }
            thread::sleep(PAUSE);
        }
        false
    }
}

#[cfg(feature = "profile")]
pub(crate) use self::reader::Reader;

#[cfg(feature = "profile")]
mod reader {
    use alloc::vec::Vec;

    use super::{Acquire, Header, Message, Relaxed, Release, Ring, WORDS};

    /// The reader publishes its position only after this many words, or when it has caught up, so
    /// that writers rarely have to fetch that cache line again.
    const BATCH: u64 = WORDS / 16;

    /// The command's end of the ring. `words` and `text` are buffers for the current message.
    pub(crate) struct Reader<'a> {
        ring: &'a Ring,
        position: u64,
        words: Vec<u64>,
        text: Vec<u8>,
    }

    impl<'a> Reader<'a> {
        pub(crate) fn new(ring: &'a Ring) -> Self {
            Self { ring, position: 0, words: Vec::new(), text: Vec::new() }
        }

        /// Passes up to one batch of finished messages to `receive`. Returns true if the batch was
        /// full, so that more messages may be waiting.
        pub(crate) fn read_some(&mut self, receive: &mut impl FnMut(Message<'_>)) -> bool {
            let end = self.position + BATCH;
            while self.position < end && self.read_one(receive) {}
            self.ring.read.0.store(self.position, Release);
            self.position >= end
        }

        /// Passes all remaining messages to `receive`, and returns whether a writer left some
        /// message unfinished.
        pub(crate) fn finish(mut self, receive: &mut impl FnMut(Message<'_>)) -> bool {
            // Writers that have reserved words more than one lap ahead are still waiting for room,
            // and have written nothing.
            let reserved = self.ring.reserved.0.load(Relaxed);
            let (end, mut has_gap) = (reserved.min(self.position + WORDS), false);
            while self.position < end {
                if !self.read_one(receive) {
                    self.position += 1;
                    has_gap = true;
                }
            }
            has_gap || reserved > self.position
        }

        /// Passes the next message to `receive`. Returns false if no finished message starts at the
        /// reader's position.
        #[inline]
        fn read_one(&mut self, receive: &mut impl FnMut(Message<'_>)) -> bool {
            let Self { ring, position, words, text } = self;
            let first = ring.word(*position).load(Acquire);
            let Some(header) = Header::from_word(first, *position) else { return false };
            words.clear();
            words.extend((1..header.words()).map(|at| ring.word(*position + at).load(Relaxed)));
            *position += header.words();

            let (numbers, rest) = words.split_at(header.numbers);
            let (stack, packed) = rest.split_at(header.frames);
            text.clear();
            packed.iter().for_each(|word| text.extend(word.to_le_bytes()));
            receive(Message { numbers, stack, text: &text[..header.text_bytes] });
            true
        }
    }
}

#[cfg(all(test, feature = "profile", not(miri)))]
mod tests {
    use alloc::vec::Vec;
    use std::fs;

    use super::*;
    use crate::events::shared_ring::SharedRing;

    fn new_ring(name: &str) -> SharedRing {
        let path = std::env::temp_dir().join(alloc::format!("govec-{name}-{}", std::process::id()));
        let ring = SharedRing::create(&path).unwrap();
        let _ = fs::remove_file(path);
        ring
    }

    fn plain(numbers: &[u64]) -> Message<'_> {
        Message { numbers, stack: &[], text: &[] }
    }

    #[test]
    fn messages_of_several_threads_arrive_whole_and_in_order_lap_after_lap() {
        const EACH: u64 = 30_000;
        let (ring, frames, text) = (new_ring("laps"), [7; 64], "größer als acht".as_bytes());
        let parts = |count: u64| (&frames[..count as usize % 65], &text[..count as usize % 17]);
        let mut expected = [0; 3];
        thread::scope(|scope| {
            for writer in 0..3 {
                let ring = &ring;
                scope.spawn(move || {
                    for count in 0..EACH {
                        let (stack, text) = parts(count);
                        ring.write(Message { numbers: &[writer, count], stack, text });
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

    #[test]
    fn a_writer_that_died_costs_only_its_own_message() {
        let (ring, mut seen) = (new_ring("gap"), Vec::new());
        ring.write(plain(&[1]));
        ring.reserved.0.fetch_add(5, Relaxed);
        ring.write(plain(&[2]));
        let mut reader = Reader::new(&ring);
        assert!(!reader.read_some(&mut |message| seen.push(message.numbers[0])));
        assert_eq!(seen, [1]);
        assert!(reader.finish(&mut |message| seen.push(message.numbers[0])));
        assert_eq!(seen, [1, 2]);
    }

    #[test]
    fn a_closed_ring_holds_no_writer_up_and_keeps_what_it_has() {
        let (ring, mut count) = (new_ring("closed"), 0);
        ring.status.is_closed.store(1, Relaxed);
        (0..WORDS).for_each(|number| ring.write(plain(&[number])));
        let is_cut_short = Reader::new(&ring).finish(&mut |message| {
            assert_eq!(message.numbers, [count]);
            count += 1;
        });
        assert_eq!((is_cut_short, count), (true, WORDS / 2));
    }

    #[test]
    fn a_long_text_is_cut() {
        let (ring, mut lens) = (new_ring("text"), Vec::new());
        ring.write(Message { text: &[b'x'; 10_000], ..plain(&[]) });
        Reader::new(&ring).finish(&mut |message| lens.push(message.text.len()));
        assert_eq!(lens, [MAX_TEXT_BYTES]);
    }
}
