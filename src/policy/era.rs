//! Go's growth rule as a run-time value.

use core::fmt;
use core::str::FromStr;

use super::rounding::largest_headerless;
use super::{Block, Branch, Era, Growth, ParseEraError, Release, Word, formula};

/// Each step of one append. [`Era::explain`] and [`Named::explain`](super::Named::explain) make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// The case of the formula that applies.
    pub branch: Branch,
    /// The formula's result, in elements.
    pub target: usize,
    /// The block that holds `target` elements. `None` if nothing is allocated, or if their size
    /// overflows `usize`.
    pub block: Option<Block>,
    /// The capacity after the append.
    pub new_capacity: usize,
    /// The floor of a name such as `1.22-from-16`, if it raised the capacity.
    pub floor: Option<usize>,
}

impl Era {
    /// The formula before rounding, in elements: Go's `nextslicecap`.
    #[inline]
    pub const fn target(self, growth: Growth) -> usize {
        formula::target(self, growth).1
    }

    /// The block that Go allocates for `bytes`, with this target's word size.
    #[inline]
    pub const fn block(self, bytes: usize, has_pointers: bool) -> Block {
        Block::new(self, bytes, has_pointers, Word::NATIVE)
    }

    /// The usable bytes of that block, never fewer than `bytes`: Go's `roundupsize`.
    #[inline]
    pub const fn round_up(self, bytes: usize, has_pointers: bool) -> usize {
        self.block(bytes, has_pointers).usable_bytes()
    }

    /// The capacity after the append, never below `growth.required`: Go's `growslice`.
    #[inline(always)]
    pub const fn next_capacity(self, growth: Growth) -> usize {
        // A fast path. Most growths are one push onto a small, full vector, and double it to a
        // power of two bytes. Every such size from 8 on is a size class, so nothing needs rounding
        // unless the block has a header. Blocks of up to 128 bytes have no header on any target.
        // The limits on the capacity and the size keep their product from overflowing.
        let Growth { capacity, required, element_size, has_pointers, .. } = growth;
        if capacity < self.threshold_for(growth)
            && capacity < 4096
            && required == capacity + 1
            && matches!(element_size, 1..=1024)
        {
            let target = if capacity == 0 { 1 } else { 2 * capacity };
            let bytes = target * element_size;
            let is_power_from_8 = bytes & ((bytes - 1) | 7) == 0;
            if is_power_from_8
                && (!has_pointers || bytes <= const { largest_headerless(Word::Bits32) })
            {
                return target;
            }
        }
        self.fit(formula::target(self, growth).1, growth).1
    }

    /// [`next_capacity`](Self::next_capacity) with its intermediate results.
    ///
    /// ```
    /// use govec::policy::{Block, Branch, Era, Growth};
    ///
    /// let steps = Era::Go1_22.explain(Growth::new(64, 64, 65, 8).with_pointers(true));
    /// assert_eq!((steps.branch, steps.target), (Branch::Double, 128));
    /// assert!(matches!(steps.block, Some(Block::SizeClass { class: 1152, header: 8, .. })));
    /// assert_eq!(steps.new_capacity, 143);
    /// ```
    #[inline]
    pub const fn explain(self, growth: Growth) -> Explanation {
        let (branch, target) = formula::target(self, growth);
        self.explain_from(branch, target, growth)
    }

    /// The steps that follow the choice of a target.
    #[inline]
    pub(super) const fn explain_from(
        self,
        branch: Branch,
        target: usize,
        growth: Growth,
    ) -> Explanation {
        let (block, new_capacity) = self.fit(target, growth);
        Explanation { branch, target, block, new_capacity, floor: None }
    }

    /// The block for `target` elements, and how many it really holds.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) const fn fit(self, target: usize, growth: Growth) -> (Option<Block>, usize) {
        match target.checked_mul(growth.element_size) {
            Some(bytes @ 1..) if !growth.fits() => {
                let block = Block::new(self, bytes, growth.has_pointers, growth.word);
                // Doubling mostly fills its block, and then needs no division.
                let usable = block.usable_bytes();
                (Some(block), if usable == bytes { target } else { usable / growth.element_size })
            }
            _ => (None, target),
        }
    }
}

/// Prints the range of releases, as in `Go 1.18-1.21`.
impl fmt::Display for Era {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, last) = self.releases().into_inner();
        f.pad(&alloc::format!("Go 1.{first}-1.{last}"))
    }
}

/// Reads the era of a release, in any form that [`Release`] reads.
impl FromStr for Era {
    type Err = ParseEraError;

    fn from_str(release: &str) -> Result<Self, ParseEraError> {
        release.parse().map(Release::era)
    }
}
