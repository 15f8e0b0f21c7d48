//! The block behind a vector. It knows nothing of which slots are live, and is the only caller of
//! the allocator.

use core::alloc::Layout;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::panic::UnwindSafe;
use core::ptr::{self, NonNull};

use allocator_api2::alloc::{Allocator, Global};

use crate::TryReserveError::{self, CapacityOverflow};
use crate::allocator::{Allocated, relocate};
use crate::policy::{Growth, GrowthPolicy};
#[cfg(feature = "stats")]
use crate::stats;

/// Room for `capacity` elements, freed on drop.
///
/// **Block invariant.** The pointer is aligned for `T`. If `T` is zero-sized the capacity is
/// `usize::MAX`. If `capacity * size_of::<T>()` is not zero, the pointer is a live block of
/// `allocator` that the layout of `[T; capacity]` fits, and this buffer alone owns it.
pub(crate) struct Buffer<T, A: Allocator> {
    extent: Extent<T>,
    allocator: A,
    elements: PhantomData<T>,
}

/// The part of a buffer that growth replaces. It travels in two registers: were the cold path to
/// take the vector's address instead, a push loop would keep the length in memory.
struct Extent<T> {
    start: NonNull<T>,
    capacity: usize,
}

// SAFETY: by the block invariant the pointer is unshared, as in a `Box<[T], A>`.
unsafe impl<T: Send, A: Allocator + Send> Send for Buffer<T, A> {}
// SAFETY: as for `Send`; nothing is written through `&Buffer`.
unsafe impl<T: Sync, A: Allocator + Sync> Sync for Buffer<T, A> {}
impl<T: UnwindSafe, A: Allocator + UnwindSafe> UnwindSafe for Buffer<T, A> {}

/// The policy behind `reserve_exact`.
pub(crate) struct Exact;

impl GrowthPolicy for Exact {
    #[inline]
    fn next_capacity(growth: Growth) -> usize {
        growth.required
    }
}

impl<T, A: Allocator> Buffer<T, A> {
    #[inline]
    pub(crate) const fn new_in(allocator: A) -> Self {
        Self { extent: Extent::EMPTY, allocator, elements: PhantomData }
    }

    #[inline]
    pub(crate) fn with_capacity_in(capacity: usize, allocator: A) -> Self {
        Self::allocate(capacity, allocator, A::allocate)
    }

    /// A buffer whose every byte is zero.
    #[inline]
    pub(crate) fn zeroed_in(capacity: usize, allocator: A) -> Self {
        Self::allocate(capacity, allocator, A::allocate_zeroed)
    }

