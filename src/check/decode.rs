//! Decodes steps from a fuzzer's bytes. Each argument takes about one byte, and is usually valid.
//!
//! proptest uses the same decoding, and shrinks by lowering bytes. So a lower byte never gives a larger
//! argument.

use alloc::vec::Vec;
use core::fmt::Debug;

use arbitrary::{Arbitrary, Result, Unstructured};
use proptest::prelude::{Strategy, any};

use super::op::*;

/// As many steps as the rest of the input holds, up to 64. `Vec`'s own decoding would stop after a few.
pub fn steps<'a, T: Arbitrary<'a>>(input: &mut Unstructured<'a>) -> Result<Vec<T>> {
    core::iter::from_fn(|| (!input.is_empty()).then(|| input.arbitrary())).take(64).collect()
}

/// Up to 40 steps. Each is decoded from bytes of its own, so that shrinking can delete it without
/// changing the others.
pub(super) fn step_strategy<T: for<'a> Arbitrary<'a> + Debug>() -> impl Strategy<Value = Vec<T>> {
    let step = any::<[u8; 16]>().prop_map(|bytes| Unstructured::new(&bytes).arbitrary().ok());
    // proptest tries to delete steps only before it shrinks any of them. Wrapped in an `Option`, a step
    // gets a second chance to be deleted, by shrinking to `None`.
    proptest::collection::vec(proptest::option::weighted(0.95, step), 0..=40)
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

/// A size is within 2 bytes of a power of two, or of 1¼, 1½ or 1¾ times one, up to 16 MiB.
impl Arbitrary<'_> for Call {
    fn arbitrary(input: &mut Unstructured) -> Result<Self> {
        let mut bytes = Bytes(input);
        let slot = bytes.below(4) as u8;
        if bytes.below(3) == 0 {
            return Ok(Free { slot });
        }
        // Large blocks are made rare, because a sanitizer takes long over each.
        let size_log = match usize::from(bytes.byte()) {
            byte if byte < 220 || cfg!(miri) => byte * 14 / 220,
            byte => 14 + (byte - 220) * 10 / 36,
        };
        let size = ((4 + bytes.below(4)) << size_log) / 4;
        let size = size.saturating_add_signed([0, -1, 1, -2, 2][bytes.below(5)]);
        // Most requests are aligned to 8 bytes, as most types are.
        let align_log = bytes.below(40).checked_sub(25).unwrap_or(3);
        Ok(Request { slot, size, align: 1 << align_log, zeroed: bytes.below(2) == 1 })
    }
}
