//! Decodes steps from a fuzzer's bytes. Each argument takes about one byte, and is usually valid.
//!
//! proptest uses the same decoding, and shrinks by lowering bytes. So a lower byte never gives a larger
//! argument.

use alloc::vec::Vec;
use core::fmt::Debug;
use core::ops::Bound::{Excluded, Included, Unbounded};
use core::ops::RangeInclusive;

use arbitrary::{Arbitrary, Result, Unstructured};
use proptest::prelude::{Strategy, any};

use super::steps::{Call::*, ElementType::*, Ending::*, Hint::*, Index::*, Op::*, Pull::*, *};

/// As many steps as the rest of the input holds, up to 64. `Vec`'s own decoding would stop after a few.
pub fn steps<'a, T: Arbitrary<'a>>(input: &mut Unstructured<'a>) -> Result<Vec<T>> {
    core::iter::from_fn(|| (!input.is_empty()).then(|| input.arbitrary())).take(64).collect()
}

/// About `count` steps. Each is decoded from bytes of its own, so that shrinking can delete it without
/// changing the others.
pub(super) fn step_strategy<T: Debug>(
    count: RangeInclusive<usize>,
    decode: impl Fn(&mut Unstructured) -> Result<T>,
) -> impl Strategy<Value = Vec<T>> {
    let step = any::<[u8; 16]>().prop_map(move |bytes| decode(&mut Unstructured::new(&bytes)).ok());
    // proptest tries to delete steps only before it shrinks any of them. Wrapped in an `Option`, a step
    // gets a second chance to be deleted, by shrinking to `None`.
    proptest::collection::vec(proptest::option::weighted(0.95, step), count)
        .prop_map(|steps| steps.into_iter().flatten().flatten().collect())
}

struct Bytes<'a, 'b>(&'b mut Unstructured<'a>);

impl Bytes<'_, '_> {
    /// The next byte, or 0 at the end of the input.
    fn byte(&mut self) -> u8 {
        self.0.arbitrary().unwrap_or(0)
    }

    fn below(&mut self, limit: usize) -> usize {
        usize::from(self.byte()) * limit / 256
    }

    /// A number of elements: usually a few, and sometimes enough to reach Go's thresholds.
    fn count(&mut self) -> usize {
        match usize::from(self.byte()) {
            byte if byte < 220 || cfg!(miri) => byte * 12 / 220,
            byte @ ..250 => (byte - 217) * 5,
            byte => [255, 256, 513, 1023, 1024, 2100][byte - 250],
        }
    }

    /// A number of slots to reserve.
    fn room(&mut self) -> usize {
        match self.below(3) {
            0 => self.count(),
            1 => usize::from(self.byte()) << self.below(9),
            _ => usize::MAX - 255 + usize::from(self.byte()),
        }
    }

    fn index(&mut self) -> Index {
        match self.byte() {
            255 => UsizeMax,
            248.. => PastEnd,
            byte => Percent((usize::from(byte) * 100 / 224).min(100) as u8),
        }
    }

    fn span(&mut self) -> Span {
        let (form, first, second) = (self.below(12), self.index(), self.index());
        let (low, high) = (first.min(second), first.max(second));
        match form {
            0 => (Unbounded, Unbounded),
            1 => (Unbounded, Excluded(high)),
            2 => (Included(low), Unbounded),
            3..=6 => (Included(low), Excluded(high)),
            7 | 8 => (Included(first), Excluded(first)),
            9 => (Included(low), Included(high)),
            10 => (Excluded(low), Excluded(high)),
            _ => (Included(high), Excluded(low)),
        }
    }

    fn items(&mut self) -> Items {
        let (count, first_key) = (self.count(), self.byte());
        let claim = self.count();
        let hint = [Exact, Silent, Half, Stubborn(claim), Boastful(claim)][self.below(5)];
        Items { count, first_key, hint }
    }

