//! The events, and how each is encoded as a message of the ring.

#[cfg(feature = "profile")]
use super::ring::Message;
use super::ring::Ring;
use crate::policy::{Cause, Named};
use crate::raw::Ending;

/// The most return addresses that an event carries.
pub(crate) const MAX_FRAMES: usize = 64;

/// Something that happens to a heap block or a vector in the watched program. Sizes and lengths are
/// in bytes.
///
/// The event that ends a block is sent before the block is freed or resized, and the event for a
/// new block after it is allocated. In any other order, the reader could see one thread get an
/// address that another thread still seems to own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "profile"), allow(dead_code, reason = "each build sends only some"))]
pub(crate) enum Event<'a> {
    /// A block is about to be resized. `Granted` or `Refused` follows from the same thread.
    Resizing { thread: u64, address: u64 },
    /// The allocator has refused to resize the block, which stays as it was.
    Refused { thread: u64, address: u64 },
    /// The allocator has allocated or resized a block. `old_address` is 0 for a new block, and
    /// `bytes` is 0 if a vector has given up its block by shrinking. `vector` is `None` if the call
    /// was not for a vector.
    Granted {
        thread: u64,
        old_address: u64,
        address: u64,
        bytes: u64,
        vector: Option<Vector<'a>>,
        stack: Stack<'a>,
    },
    /// A block is about to be freed, or a `GoVec` gives it to an owner that is not watched.
    Freed { thread: u64, address: u64 },
    /// A `GoVec` has taken over a block from an owner that is not watched.
    Adopted { address: u64, bytes: u64 },
    /// std has made a vector from an existing block, as it does for `vec![a, b]` and in
    /// `from_raw_parts`.
    Rebuilt { address: u64, bytes: u64, len: u64, element_size: u64 },
    /// A vector has the length `len`, and is about to get shorter.
    Seen { address: u64, len: u64 },
    /// A vector has lost elements in bulk, as by `truncate` or `retain`, and not by single
    /// removals.
    Cut { address: u64 },
    /// A vector hands out its spare capacity, which starts at `len`. The program may fill that
    /// capacity without ever raising the length.
    SpareLent { address: u64, len: u64 },
    /// Inserting or removing `edited` bytes moves the `bytes` that follow them.
    Shifted { bytes: u64, edited: u64, is_at_front: bool, stack: Stack<'a> },
    /// Swapping in `GoVec` has made this vector allocate in a way that std's `Vec` might not have.
    UnlikeStd { address: u64 },
    /// A vector has ended with the length `len`, but its block is not yet freed. The vector is
    /// known to have reached `greatest_len`.
    Ended { address: u64, len: u64, greatest_len: u64, ending: Ending },
    /// The executable or shared library at `path` is loaded, with its addresses shifted by `bias`.
    Module { bias: u64, path: &'a [u8] },
    /// One of the source lines at a return address, on systems where the process looks them up itself.
    /// `names` has the function's name, a line break, and the file's path.
    Line { address: u64, line: u64, names: &'a [u8] },
}

/// A call stack.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stack<'a> {
    /// The return addresses, innermost first. They are left out if they have been sent before with
    /// the same `number`.
    pub(crate) frames: &'a [u64],
    /// 0 if the stack has no number.
    pub(crate) number: u64,
}

/// The vector for which an allocator call is made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Vector<'a> {
    /// The vector's length in bytes at the time of the call.
    pub(crate) len: u64,
    pub(crate) kind: Kind<'a>,
}

/// The element type and the cause of a growth, which tell growths with the same stack apart. The
/// stack is not enough, because the compiler merges identical functions for different element types
/// and policies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Kind<'a> {
    /// The name of the element type. It is empty in a patched std, which does not know the name.
    /// The profile then reads the name from the symbols on the stack.
    pub(crate) element_type: &'a [u8],
    pub(crate) element_size: u64,
    pub(crate) cause: PackedCause,
}

/// A [`Cause`] as one word, which is quicker to send and to compare. A named policy is its bits, which
/// never fill the word, and a policy without a name is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PackedCause(pub(crate) u64);

