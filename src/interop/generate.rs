//! Builds fuzz and test inputs from plain numbers, so that arbitrary and proptest share the code. Lower
//! numbers give simpler inputs, which lets proptest shrink them.

use alloc::format;
use alloc::vec::Vec as StdVec;

use crate::allocator::ConstAllocator;
use crate::policy::{Growth, Named, Release, max_capacity};
use crate::{GoVec, GrowthPolicy};

/// How much room a vector has, and how much of it is used.
#[cfg_attr(not(feature = "arbitrary"), allow(dead_code))]
pub(crate) enum Fullness {
    /// This many spare slots behind its elements.
    Spare(usize),
    /// At least this capacity, and filled up to at least this length.
    Filled { len: usize, capacity: usize },
}

#[cfg(feature = "arbitrary")]
impl Fullness {
    /// The lowest first byte that picks a capacity at a threshold, and not a few spare slots.
    const FIRST_THRESHOLD_CHOICE: u8 = 192;
    const MAX_BYTES: usize = 1 << 20;
    /// Filling more would slow a fuzzer down, and no threshold of Go's lies beyond.
    const MAX_FILLED_LEN: usize = 50_000;
    /// Thresholds in elements: where each Go era stops doubling, and the powers of two around there.
    const THRESHOLD_COUNTS: [usize; 8] = [64, 128, 256, 512, 1024, 2048, 4096, 1 << 16];
    /// Thresholds in bytes: the smallest and largest blocks with an allocation header, the change from
    /// size classes to whole pages, and some sizes around those.
    const THRESHOLD_BYTES: [usize; 8] =
        [128, 512, 1024, 8192, 32760, 32768, 40960, Self::MAX_BYTES];

    /// The fullness that the byte `choice` picks. `second_byte` is called only for a capacity at a
    /// threshold, and picks how full the vector is. `owned_bytes` estimates what an element that fills it
    /// owns on the heap.
    pub(crate) fn choose<T>(
        choice: u8,
        second_byte: impl FnOnce() -> u8,
        owned_bytes: usize,
    ) -> Self {
        let size = size_of::<T>().max(1);
        let Some(choice) = choice.checked_sub(Self::FIRST_THRESHOLD_CHOICE).map(usize::from) else {
            return Self::Spare(usize::from(choice % 32).min(Self::MAX_BYTES / size));
        };
        let edges = [Self::THRESHOLD_COUNTS, Self::THRESHOLD_BYTES.map(|bytes| bytes / size)];
        let edge = edges.as_flattened()[choice / 4];
        let capacity = (edge + choice % 4).saturating_sub(2).min(Self::MAX_BYTES / size);
        let len = match second_byte() {
            _ if capacity > Self::MAX_FILLED_LEN => 0,
            _ if capacity.saturating_mul(owned_bytes) > Self::MAX_BYTES => 0,
            ..64 => 0,
            64..192 => capacity,
            byte => capacity.saturating_sub(usize::from(byte % 3) + 1),
        };
        Self::Filled { len, capacity }
    }

    /// The most memory that this adds to a vector's own elements.
    pub(super) fn bytes<T>(&self, owned_bytes: usize) -> usize {
        let size = size_of::<T>().max(1);
        match *self {
            Self::Spare(spare) => spare * size,
            Self::Filled { len, capacity } => capacity * size + len * owned_bytes,
        }
    }
}

/// A vector of `elements` that is so full. If that takes more elements, `filler` supplies them until
/// it returns `None`.
pub(crate) fn vector<T, P: GrowthPolicy, A: ConstAllocator>(
    elements: StdVec<T>,
    fullness: Fullness,
    filler: impl FnMut() -> Option<T>,
) -> GoVec<T, P, A> {
    let (missing, capacity) = match fullness {
        Fullness::Spare(spare) => (0, elements.len() + spare),
        Fullness::Filled { len, capacity } => {
            (len.saturating_sub(elements.len()), capacity.max(elements.len()))
        }
    };
    let mut vec = GoVec::with_capacity(capacity);
    vec.extend(elements);
    vec.extend(core::iter::from_fn(filler).take(missing));
    vec
}

/// A random number as its width and its bits, so that every order of magnitude is equally likely.
pub(super) type Magnitude = (u8, u64);

/// A number from 0 to `most`. A width greater than that of `most` picks a number just below `most`.
fn up_to(most: usize, (bits, digits): Magnitude) -> usize {
    let width = usize::BITS - most.leading_zeros();
    let bits = u32::from(bits) * (width + 8) / 256;
    let number = |bits: u32| (digits.unbounded_shr(64 - bits) as usize).min(most);
    if bits <= width { number(bits) } else { most - number(bits - width) }
}

/// A growth that a real vector could ask its policy about. Unless `is_bulk`, it is a push.
pub(super) fn growth([size, capacity, spare, beyond]: [Magnitude; 4], is_bulk: bool) -> Growth {
    let element_size = 1 + up_to(if size.0 < 192 { 63 } else { 1 << 20 }, size);
    let most = max_capacity(element_size);
    let capacity = up_to(most - 1, capacity);
    let (spare, beyond) =
        if is_bulk { (up_to(capacity, spare), up_to(most - 1 - capacity, beyond)) } else { (0, 0) };
    Growth::new(capacity - spare, capacity, capacity + 1 + beyond, element_size)
}

/// Any policy that [`Named`] can name: a listed policy, a Go release with suffixes, or a factor.
pub(super) fn named(family: u8, variant: u8, number: u16) -> Named {
    let suffix = |suffixes: &[&'static str]| suffixes[usize::from(variant) % suffixes.len()];
    let names: StdVec<_> = match family {
        ..96 => Named::all().map(|named| format!("{named}")).collect(),
        96..192 => {
            let (home, pointers) = (suffix(&["", "-stack", "-late"]), suffix(&["", "-pointers"]));
            let releases = Release::OLDEST.minor()..=Release::NEWEST.minor();
            releases.map(|minor| format!("1.{minor}{home}{pointers}")).collect()
        }
        192.. => {
            // The shift makes small factors the likelier ones.
            let factor = f64::from(1001 + ((number % 63_000) >> (family % 8))) / 1000.0;
            alloc::vec![format!("{factor}x{}", suffix(&["", "-classed"]))]
        }
    };
    // A release that has no stack buffer does not parse with that suffix.
    let policies: StdVec<Named> = names.iter().filter_map(|name| name.parse().ok()).collect();
    policies[usize::from(number) % policies.len()]
}