    fn usage(&mut self) -> Usage {
        let ending = [Dropped, Forgotten, Exhausted, Counted, Last][self.below(5)];
        let pulls = [(); 3].map(|()| {
            let count = self.count();
            [Nothing, Next, NextBack, Nth(count), NthBack(count)][self.below(5)]
        });
        Usage { pulls, ending }
    }
}

/// Every operation, the simplest first.
const OPS: &[fn(&mut Bytes) -> Op] = &[
    |bytes| Push(bytes.byte()),
    |bytes| PushMut(bytes.byte()),
    |bytes| Insert(bytes.index(), bytes.byte()),
    |bytes| InsertMut(bytes.index(), bytes.byte()),
    |bytes| WriteSpare(bytes.byte()),
    |bytes| Reserve(bytes.room()),
    |bytes| TryReserve(bytes.room()),
    |bytes| ReserveExact(bytes.room()),
    |bytes| TryReserveExact(bytes.room()),
    |bytes| WithCapacity(bytes.count()),
    |bytes| ExtendFromSlice(bytes.count()),
    |bytes| Resize(bytes.count(), bytes.byte()),
    |bytes| ResizeWith(bytes.count()),
    |bytes| Append(bytes.count()),
    |bytes| ExtendFromIntoIter(bytes.count()),
    |bytes| ExtendFromDrain(bytes.count()),
    |bytes| CloneFrom(bytes.count()),
    |bytes| PushMany(bytes.items()),
    |bytes| Extend(bytes.items()),
    |bytes| Collect(bytes.items()),
    |bytes| Repeat(bytes.byte(), bytes.count()),
    |bytes| ExtendFromWithin(bytes.span()),
    |_| Pop,
    |bytes| PopIf(Mask(bytes.byte())),
    |bytes| Remove(bytes.index()),
    |bytes| SwapRemove(bytes.index()),
    |_| Clear,
    |bytes| Truncate(bytes.index()),
    |bytes| SplitOff(bytes.index()),
    |bytes| Retain(Mask(bytes.byte())),
    |bytes| RetainMut(Mask(bytes.byte())),
    |_| DedupByKey,
    |bytes| DedupBy(Mask(bytes.byte())),
    |_| ShrinkToFit,
    |bytes| ShrinkTo(bytes.count()),
    |_| Cloned,
    |_| Rebox,
    |bytes| IntoIter(bytes.usage()),
    |bytes| CloneIntoIter(bytes.usage()),
    |bytes| Drain(bytes.span(), bytes.usage()),
    |bytes| ExtractIf(bytes.span(), Mask(bytes.byte()), bytes.usage()),
    |bytes| Splice(bytes.span(), bytes.items(), bytes.usage()),
];

impl Arbitrary<'_> for Op {
    fn arbitrary(input: &mut Unstructured) -> Result<Self> {
        let mut bytes = Bytes(input);
        Ok(OPS[bytes.below(OPS.len())](&mut bytes))
    }
}

pub(super) const ELEMENT_TYPES: &[ElementType] =
    &[OneByte, ThreeBytes, EightBytes, TwentyFourBytes, OverAligned, ZeroSized];

/// What a sequence of calls tries.
#[derive(Clone, Copy)]
pub(super) enum Scale {
    /// Four blocks of up to 224 KiB. Under a sanitizer, every other scale takes far longer.
    Small,
    /// Four blocks of up to 14 MiB.
    Mixed,
    /// Mostly blocks of 4 to 64 MiB.
    Large,
    /// Up to 14,000 blocks.
    Crowd,
}