impl PackedCause {
    pub(crate) const EXACT: Self = Self(u64::MAX);

    #[inline]
    pub(crate) fn new(cause: Cause) -> Self {
        match cause {
            Cause::Exact => Self::EXACT,
            Cause::Policy(policy) => Self(policy.map_or(0, Named::to_bits)),
        }
    }

    #[cfg(feature = "profile")]
    pub(crate) fn unpack(self) -> Cause {
        if self == Self::EXACT { Cause::Exact } else { Cause::Policy(Named::from_bits(self.0)) }
    }
}

// The tags of the events. A message's first number is its tag.
const RESIZING: u64 = 0;
const REFUSED: u64 = 1;
const GRANTED: u64 = 2;
const FREED: u64 = 3;
const ADOPTED: u64 = 4;
const REBUILT: u64 = 5;
const SEEN: u64 = 6;
const CUT: u64 = 7;
const UNLIKE_STD: u64 = 8;
const ENDED: u64 = 9;
const MODULE: u64 = 10;
const LINE: u64 = 11;
const SPARE_LENT: u64 = 12;
const SHIFTED: u64 = 13;

impl Event<'_> {
    /// Writes the event to the ring as a message. It is inlined, so that an event of a known kind takes
    /// only a few stores.
    #[inline(always)]
    pub(super) fn write_to(self, ring: &Ring) {
        match self {
            Self::Resizing { thread, address } => {
                ring.write(&[RESIZING, thread, address], &[], &[])
            }
            Self::Refused { thread, address } => ring.write(&[REFUSED, thread, address], &[], &[]),
            Self::Granted { thread, old_address, address, bytes, vector: None, stack } => {
                let numbers = [GRANTED, stack.number, thread, old_address, address, bytes];
                ring.write(&numbers, stack.frames, &[]);
            }
            Self::Granted { thread, old_address, address, bytes, vector: Some(vector), stack } => {
                let Vector { len, kind } = vector;
                let (size, cause) = (kind.element_size, kind.cause.0);
                let numbers =
                    [GRANTED, stack.number, thread, old_address, address, bytes, len, size, cause];
                ring.write(&numbers, stack.frames, kind.element_type);
            }
            Self::Freed { thread, address } => ring.write(&[FREED, thread, address], &[], &[]),
            Self::Adopted { address, bytes } => ring.write(&[ADOPTED, address, bytes], &[], &[]),
            Self::Rebuilt { address, bytes, len, element_size } => {
                ring.write(&[REBUILT, address, bytes, len, element_size], &[], &[]);
            }
            Self::Seen { address, len } => ring.write(&[SEEN, address, len], &[], &[]),
            Self::Cut { address } => ring.write(&[CUT, address], &[], &[]),
            Self::SpareLent { address, len } => ring.write(&[SPARE_LENT, address, len], &[], &[]),
            Self::Shifted { bytes, edited, is_at_front, stack } => {
                let numbers = [SHIFTED, stack.number, bytes, edited, is_at_front.into()];
                ring.write(&numbers, stack.frames, &[]);
            }
            Self::UnlikeStd { address } => ring.write(&[UNLIKE_STD, address], &[], &[]),
            Self::Ended { address, len, greatest_len, ending } => {
                ring.write(&[ENDED, address, len, greatest_len, ending as u64], &[], &[]);
            }
            Self::Module { bias, path } => ring.write(&[MODULE, bias], &[], path),
            Self::Line { address, line, names } => ring.write(&[LINE, address, line], &[], names),
        }
    }
}

