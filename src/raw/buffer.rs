//! The owner of a block, which knows the element type.

use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::panic::UnwindSafe;
use core::ptr::{self, NonNull};

use allocator_api2::alloc::Allocator;

use super::IS_WATCHED;
use super::allocation::detached;
use super::block::RawBlock;
use super::element::Element;
use super::notice::{Ending, Notice};
use super::tell::tell;
use crate::TryReserveError;
use crate::allocator::is_global_block;
use crate::policy::Cause;

/// Room for `capacity` elements, freed on drop.
///
/// **Block invariant.** The pointer is aligned for `T`. If `T` is zero-sized, the block's capacity is
/// 0. If the capacity is not 0, the pointer is to a live block of `allocator`, the layout of
/// `[T; capacity]` fits that block, and this buffer alone owns it.
pub(crate) struct Buffer<T, A: Allocator> {
    pub(super) block: RawBlock,
    pub(super) allocator: A,
    elements: PhantomData<T>,
}

/// What a buffer's first block is for.
#[derive(Clone, Copy)]
enum FirstBlock {
    Uninitialised,
    Zeroed,
    /// Its elements already had a block, here or elsewhere.
    Adopted,
}

// SAFETY: by the block invariant the pointer is unshared, as in a `Box<[T], A>`.
unsafe impl<T: Send, A: Allocator + Send> Send for Buffer<T, A> {}
// SAFETY: as for `Send`; nothing is written through `&Buffer`.
unsafe impl<T: Sync, A: Allocator + Sync> Sync for Buffer<T, A> {}
impl<T: UnwindSafe, A: Allocator + UnwindSafe> UnwindSafe for Buffer<T, A> {}

impl<T, A: Allocator> Buffer<T, A> {
    pub(super) const ELEMENT: &'static Element = &Element::of::<T>();
    pub(super) const EMPTY: RawBlock = RawBlock::new(NonNull::<T>::dangling().cast(), 0);

