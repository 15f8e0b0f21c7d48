//! Inputs from plain numbers, which arbitrary decodes and proptest draws. Lower numbers give simpler inputs.

use alloc::format;
use alloc::vec::Vec as StdVec;

use crate::allocator::ConstAllocator;
use crate::policy::{Growth, Named, Release, max_capacity};
use crate::{GoVec, GrowthPolicy};

/// How much room a vector has, and how much of it is used.
#[cfg_attr(not(feature = "arbitrary"), allow(dead_code))]
pub(crate) enum Shape {
    /// This many unused slots behind its elements.
    Spare(usize),
    /// At least this capacity, and filled up to at least this length.
    Filled { len: usize, capacity: usize },
}

#[cfg(feature = "arbitrary")]
impl Shape {
    const FIRST_EDGE: u8 = 192;
    const MOST_BYTES: usize = 1 << 20;
    /// Filling more would slow a fuzzer down, and no threshold of Go's lies beyond.
    const MOST_FILLED: usize = 50_000;
    /// In elements: where the formula turns from doubling to steps in each era, and the powers around.
    const EDGE_COUNTS: [usize; 8] = [64, 128, 256, 512, 1024, 2048, 4096, 1 << 16];
    /// In bytes: where the header starts and ends, where size classes give way to pages, and beyond.
    const EDGE_BYTES: [usize; 8] = [128, 512, 1024, 8192, 32760, 32768, 40960, Self::MOST_BYTES];

    /// Only a capacity at a threshold asks for the second byte.
    pub(crate) fn choose<T>(choice: u8, second_byte: impl FnOnce() -> u8) -> Self {
        let Some(choice) = choice.checked_sub(Self::FIRST_EDGE).map(usize::from) else {
            return Self::Spare(usize::from(choice % 32));
        };
        let size = size_of::<T>().max(1);
        let edges = [Self::EDGE_COUNTS, Self::EDGE_BYTES.map(|bytes| bytes / size)];
        let edge = edges.as_flattened()[choice / 4];
        let capacity = (edge + choice % 4).saturating_sub(2).min(Self::MOST_BYTES / size);
        let len = match second_byte() {
            _ if capacity > Self::MOST_FILLED => 0,
            ..64 => 0,
            64..192 => capacity,
            byte => capacity.saturating_sub(usize::from(byte % 3) + 1),
        };
        Self::Filled { len, capacity }
    }
}

/// `elements` in that shape. `filler` gives those that it takes to fill it, for as long as it can.
pub(crate) fn vector<T, P: GrowthPolicy, A: ConstAllocator>(
    elements: StdVec<T>,
    shape: Shape,
    filler: impl FnMut() -> Option<T>,
) -> GoVec<T, P, A> {
    let (missing, capacity) = match shape {
        Shape::Spare(spare) => (0, elements.len() + spare),
        Shape::Filled { len, capacity } => {
            (len.saturating_sub(elements.len()), capacity.max(elements.len()))
        }
    };
    let mut vec = GoVec::with_capacity(capacity);
    vec.extend(elements);
    vec.extend(core::iter::from_fn(filler).take(missing));
    vec
}

/// A number of bits and the digits, for a number of which every magnitude is as likely as any other.
pub(super) type Magnitude = (u8, u64);

/// A number up to `most`. With more bits than that has, it counts down from there.
fn up_to(most: usize, (bits, digits): Magnitude) -> usize {
    let width = usize::BITS - most.leading_zeros();
    let bits = u32::from(bits) * (width + 8) / 256;
    let number = |bits: u32| (digits.unbounded_shr(64 - bits) as usize).min(most);
    if bits <= width { number(bits) } else { most - number(bits - width) }
}

/// A question that a vector can ask. About half are pushes.
pub(super) fn growth([size, capacity, spare, beyond]: [Magnitude; 4], is_bulk: bool) -> Growth {
    let element_size = 1 + up_to(if size.0 < 192 { 63 } else { 1 << 20 }, size);
    let most = max_capacity(element_size);
    let capacity = up_to(most - 1, capacity);
    let (spare, beyond) =
        if is_bulk { (up_to(capacity, spare), up_to(most - 1 - capacity, beyond)) } else { (0, 0) };
    Growth::new(capacity - spare, capacity, capacity + 1 + beyond, element_size)
}

/// Any policy of the catalogue.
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
