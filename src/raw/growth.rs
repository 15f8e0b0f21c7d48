//! A growth, from top to bottom.
//!
//! Every growth by the policy ends in [`RawBlock::grown`], which asks it and then the allocator. The
//! ways there differ only in how much is compiled for each element type:
//!
//! - `reserve` goes by `grow` to `grown_shared`, a copy of `grown` that all element types share.
//! - `push` goes by `grow_full` to `grown_by_one`, which has its own copy for a first block, and
//!   otherwise calls `grown_shared`.
//! - `collect` has its own copy for a first block, in `try_reserve_first`.
//!
//! In a watched build all three take the way of `reserve`.
//!
//! `P::specialized` picks the `grown_shared` of `P` itself, unless `P` is chosen at run time. It then
//! picks that of the chosen type. To look the choice up inside one copy instead costs 16 to 35
//! instructions at each growth.

use core::alloc::Layout;
use core::convert::Infallible;
use core::hint;
use core::marker::PhantomData;
use core::ptr::NonNull;

use allocator_api2::alloc::Allocator;

use super::IS_WATCHED;
use super::allocation::{Failure, detached};
use super::block::RawBlock;
use super::buffer::Buffer;
use super::element::Element;
use crate::TryReserveError::{self, CapacityOverflow};
use crate::allocator::{Allocated, is_global, relocate};
use crate::policy::{Growth, GrowthPolicy, PerPolicy};

impl<T, A: Allocator> Buffer<T, A> {
    /// Makes room for `additional` elements after the first `len`.
    ///
    /// # Safety
    /// `len` is at most the capacity.
    #[inline(always)]
    pub(crate) unsafe fn reserve<P: GrowthPolicy>(&mut self, len: usize, additional: usize) {
        if additional > self.capacity() - len {
            cold_path();
            // SAFETY: the block invariant holds, and the test shows that `additional` does not fit.
            let Ok(()) = unsafe {
                self.block.grow::<P, A, Infallible>(Self::ELEMENT, len, additional, &self.allocator)
            };
        }
    }

    /// [`reserve`](Self::reserve), but a failure is returned as an error.
    ///
    /// # Safety
    /// `len` is at most the capacity.
    #[inline(always)]
    pub(crate) unsafe fn try_reserve<P: GrowthPolicy>(
        &mut self,
        len: usize,
        additional: usize,
    ) -> Result<(), TryReserveError> {
        if additional > self.capacity() - len {
            cold_path();
            // SAFETY: the block invariant holds, and the test shows that `additional` does not fit.
            return unsafe {
                self.block.grow::<P, A, _>(Self::ELEMENT, len, additional, &self.allocator)
            };
        }
        Ok(())
    }

    /// [`try_reserve`](Self::try_reserve) for a buffer that has no block. It is inlined, because
    /// `collect` nearly always grows.
    #[inline(always)]
    pub(crate) fn try_reserve_first<P: GrowthPolicy>(
        &mut self,
        count: usize,
    ) -> Result<(), TryReserveError> {
        debug_assert!(self.block.capacity() == 0);
        if IS_WATCHED || P::IS_CHOSEN_AT_RUN_TIME || count == 0 || const { size_of::<T>() == 0 } {
            // SAFETY: no capacity is below 0.
            return unsafe { self.try_reserve::<P>(0, count) };
        }
        // SAFETY: the empty block meets the block invariant, and has no room for `count`.
        self.block =
            unsafe { Self::EMPTY.grown::<P, A, _>(Self::ELEMENT, 0, count, &self.allocator) }?;
        Ok(())
    }

