//! The memory behind a vector. This module does not know which slots hold elements. It is the only
//! caller of the allocator, and tells the [observer](crate::observer) what becomes of each block.

mod block;

use core::convert::Infallible;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::panic::UnwindSafe;
use core::ptr::{self, NonNull};

use allocator_api2::alloc::Allocator;

use self::block::{Failure, RawBlock, Request, cold_path, detached};
use crate::TryReserveError;
use crate::observer::{self, Element, Ending, tell};
use crate::policy::GrowthPolicy;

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

    /// A buffer for elements that move here from another allocator's block. The observer does not count
    /// a growth.
    #[inline]
    pub(crate) fn replacement_in(capacity: usize, allocator: A) -> Self {
        Self::allocate(capacity, allocator, Request::Replacement)
    }

    #[inline(always)]
    fn allocate(capacity: usize, allocator: A, request: Request) -> Self {
        let block = Self::EMPTY.allocate(Self::ELEMENT, capacity, request, &allocator);
        Self::announced(block, allocator, request)
    }

    /// Takes ownership of a first block, and then tells the observer about it.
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

    #[inline]
    fn block_of(start: NonNull<T>, capacity: usize) -> RawBlock {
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

    /// Allocates a block of zero bytes, for a new owner that frees its pointer whatever the size. A
    /// dangling pointer will not do, because an allocator may only be given back its own pointers.
    pub(crate) fn allocate_empty(&self) -> NonNull<T> {
        let layout = core::alloc::Layout::new::<[T; 0]>();
        let block = self.allocator.allocate(layout);
        block.unwrap_or_else(|_| TryReserveError::AllocError { layout }.raise()).cast()
    }

    #[inline]
    pub(crate) const fn start(&self) -> NonNull<T> {
        // SAFETY: both types are a thin non-null pointer. Unlike `NonNull::cast`, a transmute does not
        // add a function for each `T` to an unoptimised build.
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

    /// Records that the length has been `len`, and tells the observer that it is about to fall. The
    /// vector calls this before it lowers its length. Without an observer it does nothing.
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

    /// Tells the observer that the length has fallen in one step, as by `truncate` or `retain`.
    #[inline(always)]
    pub(crate) fn cut(&self) {
        tell!(observer::cut(self.block.start.addr().get()));
    }

    /// Tells the observer that the user has borrowed the spare capacity after the first `len` slots.
    #[inline(always)]
    pub(crate) fn spare_lent(&self, len: usize) {
        tell!(observer::spare_lent(Self::ELEMENT, self.block.usage(len)));
    }

    /// Tells the observer that inserting or removing `edited` elements at `index` has moved the `tail`
    /// elements after them.
    #[inline(always)]
    pub(crate) fn shifted(&self, index: usize, edited: usize, tail: usize) {
        tell!(observer::shifted(Self::ELEMENT, index, edited, tail));
    }

    /// Tells the observer that the vector was collected from an iterator of type `I`.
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
            cold_path();
            // SAFETY: the caller promises `len <= capacity`, and the test shows that `additional` does
            // not fit.
            let Ok(()) = unsafe { self.grow::<P, Infallible, false>(len, additional) };
        }
    }

    /// [`reserve`](Self::reserve), but a failure is returned as an error.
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
            cold_path();
            // SAFETY: the caller promises `len <= capacity`, and the test shows that `additional` does
            // not fit.
            return unsafe { self.grow::<P, _, false>(len, additional) };
        }
        Ok(())
    }

    /// A buffer with the capacity that an empty vector gets when `count` elements are appended. Unlike
    /// `reserve`, it does not mark the growth as cold, because `collect` nearly always grows.
    #[inline]
    pub(crate) fn for_append_in<P: GrowthPolicy>(count: usize, allocator: A) -> Self {
        let mut buffer = Self::new_in(allocator);
        if count > buffer.capacity() {
            // SAFETY: the length is 0, and the test shows that `count` exceeds the capacity.
            let Ok(()) = unsafe { buffer.grow::<P, Infallible, false>(0, count) };
        }
        buffer
    }

    /// Makes room for one more element in a buffer whose every slot is taken.
    #[inline(always)]
    pub(crate) fn grow_full<P: GrowthPolicy>(&mut self) {
        cold_path();
        // SAFETY: the length passed is the capacity and one element is added, as `IS_PUSH` requires.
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
        // SAFETY: the block invariant holds, and the caller upholds the conditions on `len` and
        // `additional`.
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
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the block invariant holds, and nothing uses the block after this.
        unsafe { self.block.free(Self::ELEMENT, detached(&self.allocator)) }
    }
}