/// The calls of a fuzzer's input, whose hash picks the scale. If one byte picked, a fuzzer would keep the
/// slow inputs for their coverage, and spend its time on their equally slow mutants.
pub(super) fn calls(input: &mut Unstructured) -> Vec<Call> {
    let mix = |hash: u32, byte| (hash.rotate_left(5) ^ u32::from(byte)).wrapping_mul(0x9E37_79B9);
    let mut hash = input.peek_bytes(input.len()).into_iter().flatten().copied().fold(1, mix);
    let scale = match hash >> 25 {
        2..4 => Scale::Crowd,
        4..8 => Scale::Mixed,
        8..10 => Scale::Large,
        _ => Scale::Small,
    };
    let decode = |input: &mut Unstructured| {
        let call = || (!input.is_empty()).then(|| scale.call(input));
        core::iter::from_fn(call).take(scale.max_calls()).collect()
    };
    if matches!(scale, Scale::Small | Scale::Mixed) {
        return decode(input);
    }
    // A fuzzer's own bytes are few and mostly 0, which would waste these rare and costly runs.
    decode(&mut Unstructured::new(&core::array::from_fn::<_, 128, _>(|index| {
        hash = mix(hash, index as u8);
        (hash >> 24) as u8
    })))
}

impl Scale {
    pub(super) fn max_calls(self) -> usize {
        match self {
            Self::Small | Self::Mixed => 64,
            Self::Large | Self::Crowd => 8,
        }
    }

    pub(super) fn call(self, input: &mut Unstructured) -> Call {
        let mut bytes = Bytes(input);
        match self {
            Self::Large if !cfg!(miri) && bytes.below(4) > 0 => bytes.large_call(),
            Self::Crowd if !cfg!(miri) && bytes.below(8) > 0 => bytes.crowd_call(),
            Self::Small => bytes.call(18),
            _ => bytes.call(24),
        }
    }
}

impl Bytes<'_, '_> {
    /// A number within 2 of `1 << log`, or of 1¼, 1½ or 1¾ times that.
    fn near_power(&mut self, log: usize) -> usize {
        let round = ((4 + self.below(4)) << log) / 4;
        round.saturating_add_signed([0, -1, 1, -2, 2][self.below(5)])
    }

    /// Most requests are aligned to 8 bytes, as most types are.
    fn align(&mut self) -> usize {
        1 << self.below(40).checked_sub(25).unwrap_or(3)
    }

    fn request(&mut self, slot: u8, size: usize) -> Call {
        Request { slot, size, align: self.align(), zeroed: self.below(2) == 1 }
    }

    /// A call for a numbered slot, with a size below `1 << limit_log`.
    fn call(&mut self, limit_log: usize) -> Call {
        let slot = self.below(4) as u8;
        if self.below(3) == 0 {
            return Free { slot };
        }
        let size_log = match usize::from(self.byte()) {
            byte if byte < 220 || cfg!(miri) => byte * 14 / 220,
            byte => 14 + (byte - 220) * (limit_log - 14) / 36,
        };
        let size = self.near_power(size_log);
        self.request(slot, size)
    }

    /// Mostly for the first slot, so that one large block is often resized to another.
    fn large_call(&mut self) -> Call {
        let (slot, size_log) = (self.below(4) as u8 / 3, [22, 23, 24, 25, 25, 26][self.below(6)]);
        let size = self.near_power(size_log).min((64 << 20) + 1);
        self.request(slot, size)
    }

    fn crowd_call(&mut self) -> Call {
        /// What the blocks of one call may take, with their alignment.
        const MAX_BYTES: usize = 16 << 20;
        match self.below(6) {
            0..3 => {
                let (count_log, size_log) = (4 + self.below(10), 2 + self.below(12));
                let (count, size) = (self.near_power(count_log), self.near_power(size_log));
                let align = self.align();
                let count = count.min(MAX_BYTES / size.next_multiple_of(align));
                RequestMany { count, size, align, zeroed: self.below(2) == 1 }
            }
            3 | 4 => Recycle { every: 1 + self.below(3) },
            _ => FreeMany { every: 1 + self.below(3) },
        }
    }
}

/// A call for one of the four slots, with a size of up to 14 MiB.
impl Arbitrary<'_> for Call {
    fn arbitrary(input: &mut Unstructured) -> Result<Self> {
        Ok(Scale::Mixed.call(input))
    }
}