    /// Makes room for one more element in a buffer whose every slot is taken.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn grow_full<P: GrowthPolicy>(&mut self) {
        if IS_WATCHED {
            // SAFETY: the length that is passed is the capacity.
            return unsafe { self.reserve::<P>(self.capacity(), 1) };
        }
        // SAFETY: the block invariant holds.
        self.block = unsafe { Self::grown_by_one::<P>(self.block, detached(&self.allocator)) };
    }

    /// The only part of a push's growth that is compiled for each `T`. It knows the size of the first
    /// block, which is all that most vectors get. Inlined, it would make `push` too long to inline.
    ///
    /// It is not `#[cold]`. A loop of pushes then ends in the test for room, which runs faster.
    ///
    /// # Safety
    /// The block invariant holds for `block` and `allocator`.
    #[inline(never)]
    unsafe fn grown_by_one<P: GrowthPolicy>(block: RawBlock, allocator: &A) -> RawBlock {
        let (element, len) = (Self::ELEMENT, block.capacity());
        if len == 0 && !P::IS_CHOSEN_AT_RUN_TIME {
            // SAFETY: the empty block meets the block invariant, and has no room.
            let Ok(first) =
                unsafe { Self::EMPTY.grown::<P, A, Infallible>(element, 0, 1, allocator) };
            return first;
        }
        let grown = if block.is_short(element) {
            P::specialized::<GrownShared<A, Infallible, true>>()
        } else {
            P::specialized::<GrownShared<A, Infallible, false>>()
        };
        // SAFETY: the caller's promise, and a full block has no room for one more.
        let Ok(grown) = unsafe { grown(block, element, len, 1, allocator) };
        grown
    }
}

impl RawBlock {
    /// Grows the block for `additional` elements after the first `len`. In a watched build every growth
    /// takes this way.
    ///
    /// An optimised build that is not watched must inline this function, or a loop of appends would
    /// give away the vector's address and keep the length in memory. Other builds share one copy among
    /// all element types.
    ///
    /// # Safety
    /// As for [`grown`](Self::grown).
    #[cfg_attr(feature = "stats", inline(never))]
    #[cfg_attr(not(any(feature = "stats", unoptimised)), inline(always))]
    unsafe fn grow<P: GrowthPolicy, A: Allocator, E: Failure>(
        &mut self,
        element: &'static Element,
        len: usize,
        additional: usize,
        allocator: &A,
    ) -> Result<(), E> {
        #[cfg(feature = "stats")]
        let resizing = super::tell::Resizing::begin(element, *self);
        let grown = P::specialized::<GrownShared<A, E, false>>();
        // SAFETY: the caller upholds the same contract.
        *self = unsafe { grown(*self, element, len, additional, detached(allocator)) }?;
        #[cfg(feature = "stats")]
        resizing.end(self, len, crate::policy::Cause::of::<P>());
        Ok(())
    }

    /// Whether it is a block of few and small elements, or none.
    #[inline(always)]
    fn is_short(self, element: &Element) -> bool {
        (self.capacity() < 4096) & (element.size.wrapping_sub(1) < 1024)
    }

    /// The copies of [`grown`](Self::grown) that all element types share. With `IS_SHORT_PUSH` the
    /// compiler can see that no product overflows, and drops those checks and the policy's other cases.
    ///
    /// # Safety
    /// As for that function. With `IS_SHORT_PUSH`, the block [is short](Self::is_short), `len` is its
    /// capacity, and `additional` is 1.
    #[inline(never)]
    unsafe fn grown_shared<P: GrowthPolicy, A: Allocator, E: Failure, const IS_SHORT_PUSH: bool>(
        self,
        element: &'static Element,
        len: usize,
        additional: usize,
        allocator: &A,
    ) -> Result<Self, E> {
        // SAFETY: the caller's promises.
        unsafe {
            if IS_SHORT_PUSH {
                hint::assert_unchecked(self.is_short(element));
                self.grown::<P, A, E>(element, self.capacity(), 1, allocator)
            } else {
                self.grown::<P, A, E>(element, len, additional, allocator)
            }
        }
    }