    #[inline]
    fn allocate(
        capacity: usize,
        allocator: A,
        method: impl FnOnce(&A, Layout) -> Allocated,
    ) -> Self {
        let mut buffer = Self::new_in(allocator);
        if capacity > buffer.capacity() {
            let grown = Extent::obtain(capacity, |layout| method(&buffer.allocator, layout));
            buffer.extent = grown.unwrap_or_else(|error| error.raise());
            #[cfg(feature = "stats")]
            stats::record_growth(0, 0, buffer.extent.bytes(), false);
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
        let capacity = if size_of::<T>() == 0 { usize::MAX } else { capacity };
        #[cfg(feature = "stats")]
        stats::record_acquired(capacity * size_of::<T>());
        Self { extent: Extent { start, capacity }, allocator, elements: PhantomData }
    }

    /// Gives up the block without freeing it.
    #[inline]
    pub(crate) fn into_raw_parts(self) -> (NonNull<T>, usize, A) {
        #[cfg(feature = "stats")]
        stats::record_released(self.extent.bytes());
        let buffer = ManuallyDrop::new(self);
        // SAFETY: `buffer` is never dropped, so the allocator moves out and is not duplicated.
        (buffer.start(), buffer.capacity(), unsafe { ptr::read(&buffer.allocator) })
    }

    /// A new block of no bytes, for an owner that frees its pointer whatever the size. An allocator
    /// may only be given pointers of its own.
    pub(crate) fn allocate_empty(&self) -> NonNull<T> {
        Extent::obtain(0, |layout| self.allocator.allocate(layout))
            .unwrap_or_else(|error| error.raise())
            .start
    }

    #[inline]
    pub(crate) const fn start(&self) -> NonNull<T> {
        self.extent.start
    }

    #[inline]
    pub(crate) const fn capacity(&self) -> usize {
        self.extent.capacity
    }

    #[inline]
    pub(crate) const fn allocator(&self) -> &A {
        &self.allocator
    }

    /// The allocator, for a call that is not inlined. A reference to a zero-sized field would still
    /// let the vector's address escape.
    #[inline(always)]
    fn detached_allocator(&self) -> &A {
        if size_of::<A>() == 0 {
            // SAFETY: a zero-sized value lives at any aligned address, and this is the one that
            // `self` owns, borrowed for as long as `self` is. No second `A` is made or dropped.
            unsafe { NonNull::dangling().as_ref() }
        } else {
            &self.allocator
        }
    }

    /// Makes room for `additional` elements after the first `len`.
    ///
    /// # Safety
    /// `len` is at most the capacity.
    #[inline]
    pub(crate) unsafe fn reserve<P: GrowthPolicy>(&mut self, len: usize, additional: usize) {
        if additional > self.capacity() - len {
            // SAFETY: the block invariant holds, and the elements do not fit.
            self.extent =
                unsafe { self.extent.grow::<P, A>(len, additional, self.detached_allocator()) };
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
            // SAFETY: the block invariant holds, and the elements do not fit.
            self.extent = unsafe {
                self.extent.try_grow::<P, A>(len, additional, self.detached_allocator())?
            };
        }
        Ok(())
    }

    /// Makes room for one more element in a buffer whose every slot is taken.
    #[inline(always)]
    pub(crate) fn grow_full<P: GrowthPolicy>(&mut self) {
        // SAFETY: the block invariant holds.
        self.extent = unsafe { self.extent.grow_full::<P, A>(self.detached_allocator()) };
    }

    /// Calls `last_use` with the start and capacity and then frees the block, all in one call that
    /// is not inlined and takes no address. The buffer is left empty.
    #[cfg(feature = "stats")]
    #[inline(always)]
    pub(crate) fn free_after(&mut self, last_use: impl FnOnce(NonNull<T>, usize)) {
        #[inline(never)]
        fn finish<T>(
            extent: Extent<T>,
            allocator: impl Allocator,
            last_use: impl FnOnce(NonNull<T>, usize),
        ) {
            let buffer = Buffer { extent, allocator, elements: PhantomData };
            last_use(buffer.start(), buffer.capacity());
        }
        let extent = core::mem::replace(&mut self.extent, Extent::EMPTY);
        finish(extent, self.detached_allocator(), last_use);
    }

    /// Lowers the capacity to `capacity`, if that is lower. The slots beyond it are lost.
    pub(crate) fn shrink_to(&mut self, capacity: usize) {
        let Some(old) = self.extent.layout().filter(|_| capacity < self.capacity()) else { return };
        let start = self.start().cast();
        match (Extent { capacity, ..self.extent }).layout() {
            Some(new) => {
                // SAFETY: by the block invariant `old` fits the block, and `new` is smaller.
                let block = unsafe { self.allocator.shrink(start, old, new) };
                let block =
                    block.unwrap_or_else(|_| TryReserveError::AllocError { layout: new }.raise());
                self.extent = Extent { start: block.cast(), capacity };
            }
            None => {
                // Let go first, so that an allocator that unwinds is not given the block twice.
                self.extent = Extent::EMPTY;
                // SAFETY: by the block invariant `old` fits the block, which nothing refers to now.
                unsafe { self.allocator.deallocate(start, old) };
            }
        }
        #[cfg(feature = "stats")]
        stats::record_released(old.size() - self.extent.bytes());
    }
}

impl<T, A: Allocator> Drop for Buffer<T, A> {
    #[inline]
    fn drop(&mut self) {
        if let Some(layout) = self.extent.layout() {
            #[cfg(feature = "stats")]
            stats::record_released(layout.size());
            // SAFETY: by the block invariant the block is live, is ours, and `layout` fits it.
            unsafe { self.detached_allocator().deallocate(self.start().cast(), layout) };
        }
    }
}

impl<T> Clone for Extent<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Extent<T> {}

impl<T> Extent<T> {
    const EMPTY: Self = Self {
        start: NonNull::dangling(),
        capacity: if size_of::<T>() == 0 { usize::MAX } else { 0 },
    };