    #[inline(always)]
    pub(crate) const fn new_in(allocator: A) -> Self {
        Self { block: Self::EMPTY, allocator, elements: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn with_capacity_in(capacity: usize, allocator: A) -> Self {
        Self::allocate(capacity, allocator, FirstBlock::Uninitialised)
    }

    /// A buffer whose every byte is zero.
    #[inline]
    pub(crate) fn zeroed_in(capacity: usize, allocator: A) -> Self {
        Self::allocate(capacity, allocator, FirstBlock::Zeroed)
    }

    /// A buffer for elements that move here from another allocator's block, which is no growth.
    #[inline]
    pub(crate) fn replacement_in(capacity: usize, allocator: A) -> Self {
        Self::allocate(capacity, allocator, FirstBlock::Adopted)
    }

    #[inline(always)]
    fn allocate(capacity: usize, allocator: A, first: FirstBlock) -> Self {
        if capacity == 0 || const { size_of::<T>() == 0 } {
            return Self::new_in(allocator);
        }
        let is_zeroed = matches!(first, FirstBlock::Zeroed);
        let block = RawBlock::allocate(Self::ELEMENT, capacity, is_zeroed, &allocator);
        Self::owning(block, allocator, first)
    }

    #[inline(always)]
    fn owning(block: RawBlock, allocator: A, first: FirstBlock) -> Self {
        let buffer = Self { block, allocator, elements: PhantomData };
        if IS_WATCHED {
            buffer.tell(match first {
                FirstBlock::Adopted => Notice::Adopted,
                _ => Notice::Resized { old: Self::EMPTY, len: 0, cause: Cause::Exact },
            });
        }
        buffer
    }

    /// # Safety
    /// The arguments meet the block invariant, except that a zero-sized `T` may have any capacity.
    #[inline]
    pub(crate) unsafe fn from_raw_parts_in(
        start: NonNull<T>,
        capacity: usize,
        allocator: A,
    ) -> Self {
        Self::owning(Self::block_of(start, capacity), allocator, FirstBlock::Adopted)
    }

    /// Takes over a block that std has just allocated for this vector, which is a growth.
    ///
    /// # Safety
    /// As for [`from_raw_parts_in`](Self::from_raw_parts_in).
    #[inline]
    pub(crate) unsafe fn made_by_std(start: NonNull<T>, capacity: usize, allocator: A) -> Self {
        Self::owning(Self::block_of(start, capacity), allocator, FirstBlock::Uninitialised)
    }

    #[inline(always)]
    fn block_of(start: NonNull<T>, capacity: usize) -> RawBlock {
        debug_assert!(start.is_aligned());
        RawBlock::new(start.cast(), if const { size_of::<T>() == 0 } { 0 } else { capacity })
    }

    /// Whether to lend the block to std's `Vec` for `count` more elements. If this is true and there is
    /// room for them, then it is [a global block](is_global_block).
    #[inline(always)]
    pub(crate) fn is_worth_lending(&self, count: usize) -> bool {
        is_global_block::<A>(self.block.start, count.wrapping_mul(const { size_of::<T>() }))
    }

    /// Takes the block that std's `Vec` has put in the place of ours.
    ///
    /// # Safety
    /// Ours was [a global block](is_global_block), and the global allocator has enlarged it to this one.
    #[inline]
    pub(crate) unsafe fn follow(&mut self, start: NonNull<T>, capacity: usize) {
        self.adopt(Self::block_of(start, capacity));
    }

    /// Starts a new vector in the block of one that has ended.
    #[inline(always)]
    pub(crate) fn revive(&mut self) {
        if IS_WATCHED {
            self.adopt(RawBlock::new(self.block.start, self.block.capacity()));
        }
    }

    #[inline]
    fn adopt(&mut self, block: RawBlock) {
        let old = mem::replace(&mut self.block, block);
        tell!(Self::ELEMENT, old, Notice::Released);
        tell!(Self::ELEMENT, block, Notice::Adopted);
    }

    /// Gives up the block, with `len` elements in it, without freeing it.
    #[inline]
    pub(crate) fn into_raw_parts(self, len: usize, ending: Ending) -> (NonNull<T>, usize, A) {
        tell!(Self::ELEMENT, self.block, Notice::Ended { len, ending });
        tell!(Self::ELEMENT, self.block, Notice::Released);
        let (start, capacity) = (self.start(), self.capacity());
        (start, capacity, self.into_allocator())
    }

    #[inline]
    fn into_allocator(self) -> A {
        // SAFETY: the buffer is never dropped, so the allocator moves out and is not duplicated.
        unsafe { ptr::read(&ManuallyDrop::new(self).allocator) }
    }

    /// Allocates a block of zero bytes, for a new owner that frees its pointer whatever the size. A
    /// dangling pointer will not do, because an allocator may only be given back its own pointers.
    pub(crate) fn allocate_empty(&self) -> NonNull<T> {
        let layout = core::alloc::Layout::new::<[T; 0]>();
        let block = self.allocator.allocate(layout);
        block.unwrap_or_else(|_| TryReserveError::AllocError { layout }.raise()).cast()
    }

    #[inline(always)]
    pub(crate) const fn start(&self) -> NonNull<T> {
        // SAFETY: both types are a thin non-null pointer. Unlike `NonNull::cast`, a transmute does not
        // add a function for each `T` to an unoptimised build.
        unsafe { mem::transmute(self.block.start) }
    }

    #[inline(always)]
    pub(crate) const fn capacity(&self) -> usize {
        if const { size_of::<T>() == 0 } { usize::MAX } else { self.block.capacity() }
    }

    #[inline(always)]
    pub(crate) const fn allocator(&self) -> &A {
        &self.allocator
    }

    /// Tells the counters and the profiler, if this build has them.
    #[inline(always)]
    pub(crate) fn tell(&self, notice: Notice) {
        tell!(Self::ELEMENT, self.block, notice);
    }

    /// Records that the length has been `len`. The vector calls this before it lowers its length.
    #[inline(always)]
    pub(crate) fn note_peak_len(&mut self, len: usize) {
        if IS_WATCHED {
            self.block.note_peak_len(len);
            self.tell(Notice::Falling { len });
        }
    }

    /// The greatest length given to [`note_peak_len`](Self::note_peak_len), in a watched build.
    pub(crate) fn peak_len(&self) -> usize {
        self.block.peak_len()
    }

    /// Lowers the capacity to `capacity`, if that is lower. The slots beyond it are lost.
    #[inline]
    pub(crate) fn shrink_to(&mut self, len: usize, capacity: usize) {
        // SAFETY: the block invariant holds.
        unsafe { self.block.shrink(Self::ELEMENT, len, capacity, Self::EMPTY, &self.allocator) }
    }
}

impl<T, A: Allocator, const N: usize> Buffer<[T; N], A> {
    /// The same block, as a buffer of the arrays' elements.
    pub(crate) fn into_flattened(self) -> Buffer<T, A> {
        // The block invariant carries over: `[[T; N]; c]` and `[T; c * N]` have the same layout, and if
        // that has no bytes, both blocks have the capacity 0.
        Buffer {
            block: self.block.split_slots(N),
            allocator: self.into_allocator(),
            elements: PhantomData,
        }
    }
}

impl<T, A: Allocator> Drop for Buffer<T, A> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the block invariant holds, and nothing uses the block after this.
        unsafe { self.block.free(Self::ELEMENT, detached(&self.allocator)) }
    }
}
