//! The memory behind a vector. This module does not know which slots hold elements. It is the only
//! caller of the allocator, and tells the [observer](crate::watch) what becomes of each block.

mod block;

use core::convert::Infallible;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::panic::UnwindSafe;
use core::ptr::{self, NonNull};

use allocator_api2::alloc::Allocator;

use self::block::{Failure, GrownShared, RawBlock, Request, cold_path, detached};
use crate::TryReserveError;
use crate::allocator::is_global_block;
use crate::policy::{Cause, GrowthPolicy};
use crate::watch::{self, Element, Ending, Watch, tell};

/// Room for `capacity` elements, freed on drop.
///
/// **Block invariant.** The pointer is aligned for `T`. If `T` is zero-sized, the block's capacity is
/// 0. If the capacity is not 0, the pointer is to a live block of `allocator`, the layout of
/// `[T; capacity]` fits that block, and this buffer alone owns it.
pub(crate) struct Buffer<T, A: Allocator> {
    block: RawBlock,
    allocator: A,
    elements: PhantomData<T>,
}

// SAFETY: by the block invariant the pointer is unshared, as in a `Box<[T], A>`.
unsafe impl<T: Send, A: Allocator + Send> Send for Buffer<T, A> {}
// SAFETY: as for `Send`; nothing is written through `&Buffer`.
unsafe impl<T: Sync, A: Allocator + Sync> Sync for Buffer<T, A> {}
impl<T: UnwindSafe, A: Allocator + UnwindSafe> UnwindSafe for Buffer<T, A> {}

impl<T, A: Allocator> Buffer<T, A> {
    const ELEMENT: &'static Element = &Element::of::<T>();
    const EMPTY: RawBlock = RawBlock::empty(NonNull::<T>::dangling().cast());