    #[inline]
    fn bytes(self) -> usize {
        self.capacity * size_of::<T>()
    }

    /// The layout of the block, if there is one.
    #[inline]
    fn layout(self) -> Option<Layout> {
        // SAFETY: by the block invariant a block at least this large exists, so the layout is valid.
        (size_of::<T>() != 0 && self.capacity != 0)
            .then(|| unsafe { Layout::from_size_align_unchecked(self.bytes(), align_of::<T>()) })
    }

    /// # Safety
    /// As for [`try_grow`](Self::try_grow).
    #[cold]
    #[inline(never)]
    unsafe fn grow<P: GrowthPolicy, A: Allocator>(
        self,
        len: usize,
        additional: usize,
        allocator: &A,
    ) -> Self {
        // SAFETY: the caller's promise.
        unsafe { self.try_grow::<P, A>(len, additional, allocator) }
            .unwrap_or_else(|error| error.raise())
    }

    /// `grow` for a push, apart so that the policy's tests of `len` and `required` fold away.
    ///
    /// # Safety
    /// `self` and `allocator` meet the block invariant.
    #[cold]
    #[inline(never)]
    unsafe fn grow_full<P: GrowthPolicy, A: Allocator>(self, allocator: &A) -> Self {
        // SAFETY: the caller's promise; one more than the capacity does not fit.
        unsafe { self.try_grow::<P, A>(self.capacity, 1, allocator) }
            .unwrap_or_else(|error| error.raise())
    }

    /// The extent that replaces `self`. After an error or a panic, `self` is still the valid one.
    ///
    /// # Safety
    /// `self` and `allocator` meet the block invariant, and `len + additional` exceeds the capacity.
    #[inline(always)]
    unsafe fn try_grow<P: GrowthPolicy, A: Allocator>(
        self,
        len: usize,
        additional: usize,
        allocator: &A,
    ) -> Result<Self, TryReserveError> {
        // A zero-sized `T` stops here: to exceed its capacity is to overflow.
        let required = len.checked_add(additional).ok_or(CapacityOverflow)?;
        let growth = Growth::new(len, self.capacity, required, size_of::<T>());
        let capacity = growth.resolve(P::next_capacity).ok_or(CapacityOverflow)?;
        let grown = Self::obtain(capacity, |layout| match self.layout() {
            None => allocator.allocate(layout),
            // SAFETY: `old` fits the block, and `resolve` gave at least `required`, which is more.
            Some(old) => unsafe { enlarge(allocator, self.start.cast(), old, layout) },
        })?;
        #[cfg(feature = "stats")]
        stats::record_growth(
            len * size_of::<T>(),
            self.bytes(),
            grown.bytes(),
            grown.start != self.start,
        );
        Ok(grown)
    }

    /// The extent of the block that `request` gets for `capacity` elements.
    #[inline(always)]
    fn obtain(
        capacity: usize,
        request: impl FnOnce(Layout) -> Allocated,
    ) -> Result<Self, TryReserveError> {
        let layout = Layout::array::<T>(capacity).map_err(|_| CapacityOverflow)?;
        let block = request(layout).map_err(|_| TryReserveError::AllocError { layout })?;
        Ok(Self { start: block.cast(), capacity })
    }
}

/// The largest request that glibc serves from its per-thread cache.
const THREAD_CACHED_BYTES: usize = 1024;

/// [`Allocator::grow`], except for small blocks of the global allocator: `malloc` and `free` use a
/// per-thread cache that `realloc` goes around, which matters with Go's many small steps.
///
/// # Safety
/// As for `Allocator::grow`.
#[inline(always)]
unsafe fn enlarge<A: Allocator>(
    allocator: &A,
    block: NonNull<u8>,
    old: Layout,
    new: Layout,
) -> Allocated {
    if typeid::of::<A>() == typeid::of::<Global>() && new.size() <= THREAD_CACHED_BYTES {
        // SAFETY: the caller's promise.
        unsafe { relocate(allocator, block, old, new) }
    } else {
        // SAFETY: the caller's promise.
        unsafe { allocator.grow(block, old, new) }
    }
}
