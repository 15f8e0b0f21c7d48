//! A policy that grows by half, and rounds up to the block that jemalloc would hand out anyway.
//!
//! This file works both as a Rust module and as an argument of `govec compare --policy`.

use govec::GrowthPolicy;
use govec::policy::Growth;

/// Grows by 1.5 times, and then fills the size class.
pub struct JemallocClasses;

impl GrowthPolicy for JemallocClasses {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        let wanted = growth.capacity.saturating_add(growth.capacity / 2).max(growth.required);
        // Zero-sized elements have no class, and neither has a size beyond `usize`.
        let block = wanted.checked_mul(growth.element_size).and_then(size_class);
        block.and_then(|bytes| bytes.checked_div(growth.element_size)).unwrap_or(wanted)
    }
}

/// The classes of jemalloc on a 64-bit target: 8, the multiples of 16 up to 128, and from there four
/// to each doubling.
#[inline]
fn size_class(bytes: usize) -> Option<usize> {
    if bytes <= 8 {
        return Some(8);
    }
    let spacing = 1 << (bytes - 1).ilog2().saturating_sub(2).max(4);
    Some(bytes.checked_add(spacing - 1)? & !(spacing - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_classes_are_those_of_jemalloc() {
        let mut classes = Vec::from_iter((1..=1280).filter_map(size_class));
        classes.dedup();
        let small = [8, 16, 32, 48, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384, 448, 512];
        assert_eq!(classes, [&small[..], &[640, 768, 896, 1024, 1280]].concat());
        assert_eq!(size_class((14 << 10) + 1), Some(16 << 10));
    }

    #[test]
    fn no_growth_gets_less_than_it_requires() {
        let near_powers = (0..usize::BITS).flat_map(|bits| [(1 << bits) - 1, 1 << bits]);
        let edges = Vec::from_iter(near_powers.chain([usize::MAX / 3 * 2, usize::MAX - 1]));
        for &capacity in &edges {
            for &size in &edges {
                let growth = Growth::new(capacity, capacity, capacity + 1, size);
                assert!(JemallocClasses::next_capacity(growth) > capacity, "{growth:?}");
            }
        }
    }
}