    /// Asks the policy and the allocator, and returns the block that replaces `self`. After an error
    /// or a panic, `self` is still the valid one.
    ///
    /// Each caller gets its own copy, from which the compiler removes what that caller cannot need.
    ///
    /// # Safety
    /// The block invariant holds, and `len + additional` exceeds the vector's capacity.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn grown<P: GrowthPolicy, A: Allocator, E: Failure>(
        self,
        element: &'static Element,
        len: usize,
        additional: usize,
        allocator: &A,
    ) -> Result<Self, E> {
        let (size, old_capacity) = (element.size, self.capacity());
        // A vector of zero-sized elements has the capacity `usize::MAX`, so needing more is an
        // overflow.
        if size == 0 || additional > usize::MAX - len {
            return Err(E::of(CapacityOverflow));
        }
        debug_assert!(len <= old_capacity && additional > old_capacity - len);
        let Some(capacity) = Growth::new(len, old_capacity, len + additional, size).resolve::<P>()
        else {
            return Err(E::of(CapacityOverflow));
        };
        // SAFETY: `resolve` answered within the limit of a block, and at least `len + additional`, which
        // exceeds the old capacity. By the block invariant the old layout fits a live block of
        // `allocator`, unless the capacity is 0.
        let (new, block) = unsafe {
            let (old, new) = (|| element.array(old_capacity), element.array(capacity));
            hint::assert_unchecked(old_capacity * size < capacity * size);
            match old_capacity {
                0 => (new, allocator.allocate(new)),
                _ => (new, grow_or_copy(allocator, self.start, old(), new)),
            }
        };
        Self::from_result(block, new, capacity)
    }
}

/// Picks the copy of [`RawBlock::grown_shared`] for a policy. For a policy that is chosen at run time,
/// that is the copy for the chosen policy.
struct GrownShared<A, E, const IS_SHORT_PUSH: bool>(PhantomData<(A, E)>);

impl<A: Allocator, E: Failure, const IS_SHORT_PUSH: bool> PerPolicy
    for GrownShared<A, E, IS_SHORT_PUSH>
{
    type Item = unsafe fn(RawBlock, &'static Element, usize, usize, &A) -> Result<RawBlock, E>;

    #[inline(always)]
    fn of<P: GrowthPolicy>() -> Self::Item {
        RawBlock::grown_shared::<P, A, E, IS_SHORT_PUSH>
    }
}

/// Whether a block of the global allocator grows to this size faster by a copy than by `realloc`.
///
/// The sizes come from how glibc works:
///
/// - Its smallest block has 24 bytes, so up to that size `realloc` has nothing to do.
/// - Its per-thread cache serves up to 1 KiB quickly, but a cached block can seldom grow in place.
/// - Before `realloc` moves a block to 1 KiB or more, it merges all small free blocks.
///
/// That merge slows every later `malloc`. So a growth to just under 1 KiB is left to `realloc`, which
/// tends to put the block in front of free space that it can grow into.
#[inline(always)]
fn is_quicker_to_copy(bytes: usize) -> bool {
    cfg!(all(target_os = "linux", target_env = "gnu")) && matches!(bytes, 25..=512 | 1024)
}

/// [`Allocator::grow`], except that small blocks of the global allocator are allocated anew and copied.
/// glibc's `malloc` and `free` use a per-thread cache that its `realloc` bypasses, which matters
/// because Go grows in many small steps.
///
/// # Safety
/// As for `Allocator::grow`.
#[inline(always)]
unsafe fn grow_or_copy<A: Allocator>(
    allocator: &A,
    block: NonNull<u8>,
    old: Layout,
    new: Layout,
) -> Allocated {
    if is_quicker_to_copy(new.size()) && is_global::<A>() {
        // SAFETY: the caller upholds the contract of `Allocator::grow`, which covers that of
        // `relocate`.
        unsafe { relocate(allocator, block, old, new) }
    } else {
        // SAFETY: the caller upholds the contract of `Allocator::grow`.
        unsafe { allocator.grow(block, old, new) }
    }
}

/// Marks the branch that calls it as cold. `#[cold]` on the growth function itself would also make the
/// compiler optimise that function for size.
#[cold]
#[inline(always)]
fn cold_path() {}