#[cfg(feature = "profile")]
impl<'a> Event<'a> {
    /// Reads an event back from its message. `None` if the message is not a valid event, which
    /// means that the program has overwritten the ring.
    #[inline(always)]
    pub(crate) fn decode(Message { numbers, stack: frames, text }: Message<'a>) -> Option<Self> {
        let stack = Stack { frames, number: *numbers.get(1)? };
        Some(match *numbers {
            [RESIZING, thread, address] => Self::Resizing { thread, address },
            [REFUSED, thread, address] => Self::Refused { thread, address },
            [GRANTED, _, thread, old_address, address, bytes] => {
                Self::Granted { thread, old_address, address, bytes, vector: None, stack }
            }
            [GRANTED, _, thread, old_address, address, bytes, len, element_size, cause] => {
                let kind = Kind { element_type: text, element_size, cause: PackedCause(cause) };
                let vector = Some(Vector { len, kind });
                Self::Granted { thread, old_address, address, bytes, vector, stack }
            }
            [FREED, thread, address] => Self::Freed { thread, address },
            [ADOPTED, address, bytes] => Self::Adopted { address, bytes },
            [REBUILT, address, bytes, len, element_size] => {
                Self::Rebuilt { address, bytes, len, element_size }
            }
            [SEEN, address, len] => Self::Seen { address, len },
            [CUT, address] => Self::Cut { address },
            [SPARE_LENT, address, len] => Self::SpareLent { address, len },
            [SHIFTED, _, bytes, edited, is_at_front] => {
                Self::Shifted { bytes, edited, is_at_front: is_at_front != 0, stack }
            }
            [UNLIKE_STD, address] => Self::UnlikeStd { address },
            [ENDED, address, len, greatest_len, ending] => {
                let all = [Ending::Dropped, Ending::HandedOver, Ending::Lent];
                let ending = all.into_iter().find(|&known| known as u64 == ending)?;
                Self::Ended { address, len, greatest_len, ending }
            }
            [MODULE, bias] => Self::Module { bias, path: text },
            [LINE, address, line] => Self::Line { address, line, names: text },
            _ => return None,
        })
    }
}

#[cfg(all(test, feature = "profile", not(miri)))]
mod tests {
    use super::*;
    use crate::watch::events::ring::Reader;
    use crate::watch::events::ring::tests::new_ring;

    #[test]
    fn every_cause_comes_back_from_its_word() {
        let names =
            "all 64x-classed-from-1000000 1.27-late-pointers-threshold-1000000-from-1000000";
        let named = Named::parse_list(names).unwrap().into_iter().map(|(_, policy)| Some(policy));
        for cause in named.chain([None]).map(Cause::Policy).chain([Cause::Exact]) {
            assert_eq!(PackedCause::new(cause).unpack(), cause);
        }
    }

    #[test]
    fn every_event_comes_back_from_its_message() {
        let granted = |cause: Option<Cause>| {
            let kind = |cause| Kind {
                element_type: b"u64",
                element_size: 8,
                cause: PackedCause::new(cause),
            };
            let vector = cause.map(|cause| Vector { len: 5, kind: kind(cause) });
            Event::Granted {
                thread: 1,
                old_address: 2,
                address: 3,
                bytes: 4,
                vector,
                stack: Stack { frames: &[6, 7], number: 8 },
            }
        };
        let ended = |ending| Event::Ended { address: 1, len: 2, greatest_len: 3, ending };
        let ring = new_ring();
        let mut reader = Reader::new(&ring);
        for event in [
            Event::Resizing { thread: 1, address: 2 },
            Event::Refused { thread: 1, address: 2 },
            granted(None),
            granted(Some(Cause::Exact)),
            granted(Some(Cause::Policy(Some(Named::RUST)))),
            Event::Freed { thread: 1, address: 2 },
            Event::Adopted { address: 1, bytes: 2 },
            Event::Rebuilt { address: 1, bytes: 2, len: 3, element_size: 4 },
            Event::Seen { address: 1, len: 2 },
            Event::Cut { address: 1 },
            Event::SpareLent { address: 1, len: 2 },
            Event::Shifted {
                bytes: 1,
                edited: 2,
                is_at_front: true,
                stack: Stack { frames: &[3], number: 4 },
            },
            Event::UnlikeStd { address: 1 },
            ended(Ending::Dropped),
            ended(Ending::HandedOver),
            ended(Ending::Lent),
            Event::Module { bias: 1, path: b"program" },
            Event::Line { address: 1, line: 2, names: b"main\nmain.rs" },
        ] {
            let mut is_decoded = false;
            event.write_to(&ring);
            reader.read_some(&mut |message| is_decoded = Event::decode(message) == Some(event));
            assert!(is_decoded, "{event:?}");
        }
    }
}
