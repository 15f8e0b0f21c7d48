//! What the model runs on.

use core::alloc::Layout;

use super::elements::Element;
use crate::allocator::Allocator;
use crate::policy::Growth;
use crate::{GoVec, GrowthPolicy};

pub type Ours<T, S> = GoVec<T, <S as Rig>::Policy, <S as Rig>::Allocator>;

/// The policy and the allocator under test, and what is known about them.
pub trait Rig {
    type Policy: GrowthPolicy;
    type Allocator: Allocator + Clone;

    fn allocator(&self) -> Self::Allocator;

    /// The answer that the policy should give.
    fn expected(&self, growth: Growth) -> usize;

    /// Does what `govec![element; count]` does. The macro itself needs a `ConstAllocator`.
    fn repeat<T: Clone>(&self, element: T, count: usize) -> Ours<T, Self> {
        let mut vec = GoVec::with_capacity_in(count, self.allocator());
        vec.resize(count, element);
        vec
    }

    /// Does what `items.collect()` does. `collect` itself needs a `ConstAllocator`.
    fn collect<T: Element>(&self, items: impl Iterator<Item = T>) -> Ours<T, Self> {
        let mut vec = GoVec::new_in(self.allocator());
        vec.extend(items);
        vec
    }

    /// Panics unless this is the allocator's only live block. A size of 0 means that there should be
    /// none.
    fn check_block(&self, _start: *const u8, _layout: Layout) {}
}
