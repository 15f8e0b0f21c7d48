//! How other languages' vectors grow.

use super::{Growth, GrowthPolicy};

/// The rule behind `push` and `reserve` on std's `Vec` in Rust 1.95: doubling, from at least 8
/// bytes, 4 elements of up to 1 KiB, or 1 larger one.
///
/// This policy is only that rule. std's `collect` and `clone_from` choose capacities in ways of
/// their own, which a `GoVec` does not follow, and std promises none of this.
///
/// ```
/// let mut numbers = govec::GoVec::<u64, govec::policy::RustStd>::new();
/// numbers.push(1);
/// assert_eq!(numbers.capacity(), 4);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RustStd;

impl GrowthPolicy for RustStd {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        let smallest = match growth.element_size {
            1 => 8,
            ..=1024 => 4,
            _ => 1,
        };
        // Here and in `at_least_required`, `max` would be a slow call in an unoptimised build.
        let doubled = growth.capacity.saturating_mul(2);
        at_least_required(growth, if doubled < smallest { smallest } else { doubled })
    }
}

/// `push_back` and `insert` on `std::vector` in GCC 12's libstdc++: twice the *length*.
///
/// ```
/// let mut numbers: govec::GoVec<u8, govec::policy::LibStdCpp> = govec::govec![0; 5];
/// numbers.push(0);
/// assert_eq!(numbers.capacity(), 10);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LibStdCpp;

impl GrowthPolicy for LibStdCpp {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        at_least_required(growth, growth.len.saturating_mul(2))
    }
}

/// `add` and `addAll` on OpenJDK 17's `new ArrayList<>()`: 10 at first, then half as much again.
///
/// ```
/// let mut numbers = govec::GoVec::<u32, govec::policy::Java>::new();
/// (0..11).for_each(|number| numbers.push(number));
/// assert_eq!(numbers.capacity(), 15);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Java;

impl GrowthPolicy for Java {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        let target = match growth.capacity {
            0 => 10,
            capacity => capacity.saturating_add(capacity / 2),
        };
        at_least_required(growth, target)
    }
}

/// `append` and `extend` on a `list` in CPython 3.11: an eighth and 6 more than is required, rounded
/// down to a multiple of 4. A large `extend` gets next to nothing to spare.
///
/// A policy cannot tell `[].append(x)` from `[].extend([x])`. For both it gives the capacity of
/// `append`, which is 4.
///
/// ```
/// let mut numbers = govec::GoVec::<u64, govec::policy::CPython>::new();
/// (0..17).for_each(|number| numbers.push(number));
/// assert_eq!(numbers.capacity(), 24);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CPython;

impl GrowthPolicy for CPython {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        let Growth { len, capacity, required, .. } = growth;
        let generous = required.saturating_add(required / 8 + 6) / 4 * 4;
        let added = required.saturating_sub(len);
        let target = if capacity == 0 && added > 1 {
            required.checked_next_multiple_of(2)
        } else if added > generous.saturating_sub(required) {
            required.checked_next_multiple_of(4)
        } else {
            Some(generous)
        };
        at_least_required(growth, target.unwrap_or(required))
    }
}

#[inline]
fn at_least_required(growth: Growth, target: usize) -> usize {
    match target {
        _ if growth.fits() => growth.capacity,
        _ if target < growth.required => growth.required,
        _ => target,
    }
}