    #[inline(always)]
    pub(crate) const fn new_in(allocator: A) -> Self {
        Self { block: Self::EMPTY, allocator, elements: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn with_capacity_in(capacity: usize, allocator: A) -> Self {
        Self::allocate(capacity, allocator, Request::Plain)
    }

    /// A buffer whose every byte is zero.
    #[inline]
    pub(crate) fn zeroed_in(capacity: usize, allocator: A) -> Self {
        Self::allocate(capacity, allocator, Request::Zeroed)
    }

    /// A buffer for elements that move here from another allocator's block. The observer does not count
    /// a growth.
    #[inline]
    pub(crate) fn replacement_in(capacity: usize, allocator: A) -> Self {
        Self::allocate(capacity, allocator, Request::Replacement)
    }

    #[inline(always)]
    fn allocate(capacity: usize, allocator: A, request: Request) -> Self {
        if capacity == 0 || const { size_of::<T>() == 0 } {
            return Self::new_in(allocator);
        }
        let is_zeroed = matches!(request, Request::Zeroed);
        let block = RawBlock::allocate(Self::ELEMENT, capacity, is_zeroed, &allocator);
        Self::announced(block, allocator, request)
    }

    /// Takes ownership of a first block, and then tells the observer about it.
    #[inline(always)]
    fn announced(block: RawBlock, allocator: A, request: Request) -> Self {
        let buffer = Self { block, allocator, elements: PhantomData };
        tell!(block.announce(Self::ELEMENT, request));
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
        Self::announced(Self::block_of(start, capacity), allocator, Request::Replacement)
    }

    /// Takes over a block that std has just allocated for this vector. The observer counts a growth.
    ///
    /// # Safety
    /// As for [`from_raw_parts_in`](Self::from_raw_parts_in).
    #[inline]
    pub(crate) unsafe fn made_by_std(start: NonNull<T>, capacity: usize, allocator: A) -> Self {
        Self::announced(Self::block_of(start, capacity), allocator, Request::Plain)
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

    /// Tells the observer that a new vector takes the block of one that has ended.
    #[inline(always)]
    pub(crate) fn revive(&mut self) {
        tell!(self.adopt(RawBlock::new(self.block.start, self.block.capacity())));
    }

    #[inline]
    fn adopt(&mut self, block: RawBlock) {
        let old = mem::replace(&mut self.block, block);
        tell!(old.release(Self::ELEMENT));
        tell!(block.announce(Self::ELEMENT, Request::Replacement));
    }

    /// Gives up the block, with `len` elements in it, without freeing it.
    #[inline]
    pub(crate) fn into_raw_parts(self, len: usize, ending: Ending) -> (NonNull<T>, usize, A) {
        self.retire(len, ending);
        tell!(self.block.release(Self::ELEMENT));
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

    /// Records that the length has been `len`, and tells the observer that it is about to fall. The
    /// vector calls this before it lowers its length. Without an observer it does nothing.
    #[inline(always)]
    pub(crate) fn note_peak_len(&mut self, len: usize) {
        tell!({
            self.block.note_peak_len(len);
            if self.block.capacity() != 0 {
                watch::falling(Self::ELEMENT, self.block.usage(len));
            }
        });
    }

    /// The greatest length given to [`note_peak_len`](Self::note_peak_len), if there is an observer.
    pub(crate) fn peak_len(&self) -> usize {
        self.block.peak_len()
    }

    /// Tells the observer that the length has fallen in one step, as by `truncate` or `retain`.
    #[inline(always)]
    pub(crate) fn cut(&self) {
        tell!(watch::cut(self.block.start.addr().get()));
    }

    /// Tells the observer that the user has borrowed the spare capacity after the first `len` slots.
    #[inline(always)]
    pub(crate) fn spare_lent(&self, len: usize) {
        tell!(watch::spare_lent(Self::ELEMENT, self.block.usage(len)));
    }

    /// Tells the observer that inserting or removing `edited` elements at `index` has moved the `tail`
    /// elements after them.
    #[inline(always)]
    pub(crate) fn shifted(&self, index: usize, edited: usize, tail: usize) {
        tell!(watch::shifted(Self::ELEMENT, index, edited, tail));
    }

    /// Tells the observer that the vector was collected from an iterator of type `I`.
    #[inline(always)]
    pub(crate) fn collected<I>(&self) {
        tell!(watch::collected(self.block.start.addr().get(), core::any::type_name::<I>()));
    }

    /// Tells the observer that the vector ends with `len` elements. The block may outlive it.
    #[inline(always)]
    pub(crate) fn retire(&self, len: usize, ending: Ending) {
        tell!(self.block.retire(Self::ELEMENT, len, ending));
    }

    /// Makes room for `additional` elements after the first `len`.
    ///
    /// # Safety
    /// `len` is at most the capacity.
    #[inline(always)]
    pub(crate) unsafe fn reserve<P: GrowthPolicy>(&mut self, len: usize, additional: usize) {
        if additional > self.capacity() - len {
            cold_path();
            // SAFETY: the caller promises `len <= capacity`, and the test shows that `additional` does
            // not fit.
            let Ok(()) = unsafe { self.grow::<P, Infallible>(len, additional) };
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
            // SAFETY: the caller promises `len <= capacity`, and the test shows that `additional` does
            // not fit.
            return unsafe { self.grow::<P, _>(len, additional) };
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
        if P::IS_CHOSEN_AT_RUN_TIME || count == 0 || const { size_of::<T>() == 0 } {
            // SAFETY: no capacity is below 0.
            return unsafe { self.try_reserve::<P>(0, count) };
        }
        let watch = Watch::new(|| self.block.usage(0));
        // SAFETY: the empty block meets the block invariant, and has no room for `count`.
        self.block =
            unsafe { Self::EMPTY.grown::<P, A, _>(Self::ELEMENT, 0, count, &self.allocator) }?;
        tell!(watch.grown(Self::ELEMENT, self.block.usage(0), Cause::of::<P>()));
        Ok(())
    }

    /// Makes room for one more element in a buffer whose every slot is taken.
    #[cfg_attr(feature = "stats", inline(never))]
    #[cfg_attr(not(any(feature = "stats", unoptimised)), inline(always))]
    pub(crate) fn grow_full<P: GrowthPolicy>(&mut self) {
        let len = self.block.capacity();
        let watch = Watch::new(|| self.block.usage(len));
        // SAFETY: the block invariant holds.
        self.block = unsafe { Self::grown_by_one::<P>(self.block, detached(&self.allocator)) };
        tell!(watch.grown(Self::ELEMENT, self.block.usage(len), Cause::of::<P>()));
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

    /// # Safety
    /// `len` is at most the capacity, and `len + additional` exceeds it.
    #[inline(always)]
    unsafe fn grow<P: GrowthPolicy, E: Failure>(
        &mut self,
        len: usize,
        additional: usize,
    ) -> Result<(), E> {
        // SAFETY: the block invariant holds, and the caller upholds the conditions on `len` and
        // `additional`.
        unsafe { self.block.grow::<P, A, E>(Self::ELEMENT, len, additional, &self.allocator) }
    }

    /// Lowers the capacity to `capacity`, if that is lower. The slots beyond it are lost.
    #[inline]
    pub(crate) fn shrink_to(&mut self, len: usize, capacity: usize) {
        debug_assert!(len <= capacity);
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
