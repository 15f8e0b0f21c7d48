//! The block behind a vector. It knows nothing of which slots are live, is the only caller of the
//! allocator, and tells the [observer](crate::observer) what becomes of each block.

mod block;

use core::convert::Infallible;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::panic::UnwindSafe;
use core::ptr::{self, NonNull};

use allocator_api2::alloc::Allocator;

use self::block::{Failure, RawBlock, Request, detached, rarely};
use crate::TryReserveError;
use crate::observer::{self, Element, Ending, tell};
use crate::policy::GrowthPolicy;

/// Room for `capacity` elements, freed on drop.
///
/// **Block invariant.** The pointer is aligned for `T`. If `T` is zero-sized the block's capacity
/// is 0. Otherwise, unless it is 0, the pointer is a live block of `allocator` that the layout of
/// `[T; capacity]` fits, and this buffer alone owns it.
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

    #[inline]
    pub(crate) const fn new_in(allocator: A) -> Self {
        Self { block: Self::EMPTY, allocator, elements: PhantomData }
    }

    #[inline]
    pub(crate) fn with_capacity_in(capacity: usize, allocator: A) -> Self {
        Self::allocate(capacity, allocator, Request::Plain)
    }

    /// A buffer whose every byte is zero.
    #[inline]
    pub(crate) fn zeroed_in(capacity: usize, allocator: A) -> Self {
        Self::allocate(capacity, allocator, Request::Zeroed)
    }

    /// A buffer that takes the place of another allocator's block, which makes it no growth.
    #[inline]
    pub(crate) fn replacement_in(capacity: usize, allocator: A) -> Self {
        Self::allocate(capacity, allocator, Request::Replacement)
    }

    #[inline(always)]
    fn allocate(capacity: usize, allocator: A, request: Request) -> Self {
        let block = Self::EMPTY.allocate(Self::ELEMENT, capacity, request, &allocator);
        Self::announced(block, allocator, request)
    }

    #[inline]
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
        Self::announced(Self::extent_of(start, capacity), allocator, Request::Replacement)
    }

    /// A block that std has just allocated for this vector, which makes it a growth.
    ///
    /// # Safety
    /// As for [`from_raw_parts_in`](Self::from_raw_parts_in).
    #[inline]
    pub(crate) unsafe fn made_by_std(start: NonNull<T>, capacity: usize, allocator: A) -> Self {
        Self::announced(Self::extent_of(start, capacity), allocator, Request::Plain)
    }

    #[inline]
    fn extent_of(start: NonNull<T>, capacity: usize) -> RawBlock {
        debug_assert!(start.is_aligned());
        RawBlock::new(start.cast(), if size_of::<T>() == 0 { 0 } else { capacity })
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

    /// A new block of no bytes, for an owner that frees its pointer whatever the size. An allocator
    /// may only be given pointers of its own.
    pub(crate) fn allocate_empty(&self) -> NonNull<T> {
        let layout = core::alloc::Layout::new::<[T; 0]>();
        let block = self.allocator.allocate(layout);
        block.unwrap_or_else(|_| TryReserveError::AllocError { layout }.raise()).cast()
    }

    #[inline]
    pub(crate) const fn start(&self) -> NonNull<T> {
        // SAFETY: a cast keeps the address, which is not null. Unlike `NonNull::cast`, this makes
        // no function for each `T` in an unoptimised build.
        unsafe { core::mem::transmute(self.block.start) }
    }

    #[inline]
    pub(crate) const fn capacity(&self) -> usize {
        if const { size_of::<T>() == 0 } { usize::MAX } else { self.block.capacity() }
    }

    #[inline]
    pub(crate) const fn allocator(&self) -> &A {
        &self.allocator
    }

    /// Notes that the first `len` slots have been in use. The owner calls it before its length
    /// falls. Without an observer it does nothing.
    #[inline(always)]
    pub(crate) fn note_peak_len(&mut self, len: usize) {
        tell!({
            self.block.note_peak_len(len);
            if self.block.capacity() != 0 {
                observer::falling(Self::ELEMENT, self.block.usage(len));
            }
        });
    }

    /// The greatest length given to [`note_peak_len`](Self::note_peak_len), if there is an observer.
    pub(crate) fn peak_len(&self) -> usize {
        self.block.peak_len()
    }

    /// Tells the observer that the length has fallen in one go.
    #[inline(always)]
    pub(crate) fn cut(&self) {
        tell!(observer::cut(self.block.start.addr().get()));
    }

    /// Tells the observer that the slots after the first `len` are handed out.
    #[inline(always)]
    pub(crate) fn spare_lent(&self, len: usize) {
        tell!(observer::spare_lent(Self::ELEMENT, self.block.usage(len)));
    }

    /// Tells the observer that inserting or removing `edited` elements at `index` has moved the
    /// `tail` after them.
    #[inline(always)]
    pub(crate) fn shifted(&self, index: usize, edited: usize, tail: usize) {
        tell!(observer::shifted(Self::ELEMENT, index, edited, tail));
    }

    /// Tells the observer that the elements came from an `I`.
    #[inline(always)]
    pub(crate) fn collected<I>(&self) {
        tell!(observer::collected(self.block.start.addr().get(), core::any::type_name::<I>()));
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
    #[inline]
    pub(crate) unsafe fn reserve<P: GrowthPolicy>(&mut self, len: usize, additional: usize) {
        if additional > self.capacity() - len {
            rarely();
            // SAFETY: the elements do not fit.
            let Ok(()) = unsafe { self.grow::<P, Infallible, false>(len, additional) };
        }
    }

    /// [`reserve`](Self::reserve), with failure as a value.
    ///
    /// # Safety
    /// `len` is at most the capacity.
    #[inline]
    pub(crate) unsafe fn try_reserve<P: GrowthPolicy>(
        &mut self,
        len: usize,
        additional: usize,
    ) -> Result<(), TryReserveError> {
        if additional > self.capacity() - len {
            rarely();
            // SAFETY: the elements do not fit.
            return unsafe { self.grow::<P, _, false>(len, additional) };
        }
        Ok(())
    }

    /// A buffer with the capacity that appending `count` elements to an empty one gives. Unlike
    /// `reserve`, it does not mark the growth as rare: `collect` nearly always needs it.
    #[inline]
    pub(crate) fn for_append_in<P: GrowthPolicy>(count: usize, allocator: A) -> Self {
        let mut buffer = Self::new_in(allocator);
        if count > buffer.capacity() {
            // SAFETY: the elements do not fit.
            let Ok(()) = unsafe { buffer.grow::<P, Infallible, false>(0, count) };
        }
        buffer
    }

    /// Makes room for one more element in a buffer whose every slot is taken.
    #[inline(always)]
    pub(crate) fn grow_full<P: GrowthPolicy>(&mut self) {
        rarely();
        // SAFETY: one more than the capacity does not fit.
        let Ok(()) = unsafe { self.grow::<P, Infallible, true>(self.capacity(), 1) };
    }

    /// # Safety
    /// `len` is at most the capacity, and `len + additional` exceeds it. With `IS_PUSH`, `len` is the
    /// capacity and `additional` is 1.
    #[inline(always)]
    unsafe fn grow<P: GrowthPolicy, E: Failure, const IS_PUSH: bool>(
        &mut self,
        len: usize,
        additional: usize,
    ) -> Result<(), E> {
        // SAFETY: the block invariant and the caller's promise.
        unsafe {
            self.block.grow::<P, A, E, IS_PUSH>(Self::ELEMENT, len, additional, &self.allocator)
        }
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
    /// The same block as room for the arrays' elements.
    pub(crate) fn into_flattened(self) -> Buffer<T, A> {
        // `[[T; N]; c]` and `[T; c * N]` have one layout, and both capacities are 0 if it is empty.
        Buffer {
            block: self.block.scaled(N),
            allocator: self.into_allocator(),
            elements: PhantomData,
        }
    }
}

impl<T, A: Allocator> Drop for Buffer<T, A> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the block invariant holds, and nothing uses the block after this.
        unsafe { self.block.free(Self::ELEMENT, detached(&self.allocator)) }
    }
}
